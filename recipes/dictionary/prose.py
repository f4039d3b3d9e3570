"""Word counts of raw abstracts, which tell a name from an ordinary word, and a wording that is in use."""

import gzip
import json
import re
from collections import Counter
from pathlib import Path

from dmner_cli.text.names import name_words

TOKENIZER = Path(__file__).parents[2] / "models/default/tokenizer.json"
# Authors write an old brand such as "adriamycin" in lower case, as if it were the drug's own name.
_DRUG_ENDING = re.compile(r"(in|ine|ol|ole|ide|one|ane|ene|il|an|am|ate|ase|on|mab|nib|vir|ium|ex)$")


class Prose:
    def __init__(self, folder: Path) -> None:
        with gzip.open(folder / "abstracts.txt.gz", "rt", encoding="utf-8") as lines:
            text = lines.read()
        with gzip.open(folder / "pubmed.jsonl.gz", "rt", encoding="utf-8") as lines:
            text += "\n".join(json.loads(line)["text"] for line in lines)
        self.counts = Counter(re.findall(r"[A-Za-z]+", text))
        self.binomials = set(re.findall(r"[A-Z][a-z]{2,} [a-z]{3,}", text))
        self._defined = Counter(
            (found[1], *name_words(text[found.start() - 60 : found.start()])[-3:])
            for found in re.finditer(r" \(([A-Z]{3,5}s)\)", text)
        )
        self._english = set(json.loads(TOKENIZER.read_bytes())["model"]["vocab"])

    def plural_initials(self, name: str) -> list[str]:
        """The short form of a class, as in "proton pump inhibitors (PPIs)", if authors define it so."""
        words = name_words(name)
        initials = "".join(word[0] for word in words).upper() + "s"
        return [initials] if self._defined[initials, *words[-3:]] >= 2 else []

    def is_english(self, name: str) -> bool:
        """Whether this is among the commonest words of general English."""
        return name.lower() in self._english

    def is_ordinary(self, name: str) -> bool:
        """Whether a brand or a genus, such as "Today" or "Luminal", is more often an ordinary word."""
        word = name.lower()
        lower_case = self.counts[word] > max(2, self.counts[word.title()])
        return self.is_english(word) or (lower_case and not _DRUG_ENDING.search(word))
