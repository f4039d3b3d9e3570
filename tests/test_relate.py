import re

import pytest
from conftest import jsonl, run_dmner
from hypothesis import given
from hypothesis import strategies as st
from test_relation_formats import CORPUS

from dmner_cli.context.step import ContextTagger
from dmner_cli.errors import DmnerError
from dmner_cli.formats.relations import TYPE_ORDER
from dmner_cli.pipeline import Pipeline
from dmner_cli.relations.excerpts import excerpts
from dmner_cli.relations.step import RelateOptions, Relator

TYPES = dict(zip("CGVD", TYPE_ORDER, strict=True))
KINDS = {name: letter for letter, name in TYPES.items()}
SIGNS = {"Positive_Correlation": "+", "Negative_Correlation": "-", "Association": "~", "Bind": "="}


def marked(markup):
    """A record from "[C aspirin] eases [D pain]". A name is its own ID."""
    text, entities = "", []
    for number, part in enumerate(re.split(r"\[(.*?)\]", markup)):
        if number % 2:
            kind, part = TYPES[part[0]], part[2:]
            span = {"start": len(text), "end": len(text) + len(part)}
            entities.append(span | {"text": part, "type": kind, "ids": [part.lower()]})
        text += part
    return {"id": "1", "text": text, "entities": entities}


def told(record):
    return {f" {SIGNS.get(each['type'], each['type'])} ".join(each["ids"]) for each in record["relations"]}


@pytest.fixture(scope="module")
def relator():
    return Relator()


@pytest.mark.parametrize(
    ("markup", "wanted"),
    [
        ("[C Atorvastatin] may cause [D myopathy].", ["atorvastatin + myopathy"]),
        ("[D Asthma] is treated with [C salbutamol].", ["salbutamol - asthma"]),
        ("[C Doxorubicin] prevented [D cardiomyopathy].", ["doxorubicin - cardiomyopathy"]),
        ("[C Levodopa] treats [D tremor] but causes [D nausea].", ["levodopa - tremor", "levodopa + nausea"]),
        (
            "She takes [C ramipril] for [D edema] and [C colchicine] for [D gout].",
            ["ramipril - edema", "colchicine - gout"],
        ),
        ("The [D rash] resolved after [C lamotrigine] was stopped.", ["lamotrigine + rash"]),
        ("[C Celecoxib] is a selective [G PTGS2] inhibitor.", ["celecoxib - ptgs2"]),
        ("[G BRCA1] interacts with [G BARD1].", ["bard1 = brca1"]),
        ("[G BRCA1] mutations are associated with [D breast cancer].", ["brca1 ~ breast cancer"]),
        ("[G FOXO3] upregulated [G VEGFA].", ["foxo3 + vegfa"]),
        ("[G FOXO3] knockdown upregulated [G VEGFA].", ["foxo3 - vegfa"]),
        ("Knockdown of [G HIF1A] by siRNA inhibited [G VEGFA].", ["hif1a + vegfa"]),
        ("Mice lacking [G Nrf2] showed lower [G Hmox1] expression.", ["hmox1 + nrf2"]),
        ("In the absence of [G PTEN], [G AKT1] activity increased.", ["akt1 - pten"]),
        ("[C Warfarin] caused [D bleeding] but not [D hepatitis].", ["warfarin + bleeding"]),
        ("[C Curcumin] did not prevent [C cisplatin]-induced [D nephritis].", ["cisplatin + nephritis"]),
        ("[C Omeprazole] was not associated with [D dementia].", []),
        ("Neither [C aspirin] nor [C ibuprofen] caused [D ulcers].", []),
        ("Knockdown of [G TP53] had no effect on [G MYC].", []),
        ("The patient took [C atorvastatin]. No [D myopathy] was seen.", []),
        (
            "[C Statins] may cause [D dementia]. We found no link between [C statins] and [D dementia].",
            [],
        ),
        ("[G TP53] activates [G TP53].", []),
    ],
)
def test_plain_sentences_with_or_without_context(markup, wanted, relator):
    record = marked(markup)
    assert told(relator.process(record)) == set(wanted)
    assert told(next(Pipeline(ContextTagger(), relator)(record))) == set(wanted)


def test_a_negation_by_the_users_own_cue_counts(relator):
    record = marked("[C Atorvastatin] causes [D myopathy].")
    record["entities"][1] |= {"context": ["negated"], "cues": "theirs"}
    assert relator.process(record)["relations"] == []


def test_the_evidence_is_the_sentence_that_says_it(relator):
    said = "[C Clozapine] induced [D myocarditis] in four."
    record = marked(f"We asked whether [C clozapine] is linked to [D myocarditis]. {said} We thank them.")
    (relation,) = relator.process(record)["relations"]
    assert record["text"][relation["evidence"]["start"] : relation["evidence"]["end"]] == marked(said)["text"]


def test_a_variant_with_no_id_stands_as_its_gene_and_change(relator):
    record = marked("[V V600E] causes [D melanoma].")
    record["entities"][0] |= {"ids": [], "gene": "NCBIGene:673", "hgvs": "p.Val600Glu"}
    assert told(relator.process(record)) == {"NCBIGene:673:p.Val600Glu + melanoma"}


