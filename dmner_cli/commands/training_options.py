"""What `train` and `distill` share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from dmner_cli.commands.streams import write_output
from dmner_cli.errors import needs_extra
from dmner_cli.formats import ReadOptions, json_line

if TYPE_CHECKING:
    from dmner_cli.training.recipe import Corpus, Recipe

DeviceName = Literal["auto", "cpu", "cuda"]

Output = Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="The model folder to write.")]
Dev = Annotated[
    list[Path] | None,
    typer.Option(
        metavar="FILE", help="Score on these records, and keep the epoch that does best on the first."
    ),
]
Epochs = Annotated[
    float | None,
    typer.Option(
        min=0.001, metavar="N", help="Passes over the data. By default 4, or up to 15 for a small set."
    ),
]
BatchSize = Annotated[
    int | None, typer.Option(min=1, metavar="N", help="Windows of text in a step: 16 by default.")
]
LearningRate = Annotated[
    float | None, typer.Option(min=0, metavar="X", help="The peak rate: 0.0001 by default.")
]
Seed = Annotated[int | None, typer.Option(min=0, metavar="N", help="The random seed: 0 by default.")]
Device = Annotated[DeviceName, typer.Option(help="Where to train. auto takes a GPU if there is one.")]
Dictionaries = Annotated[
    list[str] | None,
    typer.Option(
        "--dictionary",
        "-d",
        metavar="DICT",
        help="Add these names to the lexicon. With a Hugging Face model they replace the bundled dictionary, "
        "and -d none leaves it empty.",
    ),
]


def given(**settings: Any) -> dict[str, Any]:
    """The settings that the user named, so that the rest keep the recipe's defaults."""
    return {name: value for name, value in settings.items() if value is not None}


def as_corpora(files: list[Path] | None) -> "tuple[Corpus, ...] | None":
    from dmner_cli.training.recipe import Corpus

    return tuple(Corpus((str(path),)) for path in files) if files else None


def run_recipe(
    recipe: "Recipe", output: Path, device: DeviceName, reading: ReadOptions, **options: Any
) -> None:
    with needs_extra("train", "training"):
        from dmner_cli.training.device import choose_device
        from dmner_cli.training.run import train
    write_output(map(json_line, train(recipe, output, choose_device(device), reading=reading, **options)))
