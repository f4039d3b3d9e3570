"""Words, sentences, names and abbreviations."""
