"""What a DICT is: its identity, its cache, its index and encoder, and finding its names in text."""
