"""Make what `match` has learnt: python -m recipes.linker CORPORA WORK_FOLDER [usage] [encoder] [ranker]

usage    dictionaries/usage.npz, from the raw text as `fast` tags it
encoder  models/names: the dictionary's synonyms first, then the corpora's linked mentions beside them
ranker   models/ranker.npz. The encoder knows the training mentions by heart, so each fold of the documents
         is put to the ranker with an encoder that was trained without it. Copies teach what the corpora
         seldom show: short forms with no definition, lone sentences, misspellings, and unknown concepts.

A step whose result is in the work folder is not done again.
"""

import argparse
import random
import re
import shutil
from collections import defaultdict
from dataclasses import replace
from functools import cache
from pathlib import Path
from zlib import crc32

import numpy as np

import dmner
from dmner_cli.formats import ReadOptions, read_records
from dmner_cli.matching.ranker import FEATURES, RANKER
from dmner_cli.matching.search import Fit
from dmner_cli.storage import BUNDLED_MODELS
from dmner_cli.terminology.dictionaries import dictionary_entries, open_dictionary
from dmner_cli.terminology.index import Index
from dmner_cli.terminology.subwords import SubwordEncoder
from dmner_cli.terminology.usage import BUNDLED_USAGE
from dmner_cli.terminology.usage_mining import mine_usage
from dmner_cli.text.abbreviations import find_definitions
from dmner_cli.text.organisms import HUMAN, find_organisms
from dmner_cli.text.sentences import split_sentences
from dmner_cli.training import ranker
from dmner_cli.vocabularies.bundled import read_bundled

RAW = ["abstracts.txt", "pubmed.jsonl", "full-texts.jsonl", "craft.jsonl"]
# Each corpus, and the types in which a mention with no ID truly has none.
LINKED = {
    "biored/train": ("Disease", "Chemical", "CellLine"),
    "bc5cdr/train": ("Disease", "Chemical"),
    "bc5cdr/dev": ("Disease", "Chemical"),
    "ncbi-disease/train": (),
    "ncbi-disease/dev": (),
    "nlm-gene/train": (),
    "gnormplus/train": (),
    "s800/train": (),
}
SILVER = "silver/bc8"
FOLDS = 3
FIT = FEATURES.index("fit")
EMPHASIS = {"as written": 1, "undefined": 3, "alone": 1, "misspelt": 0.7, "unknown": 1}
SYNONYM_STEPS, MENTION_STEPS = 2500, 1000


def fold_of(record):
    return crc32(record["id"].encode()) % FOLDS


def undefined(record):
    """With its definitions blanked out, and an answer for the short forms alone."""
    text, defined, gaps = record["text"], set(), []
    for short, long in find_definitions(text):
        defined.add(record["text"][slice(*short)])
        gaps.append(range(start := min(*short, *long), end := max(*short, *long) + 1))
        text = text[:start] + " " * len(text[start:end]) + text[end:]
    kept = [each for each in record["entities"] if not any(each["end"] - 1 in gap for gap in gaps)]
    entities = [_asked(each, each["text"] in defined) for each in kept]
    return record | {"text": text, "entities": entities, "passages": []}


def alone(record, rng):
    """One sentence. It cannot tell a gene's species, so only those of a document on humans have answers."""
    start, end = rng.choice(list(split_sentences(record["text"])))
    is_human = all(taxon == HUMAN for *_, taxon in find_organisms(record["text"]))
    entities = [
        _asked(each | {"start": each["start"] - start, "end": each["end"] - start}, is_known)
        for each in record["entities"]
        if start <= each["start"] and each["end"] <= end
        for is_known in [is_human or each["type"] != "Gene"]
    ]
    return {"id": record["id"], "text": record["text"][start:end], "entities": entities}


def misspelt(record, rng):
    """One disease or chemical, alone, with two letters exchanged."""
    words = (
        (each, word)
        for each in record["entities"]
        if each["type"] in ("Disease", "Chemical") and each.get("ids") and each["text"].count(" ") < 3
        for word in re.finditer("[A-Za-z][a-z]{4,}", each["text"])
    )
    for entity, word in rng.sample(words := list(words), min(1, len(words))):
        at, name = rng.randrange(word.start() + 1, word.end() - 1), entity["text"]
        name = name[:at] + name[at + 1] + name[at] + name[at + 2 :]
        yield {"id": record["id"], "text": name, "entities": [entity | {"start": 0, "end": len(name)}]}


def _asked(entity, is_asked):
    return entity if is_asked else {key: value for key, value in entity.items() if key != "ids"}


def without_concepts(records, hidden):
    for record in records:
        entities = [_asked(each, hidden >= set(each.get("ids") or [""])) for each in record["entities"]]
        yield record | {"entities": entities}


def asks(record):
    return any("ids" in entity for entity in record["entities"])


def weighed(examples):
    return [replace(each, weight=EMPHASIS[kind]) for kind, choices in examples.items() for each in choices]


