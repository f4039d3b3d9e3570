"""The species of a document's genes."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

from dmner_cli.text.organisms import HUMAN, find_organisms

_JUST_AFTER = re.compile(r"\s+(?:(?:gene|protein)s?\s+)?(?:of|from)\s+(?:the\s+)?")
_PREFIXES = {"h": HUMAN, "m": "NCBITaxon:10090", "r": "NCBITaxon:10116"}
_REACH = 40


class SpeciesClues:
    """The model organisms that a text names, and the species among its mentions."""

    def __init__(
        self, text: str, sentences: Sequence[int], linked: Iterable[tuple[int, int, str]], default: str | None
    ) -> None:
        self._text, self._sentences, self._default = text, sentences, default
        models = list(find_organisms(text))
        self._models = {taxon for _, _, taxon in models}
        self._clues = sorted({*models, *linked})
        self._starts = [start for start, _, _ in self._clues]
        title_end = sentences[1] if len(sentences) > 1 else 0
        self._votes: defaultdict[str, float] = defaultdict(float)
        for start, _, taxon in self._clues:
            self._votes[taxon] += (2 if start < title_end else 1) + 0.5 * (taxon == HUMAN)

    def taxon(self, start: int, end: int, symbol: str, offered: Collection[str | None]) -> str | None:
        """The species of the gene at these offsets, which the `offered` taxa have as `symbol`."""
        text = self._text
        first, last = bisect_left(self._starts, start - _REACH), bisect_right(self._starts, end + _REACH)
        for clue_start, clue_end, taxon in reversed(self._clues[first:last]):
            if (
                start <= clue_start < end
                or (clue_end <= start and not text[clue_end:start].strip(" \n"))
                or (clue_start >= end and _JUST_AFTER.fullmatch(text, end, clue_start))
            ):
                return taxon
        if text[start] in _PREFIXES and text[start + 1 : end] == symbol:
            return _PREFIXES[text[start]]

        # A virus or a bacterium that is named nearby is seldom the owner of a gene.
        def plausible(taxon: str) -> bool:
            return taxon in self._models or taxon in offered

        sentence = bisect_right(self._sentences, start)
        first = bisect_left(self._starts, self._sentences[sentence - 1] if sentence else 0)
        last = bisect_left(
            self._starts, self._sentences[sentence] if sentence < len(self._sentences) else len(text)
        )
        nearby = {taxon for _, _, taxon in self._clues[first : min(last, first + _REACH)] if plausible(taxon)}
        if len(nearby) == 1:
            return nearby.pop()
        if self._default and (not nearby or self._default in nearby):
            return self._default
        choices = [taxon for taxon in self._votes if (taxon in nearby if nearby else plausible(taxon))]
        return max(choices, key=self._votes.__getitem__, default=None)
