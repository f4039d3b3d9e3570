"""A slip on the command line, or a signal, costs no file and leaves no litter."""

import signal
import subprocess
import sys
import time

import pytest
from conftest import DMNER, jsonl, run_dmner

GOOD = jsonl({"id": "a", "text": "Gout."})


@pytest.mark.parametrize(
    "arguments",
    [["convert", "other", "link"], ["filter", "--types", "Gene"], ["convert", "other", "--rejects", "own"]],
)
def test_the_output_is_neither_an_input_nor_the_rejects(tmp_path, arguments):
    own = tmp_path / "own"
    own.write_text(GOOD)
    (tmp_path / "other").write_text(GOOD)
    (tmp_path / "link").hardlink_to(own)
    with own.open("ab") as output, (tmp_path / ("own" if "filter" in arguments else "other")).open() as given:
        streams = {"stdin": given, "stdout": output, "stderr": subprocess.PIPE}
        done = subprocess.run([*DMNER, *arguments], cwd=tmp_path, timeout=60, **streams)
    assert done.returncode == 2 and b"the output; " in done.stderr
    assert own.read_text() == GOOD


def test_rejects_outlast_a_run_that_has_none_to_put_in_their_place(tmp_path):
    rejects = tmp_path / "rejects"
    refused = run_dmner("convert", "--rejects", rejects, "-o", "rejects", cwd=tmp_path, status=2)
    assert "would overwrite" in refused.error and not rejects.exists()
    rejects.write_text("earlier\n")
    run_dmner("convert", tmp_path / "missing", "--rejects", rejects, status=1)
    assert rejects.read_text() == "earlier\n"
    run_dmner("convert", "--rejects", rejects, stdin=GOOD + "{\n", status=1)
    assert rejects.read_text() == "{\n"
    run_dmner("convert", "--rejects", rejects, stdin=GOOD)
    assert rejects.read_text() == ""


def writing(folder, *launcher):
    command = [*launcher, *DMNER, "convert", "-o", folder / "out.jsonl"]
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    process = subprocess.Popen(
        command, preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL), **pipes
    )
    while not list(folder.glob(".*.partial/new")):
        assert process.poll() is None
        time.sleep(0.02)
    return process


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
def test_a_signal_leaves_no_draft(tmp_path, number):
    with writing(tmp_path) as process:
        process.send_signal(number)
        assert (process.wait(), process.stderr.read().strip()) == (-number, b"")
    assert list(tmp_path.iterdir()) == []


def test_nohup_still_protects_a_run(tmp_path):
    with writing(tmp_path, "nohup") as process:
        process.send_signal(signal.SIGHUP)
        process.communicate(GOOD.encode())
    assert (tmp_path / "out.jsonl").read_text().count("Gout") == 1


def test_the_next_run_clears_what_a_killed_one_left(tmp_path):
    with writing(tmp_path) as process:
        process.kill()
    run_dmner("convert", "-o", tmp_path / "next.jsonl", stdin=GOOD)
    assert [path.name for path in tmp_path.iterdir()] == ["next.jsonl"]


@pytest.mark.parametrize("module", ["typer", "dmner_cli.formats.plain"])
def test_ctrl_c_while_modules_load(module):
    program = f"""
import signal, sys
sys.addaudithook(lambda event, args: event == "open" and {module.replace(".", "/")!r} in
                 str(args[0]).replace("__pycache__/", "") and signal.raise_signal(signal.SIGINT))
from dmner_cli.__main__ import main
main()
"""
    done = subprocess.run([sys.executable, "-c", program, "convert"], input=b"Gout.\n", capture_output=True)
    assert (done.returncode, done.stderr.strip()) == (130, b"")
