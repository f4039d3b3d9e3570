"""Which predicted variant is which gold one, where either is named by one of tmVar's forms."""

import re
from collections import defaultdict
from collections.abc import Iterable

from dmner_cli.formats.relations import concept_ids
from dmner_cli.records import Record
from dmner_cli.text.variants import to_hgvs

_FORM = "tmVar:"
_CHANGE = re.compile(r":([cgmnpr]\.\S+)$")


def form_as_hgvs(form: str) -> str | None:
    """Read "tmVar:p|SUB|V|600|E" or "tmVar:c|DEL|4153|A". Not every form says what changed and where."""
    level, edit, *parts = [*form.removeprefix(_FORM).split("|"), *[""] * 5]
    first, second, third, fourth = parts[:4]
    if level == "p":
        spelt = {
            "SUB": f"{first}{second}{third}",
            "DEL": f"{second}{first}del",
            "FS": f"{first}{second}{third}fs{fourth and 'X'}{fourth}",
        }
    else:
        spelt = {name: f"{first}{name.lower()}{second}" for name in ("DEL", "INS", "DUP")}
        spelt |= {"SUB": f"{second}{first}>{third}", "INDEL": f"{first}delins{second}"}
    return to_hgvs(f"{level or 'c'}.{spelt[edit]}") if edit in spelt else None


def _changes(record: Record, ids: Iterable[str]) -> dict[str, set[str]]:
    """The changes that each ID stands for. tmVar only guesses between c., g. and m., so they are one."""
    found: defaultdict[str, set[str | None]] = defaultdict(set)
    for curie in ids:
        if curie.startswith(_FORM):
            found[curie].add(form_as_hgvs(curie))
        elif change := _CHANGE.search(curie):
            found[curie].add(change[1])
    for entity in record.get("entities", ()):
        for curie in concept_ids(entity)[:1]:
            if "hgvs" in entity or curie.startswith(_FORM):
                found[curie].add(entity.get("hgvs") or to_hgvs(entity["text"]))
    return {
        curie: {re.sub(r"^[gmn]\.", "c.", change) for change in changes if change}
        for curie, changes in found.items()
    }


def gold_names(
    gold: Record, gold_ids: Iterable[str], predicted: Record, ids: Iterable[str]
) -> dict[str, str]:
    """The gold's ID for each predicted one that is the same change, if either of the two is a form."""
    ours = _changes(gold, gold_ids)
    owners: defaultdict[str, list[str]] = defaultdict(list)
    for curie, changes in sorted(ours.items()):
        for change in changes:
            owners[change].append(curie)
    return {
        curie: owner
        for curie, changes in _changes(predicted, ids).items()
        if curie not in ours
        for change in sorted(changes)
        for owner in owners[change]
        if owner.startswith(_FORM) or curie.startswith(_FORM)
    }
