"""Words as rows of a table of weights: those of each statement, and those that go with each concept."""

from collections.abc import Sequence
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from dmner_cli.caching import recent
from dmner_cli.relations.excerpts import MARGIN, Concept, Excerpt, Statement

Rows = NDArray[np.int32]
_Hashes = NDArray[np.uint64]

BITS = 18
_MIX = np.uint64(0x9E3779B97F4A7C15)
_INNER = 7
_STEM = 6
_NEIGHBOURS = 40
_NAME_WORDS = 8
_SHAPES = 10
_INWARD, _OUTWARD = np.arange(1, _INNER + 1), np.arange(1, MARGIN + 1)
_REGIONS = np.repeat([1, 2, 3], [2 * _INNER, MARGIN, MARGIN]).astype(np.uint64) << np.uint64(32)
_BESIDE = [0, 1, _INNER, _INNER + 1, *(2 * _INNER + n for n in (0, 1, MARGIN, MARGIN + 1))]
_SLOTS = np.arange(4, 4 + len(_BESIDE), dtype=np.uint64) << np.uint64(32)


@recent(1 << 16)
def _hash(text: str) -> int:
    return crc32(text.encode(errors="replace"))


@recent(1 << 16)
def _stem(word: str) -> int:
    return _hash("0" if word.isdecimal() else word[:_STEM])


def _rows(hashes: _Hashes, salt: _Hashes | int) -> Rows:
    """Row 0, which has no weight, stands for no word."""
    mixed = (hashes * _MIX + np.asarray(salt, np.uint64)) * _MIX
    return np.where(hashes, mixed >> np.uint64(64 - BITS), 0).astype(np.int32)


def stems(excerpt: Excerpt) -> list[int]:
    return list(map(_stem, excerpt.words))


def _shape(roles: str, statement: Statement, asks: bool) -> list[int]:
    _, _, first, second, _, reading = statement
    kinds, between = roles[first] + roles[second], roles[first + 1 : second]
    link = reading.link.replace("x", "").replace("v", "")
    sense = f"{reading.sign} {reading.plain} {reading.denied}"
    passed = min(between.count(kinds[0]), 2), min(between.count(kinds[1]), 2)
    return [
        _hash(f"{kinds} {reading.reversed}"),
        _hash(f"reversed {reading.reversed}"),
        _hash(sense),
        _hash(f"{kinds} {sense}"),
        _hash(f"{kinds} {reading.sign} {reading.reversed} {len(between).bit_length()}"),
        _hash(f"{kinds} link {link[-6:]} {reading.sign}"),
        _hash(f"link {link[-3:]} {reading.sign}"),
        _hash(f"{kinds} {passed} {reading.crossed} {reading.listed}"),
        _hash(f"{kinds} {roles[first - 2 : first]} {between[:2]} {between[-2:]}"),
        _hash(f"{kinds} asks {asks} {reading.listed}"),
    ]


def statement_rows(excerpt: Excerpt, statements: Sequence[Statement], words: list[int]) -> Rows:
    """The words between the two mentions and on either side, alone and with the kinds of the two."""
    ids = np.array(words, np.uint64)
    places = np.array([statement[2:4] for statement in statements], np.intp).reshape(-1, 2)
    first, second = places[:, :1], places[:, 1:]
    shapes = np.array(
        [_shape(excerpt.roles, each, excerpt.questions[each.sentence]) for each in statements], np.uint64
    ).reshape(-1, _SHAPES)
    inner = np.hstack([first + _INWARD, second - _INWARD])
    present = np.hstack([inner[:, :_INNER] < second, inner[:, _INNER:] > first + _INNER])
    around = ids.take(np.hstack([inner, first - _OUTWARD, second + _OUTWARD]), mode="clip")
    beside = around[:, _BESIDE] + _SLOTS
    twins = (around[:, : 2 * _INNER] * _MIX + ids.take(inner - 1, mode="clip")) * present
    around[:, : 2 * _INNER] *= present
    bag = np.where(around, around + _REGIONS, np.uint64(0))
    # A verb means the opposite after a knockdown, so it has other weights there.
    kinds, reversal = shapes[:, :1], shapes[:, 1:2]
    return np.hstack(
        [_rows(np.hstack([bag, beside]), kinds), _rows(np.hstack([bag, twins]), reversal), _rows(shapes, 0)]
    )


def _concept_hashes(concept: Concept, words: list[int]) -> list[int]:
    name = next(iter(concept.names))
    parts = [concept.id, name[-4:], *name.replace("-", " ").split()[2 - _NAME_WORDS :]]
    near: dict[int, None] = {}
    for place in concept.places:
        farther, before, _, after, beyond = words[place - 2 : place + 3]
        near[before + (1 << 32)] = near[after + (2 << 32)] = None
        near[farther + (3 << 32)] = near[beyond + (4 << 32)] = None
        near[farther * 31 + before + (1 << 40)] = near[after * 31 + beyond + (2 << 40)] = None
    hashes = [*map(_hash, parts), *near][: _NAME_WORDS + _NEIGHBOURS]
    return [*hashes, *[0] * (_NAME_WORDS + _NEIGHBOURS - len(hashes))]


def pair_rows(excerpt: Excerpt, pair_kinds: NDArray[np.intp], words: list[int]) -> Rows:
    """What is said of each of two concepts anywhere, their names, and the two IDs together."""
    hashes = np.array([_concept_hashes(concept, words) for concept in excerpt.concepts], np.uint64)
    one, other = hashes[np.array(excerpt.pairs).T]
    kinds = pair_kinds.astype(np.uint64)[:, None] + np.uint64(1)
    both = np.hstack([one[:, :1] * other[:, :1], kinds])
    return np.hstack([_rows(one, kinds * _MIX), _rows(other, kinds * _MIX * _MIX), _rows(both, 0)])
