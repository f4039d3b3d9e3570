"""Which mentions a cue speaks of. Each reach of a cue is one function, from its place to theirs."""

from collections.abc import Callable

from dmner_cli.context.clauses import REACH, Statement
from dmner_cli.context.english import (
    AUXILIARIES,
    BE,
    CARRIERS,
    DETERMINERS,
    LINKED,
    LINKING,
    MENTION,
    ORDERS,
    PEOPLE,
    PREPOSITIONS,
    PRONOUNS,
    is_adverb,
    words,
)
from dmner_cli.context.relatives import of_relative

_SUBORDINATING = words("although though while whereas when if because since")
_GOING_ON = words("persists worsens occurs needed")
_NOT_ADJECTIVES = DETERMINERS | PEOPLE | {"of"}
_OPINIONS = words("considered thought felt deemed found judged to very")


def _listed(statement: Statement, at: int, start: int, context: str, after_verb: bool = False) -> list[int]:
    stop, is_verb = statement.phrase_end(start, context)
    if is_verb:
        first, had_verb = statement.look_back(at)
        had_verb = had_verb or after_verb or statement.is_verb(at)
        opening = statement.opens_with_phrase(first) or statement.words[0] in _SUBORDINATING
        split = statement.subject_break(start, stop, had_verb, opening)
        stop = stop if split is None else split
    return statement.mentions(start, stop, context, after_verb)


def _forward(statement: Statement, at: int, context: str) -> list[int]:
    """As in "Denies fever or chills"."""
    start = at + 1
    if statement.word(start).endswith("ing") and statement.word(start + 1) in PREPOSITIONS:
        start += 1
    return _listed(statement, at, start, context)


def _verb(statement: Statement, at: int, context: str) -> list[int]:
    """As in "Was not associated with dementia"."""
    if statement.words[at - 1] in BE and statement.words[at + 1] in (".", ",", ";", ""):
        return _backward(statement, at, context)
    start = statement.past_verbs(at + 1)
    while statement.word(start) in ("to", "or") and statement.past_verbs(start + 1) > start + 1:
        start = statement.past_verbs(start + 1)
    found = _listed(statement, at, start, context, after_verb=True)
    if start == at + 1 and statement.word(at - 1) in ("but", "and", ","):
        # "Morphine, but not ketamine, reduced pain."
        ends = (i for i in range(start, max(found, default=0)) if statement.words[i] == ",")
        end = next(
            (i for i in ends if statement.words[i + 1] != "or" and statement.words[i + 1] != MENTION), None
        )
        return [place for place in found if end is None or place < end]
    return found


def _rest(statement: Statement, at: int, context: str) -> list[int]:
    """As in "No change in vision, diplopia or headache", which denies all but its first item."""
    stop, _ = statement.phrase_end(at + 1, context)
    listing = statement.words[at + 1 : stop]
    if "," not in listing or "or" not in listing[listing.index(",") :] or listing[0] in DETERMINERS:
        return []
    return statement.mentions(at + 2 + listing.index(","), stop, context)


def _determiner(statement: Statement, at: int, context: str) -> list[int]:
    """As in "No rash was seen", but also "no patient had a rash" and "no link was found with asthma"."""
    verb, is_verb = statement.phrase_end(at + 1, context)
    _, had_verb = statement.look_back(at)
    before = statement.word(at - 1)
    is_subject = before in (",", "and") or not (had_verb or before in PREPOSITIONS)
    if not is_verb or not is_subject or statement.words[verb] in PRONOUNS:
        return _forward(statement, at, context)
    if statement.subject_break(at + 1, verb, False, False) is not None:
        return _forward(statement, at, context)
    subject, start = statement.mentions(at + 1, verb, context), statement.past_verbs(verb)
    passive = not BE.isdisjoint(statement.words[verb:start])
    if statement.word(start) in LINKED:
        start += 1
    if subject and statement.words[at] == "no":
        return subject
    if statement.words[start - 1] in LINKED or (not passive and statement.starts_object(start)):
        return _listed(statement, at, start, context, after_verb=True) or subject
    if (
        not subject
        and statement.words[verb - 1] in CARRIERS
        and statement.words[verb - 2] not in ("side", "adverse")
    ):
        return _listed(statement, at, start, context, after_verb=True)
    return subject


def _backward(statement: Statement, at: int, context: str) -> list[int]:
    """As in "Fever and rash were absent"."""
    verb = at
    while (word := statement.word(verb - 1)) in LINKING or word in _OPINIONS or is_adverb(word):
        verb -= 1
    before = statement.word(verb - 1)
    if before in ("which", "that", "(", "but") or (before == "," and verb == at):
        return statement.mention_before(verb - 1 - (statement.word(verb - 2) == ","))
    stop = verb
    if before == ",":
        # What stands between commas only describes the subject.
        stop = next((i for i in range(verb - 2, max(verb - REACH, 0), -1) if statement.words[i] == ","), verb)
    start, had_verb = statement.look_back(stop)
    while start > 1 and statement.words[start - 1] in ("after", "during", "following") and not had_verb:
        start, had_verb = statement.look_back(start - 1)
    opening = statement.opens_with_phrase(start)
    commas = [i for i in range(start, stop) if statement.words[i] == ","]
    split = statement.subject_break(start, stop, had_verb, opening)
    if (
        opening
        and commas
        and not had_verb
        and split == commas[-1]
        and statement.words[split + 1 : stop].count("and")
    ):
        split = commas[0]
    start = start if split is None else split + 1
    stop = next((i for i in range(start, stop) if statement.is_end(i)), stop)
    return statement.mentions(start + (statement.word(start) == "and"), stop, context)


