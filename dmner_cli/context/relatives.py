"""What is said of a relative, who may as well be the one who tells of the patient."""

from dmner_cli.context.bundled import INFORMING, SEVERAL_RELATIVES
from dmner_cli.context.clauses import Statement
from dmner_cli.context.english import MENTION, NUMBER, POSSESSIVES, THE_PATIENT, is_adverb, words

_PRESENTING = words("presents presented presenting comes came complains complained admitted referred attends")
_SAME_PERSON = words("who which but after before when while then only following that although though")
_AFTER_A_RELATIVE = words("with who : - , ( ' and history hx aged age deceased dead alive passed diagnosed =")
_OF_ONE_FAMILY = POSSESSIVES | {NUMBER, "both", "a", "no", ":"}


def _is_the_topic(statement: Statement, at: int, following: int) -> bool:
    words = statement.words
    lead = words[max(at - 3, 0) : at]
    # "In siblings with autism" and "AP-1 family members" are of nobody's family.
    if (words[at] in SEVERAL_RELATIVES or " " in words[at]) and lead and _OF_ONE_FAMILY.isdisjoint(lead):
        return False
    said = [word.partition(" ")[0] for word in words[following : following + 4]]
    if said[0] not in (*_AFTER_A_RELATIVE, MENTION, "never", "previously", "without") and not (
        said[0] and statement.is_verb(following)
    ):
        return False
    if {"with", "by", "per", "to", "from"} & set(lead[-2:]) and not {"who", "with"} & set(said[:2]):
        return False
    said = said[: said.index(MENTION)] if MENTION in said else said
    return INFORMING.isdisjoint(said) or said[:2] == ["was", "found"]


def of_relative(statement: Statement, at: int, context: str) -> list[int]:
    """As in "Her sister has asthma" and "asthma (sister)"."""
    words, following = statement.words, at + 1
    if words[at - 1] == "(" and words[following] in (")", ",", "and", "at", "age", "aged", NUMBER):
        return statement.mention_before(at - 1)
    while is_adverb(words[following]):
        following += 1
    if words[following] in ("", "."):
        return statement.mention_before(at - 1) if words[at - 1] in ("-", ":") else []

    def ends(place: int) -> bool:
        word = words[place]
        if word in THE_PATIENT:
            return words[place - 1] not in ("when", "after", "before")
        if word in _PRESENTING and place > following + 1:
            return True
        return statement.is_end(place) and word not in _SAME_PERSON

    return statement.mentions_until(following, ends) if _is_the_topic(statement, at, following) else []
