"""BioC documents, as its JSON has them. The XML reader and writer go through the same shape."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, product
from typing import Any

import orjson

from dmner_cli.errors import BadRecord
from dmner_cli.formats import json_stream
from dmner_cli.formats.identifiers import as_curie, identifier_field, identifier_fields
from dmner_cli.formats.losses import Losses, count_fields
from dmner_cli.formats.options import ReadOptions
from dmner_cli.formats.relations import CorpusEnds, evidence_span, relations_of, written_notes
from dmner_cli.formats.source import DISCONTINUOUS, MISQUOTED, Draft, Source
from dmner_cli.records import BUNDLED_TYPES, Entity, Record, Relation, canonical_type
from dmner_cli.text.passages import stretches
from dmner_cli.validation import MAX_CHARACTERS, TOO_LONG, check_offsets

_ID_KEY = re.compile(r"(.*[ _])?identifier|mesh|cui|omim|(concept|db|entity)[ _]?id|ncbi ?(gene|taxonomy)")
_END_KEYS = ("entity1", "entity2"), ("role1", "role2"), ("chemical", "disease")
_INFONS = {
    "score": float,
    "name": str,
    "similarity": float,
    "taxon": str,
    "hgvs": str,
    "gene": str,
    "votes": int,
}


def _infons(node: dict[str, Any]) -> dict[str, str]:
    return {key.lower(): str(value) for key, value in (node.get("infons") or {}).items() if value is not None}


def _entity(source: Source, annotation: dict[str, Any], text: str, shift: int, origin: int) -> dict[str, Any]:
    starts = [int(place["offset"]) + shift for place in annotation["locations"]]
    ends = [
        start + int(place["length"]) for start, place in zip(starts, annotation["locations"], strict=True)
    ]
    start, end, quote = min(starts), max(ends), annotation.get("text")
    if len(starts) > 1:
        source.oddities[DISCONTINUOUS] += 1
    elif quote and text[start:end] != quote:
        # BioC leaves the unit to the file's maker, and some count a passage's bytes.
        before = text[origin:start].encode()[: max(start - origin, 0)].decode(errors="ignore")
        if start >= origin and text.startswith(quote, origin + len(before)):
            start, end = origin + len(before), origin + len(before) + len(quote)
        else:
            source.oddities[MISQUOTED] += 1
    check_offsets(start, end, text)
    infons = _infons(annotation)
    entity = {"start": start, "end": end, "text": text[start:end], "type": infons.get("type", "")}
    field = next((value for key, value in infons.items() if _ID_KEY.fullmatch(key)), "")
    entity |= identifier_fields(field, infons.get("type", ""))
    if infons.get("xrefs"):
        entity["xrefs"] = infons["xrefs"].split()
    for key, kind in _INFONS.items():
        if key in infons and (
            kind is str or re.fullmatch(r"\d+" if kind is int else r"-?\d+(\.\d+)?(e-\d+)?", infons[key])
        ):
            entity[key] = kind(infons[key])
    return entity


def _identifier(document: dict[str, Any]) -> Any:
    """PubTator and BioC-PMC give a full text its PMCID with no prefix, which would read as a PMID."""
    own = document.get("id")
    front = _infons(document["passages"][0]) if document["passages"] else {}
    pmcid = str(document.get("pmcid") or front.get("article-id_pmc", ""))
    if str(own).isdecimal() and str(own) == pmcid.removeprefix("PMC"):
        return str(document.get("pmid") or front.get("article-id_pmid") or f"PMC{own}")
    return own


def _relation(node: dict[str, Any], ends: CorpusEnds, linked: dict[str, list[str]]) -> list[Relation]:
    """BioRED, BC5CDR and PubTator 3 name the two concepts in infons. Others point to two annotations."""
    infons = _infons(node)
    kind = infons.get("type") or infons.get("relation")
    given = {key.lower(): value for key, value in (node.get("infons") or {}).items()}
    pairs: Iterable[Sequence[str]] = ()
    if keys := next((keys for keys in _END_KEYS if all(given.get(key) for key in keys)), None):
        pairs = [[_end(given[key]) for key in keys]]
    elif len(nodes := node.get("nodes") or ()) == 2:
        pairs = product(*(linked.get(str(each.get("refid")), ()) for each in nodes))
    notes = infons.get("novel", ""), infons.get("score", "")
    found = [ends.relation(kind, pair, notes) for pair in pairs if kind and all(pair)]
    if span := re.fullmatch(r"(\d{1,9})-(\d{1,9})", infons.get("evidence", "")):
        for relation in found:
            relation["evidence"] = {"start": int(span[1]), "end": int(span[2])}
    return found


def _end(value: Any) -> str:
    """PubTator 3 describes an end by an object in JSON, and by "Gene|672" in XML."""
    if isinstance(value, dict):
        kind, identifier = str(value.get("type")), str(value.get("identifier") or "")
    else:
        kind, _, identifier = str(value).partition("|")
        if canonical_type(kind) not in BUNDLED_TYPES:
            return str(value)
    return as_curie(identifier, kind)


def parse(source: Source, document: dict[str, Any], relations: bool = False) -> dict[str, Any]:
    """Lay each passage at its offset, with spaces between, and move one that would overlap the last."""
    pieces: list[str] = []
    size = 0
    passages = []
    annotated = [(document, 0, 0)]
    for passage in document["passages"]:
        start = None
        for unit in [passage] if passage.get("text") else passage.get("sentences") or ():
            offset, text = int(unit["offset"]), unit.get("text") or ""
            if offset > MAX_CHARACTERS:
                raise BadRecord(TOO_LONG)
            at = offset if offset >= size else size + 1
            pieces += [" " * (at - size), text]
            start, size = at if start is None else start, at + len(text)
            annotated.append((unit, at - offset, at))
        others = passage.get("sentences") or () if passage.get("text") else [passage]
        annotated += [(unit, annotated[-1][1], start or 0) for unit in others]
        if start is not None:
            infons = _infons(passage)
            named = {
                "type": infons.get("type", "").lower(),
                "section": infons.get("section_type") or infons.get("section"),
            }
            passages.append(
                {"start": start, "end": size} | {key: name for key, name in named.items() if name}
            )
    text = "".join(pieces)
    named_entities = [
        (str(annotation.get("id")), _entity(source, annotation, text, shift, origin))
        for unit, shift, origin in annotated
        for annotation in unit.get("annotations") or ()
        # BC5CDR repeats each part of "breast and ovarian cancer", which its PubTator copy does not.
        if annotation.get("locations") and _infons(annotation).get("compositerole") != "IndividualMention"
    ]
    entities = [entity for _, entity in named_entities]
    record = {"id": _identifier(document), "text": text, "passages": passages, "entities": entities}
    if relations and (nodes := [node for unit, _, _ in annotated for node in unit.get("relations") or ()]):
        ends, linked = CorpusEnds(entities), {name: entity["ids"] for name, entity in named_entities}
        found = [_relation(node, ends, linked) if isinstance(node, dict) else [] for node in nodes]
        source.relations += found.count([])
        if any(found):
            record["relations"] = list(chain.from_iterable(found))
    return record


def parse_checked(source: Source, document: Any, options: ReadOptions) -> dict[str, Any]:
    with json_stream.shaped_like("a BioC document, with passages that have an offset and text"):
        return parse(source, document, options.relations)


def read(source: Source, options: ReadOptions) -> Iterator[Draft]:
    marker = re.compile(r'"(documents|PubTator3|passages)"\s*:\s*\[')
    start = source.peek(marker.search)
    found = marker.search(start)
    steps = ["item"] * start.lstrip().startswith("[")
    if found and found[1] != "passages":
        steps += [found[1], "item"]
    return json_stream.drafts(
        source, ".".join(steps), lambda document: parse_checked(source, document, options)
    )


def _annotation(number: int, entity: Entity, losses: Losses) -> dict[str, Any]:
    fields: dict[str, Any] = {**entity, "identifier": identifier_field(entity, losses)}
    fields["xrefs"] = " ".join(entity.get("xrefs", ()))
    return {
        "id": str(number),
        "infons": {
            key: str(fields[key])
            for key in ("type", "identifier", "xrefs", *_INFONS)
            if fields.get(key, "") != ""
        },
        "text": entity["text"],
        "locations": [{"offset": entity["start"], "length": entity["end"] - entity["start"]}],
    }


def _relation_nodes(record: Record, losses: Losses) -> Iterator[dict[str, Any]]:
    for number, relation in enumerate(relations_of(record, losses)):
        infons = {"type": relation["type"], "entity1": relation["ids"][0], "entity2": relation["ids"][1]}
        if span := evidence_span(relation, record["text"]):
            infons["evidence"] = f"{span[0]}-{span[1]}"
        notes = written_notes(relation, losses, ["evidence"] if span else [])
        yield {"id": f"R{number}", "infons": infons | notes, "nodes": []}


def as_document(record: Record, losses: Losses) -> dict[str, Any]:
    count_fields(record, losses, ("id", "passages", "relations"), ("ids", "xrefs", *_INFONS))
    text, entities = record["text"], record.get("entities", [])
    named: dict[tuple[int, int], Any] = {(p["start"], p["end"]): p for p in record.get("passages", ())}
    passages, placed, start = [], 0, 0
    for _, end in stretches(record):
        after = placed
        while after < len(entities) and entities[after]["start"] < end:
            after += 1
        if any(entity["end"] > end for entity in entities[placed:after]):
            losses["passage edges within a mention"] += 1
            continue
        if (start, end) in named or after > placed or text[start:end].strip():
            names = named.get((start, end), {})
            passages.append(
                {
                    "offset": start,
                    "infons": {key: str(names[key]) for key in ("type", "section") if key in names},
                    "text": text[start:end],
                    "sentences": [],
                    "annotations": [_annotation(n, entities[n], losses) for n in range(placed, after)],
                    "relations": [],
                }
            )
        else:
            losses["line breaks between passages"] += text[start:end].count("\n")
        placed, start = after, end
    relations = list(_relation_nodes(record, losses))
    return {"id": record["id"], "infons": {}, "passages": passages, "annotations": [], "relations": relations}


def write(records: Iterable[Record], losses: Losses) -> Iterator[bytes]:
    yield b'{"source":"dmner","date":"","key":"","infons":{},"documents":['
    for number, record in enumerate(records):
        yield (b",\n" if number else b"\n") + orjson.dumps(as_document(record, losses))
    yield b"\n]}\n"
