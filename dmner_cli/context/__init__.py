"""Whether a mention is negated, uncertain, hypothetical, historical or about a relative."""
