"""Write docs/reference.md from the commands' own help: make reference"""

import re
from pathlib import Path
from typing import Any

import typer

from dmner_cli.commands.app import app

PAGE = Path(__file__).with_name("reference.md")
_WIDTH = 100


def _options(command: Any, context: Any) -> list[tuple[str, str]]:
    records = filter(None, (parameter.get_help_record(context) for parameter in command.params))
    # An argument's Python type tells the reader nothing.
    return [(name if name.startswith("-") else name.partition(" <")[0], meaning) for name, meaning in records]


def _table(rows: list[tuple[str, str]]) -> list[str]:
    def cell(text: str) -> str:
        return " ".join(text.split()).replace("|", "\\|")

    def prose(text: str) -> str:
        return re.sub(r"[<*]", r"\\\g<0>", cell(text))

    return ["| | |", "|---|---|", *(f"| `{cell(name)}` | {prose(meaning)} |" for name, meaning in rows), ""]


def reference() -> str:
    program: Any = typer.main.get_command(app)
    root = program.context_class(program, info_name="dmner", terminal_width=_WIDTH)
    contexts = {
        name: one.context_class(one, info_name=name, parent=root) for name, one in program.commands.items()
    }
    options = {name: _options(context.command, context) for name, context in contexts.items()}
    shared = [row for row in options["convert"] if row in options["score"]]
    lines = [
        "# Command reference",
        "",
        "`make reference` writes this page from the commands' own help.",
        "",
        " · ".join([*(f"[{name}](#{name})" for name in contexts), "[input options](#input-options)"]),
        "",
    ]
    for name, context in contexts.items():
        description, _, examples = context.command.help.partition("\b")
        reads = all(row in options[name] for row in shared)
        lines += [f"## {name}", "", description.strip(), ""]
        lines += ["```text", context.get_usage(), examples.rstrip(), "```", ""]
        lines += _table([row for row in options[name] if not (reads and row in shared)])
        lines += ["It also takes the [input options](#input-options).", ""] * reads
    lines += ["## Input options", "", "[Formats](formats.md) has the detail.", "", *_table(shared)]
    return "\n".join(lines)


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
