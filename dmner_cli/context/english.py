"""The classes of words by which the end of a clause or a noun phrase is told, with no parser."""


def words(listing: str) -> frozenset[str]:
    return frozenset(listing.split())


def _inflected(verbs: frozenset[str]) -> frozenset[str]:
    """The -s and -ed forms of regular verbs."""
    forms = set()
    for verb in verbs:
        stem = verb[:-1] + "i" if verb[-1] == "y" and verb[-2] not in "aeiou" else verb
        forms.add(stem + ("es" if stem.endswith(("s", "sh", "ch", "x", "i", "o")) else "s"))
        forms.add(stem.removesuffix("e") + "ed")
    return frozenset(forms)


MENTION, NUMBER, YEAR = "<mention>", "<number>", "<year>"

BE = words("is are was were be been being am")
AUXILIARIES = (BE - {"be", "been", "being"}) | words(
    "has have had do does did will would shall should can could may might must"
)
LINKING = (
    BE
    | AUXILIARIES
    | words("remains remain remained appears appeared seems seemed became : - more most less")
)
ORDERS = words(
    """take give inject use start stop call continue resume begin consider administer hold discontinue avoid
    apply add switch seek go come contact treat prescribe please order obtain check"""
)
_ACTIONS = words(
    """show reveal demonstrate confirm develop receive present complain endorse admit remain continue require
    need appear seem become occur persist experience exhibit display suffer respond die start recover arrive
    describe mention feel take get carry undergo use report state note say include contain represent indicate
    return initiate resume tolerate smoke drink look prove yield"""
)
VERBS = (
    AUXILIARIES
    | _inflected(_ACTIONS)
    | words("took got began became felt underwent went came said gave found saw occurred admitted stopped")
)
_EFFECTS = words(
    """cause induce increase decrease reduce inhibit activate improve worsen prevent affect alter enhance
    block suppress promote regulate mediate produce trigger lower raise attenuate abolish stimulate bind lead
    result correlate predict protect impair restore reverse modulate influence contribute play express
    interact relieve resolve control treat change elevate exacerbate confer encode upregulate downregulate act
    differ provoke elicit ameliorate modify rescue disrupt target benefit help explain reflect"""
)
EFFECT_VERBS = _inflected(_EFFECTS) | words("led bound rose fell grew")
"""Each can also be a noun or an adjective: "increases in", "reduced appetite"."""
ADJECTIVAL = words("increased decreased reduced elevated altered impaired lowered raised changes")
PASSIVE = words("treated controlled induced mediated caused triggered expressed relieved activated regulated")
"""With a preposition after it, each only describes a noun: "a lymphoma treated with rituximab"."""
PLAIN_VERBS = _ACTIONS | _EFFECTS | ORDERS | words("be have not")
ANY_VERB = VERBS | EFFECT_VERBS | PLAIN_VERBS | BE

PREPOSITIONS = words(
    """in on at for from with by to among amongst within into under over across near via through throughout
    against per as upon between around above below towards toward along"""
)
DETERMINERS = words("a an the any no his her their its my our your this these those some each both")
POSSESSIVES = words("his her their my your our whose s")
PRONOUNS = words("he she we they it there i you")
OPENERS = PREPOSITIONS | words(
    """after before during given despite although though while whereas when if because since unlike without
    following using compared due based like once"""
)
"""A sentence that starts with one has its subject after a comma."""
_ADVERBS = words("also yet ever still even always again now then often both all further well thus either")
_NOT_ADVERBS = words("family likely unlikely anomaly early elderly daily only july apply supply italy")

PEOPLE = words(
    """patient patients pt subject subjects participant participants individual individuals people persons
    those woman women man men child children infant infants adult adults boy girl proband probands controls
    volunteers users carriers mice rats animals"""
)
POPULATIONS = PEOPLE | words("group groups arm arms cohort cohorts cells cell samples model models")
THE_PATIENT = words("he she patient pt proband infant baby child i you")
MODIFYING = words(
    "induced treated mediated related associated dependent stimulated infected exposed resistant"
)
"""In "no heparin-induced thrombocytopenia", it is not the heparin that is denied."""

LINKS = words(
    """association associations correlation correlations relation relationship relationships link links
    linkage effect effects impact influence interaction interactions role benefit"""
)
LINKED = words(
    """associated related correlated linked affected altered influenced induced inhibited required involved
    implicated responsible effective necessary essential able"""
)
CARRIERS = (
    LINKS
    | LINKED
    | words(
        """evidence risk need indication indications requirement mutation mutations variant variants deletion
        deletions defect defects increase decrease reduction difference differences rise elevation change
        changes test tests testing screen screening workup evaluation serology culture cultures pcr staining
        stain assay positive significant notable remarkable suspicious concerning concern suspicion criteria
        consistent compatible treatment therapy treated diagnosed infection infected exposure exposed allergy
        allergies allergic antibodies antibody support due secondary attributable susceptibility
        predisposition factor mrna transcripts signal factors marker biomarker target result results lead
        leads contribute contributes binding such well"""
    )
)
"""What follows one of these and a preposition is still what the cue speaks of: "no mutation in KRAS"."""
AFFIRMING = words(
    """mild moderate severe stable persistent known small large chronic ongoing continued unchanged improving
    worsening slight minimal trace some occasional positive normal new a an the his her just +"""
)


def is_adverb(word: str) -> bool:
    return word in _ADVERBS or (word.endswith("ly") and word not in _NOT_ADVERBS and word[-6:] != "megaly")
