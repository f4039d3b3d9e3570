"""A shallow reading of one statement: its verbs, its clauses, and the mentions in a noun phrase."""

from collections.abc import Callable

from dmner_cli.context.cues import END
from dmner_cli.context.english import (
    ADJECTIVAL,
    AFFIRMING,
    ANY_VERB,
    AUXILIARIES,
    BE,
    CARRIERS,
    DETERMINERS,
    EFFECT_VERBS,
    LINKING,
    LINKS,
    MENTION,
    MODIFYING,
    NUMBER,
    OPENERS,
    ORDERS,
    PASSIVE,
    PEOPLE,
    PLAIN_VERBS,
    POPULATIONS,
    PREPOSITIONS,
    PRONOUNS,
    VERBS,
    is_adverb,
)
from dmner_cli.context.tokens import Token

REACH = 120
"""No cue looks further, in tokens, so the time is linear even in a text with no full stop."""
_CLOSERS = {")": "(", "]": "["}
_NOT_BEFORE_A_VERB = (DETERMINERS - {"this", "these", "those", "both", "each"}) | PREPOSITIONS | {"of"}
_CURRENT = frozenset(("new", "recent", "current", "newly", "recently"))
_TAKING = ("of", "take", "takes", "taking", "using", "receive", "receiving", "on")
_CAUSAL = ("due to", "secondary to", "following")
_PLURAL = ("are", "were", "have")
_PRESENT_AGAIN = ("with", "on", "in")


