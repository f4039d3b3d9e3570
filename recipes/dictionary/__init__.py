"""The recipe of the bundled dictionary. dictionaries/README.md credits its sources."""
