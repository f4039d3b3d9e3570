"""Reading, writing and scoring on the public corpora: python -m benchmarks.formats --corpora FOLDER"""

import argparse
import gzip
import json
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import cycle, islice
from pathlib import Path

from benchmarks.exports import BOMBS, EXPORTS
from dmner_cli.formats import ReadOptions, read_records
from dmner_cli.formats.writing import save
from dmner_cli.records import Record

DMNER = [sys.executable, "-m", "dmner_cli"]
ARTICLES = 30_000


def report(name: str, found: str, met: bool) -> bool:
    print(f"{'ok   ' if met else 'SHORT'} {name}: {found}", flush=True)
    return met


def score(*arguments: object) -> dict[str, float]:
    done = subprocess.run([*DMNER, "score", *map(str, arguments)], stdout=subprocess.PIPE, check=True)
    return dict(json.loads(done.stdout.splitlines()[-1]))


def published_counts(corpora: Path) -> bool:
    folder = corpora / "dmner-paper" / "ncbi"
    row = score(folder / "test.gold.jsonl.gz", folder / "test.pred.jsonl.gz", "--match", "boundary")
    counts = row["tp"], row["fp"], row["fn"]
    met = report("the DMNER authors' NCBI spans, tp fp fn", str(counts), counts == (861, 133, 99))
    for peer, kind, published in (("dnorm", "Disease", [80.2, 75.2]), ("tmchem", "Chemical", [92.2, 86.9])):
        files = corpora / "bc5cdr" / "test.pubtator.gz", corpora / "peers" / f"bc5cdr-test.{peer}.pubtator.gz"
        found = [round(100 * score(*files, "--types", kind, *ids)["f1"], 1) for ids in ([], ["--ids"])]
        met &= report(f"{peer} F1, without and with IDs", str(found), found == published)
    return met


def seqeval_parity(corpora: Path, work: Path) -> bool:
    """AnatEM's test split against a copy with one tag in twenty drawn anew, which leaves many ill-formed."""
    from seqeval.metrics import f1_score, precision_score, recall_score
    from seqeval.scheme import IOB2

    path, chance = corpora / "anatem" / "test.conll.gz", random.Random(0)
    blocks = gzip.decompress(path.read_bytes()).decode().strip().split("\n\n")
    gold = [[line.split("\t") for line in block.split("\n")] for block in blocks]
    choices = ["O", "B-Anatomy", "I-Anatomy"]
    noisy = [
        [(w, tag if chance.random() > 0.05 else chance.choice(choices)) for w, tag in row] for row in gold
    ]
    (work / "noisy.conll").write_text(
        "\n".join("".join(f"{w}\t{t}\n" for w, t in row) for row in noisy), "utf-8"
    )
    row = score(path, work / "noisy.conll")
    tags = [[[tag for _, tag in row] for row in side] for side in (gold, noisy)]
    theirs = [rate(*tags, mode="strict", scheme=IOB2) for rate in (precision_score, recall_score, f1_score)]
    ours = [row["precision"], row["recall"], row["f1"]]
    same = all(abs(a - b) < 1e-12 for a, b in zip(ours, theirs, strict=True))
    return report("seqeval (strict) on AnatEM", f"F1 {ours[2]:.6f} and {theirs[2]:.6f}", same)


def mentions(records: list[Record]) -> list[tuple[str, int, int, str, str, list[str]]]:
    return sorted(
        (r["id"], e["start"], e["end"], e["text"], e["type"], e["ids"])
        for r in records
        for e in r["entities"]
    )


def round_trips(corpora: Path, work: Path) -> bool:
    import bioc
    from bioc import biocjson, biocxml

    met = True
    for corpus in ("bc5cdr", "biored"):
        files = sorted((corpora / corpus).glob("*.pubtator.gz"))
        records = list(read_records(files, ReadOptions(stamp_types=False)))
        for to in ("pubtator", "bioc-xml", "bioc-json", "brat", "label-studio"):
            save(records, path := work / f"{corpus}.{to}", to)
            if package := {"bioc-xml": biocxml, "bioc-json": biocjson}.get(to):
                bioc.validate(package.loads(path.read_text("utf-8")))
            back = mentions(list(read_records([path])))
            met &= report(f"{corpus} through {to}", f"{len(back):,} mentions", back == mentions(records))
    ours, theirs = (
        mentions(list(read_records([corpora / "bc5cdr" / f"dev.{kind}.gz"])))
        for kind in ("pubtator", "bioc.xml")
    )
    return (
        report("BC5CDR dev, BioC against PubTator", f"{len(theirs):,} and {len(ours):,}", ours == theirs)
        and met
    )


