"""dmner from Python. The names in `__all__` are public; nothing in `dmner_cli` is.

>>> import dmner
>>> records = dmner.match(dmner.detect("Aspirin eased the migraine."))
"""

from dmner._api import Page, detect, load, match, save, score, view
from dmner_cli import __version__
from dmner_cli.errors import DmnerError
from dmner_cli.records import Entity, Record
from dmner_cli.scoring import Counts, Scores

__all__ = [
    "Counts",
    "DmnerError",
    "Entity",
    "Page",
    "Record",
    "Scores",
    "__version__",
    "detect",
    "load",
    "match",
    "save",
    "score",
    "view",
]
