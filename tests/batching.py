"""A small corpus for `batch`, what the plain pipeline makes of it, and ways to catch a run in the act."""

import gzip
import subprocess
import time
from contextlib import contextmanager, suppress
from functools import cache

import psutil
from conftest import DMNER, jsonl, run_dmner

from dmner_cli.batch.plan import Plan
from dmner_cli.detection.step import DetectOptions
from dmner_cli.formats import ReadOptions
from dmner_cli.matching.step import MatchOptions

PLAIN = Plan([DetectOptions(), MatchOptions()], ReadOptions())
SENTENCES = ["Aspirin eased the migraine.", "Mice that lack TP53 get cancer.", "Allopurinol prevents gout."]
SIZES = {"a": 150, "b": 100, "c": 50}


def _records(name):
    return jsonl(*({"id": f"{name}{n}", "text": SENTENCES[n % 3]} for n in range(SIZES[name])))


def write_corpus(folder):
    for name in SIZES:
        (folder / f"{name}.json.gz").write_bytes(gzip.compress(_records(name).encode()))
    return sorted(folder.glob("*.json.gz"))


def write_long_file(folder):
    """Minutes of work, for a run that is to be stopped."""
    (folder / "long.txt").write_text(f"{SENTENCES[0]}\n" * 100_000)
    return folder / "long.txt"


@cache
def expected():
    found = run_dmner("detect", stdin="".join(map(_records, SIZES))).stdout
    lines = iter(run_dmner("match", stdin=found).stdout.splitlines(keepends=True))
    return {f"{name}.jsonl": b"".join(next(lines) for _ in range(size)) for name, size in SIZES.items()}


def outputs(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.name != ".dmner"}


def identities(folder):
    """These change when a file is written again, even with the same bytes."""
    return {path.name: (path.stat().st_ino, path.stat().st_ctime_ns) for path in folder.glob("*.jsonl")}


def drafts(folder):
    """The notes of the files that workers are in the midst of."""
    with suppress(FileNotFoundError):
        return list(folder.glob(".dmner/drafts/*/*/progress"))
    return []


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.005)
    return result


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@contextmanager
def started(*args, command=DMNER, **options):
    options = {"stderr": subprocess.PIPE, "stdin": subprocess.DEVNULL} | options
    with psutil.Popen([*command, *map(str, args)], text=True, start_new_session=True, **options) as process:
        try:
            yield process
        finally:
            with suppress(psutil.NoSuchProcess):
                process.kill()
