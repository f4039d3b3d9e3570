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
from dmner_cli.records import Entry, Record
from dmner_cli.terminology.subwords import SubwordEncoder, name_features
from dmner_cli.text.expansions import lookup_names
from dmner_cli.text.names import WORDY, name_key

log = logging.getLogger(__name__)

Rows = NDArray[np.int64]

_BUCKETS, _DIMENSIONS = 80_000, 128
_TEMPERATURE = 0.06
_BORDER = 0.7
"""The cosine that should part a name's synonyms from all else, so that one threshold can refuse a link."""
_LEARNING_RATE = 0.04
_SEEDS, _NEIGHBOURS = 48, 8
_MENTIONS, _RIVALS, _OWN_NAMES = 224, 6, 2
_MOST_NAMES = 45_000
"""How many of a type's names are searched for hard negatives at a time."""
_REFRESH = 60
_WORDY_OR_CODE = re.compile(r"[a-z]{4}|[A-Za-z]{6}|\d{3}")


@dataclass(frozen=True)
class EncoderSettings:
    steps: int = 3000
    seed: int = 0
    base: SubwordEncoder | None = None


def _roughly_nearest(cosines: torch.Tensor, count: int) -> Rows:
    """The columns of each row's largest values, found among the winners of groups, which is far quicker."""
    size = max(1, cosines.shape[1] // (32 * count))
    groups = cosines[:, : cosines.shape[1] // size * size].unflatten(1, (size, -1))
    best = groups.amax(dim=1).topk(min(count, groups.shape[2])).indices
    within = groups.gather(2, best[:, None].expand(-1, size, -1)).argmax(dim=1)
    return np.asarray(within * groups.shape[2] + best)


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
        nearest = self.pool[_roughly_nearest(vectors @ self.pool_vectors.T, 6 * _NEIGHBOURS)]
        concepts = self.concepts[mentions]
        rivals, positives = [np.arange(0)], []
        own = [self.firsts[concept] + np.arange(self.sizes[concept]) for concept in concepts]
        own_vectors = self.embed(np.concatenate([*own, seeds[:1]]), table).numpy()
        for concept, names, vector, near in zip(concepts, own, vectors.numpy(), nearest, strict=False):
            rivals.append(near[self.concepts[near] != concept][:_RIVALS])
            # A mention need only come near one of its concept's names.
            closest = np.argsort(-own_vectors[: len(names)] @ vector)[:_OWN_NAMES]
            positives.append(names[closest[max(0, int(random.integers(-3, len(closest))))]])
            own_vectors = own_vectors[len(names) :]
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
    losses = (ranking + 0.5 * border) / 4
    return torch.where(torch.from_numpy(anchors < names.entries), torch.log1p(losses), losses).mean()


def _gather(entries: Iterable[Entry], records: Iterable[Record], buckets: int) -> list[_Names]:
    linked: Counter[tuple[str, str, str]] = Counter()
    spellings: dict[str, str] = {}
    for record in records:
        pairs = {
            (entity.get("type", ""), spellings.setdefault(name_key(name), name), entity["ids"][0])
            for entity, name in zip(record.get("entities", ()), lookup_names(record), strict=True)
            # A short form that its document does not define means something else in the next.
            if len(entity.get("ids", ())) == 1 and _WORDY_OR_CODE.search(name)
        }
        linked.update(sorted(pairs))
    concepts: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    listed = set()
    for entry in entries:
        # Two symbols of one gene are seldom alike, so there is nothing to learn from them.
        if entry.id and (WORDY.search(entry.name) or entry.id not in concepts[entry.type]):
            concepts[entry.type][entry.id].append(entry.name)
        if spellings and (spelling := spellings.get(name_key(entry.name))):
            listed.add((entry.type, spelling))
    mentions: dict[str, Counter[tuple[str, str]]] = defaultdict(Counter)
    for (kind, name, identifier), count in linked.most_common():
        # A name that is listed is looked up, and never encoded. Any other learns its commonest concept.
        if (kind, name) not in listed and identifier in concepts.get(kind, ()):
            listed.add((kind, name))
            mentions[kind][name, identifier] = count
    if spellings and not mentions:
        log.warning("no mention is new to the dictionary and has one of its IDs, so only synonyms are learnt")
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
                np.sqrt(names.entries) * np.log(names.sizes.mean() + 0.1) + len(names.mention_shares)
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
