"""A table with a row for each relation."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from dmner_cli.errors import BadRecord
from dmner_cli.formats.cells import cut_row
from dmner_cli.formats.identifiers import as_curie
from dmner_cli.formats.losses import Losses
from dmner_cli.formats.relations import CorpusEnds, concept_ids, evidence_span, relation_score, relations_of
from dmner_cli.formats.source import Source, open_source
from dmner_cli.formats.tables import OwnFields, Row, gene_symbol, gene_symbols
from dmner_cli.formats.workbook import is_zip, sheets
from dmner_cli.records import Entity, Record, canonical_type

HEADER = (
    *("id", "type", "concept1", "name1", "type1", "concept2", "name2", "type2"),
    *("score", "start", "end", "sentence"),
)
_NEEDED = ("id", "type", "concept1", "concept2")
_HEADER_WITHIN = 30


def _descriptions(record: Record) -> dict[str, tuple[str, str | None]]:
    """Each concept's name and type. Without a preferred name, its first mention serves."""
    symbols, preferred = gene_symbols(record), {}
    written: dict[str, tuple[str, str | None]] = {}
    for entity in reversed(record.get("entities", ())):
        kind, ids = entity.get("type"), concept_ids(entity)
        written |= dict.fromkeys(ids, (entity["text"], kind))
        if ids and (form := entity.get("hgvs")):
            preferred[ids[0]] = f"{gene_symbol(entity, symbols) or ''} {form}".strip(), kind
        elif ids and "name" in entity:
            preferred[ids[0]] = entity["name"], kind
    return written | preferred


def rows(records: Iterable[Record], losses: Losses, fields: Iterable[str] = ()) -> Iterator[Row]:
    """The header, then the rows."""
    own = OwnFields(fields)
    yield own.after(HEADER)
    for record in records:
        relations, described, last = relations_of(record, losses), _descriptions(record), own.cells(record)
        if not relations:
            searched = "relations" in record
            losses[
                "documents with no relation" if searched else "documents that dmner relate has not read"
            ] += 1
        for relation in relations:
            ends = [
                cell for curie in relation["ids"] for cell in (curie, *described.get(curie, (None, None)))
            ]
            span = evidence_span(relation, record["text"])
            evidence = [*span, record["text"][span[0] : span[1]].strip()] if span else [None] * 3
            yield [record["id"], relation["type"], *ends, relation_score(relation), *evidence, *last]
    own.warn_of_unseen()


def is_table(path: Path) -> bool:
    return path.name.lower().removesuffix(".gz").endswith((".tsv", ".csv", ".xlsx"))


def _cells(source: Source) -> Iterator[tuple[int, list[str]]]:
    if is_zip(source):
        for sheet in sheets(source):
            yield from sheet.rows
        return
    lines, delimiter = source.lines(), None
    for number, line in lines:
        try:
            source.check_raw(line, number)
        except BadRecord as problem:
            raise source.fault(str(problem), number) from None
        if delimiter is None and "concept1" in line.lower():
            delimiter = max("\t,;|", key=line.count)
        cells = cut_row(line, lines, delimiter)[1] if delimiter else [line]
        if isinstance(cells, str):
            raise source.fault(cells, number)
        yield number, [cell.strip() for cell in cells]


def read_table(path: Path, encoding: str | None = None) -> dict[str, Record]:
    """The documents by their ids. A table has no text, so each concept is one mention of no length."""
    documents: dict[str, Record] = {}
    with open_source(path, encoding) as source:
        header: list[str] = []
        for number, cells in _cells(source):
            if set(_NEEDED) <= set(names := [cell.lower() for cell in cells]):
                header = names
            elif not header and number > _HEADER_WITHIN:
                break
            elif header and any(cells):
                row = dict(zip(header, cells, strict=False))
                if empty := [name for name in _NEEDED if not row.get(name)]:
                    raise source.fault(f"this row has no {empty[0]}; fill it in, or remove the row", number)
                _add(
                    documents.setdefault(row["id"], Record(id=row["id"], text="", entities=[], relations=[])),
                    row,
                )
        if not header:
            raise source.fault(
                f"no header has the columns {', '.join(_NEEDED)}; convert --relations writes such a table",
                1,
            )
    return documents


def _add(record: Record, row: dict[str, str]) -> None:
    ends = []
    for side in "12":
        kind = canonical_type(row.get(f"type{side}", ""))
        ends.append(curie := as_curie(row[f"concept{side}"], kind))
        if kind:
            record["entities"].append(Entity(start=0, end=0, text="", type=kind, ids=[curie]))
    record["relations"].append(CorpusEnds(()).relation(row["type"], ends, [row.get("score", "")]))
