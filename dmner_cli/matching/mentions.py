"""A mention while it is being linked, and the meanings that it takes from its document's other mentions."""

from dataclasses import dataclass, field

from dmner_cli.matching.ranking import Found
from dmner_cli.matching.search import Hit, Search
from dmner_cli.records import Entity
from dmner_cli.text.causes import stated_cause
from dmner_cli.text.expansions import Expansions
from dmner_cli.text.names import name_key, singular


@dataclass
class Mention:
    entity: Entity
    name: str
    parts: list[Found]
    """One for each concept that the mention names."""
    hits: list[Hit] = field(default_factory=list)


def follow_long_forms(mentions: list[Mention], expansions: Expansions) -> None:
    """A short form whose long form is in no dictionary means the mention with which that ends."""
    by_end = {(mention.entity["end"], mention.entity["type"]): mention for mention in reversed(mentions)}
    for mention in mentions:
        if not any(part.hits for part in mention.parts):
            end = expansions.long_form_end(mention.entity["text"])
            if end and (long := by_end.get((end, mention.entity["type"]))):
                mention.parts = long.parts


def follow_causes(search: Search, text: str, mentions: list[Mention], expansions: Expansions) -> None:
    """After "levodopa-induced dyskinesia", the document's dyskinesia is the drug-induced kind."""
    diseases = [mention for mention in mentions if mention.entity["type"] == "Disease"]
    induced: dict[str, Found] = {}
    for mention in diseases:
        cause = stated_cause(text, mention.entity["start"], mention.entity["end"])
        if cause and (cause.lower() == "drug" or search.respelt(expansions.expand(cause), "Chemical")[1]):
            name, hits = search.respelt(f"drug-induced {mention.name}", "Disease")
            # A list on top that has the plain name keeps it.
            plain = [hit.dictionary for part in mention.parts if part.is_exact for hit in part.hits]
            if hits and hits[0].dictionary <= min(plain, default=hits[0].dictionary):
                induced[name_key(singular(mention.name))] = Found(name, hits, True, 1.0)
    for mention in diseases if induced else ():
        if found := induced.get(name_key(singular(mention.name))):
            mention.parts = [found]
