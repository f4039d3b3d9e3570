"""Train the subword name encoder to put a concept's names together, and other concepts' names apart."""

import logging
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn import functional

from dmner_cli.errors import DmnerError
from dmner_cli.matching.subwords import SubwordEncoder, name_features
from dmner_cli.records import Entry, Record
from dmner_cli.text.expansions import lookup_names
from dmner_cli.text.names import name_key

log = logging.getLogger(__name__)

Rows = NDArray[np.int64]

_BUCKETS, _DIMENSIONS = 80_000, 128
_TEMPERATURE = 0.06
_BORDER = 0.7
"""The cosine that should part a name's synonyms from all else, so that one threshold can refuse a link."""
_LEARNING_RATE = 0.03
_SEEDS, _NEIGHBOURS = 48, 8
_MENTIONS, _RIVALS, _OWN_NAMES = 96, 8, 3
_MOST_NAMES = 120_000
"""How many of a type's names are searched for hard negatives at a time."""
_REFRESH = 60
_WORDY = re.compile(r"[a-z]{4}")


@dataclass(frozen=True)
class EncoderSettings:
    steps: int = 3000
    seed: int = 0
    base: SubwordEncoder | None = None


class _Names:
    """The features of one type's dictionary names, then of its mentions, with the concept of each."""

    def __init__(
        self, concepts: dict[str, list[str]], mentions: Counter[tuple[str, str]], buckets: int
    ) -> None:
        numbers = {identifier: number for number, identifier in enumerate(concepts)}
        sizes = np.array([len(names) for names in concepts.values()])
        texts = [*chain.from_iterable(concepts.values()), *(text for text, _ in mentions)]
        features = [np.array(name_features(text)) % buckets for text in texts]
        self.features = np.concatenate(features)
        self.edges = np.cumsum([0, *map(len, features)])
        self.sizes, self.firsts = sizes, np.cumsum(sizes) - sizes
        self.entries = int(sizes.sum())
        mentioned = np.array([numbers[identifier] for _, identifier in mentions], np.int64)
        self.concepts = np.concatenate([np.repeat(np.arange(len(sizes)), sizes), mentioned])
        weights = np.sqrt(np.array(list(mentions.values()), float))
        self.mention_shares = weights / max(weights.sum(), 1)
        self.pool, self.pool_vectors, self.age = np.arange(0), torch.empty(0), 0

    def embed(
        self, rows: Rows, table: torch.Tensor, dropout: np.random.Generator | None = None
    ) -> torch.Tensor:
        lengths = self.edges[rows + 1] - self.edges[rows]
        offsets = np.cumsum(lengths) - lengths
        features = self.features[np.repeat(self.edges[rows] - offsets, lengths) + np.arange(lengths.sum())]
        kept = None if dropout is None else torch.from_numpy(dropout.random(len(features)) > 0.1).float()
        sums = functional.embedding_bag(
            torch.from_numpy(features), table, torch.from_numpy(offsets), mode="sum", per_sample_weights=kept
        )
        return functional.normalize(sums, eps=1e-3)

    def synonyms(self, rows: Rows, random: np.random.Generator) -> Rows:
        """For each row a dictionary name of its concept: another, where there is one."""
        first, size = self.firsts[self.concepts[rows]], self.sizes[self.concepts[rows]]
        step = np.where(rows < self.entries, random.integers(1, np.maximum(size, 2)), random.integers(size))
        return np.asarray(first + (rows - first + step) % size)

    @torch.no_grad()
    def batch(self, table: torch.Tensor, random: np.random.Generator) -> tuple[Rows, Rows, Rows]:
        """Anchors, a positive for each, and further negatives: names that the encoder now confuses."""
        if self.age % _REFRESH == 0:
            self.pool = random.permutation(self.entries)[:_MOST_NAMES]
            self.pool_vectors = self.embed(self.pool, table)
        self.age += 1
        mentions = np.arange(0)
        if len(self.mention_shares):
            count = min(_MENTIONS, len(self.mention_shares))
            mentions = self.entries + random.choice(
                len(self.mention_shares), count, False, self.mention_shares
            )
        seeds = np.concatenate([mentions, self.firsts[random.integers(len(self.sizes), size=_SEEDS)]])
        vectors = self.embed(seeds, table)
        found = (vectors @ self.pool_vectors.T).topk(min(6 * _NEIGHBOURS, len(self.pool))).indices
        nearest = self.pool[found.numpy()]
        rivals, positives = [np.arange(0)], []
        for mention, vector, near in zip(mentions, vectors, nearest, strict=False):
            concept = self.concepts[mention]
            rivals.append(near[self.concepts[near] != concept][:_RIVALS])
            # A mention need only come near one of its concept's names.
            own = self.firsts[concept] + np.arange(self.sizes[concept])
            closest = (self.embed(own, table) @ vector).argsort(descending=True)[:_OWN_NAMES]
            positives.append(own[closest[max(0, random.integers(-2, len(closest)))]])
        # One name from each of the nearest concepts, so that they are each other's negatives.
        anchors = np.concatenate(
            [
                near[np.sort(np.unique(self.concepts[near], return_index=True)[1])[:_NEIGHBOURS]]
                for near in nearest[len(mentions) :]
            ]
        )
        return (
            np.concatenate([mentions, anchors]),
            np.concatenate([np.array(positives, np.int64), self.synonyms(anchors, random)]),
            np.concatenate(rivals),
        )


