"""A document's mentions, and what it says of each one's name: the queries that go to the dictionaries."""

from dataclasses import dataclass, field
from typing import NamedTuple

from dmner_cli.matching.profiles import CHEMICAL
from dmner_cli.matching.search import Hit, Search
from dmner_cli.matching.spellings import markers
from dmner_cli.records import Entity
from dmner_cli.text.causes import stated_cause
from dmner_cli.text.coordination import conjuncts
from dmner_cli.text.expansions import Expansions
from dmner_cli.text.names import name_key, singular
from dmner_cli.text.organisms import SHORT_GENUS

LONGEST_NAME = 1000


class Query(NamedTuple):
    type: str
    name: str
    """With the document's short forms spelt out."""
    short_form: str = ""
    """The mention as it is written, if that differs."""
    related: str = ""
    """Another mention that may mean the same: the end of the long form, or a fuller name."""
    induced: str = ""
    """The name of the kind that the document's stated cause would make it."""


class Link(NamedTuple):
    hit: Hit
    probability: float


@dataclass
class Mention:
    entity: Entity
    query: Query
    readings: list[list[Query]]
    """The ways to read it as a list of names, the fullest first."""
    states_cause: bool = False
    links: list[Link] = field(default_factory=list)
    """One for each concept that it names."""
    taxon: str | None = None
    """The likeliest species of a gene, for when its concept has none."""


def _numbers(name: str) -> set[str]:
    return set(filter(str.isdigit, markers(name)))


def read_mention(search: Search, entity: Entity, name: str) -> Mention:
    kind, written = entity["type"], " ".join(entity["text"][:LONGEST_NAME].split())
    if len(name_key(written)) > 3 and _numbers(written) - markers(name) and search.listed(written, kind):
        # In "diabetes (T2DM)", the long form leaves the number unexplained.
        return Mention(entity, Query(kind, written, related=name), [])
    # "C. albicans" after "Candida albicans" is no other genus's, whatever the dictionary lacks.
    is_short = name != written and not SHORT_GENUS.fullmatch(written)
    readings = [] if search.exact(name) and search.listed(name, kind) else conjuncts(name)
    parts = [[Query(kind, part) for part in reading] for reading in readings]
    return Mention(entity, Query(kind, name, written if is_short else ""), parts)


def relate_mentions(search: Search, text: str, mentions: list[Mention], expansions: Expansions) -> None:
    _follow_fuller_names(search, mentions, expansions)
    _follow_causes(
        search, text, [each for each in mentions if search.profiles[each.query.type].has_cause], expansions
    )


def _follow_fuller_names(search: Search, mentions: list[Mention], expansions: Expansions) -> None:
    by_end = {(mention.entity["end"], mention.query.type): mention for mention in reversed(mentions)}
    fuller: dict[tuple[str, str], set[str]] = {}
    for kind, name in {mention.query[:2] for mention in mentions}:
        words = name.split() if search.profiles[kind].has_short_names else []
        for cut in range(1, min(len(words), 5)):
            fuller.setdefault((kind, name_key(singular(" ".join(words[cut:])))), set()).add(name)
    for mention in mentions:
        kind, name, short_form, *_ = mention.query
        long = by_end.get((expansions.long_form_end(short_form) or -1, kind)) if short_form else None
        names = {long.query.name} if long else fuller.get((kind, name_key(singular(name))), set())
        if len(names) == 1 and name not in names and not search.listed(name, kind):
            mention.query = mention.query._replace(related=min(names))


def _follow_causes(search: Search, text: str, mentions: list[Mention], expansions: Expansions) -> None:
    """After "levodopa-induced dyskinesia", dyskinesia with no cause of its own may be that kind."""
    induced: dict[str, str] = {}
    for mention in mentions:
        if cause := stated_cause(text, mention.entity["start"], mention.entity["end"]):
            mention.states_cause, agent, name = True, expansions.expand(cause.name), mention.query.name
            kinds = [f"{agent}-induced {name}"]
            if cause.induces and search.listed(agent, search.profiles.name(CHEMICAL.type)):
                kinds.append(f"drug-induced {name}")
            if kind := next((kind for kind in kinds if search.listed(kind, mention.query.type)), None):
                mention.query = mention.query._replace(induced=kind)
                induced[name_key(singular(name))] = kind
    for mention in mentions if induced else ():
        if not mention.states_cause and (kind := induced.get(name_key(singular(mention.query.name)))):
            mention.query = mention.query._replace(induced=kind)
