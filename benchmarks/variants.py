"""Measure variants on tmVar3, a JSON line for each figure: python -m benchmarks.variants --corpora FOLDER"""

import json
import re
from collections import Counter

from benchmarks.running import annotate, arguments
from dmner_cli.formats import read_records
from dmner_cli.matching.variants import describe_variants
from dmner_cli.text.sentences import split_sentences
from dmner_cli.text.variants import THREE_LETTERS, rs_numbers


def percent(part, whole):
    return round(100 * part / max(whole, 1), 1)


def of_type(record, kind):
    return [entity for entity in record["entities"] if entity["type"] == kind]


def tmvar_as_hgvs(form):
    """The HGVS of "p|SUB|V|600|E". Without a position or a residue there is none."""
    kind, _, old, position, new = [*form.removeprefix("tmVar:").split("|"), "", ""][:5]
    if kind == "p" and position.isdecimal() and old in THREE_LETTERS and new in THREE_LETTERS:
        return f"p.{THREE_LETTERS[old]}{position}{'=' if old == new else THREE_LETTERS[new]}"
    if kind != "p" and re.fullmatch(r"(IVS|[-+*])?\d+([-+]\d+)?", position) and len(old) == len(new) == 1:
        return f"{kind or 'c'}.{position.removeprefix('+')}{old}>{new}"
    return None


def normal_forms(gold, found):
    """On the gold's substitutions, with the genes that dmner found."""
    counts = Counter()
    for record, linked in zip(gold, found, strict=True):
        text, wanted = record["text"], sorted(of_type(record, "Variant"), key=lambda span: span["start"])
        given = [{key: span[key] for key in ("start", "end", "text")} | {"ids": []} for span in wanted]
        genes = [gene for gene in of_type(linked, "Gene") if gene["ids"]]
        describe_variants(text, [start for start, _ in split_sentences(text)], given, genes)
        for span, variant in zip(wanted, given, strict=True):
            if forms := [curie for curie in span.get("ids", []) + span.get("xrefs", []) if "|SUB|" in curie]:
                form = tmvar_as_hgvs(forms[0])
                counts[bool(form), form == variant.get("hgvs")] += 1
    expressible = counts[True, True] + counts[True, False]
    return {
        "substitutions": counts.total(),
        "with_an_hgvs_form": expressible,
        "agree_of_those": percent(counts[True, True], expressible),
        "agree_of_all": percent(counts[True, True], counts.total()),
    }


def numbers_of(entity):
    """Its dbSNP IDs, unless it is written as one."""
    ids = [] if rs_numbers(entity["text"]) else entity.get("ids", [])
    return [curie for curie in ids if curie.startswith("dbSNP:")]


def inferred_numbers(gold, found):
    """Those of `detect | match`, each against the gold mentions that it overlaps."""
    counts, numbered = Counter(), 0
    for record, linked in zip(gold, found, strict=True):
        spans = of_type(record, "Variant")
        numbered += sum(bool(numbers_of(span)) for span in spans)
        for variant in filter(numbers_of, of_type(linked, "Variant")):
            same = [
                span for span in spans if span["start"] < variant["end"] and variant["start"] < span["end"]
            ]
            wanted = {curie for span in same for curie in numbers_of(span)}
            counts["right" if variant["ids"][0] in wanted else "another" if wanted else "none"] += 1
    return {
        "dbsnp_ids_given": counts.total(),
        "right": percent(counts["right"], counts.total()),
        "gold_has_another": percent(counts["another"], counts.total()),
        "gold_has_none": percent(counts["none"], counts.total()),
        "recall": percent(counts["right"], numbered),
    }


def main():
    parser = arguments(__doc__)
    parser.add_argument("--split", choices=["test", "train"], default="test")
    options = parser.parse_args()
    source = options.corpora / "tmvar3" / f"{options.split}.pubtator.gz"
    output = options.work / f"tmvar3-{options.split}.jsonl"
    annotate("default", source, output)
    gold, found = list(read_records([source])), list(read_records([output]))
    for measure in normal_forms, inferred_numbers:
        print(json.dumps(measure(gold, found)))


if __name__ == "__main__":
    main()
