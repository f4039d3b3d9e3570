from pathlib import Path
from typing import Annotated

import typer

from dmner_cli.commands.streams import Files, comma_list, reads_dictionaries, write_records
from dmner_cli.formats import ReadOptions, read_records


@reads_dictionaries
def filter(
    files: Files = None,
    types: Annotated[str | None, typer.Option(metavar="A,B", help="Mentions of these types.")] = None,
    ids: Annotated[
        list[str] | None,
        typer.Option(
            metavar="ID,ID", help="Mentions with one of these IDs or xrefs, or a prefix such as MESH:."
        ),
    ] = None,
    ids_from: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The same, from a file of one a line.")
    ] = None,
    under: Annotated[
        list[str] | None,
        typer.Option(
            metavar="ID|NAME",
            help="Mentions of this concept or of any narrower one. Repeat it for several, or give ID,ID.",
        ),
    ] = None,
    dictionary: Annotated[
        list[str] | None,
        typer.Option(
            "-d",
            "--dictionary",
            metavar="DICT",
            help="The dictionary whose hierarchy --under follows; repeat it for several.  [default: default]",
        ),
    ] = None,
    min_score: Annotated[
        float | None,
        typer.Option(metavar="X", min=0, max=1, help="Mentions that the detector scored X or more."),
    ] = None,
    min_similarity: Annotated[
        float | None,
        typer.Option(metavar="X", min=0, max=1, help="Mentions linked at a similarity of X or more."),
    ] = None,
    min_id_score: Annotated[
        float | None,
        typer.Option(
            metavar="X", min=0, max=1, help="Mentions whose ID is right with a probability of X or more."
        ),
    ] = None,
    linked: Annotated[
        bool | None, typer.Option("--linked/--unlinked", help="Mentions that have an ID, or that have none.")
    ] = None,
    context: Annotated[
        str | None,
        typer.Option(
            metavar="A,B",
            help="Mentions with one of these contexts: negated, uncertain, hypothetical, historical, family; "
            "or asserted, which is none of them.",
        ),
    ] = None,
    without_context: Annotated[
        str | None, typer.Option(metavar="A,B", help="Mentions with none of these contexts.")
    ] = None,
    documents: Annotated[
        bool,
        typer.Option("--documents", help="Keep whole documents that have such a mention, and drop the rest."),
    ] = False,
    invert: Annotated[
        bool, typer.Option("--invert", "-v", help="Keep what would be dropped instead.")
    ] = False,
    *,
    reading: ReadOptions,
) -> None:
    """Select the mentions, or the documents, that meet all the conditions given.

    \b
    Examples:
      dmner filter --types Disease --min-id-score 0.9 out.jsonl
      dmner filter --documents --ids MESH:D001241 out.jsonl
      dmner filter --under statins --under MESH:D009369 out.jsonl
      dmner context out.jsonl | dmner filter --without-context negated,family
    """
    from dmner_cli.filtering.step import Filter
    from dmner_cli.vocabularies.terms import read_terms

    written = [curie for given in ids or () for curie in comma_list(given) or ()]
    if ids_from:
        written += [line.strip() for _, line in read_terms([ids_from]) if line.strip()]
    selection = Filter(
        types=comma_list(types),
        ids=written if ids or ids_from else None,
        under=under or None,
        dictionaries=dictionary or (),
        dictionary_encoding=reading.dictionary_encoding,
        min_score=min_score,
        min_similarity=min_similarity,
        min_id_score=min_id_score,
        linked=linked,
        context=comma_list(context),
        without_context=comma_list(without_context),
        documents=documents,
        invert=invert,
        type_map=reading.type_map,
    )
    write_records(selection.run(read_records(files or (), reading)))
