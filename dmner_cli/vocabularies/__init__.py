"""A reader for each kind of vocabulary."""
