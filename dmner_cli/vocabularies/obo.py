"""Ontologies in the OBO flat-file format."""

import re
from collections import defaultdict
from collections.abc import Iterator

from dmner_cli.formats.source import Source
from dmner_cli.records import Entry
from dmner_cli.vocabularies.links import Link
from dmner_cli.vocabularies.ontology import NOT_A_NAME, UPWARD, Term, read_terms, term_id
from dmner_cli.vocabularies.options import SourceOptions
from dmner_cli.vocabularies.rows import AGAIN, checked_lines

_Tags = defaultdict[str, list[str]]
_SYNONYM = re.compile(r'"((?:[^"\\]|\\.)*)"\s*([^\[]*)')
_TRAILER = re.compile(r"\s+(?:\{\w+=.*\}\s*)?(?:!.*)?$")
_ESCAPE = re.compile(r"\\(.)")


def _unescaped(value: str) -> str:
    return _ESCAPE.sub(lambda escape: " " if escape[1] in "nWt" else escape[1], value).strip()


def _stanzas(source: Source, header: _Tags) -> Iterator[tuple[int, _Tags]]:
    """Each [Term] stanza's first line and its values by tag. Those before any stanza go in `header`."""
    first, tags = 0, header
    for number, line in checked_lines(source):
        line = line.strip()
        tag, colon, value = line.partition(":")
        value = value.strip()
        if re.fullmatch(r"\[\w+\]", line):
            if first:
                yield first, tags
            first, tags = number if line == "[Term]" else 0, defaultdict(list)
        elif line and not line.startswith("!"):
            if not colon or (
                value.startswith('"') and tag.endswith(("synonym", "def")) and not _SYNONYM.match(value)
            ):
                raise source.fault(f"this is not a whole line of OBO, which is 'tag: value'; {AGAIN}", number)
            tags[tag].append(value)
    if first:
        yield first, tags


def _parents(tags: _Tags) -> list[str]:
    relations = [*(f"is_a {value}" for value in tags["is_a"]), *tags["relationship"]]
    # One with a "gci" qualifier holds only on a condition, such as in some species.
    words = (relation.partition("!")[0].split() for relation in relations if "gci_relation=" not in relation)
    return [_unescaped(each[1]) for each in words if len(each) > 1 and each[0] in UPWARD]


def _terms(source: Source, header: _Tags) -> Iterator[Term]:
    for line, tags in _stanzas(source, header):
        ids, names, obsolete, former = (
            [_unescaped(_TRAILER.sub("", value)) for value in tags[tag]]
            for tag in ("id", "name", "is_obsolete", "alt_id")
        )
        if "true" in obsolete:
            continue
        if not ids or not (names or len(tags["is_a"]) or tags["xref"] or tags["synonym"]):
            raise source.fault(f"this term has no {'name' if ids else 'id'}; {AGAIN}", line)
        for synonym in filter(None, map(_SYNONYM.match, tags["synonym"] + tags["exact_synonym"])):
            if not NOT_A_NAME & set(synonym[2].split()):
                names.append(_unescaped(synonym[1]))
        xrefs = [_unescaped(value.split()[0]) for value in tags["xref"] if value]
        parents = _parents(tags)
        yield Term(term_id(ids[0]), names, xrefs, parents, former if parents else [])


def read_obo(source: Source, options: SourceOptions) -> Iterator[Entry | Link]:
    header: _Tags = defaultdict(list)
    return read_terms(source.name, _terms(source, header), lambda: "".join(header["ontology"][:1]), options)
