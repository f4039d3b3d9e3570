"""`dmner score`."""

import logging
import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypeVar

import typer

from dmner_cli.commands.console import printable
from dmner_cli.commands.streams import comma_list, reads_records, with_progress, write_output, write_records
from dmner_cli.errors import UsageError
from dmner_cli.formats import ReadOptions, read_records
from dmner_cli.records import Entity, Record, canonical_type

if TYPE_CHECKING:
    from dmner_cli.scoring import Mistake
    from dmner_cli.scoring.relations import RelationMistake

log = logging.getLogger(__name__)

_Mistake = TypeVar("_Mistake")


def _cell(row: dict[str, Any], key: str) -> str:
    if not isinstance(row[key], float):
        return printable(str(row[key]))
    interval = row.get(f"{key}_ci")
    return f"{100 * row[key]:.2f}" + (
        f" ({100 * interval[0]:.1f}-{100 * interval[1]:.1f})" if interval else ""
    )


def _table(rows: list[dict[str, Any]]) -> Iterator[str]:
    keys = list(rows[-1])[: list(rows[-1]).index("f1") + 1]
    lines = [keys, *([_cell(row, key) for key in keys] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for name, *cells in lines:
        yield "  ".join([name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])])
    last = rows[-1]
    yield (
        f"\n{last['documents']:,} documents, {last['match']} match{' with IDs' * last['ids']}"
        f"{', 95% intervals' * ('f1_ci' in last)}; dmner {last['version']}"
    )


def _mention(side: str, entity: Entity | None) -> list[str]:
    if entity is None:
        return []
    return [" ".join([f'{side} "{entity["text"]}"', entity.get("type", "untyped"), *entity.get("ids", ())])]


def _told(mistake: "Mistake") -> str:
    sides = ", ".join(_mention("gold", mistake["gold"]) + _mention("predicted", mistake["predicted"]))
    heading = f"{mistake['id']} {mistake['start']}-{mistake['end']} {mistake['error'].replace('_', ' ')}"
    context = " ".join(f"{mistake['before']}[{mistake['text']}]{mistake['after']}".split())
    return f"{printable(f'{heading}: {sides}')}\n    {printable(context)}"


def _told_of_relation(mistake: "RelationMistake") -> str:
    sides = ("gold", mistake["gold"]), ("predicted", mistake["predicted"])
    told = ", ".join(" ".join([side, each["type"], *each["ids"]]) for side, each in sides if each)
    heading = printable(f"{mistake['id']} {mistake['error'].replace('_', ' ')}: {told}")
    return f"{heading}\n    {printable(' '.join(mistake['text'].split()))}" if mistake["text"] else heading


def _write_mistakes(found: Iterable[_Mistake], tell: Callable[[_Mistake], str]) -> None:
    if sys.stdout.isatty():
        write_output(f"{tell(mistake)}\n".encode() for mistake in found)
    else:
        write_records(found)


def _side(path: Path, reading: ReadOptions) -> Iterable[Record] | dict[str, Record]:
    from dmner_cli.formats.relation_tables import is_table, read_table

    if reading.relations and is_table(path):
        return read_table(path, reading.encoding)
    return read_records([path], reading)


@reads_records
def score(
    gold: Annotated[Path, typer.Argument(help="The right mentions, in any format.")],
    pred: Annotated[
        Path, typer.Argument(help="The mentions to judge. None, or -, is standard input.")
    ] = Path("-"),
    match: Annotated[
        Literal["exact", "boundary", "overlap"],
        typer.Option(help="What must agree: span and type; span alone; or type, with spans that overlap."),
    ] = "exact",
    ids: Annotated[
        bool,
        typer.Option("--ids", help="The first ID must be a gold one too. Leaves out mentions with none."),
    ] = False,
    relations: Annotated[
        bool,
        typer.Option("--relations", help="Judge the relations, typed and as bare pairs, not the mentions."),
    ] = False,
    types: Annotated[
        str | None, typer.Option(metavar="A,B", help="Count these types, and not the gold's annotated ones.")
    ] = None,
    unpaired: Annotated[
        Literal["stop", "skip"], typer.Option(help="What to do about documents that only one side has.")
    ] = "stop",
    errors: Annotated[
        bool, typer.Option("--errors", help="List each mistake in context, in place of the scores.")
    ] = False,
    agreement: Annotated[
        bool, typer.Option("--agreement", help="Give the consistency of two sets of annotations.")
    ] = False,
    bootstrap: Annotated[bool, typer.Option("--bootstrap", help="Add 95% confidence intervals.")] = False,
    samples: Annotated[
        int, typer.Option(min=100, max=100_000, metavar="N", help="Resamples for --bootstrap.")
    ] = 1000,
    seed: Annotated[int, typer.Option(min=0, metavar="N", help="The seed for --bootstrap.")] = 0,
    *,
    reading: ReadOptions,
) -> None:
    """Precision, recall and F1 of predicted mentions or relations against gold ones.

    Writes a table on a terminal, and otherwise a JSON line for each type and one for all.

    \b
    Examples:
      dmner score gold.jsonl out.jsonl
      dmner detect gold.pubtator | dmner match | dmner score gold.pubtator --ids
      dmner relate gold.pubtator | dmner score gold.pubtator --relations
    """
    from dmner_cli.scoring import Criteria, count, mistakes
    from dmner_cli.scoring.pairing import paired_with_table
    from dmner_cli.scoring.relations import compare, count_relations, relation_mistakes

    if gold == pred == Path("-"):
        raise UsageError("GOLD and PRED cannot both be standard input; name a file for one")
    if errors and (agreement or bootstrap):
        raise UsageError("--errors lists mistakes in place of scores; leave out --agreement and --bootstrap")
    if relations and match != "exact":
        raise UsageError("--relations compares IDs and not spans; leave out --match")
    wanted = comma_list(types) or None
    criteria = Criteria(match, ids, wanted and [canonical_type(name, reading.type_map) for name in wanted])
    reading = replace(reading, strict_tags=True, relations=relations)
    pairs = paired_with_table(
        _side(gold, reading),
        _side(pred, replace(reading, stamp_types=False, may_be_ours=True)),
        names=(str(gold), "stdin" if pred == Path("-") else str(pred)),
        skip_unpaired=unpaired == "skip",
    )
    if errors and relations:
        return _write_mistakes(relation_mistakes(compare(pairs, criteria.types)), _told_of_relation)
    if errors:
        return _write_mistakes((mistake for pair in pairs for mistake in mistakes(*pair, criteria)), _told)
    pairs = with_progress(pairs)
    scores = count_relations(compare(pairs, criteria.types)) if relations else count(pairs, criteria)
    if scores.caveat:
        log.warning("%s", scores.caveat)
    rows = scores.agreement_rows() if agreement else scores.rows()
    if bootstrap:
        from dmner_cli.scoring.bootstrap import intervals

        for row, bounds in zip(rows, intervals(scores, samples, seed), strict=True):
            row |= {"consistency_ci": bounds["recall_ci"], "f1_ci": bounds["f1_ci"]} if agreement else bounds
        rows[-1] |= {"samples": samples, "seed": seed}
    if sys.stdout.isatty():
        write_output(f"{line}\n".encode() for line in _table(rows))
    else:
        write_records(rows)
