"""Copies of records with dictionary names in place of their mentions, which teach context over memory."""

import random
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from typing import TypeVar

from dmner_cli.records import Entity, Entry, Passage, Record, Span
from dmner_cli.training import soft_tags

_CHANCE = 0.5
_WORDLIKE_CHANCE = 0.3
_NAME_LENGTH = 32
_Span = TypeVar("_Span", Span, Passage)


def swap_names(entries: Iterable[Entry]) -> dict[str, list[str]]:
    """For each type, the dictionary's names that could stand in a sentence."""
    names = defaultdict(list)
    for name, kind, *_ in entries:
        if len(name) <= _NAME_LENGTH and ", " not in name:
            names[kind].append(name)
    return dict(names)


def swapped(
    records: Sequence[Record], names: Mapping[str, list[str]], rng: random.Random
) -> Iterator[Record]:
    """Swap about half of the mentions, each throughout its document. Nested mentions are dropped."""
    ordinary = {word.upper() for record in records for word in record["text"].split() if word.islower()}

    @cache
    def wordlike(kind: str) -> list[str]:
        """Symbols such as CAT and REST, which an uncased encoder reads as the everyday words."""
        return [name for name in names[kind] if len(name) > 2 and name.isalpha() and name in ordinary]

    def choose(old: str, kind: str) -> str:
        if kind not in names or rng.random() >= _CHANCE:
            return old
        if old.isupper() and wordlike(kind) and rng.random() < _WORDLIKE_CHANCE:
            return rng.choice(wordlike(kind))
        # About the same length and case, so that a symbol replaces a symbol.
        new = min(rng.choices(names[kind], k=4), key=lambda name: abs(len(name) - len(old)))
        return new.lower() if old[:1].islower() and new.istitle() else new

    for record in records:
        copy = _renamed(record, cache(choose))
        if copy["text"] != record["text"]:
            yield copy


def _renamed(record: Record, rename: Callable[[str, str], str]) -> Record:
    text, parts, entities = record["text"], [], []
    ends, shifts = [0], [0]
    for entity in record.get("entities", ()):
        start, end, kind = entity["start"], entity["end"], entity.get("type", "")
        if start >= ends[-1]:
            new = rename(text[start:end], kind)
            parts += [text[ends[-1] : start], new]
            entities.append(Entity(start=start + shifts[-1], end=start + shifts[-1] + len(new), type=kind))
            ends.append(end)
            shifts.append(entities[-1]["end"] - end)

    def moved(span: _Span) -> _Span:
        start, end = (at + shifts[bisect_right(ends, at) - 1] for at in (span["start"], span["end"]))
        copy = span.copy()
        copy["start"], copy["end"] = start, end
        return copy

    return {
        **{key: value for key, value in record.items() if key != soft_tags.FIELD},  # type: ignore[typeddict-item]
        "text": "".join([*parts, text[ends[-1] :]]),
        "entities": entities,
        "passages": [moved(passage) for passage in record.get("passages", ())],
        "unknown": [moved(span) for span in record.get("unknown", ())],
    }
