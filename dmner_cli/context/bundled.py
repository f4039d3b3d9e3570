"""The cues that come with dmner, by their contexts and by where the mentions that they speak of stand.

A comma or a line's end separates phrases, and {a|b|} is a choice. Adverbs, "be" and "been" may stand between
the words of a phrase, and # is a number. The longest phrase at a place wins.
"""

from dmner_cli.context.english import words

_NOT = "{not|never|no longer}"
_PRESENT = """{seen|found|detected|detectable|observed|identified|noted|present|evident|apparent|visible|
    visualized|visualised|demonstrated|demonstrable|appreciated|reported|documented|recorded|encountered|
    expressed|confirmed|elicited|palpable|palpated|heard|isolated|diagnosed|experienced|occur|occurred|recur|
    recurred|develop|developed|given|used|taken|administered|prescribed|started|needed|suspected|exist}"""
_EXCLUDE = "{exclude|excluded|rule out|ruled out|discounted|dismissed}"
_MAY = "{may|might|could}"
_SPAN = "{hour|hours|day|days|week|weeks|month|months|h|d|wk}"
_MONTH = "{january|february|march|april|may|june|july|august|september|october|november|december}"
_HISTORY = "{history|hx}"
_FAMILY_HISTORY = "{family history|family hx|family medical history|fhx|fam hx|family h/o}"
_PAST_HISTORY = "{past|past medical|medical|past surgical|surgical|previous|prior|personal} " + _HISTORY
_LISTS = """{of|includes|included|including|significant for|notable for|remarkable for|positive for|
    for|consists of}"""
_RESPONDED = """{respond|responded|responding|responsive|improved|improving|resolve|resolved|
    resolving|relieved|controlled|changed|worsened|worse|better|helped|subsided|healed|progressed|
        tolerate|tolerated|tolerating|
    stop|stopped|discontinue|discontinued|miss|missed|recover|recovered|cured}"""
_STUDY = "{study|studies|report|reports|work|research|findings|results|data|trials|analysis|experiments}"

RELATIVES = words(
    """mother father mom mum dad parent brother sister sibling son daughter aunt uncle niece nephew cousin
    grandmother grandfather grandparent grandma grandpa grandson granddaughter wife husband spouse"""
)
SEVERAL_RELATIVES = words(
    """parents brothers sisters siblings sons daughters aunts uncles nieces nephews cousins grandparents
    relatives relative"""
)
INFORMING = words(
    """report reports reported say says said state states stated note notes noted notice notices noticed bring
    brings brought call calls called deny denies denied describe describes described think thinks thought
    believe believes feel feels concerned concerns worried worries ask asks asked request requests requested
    gave gives administered saw witnessed observed tells told mentions mentioned recalls confirms agrees
    bedside present accompanied accompanies informed counseled counselled advised instructed understands
    declined refused helps manages found"""
)
_KIN = "{" + "|".join(sorted(RELATIVES | SEVERAL_RELATIVES)) + "|family member|family members}"

