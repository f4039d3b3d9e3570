"""`dmner context`: F1 on NegEx, agreement with BioScope's scopes, written cases, and time."""

import gzip
import json
import time
import zlib
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from lxml import etree

from benchmarks.running import arguments, print_table
from dmner_cli.context.step import ContextTagger
from dmner_cli.detection.step import Detector

PARTS = ("development", "held-out")
_BIOSCOPE = {"negation": "negated", "speculation": "uncertain"}

Case = tuple[dict[str, Any], list[list[str]]]
"""A record, and the contexts that its entities should get."""


def part_of(text: str) -> str:
    """A sentence that recurs with another finding stays in one part."""
    return PARTS[zlib.crc32(" ".join(text.lower().split()).encode()) % 2]


def negex(corpora: Path, part: str) -> Iterator[Case]:
    with gzip.open(corpora / "negex/dev.jsonl.gz", "rt", encoding="utf-8") as lines:
        for record in map(json.loads, lines):
            if part_of(record["text"]) == part:
                yield record, [entity.pop("context") for entity in record["entities"]]


def _scopes(element: Any, start: int, found: list[tuple[int, int, str]]) -> int:
    end = start + len(element.text or "")
    for child in element:
        end = _scopes(child, end, found) + len(child.tail or "")
    if element.tag == "xcope":
        cues = [cue for cue in element.iter("cue") if cue.get("ref") == element.get("id")]
        found += [(start, end, _BIOSCOPE[cue.get("type")]) for cue in cues[:1]]
    return end


def bioscope(corpora: Path, part: str, limit: int) -> Iterator[Case]:
    """BioScope marks no entities: these are the `fast` detector's, with the scopes around them."""
    with gzip.open(corpora / "bioscope/abstracts.xml.gz") as file:
        documents = list(etree.parse(file, etree.XMLParser(resolve_entities=False)).iter("Document"))
    detector = Detector("fast")
    for document in [each for each in documents if part_of(each.findtext("DocID", "")) == part][:limit]:
        text, scopes = "", list[tuple[int, int, str]]()
        for sentence in document.iter("sentence"):
            _scopes(sentence, len(text), scopes)
            text += "".join(map(str, sentence.itertext())) + " "
        (record,) = detector(text)
        spans = [(entity["start"], entity["end"]) for entity in record["entities"]]
        yield dict(record), [[name for a, b, name in scopes if a <= s and e <= b] for s, e in spans]


def predicted(record: dict[str, Any]) -> list[list[str]]:
    (result,) = ContextTagger()(record)
    return [entity["context"] for entity in result["entities"]]


def scores(corpus: str, cases: Iterable[Case], contexts: Sequence[str]) -> Iterator[Sequence[object]]:
    pairs = [pair for record, wanted in cases for pair in zip(wanted, predicted(record), strict=True)]
    for name in contexts:
        gold, found = (sum(name in pair[side] for pair in pairs) for side in (0, 1))
        right = 100 * sum(name in wanted and name in got for wanted, got in pairs)
        yield (
            corpus,
            name,
            gold,
            right / max(found, 1),
            right / max(gold, 1),
            2 * right / max(gold + found, 1),
        )


def written_cases(file: Path) -> Iterator[Case]:
    for case in map(json.loads, file.read_text(encoding="utf-8").splitlines()):
        found = sorted(
            (case["text"].index(each["text"]), each["text"], each["context"]) for each in case["want"]
        )
        entities = [{"start": start, "end": start + len(name)} for start, name, _ in found]
        yield {"text": case["text"], "entities": entities}, [wanted for _, _, wanted in found]


def joined(records: Sequence[dict[str, Any]], stops: bool) -> dict[str, Any]:
    text, entities = "", []
    for record in records:
        entities += [
            {"start": e["start"] + len(text), "end": e["end"] + len(text)} for e in record["entities"]
        ]
        text += record["text"]
    return {"id": "1", "text": text if stops else text.replace(".", ","), "entities": entities}


def cost(name: str, records: Sequence[Any]) -> Sequence[object]:
    tagger, started = ContextTagger(), time.process_time()
    mentions = sum(len(tagger.process(record)["entities"]) for record in records)
    spent = 1000 * (time.process_time() - started)
    return name, mentions, spent / len(records), 1000 * spent / mentions


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--part", choices=PARTS, default="held-out")
    parser.add_argument("--abstracts", type=int, default=1000, help="the most to take from BioScope")
    parser.add_argument("--cases", type=Path, help="JSON lines of text, and want: [{text, context}]")
    given = parser.parse_args()
    abstracts = list(bioscope(given.corpora, given.part, given.abstracts))
    rows = [
        *scores(
            "NegEx", negex(given.corpora, given.part), ("negated", "historical", "hypothetical", "family")
        ),
        *scores("BioScope", abstracts, ("negated", "uncertain")),
    ]
    print_table(("Corpus", "Context", "Mentions", "Precision", "Recall", "F1"), rows)
    if given.cases:
        right = [predicted(record) == wanted for record, wanted in written_cases(given.cases)]
        print(f"\n{sum(right)} of {len(right)} written cases are wholly right")
    records = [record for record, _ in abstracts]
    costs = [cost("Abstracts", records)]
    for count in (len(records) // 10, len(records)):
        costs.append(cost(f"{count} as one record", [joined(records[:count], stops=True)]))
        costs.append(cost(f"{count} as one sentence", [joined(records[:count], stops=False)]))
    print_table(("Input", "Mentions", "CPU ms a record", "CPU µs a mention"), costs)


if __name__ == "__main__":
    main()
