"""What every section is given: the options, and files cut from the same abstracts."""

import gzip
import multiprocessing
from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

from dmner_cli.formats import read_records

Result = TypeVar("Result")


@dataclass
class Bench:
    corpora: Path
    work: Path
    models: list[str]
    abstracts: int
    test_documents: int | None
    split: str
    peers: list[str]
    oger: Path
    pubmed: Path | None

    def write(self, name: str, lines: Iterable[str]) -> Path:
        path = self.work / name
        path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
        return path

    def sample(self, count: int) -> list[str]:
        """Abstracts at even steps through the collection, whose sources follow one another."""
        with gzip.open(self.corpora / "unlabelled/abstracts.txt.gz", "rt", encoding="utf-8") as file:
            total = sum(1 for _ in file)
            if count > total:
                raise SystemExit(f"this needs {count} abstracts, and there are {total}; lower --abstracts")
            wanted = {number * total // count for number in range(count)}
            file.seek(0)
            return [line.rstrip("\n") for number, line in enumerate(file) if number in wanted]

    def share(self, divisor: int) -> int:
        return max(2, self.abstracts // divisor)

    @cached_property
    def texts(self) -> Path:
        """BC5CDR's dev and test abstracts, of which there are 1,000."""
        records = read_records(self.corpora / f"bc5cdr/{split}.pubtator.gz" for split in ("dev", "test"))
        texts = [record["text"].replace("\n", " ") for record in islice(records, self.abstracts)]
        if len(texts) < self.abstracts:
            raise SystemExit(f"BC5CDR has {len(texts)} such abstracts; lower --abstracts")
        return self.write("abstracts.txt", texts)

    @cached_property
    def sentence(self) -> Path:
        text = "Cisplatin induced apoptosis in HeLa cells through p53, and kidney injury in mice."
        return self.write("sentence.txt", [text])


def apart(function: Callable[..., Result], *arguments: Any) -> Result:
    """Call in a new process. A child's peak memory starts from its parent's, so this one must stay small."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()
