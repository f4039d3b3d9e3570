"""Windows, decoding and document context, on scores written out here."""

from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tokenizers import Tokenizer, models, pre_tokenizers, processors

from dmner_cli.detection.agreement import genes_by_noun, harmonise
from dmner_cli.detection.decoding import WordSpan, decode_spans, decode_tags
from dmner_cli.detection.edges import extend_to_names, repair_edges
from dmner_cli.detection.inputs import MARGIN, TextEncoder
from dmner_cli.detection.lexicon import EMPTY, Lexicon
from dmner_cli.detection.spelt_variants import complete_variants
from dmner_cli.records import Entry
from dmner_cli.text.variants import find_variant_patterns
from dmner_cli.training.heads import FlatHead, Labels, SpanHead


@pytest.fixture(scope="module")
def encoder():
    vocabulary = {piece: n for n, piece in enumerate(["[UNK]", "[CLS]", "[SEP]", "a", "##a"])}
    tokenizer = Tokenizer(models.WordPiece(vocabulary, unk_token="[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 2), ("[CLS]", 1))
    tokenizer.add_special_tokens(["[CLS]", "[SEP]"])
    tokenizer.enable_truncation(4)
    return TextEncoder(tokenizer, EMPTY, window=16)


@given(st.lists(st.sampled_from(["a", "aaaaa", "a" * 90, "a. A", "\n\n", "[SEP]"]), max_size=150))
def test_windows_tag_each_word_once_and_stay_within_their_size(encoder, words):
    document = encoder.encode({"text": " ".join(words)})
    numbers = list(range(len(document.starts)))
    assert [word for window in document.windows for word in numbers[window.tagged]] == numbers
    for window in document.windows:
        inputs = encoder.inputs(document, window)
        assert numbers[window.seen][window.kept] == numbers[window.tagged]
        assert len(inputs.pieces) <= 16 + 2 * MARGIN + 2
        assert inputs.pieces.tolist().count(2) == 1


def tags_of(found, length):
    tags = [0] * length
    for first, last, kind, _ in found:
        tags[first : last + 1] = [1 + 2 * kind] + [2 + 2 * kind] * (last - first)
    return tags


@given(st.integers(0, 1000))
def test_decoding_finds_the_best_well_formed_tags(seed):
    scores = np.random.default_rng(seed).normal(size=(4, 5)).astype(np.float32)
    opens_passage = np.array([True, False, seed % 2 == 0, False])

    def well_formed(tags):
        steps = zip(pairwise((0, *tags)), opens_passage, strict=True)
        return all(b in (0, 1, 3) or (a in (b - 1, b) and not opens) for (a, b), opens in steps)

    best = max(
        filter(well_formed, product(range(5), repeat=4)), key=lambda tags: scores[range(4), tags].sum()
    )
    assert tags_of(decode_tags(scores, opens_passage), 4) == list(best)


def labels(mentions, unknown=(), annotated=(True, True), length=5):
    spans = [(slice(first, last + 1), kind) for first, last, kind in mentions]
    return Labels(spans, np.isin(range(length), unknown), np.array(annotated))


def test_span_targets_decode_to_the_nested_mentions_that_made_them():
    mentions = [(0, 0, 1), (0, 2, 0), (2, 2, 0), (3, 4, 1)]
    targets, lost = SpanHead.targets(labels(mentions))
    found = decode_spans(targets.astype(np.float32) - 0.5, np.zeros(5, bool))
    assert ([span[:3] for span in found], lost) == (mentions, 0)


def test_an_unknown_span_does_not_mask_the_edge_that_it_shares_with_a_mention():
    targets = SpanHead.targets(labels([(2, 2, 0)], unknown=[1, 2], annotated=[True]))[0]
    assert targets[:, 0].tolist() == targets[:, 1].tolist() == [0, 2, 1, 0, 0]
    assert targets[1, 2:5].tolist() == [2, 2, 0]


def test_flat_targets_leave_open_what_is_not_annotated():
    allowed, lost = FlatHead.targets(
        labels([(0, 1, 0), (1, 1, 1)], unknown=[3], annotated=[True, False], length=4)
    )
    assert allowed.tolist() == [[0, 1, 0, 0, 0], [0, 0, 1, 0, 0], [1, 0, 0, 1, 1], [1, 1, 1, 1, 1]]
    assert lost == 1


def agreed(encoder, text, *found):
    return [
        span[:3] for span in harmonise(encoder.encode({"text": text}), [WordSpan(*span) for span in found])
    ]


def test_a_short_form_takes_the_type_of_its_long_form(encoder):
    found = agreed(encoder, "Wilson disease (WD) is WD", (0, 1, 0, 0.9), (6, 6, 1, 0.99))
    assert found == [(0, 1, 0), (3, 3, 0), (6, 6, 0)]


def test_repeated_mentions_agree(encoder):
    found = agreed(encoder, "Xy Xy Xy Xy Xyz", (0, 0, 1, 0.9), (1, 1, 1, 0.9), (2, 2, 0, 0.6))
    assert found == [(0, 0, 1), (1, 1, 1), (2, 2, 1), (3, 3, 1)]


def test_a_lone_doubtful_mention_is_outvoted(encoder):
    assert agreed(encoder, "lead lead lead lead lead", (0, 0, 0, 0.5)) == []


@pytest.mark.parametrize(
    "variant", ["c.76_78delACT", "c.88+2T > G", "p.Gly12Asp", "R117H", "Gly12→Asp", "rs334"]
)
def test_variant_patterns(variant):
    text = f"We saw {variant}, in 20 of 30 (p=0.01)."
    assert {text[start:end] for start, end, _ in find_variant_patterns(text)} == {variant}


@pytest.mark.parametrize(
    ("text", "tagged", "repaired"),
    [
        ("a Ca(2) ion", [(1, 3)], ["Ca(2)"]),
        ("a (S)-ketamine", [(2, 5)], ["(S)-ketamine"]),
        ("necrosis factor (TNF)-alpha", [(0, 1), (3, 6)], ["necrosis factor (TNF)-alpha"]),
        ("kinase (K)-2", [(0, 1), (2, 5)], ["kinase (K)-2"]),
        ("the CAT gene", [(1, 2)], ["CAT"]),
        ("gout (GT)", [(0, 0), (2, 3)], ["gout", "GT"]),
        ("gout and - of asthma", [(0, 1), (2, 2), (3, 4)], ["gout", "asthma"]),
    ],
)
def test_edges_are_repaired(encoder, text, tagged, repaired):
    document = encoder.encode({"text": text})
    found = repair_edges(document, [WordSpan(first, last, 0, 0.9) for first, last in tagged])
    assert [text[document.starts[first] : document.ends[last]] for first, last, *_ in found] == repaired


@given(
    st.lists(st.sampled_from(["a", "and", "(", ")", "[", "]"]), min_size=1, max_size=14), st.integers(0, 999)
)
def test_mending_and_agreement_leave_no_overlap(encoder, words, seed):
    document = encoder.encode({"text": " ".join(words)})
    scores = np.random.default_rng(seed).normal(scale=9, size=(len(words), 3)).astype(np.float32)
    found = harmonise(document, repair_edges(document, list(decode_tags(scores, document.opens_passage))))
    edges = [-1, *(edge for span in found for edge in (span.first, span.last + 0.5)), len(words)]
    assert edges == sorted(edges)


def texts(document, found):
    return [document.text[document.starts[span.first] : document.ends[span.last]] for span in found]


def listing(encoder, *names):
    return TextEncoder(encoder.tokenizer, Lexicon.from_entries(Entry(name, "Gene") for name in names), 16)


@pytest.mark.parametrize(
    ("tagged", "grown"),
    [
        ([(1, 2, 0, 0.7)], ["ferritin light chain"]),
        ([(1, 1, 1, 0.99), (3, 3, 0, 0.4)], ["ferritin light chain"]),
        ([(1, 2, 0, 0.95)], ["ferritin light"]),
        ([(1, 2, 1, 0.7)], ["ferritin light"]),
        ([(1, 1, 0, 0.7), (3, 4, 1, 0.7)], ["ferritin", "chain loss"]),
    ],
)
def test_a_doubtful_span_grows_to_the_listed_name_of_its_type(encoder, tagged, grown):
    document = listing(encoder, "ferritin light chain").encode({"text": "a ferritin light chain loss"})
    assert (
        texts(document, extend_to_names(document, [WordSpan(*span) for span in tagged], ["Gene", "Disease"]))
        == grown
    )


@given(st.lists(st.sampled_from(["ab", "cd", "ef", "-"]), min_size=1, max_size=14), st.integers(0, 999))
def test_growing_leaves_no_overlap(encoder, words, seed):
    document = listing(encoder, "ab cd", "cd ef ab", "ef ef", "cd").encode({"text": " ".join(words)})
    scores = np.random.default_rng(seed).normal(size=(len(words), 5)).astype(np.float32)
    found = extend_to_names(document, list(decode_tags(scores, document.opens_passage)), ["Gene", "Disease"])
    edges = [-1, *(edge for span in found for edge in (span.first, span.last + 0.5)), len(words)]
    assert edges == sorted(edges)


@pytest.mark.parametrize(
    "variant",
    [
        "lysine to glutamic acid substitution at codon 41",
        "C-to-T transition at nucleotide position 2077",
        "tyrosine (Y) by a stop codon at residue 9",
        "G-->A at -77",
        "leucine 88 to proline",
        "-590 C/T",
        "IVS4+12(A/G)",
        "14-bp deletion",
    ],
)
def test_a_variant_that_is_spelt_out_is_tagged_whole(encoder, variant):
    document = encoder.encode({"text": f"rs1 and {variant} differ, from 1 to 2 at position 3."})
    for part in [], [WordSpan(2, 2, 1, 0.6)]:
        assert texts(document, complete_variants(document, [WordSpan(0, 0, 0, 0.9), *part], 0)) == [
            "rs1",
            variant,
        ]


def test_a_longer_variant_is_not_cut_down_to_a_known_wording(encoder):
    document = encoder.encode({"text": "a 14-bp deletion in exon 2"})
    assert complete_variants(document, [WordSpan(1, 7, 0, 0.9)], 0) == [WordSpan(1, 7, 0, 0.9)]


@pytest.mark.parametrize(
    ("text", "at", "kind"),
    [("The QZD gene", 1, 0), ("The QZD cases", 1, 1), ("Quiz disease (QZD): the QZD gene", 7, 1)],
)
def test_an_undefined_symbol_before_the_word_gene_is_a_gene(encoder, text, at, kind):
    (span,) = genes_by_noun(encoder.encode({"text": text}), [WordSpan(at, at, 1, 0.8)], 0)
    assert span.kind == kind
