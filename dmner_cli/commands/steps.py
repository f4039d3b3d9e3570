"""The flags of a whole pipeline, for the commands that run one. A new step is added here."""

import functools
from collections.abc import Callable
from dataclasses import replace
from typing import Annotated

import typer

from dmner_cli.commands.context import tags_context
from dmner_cli.commands.detect import HINTS_HELP, finds_mentions
from dmner_cli.commands.match import links_mentions
from dmner_cli.commands.relate import finds_relations
from dmner_cli.commands.streams import reads_dictionaries, with_options, with_reading
from dmner_cli.context.step import ContextOptions
from dmner_cli.detection.step import DetectOptions
from dmner_cli.errors import UsageError
from dmner_cli.formats import ReadOptions
from dmner_cli.matching.step import MatchOptions
from dmner_cli.pipeline import StepOptions
from dmner_cli.relations.step import RelateOptions


def _optional(flag: str, wanted: bool, options: StepOptions) -> list[StepOptions]:
    if not wanted and options != type(options)():
        raise UsageError(f"an option is for the {flag[2:]} step, which is not run; add {flag}")
    return [options] * wanted


@finds_mentions
@links_mentions
@tags_context
@finds_relations
def _steps(
    *,
    detecting: DetectOptions,
    detect_dictionary: Annotated[list[str] | None, typer.Option(metavar="DICT", help=HINTS_HELP)] = None,
    linking: MatchOptions,
    context: Annotated[bool, typer.Option("--context", help="Also run context.")] = False,
    tagging: ContextOptions,
    relate: Annotated[bool, typer.Option("--relate", help="Also run relate.")] = False,
    relating: RelateOptions,
) -> list[StepOptions]:
    return [
        replace(detecting, dictionaries=detect_dictionary or ()),
        linking,
        *_optional("--context", context, tagging),
        *_optional("--relate", relate, relating),
    ]


def runs_steps(command: Callable[..., None]) -> Callable[..., None]:
    """Add the flags of the steps and the input to a command, which gets them as `steps` and `reading`."""

    @functools.wraps(command)
    def with_steps(*, steps: list[StepOptions], reading: ReadOptions, **arguments: object) -> None:
        command(**arguments, steps=[with_reading(step, reading) for step in steps], reading=reading)

    return reads_dictionaries(with_options("steps", _steps)(with_steps))
