"""What the teachers are known to get wrong, and would otherwise pass on."""

import re
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from dmner_cli.detection.inputs import PATTERN_COLUMNS, Document, TextEncoder
from dmner_cli.records import OTHER, Entity, in_order
from recipes.detectors.grammar import word_lists

_PANEL = r"(?:S|EV)?\d{1,2}[A-Za-z]?\b"
_LABEL = re.compile(
    rf"\b(?:Fig(?:ure)?s?|Tables?|Videos?|Movies?)\b\.?"
    rf"(?: ?{_PANEL}(?:(?:, ?| and |[–-])(?:{_PANEL}|[A-Z]\b))*)?"
    r"|\b[Cc]at(?:alog(?:ue)?)?\.? ?(?:[Nn]o\b\.?|number|#):? ?[\w-]+|# ?[\w-]*\d{3}[\w-]*"
    r"|(?:5['′]-? ?)?\b(?i:[ACGT]{14,})\b(?: ?-?3['′])?|\b[EP]\d{1,2}\.5\b|\bPLoS\b(?: \w+)?"
)
_ACCESSION = re.compile(r"[A-Z]{1,2}_?\d{5,}")  # But drugs have such codes too.
_SURE = 0.97
_NAMELESS = "supplier", "test", "software", "technique", "medium", "serum", "scale"
_STRAINS = "mouse_strain", "rat_strain", "coli_strain", "yeast_strain"


def _any_of(names: Sequence[str]) -> str:
    return rf"(?<!\w)(?:{'|'.join(map(re.escape, sorted(names, key=len, reverse=True)))})(?!\w)"


class Corrector:
    def __init__(self, student: TextEncoder, ordinary: Mapping[str, Sequence[str]]) -> None:
        lists = word_lists()
        self._student = student
        self._ordinary = {(kind, word) for kind, words in ordinary.items() for word in words}
        self._nameless = {"NA", *(name for each in _NAMELESS for name in lists[each])}
        self._strain = re.compile(_any_of([name for each in _STRAINS for name in lists[each]]), re.IGNORECASE)
        self._drug_class = re.compile(_any_of(lists["drug_class"]), re.IGNORECASE)

    def correct(
        self, document: Document, entities: list[Entity], doubtful: NDArray[np.bool_]
    ) -> tuple[list[Entity], NDArray[np.bool_]]:
        """The mentions, and which other words to leave unknown: at first the `doubtful` ones."""
        defined = {document.text[slice(*short)] for short, _ in document.definitions}
        labels, strains = (self._words(document, pattern) for pattern in (_LABEL, self._strain))
        parts = list(self._joined(document))
        settled, unknown, kept = labels.copy(), doubtful & ~strains, []
        for at, kind in parts:
            if doubtful[max(at - 1, 0) : at + 2].any() and not settled[at]:
                settled[at] = True
                kept += [_mention(document, at, kind)] if kind else []
        for entity in entities:
            words = document.words_in(entity["start"], entity["end"])
            if settled[words].any():
                continue
            is_strain = entity["type"] == "CellLine" and strains[words].any()
            if not is_strain and not self._names_nothing(entity, defined):
                kept.append(entity)
            settled[words] = True
        for at, word in enumerate(document.words):
            usual = self._student.short_forms.get(word, OTHER)
            if usual != OTHER and word not in defined and not settled[at]:
                unknown[at] = True
        return in_order(kept), (unknown | self._words(document, self._drug_class)) & ~settled

    def _names_nothing(self, entity: Entity, defined: set[str]) -> bool:
        name, kind = entity["text"], entity["type"]
        if name in self._nameless:
            return name not in defined and entity["score"] < _SURE
        if (kind, name.lower() if name.istitle() else name) in self._ordinary:
            return not self._drug_class.fullmatch(name)  # BC5CDR passes over most classes.
        return kind != "Chemical" and bool(_ACCESSION.fullmatch(name))

    @staticmethod
    def _words(document: Document, pattern: re.Pattern[str]) -> NDArray[np.bool_]:
        inside = np.zeros(len(document.words), bool)
        for found in pattern.finditer(document.text):
            inside[document.words_in(*found.span())] = True
        return inside

    def _joined(self, document: Document) -> Iterator[tuple[int, str | None]]:
        """The parts of the words that were cut, each with the type that it has if the word names anything."""
        words = document.words
        for at in np.flatnonzero(document.ends[:-1] == document.starts[1:]).tolist():
            if words[at].isalnum() and words[at + 1].isalnum():
                if words[at] in ("si", "sh", "sg", "anti", "Δ", "Delta"):
                    yield from ((at, None), (at + 1, "Gene"))
                else:
                    is_change = document.features[at + 1, PATTERN_COLUMNS].any()
                    yield from ((at, "Gene"), (at + 1, "Variant" if is_change else None))


def _mention(document: Document, word: int, kind: str) -> Entity:
    start, end = int(document.starts[word]), int(document.ends[word])
    return Entity(start=start, end=end, text=document.given[start:end], type=kind)
