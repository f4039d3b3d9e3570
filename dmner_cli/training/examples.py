"""Records to windows with targets, and those to padded batches."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from dmner_cli.detection.inputs import PATTERN_COLUMNS, Document, Inputs, TextEncoder
from dmner_cli.detection.model import UNTYPED, Scheme
from dmner_cli.parallel import map_in_forks
from dmner_cli.records import OTHER, Record
from dmner_cli.training import soft_tags
from dmner_cli.training.heads import HEADS, Labels, Targets

_BATCHES_SORTED_TOGETHER = 32

OFF_EDGE = "start or end inside a word"
TOO_COMPLEX = {"flat": "overlap a longer mention (--head span learns those)", "span": "have too many words"}


class Example(NamedTuple):
    inputs: Inputs
    kept: slice
    targets: Targets
    convention: int
    soft_tags: NDArray[np.uint8] | None = None

    @property
    def may_hold_variant(self) -> bool:
        return bool(self.inputs.features[:, PATTERN_COLUMNS].any())


class Batch(NamedTuple):
    pieces: Tensor
    features: Tensor
    words: Tensor
    mask: Tensor
    conventions: Tensor
    targets: Tensor
    counted: Tensor
    """Whether each word's loss counts: not padding, and not a margin."""
    soft_tags: Tensor
    """Has no columns unless some example has soft tags."""

    @property
    def inputs(self) -> tuple[Tensor, ...]:
        return self[:5]


def make_examples(
    records: Sequence[Record], text: TextEncoder, scheme: Scheme, convention: int, lost: Counter[str]
) -> list[Example]:
    """Counts in `lost`, by reason, the mentions that cannot be learnt. Wholly unknown windows are skipped."""

    def prepare(record: Record) -> tuple[list[Example], Counter[str]]:
        own = Counter[str]()
        return list(_windows(record, text, scheme, convention, own)), own

    made = map_in_forks(prepare, records)
    for _, own in made:
        lost.update(own)
    return list(chain.from_iterable(examples for examples, _ in made))


def _windows(
    record: Record, text: TextEncoder, scheme: Scheme, convention: int, lost: Counter[str]
) -> Iterator[Example]:
    document = text.encode(record)
    labels = _labels(record, document, scheme, lost)
    targets, too_complex = HEADS[scheme.head].targets(labels)
    soft = soft_tags.unpacked(record, scheme, len(targets))
    teaches = ~labels.unknown
    for words, _ in labels.mentions:
        teaches[words] = True
    lost[TOO_COMPLEX[scheme.head]] += too_complex
    for window in document.windows:
        if teaches[window.tagged].any():
            own = None if soft is None else soft[window.seen]
            yield Example(text.inputs(document, window), window.kept, targets[window.seen], convention, own)


def _labels(record: Record, document: Document, scheme: Scheme, lost: Counter[str]) -> Labels:
    untyped = scheme.types == (UNTYPED,)
    unknown = np.zeros(len(document.starts), bool)
    for span in record.get("unknown", ()):
        unknown[document.words_in(span["start"], span["end"])] = True
    mentions = {}
    for entity in record.get("entities", ()):
        if entity.get("type") == OTHER:
            continue
        words = document.words_in(entity["start"], entity["end"])
        if not untyped and entity.get("type") not in scheme.types:
            lost["are of a type that the teacher lacks"] += 1
            unknown[words] = True
        elif (
            words.start < words.stop
            and document.starts[words.start] >= entity["start"]
            and document.ends[words.stop - 1] <= entity["end"]
        ):
            kind = 0 if untyped else scheme.types.index(entity["type"])
            mentions[words.start, words.stop, kind] = words, kind
        else:
            lost[OFF_EDGE] += 1
            unknown[words] = True
    # A record without `entities` is raw text, where an empty list says that it has no mention.
    annotated = record.get("annotated_types", scheme.types) if "entities" in record else ()
    is_annotated = [bool(annotated) if untyped else kind in annotated for kind in scheme.types]
    return Labels(list(mentions.values()), unknown, np.array(is_annotated, bool))


def shuffled_batches(
    examples: Sequence[Example], weights: Sequence[float], size: int, seed: Sequence[int]
) -> Iterator[list[Example]]:
    """Batches of similar lengths, epoch after epoch. An example comes `weight` times in an epoch."""
    rng = np.random.default_rng(seed)
    lengths = np.array([len(example.inputs.pieces) for example in examples])
    while True:
        repeats = np.floor(np.add(weights, rng.random(len(examples)))).astype(int)
        order = rng.permutation(np.repeat(np.arange(len(examples)), repeats))
        batches = []
        for at in range(0, len(order), size * _BATCHES_SORTED_TOGETHER):
            pool = order[at : at + size * _BATCHES_SORTED_TOGETHER]
            pool = pool[np.argsort(lengths[pool], kind="stable")]
            batches += np.array_split(pool, -(-len(pool) // size))
        for number in rng.permutation(len(batches)):
            yield [examples[index] for index in batches[number].tolist()]


def collate(examples: Sequence[Example], device: str) -> Batch:
    first = examples[0]
    by_piece = len(examples), max(len(example.inputs.pieces) for example in examples)
    by_word = len(examples), max(len(example.inputs.words) for example in examples)
    pieces, mask, words = (
        np.zeros(by_piece, np.int64),
        np.zeros(by_piece, np.int64),
        np.zeros(by_word, np.int64),
    )
    features = np.zeros((*by_piece, first.inputs.features.shape[1]), bool)
    targets, counted = np.zeros((*by_word, first.targets.shape[1]), np.uint8), np.zeros(by_word, bool)
    soft = np.zeros_like(targets if any(one.soft_tags is not None for one in examples) else targets[:, :, :0])
    for row, (inputs, kept, wanted, _, own) in enumerate(examples):
        if own is not None:
            soft[row, : len(own)] = own
        length = len(inputs.pieces)
        pieces[row, :length], features[row, :length], mask[row, :length] = inputs.pieces, inputs.features, 1
        words[row, : len(wanted)], targets[row, : len(wanted)], counted[row, kept] = (
            inputs.words,
            wanted,
            True,
        )
    conventions = np.array([example.convention for example in examples])
    arrays = pieces, features, words, mask, conventions, targets, counted, soft
    batch = Batch(*(torch.from_numpy(array).to(device) for array in arrays))
    return batch._replace(features=batch.features.float())
