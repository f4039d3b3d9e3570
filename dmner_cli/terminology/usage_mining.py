"""Count the usage of names in tagged records. Their IDs play no part, so no wrong link becomes a prior."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from dmner_cli.errors import DmnerError
from dmner_cli.records import Record
from dmner_cli.terminology.usage import UsageTable, topic_words
from dmner_cli.text.expansions import Expansions
from dmner_cli.text.names import name_hash, name_key, singular

_WORDS_KEPT = 20
_DOCUMENTS_READ = 40
"""A sense's topic is plain from this many documents, and memory stays bounded."""
_LONGEST = 100


@dataclass
class _Sense:
    spellings: Counter[str] = field(default_factory=Counter)
    types: Counter[str] = field(default_factory=Counter)
    topics: list[bytes] = field(default_factory=list)

    def typical_words(self, rarity: list[float]) -> list[int]:
        counts = Counter(np.frombuffer(b"".join(self.topics), np.uint16).tolist())
        words = sorted(counts, key=lambda word: (-counts[word] * rarity[word], word))[:_WORDS_KEPT]
        return sorted(words) + [0] * (_WORDS_KEPT - len(words))


def mine_usage(records: Iterable[Record]) -> UsageTable:
    names: Counter[tuple[int, str]] = Counter()
    senses: defaultdict[tuple[int, str], _Sense] = defaultdict(_Sense)
    frequencies, documents = np.zeros(1 << 16), 0
    for record in records:
        expansions, text = Expansions(record), record["text"]
        spans = [span for span in record.get("entities", ()) if "type" in span]
        written = {" ".join(text[span["start"] : span["end"]].split()): span["type"] for span in spans}
        used = {(expansions.expand(name), kind) for name, kind in written.items() if len(name) <= _LONGEST}
        # A symbol with a number in it names one thing, however freely its long form is worded.
        used |= {(name, kind) for name, kind in written.items() if any(map(str.isdigit, name))}
        names.update({(name_hash(form), kind) for name, kind in used for form in (name, singular(name))})
        if not expansions.long_forms:
            continue
        topic = np.fromiter(topic_words(text), np.uint16)
        frequencies[topic] += 1
        documents += 1
        for short, long in expansions.long_forms.items():
            if (kind := written.get(short) or written.get(long)) and len(long) <= _LONGEST:
                sense = senses[name_hash(short), name_key(singular(long))]
                sense.spellings[long] += 1
                sense.types[kind] += 1
                if len(sense.topics) < _DOCUMENTS_READ:
                    sense.topics.append(topic.tobytes())
    if not names:
        raise DmnerError("the input has no typed mentions to count; run it through dmner detect first")
    # A word that only one document has would never be met again.
    rarity = [math.log((documents + 1) / max(count, documents / 200, 1)) for count in frequencies.tolist()]
    types, name_rows, sense_rows = sorted({kind for _, kind in names}), sorted(names), sorted(senses)
    kept = [senses[row] for row in sense_rows]
    long_forms = [sense.spellings.most_common(1)[0][0].encode() for sense in kept]
    return UsageTable(
        np.array(types),
        np.array([hashed for hashed, _ in name_rows], np.int64),
        np.array([types.index(kind) for _, kind in name_rows], np.uint16),
        np.array([names[row] for row in name_rows], np.uint32),
        np.array([hashed for hashed, _ in sense_rows], np.int64),
        np.array([types.index(sense.types.most_common(1)[0][0]) for sense in kept], np.uint16),
        np.array([sense.types.total() for sense in kept], np.uint32),
        np.array([sense.typical_words(rarity) for sense in kept], np.uint16).reshape(-1, _WORDS_KEPT),
        np.frombuffer(b"".join(long_forms), np.uint8),
        np.cumsum([0, *map(len, long_forms)], dtype=np.int64),
    )
