"""The two ways to score a window's words, each with its targets and its loss."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from dmner_cli.detection.decoding import END, MAX_SPAN_WORDS, OUTSIDE, PAIRS, START, begin_tag

NEGATIVE, POSITIVE, IGNORED = 0, 1, 2
Targets = NDArray[np.uint8]
IMPOSSIBLE = -1e4

_PAIR_WIDTH = 128
_PAIR_WEIGHT = 0.1


class Labels(NamedTuple):
    """What is known of a document's words."""

    mentions: Sequence[tuple[slice, int]]
    """The words of each, and the number of its type."""
    unknown: NDArray[np.bool_]
    annotated: NDArray[np.bool_]
    """For each type, whether a word outside its mentions is surely not of it."""


class FlatHead(nn.Module):
    """BIO tags. A word's targets are the tags that its labels allow."""

    def __init__(self, hidden: int, types: int) -> None:
        super().__init__()
        self.tags = nn.Linear(hidden, 1 + 2 * types)

    def forward(self, words: Tensor) -> Tensor:
        scores: Tensor = self.tags(words)
        return scores

    def start_from(self, other: "FlatHead") -> None:
        """Take over a head for the first of these types. The new ones start out unlikely."""
        known = other.tags.out_features
        with torch.no_grad():
            self.tags.weight[:known], self.tags.bias[:known] = other.tags.weight, other.tags.bias
            self.tags.weight[known:], self.tags.bias[known:] = 0, other.tags.bias.min()

    @staticmethod
    def targets(labels: Labels) -> tuple[Targets, int]:
        """Also counts the mentions that cannot be learnt: those that overlap a longer one."""
        allowed = np.empty((len(labels.unknown), 1 + 2 * len(labels.annotated)), np.uint8)
        allowed[:, OUTSIDE] = POSITIVE
        allowed[:, 1:] = ~labels.annotated.repeat(2)
        allowed[labels.unknown] = POSITIVE
        taken = np.zeros(len(allowed), bool)
        lost = 0
        for words, kind in sorted(labels.mentions, key=lambda mention: mention[0].start - mention[0].stop):
            if taken[words].any():
                lost += 1
                allowed[words][~taken[words]] = POSITIVE
                continue
            taken[words] = True
            allowed[words] = NEGATIVE
            allowed[words.start, begin_tag(kind)] = POSITIVE
            allowed[words.start + 1 : words.stop, begin_tag(kind) + 1] = POSITIVE
        return allowed, lost

    @staticmethod
    def loss(scores: Tensor, targets: Tensor, counted: Tensor) -> Tensor:
        """The negative log of the probability of any allowed tag, so a type left open costs nothing."""
        losses = scores.logsumexp(-1) - scores.masked_fill(targets == NEGATIVE, IMPOSSIBLE).logsumexp(-1)
        return mean_where(losses, counted)

    @staticmethod
    def divergence(scores: Tensor, wanted: Tensor) -> Tensor:
        """For each word, the Kullback-Leibler divergence from the wanted scores."""
        wanted = wanted.log_softmax(-1)
        return (wanted.exp() * (wanted - scores.log_softmax(-1))).sum(-1)


