"""Biomedical named-entity recognition and linking as Unix filters."""

__version__ = "0.1.0"
