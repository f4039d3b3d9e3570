"""Records to the network's input. Training and detection share this one path."""

import re
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, compress, count, pairwise
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from dmner_cli.caching import recent
from dmner_cli.detection import lexicon as marks
from dmner_cli.detection.joined_words import find_cuts
from dmner_cli.detection.lexicon import FEATURES_PER_TYPE, Lexicon, hash_word
from dmner_cli.detection.shapes import SHAPE_FEATURES, shape
from dmner_cli.records import Record
from dmner_cli.text.abbreviations import Definition, find_definitions
from dmner_cli.text.lookalikes import fold_lookalikes
from dmner_cli.text.passages import stretches
from dmner_cli.text.sentences import split_sentences
from dmner_cli.text.variants import VARIANT_KINDS, find_variant_patterns
from dmner_cli.text.words import cut_words, fold

# The columns of a word's features: its shape, its place in a variant pattern, whether it is a short form,
# and then the lexicon's, a type at a time, so that a new type only adds columns.
_PATTERN_START = SHAPE_FEATURES
PATTERN_COLUMNS = slice(_PATTERN_START + 1, _PATTERN_START + 1 + VARIANT_KINDS)
_SHORT_FORM = PATTERN_COLUMNS.stop
LEXICON_COLUMN = _SHORT_FORM + 1

FORMAT_VERSION = 2
"""Of model folders. Version 1 neither folds look-alike characters nor cuts words, and is still read so."""

MARGIN = 32
"""The word pieces of context on each side of a cut through a sentence."""
_WORD_CHARACTERS = 60
_WORD_PIECES = 12
_STOP_AFTER_NUMBER = re.compile(r"\.(?<=\d\.)\s")
_IN_NO_NAME = (1,)


class Window(NamedTuple):
    """The network reads the words `seen`, and tags those `tagged`. Each word is tagged in one window."""

    seen: slice
    tagged: slice

    @property
    def kept(self) -> slice:
        """The tagged words, counted from the first that is seen."""
        return slice(self.tagged.start - self.seen.start, self.tagged.stop - self.seen.start)


class Inputs(NamedTuple):
    pieces: NDArray[np.int64]
    features: NDArray[np.bool_]
    words: NDArray[np.int64]
    """The position of each word's first piece."""


@dataclass(frozen=True)
class Document:
    """A text as words. Arrays have a row a word, except that word i has `pieces[edges[i]:edges[i+1]]`."""

    text: str
    """As the model reads it, which is as long as `given`."""
    given: str
    words: list[str]
    starts: NDArray[np.int64]
    ends: NDArray[np.int64]
    opens_passage: NDArray[np.bool_]
    features: NDArray[np.bool_]
    pieces: NDArray[np.int64]
    edges: NDArray[np.int64]
    windows: list[Window]
    definitions: list[Definition]
    lexicon_types: tuple[str, ...]
    version: int

    def listed_name(self, word: int, kind: str) -> slice | None:
        """The words of the longest name of this type in the lexicon, if one of several words holds `word`."""
        if kind not in self.lexicon_types:
            return None
        column = LEXICON_COLUMN + FEATURES_PER_TYPE * self.lexicon_types.index(kind) + marks.LONGEST
        places = self.features[:, column : column + marks.LONGEST]
        if not places[word, marks.FIRST :].any():
            return None
        first = last = word
        while not places[first, marks.FIRST]:
            first -= 1
        while last == first or not places[last, marks.LAST]:
            last += 1
        return slice(first, last + 1)

    def words_in(self, start: int, end: int) -> slice:
        """The words that overlap a span of the text."""
        return slice(int(self.ends.searchsorted(start, "right")), int(self.starts.searchsorted(end)))


class _Word(NamedTuple):
    pieces: bytes
    """Packed as int64, since bytes are joined faster than lists."""
    piece_count: int
    shape: bytes
    hashes: tuple[int, ...]
    cuts: tuple[int, ...]


