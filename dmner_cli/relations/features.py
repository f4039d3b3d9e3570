"""The numbers that describe each pair of concepts in an excerpt."""

import numpy as np
from numpy.typing import NDArray

from dmner_cli.relations import hashing
from dmner_cli.relations.excerpts import Excerpt
from dmner_cli.relations.scheme import ALLOWED, PAIR_NUMBERS, PAIRS

Floats = NDArray[np.float32]

_FAR = 200


def chances(logits: Floats, pair_kinds: NDArray[np.intp]) -> Floats:
    """The probability of each label, among those that the kinds of the two concepts allow."""
    odds = np.exp(logits - logits.max(-1, keepdims=True)) * ALLOWED[pair_kinds] + 1e-9
    return np.asarray(odds / odds.sum(-1, keepdims=True), np.float32)


class Candidates:
    """An excerpt's pairs, of which it must have some, and all about them that needs no weights."""

    def __init__(self, excerpt: Excerpt) -> None:
        concepts = excerpt.concepts
        self.excerpt = excerpt
        self.one, self.other = np.array(excerpt.pairs).T
        self.kinds = np.array([PAIR_NUMBERS[concepts[a].kind + concepts[b].kind] for a, b in excerpt.pairs])
        self.statements = excerpt.statements
        self.owners = np.array([excerpt.pair_numbers[each[:2]] for each in self.statements], np.intp)
        """The pair of each statement."""
        words = hashing.stems(excerpt)
        self.pair_rows = hashing.pair_rows(excerpt, self.kinds, words)
        self.statement_rows = hashing.statement_rows(excerpt, self.statements, words)
        letters = np.array([ord(concept.kind) for concept in concepts])
        self._alike = letters[:, None] == letters
        self._layout = self._lay_out()
        self._said = self._summarise_statements()
        self._siblings = np.zeros(self._alike.shape, np.float32)
        for one, other in excerpt.siblings:
            self._siblings[one, other] = self._siblings[other, one] = 1

    def _describe_concepts(self, held: Floats) -> Floats:
        """`held` counts each concept's mentions in each sentence."""
        concepts, last = self.excerpt.concepts, len(self.excerpt.sentences) - 1
        words = [set(max(concept.names, key=len).split()) for concept in concepts]
        broader = np.array([[own < others for others in words] for own in words]) & self._alike
        counts = held.sum(1)
        rivals = self._alike * counts
        own = [
            (
                concept.sentences[0] / (last or 1),
                concept.sentences[-1] / (last or 1),
                len(concept.names) > 1,
                min(map(len, concept.names)) < 6,
                min(len(name), 4) / 4,
            )
            for concept, name in zip(concepts, words, strict=True)
        ]
        columns = [
            np.log(counts),
            counts == 1,
            counts / rivals.sum(1),
            counts / rivals.max(1),
            np.log1p((rivals > counts[:, None]).sum(1)),
            np.log(self._alike.sum(1)),
            (held > 0).mean(1),
            held[:, 0] > 0,
            (self._alike @ held[:, 0]) > 0,
            held[:, -1] > 0,
            held[:, -3:].any(1),
            held[:, (last + 1) // 2 :].sum(1) / counts,
            broader.any(1),
            broader.any(0),
        ]
        return np.hstack([np.array(columns, np.float32).T, np.array(own, np.float32)])

    def _lay_out(self) -> Floats:
        """Where the two concepts stand, and how much of the excerpt is about each."""
        concepts, count = self.excerpt.concepts, len(self.excerpt.sentences)
        sizes = [len(concept.places) for concept in concepts]
        starts = np.cumsum([0, *sizes[:-1]])
        places = np.array([place for concept in concepts for place in concept.places])
        sentences = np.array([number for concept in concepts for number in concept.sentences])
        held = np.zeros((len(concepts), count), np.float32)
        np.add.at(held, (np.repeat(np.arange(len(concepts)), sizes), sentences), 1)

        def least_gap(values: NDArray[np.intp]) -> NDArray[np.intp]:
            gaps = np.minimum.reduceat(np.abs(values[:, None] - values), starts)
            return np.asarray(np.minimum.reduceat(gaps, starts, 1)[self.one, self.other])

        one, other = held[self.one] > 0, held[self.other] > 0
        both, apart = one & other, least_gap(sentences)
        shared = both.sum(1)
        columns = [
            np.log1p(least_gap(places).clip(max=_FAR)),
            np.log1p(apart),
            apart == 0,
            np.log1p(shared),
            shared / one.sum(1),
            shared / other.sum(1),
            both[:, 0],
            both[:, -1],
            both[:, -3:].any(1),
            np.log1p((one[:, 1:] & other[:, :-1]).sum(1) + (one[:, :-1] & other[:, 1:]).sum(1)),
        ]
        overall = np.array([np.log(count), count == 1, count <= 3, np.log(len(concepts))])
        each = self._describe_concepts(held)
        parts = [
            np.eye(len(PAIRS))[self.kinds],
            np.array(columns).T,
            np.broadcast_to(overall, (len(one), len(overall))),
            each[self.one],
            each[self.other],
            np.minimum(each[self.one, :12], each[self.other, :12]),
        ]
        return np.hstack(parts, dtype=np.float32)

    def _by_pair(self, reduce: np.ufunc, values: Floats) -> Floats:
        """From a row for each statement to one for each pair, which is nil where there is no statement."""
        width = values.shape[1]
        result = np.zeros(len(self.kinds) * width, np.float32)
        reduce.at(result, (self.owners[:, None] * width + np.arange(width)).ravel(), values.ravel())
        return result.reshape(-1, width)

    def _summarise_statements(self) -> Floats:
        asks = self.excerpt.questions
        facts = [
            (
                reading.sign > 0,
                reading.sign < 0,
                reading.sign > 0 and reading.plain,
                reading.sign < 0 and reading.plain,
                reading.sign > 0 and reading.reversed,
                reading.sign < 0 and reading.reversed,
                reading.plain and "a" in reading.link,
                "b" in reading.link,
                reading.attached,
                reading.listed,
                reading.denied,
                reading.crossed,
                asks[sentence],
                reading.asserts and not asks[sentence],
            )
            for *_, sentence, reading in self.statements
        ]
        return np.log1p(self._by_pair(np.add, np.array(facts, np.float32).reshape(-1, 14)))

    def _compare(self, strengths: Floats) -> Floats:
        """Set each pair's strengths beside those of its rivals, and of the pairs that imply it."""
        a, b = self.one, self.other
        tables = np.zeros((len(strengths), *self._alike.shape), np.float32)
        tables[:, a, b] = tables[:, b, a] = strengths
        through, lent, best = tables @ tables, self._siblings @ tables, tables.max(1)
        return np.vstack(
            [
                strengths - (tables[:, :, a] * self._alike[:, b]).max(1),
                strengths - (tables[:, :, b] * self._alike[:, a]).max(1),
                best[:, a],
                best[:, b],
                np.log1p(np.vstack([through[:, a, b], lent[:, a, b], lent[:, b, a]])),
            ]
        )

    def describe(self, stated: Floats, expected: Floats) -> Floats:
        """A row for each pair, given the labels' chances by each statement's words and by each pair's."""
        related = 1 - stated[:, :1]
        values = np.hstack([related, stated[:, 1:]])
        best = self._by_pair(np.maximum, values)
        total = self._by_pair(np.add, np.hstack([values[:, :4], np.ones_like(related)]))
        strengths = np.array([best[:, 0], best[:, 2], best[:, 3], 1 - expected[:, 0], expected[:, 2]])
        parts = [
            self._layout,
            self._said,
            best,
            np.log1p(total[:, :4]),
            total[:, :4] / total[:, 4:].clip(1),
            np.log(expected[:, :4] + 0.01),
            expected[:, 4:],
            self._compare(strengths).T,
        ]
        return np.hstack(parts, dtype=np.float32)
