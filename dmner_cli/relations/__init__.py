"""Typed relations between the concepts of a document."""
