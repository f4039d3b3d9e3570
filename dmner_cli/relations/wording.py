"""What the words around two mentions say of them: which way the effect goes, and whether it is denied.

Each word of a text is reduced to one letter, its role, so that a phrase is a short regular expression:

    C G V D  a mention     u  raises     d  lowers       l  loss of        i  inhibitor     g  gain of
    t  treats    T  treatment    s  stopping   e  after
    a  associated   b  binds    n  not     q  whether
    o  of     f  for, against    w  with     y  by     p  in, on, to     r  which     v  is, may
    x  a filler    &  and    ;  the end of a clause    .  any other word    space  the end of a sentence
"""

import re
from typing import NamedTuple

from dmner_cli.caching import recent

_ROLES = {
    "l": r"knock(ed|ing)?[- ]?(down|out)s?|ko|silenc(ing|ed)|deplet(ion|ed|ing)|delet(ion|ed|ing)|"
    r"deficien\w+|loss|lack(ing)?|ablat\w+|null|-/-|[−–]/[−–]|s[ih]rnas?|rnai|inhibition|blockade|"
    r"inactivation|disruption|absence|suppression|down[- ]?regulation|(haplo)?insufficiency|antagonism|"
    r"deprivation|neutrali[sz]ation|reduction|repression|degradation|under[- ]?expression",
    "i": r"inhibitors?|antagonists?|blockers?|suppressors?|repressors?|antidotes?",
    "g": r"over[- ]?express\w+|activation|agonists?|activators?|inducers?|up[- ]?regulation|stimulation|"
    r"induction|elevation|accumulation|amplification|overdose|high|higher|excess\w*",
    "u": r"increas\w+|induc(e[sd]?|ing|ible)|caus(e[sd]?|ing|ative)|enhanc\w+|promot(e[sd]?|ing)|"
    r"(trans)?activat(e[sd]?|ing)|stimulat\w+|up[- ]?regulat\w+|elevat\w+|augment\w*|potentiat\w+|"
    r"exacerbat\w+|aggravat\w+|worsen\w*|trigger\w*|provok\w+|produc(e[sd]?|ing)|le(d|ads|ading)|"
    r"result(ed|ing|s in)|side[- ]effects?|rais(e[sd]?|ing)|boost\w*|accelerat\w+|"
    r"facilitat\w+|develop(s|ed|ing)?|"
    r"predispos\w+|evok\w+|elicit\w*|precipitat\w+|positively|drives?|stabili[sz]e[sd]?|adverse|"
    r"complications?|experienced|rose",
    "d": r"decreas\w+|reduc(e[sd]?|ing)|inhibit(s|ed|ing|ory)?|suppress(e[sd]|ing|ive)?|attenuat\w+|"
    r"block(s|ed|ing)?|prevent\w*|abolish\w*|abrogat\w+|down[- ]?regulat\w+|ameliorat\w+|alleviat\w+|"
    r"\w*protect\w*|revers(e[sd]?|ing|al)|antagoni[sz]\w+|low(er(s|ed|ing)?)?|impair(s|ed|ing)?|"
    r"repress\w*|diminish\w*|relie(f|v\w+)|mitigat\w+|counteract\w*|blunt\w*|inactivat\w+|negatively|"
    r"inverse(ly)?|deplete[s]?|silences?|degrade[sd]?|lessen\w*|declined?|fell|fewer|slow(s|ed)",
    "t": r"treat(s|ing)?|improv\w+|effective(ness)?|efficac\w+|cure[sd]?|resolv\w+|respon(d\w*|sive)|"
    r"prescribed|approved|benefi\w+|help(s|ed)|indicated|heal(s|ed)|rescue[sd]?|manage[sd]?",
    "T": r"(pre)?treat(ed|ments?)|\w*therap(y|ies|eutic)|management|prophyla\w+",
    "s": r"discontinu\w+|withdraw\w+|cessation|stop(ped|ping)",
    "e": r"after|following|due|secondary|attribut\w+",
    "a": r"associat\w+|correlat\w+|link(s|ed)?|relat(ed|ion\w*)|involve\w+|implicated|contribut\w+|role|"
    r"(affect|influenc|regulat|modulat|mediat|alter|chang)(s|e|es|ed|ing|ors?)?|effects?|risks?|"
    r"susceptibility|responsible|required|differ(ed|ences?)?",
    "b": r"binds?|binding|bound|interact\w*|ligands?|affinity|complex(es)?",
    "n": r"not?|\w+n[’']t|cannot|never|neither|nor|none|fail(s|ed)?|unable|"
    r"un(related|affected|changed|altered)|"
    r"ineffective|unlikely",
    "q": r"whether|if|(investigat|examin|evaluat|determin|explor|hypothesi[sz])(e|ed|es|ing)|"
    r"assess(ed|ing)?|aim(s|ed)?|sought|tested|studied|purpose|objectives?|\?",
    "o": "of",
    "f": "for|against|targeting",
    "w": "with",
    "y": "by|via|through",
    "p": "in|on|to|at|from|among|between|into|as",
    "r": "which|who",
    "v": r"is|are|was|were|be|been|being|ha[sd]|have|may|might|can|could|do|does|did|will|would|also",
    "x": r"the|an?|its|their|both|expression|levels?|genes?|proteins?|activit(y|ies)|mrna|"
    r"receptors?|not only|"
    r"signall?ing|serum|plasma|\w{4,}ly|significant|marked|potent|selective|specific|strong|genetic",
    "&": "and|or|/|plus",
    ";": "[;:]|but|whereas|while|although|though|however|because|that|when|unlike",
    ",": ",",
    "-": "[-‐‑–]",
    "(": r"[(\[]",
    ")": r"[)\]]",
}
_ROLE = re.compile("|".join(f"(?P<r{ord(role)}>{words})" for role, words in _ROLES.items()))

