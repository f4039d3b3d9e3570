"""What every filter promises about pipes and bad records, shown with `convert`."""

import gzip
import json
import os
import pty
import select
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest
from conftest import DMNER, jsonl, run_dmner

from dmner_cli.errors import InputError
from dmner_cli.formats import ReadOptions, read_records
from dmner_cli.parallel import map_in_forks
from dmner_cli.validation import MAX_CHARACTERS

GOOD = {"id": "a", "text": "Gout."}


@contextmanager
def running(*args, command=DMNER):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*command, *args], bufsize=0, **pipes) as process:
        try:
            yield process
        finally:
            process.kill()


def next_record(process):
    assert select.select([process.stdout], [], [], 60)[0], "no output while the input is open"
    return json.loads(process.stdout.readline())


@pytest.mark.parametrize(
    ("first", "options"),
    [
        (b"Gout.\n", []),
        (b'{"text": "Gout."}\n', []),
        (gzip.compress(b"Gout.\n"), []),
        (b"1|t|Gout.\n1|a|\n\n", ["--annotated-types", "Disease"]),
        (b"Gout.\tB\n\n", ["--annotated-types", "Disease"]),
        (b"TY  - JOUR\nTI  - Gout.\nER  - \n", []),
        (b"id,text\n1,Gout.\n", ["--from", "csv"]),
        (
            b"<PubmedArticleSet>\n<PubmedBookArticle><BookDocument><ArticleTitle>Gout.</ArticleTitle>"
            b"</BookDocument></PubmedBookArticle>\n",
            [],
        ),
    ],
)
def test_output_comes_before_the_input_ends(first, options):
    with running("convert", *options) as process:
        process.stdin.write(first)
        assert next_record(process)["text"] == "Gout."


def test_a_corpus_on_a_pipe_is_stamped_with_the_types_of_later_records():
    records = run_dmner("convert", stdin="It\tO\n\ngout\tB-Disease\n").records
    assert [(r["id"], r["annotated_types"]) for r in records] == [("1", ["Disease"]), ("3", ["Disease"])]


def test_unknown_keys_pass_through():
    entity = {"start": 0, "end": 4, "text": "Gout", "type": "Finding", "mine": [1.5, None]}
    record = GOOD | {"entities": [entity], "big": 2**70, "nested": {"é": True}}
    (converted,) = run_dmner("convert", "--map-type", "Finding=Disease", stdin=jsonl(record)).records
    assert converted == record | {"entities": [entity | {"type": "Disease"}]}


def test_empty_input_gives_empty_output():
    result = run_dmner("convert")
    assert (result.stdout, result.stderr) == (b"", "")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b'{"text": "Gout', "broken JSON"),
        (b'{"text": "\\ud800"}', "broken JSON"),
        (b'{"text": "caf\xe9"}', "not UTF-8; .*--encoding"),
        (b'{"text": "a", "year": NaN}', "NaN or Infinity"),
        (b'["Gout"]', "not an object"),
        (b'{"abstract": "Gout"}', 'no "text" among .*abstract'),
        (b'{"text": null}', '"text" is null'),
        (b'{"text": "a", "id": [1]}', '"id" is'),
        (b'{"text": "a", "entities": [[0, 1]]}', "write a list such as"),
        (b'{"text": "a", "entities": [{"start": "0", "end": 1}]}', "whole number"),
        (b'{"text": "a", "entities": [{"start": 0, "end": 2}]}', "0-2 are out of range"),
        (b'{"text": "a", "entities": [{"start": 1, "end": 1}]}', "cover no text"),
        (b'{"text": "a", "entities": [{"start": 0, "end": 1, "ids": "X:1"}]}', '"ids" is'),
        (b'{"text": "a", "entities": [{"start": 0, "end": 1, "score": "high"}]}', "write a number"),
        (b'{"text": "a", "passages": [{"start": 0, "end": 9}]}', "passage offsets"),
        ('{"text": "α gout.", "entities": [{"start": 3, "end": 7, "text": "gout"}]}'.encode(), "not bytes"),
    ],
)
def test_a_bad_record_is_named_after_the_earlier_ones(tmp_path, line, cause):
    (path := tmp_path / "in.jsonl").write_bytes(jsonl(GOOD).encode() + line + b"\n")
    records = read_records([path])
    assert next(records) == GOOD
    with pytest.raises(InputError, match=f"in.jsonl, line 2: .*{cause}"):
        next(records)