def _either(statement: Statement, at: int, context: str) -> list[int]:
    """As in "Suspected sepsis", and "sepsis is suspected"."""
    following = at + 1 + (statement.word(at + 1) == ":")
    if statement.word(following) == "to":
        return _verb(statement, following, context)
    if statement.starts_object(following) and statement.word(following + 1) != ":":
        return _forward(statement, at, context)
    return _backward(statement, at, context)


def _clause_verb(statement: Statement, at: int) -> int | None:
    for place in range(at + 1, min(at + REACH // 4, len(statement.tokens))):
        if statement.is_end(place):
            break
        if statement.is_verb(place):
            return place
    return None


def _statement(statement: Statement, at: int, context: str) -> list[int]:
    """As in "Whether statins cause myopathy": what is said of the subject, or else the subject."""
    verb = _clause_verb(statement, at)
    if verb is None:
        return _forward(statement, at, context)
    said = _listed(statement, verb, statement.past_verbs(verb), context, after_verb=True)
    return said or statement.mentions(at + 1, verb, context)


def _clause(statement: Statement, at: int, context: str) -> list[int]:
    """As in "Call if fever develops or she has a rash"."""
    words = statement.words

    def ends(place: int) -> bool:
        if words[place] == "," and words[place + 1] != "or":
            ended = statement.is_verb(place - 1) or words[place - 1] in (
                "occur",
                "develop",
                "recurs",
                "recur",
            )
            return ended or place <= at + 2 or words[place + 1] in PRONOUNS or words[place + 1] in ORDERS
        if words[place] in PRONOUNS and words[place - 1] not in AUXILIARIES and statement.is_verb(place - 1):
            return True
        if words[place] in PREPOSITIONS and words[place + 1] == MENTION:
            return words[place - 1] == MENTION or words[place - 1] in _GOING_ON
        return statement.is_end(place) and words[place] not in ("following", "that")

    return statement.mentions_until(at + 1, ends)


def _next(statement: Statement, at: int, context: str) -> list[int]:
    """As in "A prior ischaemic stroke or embolism"."""
    found: list[int] = []
    for place in range(at + 1, min(at + 8, len(statement.tokens))):
        word = statement.words[place]
        if word == MENTION:
            found.append(place)
            continue
        may_describe = place <= at + 3 and statement.starts_object(place) and word not in _NOT_ADJECTIVES
        if not (word in ("or", "/") if found else may_describe):
            break
    return found


def _previous(statement: Statement, at: int, context: str) -> list[int]:
    """As in "Malaria prophylaxis"."""
    return [at - 1] if statement.word(at - 1) == MENTION else []


def _near(statement: Statement, at: int, context: str) -> list[int]:
    """As in "Had measles and mumps as a child", and "ten years ago she had a stroke"."""
    words, found = statement.words, list[int]()
    for place in range(at - 1, max(at - REACH // 4, -1), -1):
        word, cue = words[place], statement.tokens[place].cue
        if word == MENTION:
            found.append(place)
        elif word in (",", ":") or statement.is_end(place) or (cue and context in cue.contexts):
            if found or word not in (",", "which", "that"):
                break
        elif (word == "and" and (not found or words[place + 1] != MENTION)) or (
            found and statement.is_verb(place)
        ):
            break
    if found or words[at + 1] in (".", "", ")"):
        return found
    if at > 3 and words[at - 1] != ",":
        return _next(statement, at, context)
    start = at + 1 + (words[at + 1] == ",")
    return statement.mentions_until(start, statement.is_end)


def _biography(statement: Statement, at: int, context: str) -> list[int]:
    """A cue such as "in 2009" dates an illness only where one person's life is told."""
    nearby = statement.words[max(at - REACH // 4, 0) : at + 6]
    is_personal = not {"he", "she", "his", "her", "patient", "pt"}.isdisjoint(nearby)
    is_listed = statement.word(at - 1) == MENTION and at <= 3 and len(statement.tokens) <= at + 2
    return _near(statement, at, context) if is_personal or is_listed else []


REACHES: dict[str, Callable[[Statement, int, str], list[int]]] = {
    "forward": _forward,
    "verb": _verb,
    "rest": _rest,
    "determiner": _determiner,
    "backward": _backward,
    "either": _either,
    "statement": _statement,
    "clause": _clause,
    "relative": of_relative,
    "next": _next,
    "previous": _previous,
    "near": _near,
    "biography": _biography,
}
