"""The windows of raw text that are worth a teacher's time: where the last `fast` model was in doubt."""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from dmner_cli.detection.inputs import TextEncoder
from dmner_cli.records import Record

_SYMBOL = re.compile(r"\b[A-Za-z][a-z]*[A-Z0-9]\w*")
_UNTAGGED_SYMBOL = 0.06
_CANDIDATES = 2
"""How many windows are looked at for each that is chosen, where a source has more."""
_WINDOW_CHARACTERS = 450


def _doubts(record: Record, start: int, end: int) -> dict[str, float]:
    """How doubtful each string is. A symbol that was passed over may be a name that was missed."""
    doubts = dict.fromkeys(_SYMBOL.findall(record["text"], start, end), _UNTAGGED_SYMBOL)
    return doubts | {e["text"]: 1 - e["score"] for e in record["entities"] if start <= e["start"] < end}


def choose(
    tagged: Sequence[Record], count: int, encoder: TextEncoder, rng: random.Random
) -> Iterator[tuple[Record, list[int]]]:
    """Records, each with the numbers of its chosen windows. A string counts for less each time it recurs."""

    def density(record: Record) -> float:
        doubt = sum({e["text"]: 1 - e["score"] for e in record["entities"]}.values())
        return rng.uniform(0.2, 1) * doubt / (len(record["text"]) + _WINDOW_CHARACTERS)

    valued, met = [], Counter()
    for record in sorted(tagged, key=density, reverse=True):
        document = encoder.encode(record)
        for number, window in enumerate(document.windows):
            doubts = _doubts(
                record, document.starts[window.tagged.start], document.ends[window.tagged.stop - 1]
            )
            met.update(doubts.keys())
            value = sum(min(doubt, 0.4) / met[string] ** 0.5 for string, doubt in doubts.items())
            valued.append((rng.uniform(0.4, 1) * value, record, number))
        if len(valued) >= _CANDIDATES * count and len(document.windows) < 20:  # Articles are all looked at.
            break
    chosen, records = defaultdict(list), {}
    for _, record, number in sorted(valued, key=lambda each: -each[0])[:count]:
        chosen[id(record)].append(number)
        records[id(record)] = record
    for key, numbers in chosen.items():
        yield records[key], sorted(numbers)
