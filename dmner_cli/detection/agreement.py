"""The document as context: repeated mentions agree, and a short form takes its long form's type."""

from collections import defaultdict

from dmner_cli.detection.decoding import WordSpan
from dmner_cli.detection.inputs import Document, occurrences

_UNTAGGED_VOTE = 0.5
"""What an untagged occurrence weighs against the scores of the tagged ones."""
_SURE = 0.95


def genes_by_noun(document: Document, found: list[WordSpan], gene: int) -> list[WordSpan]:
    """A symbol before "gene" is one, though a disease shares it, unless the document defines it."""
    defined = {document.text[slice(*short)] for short, _ in document.definitions}

    def is_gene(span: WordSpan) -> bool:
        symbol, *noun = document.words[span.first : span.first + 2]
        is_symbol = span.first == span.last and symbol.isupper() and symbol not in defined
        return is_symbol and span.score < _SURE and noun in (["gene"], ["genes"])

    return [span._replace(kind=gene) if is_gene(span) else span for span in found]


def harmonise(document: Document, found: list[WordSpan]) -> list[WordSpan]:
    """Give each string one type throughout the document, or none. `found` must not overlap."""
    text, starts, ends = document.text, document.starts.tolist(), document.ends.tolist()
    owner = [-1] * len(starts)
    tagged: dict[str, list[WordSpan]] = defaultdict(list)
    for number, span in enumerate(found):
        owner[span.first : span.last + 1] = [number] * (span.last + 1 - span.first)
        tagged[text[starts[span.first] : ends[span.last]]].append(span)

    defined: dict[str, WordSpan] = {}
    for short, long in document.definitions:
        words = document.words_in(*long)
        number = owner[words.stop - 1]
        if number >= 0 and found[number].last == words.stop - 1 and found[number].first <= words.start:
            defined.setdefault(text[slice(*short)], found[number])

    untagged: dict[str, list[slice]] = defaultdict(list)
    for name, words in occurrences(document, [name for name in (*tagged, *defined) if len(name) > 1]):
        if max(owner[words]) < 0:
            owner[words] = [len(found)] * (words.stop - words.start)
            untagged[name].append(words)

    agreed = []
    for name in dict.fromkeys((*tagged, *defined)):
        votes: dict[int, float] = defaultdict(float)
        for span in tagged[name]:
            votes[span.kind] += span.score
        if name in defined:
            kind, score = defined[name].kind, defined[name].score
        elif sum(votes.values()) >= _UNTAGGED_VOTE * len(untagged[name]):
            kind = max(votes, key=votes.__getitem__)
            score = votes[kind] / (len(tagged[name]) + len(untagged[name]))
        else:
            continue
        agreed += [
            span if span.kind == kind else span._replace(kind=kind, score=score) for span in tagged[name]
        ]
        agreed += [WordSpan(words.start, words.stop - 1, kind, score) for words in untagged[name]]
    return sorted(agreed)
