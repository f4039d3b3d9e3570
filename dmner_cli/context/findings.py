"""What one statement says of its mentions: by its cues, and as the field of a form."""

from collections.abc import Iterator
from typing import NamedTuple

from dmner_cli.context.bundled import NO_ANSWERS, NOT_OPPOSITES, RELATIVES
from dmner_cli.context.clauses import REACH, Statement
from dmner_cli.context.english import ANY_VERB, MENTION, NUMBER, YEAR, is_adverb, words
from dmner_cli.context.scopes import REACHES

_BEFORE_AN_ANSWER = words(": ? = - |") | {"\t"}

_TESTS = words("test tests testing screen serology culture cultures pcr result results status")
_EXPLAINED = words("related associated involved implicated caused explained linked attributed mediated")
_HAPPENING = words("occur develop arise recur appear persist worsen return")


class Finding(NamedTuple):
    """The words at `start:end` give a context to the tokens at `places`."""

    context: str
    start: int
    end: int
    places: list[int]


def _is_lookalike(statement: Statement, at: int) -> bool:
    """Whether a cue's word is something else here: nitric oxide, the month, or part of a compound."""
    word, following, written = statement.words[at], statement.words[at + 1], statement.written(at)
    if word == "no":
        if following in (".", "and", "or", "was", "is") or statement.is_joined(at + 1):
            return True
        shouted = statement.written(at + 1).isupper() and statement.written(
            at + 2
        ).upper() == statement.written(at + 2)
        return written == "NO" and not shouted and following != MENTION
    if word == "may":
        is_dated = written == "May" or {statement.words[at - 1], following} & {NUMBER, YEAR}
        return (bool(is_dated) or statement.words[at - 1] in ("in", "since")) and not (
            following in ANY_VERB or is_adverb(following)
        )
    if word in ("could", "might"):
        participle = statement.word(at + 2) if (word, following) == ("could", "be") else ""
        is_ability = participle.endswith("ed") and participle not in _EXPLAINED
        return is_ability or following.startswith(("not", "no longer", "never"))
    if word in ("prn", "p . r . n .", "as needed"):
        # "Morphine 2 mg prn pain" gives a condition, and "prn morphine" a drug.
        return not {MENTION, NUMBER} & set(statement.words[max(at - 3, 0) : at]) or statement.words[
            at - 1
        ] in (",", "and")
    if word in ("ve", "ve for"):
        return statement.text[statement.tokens[at].start - 1] != "-"
    if word in RELATIVES and written.isupper():
        return not statement.written(at + 1).isupper() and following not in (":", "-", "")
    if word in ("negative", "neg"):
        return statement.starts_object(at + 1) and statement.word(at + 2) not in _TESTS
    return statement.is_joined(at) and statement.words[at - 1] != MENTION and " " not in word


def _field_label(statement: Statement, at: int) -> list[int] | None:
    """The mentions that the "no" at this place answers, if it is the answer in a form."""
    words = statement.words
    if words[at - 1] not in _BEFORE_AN_ANSWER or words[at] == "not" or words[at].split()[0] not in NO_ANSWERS:
        return None
    following = at + 1 + (words[at + 1] in ("reported", "noted", "known", "seen"))
    labelled = statement.word(following + 1) in (":", "?", "=")
    goes_on = statement.starts_object(following) or words[following] in (NUMBER, "(", "of")
    cue = statement.tokens[at].cue
    if (goes_on and not labelled) or (" " in words[at] and not (cue and cue.reach == "either")):
        return None
    found: list[int] = []
    for place in range(at - 2, max(at - REACH, -1), -1):
        if words[place] in _BEFORE_AN_ANSWER or words[place] in (";", "yes"):
            # Back at the last field, whose answer runs to a comma.
            commas = [i for i in range(place, at) if words[i] == ","]
            return [i for i in found if not commas or i > commas[-1]][:1] if words[place] != "-" else found
        if words[place] == MENTION:
            found.append(place)
    return found


def _marked(statement: Statement, at: int) -> tuple[int, int] | None:
    """The first and last token of what denies this one mention: "non-", "-free", "(-)" or an empty box."""
    words, word = statement.words, statement.word
    if words[at - 1] == "non":
        first = statement.written(at).lower().replace("-", " ").replace("'", " ").split()[:1]
        return None if first and first[0] in NOT_OPPOSITES else (at - 1, at - 1)
    if words[at + 1] == "free" and word(at + 2) not in ("survival", "interval", "radical", "radicals"):
        return (
            (at + 1, at + 1) if statement.is_joined(at + 1) or not statement.starts_object(at + 2) else None
        )
    if words[at + 1] in ("negative", "neg") and (statement.is_joined(at + 1) or word(at + 2) == MENTION):
        return at + 1, at + 1
    if words[at - 1] == "☐":
        return at - 1, at - 1
    if at > 1 and words[at - 2 : at] == ["[", "]"]:
        return at - 2, at - 1
    signs = [i for i in (at - 3, at + 1) if i >= 0 and words[i : i + 3] in (["(", "-", ")"], ["[", "-", "]"])]
    if not signs:
        return None
    # Signs stand either all before their mentions or all after them: the first of a run tells which.
    first_sign = next(
        i for i in range(max(at - REACH, 0), at + 2) if word(i) in ("(", "[") and word(i + 1) in ("+", "-")
    )
    wanted = at + 1 if word(first_sign - 1) == MENTION else at - 3
    return (wanted, wanted + 2) if wanted in signs else None


def _is_inverted_condition(statement: Statement, at: int) -> bool:
    """As in "should fever develop"."""
    following = statement.words[at + 1 : at + 12]
    return MENTION in following[:3] and following[0] not in ANY_VERB and not _HAPPENING.isdisjoint(following)


def findings(statement: Statement) -> Iterator[Finding]:
    tokens, words = statement.tokens, statement.words
    denied_to = -1
    for at, token in enumerate(tokens):
        cue = token.cue
        if token.mention is not None:
            if mark := _marked(statement, at):
                yield Finding("negated", tokens[mark[0]].start, tokens[mark[1]].end, [at])
        elif words[at - 1] in _BEFORE_AN_ANSWER and (label := _field_label(statement, at)) is not None:
            yield Finding("negated", token.start, token.end, label)
        elif token.word == "should" and _is_inverted_condition(statement, at):
            yield Finding(
                "hypothetical", token.start, token.end, REACHES["clause"](statement, at, "hypothetical")
            )
        elif cue and cue.contexts and (cue.own or not _is_lookalike(statement, at)):
            reach = cue.reach
            if token.word == "?":
                if words[at + 1] in NO_ANSWERS or words[at + 1] in ("yes", "y"):
                    continue
                reach = "next" if words[at + 1] and tokens[at + 1].start == token.end else reach
            elif token.word in ("negative", "neg") and words[at + 1] == MENTION:
                reach = "next"
            # "No findings to suggest pneumonia" leaves no doubt.
            if cue.contexts == ("uncertain",) and at < denied_to:
                continue
            places = REACHES[reach](statement, at, cue.contexts[0])
            if places and "negated" in cue.contexts:
                denied_to = places[0]
            yield from (Finding(context, token.start, token.end, places) for context in cue.contexts)
