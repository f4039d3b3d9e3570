"""The `detect` step. Nothing heavy is imported until it is loaded."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from dmner_cli.detection.sessions import Device
from dmner_cli.errors import UsageError
from dmner_cli.parallel import map_in_order
from dmner_cli.pipeline import File, OnError, Step, StepOptions, check_choice, listed
from dmner_cli.records import OTHER, Entity, Record, in_order
from dmner_cli.validation import check_encoding


@dataclass(frozen=True, kw_only=True)
class DetectOptions(StepOptions):
    """Each field is the flag of the same name."""

    model: str = "default"
    dictionaries: Sequence[str] = ()
    always: Sequence[str] = ()
    type: str | None = None
    keep: bool = False
    device: Device = "cpu"
    dictionary_encoding: str | None = None
    FILES = ("model", "dictionaries", "always")

    def __post_init__(self) -> None:
        self._set(
            model=os.fspath(self.model), dictionaries=listed(self.dictionaries), always=listed(self.always)
        )
        check_choice("device", self.device, Device)
        check_encoding("--dictionary-encoding", self.dictionary_encoding)
        if "-" in (*self.dictionaries, *self.always):
            raise UsageError("a dictionary cannot come from standard input; name a file")

    def load(self) -> "Detector":
        return Detector(**vars(self))

    def contents(self) -> object:
        from dmner_cli.detection.loading import model_identity
        from dmner_cli.terminology.dictionaries import identity

        return model_identity(self.model), identity(self.dictionaries), identity(self.always)


class Detector(Step):
    """Finds mentions, as `dmner detect` does.

    Where spans overlap, the record's own win if they are kept, then the names in `always`, then the model's.
    A listed name of type `Other` only keeps the model's spans away.
    """

    def __init__(
        self, model: File = "default", *, on_error: OnError = "stop", threads: int = 1, **options: Any
    ) -> None:
        from dmner_cli.detection.loading import load_detector
        from dmner_cli.terminology.dictionaries import dictionary_entries
        from dmner_cli.terminology.finder import NameFinder

        self.options = own = DetectOptions(model=os.fspath(model), **options)
        super().__init__(own, on_error, threads)
        reading: dict[str, Any] = {
            "default_type": own.type,
            "type_map": own.type_map,
            "encoding": own.dictionary_encoding,
        }
        self._model = load_detector(own.model, own.dictionaries, device=own.device, **reading)
        self._always = NameFinder(dictionary_entries(*own.always, **reading), plurals=True)

    def run(self, records: Iterable[Record], threads: int = 1) -> Iterator[Record]:
        return map_in_order(self.process, records, threads)

    def process(self, record: Record) -> Record:
        text = record["text"]
        own = record.get("entities", []) if self.options.keep else []
        named = [
            Entity(start=start, end=end, text=text[start:end], type=entry.type, score=1.0)
            for start, end, entry in self._always.find(record)
        ]
        entities: list[Entity] = []
        taken = bytearray(len(text))
        for source in own, named, self._model.find(record):
            free = [entity for entity in source if taken.find(1, entity["start"], entity["end"]) < 0]
            for entity in free:
                taken[entity["start"] : entity["end"]] = b"\1" * (entity["end"] - entity["start"])
            entities += free
        result = record.copy()
        result.pop("annotated_types", None)
        result["entities"] = in_order(
            entity for entity in entities if entity.get("type") != OTHER or entity in own
        )
        return result