# A loss that belongs to one mention: "knockdown of A", "low A", "A-deficient", "an A inhibitor".
_LOSS_BEFORE = re.compile(
    r"(?:(?:[li][of]x*\.?|[ ;]x*[ld][op]?|(?<![CGVD])(?<![CGVD]-)l)x*(?:[CGVD]x?[,&]+x*)*|[ ;]x*dx+ox*)-?$"
)
_LOSS_AFTER = re.compile(r"[-x()]{0,2}[li](?:[-(]?l\)?)*(?!o)")
_OTHERS_LOSS = re.compile(r"[CGVD][-x]?[li]|[li]ox*[CGVD]|[CGVD]-[udg]")
_MEANS = re.compile(r"x*(?:[yw.]x*)?l(?!o)")  # "Knockdown of A by siRNA" is one loss.
_ASIDE = re.compile(r"\([^()]*\)")
_LAST_VERB = re.compile(r".*[&,;][vxr]*(?=(?:n[vxp]*)?[udtab])")
_LIST = re.compile(r"(?:[x()]*[,&]+x*[CGVD])*[x()]*[,&]+x*")
_LIST_MATES = re.compile(r"^(?:[,&]+x*[CGVD])+|(?:[CGVD]x?[,&]+x*)+$")
_EXCEPTED = re.compile(r",?[;&]n[^udtab,]*[CGVD]x?,?")
_VERB_AFTER = re.compile(r"[-x)li]*[vx]*(n[vx]*)?([udt])(?![xg]*[CGVD])")
_VERB_BEFORE = re.compile(r"([udgtT])a?[op]x*$")
_TREATS = re.compile(r"t|T[of]|f[x.]?$")
_IS_TREATED = re.compile(r"t|^[x)]*v[vx]*Tw")
_DENIAL = re.compile(r"n[vxp.]{0,4}[udtabglie]|[vx]n[vx.]{0,3}[pwyf]?[x.]?$|nx*$")
_DENIAL_BEFORE = re.compile(r"n[x.]{0,2}(?:[udgab][opy]x*|;x*)?$")
_DENIAL_AFTER = re.compile(r"[x)]*v[vx]*n")
_ATTACHED = re.compile(r"\)?-[ua]x?|uy")
_DENIAL_JUST_BEFORE = re.compile(r"(?<!v)n[x.]?$")
_STOPPED = re.compile(r"so?x*C|C[Tvx]*s")
_PARALLEL = {a + b: re.compile(f"[^&,]{b}x?[&,]+[x.]?{a}[^&,]") for a in "CGVD" for b in "CGVD"}
_DETOUR = re.compile(r"[CGVD]|\.{4}")
_PLAIN = 9


@recent(1 << 16)
def role(word: str) -> str:
    if word in ("", "C", "G", "V", "D"):
        return word or " "
    found = _ROLE.fullmatch(word) if len(word) < 30 else None
    return chr(int(found.lastgroup[1:])) if found and found.lastgroup else "."


class Reading(NamedTuple):
    link: str
    """The roles of the words that join the two, without asides and earlier verbs."""
    sign: int = 0
    """1 if they rise and fall together, -1 if one lowers the other, and 0 if the words do not say."""
    reversed: bool = False
    """Whether one of them is knocked down, inhibited or lacking."""
    plain: bool = False
    """Whether the link is short, and passes no other mention or clause."""
    listed: bool = False
    denied: bool = False
    crossed: bool = False
    """Whether each belongs to another clause, or to another partner."""
    attached: bool = False
    """As in "cisplatin-induced nephrotoxicity", which holds whatever the sentence denies of it."""

    @property
    def asserts(self) -> bool:
        return not (self.denied or self.crossed) and bool(self.sign or "a" in self.link or "b" in self.link)


