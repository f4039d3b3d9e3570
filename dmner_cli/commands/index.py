import logging
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from dmner_cli.commands.streams import comma_list, reads_dictionaries, write_records
from dmner_cli.errors import UsageError
from dmner_cli.formats import ReadOptions
from dmner_cli.records import canonical_type
from dmner_cli.text.organisms import parse_taxon

log = logging.getLogger(__name__)


def _values(option: list[str] | None) -> list[str]:
    return [value for given in option or () for value in comma_list(given) or ()]


@reads_dictionaries
def index(
    sources: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[SOURCE]...",
            help="Entries as JSONL, TSV, CSV or Excel; a word list; annotated documents; UMLS, MeSH XML, "
            "CTD, OBO, OBO Graphs, HGNC, gene_info or NCBI Taxonomy; an index; or default. "
            "None, or -, is standard input.",
            show_default=False,
        ),
    ] = None,
    output: Annotated[
        Path | None, typer.Option("-o", "--output", metavar="X.idx", help="The index to write.")
    ] = None,
    encoder: Annotated[
        str,
        typer.Option(
            metavar="NAME", help="default, sapbert, a folder from train-encoder, or a Hugging Face name."
        ),
    ] = "default",
    default_type: Annotated[
        str | None, typer.Option("--type", metavar="TYPE", help="The type of a word list, or of an ontology.")
    ] = None,
    types: Annotated[
        str | None, typer.Option(metavar="A,B", help="Keep only entries of these types.")
    ] = None,
    under: Annotated[
        list[str] | None,
        typer.Option(
            metavar="ID|NAME",
            help="Keep only this root and what lies under it, or IDs with a prefix such as HP:. Repeatable.",
        ),
    ] = None,
    name_column: Annotated[
        str | None,
        typer.Option(
            metavar="COLUMN",
            help="The heading or number of a table's column of names. --id-column gives that of the IDs.",
        ),
    ] = None,
    type_column: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="The same for the column of types.")
    ] = None,
    synonym_column: Annotated[
        list[str] | None,
        typer.Option(metavar="COLUMN", help="The same for a column of synonyms. Repeatable."),
    ] = None,
    taxon: Annotated[
        list[str] | None, typer.Option(metavar="ID,ID", help="Keep only the genes of these species.")
    ] = None,
    source: Annotated[
        list[str] | None, typer.Option(metavar="SAB,SAB", help="UMLS: keep only these sources, such as MSH.")
    ] = None,
    language: Annotated[
        list[str] | None,
        typer.Option(metavar="LAT,LAT", help="UMLS: keep these languages, or all.  [default: ENG]"),
    ] = None,
    semantic_type: Annotated[
        list[str] | None,
        typer.Option(metavar="TUI,TUI", help="UMLS: keep only these semantic types, such as T047."),
    ] = None,
    info: Annotated[
        bool, typer.Option("--info", help="Say what each SOURCE's index holds, as JSON.")
    ] = False,
    *,
    reading: ReadOptions,
) -> None:
    """Build an index for match from vocabularies, term lists or annotated documents.

    \b
    Examples:
      dmner index my-terms.tsv -o my.idx
      dmner index 2025AA/META --source MSH,SNOMEDCT_US -o umls.idx
      dmner index hp.obo --under HP:0000118 -o phenotypes.idx
      dmner index --info my.idx
    """
    from dmner_cli.terminology.ancestry import NOTE
    from dmner_cli.terminology.dictionaries import index_sources, load_encoder, open_dictionary
    from dmner_cli.vocabularies.options import SourceOptions

    if output:
        if reading.on_error == "skip" or reading.rejects:
            raise UsageError(
                "index skips nothing, since a name left out would become a wrong ID; correct the source"
            )
        columns = [("name", name_column), ("type", type_column), ("id", reading.id_column)]
        columns += [("synonyms", column) for column in synonym_column or ()]
        options = SourceOptions(
            reading=replace(reading, encoding=reading.dictionary_encoding or reading.encoding),
            default_type=default_type,
            types=[canonical_type(name, reading.type_map) for name in comma_list(types) or ()],
            taxa=[parse_taxon(written) for written in _values(taxon)],
            sources=_values(source),
            languages=_values(language) or ["ENG"],
            semantic_types=_values(semantic_type),
            under=under or (),
            columns=[(field, column) for field, column in columns if column],
            hierarchy=True,
        )
        summary = index_sources(sources or ["-"], output, load_encoder(encoder), options)
        log.log(NOTE, "%s: %s", output, summary)
    elif not info:
        raise UsageError("say where to write the index, as in -o my.idx")
    if info:
        names = [str(output)] if output else sources or ["default"]
        opened = (
            (name, open_dictionary(name, reading.type_map, reading.dictionary_encoding)) for name in names
        )
        write_records(
            each.info() | {"hierarchy": name == "default" or bool(each.links)} for name, each in opened
        )
