from pathlib import Path
from typing import Annotated

import typer

from dmner_cli.commands.streams import Files, comma_list, reads_records, write_records
from dmner_cli.formats import ReadOptions, read_records
from dmner_cli.formats.identifiers import as_curie
from dmner_cli.records import canonical_type


@reads_records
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
    min_score: Annotated[
        float | None,
        typer.Option(metavar="X", min=0, max=1, help="Mentions that the detector scored X or more."),
    ] = None,
    min_similarity: Annotated[
        float | None,
        typer.Option(metavar="X", min=0, max=1, help="Mentions linked at a similarity of X or more."),
    ] = None,
    linked: Annotated[
        bool | None, typer.Option("--linked/--unlinked", help="Mentions that have an ID, or that have none.")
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
      dmner filter --types Disease --min-similarity 0.9 out.jsonl
      dmner filter --documents --ids MESH:D001241 out.jsonl
    """
    from dmner_cli.matching.selection import Selection, filter_documents, filter_mentions
    from dmner_cli.vocabularies.terms import read_terms

    written = [curie for given in ids or () for curie in comma_list(given) or ()]
    if ids_from:
        written += [line.strip() for _, line in read_terms([ids_from]) if line.strip()]
    selection = Selection(
        types=None
        if types is None
        else {canonical_type(name, reading.type_map) for name in comma_list(types) or ()},
        ids={form.lower() for curie in written for form in (curie, as_curie(curie))}
        if ids or ids_from
        else None,
        min_score=min_score,
        min_similarity=min_similarity,
        linked=linked,
        invert=invert and not documents,
    )
    records = read_records(files or (), reading)
    write_records(
        filter_documents(records, selection, invert=invert)
        if documents
        else filter_mentions(records, selection)
    )
