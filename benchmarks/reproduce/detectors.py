"""Stage two: train each detector, and keep its predictions. Needs only `dmner train` and `dmner detect`."""

import os
import subprocess
import tempfile
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from benchmarks.reproduce.work import Work, dmner, load, parse, save

SUPERVISED = {
    "ncbi-disease": "Disease",
    "bc5cdr-disease": "Disease",
    "bc2gm": "Gene",
    "jnlpba": "Gene",
    "chemdner": "Chemical",
    "bc5cdr-chem": "Chemical",
    "linnaeus": "Species",
    "s800": "Species",
}
UNIFIED_SOURCES = ("chemdner", "jnlpba", "bc2gm", "ncbi-disease", "linnaeus")


class Detector(NamedTuple):
    data: str
    corpus: str
    """Whose dev and test splits it is run on."""
    epochs: float
    options: tuple[str, ...] = ()


_BOUNDARIES = ("--head", "span", "--untyped")
_QUESTION = ("--question", "what is the biomedical entity in this sentence?")
_LARGE_SETS = ("bc2gm", "jnlpba", "linnaeus")

# Few epochs, so that all the detectors train in about an hour on two cores.
DETECTORS = {
    "unified": Detector("unified.both", "bc5cdr", 1, _BOUNDARIES),
    **{
        f"unified-{source}": Detector(f"unified.{source}", "bc5cdr", 0.3, _BOUNDARIES)
        for source in ("both", "kb", "phrases", "none")
    },
    "unified-typed": Detector("unified.none", "bc5cdr", 0.3),
    "distant": Detector("distant.paper", "bc5cdr", 3, _BOUNDARIES),
    "distant-question": Detector("distant.paper", "bc5cdr", 3, (*_BOUNDARIES, *_QUESTION)),
    "distant-typed": Detector("distant.paper", "bc5cdr", 3, ("--head", "span")),
    "distant-flat": Detector("distant.short-forms", "bc5cdr", 3),
    "distant-mined": Detector("distant.mined", "bc5cdr", 3),
    "anatomy": Detector("anatomy.mined", "anatem", 2),
    "anatomy-unseen": Detector("unified.both", "anatem", 0.3, _BOUNDARIES),
    **{name: Detector(f"{name}.train", name, 1 if name in _LARGE_SETS else 2) for name in SUPERVISED},
}


def _train(work: Work, name: str, base: str) -> bool:
    data, corpus, epochs, options = DETECTORS[name]
    options += ("--base", base, "--epochs", str(epochs), "--learning-rate", "2e-4")
    dev, test = work.data(f"{corpus}.dev"), work.data(f"{corpus}.test")
    started = time.monotonic()
    with tempfile.TemporaryDirectory() as scratch:
        model = Path(scratch) / "model"
        try:
            log = dmner("train", work.data(data), "-o", model, *options)
            found = [record["entities"] for record in parse(dmner("detect", "-m", model, dev, test))]
        except subprocess.CalledProcessError:
            print(f"{name} failed", flush=True)
            return False
    dev_size = len(load(dev))
    save(work.spans(name, "log"), parse(log))
    save(work.spans(name, "dev"), found[:dev_size])
    save(work.spans(name, "test"), found[dev_size:])
    print(f"{name} took {time.monotonic() - started:.0f} s", flush=True)
    return True


def train(work: Work, names: Sequence[str], base: str, jobs: int) -> bool:
    """Train those of `names` that have no predictions yet, and say whether all succeeded."""
    if jobs > 1:
        os.environ.setdefault("OMP_NUM_THREADS", "1")
    waiting = [name for name in names if not work.spans(name, "test").exists()]
    with ThreadPoolExecutor(jobs) as pool:
        return all(list(pool.map(lambda name: _train(work, name, base), waiting)))