def conversion_speed(sample: Path, work: Path) -> bool:
    """The sample's articles, repeated. The time and memory are those of the whole process."""
    articles = re.findall(
        rb"<PubmedArticle>.*?</PubmedArticle>", gzip.decompress(sample.read_bytes()), re.DOTALL
    )
    with gzip.open(path := work / "pubmed.xml.gz", "wb", compresslevel=1) as file:
        file.write(b'<?xml version="1.0"?>\n<PubmedArticleSet>\n')
        file.writelines(islice(cycle(articles), ARTICLES))
        file.write(b"</PubmedArticleSet>\n")
        size = file.tell()
    with (work / "pubmed.jsonl").open("w+b") as output:
        started = time.perf_counter()
        _, status, usage = os.wait4(subprocess.Popen([*DMNER, "convert", path], stdout=output).pid, 0)
        rate, megabytes = ARTICLES / (time.perf_counter() - started), usage.ru_maxrss / 1024
        output.seek(0)
        complete = status == 0 and sum(1 for _ in output) == ARTICLES
    by_cpu = ARTICLES / (usage.ru_utime + usage.ru_stime)
    found = f"{rate:,.0f} a second ({by_cpu:,.0f} by CPU time), {megabytes:.0f} MB"
    return report(
        f"{ARTICLES:,} PubMed articles, {size / 1e6:.0f} MB of XML",
        found,
        complete and rate >= 2000 and megabytes <= 300,
    )


def reader_growth(work: Path) -> bool:
    """Each reader on a usual export and on ten of them, less the cost of starting, by CPU time."""
    met = True
    for name, (make, usual) in EXPORTS.items():
        costs = []
        for count in (1, usual, 10 * usual):
            # A child's peak memory starts from its parent's, so the files are made elsewhere.
            with ProcessPoolExecutor(1) as pool:
                pool.submit(make, path := work / f"{name}-{count}", count).result()
            flags = ["--from", name] * (name == "paragraphs")
            with (work / "read.jsonl").open("w+b") as output:
                _, status, usage = os.wait4(
                    subprocess.Popen([*DMNER, "convert", path, *flags], stdout=output).pid, 0
                )
                output.seek(0)
                met &= status == 0 and sum(1 for _ in output) == count
            costs.append((usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024))
        (idle, _), (short, small), (long, large) = costs
        met &= report(
            f"{name}, {usual:,} and {10 * usual:,} documents",
            f"{short:.1f} and {long:.1f} s ({idle:.1f} to start), {small:.0f} and {large:.0f} MB",
            long <= 12 * short and large <= 10 * small,
        )
    for name, make in BOMBS.items():
        make(path := work / name)
        child = subprocess.Popen([*DMNER, "convert", path], stderr=subprocess.PIPE)
        refused = child.stderr is not None and b"unpacks to over" in child.stderr.read()
        usage = os.wait4(child.pid, 0)[2]
        seconds = usage.ru_utime + usage.ru_stime
        met &= report(f"{name} that unpacks to 2 GB", f"refused in {seconds:.1f} s", refused and seconds < 3)
    return met


def page_speed(corpora: Path, work: Path) -> None:
    from playwright.sync_api import sync_playwright

    files = [corpora / "bc5cdr" / f"{split}.pubtator.gz" for split in ("train", "dev")]
    subprocess.run([*DMNER, "view", *files, "-o", page := work / "page.html"], check=True)
    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(offline=True)
        started = time.perf_counter()
        tab.goto(page.as_uri())
        summary, opened = tab.inner_text("#summary"), time.perf_counter()
        tab.uncheck("#types input[value=Disease]")
        times = f"opens in {opened - started:.1f} s, filters in {time.perf_counter() - opened:.1f} s"
    print(f"      the page of {summary}: {page.stat().st_size / 1e6:.1f} MB, {times}")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.formats", description=__doc__)
    parser.add_argument("--corpora", type=Path, required=True, help="the corpora folder")
    parser.add_argument(
        "--pubmed", type=Path, help="a gzipped PubMed XML file; by default NLM's sample, under ../formats"
    )
    parser.add_argument("--readers", action="store_true", help="only the readers' growth, on made-up files")
    arguments = parser.parse_args()
    if arguments.readers:
        with tempfile.TemporaryDirectory() as folder:
            sys.exit(not reader_growth(Path(folder)))
    corpora = arguments.corpora
    sample = (
        arguments.pubmed or corpora.resolve().parent / "formats" / "pubmed-xml" / "pubmedsample18n0001.xml.gz"
    )
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        # First, since a child's peak memory starts from its parent's.
        met = [conversion_speed(sample, work), reader_growth(work)]
        met += [published_counts(corpora), seqeval_parity(corpora, work), round_trips(corpora, work)]
        page_speed(corpora, work)
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
