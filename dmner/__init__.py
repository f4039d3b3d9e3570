"""dmner from Python. The names in `__all__` are public; nothing in `dmner_cli` is.

>>> import dmner
>>> records = dmner.match(dmner.detect("Aspirin eased the migraine."))
"""

from dmner._api import (
    Page,
    context,
    count,
    detect,
    load,
    match,
    match_names,
    relate,
    save,
    score,
    table,
    view,
)
from dmner_cli import __version__
from dmner_cli.context.step import ContextTagger
from dmner_cli.detection.step import Detector
from dmner_cli.errors import DmnerError
from dmner_cli.filtering.step import Filter
from dmner_cli.matching.step import Matcher
from dmner_cli.pipeline import Pipeline
from dmner_cli.records import Entity, Record
from dmner_cli.relations.step import Relator
from dmner_cli.scoring import Counts, Scores

__all__ = [
    "ContextTagger",
    "Counts",
    "Detector",
    "DmnerError",
    "Entity",
    "Filter",
    "Matcher",
    "Page",
    "Pipeline",
    "Record",
    "Relator",
    "Scores",
    "__version__",
    "context",
    "count",
    "detect",
    "load",
    "match",
    "match_names",
    "relate",
    "save",
    "score",
    "table",
    "view",
]