CUES: dict[tuple[str, str], str] = {
    ("negated", "determiner"): "no, neither, none of, nobody, no one, not a single, not one",
    ("negated", "verb"): f"""
        {_NOT}, nor {{did|does|do|is|was|were|has|had}} {{|it|he|she|we|they|there}}
        {{fail|fails|failed|failing|unable}} to, inability to {{detect|find|identify|confirm}}
        not {{present|presenting}} with, not {{thought|felt|believed|considered}} to""",
    ("negated", "forward"): """
        without, w/o, {deny|denies|denying}, {absence|lack} of, {lack|lacks|lacked|lacking}, unaffected by
        devoid of, free {of|from}
        {negative|neg|-ve|unremarkable|unrevealing} for, clear of, nil, {rules|ruling} out, ruled out for
        {excludes|refuses|declines}, {argue|argues|argued|evidence} against, rather than, instead of
        {tests|tested|came back|returned} negative for
        {unrelated|unlinked} to, inconsistent with, independent of
        no {|significant} {difference|differences} in, ineffective {in|for|against}
        no {|significant} {increase|decrease|reduction|change} in {|the} {risk|incidence|rate|rates|odds}""",
    ("negated", "either"): f"""
        {_NOT} {_PRESENT}, absent, denied, refused, undetectable, undetected, ruled out, excluded""",
    ("negated", "backward"): """
        negative, neg, -ve, nonreactive, non reactive, {is|are|was|were} lacking
        {tests|tested|came back|returned} negative""",
    ("negated", "rest"): "no {change|changes} in",
    ("negated", "statement"): """
        no {evidence|indication|sign|suggestion|proof} {that|to suggest that}, {deny|denies|denied} that
        not {think|believe|feel|show that|find that|suggest that|indicate that|mean that}""",
    ("uncertain", "verb"): f"""
        {_MAY}, {{may|might}} not, may or may not, possibly, probably, perhaps, presumably, potentially, maybe
        {{appear|appears|appeared|seem|seems|seemed}} to, {{likely|unlikely}} to
        {{thought|believed|felt|presumed|suspected|hypothesized|hypothesised|proposed|suggested|
        postulated}} to
        {{possibly|probably|likely|presumably|{_MAY[1:-1]}}} {{due to|secondary to|because of|from}}""",
    ("uncertain", "forward"): """
        {suggest|suggests|suggesting|suggested|suspect|suspects|favor|favors|favour|favours|
        favoring|favouring}
        {suggestive|suggestion|suspicion|possibility|question|impression} of, query, rule out, r/o, to exclude
        {suspicious|suspicion|concerning|concern|concerns|worrisome|worrying|equivocal|indeterminate} for
        {evaluate|evaluated|evaluation|assess|workup|work up|worked up|investigated} for, suspected of
        {differential|differentials|differential diagnosis|differential diagnoses|ddx} {includes|
        include|included}
        {concerned|worried|unsure|uncertain} about, presumptive, {working|provisional|tentative} diagnosis""",
    ("uncertain", "either"): f"""
        possible, probable, likely, unlikely, improbable, suspected, presumed, questionable, doubtful
        equivocal
        {_NOT} {_EXCLUDE}, not {{able|possible}} to {_EXCLUDE}, {{unable|difficult|impossible}} to {_EXCLUDE}
        {_MAY} {{present|occur|develop|exist|coexist|recur|arise|responsible}}, not likely, doubt""",
    ("uncertain", "backward"): f"""
        {{a|another}} {{|distinct|remote|strong}} {{possibility|consideration}}, {{in|on}} the differential
        {{to|should|must}} be {_EXCLUDE}, {{being|should be|must be}} considered, under consideration
        {{is|are|was|were}} {{favored|favoured|suggested|questioned|queried}}, unconfirmed, unproven
        {{is|are|remains|remain}} {{uncertain|in doubt|in question}}, not yet confirmed
        {{{_MAY[1:-1]}}} the {{cause|culprit|diagnosis|explanation}}
        is the {{|most}} {{likely|probable|suspected}} {{cause|diagnosis|explanation}}""",
    ("uncertain", "next"): "putative, potential, alleged, suspicious, apparent",
    ("uncertain", "statement"): """
        whether, whether or not, {suggest|suggests|suggesting|suggested|suspect|suspected} that
        {hypothesize|hypothesized|hypothesise|hypothesised|hypothesis|speculate|speculated} that
        {propose|proposed|postulate|postulated|possible|possibility|likely|unlikely|probable|conceivable} that
        {determine|prove|establish|see|test|assess|evaluate|investigate|examine|unclear|unknown|
        uncertain|unsure|asked} if
        not {known|know|clear|sure|certain} {if|whether}""",
    ("uncertain", "near"): "?",
    ("hypothetical", "clause"): """
        if, unless, in case, in the event, in the event that
        should {he|she|you|they|the patient|there|any}""",
    ("hypothetical", "forward"): """
        in case of, in the event of, {as needed|as required|prn|p.r.n.|if needed|when needed} for
        {return|call|come back} for, {return|call} {|to the ed|to the er|to clinic|the office} {for|with} any
        {return|call} with {worsening|increasing|new|persistent}
        {return|come back|go|report} to {|the} {emergency department|emergency room|ed|er|hospital|clinic|
        office} {for|with any}, seek {|medical|immediate medical|urgent} {care|attention|help|advice} for
        {call|notify|contact} {his|her|your|the} {doctor|physician|office|clinic|surgeon} {for|
        with any|of any}
        {screening|surveillance} {colonoscopy|endoscopy|mammogram|mammography|test|tests} for
        {watch|watching|monitor|monitoring|observe|look out|watch out|alert|vigilant} for, beware of
        {screen|screening|surveillance} for, {prophylaxis|prophylactic|vaccinated|vaccination} {for|against}
        to {prevent|avoid}, for {|the} {prevention|prophylaxis} of, at {|high|higher|increased} risk {of|for}
        {warned|cautioned|counseled|counselled|educated} {about|of|on|regarding}, precautions for
        risks {include|including|included|such as}, {will|would} consider, at the first sign of""",
    ("hypothetical", "next"): "future, prn, p.r.n., as needed",
    ("hypothetical", "previous"): "prophylaxis, prevention, screening, precautions",
    ("historical", "forward"): f"""
        {_HISTORY} {_LISTS}, {_HISTORY} {{is|was}} {_LISTS}, h/o, hx, {{pmh|pmhx|psh}} {{|{_LISTS[1:-1]}}}
        {_HISTORY} {{that|which}} {{includes|is significant for|is notable for|is remarkable for}}
        {_PAST_HISTORY} :, social history :, known {{to have|case of}}
        {{has|have}} had {{prior|previous}}
        {{comorbidities|medical problems|his risk factors|her risk factors}} {{include|includes|including}}
        {_HISTORY} {{in the past|is that}} of, quit, {{prior|previous}} {{admission|admissions|surgery}} for
        {{resolution|disappearance}} of, status post, s/p, {{a|medical}} background of
        {{survivor|survivors}} of, recovered from
        {{previous|prior|past|earlier}} {{episode|episodes|bout|bouts|diagnosis|treatment|use|exposure}}""",
    ("historical", "verb"): """
        {previously|formerly} {had|took|received|on|treated|diagnosed|suffered|underwent|taken|experienced}
        {he|she|i|patient|who} {used to|previously used}, once had""",
    # What has resolved did happen, so it must not be lost with the denials.
    ("historical", "either"): "resolved",
    ("historical", "backward"): "disappeared, subsided, {is|are|was|were} gone",
    ("historical", "next"): "prior, previous, former, remote, past, old, healed, ex",
    ("historical", "previous"): "survivor, survivors, history",
    ("historical", "near"): """
        in the {|distant|remote} past, {year|years|yrs|month|months|decade|decades} {ago|earlier|previously}
        long ago
        as {a child|a teenager|an infant|a baby|a boy|a girl}, {in|during} {his|her} {childhood|youth|teens}
        last year""",
    ("historical", "biography"): f"""
        in <year>, in {_MONTH} {{|of}} <year>, {{in|during}} {{childhood|infancy|adolescence}}
        at {{|the}} age {{|of}} #, previously, before .""",
    ("historical family", "forward"): f"""
        {_FAMILY_HISTORY} {{|{_LISTS[1:-1]}}}, {_FAMILY_HISTORY} {{is|was}} {_LISTS}, fh of
        {{maternal|paternal|parental|familial}} history of""",
    ("negated historical family", "forward"): f"""
        {_FAMILY_HISTORY} {{|is|was}} {{negative|unremarkable|noncontributory}} for""",
    ("negated historical", "forward"): f"{_HISTORY} {{|is|was}} {{negative|unremarkable}} for",
    ("family", "relative"): _KIN,
    ("family", "backward"): "{run|runs|ran} in {the|his|her|their|my} family",
    ("family", "near"): f"""
        {{in|affected|affects|affecting}} {{his|her|my|a|an|one|both|#|the patient's}} {{|maternal|
        paternal|older|
        younger|first degree}} {_KIN}, in {{mother|father|brother|sister|the mother|the father}}
        in {{the|his|her}} family, on {{his|her|the}} {{mother's|father's|maternal|paternal}} side""",
    ("historical", "heading"): f"""
        {_PAST_HISTORY}, pmh, pmhx, psh, pshx, past {{illnesses|surgeries|medications}}, social {_HISTORY}
        {{previous|prior}} {{illnesses|surgeries|medications|treatments}}
        past medical and surgical history""",
    ("historical family", "heading"): f"{_FAMILY_HISTORY}, fh",
    (
        "negated",
        "heading",
    ): "pertinent negatives, negatives, negative, absent, denied, ruled out, not present",
    ("uncertain", "heading"): "differential, differentials, differential {diagnosis|diagnoses}, ddx",
    ("hypothetical", "heading"): """
        return precautions, warning signs, {possible|potential} {side effects|complications}, risks""",
    ("none", "forward"): f"""
        {_NOT} {_RESPONDED}, {{fail|fails|failed|failing|unable}} to {{respond|resolve|tolerate|thrive|heal}}
        {{not|failed to}} {{improve|relieve|help|control|change|worsen|reduce|ease}} {{her|his|my|
        the patient's}}
        {{not|failed to}} {{improve|change|worsen|subside}} {{with|on|after|despite|following}}
        {{no|without}} {{|significant|interval|further|appreciable|significant interval}} {{change|
        changes|increase|
        decrease|improvement|worsening|progression|response|relief|reduction|resolution|growth|enlargement}}
        no {{|significant}} {{difference|differences}}, not {{differ|different}}, no effect on {{her|his}}
        not {{only|just|necessarily|surprisingly|least|uncommon|unusual|rare|limited to|otherwise specified}}
        not {{sure|certain|clear|know|known|understood|studied|investigated|well|compliant|adherent}}
        no {{doubt|wonder|matter|more than|less than|fewer than|later than}}
        without {{doubt|difficulty|delay}}
        with {{or|and}} without, presence {{or|and}} absence of, or not, gram negative, false negative
        {{triple|double|dominant}} negative, {{if|as soon as|as far as|as|when|where}} possible, if {{not|so}}
        even if, only if, {{more|less}} likely to, {{made it|makes it|is|was}} possible to
        {{#|one|a|few|several}} {_SPAN} {{|'|'s}} {_HISTORY} of, {_HISTORY} of {{|the}} {{present|presenting}}
        {{natural|evolutionary|life}} history {{|of}}, history {{and physical|and examination|taking}}
        prior to
        {{previous|prior|past}} {_STUDY}
        {{in|over|for|during|within}} the past {{#|few|several|decade|decades|
        year|{_SPAN[1:-1]}}}, {{year|years|month|months|week|weeks|day|days}} old
        previously {{reported|described|shown|published|identified|healthy|well|unknown}}
        {{action|membrane|therapeutic|metastatic|malignant}} potential, in the family of
        no {{|effective|specific|approved|known|curative}} {{treatment|treatments|therapy|cure|vaccine}} for
        no {{|previous|prior}} {{study|studies|trial|trials|data|information}}, not {{shrink|shrunk|grown}}
        not {{examined|evaluated|assessed|explored|elucidated|characterized|characterised|determined}}
        may {{take|use|resume|continue|have another|repeat|repeated|restart}}
        {{greater|more|less|higher|lower}} than #, partially resolved, time resolved""",
    ("end", "forward"): """
        but, however, although, though, whereas, while, whilst, yet, nevertheless, nonetheless, ;, except
        {apart|aside} from, other than, besides, despite, in spite of, unlike, instead, save for, only
        because, since, {due|owing|secondary} to, as a result, so, therefore, thus, hence, then, thereby
        which, who, whom, whose, that, when, where, whenever, why, after, before, during, until, following
        given
        than, compared, in contrast, regardless, irrespective, indicating, now, currently, presently, yes
        {presenting|complaining|coming|admitted|referred|seen|here} {with|of|for|in|today}, c/o
        as {the|a} {cause|source|reason|etiology} {of|for}, {cause|source|reason|etiology|explanation} for
        {cause|source|etiology} of {his|her|the|this}""",
}

NOT_OPPOSITES = words("small hodgkin hodgkins alcoholic insulin steroidal st q melanoma polyposis receptor")
"""After "non-", these go on to name another thing, and deny nothing."""
NO_ANSWERS = words("no none n nil never denied denies absent negative neg false not")
