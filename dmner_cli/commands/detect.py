from dataclasses import replace
from itertools import chain
from typing import Annotated

import typer

from dmner_cli.commands.streams import Files, reads_records, write_records
from dmner_cli.errors import UsageError
from dmner_cli.formats import ReadOptions, read_records
from dmner_cli.hardware import usable_cores


@reads_records
def detect(
    files: Files = None,
    model: Annotated[
        str,
        typer.Option(
            "--model",
            "-m",
            metavar="MODEL",
            help="default, fast, a model folder or a Hugging Face token classifier.",
        ),
    ] = "default",
    dictionaries: Annotated[
        list[str] | None,
        typer.Option(
            "--dictionary", "-d", metavar="DICT", help="Add these names to the model's lexicon, as hints."
        ),
    ] = None,
    always: Annotated[
        list[str] | None, typer.Option(metavar="DICT", help="Tag these names wherever they stand.")
    ] = None,
    default_type: Annotated[
        str | None, typer.Option("--type", metavar="TYPE", help="The type of the names in a plain word list.")
    ] = None,
    keep: Annotated[bool, typer.Option("--keep", help="Keep the input's entities, and add to them.")] = False,
    threads: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="Records to work on at once. By default, one for each core."),
    ] = None,
    *,
    reading: ReadOptions,
) -> None:
    """Find the mentions of genes, variants, diseases, species, chemicals and cell lines.

    \b
    Example:
      echo "Aspirin eased the migraine." | dmner detect
    """
    from dmner_cli.detection.detect import detect
    from dmner_cli.loading import load_detector
    from dmner_cli.matching import dictionary_entries
    from dmner_cli.text.finder import NameFinder

    if "-" in (*(dictionaries or ()), *(always or ())):
        raise UsageError("a dictionary cannot come from standard input; name a file")
    detector = load_detector(model, dictionaries or (), default_type=default_type, type_map=reading.type_map)
    lists = (
        dictionary_entries(name, default_type=default_type, type_map=reading.type_map)
        for name in always or ()
    )
    finder = NameFinder(chain.from_iterable(lists)) if always else None
    records = read_records(files, replace(reading, stamp_types=False))
    write_records(detect(records, detector, always=finder, keep=keep, threads=threads or usable_cores()))
