"""F1 of `relate` on BioRED and BC5CDR, with the gold's mentions and from text alone, and what it costs."""

import time
from collections.abc import Callable, Iterable
from itertools import accumulate

from benchmarks.running import arguments, print_table
from dmner_cli.context.step import ContextTagger
from dmner_cli.detection.step import Detector
from dmner_cli.formats import ReadOptions, read_records
from dmner_cli.formats.relations import TYPE_ORDER
from dmner_cli.matching.step import Matcher
from dmner_cli.pipeline import Pipeline, Step
from dmner_cli.records import Entity, Record, Relation
from dmner_cli.relations.excerpts import excerpts
from dmner_cli.relations.scheme import KINDS, POSITIVE
from dmner_cli.relations.step import Relator
from dmner_cli.scoring import Counts, tally_relations

SURE = 0.8


def timed(step: Step | Pipeline, records: list[Record]) -> tuple[list[Record], float]:
    started = time.process_time()
    return list(step.run(records, 1)), time.process_time() - started


def same_sentence(record: Record) -> list[Relation]:
    return [
        Relation(type=POSITIVE, ids=[excerpt.concepts[end].id for end in statement[:2]])
        for excerpt in excerpts(record, dict(zip(TYPE_ORDER, KINDS, strict=True)))
        for statement in excerpt.statements
    ]


def sure(record: Record) -> list[Relation]:
    return [relation for relation in record["relations"] if relation["score"] >= SURE]


def with_relations(records: Iterable[Record], find: Callable[[Record], list[Relation]]) -> list[Record]:
    return [{**record, "relations": find(record)} for record in records]


def joined(records: list[Record]) -> Record:
    """Many abstracts as one long article."""
    starts = accumulate((len(record["text"]) + 1 for record in records), initial=0)
    entities: list[Entity] = [
        {**entity, "start": entity["start"] + start, "end": entity["end"] + start}
        for record, start in zip(records, starts, strict=False)
        for entity in record["entities"]
    ]
    return Record(id="long", text=" ".join(record["text"] for record in records), entities=entities)


def rates(counts: Counts) -> str:
    return f"{100 * counts.f1:.1f} ({100 * counts.precision:.0f}, {100 * counts.recall:.0f})"


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--model", default="default", help="the detector")
    parser.add_argument("--relation-model", default="default")
    options = parser.parse_args()
    finder, relator = Pipeline(Detector(options.model), Matcher()), Relator(options.relation_model)
    accuracy, detected, seconds = [], [], [0.0, 0.0]
    for name in "BioRED", "BC5CDR":
        path = options.corpora / name.lower() / "test.pubtator.gz"
        gold, given = list(read_records([path], ReadOptions(relations=True))), list(read_records([path]))
        linked, finding = timed(finder, [{**record, "entities": []} for record in given])
        found, relating = timed(Pipeline(ContextTagger(), relator), linked)
        detected, seconds = detected + linked, [seconds[0] + finding, seconds[1] + relating]
        runs = {
            "gold mentions, both in one sentence": with_relations(given, same_sentence),
            "gold mentions": list(relator.run(given)),
            "text alone": found,
            f"text alone, score {SURE} or more": with_relations(found, sure),
        }
        for label, predicted in runs.items():
            scores = tally_relations(gold, predicted)
            accuracy.append([name, label, rates(scores.pairs.overall), rates(scores.overall)])
    print_table(["Test split", "From", "Pairs: F1 (precision, recall)", "Typed"], accuracy)
    each = [1000 * spent / len(detected) for spent in seconds]
    print_table(
        ["CPU ms an abstract: detect, match", "context, relate", "Share"], [[*each, each[1] / each[0]]]
    )
    articles = [joined(detected[:count]) for count in (30, 300)]
    print_table(
        ["Mentions in one record", "CPU seconds of relate"],
        ([len(article["entities"]), timed(relator, [article])[1]] for article in articles),
    )


if __name__ == "__main__":
    main()
