from pathlib import Path
from typing import Annotated

import typer

from dmner_cli.commands import training_options as shared
from dmner_cli.commands.streams import Files, reads_dictionaries
from dmner_cli.commands.training_options import as_corpora, given, run_recipe
from dmner_cli.formats import ReadOptions


@reads_dictionaries
def distill(
    files: Files = None,
    *,
    teacher: Annotated[
        str,
        typer.Option(
            metavar="MODEL", help="default, fast, a model folder or a Hugging Face token classifier."
        ),
    ],
    output: shared.Output,
    layers: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="The student's depth: half the teacher's by default."),
    ] = None,
    width: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Its hidden size: the teacher's by default.")
    ] = None,
    feed_forward: Annotated[
        int | None,
        typer.Option(
            min=1, metavar="N", help="The width of its feed-forward layers: the teacher's by default."
        ),
    ] = None,
    pool_pieces: Annotated[
        bool, typer.Option("--pool-pieces", help="Let it read one vector a word, which is faster.")
    ] = False,
    kl_weight: Annotated[
        float, typer.Option(min=0, metavar="X", help="The weight of following the teacher's tags.")
    ] = 5.0,
    cosine_weight: Annotated[
        float, typer.Option(min=0, metavar="X", help="The weight of following the teacher's last layer.")
    ] = 1.0,
    cross_entropy_weight: Annotated[
        float, typer.Option(min=0, metavar="X", help="The weight of the records' own labels.")
    ] = 2.0,
    dev: shared.Dev = None,
    dictionaries: shared.Dictionaries = None,
    epochs: shared.Epochs = None,
    batch_size: shared.BatchSize = None,
    learning_rate: shared.LearningRate = None,
    seed: shared.Seed = None,
    device: shared.Device = "auto",
    reading: ReadOptions,
) -> None:
    """Teach a shallower, faster model to tag as another does, on labelled or raw text.

    \b
    Example:
      dmner distill --teacher my-model abstracts.txt -o my-fast-model
    """
    from dmner_cli.training.recipe import Phase, Recipe

    phase = Phase(
        as_corpora(files or [Path("-")]) or (),
        name="distill",
        objective="distill",
        layers=layers,
        width=width,
        feed_forward=feed_forward,
        pool_pieces=pool_pieces,
        kl_weight=kl_weight,
        cosine_weight=cosine_weight,
        cross_entropy_weight=cross_entropy_weight,
        **given(epochs=epochs, batch_size=batch_size, learning_rate=learning_rate),
    )
    settings = given(
        dev=as_corpora(dev), dictionaries=tuple(dictionaries) if dictionaries else None, seed=seed
    )
    run_recipe(Recipe((phase,), base=teacher, **settings), output, device, reading)
