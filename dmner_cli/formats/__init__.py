"""Documents in and out: a module for each format."""

from dmner_cli.formats.options import ReadOptions
from dmner_cli.formats.reading import read_records
from dmner_cli.records import json_line

__all__ = ["ReadOptions", "json_line", "read_records"]
