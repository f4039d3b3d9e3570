"""What a document says of the species of its genes."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from dmner_cli.text.organisms import HUMAN, MODEL_TAXA, find_organisms, species_of

MOUSE, RAT = "NCBITaxon:10090", "NCBITaxon:10116"
FEATURES = (
    "is_main_species",
    "species_in_sentence",
    "others_in_sentence",
    "species_share",
    "species_mentions",
    "species_in_title",
    "others_in_title",
    "species_is_latest",
    "model_organisms",
    "distant_share",
    "unmodelled_share",
    "rival_species_share",
    "is_mouse",
    "knockout_words",
    "letter_case",
    "capitals_share",
    "cell_lines",
)
BEYOND_DOUBT = (1.0, *[0.0] * (len(FEATURES) - 4), 2.0, 1.0, 0.0)
"""For a concept with no species, or the stated one: those of a human symbol in a text that names none."""
_JUST_AFTER = re.compile(r"\s+(?:(?:gene|protein)s?\s+)?(?:of|from)\s+(?:the\s+)?")
_GRAFT = re.compile(
    r"xeno(?:graft|transplant)|patient-derived|\b(?:nude|SCID|NSG|athymic) (?:mice|mouse|rats?)"
)
_KNOCKOUT = re.compile(r"[kK]nock-?(?:out|in)\b|[-+]/-|[tT]ransgenic|littermate|\bCre\b|\bflox|[eE]mbryo")
_PREFIXES = {"h": HUMAN, "m": MOUSE, "r": RAT}
_REACH = 40
_MOST_SPECIES = 12
_MOUSE_SYMBOLS = 4
"""So many symbols in the case of a mouse's make its genes candidates, though it is not named."""


class Clues(NamedTuple):
    """What stands around one gene."""

    stated: str | None
    """The species that its own words, or the user, give it."""
    in_sentence: frozenset[str]
    latest: str | None
    letter_case: int


def _letter_case(name: str) -> int:
    """Mouse symbols are written as "Tnf" (1) and human ones as "TNF" (2). Words say nothing (0)."""
    if len(name) > 8 or " " in name or not name[0].isupper():
        return 0
    return 2 if name[1:2].isupper() else 1


class SpeciesClues:
    """The model organisms that a text names, and the species among its mentions."""

    def __init__(
        self,
        text: str,
        sentences: Sequence[int],
        linked: Iterable[tuple[int, int, str]],
        genes: Iterable[str],
        cell_lines: int,
        default: str | None,
    ) -> None:
        self._text, self._sentences, self._default = text, sentences, default and species_of(default)
        models = list(find_organisms(text))
        by_start = {start: (start, end, species_of(taxon)) for start, end, taxon in (*linked, *models)}
        self._all = self._clues = sorted(by_start.values())
        if graft := _GRAFT.search(text):  # The rodents only carry a human tumour.
            self._clues = sorted(
                [(*graft.span(), HUMAN), *(clue for clue in self._all if clue[2] not in (MOUSE, RAT))]
            )
        self._all_starts, self._starts = (
            [start for start, _, _ in clues] for clues in (self._all, self._clues)
        )
        self._counts = Counter(taxon for _, _, taxon in self._clues)
        self._models = {taxon: count for taxon, count in self._counts.items() if taxon in MODEL_TAXA}
        title_end = sentences[1] if len(sentences) > 1 else len(text)
        self._in_title = {taxon for start, _, taxon in self._clues if start < title_end}
        cases = Counter(map(_letter_case, set(genes)))
        self._capitals, self._cell_lines = (cases[2] + 0.5) / (cases[1] + cases[2] + 1), min(cell_lines, 3)
        self.taxa = frozenset(taxon for taxon, _ in self._counts.most_common(_MOST_SPECIES))
        if cases[1] >= max(_MOUSE_SYMBOLS, cases[2]):
            self.taxa |= {MOUSE}
        self._knockout_words = min(len(_KNOCKOUT.findall(text)), 4)

    def _stated(self, start: int, end: int) -> str | None:
        text, starts = self._text, self._all_starts
        for first, last, taxon in reversed(
            self._all[bisect_left(starts, start - _REACH) : bisect_right(starts, end + _REACH)]
        ):
            if (
                start <= first < end
                or (last <= start and not text[last:start].strip(" \n"))
                or (first >= end and _JUST_AFTER.fullmatch(text, end, first))
            ):
                return taxon
        return None

    def around(self, start: int, end: int, has_prefix: bool) -> Clues:
        """`has_prefix` says that the name is known only without its first letter, as "hTERT" may be."""
        sentence = bisect_right(self._sentences, start)
        opening = self._sentences[sentence - 1] if sentence else 0
        closing = self._sentences[sentence] if sentence < len(self._sentences) else len(self._text)
        first, last = bisect_left(self._starts, opening), bisect_left(self._starts, closing)
        nearby = frozenset(taxon for _, _, taxon in self._clues[first : min(last, first + _REACH)])
        stated = self._stated(start, end) or (_PREFIXES.get(self._text[start]) if has_prefix else None)
        if not stated and (self._default in nearby or nearby.isdisjoint(MODEL_TAXA)):
            stated = self._default
        earlier = self._clues[max(0, (at := bisect_left(self._starts, start)) - 4) : at]
        latest = next((taxon for _, _, taxon in reversed(earlier) if taxon in MODEL_TAXA), None)
        return Clues(stated, nearby, latest, _letter_case(self._text[start:end]))

    def likeliest(self, clues: Clues) -> str | None:
        """The species of a gene that has no ID. A virus that is named nearby is seldom the owner."""
        choices = [taxon for taxon in self._models if taxon in clues.in_sentence] or self._models
        return clues.stated or max(choices, key=self._counts.__getitem__, default=None)

    def row(
        self, clues: Clues, species: str | None, is_main: bool, rivals: Iterable[str]
    ) -> tuple[float, ...]:
        """The `FEATURES` of a gene of this species. `rivals` are the species of the other candidates."""
        counts, total = self._counts, self._counts.total() or 1
        species = species or ""
        modelled = sum(self._models.values())
        others = MODEL_TAXA - {species}
        return (
            is_main,
            species in clues.in_sentence,
            len(clues.in_sentence & others),
            counts[species] / (modelled + counts[species] * (species not in MODEL_TAXA) or 1),
            counts[species],
            species in self._in_title,
            len(self._in_title & others),
            0 if clues.latest is None else 1 if clues.latest == species else -1,
            len(self._models),
            1 - (counts[HUMAN] + counts[MOUSE] + counts[RAT]) / modelled if modelled else 0,
            (counts.total() - modelled) / total,
            max((counts[rival] for rival in rivals if rival != species), default=0) / total,
            species == MOUSE,
            self._knockout_words,
            clues.letter_case,
            self._capitals,
            self._cell_lines,
        )
