"""What the raw text and the corpora say about names: which are in use, and what short forms stand for."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path

from dmner_cli.formats import read_records
from dmner_cli.records import OTHER, Record
from dmner_cli.terminology.usage import Usage
from dmner_cli.text.abbreviations import find_definitions
from dmner_cli.text.names import name_key
from dmner_cli.text.words import cut_words
from recipes.detectors.grammar import word_lists

_SURE = 0.95
_USUAL = 0.7
_GOLD = {
    "biored/train.pubtator.gz": ("Chemical", "Disease", "Species"),
    "silver/bc8.pubtator.gz": ("Chemical", "Disease", "Species"),
    "bc5cdr/train.pubtator.gz": ("Chemical", "Disease"),
    "linnaeus/train.pubtator.gz": ("Species",),
}
_LISTED = {"shorthand": "Disease", "drug_shorthand": "Chemical", "test": OTHER, "technique": OTHER}


def names_in_use(tagged: Iterable[Record]) -> dict[str, dict[str, int]]:
    """By type, in how many documents each name is surely tagged."""
    names = defaultdict(Counter)
    for record in tagged:
        for kind, name in {(e["type"], e["text"]) for e in record["entities"] if e["score"] >= _SURE}:
            names[kind][name] += 1
    return {kind: dict(sorted(counts.items())) for kind, counts in names.items()}


def usual_types(texts: Iterable[str], usage: Usage) -> dict[str, str]:
    """Each short form's usual type. `usage` is of the same texts, so a definition that it lacks has none."""
    spellings = defaultdict(Counter)
    for text in texts:
        for short_form in {text[slice(*short)] for short, _ in find_definitions(text)}:
            spellings[name_key(short_form)][short_form] += 1
    lists = word_lists()
    usual = {word: kind for name, kind in _LISTED.items() for word in lists[name] if word.isalnum()}
    for defined in spellings.values():
        short_form, kinds = defined.most_common(1)[0][0], Counter()
        for sense in usage.senses(short_form):
            kinds[sense.type] += sense.documents
        kinds[OTHER] = max(0, defined.total() - kinds.total())
        kind, count = kinds.most_common(1)[0]
        enough = count > 1 or (len(short_form) > 3 and kind != OTHER)
        is_symbol = short_form.isalnum() and not short_form[1:].islower()
        if is_symbol and enough and count >= _USUAL * kinds.total() and kind != "Variant":
            usual.setdefault(short_form, kind)
    return {word: kind for word, kind in sorted(usual.items()) if not word.islower()}


def ordinary_words(corpora: Path, held_out: set[str]) -> dict[str, list[str]]:
    """For each type, the lower-case words that annotators have often seen, and hardly ever given it."""
    seen, tagged = defaultdict(Counter), defaultdict(Counter)
    for file, types in _GOLD.items():
        for record in read_records([corpora / file]):
            if record["id"] in held_out:
                continue
            words = Counter(cut_words(record["text"], 0, len(record["text"]))[0])
            for kind in types:
                seen[kind].update(words)
            for entity in record["entities"]:
                tagged[entity["type"]].update(cut_words(entity["text"], 0, len(entity["text"]))[0])
    return {
        kind: sorted(
            word for word, n in counts.items() if word.islower() and n >= 4 and tagged[kind][word] < 0.03 * n
        )
        for kind, counts in seen.items()
    }
