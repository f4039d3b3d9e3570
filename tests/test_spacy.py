"""The component is never imported here: spaCy must find it by its entry point."""

import pickle

import pytest
import spacy
from serving import TERMS
from spacy.tokens import Doc, Span

import dmner
from dmner_cli.context.step import ContextTagger

TEXTS = ["𝛼 Aspirin eased the migraine.", "", "We gave aspirin+gout+x twice. Gout  was not seen.\n"]


def config(folder):
    (folder / "terms.tsv").write_text(TERMS)
    terms = [str(folder / "terms.tsv")]
    return {"detect": {"model": "fast", "always": terms}, "match": {"dictionaries": terms}, "context": True}


def mentions(spans):
    return [(span.start_char, span.end_char, span.label_, span.kb_id_, span._.dmner) for span in spans]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("terms")


@pytest.fixture(scope="module")
def nlp(folder):
    nlp = spacy.blank("en")
    nlp.add_pipe("sentencizer")
    nlp.add_pipe("dmner", config=config(folder))
    return nlp


@pytest.fixture(scope="module")
def expected(nlp, folder):
    terms = folder / "terms.tsv"
    records = dmner.match(dmner.detect(TEXTS, model="fast", always=terms), dictionaries=terms)
    records = ContextTagger()(records)
    return [
        [(e["start"], e["end"], e["type"], (e["ids"] or [""])[0], e) for e in record["entities"]]
        for record in records
    ]


def test_mentions_become_spans_also_where_they_cut_a_token(nlp, expected):
    docs = list(nlp.pipe(TEXTS))
    assert [doc.text for doc in docs] == [doc._.dmner["text"] for doc in docs] == TEXTS
    assert [mentions(doc.ents) for doc in docs] == [mentions(doc.spans["dmner"]) for doc in docs] == expected
    assert [ent.kb_id_ for ent in docs[0].ents] == ["LAB:1", "LAB:2"]
    assert docs[2].ents[-1]._.dmner["context"] == ["negated"]
    assert len(docs[2]) > len(nlp.make_doc(TEXTS[2]))
    assert [sentence[0].text for sentence in docs[2].sents] == ["We", "Gout", "\n"]


def test_what_other_components_found_survives_the_cut(nlp):
    words, tags = ["gout+it", "arose", "in", "Oslo"], ["NN", "VBD", "IN", "NNP"]
    doc = Doc(nlp.vocab, words, tags=tags, heads=[1, 1, 1, 2], deps=["nsubj", "ROOT", "prep", "pobj"])
    doc.ents = doc.spans["places"] = [Span(doc, 3, 4, "GPE")]
    nlp.get_pipe("dmner")(doc)
    assert [(token.text, token.tag_, token.dep_, token.head.text) for token in doc][:3] == [
        ("gout", "NN", "nsubj", "arose"),
        ("+it", "NN", "dep", "gout"),
        ("arose", "VBD", "ROOT", "arose"),
    ]
    assert [ent.text for ent in (*doc.ents, *doc.spans["places"])] == ["gout", "Oslo", "Oslo"]


def test_docs_and_the_pipeline_cross_processes(nlp, expected):
    copy = pickle.loads(pickle.dumps(nlp(TEXTS[2])))
    assert mentions(copy.spans["dmner"]) == expected[2]
    assert [mentions(doc.ents) for doc in nlp.pipe(TEXTS, n_process=2, batch_size=1)] == expected
    assert mentions(pickle.loads(pickle.dumps(nlp))(TEXTS[0]).ents) == expected[0]


def test_a_saved_pipeline_carries_its_dictionary(tmp_path, expected):
    nlp = spacy.blank("en")
    nlp.add_pipe("dmner", config=config(tmp_path))
    nlp.to_disk(tmp_path / "saved")
    (tmp_path / "terms.tsv").unlink()
    moved = (tmp_path / "saved").rename(tmp_path / "moved")
    spacy.load(moved).to_disk(moved)
    assert mentions(spacy.load(moved)(TEXTS[0]).ents) == expected[0]
    (moved / "dmner" / "files.json").write_text("{")
    with pytest.raises(dmner.DmnerError, match="damaged"):
        spacy.load(moved)


def test_an_unknown_option_is_named():
    with pytest.raises(dmner.DmnerError, match="modell"):
        spacy.blank("en").add_pipe("dmner", config={"detect": {"modell": "fast"}})
