"""`batch --scheduler`, on a real Dask scheduler and workers on loopback."""

import json
import os
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import replace
from unittest.mock import create_autospec

from batching import PLAIN, drafts, expected, outputs, started, wait_for, write_corpus, write_long_file
from conftest import run_dmner

from dmner_cli.batch import work
from dmner_cli.detection.step import DetectOptions
from dmner_cli.matching.step import MatchOptions

DASK = [sys.executable, "-m", "dask"]
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


def dask(*args, folder):
    return started(*args, *LOOPBACK, command=DASK, cwd=folder, stderr=subprocess.DEVNULL)


@contextmanager
def scheduler(folder):
    def address():
        with suppress(OSError, ValueError):
            return json.loads((folder / "scheduler.json").read_text())["address"]

    with dask("scheduler", "--port", 0, "--scheduler-file", "scheduler.json", folder=folder) as process:
        yield process, wait_for(address)


def worker(address, folder):
    return dask("worker", address, "--no-nanny", "--nthreads", 2, "--local-directory", folder, folder=folder)


def is_writing(process, out):
    return any(file.path.startswith(str(out)) for file in process.open_files())


def test_a_cluster_survives_a_lost_worker_and_drops_the_work_of_a_lost_batch(tmp_path):
    elsewhere, out = tmp_path / "elsewhere", tmp_path / "out"
    elsewhere.mkdir()
    names, _ = [path.name for path in write_corpus(tmp_path)], expected()
    with scheduler(elsewhere) as (head, address):
        flags = ["-o", "out", "--scheduler", address]
        with started("batch", *names, *flags, cwd=tmp_path) as run:
            assert "no workers yet" in run.stderr.readline()
            with worker(address, elsewhere) as lost:
                wait_for(lambda: drafts(out))
                lost.kill()
            assert len(outputs(out)) < 3
            with worker(address, elsewhere) as survivor:
                assert (run.wait(120), run.stderr.read()) == (0, "")
                assert outputs(out) == expected()

                long = write_long_file(tmp_path)
                with started("batch", long, *flags, cwd=tmp_path) as killed:
                    wait_for(lambda: is_writing(survivor, out))
                    killed.kill()
                wait_for(lambda: not is_writing(survivor, out), 20)

                with started("batch", long, *flags, cwd=tmp_path) as orphan:
                    wait_for(lambda: is_writing(survivor, out))
                    head.kill()
                    assert orphan.wait(120) == 1
                    errors = orphan.stderr.read()
                    assert "the scheduler has gone" in errors and errors.count("\n") == 1, errors
    assert outputs(out) == expected()


def test_a_worker_loads_the_model_and_index_once(tmp_path, monkeypatch):
    loads = [create_autospec(kind.load, side_effect=kind.load) for kind in (DetectOptions, MatchOptions)]
    monkeypatch.setattr(DetectOptions, "load", loads[0])
    monkeypatch.setattr(MatchOptions, "load", loads[1])
    monkeypatch.setattr(work, "_loaded", {})
    (tmp_path / "a.txt").write_text("Gout.\n")
    task = work.Task("a.jsonl", tmp_path / "a.txt", tmp_path, PLAIN, PLAIN.fingerprint(), 1)
    with ThreadPoolExecutor(2) as threads:
        assert [outcome.records for outcome in threads.map(work.work, [task] * 4)] == [1] * 4
    assert [load.call_count for load in loads] == [1, 1]
    assert "not those that batch began with" in work.work(replace(task, fingerprint="other")).problem
    assert "cannot see this folder" in work.work(replace(task, drafts=tmp_path / "unshared")).problem


def test_a_missing_extra_is_named(tmp_path):
    program = "import sys; sys.modules['distributed'] = None; from dmner_cli.commands.app import main; main()"
    arguments = ["batch", write_long_file(tmp_path), "-o", tmp_path / "out", "--scheduler", "inproc://unused"]
    with started("-c", program, *arguments, command=[sys.executable]) as run:
        assert run.wait(60) == 1 and "'cluster' extra" in run.stderr.read()


def test_a_scheduler_that_does_not_answer_is_named(tmp_path):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unheard.getsockname()[1]}"
        env = os.environ | {"DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT": "0.2s"}
        arguments = ["batch", write_long_file(tmp_path), "-o", tmp_path / "out", "--scheduler", address]
        assert f"{address}: no Dask scheduler answers" in run_dmner(*arguments, env=env, status=1).error
