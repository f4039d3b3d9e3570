"""The mentions of annotated documents, as entries."""

from collections import Counter
from collections.abc import Iterable, Iterator

from dmner_cli.errors import InputError
from dmner_cli.records import Entry, Record, canonical_type
from dmner_cli.text.coordination import conjuncts
from dmner_cli.text.expansions import lookup_names
from dmner_cli.text.names import WORDY
from dmner_cli.vocabularies.options import SourceOptions


def read_mentions(where: str, records: Iterable[Record], options: SourceOptions) -> Iterator[Entry]:
    """Each distinct mention, and the long form of a short one. The commonest come first, and so win ties."""
    counts: Counter[Entry] = Counter()
    for record in records:
        for entity, long_form in zip(record.get("entities", ()), lookup_names(record), strict=True):
            kind = entity.get("type") or canonical_type(options.default_type or "", options.type_map)
            if not kind:
                raise InputError(
                    where,
                    None,
                    f"a mention in document {record['id']} has no type; give one with --type TYPE",
                )
            ids = entity.get("ids") or []
            # "Breast and ovarian cancer" is a name of neither concept.
            if len(ids) > 1 and conjuncts(long_form):
                continue
            for name in dict.fromkeys(" ".join(name.split()) for name in (long_form, entity["text"])):
                if name:
                    counts[Entry(name, kind, ids[0] if ids else None, entity.get("taxon"))] += 1
    # A short form would make a poor preferred name.
    yield from sorted(counts, key=lambda entry: (not WORDY.search(entry.name), -counts[entry]))
