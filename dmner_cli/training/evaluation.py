"""Scores on the dev sets, for a tagger in training and for the exported graph."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import torch

from dmner_cli.detection.decoding import Scores
from dmner_cli.detection.inputs import TextEncoder
from dmner_cli.detection.model import UNTYPED, DetectionModel, Scheme
from dmner_cli.hardware import usable_cores
from dmner_cli.parallel import map_in_order
from dmner_cli.records import Record
from dmner_cli.scoring import tally
from dmner_cli.training.device import Device
from dmner_cli.training.examples import Example, collate
from dmner_cli.training.network import Tagger

_BATCH = {"cpu": 32, "cuda": 256}


def window_scores(tagger: Tagger, examples: Sequence[Example], device: Device) -> list[Scores]:
    """Each example's scores, followed by those of any padding."""
    order = sorted(range(len(examples)), key=lambda at: len(examples[at].inputs.pieces))
    scores: dict[int, Scores] = {}
    tagger.eval().move_to(device.name)
    with torch.no_grad(), device.precision():
        for at in range(0, len(order), _BATCH[device.name]):
            chosen = order[at : at + _BATCH[device.name]]
            batch = collate([examples[number] for number in chosen], device.name)
            scores.update(zip(chosen, tagger(*batch.inputs)[0].cpu().numpy(), strict=True))
    return [scores[number] for number in range(len(order))]


class DevSets:
    def __init__(self, sets: Mapping[str, Sequence[Record]], text: TextEncoder, scheme: Scheme) -> None:
        self._sets, self._scheme = sets, scheme
        self._documents = [text.encode(record) for records in sets.values() for record in records]
        self._examples = [
            Example(
                inputs := text.inputs(document, window),
                window.kept,
                np.zeros((len(inputs.words), 0), np.uint8),
                0,
            )
            for document in self._documents
            for window in document.windows
        ]

    def score_tagger(self, tagger: Tagger, device: Device) -> dict[str, Any]:
        windows = iter(window_scores(tagger, self._examples, device))
        return self._score(
            Record(
                id="",
                text=document.given,
                entities=self._scheme.entities(document, [next(windows) for _ in document.windows]),
            )
            for document in self._documents
        )

    def score_detector(self, detector: DetectionModel) -> dict[str, Any]:
        records = (record for records in self._sets.values() for record in records)
        found = map_in_order(
            lambda r: Record(id="", text=r["text"], entities=detector.find(r)), records, usable_cores()
        )
        return self._score(found)

    def _score(self, predicted: Iterable[Record]) -> dict[str, Any]:
        """Exact span and type. With several sets, "f1" and the rest are the first's."""
        results: dict[str, Any] = {}
        predictions = iter(predicted)
        for name, gold in self._sets.items():
            paired: list[Record] = [{**next(predictions), "id": record["id"]} for record in gold]
            scores = tally(gold, paired, match="boundary" if self._scheme.types == (UNTYPED,) else "exact")
            if results:
                results.setdefault("f1_of_other_sets", {})[name] = round(scores.overall.f1, 4)
            else:
                results = {
                    key: round(getattr(scores.overall, key), 4) for key in ("precision", "recall", "f1")
                }
                results["f1_by_type"] = {kind: round(counts.f1, 4) for kind, counts in scores.by_type.items()}
        return results
