"""Select mentions, or the documents that have them."""
