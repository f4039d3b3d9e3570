from dataclasses import replace
from typing import Annotated

import typer

from dmner_cli.commands.streams import Files, reads_dictionaries, with_options, with_reading, write_records
from dmner_cli.detection.sessions import Device
from dmner_cli.detection.step import DetectOptions
from dmner_cli.formats import ReadOptions, read_records
from dmner_cli.hardware import usable_cores

HINTS_HELP = "Add these names to the model's lexicon, as hints."


def _detecting(
    model: Annotated[
        str,
        typer.Option(
            "--model",
            "-m",
            metavar="MODEL",
            help="default, fast, a model folder or a Hugging Face token classifier.",
        ),
    ] = "default",
    always: Annotated[
        list[str] | None, typer.Option(metavar="DICT", help="Tag these names wherever they stand.")
    ] = None,
    default_type: Annotated[
        str | None, typer.Option("--type", metavar="TYPE", help="The type of the names in a plain word list.")
    ] = None,
    keep: Annotated[bool, typer.Option("--keep", help="Keep the input's entities, and add to them.")] = False,
    device: Annotated[
        Device, typer.Option(help="Where the network runs. cuda needs onnxruntime's CUDA build.")
    ] = "cpu",
) -> DetectOptions:
    return DetectOptions(model=model, always=always or (), type=default_type, keep=keep, device=device)


finds_mentions = with_options("detecting", _detecting)


@reads_dictionaries
@finds_mentions
def detect(
    files: Files = None,
    *,
    detecting: DetectOptions,
    dictionaries: Annotated[
        list[str] | None, typer.Option("--dictionary", "-d", metavar="DICT", help=HINTS_HELP)
    ] = None,
    threads: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="Records to work on at once. By default, one for each core."),
    ] = None,
    reading: ReadOptions,
) -> None:
    """Find the mentions of genes, variants, diseases, species, chemicals and cell lines.

    \b
    Example:
      echo "Aspirin eased the migraine." | dmner detect
    """
    detector = with_reading(replace(detecting, dictionaries=dictionaries or ()), reading).load()
    records = read_records(files, replace(reading, stamp_types=False))
    write_records(detector.run(records, threads or usable_cores()))
