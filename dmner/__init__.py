"""dmner from Python. The names in `__all__` are public; nothing in `dmner_cli` is.

>>> import dmner
>>> records = dmner.match(dmner.detect("Aspirin eased the migraine."))
"""

from dmner._api import Page, detect, load, match, match_names, save, score, table, view
from dmner_cli import __version__
from dmner_cli.detection.step import Detector
from dmner_cli.errors import DmnerError
from dmner_cli.filtering.step import Filter
from dmner_cli.matching.step import Matcher
from dmner_cli.pipeline import Pipeline
from dmner_cli.records import Entity, Record
from dmner_cli.scoring import Counts, Scores

__all__ = [
    "Counts",
    "Detector",
    "DmnerError",
    "Entity",
    "Filter",
    "Matcher",
    "Page",
    "Pipeline",
    "Record",
    "Scores",
    "__version__",
    "detect",
    "load",
    "match",
    "match_names",
    "save",
    "score",
    "table",
    "view",
]