class TextEncoder:
    def __init__(
        self,
        tokenizer: Tokenizer,
        lexicon: Lexicon,
        window: int,
        question: str = "",
        *,
        short_forms: Mapping[str, str] | None = None,
        version: int = FORMAT_VERSION,
    ) -> None:
        """`short_forms` gives the type that each usually has, for the texts that do not define it."""
        tokenizer.no_truncation()
        tokenizer.no_padding()
        self.tokenizer = tokenizer
        self.lexicon = lexicon
        self.window = window
        self.question = question
        self.version = version
        self.short_forms = short_forms or {}
        numbers = {kind: number for number, kind in enumerate(lexicon.types)}
        self._usual = {word: numbers[kind] for word, kind in self.short_forms.items() if kind in numbers}
        self.feature_count = LEXICON_COLUMN + FEATURES_PER_TYPE * len(lexicon.types)
        framed = tokenizer.encode(question, "a") if question else tokenizer.encode("a")
        text_at = [at for at, part in enumerate(framed.sequence_ids) if part == bool(question)]
        self._before = np.array(framed.ids[: text_at[0]], np.int64)
        self._after = np.array(framed.ids[text_at[-1] + 1 :], np.int64)
        self._describe = recent(1 << 16)(self._describe_word)

    def _describe_word(self, word: str, spaced: bool) -> _Word:
        plain = fold(word).strip() or "?"
        # A word never holds punctuation and letters together, so none is read as a token like "[SEP]".
        pieces = self.tokenizer.encode(" " * spaced + plain, add_special_tokens=False).ids
        pieces = (pieces or self.tokenizer.encode("?", add_special_tokens=False).ids)[:_WORD_PIECES]
        return _Word(
            array("q", pieces).tobytes(),
            len(pieces),
            bytes(shape(plain, spaced=spaced)),
            hash_word(word),
            find_cuts(word, self.lexicon.types_of) if self.version > 1 else (),
        )

    def encode(self, record: Record) -> Document:
        text = fold_lookalikes(record["text"]) if self.version > 1 else record["text"]
        words: list[str] = []
        starts: list[int] = []
        ends: list[int] = []
        passages, sentences = [], []
        for stretch in stretches(record):
            passages.append(stretch[0])
            more_words, more_starts, more_ends = cut_words(text, *stretch)
            words += more_words
            starts += more_starts
            ends += more_ends
            sentences += [start for start, _ in split_sentences(text, *stretch)]
        described = [
            self._describe(word[:_WORD_CHARACTERS], not start or text[start - 1].isspace())
            for word, start in zip(words, starts, strict=True)
        ]
        joined = self._cut_joined(words, starts, ends, described)
        passages, sentences = ([bisect_left(starts, at) for at in each] for each in (passages, sentences))
        pieces, piece_counts, shapes, hashes, _ = zip(*described, strict=True) if words else ((),) * 5
        opens_passage = np.zeros(len(words) + 1, bool)
        opens_passage[passages] = True
        edges = list(accumulate(piece_counts, initial=0))
        document = Document(
            text=text,
            given=record["text"],
            words=words,
            starts=np.array(starts, np.int64),
            ends=np.array(ends, np.int64),
            opens_passage=opens_passage[:-1],
            features=np.zeros((len(words), self.feature_count), bool),
            pieces=np.frombuffer(bytearray().join(pieces), np.int64),
            edges=np.array(edges, np.int64),
            windows=list(_pack(edges, [*sentences, len(words)], self.window)),
            definitions=find_definitions(text),
            lexicon_types=self.lexicon.types,
            version=self.version,
        )
        if words:
            document.features[:, :SHAPE_FEATURES] = np.frombuffer(b"".join(shapes), bool).reshape(
                len(words), -1
            )
            _mark_variants(document, joined)
            self._mark_names(document, list(hashes))
        return document

    def _cut_joined(
        self, words: list[str], starts: list[int], ends: list[int], described: list[_Word]
    ) -> list[tuple[int, int]]:
        """Replace each word that has cuts by its parts, in place, and return the parts' offsets."""
        joined = list(compress(count(), map(itemgetter(-1), described)))
        if not joined:
            return []
        columns: tuple[list[Any], ...] = words, starts, ends, described
        rows = list(zip(*columns, strict=True))
        cut: list[tuple[Any, ...]] = []
        parts, done = [], 0
        for at in joined:
            cut += rows[done:at]
            done, word, start = at + 1, words[at], starts[at]
            for first, stop in pairwise((0, *described[at].cuts, len(word))):
                spaced = not first and bool(described[at].shape[-1])
                parts.append((start + first, start + stop))
                cut.append((word[first:stop], *parts[-1], self._describe(word[first:stop], spaced)))
        for column, values in zip(columns, zip(*cut, *rows[done:], strict=True), strict=True):
            column[:] = values
        return parts

    def _mark_names(self, document: Document, hashes: list[tuple[int, ...]]) -> None:
        features = document.features
        if self.version > 1:  # The lexicon ignores punctuation, but item "5. FU" of a list is not 5-FU.
            for stop in _STOP_AFTER_NUMBER.finditer(document.text):
                hashes[document.ends.searchsorted(stop.start(), "right")] = _IN_NO_NAME
        names = self.lexicon.features(hashes)
        for at in compress(count(), map(self._usual.__contains__, document.words)) if self._usual else ():
            names[at, self._usual[document.words[at]], marks.STANDS_FOR] = True
        long_forms = {document.text[slice(*short)]: long for short, long in document.definitions}
        stands_for = {}
        for short_form, long in long_forms.items():
            last_word = names[document.words_in(*long).stop - 1]
            stands_for[short_form] = (
                last_word[:, marks.LONGEST + marks.WHOLE] | last_word[:, marks.LONGEST + marks.LAST]
            )
        for short_form, short in occurrences(document, list(long_forms)):
            features[short, _SHORT_FORM] = True
            names[short, :, marks.STANDS_FOR] = stands_for[short_form]
        features[:, LEXICON_COLUMN:] = names.reshape(len(features), -1)

    def inputs(self, document: Document, window: Window) -> Inputs:
        """One window's word pieces, each with the features of its word."""
        edges = document.edges[window.seen.start : window.seen.stop + 1]
        pieces = np.concatenate([self._before, document.pieces[edges[0] : edges[-1]], self._after])
        features = np.zeros((len(pieces), self.feature_count), bool)
        features[len(self._before) : len(pieces) - len(self._after)] = document.features[window.seen].repeat(
            edges[1:] - edges[:-1], axis=0
        )
        return Inputs(pieces, features, edges[:-1] - edges[0] + len(self._before))


