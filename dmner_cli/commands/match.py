from typing import Annotated, Literal

import typer

from dmner_cli.commands.streams import Files, comma_list, reads_records, with_options, write_records
from dmner_cli.errors import UsageError
from dmner_cli.formats import ReadOptions, read_records
from dmner_cli.steps import MatchFlags


def parse_taxon(written: str) -> str:
    from dmner_cli.text.organisms import taxon_curie

    if curie := taxon_curie(written):
        return curie
    raise UsageError(
        f"--taxon {written} is not known; give a number from NCBI Taxonomy, such as 10090 for mouse"
    )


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
        Literal["combined", "nearest"],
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
            metavar="X", min=0, max=1, help="Link at this cosine or above, not by each type's threshold."
        ),
    ] = None,
) -> MatchFlags:
    return MatchFlags(
        dictionaries=dictionaries or ["default"],
        types=comma_list(types) or (),
        rule=rule,
        top_k=top_k,
        taxon=taxon and parse_taxon(taxon),
        min_similarity=min_similarity,
    )


links_mentions = with_options("linking", _linking)


@reads_records
@links_mentions
def match(
    files: Files = None,
    *,
    linking: MatchFlags,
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

    terms, records = (
        (read_terms(files, reading.encoding), None) if names else (None, read_records(files or (), reading))
    )
    matcher = linking.load(reading.type_map)
    write_records(matcher.match_names(terms) if terms else matcher.match_all(records or ()))