class Statement:
    def __init__(self, text: str, tokens: list[Token]) -> None:
        self.text, self.tokens = text, tokens
        # One empty word past the end, which is also the word before the start.
        self.words = [*(token.word for token in tokens), ""]
        self.partner: dict[int, int] = {}
        """The other of each pair of brackets."""
        opened: list[int] = []
        for at, word in enumerate(self.words):
            if word in ("(", "["):
                opened.append(at)
            elif word in _CLOSERS and opened and self.words[opened[-1]] == _CLOSERS[word]:
                self.partner[at], self.partner[opened[-1]] = opened[-1], at
                opened.pop()

    def word(self, at: int) -> str:
        return self.words[at] if 0 <= at < len(self.words) else ""

    def written(self, at: int) -> str:
        return self.text[self.tokens[at].start : self.tokens[at].end] if self.word(at) else ""

    def is_joined(self, at: int) -> bool:
        """Whether a hyphen joins this token to the last."""
        if not 0 < at < len(self.tokens):
            return False
        return self.text[self.tokens[at - 1].end : self.tokens[at].start] in ("-", "‐", "‑", "–")

    def is_end(self, at: int) -> bool:
        return self.tokens[at].cue is END and not self.is_joined(at + 1)

    def starts_object(self, at: int) -> bool:
        """Whether a noun phrase may start here, rather than an adverbial or another clause."""
        word = self.word(at)
        if word == MENTION:
            return True
        if not word[:1].isalpha() or word in PREPOSITIONS or is_adverb(word) or self.is_end(at):
            return False
        return word not in ("and", "or", "nor", "today", "here", "using", "based", "so") and word not in VERBS

    def is_verb(self, at: int) -> bool:
        """Whether this is a clause's own verb, and not a noun, an adjective or an infinitive."""
        word, before = self.words[at], self.words[at - 1]
        if self.tokens[at].cue:
            word = word.partition(" ")[0]
            return word in VERBS or word in ("denies", "denied", "failed", "fails")
        if word in AUXILIARIES:
            return before not in ("to", "having")
        if word not in ANY_VERB or before in _NOT_BEFORE_A_VERB or self.is_joined(at):
            return False
        if self.words[at + 1] == "of" and word not in ("died", "complains", "complained"):
            return False
        cue = self.tokens[at - 1].cue if at else None
        if cue and cue.reach in ("determiner", "forward", "either", "next") and cue.contexts:
            return False
        if word in ORDERS:
            return before in (",", "and", "") or before in VERBS or self.words[at + 1] == MENTION
        if word in VERBS:
            return word not in ("noted", "reported", "described") or self.starts_object(at + 1)
        if word in PASSIVE and self.words[at + 1] in PREPOSITIONS:
            return False
        if word in EFFECT_VERBS:
            is_item = before in ("or", "nor", "") or (before == "," and word in ADJECTIVAL)
            return not is_item and self.words[at + 1] not in ("by", ",", "or")
        return word in PLAIN_VERBS and before == MENTION and self.words[at + 1] == MENTION

    def past_verbs(self, at: int) -> int:
        """The end of a run such as "have been clearly shown"."""
        while (word := self.word(at)) in BE or word in AUXILIARIES or is_adverb(word):
            at += 1
        return at + (word in ANY_VERB or word.endswith(("ed", "ing")) or word in ("seen", "shown", "found"))

    def look_back(self, at: int) -> tuple[int, bool]:
        """Where the words before `at` begin, and whether it is a verb that they follow."""
        lowest = max(at - REACH, 0)
        at -= 1
        while at >= lowest:
            if at in self.partner:
                if self.partner[at] > at:
                    break
                at = self.partner[at]
            elif self.is_verb(at):
                return at + 1, True
            elif self.is_end(at) or self.words[at] == ":":
                break
            at -= 1
        return max(at + 1, lowest), False

    def _separators(self, start: int, stop: int) -> list[int]:
        found = []
        while start < stop:
            if self.words[start] in (",", "and", "or", "nor"):
                found.append(start)
            start = max(self.partner.get(start, 0), start) + 1
        return found

    def subject_break(self, start: int, verb: int, after_verb: bool, opening: bool) -> int | None:
        """The comma or "and" after which the subject of `verb` starts, if it is not all from `start`."""
        marks = self._separators(start, verb)
        commas = [at for at in marks if self.words[at] == ","]
        if not marks:
            return None
        last, word = marks[-1], self.words[marks[-1]]
        if word == "," or last == verb - 1:
            return last
        between_clauses = [at for at in commas if self.words[at + 1] == "and"]
        if opening and commas:
            return commas[-1]
        if between_clauses and (len(commas) == 1 or (after_verb and self.word(verb) not in _PLURAL)):
            return between_clauses[-1]
        if word == "and" and (after_verb or self.words[last + 1] in DETERMINERS):
            return between_clauses[0] if between_clauses else last
        return None

    def opens_with_phrase(self, start: int) -> bool:
        """Whether the words from `start` are like "In these patients," and come before the subject."""
        first = self.word(start).partition(" ")[0]
        return first in OPENERS or self.word(start - 1).partition(" ")[0] in OPENERS or is_adverb(first)

    def phrase_end(self, start: int, context: str) -> tuple[int, bool]:
        """Where a list of noun phrases ends, and whether it is at a verb."""
        at, seen, limit = start, False, min(start + REACH, len(self.tokens))
        while at < limit:
            word, cue = self.words[at], self.tokens[at].cue
            if at in self.partner:
                if self.partner[at] < at:
                    break
                at = self.partner[at]
            elif word == MENTION:
                seen = True
            elif word == ":" and (seen or at > start + 4):
                # The words before it are the label of another field.
                return at - (self.words[at - 1] == MENTION), False
            elif self.is_verb(at) or (
                word in PRONOUNS and (word != "i" or self.words[at - 1] in (",", "and"))
            ):
                return at, True
            elif cue is END:
                if (resumed := self._past_aside(at) if context == "historical" else None) is not None:
                    at = resumed
                elif self.is_end(at) and (seen or at > start + 2 or word not in _CAUSAL):
                    break
            elif (cue and self._gives_way(at, context, seen or at > start + 4)) or (word == "-" and seen):
                break
            at += 1
        return min(at, limit), False

    def _past_aside(self, at: int) -> int | None:
        """The end of what only interrupts a history: a cause, ", which was mild," or a list's semicolon."""
        word, following = self.words[at], self.words[at + 1 : at + 12]
        if word == "which" and self.words[at - 1] == "," and "," in following:
            return at + 1 + following.index(",")
        is_list = word == ";" and following[0] == MENTION and following[1] in (";", ".", "")
        return at if is_list or word in _CAUSAL or word == "after" else None

    def _gives_way(self, at: int, context: str, seen: bool) -> bool:
        cue = self.tokens[at].cue
        assert cue
        if not cue.contexts:
            return context == "negated" and self.words[at].startswith(("no ", "not ", "without "))
        if cue.reach in ("backward", "near", "previous", "biography", "next"):
            return False
        if cue.reach in ("clause", "relative"):
            return seen
        if context == "negated":
            return seen and ("historical" not in cue.contexts or self.words[at - 1] not in ("or", "nor"))
        return seen and (context in cue.contexts or "negated" in cue.contexts or "family" in cue.contexts)

    def mentions(self, start: int, stop: int, context: str, after_verb: bool = False) -> list[int]:
        """The mentions that head the phrases of a list: in "rash with ampicillin", not the drug."""
        found: list[int] = []
        words, denies = self.words, context in ("negated", "uncertain")
        last_or = max((at for at in range(start, stop) if words[at] in ("or", "nor")), default=-1)
        # After a list's only comma, "and" starts something new.
        commas = words[start:stop].count(",")
        lone = ("with", "and") if denies and commas == 1 else ("with",)
        aside, linking, outer = False, False, []
        for at in range(start, stop):
            word, before = words[at], words[at - 1]
            if word == MENTION:
                if not aside and not (context not in ("historical", "family") and self._is_presumed(at)):
                    found.append(at)
            elif at in self.partner:
                if self.partner[at] > at:
                    outer.append(aside)
                elif outer:
                    aside = outer.pop()
            elif outer and (self.tokens[at].cue or self.is_verb(at)):
                aside = True
            elif word in (",", "or", "nor", "and"):
                affirms = words[at + 1] in AFFIRMING and at > last_or and (word == "," or commas < 2)
                is_current = not _CURRENT.isdisjoint(words[at + 1 : at + 3])
                if affirms if context == "negated" else is_current and context == "historical":
                    break
                if word == "," and words[at + 1] in lone and found and at > last_or:
                    break
                aside = aside and (word == "and" or bool(outer))
            elif (
                denies
                and word in PEOPLE
                and words[at + 1] in ("with", "on", "receiving", "taking", "treated")
            ):
                break
            elif word in LINKS:
                linking = before not in ("side", "adverse")
            elif word in ("taking", "receiving", "using", "causing", "requiring") and found:
                aside = True
            elif word in PREPOSITIONS and not self.is_joined(at) and words[at + 1] != NUMBER:
                if context == "hypothetical" and found:
                    aside = True
                elif not denies:
                    aside = aside or (word in _PRESENT_AGAIN and bool(found) and not before.endswith("ed"))
                elif linking and word in ("between", "on", "with"):
                    linking = not found
                elif found:
                    aside = aside or not (before in ("such", "well", "or", "nor") or word == "as")
                elif word != "to" or words[at + 1] not in ANY_VERB:
                    carried = before in CARRIERS and words[at - 2] not in ("side", "adverse")
                    aside = aside or not (carried or at == start or (after_verb and at <= start + 2))
        return found

    def _is_presumed(self, at: int) -> bool:
        """Whether a mention is taken for granted: "asthma patients", "drug-induced", "her asthma"."""
        following = self.words[at + 1]
        if self.words[at - 1] in ("his", "her", "my") and self.word(at - 2) not in _TAKING:
            return True
        return following in POPULATIONS or (following in MODIFYING and self.is_joined(at + 1))

    def mentions_until(self, start: int, ends: Callable[[int], bool]) -> list[int]:
        """All the mentions up to an end, or to a verb that has a subject of its own."""
        words, had_verb = self.words, False
        stop = min(start + REACH, len(self.tokens))
        since = start
        for at in range(start, stop):
            if ends(at) or self.partner.get(at, start) < start:
                stop = at
                break
            if self.is_verb(at) and words[at - 1] not in LINKING and not is_adverb(words[at - 1]):
                if had_verb and words[at] in ORDERS:
                    stop = at
                    break
                if had_verb and words[at - 1] not in ("and", "or", ",", "who", "but", "not"):
                    split = self.subject_break(since, at, True, False)
                    if split is not None and not any(words[i] == "or" for i in range(split, at)):
                        stop = split
                        break
                had_verb, since = True, at
        return [at for at in range(start, stop) if words[at] == MENTION]

    def mention_before(self, at: int) -> list[int]:
        """The mention that ends here, with any that is its short form in brackets."""
        places = (at - 4, at - 2) if self.partner.get(at - 1) == at - 3 else (at - 1,)
        return [place for place in places if self.word(place) == MENTION]
