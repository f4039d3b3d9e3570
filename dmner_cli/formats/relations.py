"""A record's relations, and how PubTator, BioC and tables hold them."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from dmner_cli.formats.identifiers import as_curie, identifier_fields
from dmner_cli.formats.losses import Losses
from dmner_cli.records import Entity, Record, Relation, canonical_type

TYPE_ORDER = ("Chemical", "Gene", "Variant", "Disease")
"""Relations have no direction, so their two IDs stand in this order."""
_NOVELTY = {"novel": True, "no": False}
_SCORE = re.compile(r"[01](\.\d+)?|\d(\.\d+)?e-\d+")


def concept_ids(entity: Entity) -> list[str]:
    """What stands for a mention in a relation: its IDs, or else a variant's gene and change."""
    if ids := entity.get("ids"):
        return ids
    gene: object = entity.get("gene")
    return [f"{gene}:{entity['hgvs']}"] if gene and isinstance(gene, str) and entity.get("hgvs") else []


def _is_relation(value: Any) -> bool:
    return (
        isinstance(value, dict)
        and isinstance(value.get("type"), str)
        and isinstance(ids := value.get("ids"), list)
        and len(ids) == 2
        and all(isinstance(each, str) and each for each in ids)
    )


def relations_of(record: Record, losses: Losses | None = None) -> list[Relation]:
    """Those that have a type and two IDs. The key may be another tool's, and hold anything."""
    given: Any = record.get("relations")
    kept = list(filter(_is_relation, given)) if isinstance(given, list) else []
    if losses is not None and given is not None and kept != given:
        losses['"relations"'] += 1
    return kept


def relation_score(relation: Relation) -> float | None:
    value: object = relation.get("score")
    return value if isinstance(value, int | float) and not isinstance(value, bool) else None


def evidence_span(relation: Relation, text: str) -> tuple[int, int] | None:
    span: Any = relation.get("evidence")
    start, end = (span.get("start"), span.get("end")) if isinstance(span, dict) else (None, None)
    return (start, end) if type(start) is int and type(end) is int and 0 <= start < end <= len(text) else None


class CorpusEnds:
    """A corpus writes the ends of a relation as bare as 672, which only the document's mentions explain."""

    def __init__(self, entities: Iterable[Mapping[str, Any]]) -> None:
        self._curies: dict[str, str] = {}
        self._ranks: dict[str, int] = {}
        for entity in entities:
            kind = canonical_type(entity.get("type", ""))
            rank = TYPE_ORDER.index(kind) if kind in TYPE_ORDER else len(TYPE_ORDER)
            for curie in entity.get("ids", ()):
                self._ranks.setdefault(curie, rank)
                # Gene 9606 is meant before taxon 9606, since species are seldom related.
                if (local := curie.partition(":")[2]) not in self._curies or kind in TYPE_ORDER:
                    self._curies[local] = curie
            for form in entity.get("xrefs", ()) if entity.get("ids") else ():
                self._curies.setdefault(form, entity["ids"][0])

    def _curie(self, written: str) -> str:
        if (written := written.strip()) in self._ranks:
            return written
        read = identifier_fields(written, "")["ids"]
        curie: str = read[0] if len(read) == 1 else as_curie(written)
        return curie if curie in self._ranks else self._curies.get(curie, curie)

    def relation(self, kind: str, ends: Sequence[str], notes: Iterable[str] = ()) -> Relation:
        """`notes` may hold a score, and BioRED's word for whether the finding is new."""
        ids = [self._curie(end) for end in ends]
        if all(curie in self._ranks for curie in ids):
            ids.sort(key=lambda curie: (self._ranks[curie], curie))
        relation = Relation(type=kind.strip(), ids=ids)
        for note in (note.strip().lower() for note in notes):
            if note in _NOVELTY:
                relation["novel"] = _NOVELTY[note]
            elif _SCORE.fullmatch(note):
                relation["score"] = float(note)
        return relation


def written_notes(relation: Relation, losses: Losses, held: Sequence[str] = ()) -> dict[str, str]:
    """The novelty and the score, as a corpus writes them. Any field but those and the `held` is a loss."""
    notes = {}
    if isinstance(novel := relation.get("novel"), bool):
        notes["novel"] = "Novel" if novel else "No"
    if (score := relation_score(relation)) is not None:
        notes["score"] = str(score)
    losses.update(f'a relation\'s "{key}"' for key in relation if key not in ("type", "ids", *notes, *held))
    return notes
