"""`dmner relate`."""

from typing import Annotated

import typer

from dmner_cli.commands.streams import Files, reads_records, with_options, with_reading, write_records
from dmner_cli.formats import ReadOptions, read_records
from dmner_cli.relations.step import MIN_SCORE, RelateOptions


def _relating(
    relation_model: Annotated[
        str, typer.Option(metavar="MODEL", help="default, or a folder that recipes/relations.py wrote.")
    ] = "default",
    min_relation_score: Annotated[
        float | None,
        typer.Option(
            metavar="X", min=0, max=1, help=f"Report relations from this score up, not {MIN_SCORE}."
        ),
    ] = None,
) -> RelateOptions:
    return RelateOptions(model=relation_model, min_score=min_relation_score)


finds_relations = with_options("relating", _relating)


@reads_records
@finds_relations
def relate(files: Files = None, *, relating: RelateOptions, reading: ReadOptions) -> None:
    """Find typed relations between each document's linked concepts.

    They are candidates for a curator to read: each has a score and its evidence.

    \b
    Examples:
      dmner detect abstracts.txt | dmner match | dmner relate > out.jsonl
      dmner relate linked.jsonl --min-relation-score 0.7 | dmner convert --relations --to tsv
    """
    records = read_records(files or (), reading)
    write_records(with_reading(relating, reading).load().run(records))
