"""Short documents from model-written patterns: the corpora are abstracts, but users also give one sentence.

A pattern names its concepts by kind, as in {C} and {D2}. After `|` come its relations: `C+D` is a positive
correlation, and the other signs are in `_SIGNS`. Any other pair is unrelated. `<a/b>` is a choice.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from random import Random

from dmner_cli.formats.relations import TYPE_ORDER
from dmner_cli.records import Entity, Record, Relation
from dmner_cli.relations.scheme import ASSOCIATION, KINDS, NEGATIVE, POSITIVE

_SIGNS = {
    "+": POSITIVE,
    "-": NEGATIVE,
    "~": ASSOCIATION,
    "=": "Bind",
    "&": "Cotreatment",
    "?": "Comparison",
    "!": "Drug_Interaction",
    ">": "Conversion",
}
_CHOICES = {
    "causes": "causes/caused/may cause/can cause/induces/induced/can lead to/led to/results in/triggered/"
    "increases the risk of/worsened/exacerbates/is a known cause of/was associated with an increased risk of/"
    "provoked/precipitated/produced/raised the incidence of/aggravated",
    "treats": "treats/is used to treat/is effective in/is effective against/prevents/"
    "prevented/relieved/improves/"
    "improved/reduces the risk of/reduced/protects against/is a treatment for/is approved for/ameliorated/"
    "alleviates/is first-line therapy for/is indicated for/was given for/is used for/attenuated/"
    "was associated with a lower risk of/is prescribed for/cured/is used in the management of",
    "raises": "increases/increased/activates/activated/induces/induced/upregulates/up-regulated/enhanced/"
    "stimulates/promotes/elevated/raised/led to an increase in",
    "lowers": "decreases/decreased/inhibits/inhibited/reduces/reduced/suppresses/suppressed/downregulates/"
    "down-regulated/blocks/represses/lowered/abolished/caused a decrease in",
    "raised": "increased/activated/induced/upregulated/enhanced/elevated",
    "lowered": "decreased/inhibited/reduced/suppressed/downregulated/blocked",
    "loss": "knockdown/knockout/silencing/depletion/deletion/loss/inhibition/deficiency/ablation/blockade",
    "linked": "is associated with/was associated with/is linked to/plays a role in/is involved in/"
    "has been implicated in/is related to",
    "amount": "// expression/ levels/ activity/ mRNA",
    "who": "The patient/She/He/A 62-year-old man/A young woman/Three patients",
    "opening": "///////In this study, /We found that /In mice, /Overall, /"
    "These results show that /In our cohort, ",
    "ending": "/////// in rats/ in elderly patients/ in vitro/ in this trial/"
    " at high doses/ within two weeks",
}
_PATTERNS = """
<opening>{C} <causes> {D}<ending> | C+D
<opening>{C} <causes> {D}<ending> | C+D
<opening>{C} <treats> {D}<ending> | C-D
<opening>{C} <treats> {D}<ending> | C-D
{C} <causes> {D} and {D2} | C+D C+D2
{C} <causes> {D}, {D2} and {D3} | C+D C+D2 C+D3
{C} and {C2} <cause/can cause/induced> {D} | C+D C2+D
{C} and {C2} <prevent/are used to treat/reduced> {D} | C-D C2-D
{C} <treats> {D} and {D2} | C-D C-D2
{C} <treats> {D}<,/> <but/and> <causes> {D2} | C-D C+D2
{C} <causes> {D}<,/> <but/and> <treats> {D2} | C+D C-D2
{C} <treats> {D}<;/, whereas/, while/ and> {C2} <causes> {D2} | C-D C2+D2
{C} <causes> {D}<;/, whereas/, while/ and> {C2} <treats> {D2} | C+D C2-D2
{C} <causes> {D} in patients with {D2} | C+D C*D2
{C} <causes> {D} but not {D2} | C+D
{C}, but not {C2}, <causes> {D} | C+D
{C}-<induced/associated/related> {D}</ is rare/: a case report/ was seen in two patients> | C+D
{C} <prevented/attenuated/protects against/reduced> {C2}-induced {D} | C-D C2+D C-C2
{D} <was caused by/induced by/due to/after/following/secondary to/is a side effect of> {C} | C+D
{D} <is a common adverse effect of/was reported with/occurred after/is a complication of> {C} | C+D
{D} <was treated with/responded to/improved with/is prevented by/resolved with/was relieved by> {C} | C-D
{C} <for/in the treatment of/for the prevention of/therapy for> {D} | C-D
<Treatment/Prevention/Management> of {D} with {C} | C-D
<who> developed {D} <after/while taking/on/after starting/during treatment with> {C} | C+D
<who> <received/was given/takes/was treated with/was started on> {C} for {D} | C-D
<who> <received/was given/took> {C} for {D} and developed {D2} | C-D C+D2
<who> with {D} <treated with/on/receiving> {C} developed {D2} | C-D C+D2
<who> <was started on/received/took> {C}. <Two weeks later/On day 5,> {D} <developed/occurred> | C+D
<Side effects/Adverse effects> of {C} include {D} and {D2} | C+D C+D2
{C} </use /therapy /exposure ><was/is> associated with {D} | C+D
{C} <is contraindicated in/should be avoided in/needs caution in> {D} | C~D
{C} deficiency <causes> {D} | C-D
<opening>{C} <raises> {G}<amount><ending> | C+G
<opening>{C} <lowers> {G}<amount><ending> | C-G
{C} <lowers> {G} and <raises> {G2} | C-G C+G2
{C} <raises> {G} and {G2} | C+G C+G2
{C} <lowers> {G} and {G2} | C-G C-G2
{C} is <a/a potent/a selective> {G} <inhibitor/antagonist/blocker> | C-G
{C} is an <inhibitor/antagonist> of {G} | C-G
{C} is an <agonist/activator/inducer> of {G} | C+G
{C} is a {G} <agonist/activator/inducer> | C+G
The {G} inhibitor {C} <treats> {D} | C-G C-D G*D
{C}, a {G} inhibitor, <causes> {D} | C-G C+D G*D
{C}, an inhibitor of {G}, <lowers> {G2}<amount> | C-G C-G2 G*G2
{G}<amount> was <raised> by {C} | C+G
{G}<amount> was <lowered> by {C} | C-G
{C} <binds/binds to/has high affinity for/is a ligand of> {G} | C=G
{C} is <metabolized by/a substrate of/transported by> {G} | C~G
{G} <raises> {C} levels | C+G
{G} <loss> <raises> {C} levels | C-G
<loss> of {G} <lowers> {C} levels | C+G
<opening>{G} <raises> {G2}<amount><ending> | G+G2
<opening>{G} <lowers> {G2}<amount><ending> | G-G2
<opening><loss> of {G} <raises> {G2}<amount><ending> | G-G2
<opening><loss> of {G} <lowers> {G2}<amount><ending> | G+G2
{G} <loss/siRNA> <raises> {G2}<amount> | G-G2
{G} <loss/siRNA> <lowers> {G2}<amount> | G+G2
<Overexpression/Activation> of {G} <raises> {G2}<amount> | G+G2
{G} <overexpression/activation> <lowers> {G2}<amount> | G-G2
{G2}<amount> was <raised> <by/after> {G} <loss> | G-G2
{G2}<amount> was <lowered> in {G}<-deficient/ knockout/-null> mice | G+G2
{G} <binds/binds to/interacts with/forms a complex with> {G2} | G=G2
{G} <regulates/modulates/phosphorylates> {G2} | G~G2
<opening>{G} <linked> {D} | G~D
<Mutations/Variants/Polymorphisms> in {G} <cause/are associated with/predispose to/were found in> {D} | G~D
{G} mutations <cause/are associated with/increase the risk of/are common in> {D} | G~D
{D} is caused by mutations in {G} | G~D
{G}</ overexpression> <promotes/drives/induced/aggravated> {D} | G+D
{G}</ overexpression> <protects against/suppresses/prevented> {D} | G-D
{G} is <overexpressed/upregulated/elevated> in {D} | G+D
{G} is <downregulated/reduced> in {D} | G-D
<loss> of {G} <causes> {D} | G-D
{G} <loss> <reduced/prevented/protects against/attenuated> {D} | G+D
{G} {V} <causes> {D} | V+D G~D
The {V} <mutation/variant> in {G} <causes> {D} | V+D G~D
{V} <linked> {D} | V~D
{G} {V} <linked> {D} | V~D G~D
{V} <protects against/reduces the risk of> {D} | V-D
{G} {V} <confers resistance to/predicts response to/alters the metabolism of> {C} | C~V C~G
{C} <interacts with/has a drug interaction with/should not be taken with> {C2} | C!C2
{C} <plus/combined with/in combination with> {C2} <treats> {D} | C&C2 C-D C2-D
{C} <was compared with/versus/was superior to/was more effective than> {C2} <for/in> {D} | C?C2 C-D C2-D
{C} is <converted to/metabolized to/oxidized to> {C2} | C>C2
{C} <raises> {C2} <levels/concentrations> | C+C2
{C} <lowers> {C2} <levels/concentrations> | C-C2
{C} <did not cause/was not associated with/had no effect on/failed to prevent/does not treat> {D} |
{G} <did not affect/does not bind/had no effect on/did not increase> {G2} |
<We measured/We assayed/The panel included> {G}<,/ and> {C} and {G2} |
{G} and {G2} were <measured/sequenced/analysed> |
{C} and {C2} were <purchased from the supplier/dissolved in water/measured> |
<who> has {D}. <She/He> <also takes/is allergic to> {C} |
<who> <takes/was given/is on> {C} for {D}< and/,> {C2} for {D2} | C-D C2-D2
{D} was treated with {C}< and/, and> {D2} with {C2} | C-D C2-D2
{C} <causes> {D} and {C2} {D2} | C+D C2+D2
{G} <raises> {G2}< and/, whereas> {G3} <lowers> {G4} | G+G2 G3-G4
{D} <resolved/improved/disappeared> <after/on> <withdrawal/discontinuation> of {C} | C+D
{D} <resolved/improved> <when/after> {C} was <stopped/discontinued/withdrawn> | C+D
{C} <lowers> {C2} and <treats> {D} | C-C2 C-D C2*D
{C} <causes> {D} <regardless of/in people without/independently of> {D2} | C+D
<who> <has a history of/was admitted with/reported> {D}. <Medications include/Tests were done for> {C} |
<We recorded/Covariates were/We adjusted for/Data were collected on> age, {D}, {D2} and <use of /serum />{C} |
<Cells were washed with/Samples were fixed in/Mice were anesthetized with> {C} and <stained/probed> for {G} |
{G}<amount> was <measured by ELISA/used as a control/determined> and {C} by <HPLC/a kit> |
{C} is <a white powder/inexpensive/widely available>. {D} is <common/a chronic condition/rare> |
{G} <is on chromosome 7/has nine exons/was cloned>. {D} is <common/a chronic condition/rare> |
<We asked whether/We will test whether/It is unknown if> {C} <causes/treats> {D} |
Does {C} <cause/prevent/affect> {D}? |
{C} <helps with/helps against/is useful in/works in/is the drug of choice for> {D} | C-D
Patients with {D} <or/and those on> {C} were excluded |
"""
_PARTS = re.compile(r"\{([CGVD]\d?)\}")
_RELATION = re.compile(r"([CGVD]\d?)(\W)([CGVD]\d?)")
UNKNOWN = "*"
"""The type of a pair that may or may not be related."""


def _add_sentence(record: Record, pattern: str, unused: Mapping[str, list[Entity]], random: Random) -> None:
    def choose(slot: re.Match[str]) -> str:
        return random.choice("/".join(_CHOICES.get(each, each) for each in slot[1].split("/")).split("/"))

    wording, _, stated = pattern.partition(" |")
    text, ids = record["text"] + " " * bool(record["text"]), {}
    opening = len(text)
    for number, part in enumerate(
        _PARTS.split(re.sub("<(.*?)>", choose, wording) + "." * (wording[-1] != "?"))
    ):
        if number % 2:
            named = unused[part[0]].pop()
            ids[part], part = named["ids"][0], named["text"]
            record["entities"].append({**named, "start": len(text), "end": len(text) + len(part)})
        text += part
    record["text"] = text[:opening] + text[opening].upper()[0] + text[opening + 1 :]
    record["relations"] += [
        Relation(type=_SIGNS.get(sign, UNKNOWN), ids=[ids[one], ids[other]])
        for one, sign, other in _RELATION.findall(stated)
    ]


def made_up(mentions: Sequence[Entity], rounds: int) -> Iterator[Record]:
    """Each pattern so many times, about concepts drawn at random, and at times with more sentences."""
    random, patterns = Random(0), _PATTERNS.strip().splitlines()
    pools = {
        kind: [each for each in mentions if each["type"] == name and len(each["ids"]) == 1]
        for kind, name in zip(KINDS, TYPE_ORDER, strict=True)
    }
    for number, pattern in enumerate(patterns * rounds):
        record = Record(id=f"made-up {number}", text="", entities=[], relations=[])
        unused = {
            kind: list({each["ids"][0]: each for each in random.sample(pool, 40)}.values())
            for kind, pool in pools.items()
        }
        for each in [pattern, *random.sample(patterns, random.choice([0, 0, 0, 0, 1, 1, 2, 4]))]:
            _add_sentence(record, each, unused, random)
        yield record
