"""Put dictionary matches and doubtful spans into records, around the labels that they already hold."""

import tempfile
from collections.abc import Iterable, Iterator

import orjson

from dmner_cli.labelling.phrases import PhraseMiner
from dmner_cli.records import OTHER, Entity, Entry, Record, in_order
from dmner_cli.terminology.finder import NameFinder
from dmner_cli.text.abbreviations import find_definitions
from dmner_cli.text.words import FUNCTION_WORDS

Offsets = tuple[int, int]
_NEVER_NAMES = FUNCTION_WORDS | {word.title() for word in FUNCTION_WORDS}


class _Cover:
    """The characters of a text that some span holds."""

    def __init__(self, length: int, entities: Iterable[Entity] = ()) -> None:
        self._held = bytearray(length)
        for entity in entities:
            self.add(entity["start"], entity["end"])

    def add(self, start: int, end: int) -> None:
        self._held[start:end] = b"\1" * (end - start)

    def touches(self, start: int, end: int) -> bool:
        return self._held.find(1, start, end) >= 0

    def holds(self, start: int, end: int) -> bool:
        return self._held.find(0, start, end) < 0


class Labeller:
    """Labels one record at a time from dictionaries.

    Trusted and unknown names compete in one longest match, so that a trusted "cancer" is not asserted in the
    middle of an unknown "breast cancer". A trusted `Other` entry keeps its words from being either.
    """

    def __init__(
        self,
        trusted: Iterable[Entry] | NameFinder = (),
        unknown: Iterable[Entry] | NameFinder = (),
        *,
        abbreviations: bool = False,
    ) -> None:
        if not isinstance(unknown, NameFinder):
            unknown = NameFinder(entry for entry in unknown if entry.type != OTHER)
        self._trusted = trusted if isinstance(trusted, NameFinder) else NameFinder(trusted)
        self._unknown = unknown
        self._types = self._trusted.types - {OTHER}
        self._abbreviations = abbreviations

    def label(self, record: Record) -> Record:
        text, gold = record["text"], record.get("entities", [])
        complete = set(record.get("annotated_types", ()))
        doubtful = {(start, end) for start, end, _ in _names(self._unknown, record)}
        matches = _names(self._trusted, record)
        if doubtful:
            longer = _Cover(len(text))
            for span in doubtful - _inside_matches(doubtful, matches, len(text)):
                longer.add(*span)
            doubtful.update((start, end) for start, end, _ in matches if longer.touches(start, end))
            matches = [match for match in matches if not longer.touches(*match[:2])]
        if self._abbreviations:
            short_forms, unexplained = _short_forms(record, matches)
            matches += short_forms
            doubtful.update(unexplained)

        taken, denied, entities = _Cover(len(text), gold), _Cover(len(text)), list(gold)
        for start, end, entry in matches:
            if entry.type == OTHER:
                denied.add(start, end)
            elif entry.type not in complete and not taken.touches(start, end):
                taken.add(start, end)
                entity: Entity = {"start": start, "end": end, "text": text[start:end], "type": entry.type}
                entities.append(entity | {"ids": [entry.id]} if entry.id else entity)
        labelled = record.copy()
        labelled["entities"] = in_order(entities)
        if self._types:
            present = {entity["type"] for entity in gold if "type" in entity}
            labelled["annotated_types"] = sorted(self._types | (complete or present))
        return with_unknown(labelled, (span for span in doubtful if not denied.holds(*span)))


def _names(finder: NameFinder, record: Record) -> list[tuple[int, int, Entry]]:
    """A large dictionary lists "or" for gold and "In" for indium, which a text all but never means."""
    text = record["text"]
    return [match for match in finder.find(record) if text[match[0] : match[1]] not in _NEVER_NAMES]


def _inside_matches(spans: set[Offsets], matches: list[tuple[int, int, Entry]], length: int) -> set[Offsets]:
    matched = _Cover(length)
    for start, end, _ in matches:
        matched.add(start, end)
    return {span for span in spans if matched.holds(*span)}


def _short_forms(
    record: Record, matches: list[tuple[int, int, Entry]]
) -> tuple[list[tuple[int, int, Entry]], list[Offsets]]:
    """Each use of a short form that the text defines: with its long form's entry, or else without one."""
    text = record["text"]
    known = {(start, end): entry for start, end, entry in matches}
    meanings = {text[slice(*found.short)]: known.get(found.long) for found in find_definitions(text)}
    explained, unexplained = [], []
    for start, end, _ in NameFinder(Entry(short, OTHER) for short in meanings).find(record):
        if entry := meanings.get(text[start:end]):
            explained.append((start, end, entry))
        else:
            unexplained.append((start, end))
    return explained, unexplained


def with_unknown(record: Record, spans: Iterable[Offsets]) -> Record:
    """Add the `spans` that overlap no entity, each once and none inside another."""
    taken = _Cover(len(record["text"]), record.get("entities", ()))
    unknown = list(record.get("unknown", ()))
    seen = {(span["start"], span["end"]) for span in unknown}
    reach = 0
    for start, end in sorted(spans, key=lambda span: (span[0], -span[1])):
        if end > reach and not taken.touches(start, end):
            reach = end
            if (start, end) not in seen:
                unknown.append({"start": start, "end": end})
    labelled = record.copy()
    labelled["unknown"] = sorted(unknown, key=lambda span: (span["start"], span["end"]))
    return labelled


def with_phrases(records: Iterable[Record]) -> Iterator[Record]:
    """Mark mined phrases as unknown. The records wait on disk, since mining must first see them all."""
    with tempfile.TemporaryFile() as spool:

        def spooled() -> Iterator[Record]:
            for record in records:
                spool.write(orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE))
                yield record

        miner = PhraseMiner(spooled())
        spool.seek(0)
        for record in map(orjson.loads, spool):
            yield with_unknown(record, miner.find(record))
