"""A network with what turns text into its input, and its scores into entities."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from dmner_cli.detection.agreement import genes_by_noun, harmonise
from dmner_cli.detection.decoding import Scores, WordSpan, decode_spans, decode_tags
from dmner_cli.detection.edges import extend_to_names, repair_edges
from dmner_cli.detection.inputs import Document, Inputs, TextEncoder
from dmner_cli.detection.spelt_variants import complete_hgvs, complete_variants
from dmner_cli.records import Entity, Record

Head = Literal["flat", "span"]
_SUREST = 0.999  # 1.0 is kept for names that the user listed, which `match` never overrules.
UNTYPED = ""
"""The one type of a model that finds boundaries only."""


def by_word(document: Document, windows: Sequence[Scores]) -> Scores:
    return np.concatenate([rows[at.kept] for rows, at in zip(windows, document.windows, strict=True)])


@dataclass(frozen=True)
class Scheme:
    """What a network's scores mean."""

    head: Head
    types: tuple[str, ...]
    context: bool = True

    def entities(self, document: Document, windows: Sequence[Scores]) -> list[Entity]:
        """Decode the scores of the words seen in each of the document's windows."""
        if not windows:
            return []
        return self.decode(document, by_word(document, windows))

    def decode(self, document: Document, scores: Scores) -> list[Entity]:
        """`scores` has a row for each word."""
        if self.head == "span":
            found = list(decode_spans(scores, document.opens_passage))
        else:
            found = list(decode_tags(scores, document.opens_passage))
            found = self._refined(document, found) if self.context else found
        entities = []
        for first, last, kind, score in found:
            start, end = int(document.starts[first]), int(document.ends[last])
            entity = Entity(start=start, end=end, text=document.given[start:end])
            if self.types[kind] != UNTYPED:
                entity["type"] = self.types[kind]
            entity["score"] = min(round(score, 3), _SUREST)
            entities.append(entity)
        return entities

    def _refined(self, document: Document, found: list[WordSpan]) -> list[WordSpan]:
        found = repair_edges(document, extend_to_names(document, found, self.types))
        if document.version > 1 and "Gene" in self.types:
            found = genes_by_noun(document, found, self.types.index("Gene"))
        found = harmonise(document, found)
        if "Variant" not in self.types:
            return found
        variant = self.types.index("Variant")
        found = complete_variants(document, found, variant)
        return complete_hgvs(document, found, variant) if document.version > 1 else found


@dataclass(frozen=True)
class DetectionModel:
    scheme: Scheme
    encoder: TextEncoder
    network: Callable[[Inputs], Scores]

    def find(self, record: Record) -> list[Entity]:
        # One window a call: with int8, a batch would make a result depend on its neighbours.
        document = self.encoder.encode(record)
        scores = [self.network(self.encoder.inputs(document, window)) for window in document.windows]
        return self.scheme.entities(document, scores)