def _direction(link: str, before: str, kinds: str) -> int:
    """The sign that the words of a link give by themselves."""
    if lowering := link.count("d") + link.count("l") + link.count("i"):
        return -1 if lowering % 2 else 1
    if "u" in link or "g" in link:
        return 1
    if kinds[1] == "D":
        return -1 if _TREATS.search(link) else 0
    if kinds[0] == "D":
        if _IS_TREATED.search(link) or (link.startswith("w") and before.rstrip("x").endswith("To")):
            return -1
        return int("e" in link)
    return 0


def are_siblings(between: str) -> bool:
    """Whether two mentions with these roles between them are items of a list, or one explains the other."""
    return between in ("", "(", "x(", "-", "vx") or bool(_LIST.fullmatch(between))


def _is_list(before: str, between: str, after: str) -> bool:
    """Not so in "a link between A and B", "A, a B inhibitor", or "in the absence of A, B rose"."""
    if not _LIST.fullmatch(between) or "a" in before[-3:]:
        return False
    return "&" in between or not (
        _LOSS_AFTER.match(after) or (before.endswith("lo") and _VERB_AFTER.match(after))
    )


def read(roles: str, first: int, second: int) -> Reading:
    """The reading of the mentions at two places of one sentence."""
    between = roles[first + 1 : second]
    before = roles[max(first - 8, 0) : first]
    before = before[max(before.rfind(" "), 0) :]
    after = roles[second + 1 : second + 9].partition(" ")[0]
    if _is_list(before, between, after):
        return Reading("&", listed=True)
    kinds = roles[first] + roles[second]
    if _ATTACHED.fullmatch(between) and not _LOSS_AFTER.match(after):
        denied = bool(_DENIAL_JUST_BEFORE.search(before))
        return Reading(between, int("u" in between), plain=True, denied=denied, attached=True)
    own = _LOSS_AFTER.match(between)
    lost_first = bool(own or _LOSS_BEFORE.search(before))
    lost_second = bool(_LOSS_AFTER.match(after))
    link = between[own.end() :] if own else between
    if lost_first and (means := _MEANS.match(link)):
        link = link[means.end() :]
    if len(link) > 2:
        link = _OTHERS_LOSS.sub(".", _LIST_MATES.sub("", _EXCEPTED.sub("", _ASIDE.sub("", link))))
    # In "A for B and C for D", neither is A for D.
    crossed = ";" in link or (len(link) > 4 and bool(_PARALLEL[kinds].search(link)))
    if verb := _LAST_VERB.match(link):
        # In "X raised A and lowered B", it is not A that lowers B.
        crossed = crossed or (verb[0][0] in "&," and bool(re.search("[udt][xg]*$", before)))
        link = link[verb.end() :]
    denied = bool(_DENIAL.search(link.rpartition(";")[2]))
    sign = _direction(link, before, kinds)
    if not sign and "b" not in link:
        if "a" not in link and (later := _VERB_AFTER.match(after)):
            sign, denied = _direction(later[2], "", kinds), denied or bool(later[1])
        elif earlier := _VERB_BEFORE.search(before):
            sign = (
                -1 if earlier[1] == "d" or (earlier[1] == "t" and "D" in kinds) else int(earlier[1] in "ug")
            )
    plain = len(link) <= _PLAIN and not crossed and not _DETOUR.search(link)
    if len(link) <= _PLAIN and not crossed and not denied:
        denied = bool(_DENIAL_BEFORE.search(before) or (not sign and _DENIAL_AFTER.match(after)))
    if sign < 0 and kinds in ("CD", "DC") and _STOPPED.search(f"{before}{kinds[0]}{link}{kinds[1]}{after}"):
        return Reading(link, 1, True, plain, denied=denied, crossed=crossed)
    lost = lost_first != lost_second
    if not sign:
        # "Gefitinib, an EGFR inhibitor" and "inhibition of EGFR by gefitinib" need no verb.
        sign = -1 if lost and len(link) <= 4 and "a" not in link and "D" not in kinds else 0
        return Reading(link, sign, plain=plain, denied=denied, crossed=crossed)
    return Reading(link, -sign if lost else sign, lost or "l" in link, plain, denied=denied, crossed=crossed)


def denies(cue: str, mention_is_disease: bool) -> bool:
    """Whether a cue that negates a mention also denies its relations.

    A rash that has resolved was still caused, and mice that lack a gene show what the gene does.
    """
    roles = set(map(role, cue.lower().split()))
    return "n" in roles or not ("t" in roles or ("l" in roles and not mention_is_disease))
