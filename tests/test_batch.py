import gzip
import os
import pty
import re
import resource
import shutil
import signal
from dataclasses import replace
from pathlib import Path

import pytest
from batching import (
    PLAIN,
    drafts,
    expected,
    has_ended,
    identities,
    outputs,
    started,
    wait_for,
    write_corpus,
    write_long_file,
)
from conftest import ROOT, jsonl, run_dmner

from dmner_cli.batch.inputs import stamp
from dmner_cli.batch.outputs import OUTPUT, open_outputs, seal
from dmner_cli.batch.run import batch
from dmner_cli.errors import DmnerError, UsageError


def changed(step, **flags):
    parts = dict(zip(["detecting", "linking", "reading"], [*PLAIN.steps, PLAIN.reading], strict=True))
    parts[step] = replace(parts[step], **flags)
    *steps, reading = parts.values()
    return replace(PLAIN, steps=steps, reading=reading)


@pytest.fixture
def corpus(tmp_path):
    expected()
    return write_corpus(tmp_path)


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def test_the_flags_of_both_give_the_bytes_of_the_pipeline(tmp_path, out):
    source, terms = tmp_path / "pubmed.xml.gz", tmp_path / "terms.tsv"
    source.write_bytes(gzip.compress((ROOT / "docs/examples/pubmed.xml").read_bytes()))
    terms.write_text("aspirin\tMedicine\tLAB:1\nmigraine\tDisease\tLAB:2\n")
    (tmp_path / "listed.txt").write_text("the\nin\n")
    renaming, linking = ["--map-type", "Chemical=Medicine"], ["-d", terms, "--top-k", "1"]
    detecting = ["--always", tmp_path / "listed.txt", "--type", "Word"]
    found = run_dmner("detect", source, *detecting, "-d", terms, *renaming)
    plain = run_dmner("match", *linking, *renaming, stdin=found.stdout).stdout
    done = run_dmner(
        "batch", source, "-o", out, *detecting, "--detect-dictionary", terms, *linking, *renaming
    )
    assert outputs(out) == {"pubmed.jsonl": plain} and b'"Word"' in plain and b'"ids":["LAB:1"]' in plain
    assert (done.stdout, done.stderr) == (b"", found.stderr)


