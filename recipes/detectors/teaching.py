"""Labels for raw text: the mean of several teachers' probabilities, then corrected."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from dmner_cli.detection.decoding import OUTSIDE, Scores, begin_tag
from dmner_cli.detection.inputs import Document
from dmner_cli.detection.model import Scheme
from dmner_cli.records import BUNDLED_TYPES, Entity, Record, Span
from dmner_cli.training import soft_tags
from dmner_cli.training.device import Device
from dmner_cli.training.evaluation import window_scores
from dmner_cli.training.examples import make_examples
from dmner_cli.training.network import Model
from recipes.detectors.corrections import Corrector

SCHEME = Scheme("flat", tuple(sorted(BUNDLED_TYPES)))
_TRUSTED = 0.55
_RULING = 0.8
"""The share of a word's probability that goes to its label, where the document or a correction changed it."""


def vote(teacher: Model, records: Sequence[Record], convention: str, device: Device) -> NDArray[np.float16]:
    """The probability of each tag, for each word of the records in turn."""
    assert teacher.scheme == SCHEME
    examples = make_examples(records, teacher.text, SCHEME, teacher.conventions.index(convention), Counter())
    windows = window_scores(teacher.tagger, examples, device)
    scores = np.concatenate([rows[example.kept] for rows, example in zip(windows, examples, strict=True)])
    chances = np.exp(scores - scores.max(1, keepdims=True))
    return (chances / chances.sum(1, keepdims=True)).astype(np.float16)


def mentions(document: Document, chances: Scores) -> list[Entity]:
    return SCHEME.decode(document, np.log(chances + 1e-9)) if len(chances) else []


def _tags(document: Document, entities: list[Entity]) -> NDArray[np.int64]:
    tags = np.full(len(document.words), OUTSIDE)
    for entity in entities:
        words = document.words_in(entity["start"], entity["end"])
        tags[words] = begin_tag(SCHEME.types.index(entity["type"])) + 1
        tags[words.start] -= 1
    return tags


def taught(record: Record, document: Document, chances: Scores, corrector: Corrector) -> Record:
    """With soft tags, and with the trusted mentions, in which a recipe can swap names."""
    found = mentions(document, chances)
    doubtful = chances[:, OUTSIDE] < _TRUSTED
    trusted = [entity for entity in found if entity["score"] >= _TRUSTED]
    entities, unknown = corrector.correct(document, trusted, doubtful)
    tags, soft = _tags(document, entities), chances.copy()
    overruled = np.flatnonzero((tags != chances.argmax(1)) & ~unknown)
    soft[overruled] *= 1 - _RULING
    soft[overruled, tags[overruled]] += _RULING
    soft[unknown & ~doubtful] = 0  # The teachers see nothing here, and the corrector suspects a name.
    edges = np.flatnonzero(np.diff(unknown, prepend=False, append=False)).reshape(-1, 2)
    return record | {
        "entities": [Entity(start=e["start"], end=e["end"], type=e["type"]) for e in entities],
        "unknown": [Span(start=int(document.starts[a]), end=int(document.ends[b - 1])) for a, b in edges],
        "annotated_types": [*BUNDLED_TYPES],
        soft_tags.FIELD: soft_tags.packed(soft, SCHEME.types),
    }
