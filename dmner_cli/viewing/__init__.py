"""Mentions in their text, for people to read."""

from dmner_cli.viewing.marks import Marked, marked
from dmner_cli.viewing.page import page
from dmner_cli.viewing.terminal import highlighted

__all__ = ["Marked", "highlighted", "marked", "page"]
