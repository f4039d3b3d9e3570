"""The flags of a whole pipeline, for the commands that run one. A new step is added here."""

import functools
from collections.abc import Callable
from dataclasses import replace
from typing import Annotated

import typer

from dmner_cli.commands.detect import HINTS_HELP, finds_mentions
from dmner_cli.commands.match import links_mentions
from dmner_cli.commands.streams import reads_dictionaries, with_options, with_reading
from dmner_cli.detection.step import DetectOptions
from dmner_cli.formats import ReadOptions
from dmner_cli.matching.step import MatchOptions
from dmner_cli.pipeline import StepOptions


@finds_mentions
@links_mentions
def _steps(
    *,
    detecting: DetectOptions,
    detect_dictionary: Annotated[list[str] | None, typer.Option(metavar="DICT", help=HINTS_HELP)] = None,
    linking: MatchOptions,
) -> list[StepOptions]:
    return [replace(detecting, dictionaries=detect_dictionary or ()), linking]


def runs_steps(command: Callable[..., None]) -> Callable[..., None]:
    """Add the flags of the steps and the input to a command, which gets them as `steps` and `reading`."""

    @functools.wraps(command)
    def with_steps(*, steps: list[StepOptions], reading: ReadOptions, **arguments: object) -> None:
        command(**arguments, steps=[with_reading(step, reading) for step in steps], reading=reading)

    return reads_dictionaries(with_options("steps", _steps)(with_steps))
