"""Train the bundled relation model: python -m recipes.relations CORPORA WORK_FOLDER -o models/relations

It learns from BioRED, BC5CDR and DrugProt, with their own mentions and with those that dmner finds, and
from made-up sentences.
"""

import argparse
import gzip
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from pathlib import Path

import numpy as np

from dmner_cli.detection.step import Detector
from dmner_cli.formats import ReadOptions, json_line, read_records
from dmner_cli.formats.relations import TYPE_ORDER, concept_ids
from dmner_cli.matching.step import Matcher
from dmner_cli.pipeline import Pipeline
from dmner_cli.records import Entity, Record, Relation, in_order
from dmner_cli.relations.excerpts import Concept, excerpts
from dmner_cli.relations.features import Candidates
from dmner_cli.relations.scheme import ALLOWED, ASSOCIATION, KINDS, LABELS, NEGATIVE, NONE, POSITIVE
from dmner_cli.text.sentences import split_sentences
from dmner_cli.training.relations import Example, Weights, fit_relation_model
from recipes.relation_sentences import made_up

# What each type of the other corpora may be in BioRED's scheme.
MEANINGS: dict[str, Collection[str]] = {
    **{label: [label] for label in LABELS},
    **dict.fromkeys(
        ["CID", "ACTIVATOR", "AGONIST", "AGONIST-ACTIVATOR", "INDIRECT-UPREGULATOR"], (POSITIVE,)
    ),
    **dict.fromkeys(["INHIBITOR", "ANTAGONIST", "AGONIST-INHIBITOR", "INDIRECT-DOWNREGULATOR"], (NEGATIVE,)),
    **dict.fromkeys(["SUBSTRATE", "PRODUCT-OF", "SUBSTRATE_PRODUCT-OF"], (ASSOCIATION,)),
    "DIRECT-REGULATOR": ["Bind", ASSOCIATION],
}
SECOND_VIEW = Weights(statements=0, concepts=0, networks=0.5)
"""For a title by itself, or the detector's mentions: the words have been learnt from once."""
Silence = Callable[[str], Collection[str]]
"""The labels that a pair of two kinds may have, when its corpus gives it none."""


def unrelated(kinds: str) -> Collection[str]:
    return [NONE]


def not_induced(kinds: str) -> Collection[str]:
    return [NONE, ASSOCIATION, NEGATIVE] if kinds == "CD" else LABELS


def not_a_target(kinds: str) -> Collection[str]:
    return [NONE] if kinds == "CG" else LABELS


def examples(gold: Record, seen: Record, silence: Silence, weights: Weights) -> Iterator[Example]:
    """The concepts of `seen` stand for the gold's that they share an ID with, or else a stretch of text."""
    types: dict[frozenset[str], Collection[str]] = {
        frozenset(relation["ids"]): MEANINGS.get(relation["type"], LABELS) for relation in gold["relations"]
    }
    known = {curie for entity in gold["entities"] for curie in concept_ids(entity)}

    def counterparts(concept: Concept) -> list[str]:
        if concept.id in known:
            return [concept.id]
        return [
            curie
            for own in concept.mentions
            for entity in gold["entities"]
            if entity["start"] < own["end"] and own["start"] < entity["end"] and entity["type"] == own["type"]
            for curie in concept_ids(entity)
        ]

    for excerpt in excerpts(seen, dict(zip(TYPE_ORDER, KINDS, strict=True))):
        ids, labels = list(map(counterparts, excerpt.concepts)), []
        for a, b in excerpt.pairs:
            stated = (types.get(frozenset((one, other))) for one in ids[a] for other in ids[b])
            allowed = next(filter(None, stated), silence(excerpt.concepts[a].kind + excerpt.concepts[b].kind))
            labels.append([label in allowed for label in LABELS])
        if labels:
            candidates, table = Candidates(excerpt), np.array(labels)
            table[~(table & ALLOWED[candidates.kinds]).any(1)] = True
            yield Example(gold["id"], candidates, table, weights)


def part(record: Record, start: int, end: int) -> Record:
    inside = [each for each in record["entities"] if start <= each["start"] and each["end"] <= end]
    entities: list[Entity] = [{**e, "start": e["start"] - start, "end": e["end"] - start} for e in inside]
    return Record(
        id=record["id"], text=record["text"][start:end], entities=entities, relations=record["relations"]
    )


