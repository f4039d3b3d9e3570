"""Link names with scispaCy or Gilda. It runs in their own environment, so it imports nothing of dmner's.

usage: linking_peers.py PEER ENTRIES.jsonl NAMES.json OUT.json
"""

import json
import sys
import time
from collections import defaultdict
from pathlib import Path


def scispacy_linker(entries):
    """scispaCy's candidate generator and vectoriser settings, over an exact inverted index.

    Its own graph settings take hours to build, and could only find the same neighbours or worse ones.
    """
    import nmslib
    import numpy
    from scispacy.candidate_generation import CandidateGenerator
    from scispacy.linking_utils import Entity, KnowledgeBase
    from sklearn.feature_extraction.text import TfidfVectorizer

    names = defaultdict(list)
    for entry in entries:
        names[entry["id"]].append(entry["name"])
    order = {identifier: number for number, identifier in enumerate(names)}
    kb = KnowledgeBase(Entity(identifier, aliases[0], aliases) for identifier, aliases in names.items())
    vectorizer = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 3), min_df=10, dtype=numpy.float32)
    aliases = list(kb.alias_to_cuis)
    vectors = vectorizer.fit_transform(aliases)
    kept = numpy.flatnonzero(vectors.getnnz(axis=1))
    index = nmslib.init(
        "negdotprod_sparse_fast", method="simple_invindx", data_type=nmslib.DataType.SPARSE_VECTOR
    )
    index.addDataPointBatch(vectors[kept])
    index.createIndex()
    generator = CandidateGenerator(index, vectorizer, [aliases[row] for row in kept], kb)

    def link(name):
        def merit(found):
            preferred = names[found.concept_id][0].lower() == name.lower()
            return round(max(found.similarities), 5), preferred, -order[found.concept_id]

        best = max(generator([name], 30)[0], key=merit, default=None)
        return best and best.concept_id

    return link


def gilda_linker(entries):
    from gilda import Grounder, Term
    from gilda.process import normalize

    preferred, terms = {}, []
    for entry in entries:
        name, (prefix, _, local) = entry["name"], entry["id"].partition(":")
        first = preferred.setdefault(entry["id"], name)
        organism = entry.get("taxon", "").removeprefix("NCBITaxon:") or None
        status = "name" if name == first else "synonym"
        terms.append(Term(normalize(name), name, prefix, local, first, status, "dmner", organism))
    grounder = Grounder(terms)

    def link(name):
        matches = grounder.ground(name, organisms=["9606", "10090"])
        return f"{matches[0].term.db}:{matches[0].term.id}" if matches else None

    return link


if __name__ == "__main__":
    peer, entries_path, names_path, out = sys.argv[1:]
    started = time.process_time()
    with Path(entries_path).open(encoding="utf-8") as lines:
        link = {"scispacy": scispacy_linker, "gilda": gilda_linker}[peer](map(json.loads, lines))
    built = time.process_time()
    ids = {name: link(name) for name in json.loads(Path(names_path).read_bytes())}
    times = {"build_cpu_s": round(built - started, 1), "link_cpu_s": round(time.process_time() - built, 1)}
    Path(out).write_text(json.dumps({"ids": ids, "times": times}))
