from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

import typer

from dmner_cli.commands import training_options as shared
from dmner_cli.commands.streams import Files, reads_dictionaries
from dmner_cli.commands.training_options import as_corpora, given, run_recipe
from dmner_cli.errors import UsageError
from dmner_cli.formats import ReadOptions


@reads_dictionaries
def train(
    files: Files = None,
    *,
    output: shared.Output,
    base: Annotated[
        str | None,
        typer.Option(
            metavar="MODEL",
            help="What to start from: default, fast, a model folder or a Hugging Face encoder.",
        ),
    ] = None,
    convention: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="Start from the way that one of the base's corpora draws mentions, such as ncbi.",
        ),
    ] = None,
    dev: shared.Dev = None,
    dictionaries: shared.Dictionaries = None,
    head: Annotated[
        Literal["flat", "span"] | None,
        typer.Option(
            help="flat gives BIO tags, and span finds nested mentions. By default the base's, or flat."
        ),
    ] = None,
    untyped: Annotated[bool, typer.Option("--untyped", help="Learn boundaries only.")] = False,
    question: Annotated[
        str | None, typer.Option(metavar="TEXT", help="Put this before every window.")
    ] = None,
    epochs: shared.Epochs = None,
    batch_size: shared.BatchSize = None,
    learning_rate: shared.LearningRate = None,
    seed: shared.Seed = None,
    device: shared.Device = "auto",
    recipe: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Take the corpora and settings, in phases, from a TOML file."),
    ] = None,
    data: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Where the recipe's files are. By default, beside it.")
    ] = None,
    keep_checkpoints: Annotated[
        bool,
        typer.Option(
            "--keep-checkpoints", help="Keep each phase's weights, so that a changed recipe reuses them."
        ),
    ] = False,
    reading: ReadOptions,
) -> None:
    """Train a detector on annotated records. Run the same command again to resume.

    \b
    Example:
      dmner train mine.jsonl --dev held-out.jsonl -o my-model
    """
    from dmner_cli.training.recipe import Phase, Recipe, load_recipe

    of_phase = given(epochs=epochs, batch_size=batch_size, learning_rate=learning_rate)
    if recipe:
        if files or dev or of_phase:
            raise UsageError(
                "a recipe sets its own files, dev sets, epochs, batch sizes and rates; change them there"
            )
        data = data or recipe.parent
        plan = load_recipe(recipe, data)
    elif data:
        raise UsageError("--data says where a recipe's files are; give --recipe too, or name the files")
    else:
        plan = Recipe((Phase(as_corpora(files or [Path("-")]) or (), **of_phase),))
    overrides = given(
        base=base,
        convention=convention,
        dev=as_corpora(dev),
        dictionaries=tuple(dictionaries) if dictionaries else None,
        head=head,
        untyped=untyped or None,
        question=question,
        seed=seed,
    )
    run_recipe(
        replace(plan, **overrides),
        output,
        device,
        reading,
        data=data or Path(),
        keep_checkpoints=keep_checkpoints,
    )
