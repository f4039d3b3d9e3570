"""F1 of `detect | match` on test splits, by exact span and type."""

import json
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

from benchmarks.running import MODELS, annotate, arguments, print_table
from dmner_cli.detection.folder import MANIFEST, find_folder
from dmner_cli.formats import ReadOptions, read_records
from dmner_cli.records import BUNDLED_TYPES, Record
from dmner_cli.scoring import Scores, tally
from dmner_cli.terminology.dictionaries import dictionary_entries
from dmner_cli.text.words import split_atoms
from dmner_cli.training.corpora import Corpora
from dmner_cli.training.recipe import load_recipe

TESTS = {
    "BioRED": ("biored/test.pubtator.gz", BUNDLED_TYPES),
    "BC5CDR": ("bc5cdr/test.pubtator.gz", ("Chemical", "Disease")),
    "NCBI Disease": ("ncbi-disease/test.pubtator.gz", ("Disease",)),
    "GNormPlus": ("gnormplus/test.pubtator.gz", ("Gene",)),
    "S800": ("s800/test.pubtator.gz", ("Species",)),
    "SETH": ("seth/test.jsonl.gz", ("Variant",)),
}


@cache
def predictions(model: str, source: Path, work: Path) -> list[Record]:
    output = work / f"{Path(model).name}.{source.parent.name}.jsonl"
    annotate(model, source, output)
    return list(read_records([output]))


def measure(model: str, corpus: str, corpora: Path, work: Path) -> Scores:
    file, types = TESTS[corpus]
    return tally(read_records([corpora / file]), predictions(model, corpora / file, work), types=types)


def known_names(corpora: Path) -> set[tuple[str, ...]]:
    """Every name in the bundled dictionary or labelled in a corpus that the models have learnt from."""
    recipe = load_recipe(Path(__file__).parent.parent / "recipes/first-default.toml", corpora)
    data = Corpora(recipe, corpora, ReadOptions())
    records = (
        record for phase in recipe.phases for corpus in phase.corpora for record in data.records(corpus)
    )
    names = {entity["text"] for record in records for entity in record.get("entities", ())}
    return set(map(split_atoms, names | {entry.name for entry in dictionary_entries("default")}))


def unseen_rows(models: Sequence[str], corpora: Path, work: Path) -> Iterator[list[object]]:
    known = known_names(corpora)
    for corpus, (file, types) in TESTS.items():
        gold = list(read_records([corpora / file]))
        for record in gold:
            record["entities"] = [
                entity for entity in record["entities"] if split_atoms(entity["text"]) not in known
            ]
        counts = [
            tally(gold, predictions(model, corpora / file, work), types=types).overall for model in models
        ]
        yield [corpus, counts[0].tp + counts[0].fn, *(100 * each.recall for each in counts)]


def precision_rows(models: Sequence[str]) -> Iterator[list[object]]:
    """The fp32 weights are not shipped, so these are the scores that `train` recorded as it exported them."""
    for model in models:
        if folder := find_folder(model):
            dev = json.loads((folder / MANIFEST).read_bytes())["dev"]
            yield [model, 100 * dev["fp32"]["f1"], 100 * dev["int8"]["f1"]]


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--models", nargs="+", default=MODELS)
    options = parser.parse_args()
    models, corpora, work = options.models, options.corpora, options.work
    scores = {corpus: [measure(model, corpus, corpora, work) for model in models] for corpus in TESTS}

    def rows() -> Iterator[list[object]]:
        for corpus, results in scores.items():
            yield [corpus, *(100 * result.overall.f1 for result in results)]
            for kind in TESTS[corpus][1] if len(TESTS[corpus][1]) > 1 else ():
                yield [f"{corpus}: {kind}", *(100 * result.by_type[kind].f1 for result in results)]

    print_table(["F1", *models], rows())
    print_table(["Recall of unseen names", "Mentions", *models], unseen_rows(models, corpora, work))
    print_table(["F1 on BioRED dev", "fp32", "int8"], precision_rows(models))


if __name__ == "__main__":
    main()
