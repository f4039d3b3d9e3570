"""The experiments of the DMNER paper, in three resumable stages over one work folder."""
