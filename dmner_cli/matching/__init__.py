"""Link spans to a dictionary's types and identifiers."""

from dmner_cli.matching.dictionaries import dictionary_entries, open_dictionary

__all__ = ["dictionary_entries", "open_dictionary"]
