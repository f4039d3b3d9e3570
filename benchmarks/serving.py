"""How fast `dmner serve` and the review page answer: python -m benchmarks.serving --corpora DIR"""

import gzip
import json
import shutil
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from itertools import cycle, islice
from pathlib import Path
from typing import NamedTuple

import psutil
from playwright.sync_api import sync_playwright

from benchmarks.running import DMNER, annotate, arguments, pipeline, print_table

CLIENTS = 8
PAGE_DOCUMENTS = 1000
CLICKS = {
    "A mention": "article mark >> nth=3",
    "Next": "#next",
    "Accept": "#accept",
    "Delete": "#delete",
    "Undo": "#undo",
    "Reviewed": "footer input >> nth=0",
    "A type": "#types input >> nth=1",
    "A concept": "#concepts button >> nth=0",
    "Show all": "#chosen button",
    "The score slider": "#score",
    "Least certain links first": "#doubtful",
}
# From the press to the end of the first frame after the click.
STOPWATCH = """
addEventListener("pointerdown", ({timeStamp}) => {
    window.waited = new Promise((resolve) => addEventListener("pointerup", () => setTimeout(
        () => requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - timeStamp)))
    ), {once: true}));
}, true);
"""


class Server(NamedTuple):
    process: psutil.Process
    port: int

    def total(self, measure: Callable[[psutil.Process], float]) -> float:
        return sum(map(measure, (self.process, *self.process.children())))

    def cpu(self) -> float:
        return self.total(lambda process: sum(process.cpu_times()[:2]))

    def megabytes(self) -> int:
        return round(self.total(lambda process: process.memory_info().rss) / 1e6)

    def waits(self, texts: Iterator[str]) -> list[float]:
        """One client's milliseconds for each text. Any answer but the text's own record ends the run."""
        waits = []
        with closing(HTTPConnection("127.0.0.1", self.port, timeout=120)) as connection:
            for text in texts:
                started = time.perf_counter()
                connection.request("POST", "/annotate", text.encode(), {"Content-Type": "text/plain"})
                response = connection.getresponse()
                answer = response.read()
                waits.append(1000 * (time.perf_counter() - started))
                if response.status != 200 or json.loads(answer)["text"] != text:
                    raise SystemExit(f"a request failed: {response.status} {answer[:200]!r}")
        return waits

    def seconds(self, texts: Sequence[str]) -> float:
        """For all the clients together."""
        started = time.perf_counter()
        with ThreadPoolExecutor(CLIENTS) as pool:
            list(pool.map(self.waits, [iter(texts)] * CLIENTS))
        return time.perf_counter() - started


@contextmanager
def serving(model: str) -> Iterator[Server]:
    command = [*DMNER, "serve", "-m", model, "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            if "listening" not in (line := process.stderr.readline()):
                raise SystemExit(line)
            yield Server(psutil.Process(process.pid), int(line.rpartition(":")[2].strip("/\n")))
        finally:
            process.terminate()


def sample(corpora: Path, count: int) -> list[str]:
    """Abstracts at even steps through the collection."""
    with gzip.open(corpora / "unlabelled/abstracts.txt.gz", "rt", encoding="utf-8") as file:
        lines = [line.rstrip("\n") for line in file]
    return lines[:: len(lines) // count][:count]


def rates(server: Server, model: str, texts: list[str], work: Path) -> None:
    """Both start with empty caches, and neither is charged for its start-up."""
    (work / "one.txt").write_text("Aspirin.\n")
    (work / "abstracts.txt").write_text("\n".join(texts), encoding="utf-8")
    start_up = annotate(model, work / "one.txt")
    whole = annotate(model, work / "abstracts.txt", work / "tagged.jsonl")
    server.waits(iter(["Aspirin."]))
    before = server.cpu()
    seconds = server.seconds(texts)
    cpu = server.cpu() - before
    piped = whole.seconds - start_up.seconds
    print_table(
        [f"{len(texts)} abstracts, {model}", "A second", "Of the pipe's rate", "CPU ms each"],
        [
            [
                "detect, piped to match",
                len(texts) / piped,
                "",
                1000 * (whole.cpu - start_up.cpu) / len(texts),
            ],
            [
                f"{CLIENTS} clients, no errors",
                len(texts) / seconds,
                f"{piped / seconds:.0%}",
                1000 * cpu / len(texts),
            ],
        ],
    )


def latency(server: Server, texts: list[str]) -> None:
    waits = server.waits(iter(texts))
    twentieths = statistics.quantiles(waits, n=20, method="inclusive")
    header = ["One client", "Median, ms", "p95, ms", "Longest, ms"]
    print_table(header, [[f"{len(texts)} other abstracts", twentieths[9], twentieths[18], max(waits)]])


def memory(server: Server, texts: list[str]) -> None:
    def rows() -> Iterator[list[object]]:
        yield [0, server.megabytes()]
        for fifth in range(5):
            server.seconds(texts[fifth::5])
            yield [(fifth + 1) * len(texts) // 5, server.megabytes()]

    print_table(["Requests, each another abstract's first 12 words", "The server's MB"], rows())


def clicks(work: Path, rounds: int) -> None:
    records = [json.loads(line) for line in (work / "tagged.jsonl").read_bytes().splitlines()]
    copies = (record | {"id": f"a{n}"} for n, record in enumerate(islice(cycle(records), PAGE_DOCUMENTS)))
    (work / "page.jsonl").write_text("".join(f"{json.dumps(record)}\n" for record in copies))
    pipeline([*DMNER, "view", "--html", work / "page.jsonl"], output=work / "page.html")
    waits: dict[str, list[float]] = {name: [] for name in ("Opening the page", *CLICKS)}
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for _ in range(rounds):
            with browser.new_page() as tab:
                tab.goto((work / "page.html").absolute().as_uri())
                waits["Opening the page"].append(tab.evaluate("performance.now()"))
                tab.evaluate(STOPWATCH)
                for name, selector in CLICKS.items():
                    tab.click(selector)
                    waits[name].append(tab.evaluate("waited"))
    print_table(
        [f"The page, {PAGE_DOCUMENTS:,} abstracts, {rounds} times", "Median, ms", "Longest, ms"],
        ([name, round(statistics.median(each)), round(max(each))] for name, each in waits.items()),
    )


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--model", default="default")
    parser.add_argument("--short", action="store_true", help="a twentieth of the requests, and one page")
    options = parser.parse_args()
    share = 20 if options.short else 1
    work = options.work / "serving"
    work.mkdir(parents=True, exist_ok=True)
    texts = sample(options.corpora, 10_000 // share)
    with serving(options.model) as server:
        rates(server, options.model, texts[::20], work)
        latency(server, texts[1::50])
        memory(server, [" ".join(text.split()[:12]) for text in texts])
    clicks(work, 1 if options.short else 3)


if __name__ == "__main__":
    main()
