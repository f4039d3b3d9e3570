"""What a batch does to each file, and a fingerprint of all that decides the result."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass

from dmner_cli import __version__
from dmner_cli.formats import ReadOptions
from dmner_cli.pipeline import Pipeline, StepOptions


@dataclass(frozen=True)
class Plan:
    steps: Sequence[StepOptions]
    reading: ReadOptions

    def load(self) -> Pipeline:
        return Pipeline(*(step.load() for step in self.steps))

    def anchored(self) -> "Plan":
        return Plan([step.anchored() for step in self.steps], self.reading)

    def fingerprint(self) -> str:
        reading = asdict(self.reading) | {"rejects": bool(self.reading.rejects)}
        parts = [__version__, [step.identity() for step in self.steps], reading]
        return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()
