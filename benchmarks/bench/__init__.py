"""The speed benchmark, which docs/speed.md describes."""
