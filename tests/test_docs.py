"""The manual's examples run as written, and its reference is current."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import typer
from conftest import DMNER, ROOT, run_dmner

from dmner_cli.commands.app import app
from dmner_cli.formats.options import READERS, WRITERS

DOCS = ROOT / "docs"
COMMANDS = typer.main.get_command(app).commands


def blocks(page):
    return re.findall(r"^```(\w+)\n(.*?)^```", (DOCS / page).read_text(), re.MULTILINE | re.DOTALL)


@pytest.fixture
def run(tmp_path):
    """Run a script in a copy of the examples, with this tree as `dmner`."""
    shutil.copytree(DOCS / "examples", tmp_path, dirs_exist_ok=True)
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin" / "dmner").write_text(f'#!/bin/sh\nexec {shlex.join(DMNER)} "$@"\n')
    (tmp_path / "bin" / "dmner").chmod(0o755)
    path = os.pathsep.join([str(tmp_path / "bin"), str(Path(sys.executable).parent), os.environ["PATH"]])
    env = os.environ | {"PATH": path, "HOME": str(tmp_path), "SHELL": "/bin/bash", "LC_ALL": "C.UTF-8"}

    def run(script):
        for tool in re.findall(r"\b(jq|parallel|snakemake) ", script):
            if not shutil.which(tool, path=path):
                pytest.skip(f"the examples from here on need {tool}")
        command = ["bash", "-e", "-o", "pipefail", "-c", script]
        done = subprocess.run(command, cwd=tmp_path, env=env, input="", capture_output=True, text=True)
        assert done.returncode == 0, f"{script}\n{done.stderr}"
        return done.stdout

    return run


@pytest.mark.parametrize("page", ["guide.md", "formats.md", "scoring.md", "recipes.md"])
def test_shell_examples(page, run, tmp_path):
    """An `sh` block must succeed, and a `console` block must also print what it shows."""
    for language, block in blocks(page):
        if language == "sh":
            run(block)
        elif language == "snakemake":
            (tmp_path / "Snakefile").write_text(block)
        elif language == "console":
            script = "\n".join(re.findall(r"^[$>] (.*)", block, re.MULTILINE))
            # jq keeps the ".0" of a whole number from release 1.7 on.
            printed = re.sub(r"\.0\b", "", run(script))
            assert printed.strip() == re.sub(r"^[$>] .*\n", "", block, flags=re.MULTILINE).strip()


def test_python_examples(run):
    program = "".join(block for language, block in blocks("api.md") if language == "python")
    assert "Aspirin Chemical ['MESH:D001241']" in run(shlex.join([sys.executable, "-c", program]))


def test_the_example_of_an_open_pipeline(run):
    (program,) = (block for language, block in blocks("speed.md") if language == "python")
    assert run(shlex.join([sys.executable, "-c", program])).endswith("[('asthma', ['MESH:D001249'])]\n")


def test_the_reference_is_current():
    check = "from docs.make_reference import *; raise SystemExit(PAGE.read_text('utf-8') != reference())"
    assert subprocess.run([sys.executable, "-c", check], cwd=ROOT).returncode == 0, "run: make reference"


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_has_an_example_and_explains_its_options(name):
    assert f"dmner {name}" in COMMANDS[name].help.partition("Example")[2]
    assert [parameter.name for parameter in COMMANDS[name].params if not parameter.help] == []


def test_every_format_is_described():
    page = (DOCS / "formats.md").read_text()
    assert [name for name in (*READERS, *WRITERS) if f"`{name}`" not in page] == []


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("dmner conv", ["convert"]),
        ("dmner view --ht", ["--html"]),
        ("dmner detect --from pubm", ["pubmed-xml"]),
    ],
)
def test_completion(typed, offered):
    asking = {"_DMNER_COMPLETE": "complete_bash", "COMP_WORDS": typed, "COMP_CWORD": str(typed.count(" "))}
    assert run_dmner(env=os.environ | asking).stdout.decode().split() == offered
