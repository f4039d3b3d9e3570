"""Mine a corpus for the phrases that may be names, so that training need not call them negative."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator

from dmner_cli.records import Record
from dmner_cli.text.passages import stretches
from dmner_cli.text.words import FUNCTION_WORDS, fold, split_words

_LONGEST = 4
_MIN_COUNT = 3
_MIN_COHESION = 0.7
_MIN_LIKENESS = 0.0

Phrase = tuple[str, ...]


def _runs(text: str, start: int, end: int) -> Iterator[list[tuple[int, int, str]]]:
    """The unbroken runs of content words: each word's offsets and its lower-case form."""
    run: list[tuple[int, int, str]] = []
    for first, last in split_words(text, start, end):
        word = fold(text[first:last]).lower()
        if word[:1].isalnum() and not word.isdigit() and word not in FUNCTION_WORDS:
            run.append((first, last, word))
        elif run:
            yield run
            run = []
    if run:
        yield run


def _pieces(word: str) -> set[str]:
    marked = f"<{word}>"
    return {marked[start : start + size] for size in (3, 4, 5) for start in range(len(marked) - size + 1)}


class PhraseMiner:
    """Counts words in a first pass over the corpus (`read`), and marks phrases in a second (`find`).

    A phrase is a recurring run of words that seldom occur apart, or a run of words that are spelled more like
    the words of the corpus's labelled mentions than like the rest of its words.
    """

    def __init__(self, records: Iterable[Record]) -> None:
        counts: Counter[Phrase] = Counter()
        in_mentions: Counter[str] = Counter()
        for record in records:
            text = record["text"]
            for stretch in stretches(record):
                for run in _runs(text, *stretch):
                    words = tuple(word for _, _, word in run)
                    counts.update(
                        words[first : first + size]
                        for size in range(1, _LONGEST + 1)
                        for first in range(len(words) - size + 1)
                    )
            for entity in record.get("entities", ()):
                in_mentions.update(
                    w for run in _runs(text, entity["start"], entity["end"]) for _, _, w in run
                )
        vocabulary = {phrase[0]: count for phrase, count in counts.items() if len(phrase) == 1}
        self._collocations = _collocations(counts, sum(vocabulary.values()))
        self._name_like = _name_like(vocabulary, in_mentions)

    def find(self, record: Record) -> Iterator[tuple[int, int]]:
        for stretch in stretches(record):
            for run in _runs(record["text"], *stretch):
                words = tuple(word for _, _, word in run)
                for first, (start, end, word) in enumerate(run):
                    if word in self._name_like:
                        yield start, end
                    for last in reversed(range(first + 1, min(first + _LONGEST, len(run)))):
                        if words[first : last + 1] in self._collocations:
                            yield start, run[last][1]
                            break


def _collocations(counts: Counter[Phrase], total: int) -> set[Phrase]:
    """Phrases whose normalised pointwise mutual information is high wherever they are cut in two."""

    def cohesion(phrase: Phrase) -> float:
        apart = max(counts[phrase[:cut]] * counts[phrase[cut:]] for cut in range(1, len(phrase)))
        return math.log(counts[phrase] * total / apart) / math.log(total / counts[phrase])

    return {
        phrase
        for phrase, count in counts.items()
        if len(phrase) > 1 and count >= _MIN_COUNT and cohesion(phrase) >= _MIN_COHESION
    }


def _name_like(vocabulary: dict[str, int], in_mentions: Counter[str]) -> set[str]:
    """Naive Bayes over pieces of words, each distinct word counted once and left out of its own score."""
    named = {word for word, count in vocabulary.items() if 4 * in_mentions[word] >= count}
    if not named or len(named) == len(vocabulary):
        return named
    inside = Counter(piece for word in named for piece in _pieces(word))
    anywhere = Counter(piece for word in vocabulary for piece in _pieces(word))
    prior = len(named) / len(vocabulary)

    def likeness(word: str) -> float:
        shares = [(inside[piece] + 2 * prior) / (anywhere[piece] + 1) for piece in sorted(_pieces(word))]
        return sum(math.log(share / prior) for share in shares) / len(shares)

    return named | {word for word in vocabulary.keys() - named if likeness(word) > _MIN_LIKENESS}