def test_one_name_under_two_ids_is_not_related_to_itself(relator):
    record = marked("[C Insulin] raised [G insulin].")
    record["entities"][1]["ids"] = ["NCBIGene:3630"]
    assert Relator(min_score=0).process(record)["relations"] == []


def test_the_command_replaces_relations_and_passes_the_rest_through():
    record = marked("[C Atorvastatin] may cause [D myopathy].") | {"year": 2020, "relations": "theirs"}
    done = run_dmner("relate", stdin=jsonl(record, {"id": "2", "text": ""}))
    first, second = done.records
    assert first["relations"][0].pop("score") > 0.5
    found = {
        "type": "Positive_Correlation",
        "ids": ["atorvastatin", "myopathy"],
        "evidence": {"start": 0, "end": 32},
    }
    assert (first, second["relations"], done.stderr) == (record | {"relations": [found]}, [], "")


def test_a_corpus_own_relations_change_nothing():
    bare = "".join(line for line in CORPUS.splitlines(True) if not re.match(r"7\t[A-Z]", line))
    with_gold, without = (
        run_dmner("relate", "--min-relation-score", "0", stdin=text) for text in (CORPUS, bare)
    )
    assert with_gold.records[0]["relations"] and with_gold == without


@pytest.mark.parametrize(
    ("entities", "remedy"),
    [
        (None, "run dmner detect | dmner match first"),
        ([{"start": 0, "end": 4, "type": "Disease"}], "run dmner match first"),
        ([{"start": 0, "end": 4, "type": "Illness", "ids": ["X:1"]}], "--map-type"),
    ],
)
def test_input_with_nothing_to_relate_gets_one_warning(entities, remedy, relator, caplog):
    assert [each["relations"] for each in relator([{"text": "gout", "entities": entities}] * 2)] == [[], []]
    (message,) = caplog.messages
    assert remedy in message


def test_types_can_be_renamed():
    record = marked("[C Atorvastatin] may cause [D myopathy].")
    record["entities"][1]["type"] = "Illness"
    assert told(next(Relator(type_map={"Illness": "Disease"})(record))) == {"atorvastatin + myopathy"}


def test_a_missing_or_damaged_model(tmp_path):
    with pytest.raises(DmnerError, match="no relation model"):
        Relator(tmp_path)
    weights = bytearray(RelateOptions().weights().read_bytes())
    weights[len(weights) // 2] ^= 1
    (tmp_path / "weights.npz").write_bytes(weights)
    with pytest.raises(DmnerError, match="damaged"):
        Relator(tmp_path)


@pytest.mark.parametrize("joint", [". ", " and "])
def test_work_grows_with_length_alone(joint):
    def work(count):
        record = marked(joint.join(f"[C D{n}] causes [D ill{n}]" for n in range(count)))
        return sum(len(each.pairs) + len(each.statements) for each in excerpts(record, KINDS))

    assert work(800) < 5.5 * work(160)


def test_a_finding_deep_in_an_article(relator):
    filler = "Samples were kept on ice until they were needed. " * 200
    record = marked(f"[C Saline] was used. {filler}[C Clozapine] induced [D myocarditis]. {filler}")
    assert told(relator.process(record)) == {"clozapine + myocarditis"}


WORDS = st.sampled_from(["no", "causes", "loss of", "İ", "𝛂", ".", ". A", "\n\n", "(", ")", "and", "X", " "])
SPANS = st.tuples(
    st.integers(0, 80), st.integers(1, 12), st.sampled_from(TYPE_ORDER), st.sets(st.sampled_from("abcd"))
)


@given(st.lists(WORDS, min_size=1, max_size=25), st.lists(SPANS, max_size=8), st.integers(0, 80))
def test_any_mentions_give_well_formed_relations(relator, words, spans, edge):
    text = " ".join(words)
    entities = [
        {
            "start": start % len(text),
            "end": min(start % len(text) + size, len(text)),
            "type": kind,
            "ids": sorted(ids),
        }
        for start, size, kind, ids in spans
    ]
    (record,) = relator(
        {"text": text, "entities": entities, "passages": [{"start": 0, "end": edge % len(text)}]}
    )
    assert len({frozenset(each["ids"]) for each in record["relations"]}) == len(record["relations"])
    for relation in record["relations"]:
        start, end = relation["evidence"].values()
        inside = {curie for each in entities if start <= each["start"] < end for curie in each["ids"]}
        assert len(set(relation["ids"]) & inside) == 2 and 0 <= relation["score"] <= 1


def test_training_learns_a_wording(tmp_path):
    from dmner_cli.training.relations import Weights, fit_relation_model
    from recipes.relations import examples, unrelated

    def lesson(number, verb, kind):
        record = marked(f"[C c{number}] {verb} [D d{number}].")
        stated = [{"type": kind, "ids": [f"c{number}", f"d{number}"]}] if kind else []
        return record | {"id": str(number), "relations": stated}

    verbs = [("zaps", "Negative_Correlation"), ("zings", "Positive_Correlation"), ("zoos", None)]
    lessons = [lesson(number, *verbs[number % 3]) for number in range(600)]
    taught = [each for record in lessons for each in examples(record, record, unrelated, Weights())]
    fit_relation_model(taught).save(tmp_path / "weights.npz")
    found = Relator(tmp_path)(lesson(999, *each) for each in verbs)
    assert list(map(told, found)) == [{"c999 - d999"}, {"c999 + d999"}, set()]
