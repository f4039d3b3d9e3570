"""A pipeline over many files, in a way that can be stopped at any moment and taken up again."""