class WithEncoder(Index):
    """The bundled dictionary as another encoder sees it. It compares all names, and needs no graph."""

    def __init__(self, encoder):
        super().__init__(open_dictionary("default").path)
        self.encoder, self._vectors, self.hidden = encoder, {}, set()
        self._names_of = defaultdict(dict)
        for number, entry in enumerate(read_bundled(tail=False)):
            self._names_of[entry.type].setdefault(entry.name, number)

    def look_up(self, hashes):
        found = super().look_up(hashes)
        return (
            [entry for entry in found if self.concept(entry).id not in self.hidden] if self.hidden else found
        )

    def search(self, vector, kind, count):
        names = self._names_of[kind]
        if kind not in self._vectors:
            self._vectors[kind] = self.encoder.encode(list(names)), list(names.values())
        vectors, entries = self._vectors[kind]
        cosines = vectors @ vector
        nearest = np.argpartition(-cosines, count)[:count] if names else []
        return sorted(((entries[row], float(cosines[row])) for row in nearest), key=lambda pair: -pair[1])


class Recipe:
    def __init__(self, corpora, work):
        self.corpora, self.work = corpora, work
        self.unseen = {
            id_ for name in ("test", "dev") for id_ in (corpora / f"{name}-ids.txt").read_text().split()
        }
        self.entries, self.documents = cache(self._entries), cache(self._documents)

    def _entries(self):
        """Other species' genes have the human genes' names, and would be taken for rivals."""
        return [entry for entry in dictionary_entries("default") if entry.taxon in (None, HUMAN)]

    def read(self, name):
        return [r for r in read_records([self.corpora / f"{name}.pubtator.gz"]) if r["id"] not in self.unseen]

    def tagged(self, name, documents):
        """With the detector's spans beside any that they have."""
        if not (path := self.work / f"{name}.jsonl").exists():
            dmner.save(dmner.Detector("fast", keep=True)(documents), path)
        return read_records([path])

    def usage(self):
        raw = ((name, read_records([self.corpora / f"unlabelled/{name}.gz"], ReadOptions())) for name in RAW)
        tagged = (record for name, records in raw for record in self.tagged(Path(name).stem, records))
        mine_usage(tagged).save(BUNDLED_USAGE)

    def _documents(self):
        documents = []
        for name, complete in LINKED.items():
            records = self.read(name)
            for entity in (entity for record in records for entity in record["entities"]):
                if entity["type"] in complete:
                    entity.setdefault("ids", [])
                elif entity["type"] == "Variant" or not entity.get("ids"):
                    entity.pop("ids", None)
            documents += self.tagged(name.replace("/", "-"), records)
        return documents

    def trained(self, name, records, steps, base=None):
        from dmner_cli.training.name_encoder import EncoderSettings, EncoderTraining

        if not (self.work / name).exists():
            training = EncoderTraining(self.entries(), records, EncoderSettings(steps, base=base))
            print(name, list(training)[-1], flush=True)
            training.encoder().save(self.work / name)
        return SubwordEncoder.load(self.work / name)

    def encoder_without(self, fold):
        base = self.trained("synonyms", (), SYNONYM_STEPS)
        records = (record for record in (*self.documents(), *self.read(SILVER)) if fold_of(record) != fold)
        return self.trained(f"encoder-{fold}", records, MENTION_STEPS, base)

    def encoder(self):
        encoder = self.encoder_without(None)
        shutil.rmtree(BUNDLED_MODELS / "names")
        encoder.save(BUNDLED_MODELS / "names")

    def examples(self, fold):
        """Each kind of choice, less those whose gold has a MeSH ID that has been retired since."""
        known = {entry.id for entry in self.entries()}
        records = [record for record in self.documents() if fold_of(record) == fold]
        for entity in (entity for record in records for entity in record["entities"]):
            if any(curie.startswith("MESH:") and curie not in known for curie in entity.get("ids", ())):
                del entity["ids"]
        index, rng = WithEncoder(self.encoder_without(fold)), random.Random(fold)

        def choices(documents):
            return list(ranker.examples(filter(asks, documents), index))

        found = {
            "as written": choices(records),
            "undefined": choices(map(undefined, records)),
            "alone": choices(alone(record, rng) for record in records),
            "misspelt": choices(each for record in records[::2] for each in misspelt(record, rng)),
        }
        ids = {curie for record in records for each in record["entities"] for curie in each.get("ids", ())}
        index.hidden = {curie for curie in ids - {HUMAN} if crc32(curie.encode()) % 5 == 0}
        unknown = choices(without_concepts(records[1::2], index.hidden))
        # A drug is a fair answer for a salt that is missing.
        return found | {"unknown": [each for each in unknown if Fit.SHORTENED not in each.rows[:, FIT]]}

    def ranker(self):
        ranker.fit([each for fold in range(FOLDS) for each in weighed(self.examples(fold))]).save(RANKER)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("steps", nargs="*", default=["usage", "encoder", "ranker"])
    arguments = parser.parse_args()
    arguments.work.mkdir(parents=True, exist_ok=True)
    recipe = Recipe(arguments.corpora, arguments.work)
    for step in arguments.steps:
        getattr(recipe, step)()


if __name__ == "__main__":
    main()
