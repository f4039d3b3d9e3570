"""`detect` and `match` as their flags describe them. Nothing heavy is imported until one is loaded."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Literal

from dmner_cli.detection.sessions import Device
from dmner_cli.errors import UsageError
from dmner_cli.records import Record, canonical_type

if TYPE_CHECKING:
    from dmner_cli.matching.linking import Matcher


@dataclass(frozen=True, kw_only=True)
class DetectFlags:
    model: str
    dictionaries: Sequence[str] = ()
    always: Sequence[str]
    default_type: str | None
    keep: bool
    device: Device

    def load(self, type_map: Mapping[str, str]) -> Callable[..., Iterator[Record]]:
        """`detect`, which is then given only the records and `threads`."""
        from dmner_cli.detection.detect import detect
        from dmner_cli.loading import load_detector, load_finder

        if "-" in (*self.dictionaries, *self.always):
            raise UsageError("a dictionary cannot come from standard input; name a file")
        kind = self.default_type
        detector = load_detector(
            self.model, self.dictionaries, default_type=kind, type_map=type_map, device=self.device
        )
        finder = load_finder(self.always, default_type=kind, type_map=type_map)
        return partial(detect, detector=detector, always=finder, keep=self.keep)


@dataclass(frozen=True, kw_only=True)
class MatchFlags:
    dictionaries: Sequence[str]
    types: Sequence[str]
    rule: Literal["combined", "nearest"]
    top_k: int
    taxon: str | None
    min_similarity: float | None

    def load(self, type_map: Mapping[str, str]) -> "Matcher":
        from dmner_cli.matching import open_dictionary
        from dmner_cli.matching.linking import Matcher, MatchOptions

        options = MatchOptions(
            rule=self.rule,
            types=[canonical_type(name, type_map) for name in self.types],
            top_k=self.top_k,
            taxon=self.taxon,
            min_similarity=self.min_similarity,
        )
        return Matcher([open_dictionary(source, type_map) for source in self.dictionaries], options)
