"""What `dmner train` makes of the bundled model: on a whole training split, and on 50 abstracts."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks.accuracy import TESTS, measure, predictions
from benchmarks.running import DMNER, arguments, pipeline, print_table
from dmner_cli.formats import json_line, read_records
from dmner_cli.records import BUNDLED_TYPES
from dmner_cli.scoring import tally

SENTENCES_IN_AN_ABSTRACT = 9
SETTINGS = {
    "BC5CDR": ("--epochs", "3"),
    "NCBI Disease": ("--epochs", "4", "--learning-rate", "2e-4", "--convention", "ncbi"),
}
# Calling every type annotated gives up the others, which would compete: VHL is a gene and a disease.
ONLY_ITS_TYPES = ("--annotated-types", ",".join(BUNDLED_TYPES))


def whole_splits(corpora: Path, work: Path) -> Iterator[list[object]]:
    for corpus, settings in SETTINGS.items():
        folder = Path(TESTS[corpus][0]).parent
        model, split = work / f"tuned-on-{folder}", corpora / folder / "train.pubtator.gz"
        if not model.exists():
            pipeline([*DMNER, "train", split, *settings, *ONLY_ITS_TYPES, "-o", model])
        yield [corpus, 100 * measure(str(model), corpus, corpora, work).overall.f1]


def small_sets(corpora: Path, work: Path) -> Iterator[list[object]]:
    """The anatomy corpus is published as sentences, and has a type that the model lacks."""
    for name, source, size, kind in (
        ("ncbi-disease", "pubtator", 1, "Disease"),
        ("anatem", "conll", SENTENCES_IN_AN_ABSTRACT, "Anatomy"),
    ):
        records, model, test = (
            work / f"{name}-50.jsonl",
            work / f"{name}-50",
            corpora / name / f"test.{source}.gz",
        )
        split = list(read_records([corpora / name / f"train.{source}.gz"]))
        # At even steps, since a corpus's neighbouring records may be parts of one article.
        starts = (number * len(split) // 50 for number in range(50))
        records.write_bytes(b"".join(json_line(record) for at in starts for record in split[at : at + size]))
        cost = pipeline([*DMNER, "train", records, "-o", model, "--device", "cpu"])
        own = (
            tally(read_records([test]), predictions(each, test, work), types=[kind])
            for each in ("default", str(model))
        )
        gold = list(read_records([corpora / TESTS["BioRED"][0]]))
        others = [other for other in TESTS["BioRED"][1] if other != kind]
        kept = (
            tally(gold, predictions(each, corpora / TESTS["BioRED"][0], work), types=others)
            for each in ("default", str(model))
        )
        yield [name, cost.seconds / 60, *(100 * scores.overall.f1 for scores in (*own, *kept))]


def main() -> None:
    options = arguments(__doc__).parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    header = [
        "50 abstracts of",
        "Minutes",
        "Its type, before",
        "after",
        "Other types on BioRED, before",
        "after",
    ]
    print_table(header, small_sets(options.corpora, options.work))
    print_table(["Fine-tuned on", "F1"], whole_splits(options.corpora, options.work))


if __name__ == "__main__":
    main()
