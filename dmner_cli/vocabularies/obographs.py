"""Ontologies in OBO Graphs JSON, such as hp.json."""

import re
from collections.abc import Iterator
from typing import Any

import ijson

from dmner_cli.errors import BadRecord, first_line
from dmner_cli.formats.json_stream import Guard, shaped_like
from dmner_cli.formats.source import Source
from dmner_cli.records import Entry
from dmner_cli.vocabularies.links import Link
from dmner_cli.vocabularies.ontology import NOT_A_NAME, UPWARD, Term, read_terms, term_id
from dmner_cli.vocabularies.options import SourceOptions
from dmner_cli.vocabularies.rows import AGAIN

_PARTS = {"id": "graphs.item.id", "node": "graphs.item.nodes.item", "edge": "graphs.item.edges.item"}
_SAME_SCOPE = {"hasExactSynonym", "hasRelatedSynonym"}


def _values(source: Source) -> Iterator[tuple[str, Any]]:
    """Each graph's ID, nodes and edges, in one pass: the file may be a pipe, and is often a single line."""
    complete = {part: ijson.sendable_list() for part in _PARTS}
    parsers = [ijson.items_coro(complete[part], path) for part, path in _PARTS.items()]
    guard = Guard()
    try:
        for text in source.decoded():
            source.check_raw(text, source.line)
            source.line += text.count("\n")
            if data := text.lstrip("\ufeff").encode():
                guard.check(data, len(text))
                for parser in parsers:
                    parser.send(data)
            for part, values in complete.items():
                yield from ((part, value) for value in values)
                values.clear()
        for parser in parsers:
            parser.close()
    except ijson.JSONError as error:
        raise BadRecord(f"broken JSON at or before this line ({first_line(error)}); {AGAIN}") from None


def _last_part(url: str) -> str:
    return re.split("[#/]", url)[-1]


def _term(node: dict[str, Any]) -> Term | None:
    meta = node.get("meta") or {}
    if node.get("type", "CLASS") != "CLASS" or meta.get("deprecated") or not node.get("lbl"):
        return None
    synonyms = [
        synonym["val"]
        for synonym in meta.get("synonyms") or ()
        if _last_part(synonym.get("pred", "hasExactSynonym")) in _SAME_SCOPE
        and _last_part(synonym.get("synonymType") or "") not in NOT_A_NAME
    ]
    former = [
        each["val"].strip()
        for each in meta.get("basicPropertyValues") or ()
        if each["pred"].endswith("hasAlternativeId")
    ]
    names = [" ".join(name.split()) for name in (node["lbl"], *synonyms)]
    return Term(
        term_id(node["id"]), names, [each["val"].strip() for each in meta.get("xrefs") or ()], [], former
    )


def read_obographs(source: Source, options: SourceOptions) -> Iterator[Entry | Link]:
    graphs: list[str] = []

    def items() -> Iterator[Term | Link]:
        for part, value in _values(source):
            with shaped_like("OBO Graphs JSON"):
                if part == "id":
                    graphs.append(str(value))
                elif part == "node":
                    yield from filter(None, [_term(value)])
                elif term_id(value["pred"]) in UPWARD or _last_part(value["pred"]) in UPWARD:
                    yield Link(term_id(value["sub"]), (term_id(value["obj"]),))

    try:
        yield from read_terms(source.name, items(), lambda: "".join(graphs[:1]), options)
    except BadRecord as problem:
        raise source.fault(str(problem), problem.line) from None