def _loss(names: _Names, table: torch.Tensor, random: np.random.Generator) -> torch.Tensor:
    anchors, positives, rivals = names.batch(table, random)
    rows, count = np.concatenate([anchors, positives, rivals]), len(anchors)
    vectors = names.embed(rows, table, random)
    logits = (vectors[:count] @ vectors.T - _BORDER) / _TEMPERATURE
    positive = logits[:, count:].diagonal()
    ignored = (names.concepts[anchors][:, None] == names.concepts[rows]) | (rows >= names.entries)
    negative = logits.masked_fill(torch.from_numpy(ignored), -1e4).logsumexp(dim=1)
    ranking = functional.softplus(negative - positive)
    border = functional.softplus(-positive) + functional.softplus(negative)
    # Synonyms that share nothing cannot be learnt, and must not drown out those that can.
    losses = torch.log1p((ranking + 0.5 * border) / 4)
    return (losses * torch.from_numpy(np.where(anchors < names.entries, 1.0, 2.0))).mean()


def _gather(entries: Iterable[Entry], records: Iterable[Record], buckets: int) -> list[_Names]:
    concepts: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for entry in entries:
        # Two symbols of one gene are seldom alike, so there is nothing to learn from them.
        if entry.id and (_WORDY.search(entry.name) or entry.id not in concepts[entry.type]):
            concepts[entry.type][entry.id].append(entry.name)
    mentions: dict[str, Counter[tuple[str, str]]] = defaultdict(Counter)
    spellings: dict[str, str] = {}
    for record in records:
        pairs = set()
        for entity, name in zip(record.get("entities", ()), lookup_names(record), strict=True):
            kind, ids = entity.get("type", ""), entity.get("ids", ())
            if len(ids) == 1 and ids[0] in concepts.get(kind, ()) and _WORDY.search(name.lower()):
                pairs.add((kind, spellings.setdefault(name_key(name), name), ids[0]))
        for kind, name, identifier in sorted(pairs):
            mentions[kind][name, identifier] += 1
    if spellings:
        log.info("%d distinct mentions have an ID that the dictionary holds", len(spellings))
    types = []
    for kind, all_concepts in concepts.items():
        log.info("reading the %s names", kind)
        mentioned = {identifier for _, identifier in mentions[kind]}
        useful = {key: names for key, names in all_concepts.items() if len(names) > 1 or key in mentioned}
        if len(useful) > 1:
            types.append(_Names(useful, mentions[kind], buckets))
    return types


class EncoderTraining:
    """Iterate to train, with a report every hundred steps; then take `encoder()`."""

    def __init__(
        self, entries: Iterable[Entry], records: Iterable[Record], settings: EncoderSettings
    ) -> None:
        self._settings = settings
        self._random = np.random.default_rng(settings.seed)
        if settings.base:
            weights = settings.base.table * settings.base.scales[:, None]
        else:
            weights = self._random.standard_normal((_BUCKETS, _DIMENSIONS), np.float32)
        self._table = torch.from_numpy(weights).requires_grad_()
        self._types = _gather(entries, records, len(weights))
        if not self._types:
            raise DmnerError(
                "there is nothing to learn from: no type has two IDs that each have several names; "
                "give a dictionary with IDs and synonyms, or documents whose mentions have its IDs"
            )

    def __iter__(self) -> Iterator[dict[str, float]]:
        steps = self._settings.steps
        optimiser = torch.optim.Adam([self._table], _LEARNING_RATE, betas=(0.9, 0.99), fused=True)
        # Types with many synonyms a concept, or many mentions, have most to teach.
        shares = np.array(
            [
                np.sqrt(names.entries) * np.log(names.sizes.mean() + 0.1) + len(names.mention_shares) / 4
                for names in self._types
            ]
        )
        losses = []
        for step in range(1, steps + 1):
            optimiser.param_groups[0]["lr"] = _LEARNING_RATE * min(step / 20, 1, 2 * (1 - (step - 1) / steps))
            names = self._types[self._random.choice(len(shares), p=shares / shares.sum())]
            loss = _loss(names, self._table, self._random)
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            losses.append(loss.item())
            log.info("step %d of %d", step, steps)
            if step % 100 == 0 or step == steps:
                yield {"step": step, "loss": round(float(np.mean(losses)), 4)}
                losses = []

    def encoder(self) -> SubwordEncoder:
        about = {"seed": self._settings.seed, "steps": self._settings.steps}
        return SubwordEncoder.quantised(self._table.detach().numpy(), about)
