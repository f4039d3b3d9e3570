"""The authors' own NCBI Disease spans, corrected through the command line as a user would."""

import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.reproduce.work import dmner, parse


def _f1(gold: Path, run: Path, *options: str) -> float:
    return 100 * parse(dmner("score", gold, run, *options))[-1]["f1"]


def corrected(corpora: Path, encoder: str) -> Iterator[list[object]]:
    yield ["Set-up", "Each dictionary, dev", "Each dictionary, test", "Vote, test"]
    ncbi = corpora / "dmner-paper/ncbi"
    gold, spans = (
        {split: ncbi / f"{split}.{kind}.jsonl.gz" for split in ("dev", "test")} for kind in ("gold", "pred")
    )
    yield [
        "The spans alone",
        *(_f1(gold[split], spans[split], "--match", "boundary") for split in ("dev", "test", "test")),
    ]
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)

        def written(name: str, *command: object) -> Path:
            (folder / name).write_bytes(dmner(*command))
            return folder / name

        diseases, concepts = folder / "diseases.idx", folder / "concepts.idx"
        dmner("index", "default", "--types", "Disease", "--encoder", encoder, "-o", diseases)
        dmner(
            "index",
            "default",
            "--map-type",
            "Other=Concept",
            "--types",
            "Concept",
            "--encoder",
            encoder,
            "-o",
            concepts,
        )
        for title, options in {
            "Algorithm 1": [],
            "+ all diseases, `--near-errors`": ["-d", diseases, "--near-errors"],
        }.items():
            runs: dict[str, list[Path]] = {"dev": [], "test": []}
            for seed in (1, 2, 3):
                index, started = folder / f"{seed}.idx", time.monotonic()
                given = ["--gold", gold["dev"], "-d", ncbi / "dict.init.tsv.gz", "--kb", "default", *options]
                dmner("refine", spans["dev"], *given, "--encoder", encoder, "--seed", seed, "-o", index)
                print(f"{title}, seed {seed}: refined in {time.monotonic() - started:.0f} s", flush=True)
                for split, paths in runs.items():
                    paths.append(
                        written(f"{split}.{seed}", "match", spans[split], "-d", index, "--rule", "nearest")
                    )
            vote = written("vote", "vote", *runs["test"])
            yield [
                title,
                *([_f1(gold[split], run) for run in runs[split]] for split in runs),
                _f1(gold["test"], vote),
            ]

        def vetoed(run: Path, seed: int) -> Path:
            stack = ["-d", folder / f"{seed}.idx", "-d", concepts]
            return written(f"{run.name}.vetoed", "match", run, *stack, "--types", "Disease")

        runs = {
            split: [vetoed(run, seed) for seed, run in enumerate(paths, 1)] for split, paths in runs.items()
        }
        vote = written("vote", "vote", *runs["test"])
        yield [
            "+ MeSH's other concepts as a veto",
            *([_f1(gold[split], run) for run in runs[split]] for split in runs),
            _f1(gold["test"], vote),
        ]
