"""Records to model folders: all that needs torch."""
