"""A table of documents, whatever holds its cells: which row is the header, and which columns are read."""

import logging
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import Any, TypeVar

from dmner_cli.formats.assembly import NO_ABSTRACT, Part, assembled
from dmner_cli.formats.options import ReadOptions
from dmner_cli.formats.source import Source
from dmner_cli.validation import quoted

log = logging.getLogger(__name__)

HEADER_WITHIN = 30
_Row = TypeVar("_Row")
# Each of a part's usual names is read, and failing those the first of its other ones.
_CITATION_COLUMNS = {
    "title": (
        ("title", "articletitle"),
        re.compile(r"(document|paper|primary|publication|study)title|title(s|text)"),
    ),
    "abstract": (
        ("abstract", "abstractnote"),
        re.compile(
            r"(article|document|paper|publication|study|full)abstract|abstract(s|text|body|content|en)"
        ),
    ),
}
_ID_COLUMNS = ("pmid", "pubmedid", "id", "pmcid", "doi")
# Web of Science's header is its tags, among which ID means keywords.
_TAGGED_TEXTS = {"ti": "title", "ab": "abstract"}
_TAGGED_IDS = ("pm", "di", "ut")
# pandas writes a column of PMIDs as floats once one is missing.
_WHOLE_FLOAT = re.compile(r"(?<=^\d{7})\.0$|(?<=^\d{8})\.0$")
_PMID_COLUMNS = ("pmid", "pubmedid", "pm")
_FORMATTED = re.compile(r"\d{1,3}([,.'\s]\d{3})+|(\d+)\.0|(\d)(?:\.(\d+))?E\+(\d\d?)", re.IGNORECASE)
_ABOUT_THE_PAPER = re.compile(
    "author|affiliation|address|citation|cited|reference|funding|keyword|mesh|copyright|rights|licen[cs]e"
    "|journal|source(title)?$|conference|publi(sher|cationtitle)|attachment|chemicals|tags$"
)
_PROSE_CHARACTERS, _PROSE_WORDS = 100, 12


@dataclass
class Layout:
    delimiter: str
    header: list[str]
    texts: list[tuple[int, str]]
    """Each column that is read, with its passages' type."""
    ids: list[int]
    """A row's id is in the first of these that it fills."""
    tagged: bool
    watched: list[int] = field(default_factory=list)
    """The unread columns that should get a warning if they turn out to hold prose."""

    @property
    def names(self) -> set[str]:
        return {_key(self.header[index]) for index in (*dict(self.texts), *self.ids)}

    @property
    def filled(self) -> list[int]:
        return [index for index, cell in enumerate(self.header) if cell.strip()]


def _key(name: str) -> str:
    return re.sub(r"[\s_-]", "", name).casefold()


def _usual_texts(names: list[str]) -> dict[str, str | None]:
    if "text" in names:
        return {"text": None}
    texts: dict[str, str | None] = {}
    for kind, (usual, other) in _CITATION_COLUMNS.items():
        found = [name for name in usual if name in names]
        texts |= dict.fromkeys(found) or dict.fromkeys(islice(filter(other.fullmatch, names), 1), kind)
    return texts


def layout_of(header: list[str], options: ReadOptions, delimiter: str = "") -> Layout | None:
    """How to read the rows under `header`, if it has the columns that are wanted."""
    names = [_key(cell) for cell in header]
    usual = _usual_texts(names)
    if tagged := not usual and "ti" in names and bool({"pt", "ab", "ut"} & {*names}):
        usual = {name: kind for name, kind in _TAGGED_TEXTS.items() if name in names}
    texts = [_key(name) for name in options.text_columns] or list(usual)
    known = [name for name in (_TAGGED_IDS if tagged else _ID_COLUMNS) if name in names]
    ids = [_key(options.id_column)] if options.id_column else known if tagged else known[:1]
    if not texts or not {*texts, *ids} <= {*names}:
        return None
    columns = [(at := names.index(name), usual.get(name) or header[at].strip().lower()) for name in texts]
    layout = Layout(delimiter, header, columns, [names.index(name) for name in ids], tagged)
    if not (options.text_columns or tagged):
        unread = set(layout.filled) - {*dict(columns), *layout.ids}
        layout.watched = [index for index in sorted(unread) if not _ABOUT_THE_PAPER.search(names[index])]
    return layout


