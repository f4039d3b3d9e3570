"""Labels for chosen windows: the mean of several models' probabilities, then corrected."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from dmner_cli.detection.decoding import OUTSIDE, Scores, begin_tag
from dmner_cli.detection.inputs import Document, TextEncoder
from dmner_cli.detection.model import DetectionModel, Scheme
from dmner_cli.records import BUNDLED_TYPES, Record, Span
from recipes.detectors.corrections import Corrector

_SCHEME = Scheme("flat", tuple(sorted(BUNDLED_TYPES)))
_TRUSTED = 0.55


@dataclass(frozen=True)
class Panel:
    voters: Sequence[tuple[DetectionModel, float]]
    """With their weights. What is left of 1 goes to the record's own tags, which saw the whole document."""
    student: TextEncoder
    corrector: Corrector

    def __post_init__(self) -> None:
        assert all(model.scheme == _SCHEME for model, _ in self.voters)

    def probabilities(self, record: Record, document: Document, chosen: Sequence[int]) -> Scores:
        """Outside the chosen windows they are those of the record's own tags."""
        mean = own_probabilities(record, document)
        for number in chosen:
            mean[document.windows[number].tagged] *= 1 - sum(weight for _, weight in self.voters)
        for model, weight in self.voters:
            as_read = model.encoder.encode(record)
            for window in (document.windows[number] for number in chosen):
                scores = model.network(model.encoder.inputs(as_read, window))[window.kept]
                chances = np.exp(scores - scores.max(1, keepdims=True))
                mean[window.tagged] += weight * chances / chances.sum(1, keepdims=True)
        return mean

    def label(self, record: Record, chosen: Sequence[int]) -> Record:
        """The whole document, for its definitions, with all but the chosen windows unknown."""
        document = self.student.encode(record)
        chances = self.probabilities(record, document, chosen)
        found = _SCHEME.decode(document, np.log(chances + 1e-9))
        trusted = [entity for entity in found if entity["score"] >= _TRUSTED]
        doubtful = chances[:, OUTSIDE] < _TRUSTED
        entities, unknown = self.corrector.correct(document, trusted, doubtful)
        taught = np.zeros(len(document.words), bool)
        for number in chosen:
            taught[document.windows[number].tagged] = True
        edges = np.flatnonzero(np.diff(unknown | ~taught, prepend=False, append=False)).reshape(-1, 2)
        return Record(
            id=record["id"],
            text=record["text"],
            passages=record.get("passages", []),
            entities=[e for e in entities if taught[document.words_in(e["start"], e["end"])].all()],
            unknown=[Span(start=int(document.starts[a]), end=int(document.ends[b - 1])) for a, b in edges],
            annotated_types=[*BUNDLED_TYPES],
        )


def own_probabilities(record: Record, document: Document) -> Scores:
    chances = np.zeros((len(document.words), 1 + 2 * len(_SCHEME.types)), np.float32)
    chances[:, OUTSIDE] = 1
    for entity in record["entities"]:
        words = document.words_in(entity["start"], entity["end"])
        begin = begin_tag(_SCHEME.types.index(entity["type"]))
        chances[words, OUTSIDE] = 1 - entity["score"]
        chances[words.start, begin] = chances[words.start + 1 : words.stop, begin + 1] = entity["score"]
    return chances
