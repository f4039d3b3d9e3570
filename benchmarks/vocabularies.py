"""How reading a vocabulary and sorting its hierarchy grow with its size: python -m benchmarks.vocabularies"""

import gzip
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import xlsxwriter

SIZES = (10_000, 100_000)
READ = """
import sys
from pathlib import Path
from dmner_cli.terminology.link_table import sorting_links
from dmner_cli.vocabularies.options import SourceOptions
from dmner_cli.vocabularies.reading import read_with_links
with sorting_links() as links:
    entries = links.sift(read_with_links(Path(sys.argv[1]), SourceOptions(hierarchy=True)))
    print(sum(1 for _ in entries), sum(1 for _ in links.lines()), end=" ")
print(next(line.split()[1] for line in open("/proc/self/status") if line.startswith("VmHWM")))
"""


def _rows(size):
    yield "Name", "Type", "MeSH ID", "Synonym 1", "Parent"
    yield from (
        (f"term {n}", "Disease", f"MESH:D{n}", f"a {n}; b {n}", f"MESH:D{n // 5}") for n in range(size)
    )


def table(folder, size):
    (folder / "a.csv").write_text("".join(",".join(row) + "\n" for row in _rows(size)))
    return folder / "a.csv"


def workbook(folder, size):
    with xlsxwriter.Workbook(folder / "a.xlsx") as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(_rows(size)):
            sheet.write_row(number, 0, row)
    return folder / "a.xlsx"


def obo_graphs(folder, size):
    url = "http://purl.obolibrary.org/obo/HP_{}".format
    nodes = [
        {"id": url(n), "lbl": f"term {n}", "meta": {"synonyms": [{"val": f"a {n}"}]}} for n in range(size)
    ]
    edges = [{"sub": url(n), "pred": "is_a", "obj": url(n // 5)} for n in range(size)]
    (folder / "a.json").write_text(json.dumps({"graphs": [{"nodes": nodes, "edges": edges}]}))
    return folder / "a.json"


def split_umls(folder, size):
    rows = {
        "MRCONSO": "C{0:07}|ENG|P|L1|PF|S1|Y|A{0}||||MSH|MH|D{0}|term {0}|0|N||\n",
        "MRSTY": "C{0:07}|T047|B2|Disease or Syndrome|AT1||\n",
        "MRHIER": "C{0:07}|A{0}|1|A{1}|MSH||A{2}.A{1}|||\n",
        "MRREL": "C{0:07}|A{0}|AUI|PAR|C{1:07}|A{1}|AUI||R1||MSH|MSH|||N||\n",
    }
    for name, row in rows.items():
        data = "".join(row.format(n, n // 5, n // 25) for n in range(size)).encode()
        for ending, part in ("aa", data[: len(data) // 2]), ("ab", data[len(data) // 2 :]):
            (folder / f"{name}.RRF.{ending}.gz").write_bytes(gzip.compress(part, 1))
    return folder


def main() -> None:
    print("| Reader | Concepts | Names | Lines of hierarchy | CPU seconds | Peak MB |")
    print("|---" * 6 + "|")
    for make in table, workbook, obo_graphs, split_umls:
        for size in SIZES:
            with tempfile.TemporaryDirectory() as folder:
                command, before = [sys.executable, "-c", READ, make(Path(folder), size)], sum(os.times()[2:4])
                names, lines, peak = map(int, subprocess.check_output(command).split())
            spent = sum(os.times()[2:4]) - before
            print(f"| {make.__name__} | {size:,} | {names:,} | {lines:,} | {spent:.1f} | {peak // 1000} |")


if __name__ == "__main__":
    main()
