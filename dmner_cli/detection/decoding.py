"""The network's scores for each word, to spans of words."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Scores = NDArray[np.float32]

# The flat head scores these tags: O, then B and I for each type in turn.
OUTSIDE = 0
_SURELY_OUTSIDE = 0.999

# For each type, the span head scores a word as a start, as an end, and as the first of 1, 2, ... words.
START, END, PAIRS = 0, 1, 2
MAX_SPAN_WORDS = 24


class WordSpan(NamedTuple):
    first: int
    last: int
    kind: int
    score: float


def begin_tag(kind: int) -> int:
    """The B tag of a type. Its I tag is the next."""
    return 1 + 2 * kind


@cache
def _transitions(tags: int) -> Scores:
    """The cost of going from one tag (row) to another (column): I only continues its own type."""
    costs = np.zeros((tags, tags), np.float32)
    for inside in range(2, tags, 2):
        costs[:, inside] = -np.inf
        costs[inside - 1 : inside + 1, inside] = 0
    return costs


def _viterbi(scores: Scores) -> list[int]:
    costs = _transitions(scores.shape[1])
    best = scores[0] + costs[OUTSIDE]
    previous = []
    for row in scores[1:]:
        options = best[:, None] + costs
        previous.append(options.argmax(0))
        best = options.max(0) + row
    path = [int(best.argmax())]
    for choices in reversed(previous):
        path.append(int(choices[path[-1]]))
    return path[::-1]


def decode_tags(scores: Scores, opens_passage: NDArray[np.bool_]) -> Iterator[WordSpan]:
    """The likeliest well-formed tagging. A span's score is the probability of its least certain tag."""
    scores = scores - scores.max(1, keepdims=True)
    probabilities = np.exp(scores)
    probabilities /= probabilities.sum(1, keepdims=True)
    scores[opens_passage, 2::2] = -np.inf
    doubtful = probabilities[:, OUTSIDE] < _SURELY_OUTSIDE
    tags = np.where(doubtful, scores.argmax(1), OUTSIDE)
    # Each word's best tag is the best tagging too, except in a run of doubtful words that holds a stray I.
    kinds = (tags + 1) // 2
    stray = (tags > OUTSIDE) & (tags % 2 == 0)
    stray[1:] &= kinds[1:] != kinds[:-1]
    if stray.any():
        runs = np.flatnonzero(np.diff(doubtful, prepend=False, append=False)).reshape(-1, 2)
        for run in set(runs[:, 1].searchsorted(np.flatnonzero(stray), "right").tolist()):
            words = slice(*runs[run])
            tags[words] = _viterbi(scores[words])
    path, certainty = tags.tolist(), probabilities[np.arange(len(tags)), tags].tolist()
    for first in np.flatnonzero(tags % 2).tolist():
        end = first + 1
        while end < len(path) and path[end] == path[first] + 1:
            end += 1
        yield WordSpan(first, end - 1, path[first] // 2, min(certainty[first:end]))


def decode_spans(scores: Scores, opens_passage: NDArray[np.bool_]) -> Iterator[WordSpan]:
    """Every span whose start, end and pair all score above one half, with its best type. They may nest."""
    scores = scores.reshape(len(scores), PAIRS + MAX_SPAN_WORDS, -1)
    for first in np.flatnonzero(scores[:, START].max(1) > 0).tolist():
        for last in range(first, min(first + MAX_SPAN_WORDS, len(scores))):
            if last > first and opens_passage[last]:
                break
            parts = scores[first, START], scores[last, END], scores[first, PAIRS + last - first]
            weakest = np.minimum.reduce(parts)
            if weakest.max() > 0:
                yield WordSpan(first, last, int(weakest.argmax()), float(1 / (1 + np.exp(-weakest.max()))))