def test_bad_files_are_reported_and_a_later_run_does_only_what_is_left(corpus, tmp_path, out):
    a, b, c = corpus
    whole = b.read_bytes()
    b.write_bytes(whole[: len(whole) // 2])
    errors = run_dmner("batch", *corpus, tmp_path / "gone.xml", "-o", out, "-j", 2, status=1).stderr
    assert f"{b}, line" in errors and "cut short" in errors and "gone.xml: No such file" in errors
    assert len(errors.splitlines()) == 3 and "2 of 4 files failed" in errors
    assert outputs(out) == {name: expected()[name] for name in ("a.jsonl", "c.jsonl")}

    b.write_bytes(whole)
    a.touch()
    (out / "c.jsonl").write_bytes(expected()["c.jsonl"][:100])
    before = identities(out)
    assert run_dmner("batch", a, b, c, "-o", out, "-j", 1).stderr == ""
    assert outputs(out) == expected() and identities(out)["a.jsonl"] == before["a.jsonl"]


def test_rejects_cover_every_input_and_a_changed_flag_redoes_the_work(tmp_path, out):
    sources, rejects = [tmp_path / "x.jsonl", tmp_path / "y.jsonl"], tmp_path / "bad.txt"
    for source in sources:
        source.write_text(jsonl({"text": "Aspirin for gout."}, {source.stem: 1}))
    flags = ["-o", out, "-j", 1, "--on-error", "skip", "--rejects", rejects]
    assert f"skipped 1 bad record, kept in {rejects}" in run_dmner("batch", sources[1], *flags).stderr
    assert "y.jsonl" not in run_dmner("batch", *sources, *flags).stderr
    assert rejects.read_text() == jsonl({"x": 1}, {"y": 1}) and b'"Chemical"' in outputs(out)["x.jsonl"]
    run_dmner("batch", *sources, *flags, "--types", "Disease")
    assert [b'"Chemical"' in output for output in outputs(out).values()] == [False, False]


def test_a_flag_or_the_contents_of_a_model_or_dictionary_change_the_fingerprint(tmp_path):
    terms, model = tmp_path / "terms.tsv", tmp_path / "model"
    model.mkdir()
    shutil.copy(ROOT / "models/default/model.json", model)
    terms.write_text("gout\tDisease\tX:1\n")
    moved = changed("detecting", model=str(model))
    assert moved.fingerprint() == PLAIN.fingerprint()
    (model / "model.json").write_text("{}")
    with_terms = [
        changed("detecting", dictionaries=[str(terms)]),
        changed("detecting", always=[str(terms)]),
        changed("linking", dictionaries=[str(terms)]),
    ]
    flagged = [
        changed("detecting", device="cuda"),
        changed("linking", top_k=1),
        changed("reading", format="csv"),
    ]
    prints = [pipeline.fingerprint() for pipeline in (PLAIN, moved, *flagged, *with_terms)]
    terms.write_text("gout\tDisease\tX:2\n")
    prints += [pipeline.fingerprint() for pipeline in with_terms]
    assert len(set(prints)) == len(prints)


def commit(folder, source, content):
    draft = folder.drafts / content
    draft.mkdir()
    (draft / OUTPUT).write_text(content)
    seal(draft, "pipeline", stamp(source))
    folder.commit("a.jsonl", draft)


@pytest.mark.parametrize("edited", ["a.txt", "a.ann"])
def test_an_edit_outdates_an_output_though_the_size_and_date_are_the_same(tmp_path, out, edited):
    source, before = tmp_path / "a.txt", (0, 0)
    source.touch()
    (tmp_path / edited).write_text("old")
    os.utime(tmp_path / edited, before)
    with open_outputs(out) as folder:
        commit(folder, source, "output")
        assert folder.is_finished("a.jsonl", source, "pipeline")
        wait_for(lambda: out.touch() or out.stat().st_ctime_ns > (tmp_path / edited).stat().st_ctime_ns)
        (tmp_path / edited).write_text("new")
        os.utime(tmp_path / edited, before)
        assert not folder.is_finished("a.jsonl", source, "pipeline")


@pytest.mark.parametrize("renames", [0, 1, 2])
def test_an_output_counts_as_finished_exactly_when_it_is_in_place(tmp_path, out, monkeypatch, renames):
    source, allowed, rename = tmp_path / "a.txt", iter(range(renames)), Path.replace
    source.write_text("first")
    with open_outputs(out) as folder:
        commit(folder, source, "old")
        source.write_text("second")
        monkeypatch.setattr(Path, "replace", lambda *paths: (next(allowed), rename(*paths)))
        try:
            commit(folder, source, "newer")
        except StopIteration:
            assert outputs(out) == {"a.jsonl": b"old"}
        assert folder.is_finished("a.jsonl", source, "pipeline") == (outputs(out) == {"a.jsonl": b"newer"})


def test_inputs_that_would_share_an_output_are_refused_before_any_work(corpus, out):
    error = run_dmner("batch", *corpus, "elsewhere/a.txt", "-o", out, status=2).error
    assert "a.json.gz and elsewhere/a.txt would both be written to a.jsonl" in error and not out.exists()


@pytest.mark.parametrize(
    ("inputs", "pipeline", "kind", "message"),
    [
        (["-"], PLAIN, UsageError, "cannot read a pipe"),
        (["a.txt", "A.xml"], PLAIN, UsageError, "both be written"),
        (["gold.jsonl"], PLAIN, UsageError, "would overwrite gold.jsonl"),
        (["gold.txt"], PLAIN, DmnerError, "gold.jsonl: batch did not write this"),
        (["a.txt"], changed("reading", format="docx"), UsageError, "no input format"),
        (["a.txt"], changed("linking", dictionaries=["gone.tsv"]), DmnerError, "no such dictionary"),
        (["a.txt"], changed("linking", dictionaries=["-"]), UsageError, "cannot be a pipe"),
    ],
)
def test_other_refusals(tmp_path, monkeypatch, inputs, pipeline, kind, message):
    monkeypatch.chdir(tmp_path)
    Path("gold.jsonl").write_text("precious")
    with pytest.raises(kind, match=message):
        batch([Path(name) for name in inputs], Path(), pipeline)
    assert outputs(tmp_path) == {"gold.jsonl": b"precious"}


def test_after_kill_9_a_waiting_second_run_finishes_the_work(corpus, out):
    with started("batch", *corpus, "-o", out, "-j", 1) as first:
        wait_for(lambda: identities(out) and drafts(out))
        first.suspend()
        finished = identities(out)
        assert len(finished) < 3 and outputs(out).items() <= expected().items()
        with started("batch", *corpus, "-o", out, "-j", 1) as second:
            assert "another batch is writing here" in second.stderr.readline()
            assert identities(out) == finished
            first.kill()
            assert (second.wait(120), second.stderr.read()) == (0, "")
    assert outputs(out) == expected() and finished.items() < identities(out).items()
    assert not (out / ".dmner/drafts").exists()


def test_no_worker_outlives_a_killed_batch(tmp_path, out):
    with started("batch", write_long_file(tmp_path), "-o", out) as run:
        wait_for(lambda: drafts(out))
        (worker,) = run.children()
        run.kill()
        wait_for(lambda: has_ended(worker), 20)
        assert (run.stderr.read(), outputs(out)) == ("", {})


def test_a_terminal_gets_the_time_left_and_ctrl_c_ends_everything_quietly(tmp_path, out):
    ours, theirs = pty.openpty()
    source = tmp_path / "long.jsonl"
    source.write_text(jsonl({"text": "Aspirin eased the migraine.", "padding": "x" * 1000}) * 30_000)
    with started("batch", source, "-o", out, stderr=theirs) as run, os.fdopen(ours, "rb", 0) as terminal:
        shown = b""
        while not re.search(rb"0 of 1 files, [\d,]+ records, \d+%, about \d+ \w+ left", shown):
            shown += terminal.read(1000)
            assert b"\n" not in shown
        (worker,) = run.children()
        os.killpg(run.pid, signal.SIGINT)
        assert run.wait(20) == 130 and has_ended(worker)
        os.close(theirs)
        assert b"\n" not in terminal.read(1 << 16)
    assert outputs(out) == {} and not (out / ".dmner/drafts").exists()


def test_a_lost_worker_is_replaced(corpus, out):
    with started("batch", *corpus, "-o", out, "-j", 1) as run:
        wait_for(lambda: drafts(out))
        run.children()[0].kill()
        assert (run.wait(120), run.stderr.read()) == (0, "")
    assert outputs(out) == expected()


def test_a_file_that_kills_every_worker_is_given_up(tmp_path, out):
    with started("batch", write_long_file(tmp_path), "-o", out) as run:
        for _ in range(3):
            (worker,) = wait_for(run.children)
            worker.kill()
            wait_for(lambda worker=worker: not worker.is_running())
        assert run.wait(120) == 1 and "long.txt: 3 workers died" in run.stderr.read()


def test_a_full_disk_stops_the_run_and_the_next_completes_it(corpus, out):
    def little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, 10_000))

    error = run_dmner("batch", *corpus, "-o", out, "-j", 1, preexec_fn=little_room, status=1).error
    assert "a.jsonl" in error and "free some space" in error
    assert outputs(out) == {} and not (out / ".dmner/drafts").exists()
    run_dmner("batch", *corpus, "-o", out, "-j", 1)
    assert outputs(out) == expected()