def _outranks(later: Layout, earlier: Layout) -> bool:
    if len(earlier.filled) == 1:
        return len(later.filled) > 1
    wider = later.delimiter == earlier.delimiter and later.filled[-1] > earlier.filled[-1]
    return wider or later.names > earlier.names


def find_header(
    source: Source, rows: Iterator[_Row], layouts: Callable[[_Row], Iterable[Layout | None]]
) -> tuple[Layout | None, Iterator[_Row]]:
    """The header and the rows under it, or else None and the rows that were tried.

    A row that names only one column may be a heading, as "Title,My search" is, so a better one is awaited.
    """
    seen: list[_Row] = []
    best, after = None, 0
    for row in islice(rows, HEADER_WITHIN):
        seen.append(row)
        for layout in filter(None, layouts(row)):
            if best is None or _outranks(layout, best):
                best, after = layout, len(seen)
        # A pipe's writer may be waiting for our answer.
        if (
            best
            and len(best.filled) > 1
            and (len(best.names) > 1 or not (source.is_file or "title" in best.names))
        ):
            break
    return best, chain(seen[after:], rows) if best else iter(seen)


def no_header(
    source: Source, rows: Iterable[tuple[int, list[str]]], options: ReadOptions
) -> Exception | None:
    """The fault of a table in which `find_header` found none, unless it is empty."""
    if not (filled := [(number, cells) for number, cells in rows if any(cells)]):
        return None
    number, cells = next((row for row in filled if sum(map(bool, row[1])) > 1), filled[0])
    wanted = [*(options.text_columns or ["text, title or abstract"]), *filter(None, [options.id_column])]
    return source.fault(
        f"no header has a column named {' and one named '.join(wanted)}, and this row has "
        f"{', '.join(cells)[:200]}; name the columns with --text-column, once for each, and --id-column",
        number,
    )


def _is_prose(cell: str) -> bool:
    if len(cell) < _PROSE_CHARACTERS:
        return False
    words = cell.split(maxsplit=100)
    return len(words) >= _PROSE_WORDS and 3 * sum(word[0].islower() for word in words) > len(words)


def _identifier(source: Source, column: str, cell: str) -> str:
    """A spreadsheet saves a PMID as it shows it: 31,452,104 or 3.1452104E+07."""
    if not (number := _key(column) in _PMID_COLUMNS and _FORMATTED.fullmatch(cell)):
        return _WHOLE_FLOAT.sub("", cell)
    if not number[5]:
        return number[2] or re.sub(r"\D", "", cell)
    if len(decimals := number[4] or "") == int(number[5]):
        return number[3] + decimals
    source.oddities["PMIDs rounded as in 3.15E+07, which formatting their column as text prevents"] += 1
    return cell


def document(source: Source, layout: Layout, row: Sequence[str]) -> dict[str, Any]:
    cells = [cell.strip() for cell in row] + [""] * (len(layout.header) - len(row))
    for index in [index for index in layout.watched if _is_prose(cells[index])]:
        layout.watched.remove(index)
        read = [index for index, _ in layout.texts]
        log.warning(
            "%s: the column %s holds long text, and is not read; to read it too, add %s",
            source.name,
            quoted(layout.header[index].strip()),
            " ".join(f"--text-column {quoted(layout.header[at].strip())}" for at in (*read, index)),
        )
    ids = (_identifier(source, layout.header[index], cells[index]) for index in layout.ids if cells[index])
    parts = [
        Part(kind, cells[index]) for index, kind in layout.texts if cells[index] not in ("", NO_ABSTRACT)
    ]
    source.oddities["rows with no text"] += not parts
    return assembled(next(ids, None), parts)
