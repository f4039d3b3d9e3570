"""One pass over a record's statements, which gives each mention its contexts."""

from collections.abc import Iterator
from typing import Any, cast

from dmner_cli.context.bundled import RELATIVES
from dmner_cli.context.clauses import Statement
from dmner_cli.context.cues import Cues
from dmner_cli.context.english import MENTION, PEOPLE
from dmner_cli.context.findings import Finding, findings
from dmner_cli.context.layout import statements
from dmner_cli.context.sections import Sections
from dmner_cli.context.tokens import Token, tokenise
from dmner_cli.records import Entity, Record
from dmner_cli.text.contexts import CONTEXTS
from dmner_cli.text.passages import stretches

# A detector marks these as a species, but the rules need them as words.
_PERSONS = PEOPLE | RELATIVES


def _runs(text: str, entities: list[Entity]) -> tuple[list[list[int]], dict[int, int]]:
    """The offsets of each run of overlapping mentions, which share a context, and the run of each entity."""
    runs: list[list[int]] = []
    run_of = {}
    for start, end, number in sorted((each["start"], each["end"], i) for i, each in enumerate(entities)):
        if end - start < 14 and text[start:end].lower() in _PERSONS:
            continue
        if runs and start < runs[-1][1]:
            runs[-1][1] = max(runs[-1][1], end)
        else:
            runs.append([start, end])
        run_of[number] = len(runs) - 1
    return runs, run_of


def _tokens(text: str, start: int, end: int, runs: list[list[int]], numbers: range) -> list[Token]:
    tokens = []
    for number in numbers:
        first, last = runs[number]
        tokens += [*tokenise(text, start, first), Token(MENTION, first, last, mention=number)]
        start = last
    return tokens + tokenise(text, start, end)


def _found(record: Record, runs: list[list[int]], cues: Cues) -> Iterator[tuple[int, Finding]]:
    text, following, last = record["text"], 0, 0
    for stretch in stretches(record):
        sections, held = Sections(text, cues, stretch[0]), None
        for start, end in statements(text, *stretch):
            start, held = start if held is None else held, None
            while last < len(runs) and runs[last][0] < end:
                last += 1
            if last > following and end < runs[last - 1][1] <= stretch[1]:
                # The full stop is inside a name.
                held = start
                continue
            numbers, following = range(following, last), last
            headings, until = sections.enter(start, end, runs[numbers[0]][0] if numbers else end)
            for heading in headings:
                yield from ((number, heading) for number in numbers if runs[number][0] < until)
            if numbers and cues.may_be_in(text[start:end]):
                statement = Statement(text, cues.joined(_tokens(text, start, end, runs, numbers)))
                for finding in findings(statement):
                    for place in finding.places:
                        yield cast(int, statement.tokens[place].mention), finding


def with_context(record: Record, cues: Cues) -> list[Entity]:
    """Copies of the record's entities."""
    runs, run_of = _runs(record["text"], record["entities"])
    decided: dict[int, dict[str, Finding]] = {}
    for number, finding in _found(record, runs, cues):
        # Of several cues for one context, the last to come before the mention is the nearest.
        known = decided.setdefault(number, {})
        if finding.context not in known or finding.start < runs[number][0]:
            known[finding.context] = finding
    tagged = []
    for number, entity in enumerate(record["entities"]):
        copy: dict[str, Any] = {**entity, "context": []}
        copy.pop("cues", None)
        if found := decided.get(run_of.get(number, -1)):
            copy["context"] = names = [name for name in CONTEXTS if name in found]
            copy["cues"] = [
                {"start": found[name].start, "end": found[name].end, "context": name} for name in names
            ]
        tagged.append(cast(Entity, copy))
    return tagged
