from collections.abc import Iterator
from typing import Annotated

import typer

from dmner_cli.commands.streams import (
    Files,
    comma_list,
    reads_dictionaries,
    with_options,
    with_reading,
    write_records,
)
from dmner_cli.formats import ReadOptions, read_records
from dmner_cli.matching.step import MatchOptions, Rule
from dmner_cli.records import Record


def _linking(
    dictionaries: Annotated[
        list[str] | None,
        typer.Option(
            "-d",
            "--dictionary",
            metavar="DICT",
            help="default, an index, or anything that index reads. Several stack, and the first wins ties.",
        ),
    ] = None,
    types: Annotated[str | None, typer.Option(metavar="A,B", help="Keep only these types.")] = None,
    rule: Annotated[
        Rule,
        typer.Option(help="Weigh a span's own type against the dictionary's, or take the nearest entry's."),
    ] = "combined",
    top_k: Annotated[
        int, typer.Option(metavar="N", min=0, max=1000, help="List the N nearest concepts as candidates.")
    ] = 0,
    taxon: Annotated[
        str | None,
        typer.Option(metavar="ID", help="The species of a gene whose sentence names none: 10090, or mouse."),
    ] = None,
    min_similarity: Annotated[
        float | None,
        typer.Option(
            metavar="X", min=0, max=1, help="Link at this cosine or above, however low the id_score."
        ),
    ] = None,
    min_id_score: Annotated[
        float | None,
        typer.Option(
            metavar="X",
            min=0,
            max=1,
            help="Give an ID only if it is right with a probability of X or more.  [default: 0.5]",
        ),
    ] = None,
    usage: Annotated[
        list[str] | None,
        typer.Option(metavar="FILE", help="Add these counts, from dmner usage, to the bundled ones."),
    ] = None,
) -> MatchOptions:
    return MatchOptions(
        dictionaries=dictionaries or (),
        types=comma_list(types),
        rule=rule,
        top_k=top_k,
        taxon=taxon or None,
        min_similarity=min_similarity,
        min_id_score=min_id_score,
        usage=usage or (),
    )


links_mentions = with_options("linking", _linking)


@reads_dictionaries
@links_mentions
def match(
    files: Files = None,
    *,
    linking: MatchOptions,
    names: Annotated[bool, typer.Option("--names", help="The input is a list of terms, one a line.")] = False,
    reading: ReadOptions,
) -> None:
    """Give spans their types and identifiers from a dictionary.

    \b
    Examples:
      dmner detect abstracts.txt | dmner match > out.jsonl
      dmner detect abstracts.txt | dmner match -d lab-terms.tsv -d default
      cut -f 2 drugs.tsv | dmner match --names --types Chemical
    """
    from dmner_cli.vocabularies.terms import read_terms

    if names:
        records: Iterator[Record] = (
            Record(id=id_, text=text) for id_, text in read_terms(files, reading.encoding)
        )
    else:
        records = read_records(files or (), reading)
    matcher = with_reading(linking, reading).load()
    write_records(matcher.run_names(records) if names else matcher.run(records))