def test_skipping_and_rejects(tmp_path):
    bad = b'{"text": \n{"text": "caf\xe9"}\n'
    data = jsonl(GOOD).encode() + bad + jsonl(GOOD).encode()
    stopped = run_dmner("convert", stdin=data, status=1)
    assert stopped.records == [GOOD] and "stdin, line 2: broken JSON" in stopped.error
    rejects = tmp_path / "rejects"
    rejects.write_text("from an earlier run")
    result = run_dmner("convert", "--on-error", "skip", "--rejects", rejects, stdin=data)
    assert result.records == [GOOD, GOOD] and "skipped 2 bad records" in result.stderr
    assert "would overwrite" in run_dmner("convert", rejects, "--rejects", rejects, status=2).error
    assert rejects.read_bytes() == bad


def test_a_cut_gzip():
    lines = [f"Document {number}" for number in range(5000)]
    result = run_dmner("convert", stdin=gzip.compress("\n".join(lines).encode())[:-2000], status=1)
    texts = [record["text"] for record in result.records]
    assert len(texts) > 3000 and texts == lines[: len(texts)]
    assert f"line {len(texts) + 1}: the gzip data is cut short" in result.error


@pytest.mark.parametrize("start", [b"Gout.\n", b'{"text": "Gout."}\n{"text": "'])
def test_an_endless_record_is_refused_before_it_ends(start):
    with running("convert") as process:
        process.stdin.write(start)
        with pytest.raises(BrokenPipeError):
            for _ in range(20):
                process.stdin.write(b"word " * 200_000)
        assert process.wait() == 1
        assert next_record(process)["text"] == "Gout."
        assert b"line 2: this record is past the limit of 16,000,000" in process.stderr.read()


def test_the_limit_is_on_the_text_and_not_its_mentions(tmp_path):
    longest = {"text": "a" * MAX_CHARACTERS, "entities": [{"start": 0, "end": 1, "note": "n" * 1_000_000}]}
    (path := tmp_path / "long").write_text(jsonl(longest, {"text": "a" * (MAX_CHARACTERS + 1)}, GOOD))
    assert [r["id"] for r in read_records([path], ReadOptions(on_error="skip"))] == ["long:1", "a"]


def test_a_closed_pipe_ends_quietly():
    with running("convert") as process:
        process.stdout.close()
        process.stdin.write(b"Gout.\n")
        assert (process.wait(), process.stderr.read()) == (141, b"")


def test_ctrl_c():
    with running("convert") as process:
        process.stdin.write(b"Gout.\n")
        next_record(process)
        process.send_signal(signal.SIGINT)
        assert (process.wait(), process.stderr.read().strip()) == (130, b"")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk():
    with Path("/dev/full").open("wb") as full:
        done = subprocess.run([*DMNER, "convert"], input=b"Gout.\n", stdout=full, stderr=subprocess.PIPE)
    assert done.returncode == 1
    assert done.stderr.count(b"\n") == 1 and b"No space left on device; free some space" in done.stderr


def test_a_missing_file_is_found_before_any_work(tmp_path):
    result = run_dmner("convert", "-", tmp_path / "absent", stdin="Gout.\n", status=1)
    assert result.records == [] and "absent: No such file" in result.error


@pytest.mark.parametrize("first", [b"Gout.\n", gzip.compress(b"Gout.\n")])
def test_a_thread_that_still_waits_for_input_does_not_hold_up_exit(first):
    program = (
        "import threading, time; from dmner_cli.formats import read_records;"
        "records = read_records([]); next(records);"
        "threading.Thread(target=list, args=[records], daemon=True).start(); time.sleep(0.2)"
    )
    with running("-c", program, command=[sys.executable]) as process:
        process.stdin.write(first)
        assert (process.wait(60), process.stderr.read()) == (0, b"")


def on_terminal(*args, stdin="", **environment):
    """What a terminal is sent on standard output and standard error together."""
    ours, theirs = pty.openpty()
    env = {key: value for key, value in os.environ.items() if key != "NO_COLOR"} | {"TERM": "xterm"}
    subprocess.run(
        [*DMNER, *map(str, args)], input=stdin.encode(), stdout=theirs, stderr=theirs, env=env | environment
    )
    os.close(theirs)
    shown = b""
    with suppress(OSError):
        while more := os.read(ours, 1 << 16):
            shown += more
    os.close(ours)
    return shown.decode().replace("\r\n", "\n")


def test_a_terminal_gets_progress_and_no_control_character_of_the_text():
    shown = on_terminal("convert", "--to", "pubtator", stdin="a\x1b[2Jb\x9bc\n")
    assert "dmner: 1 record" in shown and r"a\u001b[2Jb\u009bc" in shown


def test_a_closed_standard_output_is_named():
    assert (
        "output is closed"
        in run_dmner("convert", "--to", "jsonl", status=2, preexec_fn=lambda: os.close(1)).error
    )


def test_work_in_forks_keeps_its_order():
    assert map_in_forks(lambda number: -number, range(1000)) == [-number for number in range(1000)]