def _mark_variants(document: Document, parts: Sequence[tuple[int, int]]) -> None:
    """The `parts` of cut words are searched apart, since a pattern starts only where a word did."""
    for offset, stop in (0, len(document.text)), *parts:
        for start, end, kind in find_variant_patterns(document.text[offset:stop]):
            inside = document.words_in(offset + start, offset + end)
            document.features[inside.start, _PATTERN_START] = True
            document.features[inside, PATTERN_COLUMNS.start + kind] = True


def occurrences(document: Document, strings: Sequence[str]) -> Iterator[tuple[str, slice]]:
    """Each of the strings that stands as whole words within a passage, and those words, in linear time."""
    wanted = set(strings)
    lengths: dict[str, list[int]] = {}
    for string in sorted(wanted, key=len, reverse=True):
        for word in cut_words(string, 0, len(string))[0][:1]:
            if len(string) not in lengths.setdefault(word, [])[-1:]:
                lengths[word].append(len(string))
    if not lengths:
        return
    text, words, ends = document.text, document.words, document.ends.tolist()
    for first in compress(count(), map(lengths.__contains__, words)):
        start = ends[first] - len(words[first])
        for length in lengths[words[first]]:
            if (string := text[start : start + length]) in wanted:
                last = bisect_left(ends, start + length, first, len(ends) - 1)
                if ends[last] == start + length and (
                    last == first or not document.opens_passage[first + 1 : last + 1].any()
                ):
                    yield string, slice(first, last + 1)


def _pack(edges: list[int], sentences: list[int], size: int) -> Iterator[Window]:
    """Fill windows of `size` pieces with whole sentences. Only a longer sentence is cut, with margins."""
    first = 0
    for start, stop in pairwise(sentences):
        if edges[stop] - edges[first] > size and start > first:
            yield Window(slice(first, start), slice(first, start))
            first = start
        if edges[stop] - edges[first] > size + 2 * MARGIN:
            while first < stop:
                cut = max(first + 1, bisect_right(edges, edges[first] + size, first, stop + 1) - 1)
                left = bisect_left(edges, edges[first] - MARGIN, start, first)
                right = bisect_right(edges, edges[cut] + MARGIN, cut, stop + 1) - 1
                yield Window(slice(left, right), slice(first, cut))
                first = cut
    if first < sentences[-1]:
        yield Window(slice(first, sentences[-1]), slice(first, sentences[-1]))