class SpanHead(nn.Module):
    """The DMNER paper's nested detector: starts, ends, and a small network over each pair of them."""

    def __init__(self, hidden: int, types: int) -> None:
        super().__init__()
        self.start = nn.Linear(hidden, types)
        self.end = nn.Linear(hidden, types)
        self.as_first = nn.Linear(hidden, _PAIR_WIDTH)
        self.as_last = nn.Linear(hidden, _PAIR_WIDTH, bias=False)
        self.length = nn.Parameter(0.1 * torch.randn(MAX_SPAN_WORDS, _PAIR_WIDTH))
        self.pair = nn.Linear(_PAIR_WIDTH, types)
        for edge in self.start, self.end:
            nn.init.constant_(edge.bias, -3.0)  # Few words are edges.

    def forward(self, words: Tensor) -> Tensor:
        pairs = self.as_first(words)[:, :, None] + _following(self.as_last(words)) + self.length
        parts = self.start(words)[:, :, None], self.end(words)[:, :, None], self.pair(pairs.relu())
        return torch.cat(parts, 2).flatten(2)

    def start_from(self, other: "SpanHead") -> None:
        with torch.no_grad():
            for mine, theirs in zip(self.parameters(), other.parameters(), strict=True):
                mine[: len(theirs)] = theirs

    @staticmethod
    def targets(labels: Labels) -> tuple[Targets, int]:
        """Also counts the mentions that cannot be learnt: those of too many words."""
        length = len(labels.unknown)
        targets = np.zeros((length, PAIRS + MAX_SPAN_WORDS, len(labels.annotated)), np.uint8)
        targets[:, :, ~labels.annotated] = IGNORED
        unknown, learnable = labels.unknown.copy(), []
        for words, kind in labels.mentions:
            if words.stop - words.start > MAX_SPAN_WORDS:
                unknown[words] = True
            else:
                learnable.append((words, kind))
        targets[unknown, :PAIRS] = IGNORED
        # A pair is in doubt if it touches an unknown span, and holds no word that is surely outside.
        inside = unknown.copy()
        for words, _ in learnable:
            inside[words] = True
        outside, doubtful = (np.cumsum([0, *flags.tolist()]) for flags in (~inside, unknown))
        first = np.arange(length)[:, None]
        stop = np.minimum(first + np.arange(1, MAX_SPAN_WORDS + 1), length)
        targets[:, PAIRS:][(outside[stop] == outside[first]) & (doubtful[stop] > doubtful[first])] = IGNORED
        for (
            words,
            kind,
        ) in learnable:  # Last, so that a trusted edge outweighs an unknown span that shares it.
            targets[words.start, [START, PAIRS + words.stop - words.start - 1], kind] = POSITIVE
            targets[words.stop - 1, END, kind] = POSITIVE
        return targets.reshape(length, targets.shape[1] * targets.shape[2]), len(labels.mentions) - len(
            learnable
        )

    @staticmethod
    def loss(scores: Tensor, targets: Tensor, counted: Tensor) -> Tensor:
        """Pairs count only where both edges are true or predicted, as the rest are never decoded."""
        scores, targets = (part.unflatten(2, (PAIRS + MAX_SPAN_WORDS, -1)) for part in (scores, targets))
        true = targets == POSITIVE
        losses = functional.binary_cross_entropy_with_logits(scores, true.float(), reduction="none")
        known = (targets != IGNORED) & counted[:, :, None, None]
        edges = (true | (scores > 0))[:, :, :PAIRS]
        ends = _following(edges[:, :, END] & counted[:, :, None])
        pairs = known[:, :, PAIRS:] & (edges[:, :, START, None] & ends | true[:, :, PAIRS:])
        edge_loss = 2 * scores.shape[-1] * mean_where(losses[:, :, :PAIRS], known[:, :, :PAIRS])
        return edge_loss + _PAIR_WEIGHT * mean_where(losses[:, :, PAIRS:], pairs)

    @staticmethod
    def divergence(scores: Tensor, wanted: Tensor) -> Tensor:
        """A pair weighs as much as its edges are likely."""
        scores, wanted = (part.unflatten(2, (PAIRS + MAX_SPAN_WORDS, -1)) for part in (scores, wanted))
        each = FlatHead.divergence(*(functional.pad(part[..., None], (0, 1)) for part in (scores, wanted)))
        edges = wanted[:, :, :PAIRS].sigmoid()
        pairs = each[:, :, PAIRS:] * edges[:, :, START, None] * _following(edges[:, :, END])
        return each[:, :, :PAIRS].sum((2, 3)) + pairs.sum((2, 3))


HEADS: dict[str, type[FlatHead] | type[SpanHead]] = {"flat": FlatHead, "span": SpanHead}


def mean_where(values: Tensor, counted: Tensor) -> Tensor:
    return (values * counted).sum() / counted.sum().clamp(min=1)


def _following(words: Tensor) -> Tensor:
    """For each word, itself and those after it that a span can reach, padded with zeros."""
    padded = torch.cat([words, words.new_zeros(words.shape[0], MAX_SPAN_WORDS, words.shape[2])], 1)
    reach = torch.arange(MAX_SPAN_WORDS, device=words.device)
    return padded[:, torch.arange(words.shape[1], device=words.device)[:, None] + reach]