def drugprot(corpora: Path) -> Iterator[Record]:
    """Its sentences that name a chemical and a gene. It has no IDs, so a concept is a wording."""

    def rows(pattern: str) -> Iterator[list[str]]:
        for path in sorted((corpora / "drugprot").glob(pattern)):
            with gzip.open(path, "rt", encoding="utf-8") as file:
                yield from (line.rstrip("\n").split("\t") for line in file)

    # ChemProt's abstracts are among DrugProt's, and stand in where a copy lacks the training texts.
    texts = {record["id"]: record["text"] for record in read_records([corpora / "chemprot/all.jsonl.gz"])}
    texts |= {pmid: f"{title} {abstract}" for pmid, title, abstract in rows("*_abstrac*")}
    mentions: defaultdict[str, dict[str, Entity]] = defaultdict(dict)
    for pmid, name, kind, start, end, text in rows("*_entities*"):
        if texts.get(pmid, "")[int(start) : int(end)] == text:
            kind = "Chemical" if kind == "CHEMICAL" else "Gene"
            mentions[pmid][name] = Entity(
                start=int(start), end=int(end), text=text, type=kind, ids=[text.lower()]
            )
    stated = defaultdict(list)
    for pmid, kind, *arguments in rows("*_relations*"):
        ends = [mentions[pmid].get(argument.partition(":")[2]) for argument in arguments]
        if ends[0] and ends[1] and kind != "PART-OF":
            stated[pmid].append((ends[0]["start"], Relation(type=kind, ids=ends[0]["ids"] + ends[1]["ids"])))
    for pmid, named in mentions.items():
        record = Record(id=pmid, text=texts.get(pmid, ""), entities=in_order(named.values()), relations=[])
        for start, end in split_sentences(record["text"]):
            record["relations"] = [relation for place, relation in stated[pmid] if start <= place < end]
            sentence = part(record, start, end)
            if len({entity["type"] for entity in sentence["entities"]}) == 2:
                yield sentence


def as_detected(records: list[Record], path: Path) -> dict[str, Record]:
    if not path.exists():
        found = Pipeline(Detector("fast"), Matcher())({**record, "entities": []} for record in records)
        path.write_bytes(b"".join(map(json_line, found)))
    return {record["id"]: record for record in read_records([path])}


def training_set(corpora: Path, work: Path, held_out: Collection[str] = ()) -> Iterator[Example]:
    unseen = {
        *held_out,
        *(corpora / "test-ids.txt").read_text().split(),
        *(corpora / "dev-ids.txt").read_text().split(),
    }

    def corpus(*splits: str) -> list[Record]:
        paths = [corpora / f"{split}.pubtator.gz" for split in splits]
        records = read_records(paths, ReadOptions(relations=True))
        return [{"relations": [], **record} for record in records if record["id"] not in unseen]

    biored, bc5cdr = corpus("biored/train"), corpus("bc5cdr/train", "bc5cdr/dev")
    detected = as_detected(biored + corpus("bc5cdr/dev"), work / "detected.jsonl")
    for records, silence in (biored, unrelated), (bc5cdr, not_induced):
        for record in records:
            yield from examples(record, record, silence, Weights())
            yield from examples(record, part(record, 0, record["passages"][0]["end"]), silence, SECOND_VIEW)
            if record["id"] in detected:
                yield from examples(record, detected[record["id"]], silence, SECOND_VIEW)
    for number, record in enumerate(drugprot(corpora)):
        if record["id"] not in unseen:
            yield from examples(record, record, not_a_target, Weights(0.3, 0, 0.5 * (number % 8 == 0)))
    for record in made_up([entity for each in biored + bc5cdr for entity in each["entities"]], 30):
        yield from examples(record, record, unrelated, Weights(0.5, 0, 1))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("work", type=Path, help="keeps the detector's mentions between runs")
    parser.add_argument("-o", "--output", type=Path, required=True)
    arguments = parser.parse_args()
    arguments.work.mkdir(parents=True, exist_ok=True)
    fit_relation_model(list(training_set(arguments.corpora, arguments.work))).save(
        arguments.output / "weights.npz"
    )


if __name__ == "__main__":
    main()
