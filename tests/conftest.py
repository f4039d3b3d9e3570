import json
import os
import signal
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import settings

ROOT = Path(__file__).parent.parent
DMNER = [sys.executable, "-m", "dmner_cli"]

os.environ["OMP_NUM_THREADS"] = "1"  # Before any test module imports torch: the tests run side by side.
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")
# A shell's background job ignores Ctrl-C, and the programs under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_make_parametrize_id(val, argname):
    """Keep bytes out of tests' names, on which the workers must agree: gzip's hold the time of day."""
    return argname if isinstance(val, bytes) else None


@dataclass
class Result:
    status: int
    stdout: bytes
    stderr: str

    @property
    def records(self):
        return [json.loads(line) for line in self.stdout.splitlines()]

    @property
    def error(self):
        """The one line of a run that failed."""
        assert self.status != 0
        (line,) = self.stderr.splitlines()
        assert line.startswith("dmner: error: ") and "error: unexpected" not in line
        return line


def jsonl(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def run_dmner(*args, stdin=b"", status=0, **options):
    """Run the program through real pipes, and check its exit status."""
    data = stdin.encode() if isinstance(stdin, str) else stdin
    done = subprocess.run([*DMNER, *map(str, args)], input=data, capture_output=True, **options)
    result = Result(done.returncode, done.stdout, done.stderr.decode())
    assert result.status == status, result.stderr
    return result


@pytest.fixture(scope="session", autouse=True)
def _environment(tmp_path_factory):
    """Test this tree, with a cache of its own. DMNER_TEST_CACHE keeps one between runs."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HF_HOME", os.environ.get("HF_HOME", str(cache / "huggingface")))
        # Side by side, each worker's folder is inside the run's, and the workers share one default index.
        own = tmp_path_factory.getbasetemp()
        shared = own.parent if "PYTEST_XDIST_WORKER" in os.environ else own
        patch.setenv("XDG_CACHE_HOME", os.environ.get("DMNER_TEST_CACHE") or str(shared / "cache"))
        patch.setenv("PYTHONPATH", str(ROOT))
        yield
