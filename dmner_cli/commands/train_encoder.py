from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from dmner_cli.commands.streams import reads_dictionaries, write_records
from dmner_cli.errors import UsageError, needs_extra
from dmner_cli.formats import ReadOptions, read_records


@reads_dictionaries
def train_encoder(
    output: Annotated[
        Path, typer.Option("-o", "--output", metavar="DIR", help="The encoder folder to write.")
    ],
    files: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="[FILE]...",
            help="Documents whose mentions have the dictionary's IDs, if any; - is standard input.",
            show_default=False,
        ),
    ] = None,
    dictionaries: Annotated[
        list[str] | None,
        typer.Option(
            "-d", "--dictionary", metavar="DICT", help="Whose synonyms to learn.  [default: default]"
        ),
    ] = None,
    base: Annotated[
        str, typer.Option(metavar="ENCODER", help="Start from default, from an encoder folder, or from none.")
    ] = "default",
    steps: Annotated[int, typer.Option(metavar="N", min=1, help="Batches of about 500 names each.")] = 1000,
    seed: Annotated[int, typer.Option(metavar="N", min=0, help="The same seed gives the same encoder.")] = 0,
    *,
    reading: ReadOptions,
) -> None:
    """Train the name encoder on a dictionary's synonyms and on linked mentions.

    \b
    Example:
      dmner train-encoder -d my-terms.tsv curated.jsonl -o my-encoder
      dmner index my-terms.tsv --encoder my-encoder -o my.idx
    """
    from dmner_cli.storage import atomically, check_replaceable
    from dmner_cli.terminology.dictionaries import dictionary_entries, load_encoder
    from dmner_cli.terminology.subwords import MANIFEST, SubwordEncoder

    check_replaceable(output, "a name encoder", MANIFEST, ("table.npy", "scales.npy"))
    start = (
        None if base == "none" else load_encoder(base) if base == "default" or Path(base).exists() else base
    )
    if not (start is None or isinstance(start, SubwordEncoder)):
        raise UsageError(
            f"--base {base} is not a subword encoder; give default, none, or a folder from train-encoder"
        )
    with needs_extra("train", "train-encoder"):
        from dmner_cli.training.name_encoder import EncoderSettings, EncoderTraining

    entries = dictionary_entries(
        *dictionaries or ["default"], type_map=reading.type_map, encoding=reading.dictionary_encoding
    )
    records = read_records(files, replace(reading, stamp_types=False)) if files else ()
    with atomically(output) as folder:
        training = EncoderTraining(entries, records, EncoderSettings(steps, seed, start))
        write_records(training)
        training.encoder().save(folder)
