"""PubMed's "Abstract (text)" export: paragraphs for the citation, title, authors, abstract and IDs."""

import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from dmner_cli.errors import BadRecord
from dmner_cli.formats.assembly import citation
from dmner_cli.formats.options import ReadOptions
from dmner_cli.formats.source import Draft, Source

PMID_LINE = re.compile(r"^PMID: (\d+) *(?:\[.*)?\r?$", re.MULTILINE)
_NUMBER = re.compile(r"\d+[.:] ")
_DATED = re.compile(r"\.\s+(1[89]|20)\d\d\b")
_BOOK = re.compile(r"In: .*\d{4}|.{0,200}: [^:;]+; \d{4}\b.{0,200}$", re.DOTALL)
_BEFORE_AUTHORS = re.compile(r"\[Article in |RETRACTED ARTICLE")
_NOT_ABSTRACT = re.compile(
    r"(Author information|Collaborators|Contributors|Publisher|Plain Language Summary|DOI|PMCID|PMID):"
    r"|[A-Z][\w ]+ (in|on|for|of|from)\s*\n {2,}"
    r"|(Crown )?Copyright\b|©|\([cC]\) \d{4}|Published by|This (article|work) is (protected|licensed)",
)
_LABELLED = re.compile(r"[A-Z][A-Z ,/&-]+: ")


def _parse(lines: list[str]) -> dict[str, Any]:
    pmid = PMID_LINE.match(lines[-1])
    paragraphs = re.split(r"\n\s*\n", "\n".join(lines[:-1]).strip())
    if not pmid or len(paragraphs) < 2:
        raise BadRecord(
            "this record does not run from a citation to a PMID line, so may be cut short; export it again"
        )
    paragraphs = [paragraph for paragraph in paragraphs if not _BEFORE_AUTHORS.match(paragraph)]
    # A book has no journal to cite: its title comes first, and its publisher after the authors.
    if not _DATED.search(paragraphs[0]) and any(map(_BOOK.match, paragraphs[1:4])):
        title = _NUMBER.sub("", paragraphs[0], count=1)
        rest = paragraphs[next(i for i in (1, 2, 3) if _BOOK.match(paragraphs[i])) + 1 :]
    else:
        title, rest = "".join(paragraphs[1:2]), paragraphs[3:]
    rest = [paragraph for paragraph in rest if paragraph != "Excerpt" and not _NOT_ABSTRACT.match(paragraph)]
    return citation(pmid[1], title, " ".join([*rest[:1], *filter(_LABELLED.match, rest[1:])]))


def _start(lines: list[str]) -> int | None:
    """Where the citation is. What follows the last record's PMID, such as its conflicts, may stand before."""
    if _NUMBER.match(lines[0]):
        return 0
    conflicts = lines[0].startswith("Conflict")
    for i in range(2, len(lines)):
        if _NUMBER.match(lines[i]) and not "".join(lines[i - (1 if conflicts else 2) : i]).strip():
            return i
    return None if conflicts else 0


def read(source: Source, options: ReadOptions) -> Iterator[Draft]:
    for first, lines in source.blocks(lambda line, _: False, lambda line, _: PMID_LINE.match(line)):
        start = _start(lines)
        if start is not None or PMID_LINE.match(lines[-1]):
            record = lines[start:]
            yield Draft(first + (start or 0), "\n".join([*record, "", ""]), partial(_parse, record))
