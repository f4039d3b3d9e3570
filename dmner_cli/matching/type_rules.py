"""The two ways in which `match` decides a span's type."""

from collections.abc import Sequence

from dmner_cli.matching.profiles import VARIANT
from dmner_cli.matching.search import Search
from dmner_cli.records import OTHER, Entity
from dmner_cli.text.names import WORDY
from dmner_cli.text.variants import rs_numbers, to_hgvs

_RETYPE_BELOW, _DROP_BELOW = 0.6, 0.7
_NEARLY_LISTED = 0.85


def nearest_type(search: Search, name: str) -> str:
    """The paper's rule."""
    hit = search.nearest(name, search.types)
    return hit.concept.type if hit else OTHER


def guessed_type(search: Search, name: str, kinds: Sequence[str]) -> str | None:
    """The type, among `kinds`, of a span that has none."""
    if not any(hit.concept.type in kinds for hit in search.exact(name)):
        if (variant := search.profiles.name(VARIANT.type)) in kinds and (rs_numbers(name) or to_hgvs(name)):
            return variant
        if respelt := [(found[0][2], kind) for kind in kinds if (found := search.listed(name, kind))]:
            return min(respelt, key=lambda pair: (pair[0], pair[0].concept.type != pair[1]))[1]
        if corrected := [hit for kind in kinds for hit in search.corrected(name, kind)]:
            return min(corrected).concept.type
    hit = search.nearest(name, kinds)
    return hit and hit.concept.type


def combined_type(search: Search, name: str, entity: Entity) -> str:
    """Keep the span's own type, unless a dictionary knows this very name as something else."""
    own, score = entity.get("type"), entity.get("score")
    if not own:
        return guessed_type(search, name, [*search.types, search.profiles.name(VARIANT.type)]) or OTHER
    hits = search.exact(name) or search.exact(entity["text"])
    if (score or 0) >= 1 or not hits:
        return own
    if any(hit.concept.type == own and hit.dictionary == hits[0].dictionary for hit in hits):
        return own
    rival = min(hits, key=lambda hit: (hit.dictionary, hit.name != name))
    kind = rival.concept.type
    # Neither of these is a vocabulary's homonym: a user wrote it to be obeyed.
    if kind == OTHER and not rival.concept.id:
        return kind
    if kind != OTHER and kind not in search.profiles and own in search.profiles:
        return kind
    # Every type has short symbols, and no dictionary has them all.
    if own not in search.types or not WORDY.search(rival.name) or search.listed(name, own):
        return own
    if kind == OTHER:  # Another tagger's span may be retyped, but is not dropped for a homonym.
        return kind if score is not None and score < _DROP_BELOW else own
    if (score or 0) >= _RETYPE_BELOW:
        return own
    profile = search.profiles[kind]
    shares_names = search.profiles[own].type in (profile.also_filed_as, profile.named_after)
    is_near = shares_names and search.near(name, own, 1, _NEARLY_LISTED)
    return own if is_near or search.listed(entity["text"], own) else kind
