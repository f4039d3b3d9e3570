"""Run sentences with stated answers through the pipeline: python -m benchmarks.cases FILE [--model M]

Each line has `text`, and any of `want` (mentions, with `type`, `id`, `hgvs`, `gene` or `count`), `never`
(texts), `never_ids` and `never_gene`.
"""

import argparse
import json
from pathlib import Path

import dmner


def faults(case, entities):
    for wanted in case.get("want", ()):
        fields = {key: value for key, value in wanted.items() if key not in ("id", "count")}
        fitting = [each for each in entities if fields.items() <= each.items()]
        if sum("id" not in wanted or each["ids"][:1] == [wanted["id"]] for each in fitting) < wanted.get(
            "count", 1
        ):
            yield f"lacks {wanted}"
    for each in entities:
        if (
            each["text"] in case.get("never", ())
            or each.get("gene") in case.get("never_gene", ())
            or set(each["ids"]) & set(case.get("never_ids", ()))
        ):
            yield f"has {each['text']}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--model", default="default")
    arguments = parser.parse_args()
    cases = [json.loads(line) for line in arguments.file.read_bytes().splitlines()]
    pipeline, passed = dmner.Pipeline(dmner.Detector(arguments.model), dmner.Matcher()), 0
    for case, record in zip(cases, pipeline(case["text"] for case in cases), strict=True):
        if found := list(faults(case, record["entities"])):
            got = [(each["text"], each["type"], *each["ids"]) for each in record["entities"]]
            print(json.dumps({"case": case["case"], "faults": found, "got": got}, ensure_ascii=False))
        passed += not found
    print(json.dumps({"passed": passed, "cases": len(cases)}))


if __name__ == "__main__":
    main()
