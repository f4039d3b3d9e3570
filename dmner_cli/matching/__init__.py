"""Link spans to a dictionary's types and identifiers."""
