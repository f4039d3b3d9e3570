"""PubMed's XML, from efetch or the baseline and update files."""

from collections.abc import Iterator
from typing import Any

from dmner_cli.errors import BadRecord
from dmner_cli.formats.assembly import Part, assembled
from dmner_cli.formats.options import ReadOptions
from dmner_cli.formats.source import Draft, Source
from dmner_cli.formats.xml_stream import Element, draft, elements, tag_of, text_of

_TITLES = (
    "Article/ArticleTitle",
    "Article/VernacularTitle",
    "ArticleTitle",
    "VernacularTitle",
    "Book/BookTitle",
)
_ABSTRACTS = ("Article/Abstract", "Abstract", "OtherAbstract[@Language='eng']")


def _abstract(citation: Element) -> Iterator[Part]:
    abstract = next((found for path in _ABSTRACTS if (found := citation.find(path)) is not None), None)
    for section in () if abstract is None else abstract.iterfind("AbstractText"):
        label, text = (section.get("Label") or "").strip(" :"), text_of(section)
        if label.upper() in ("", "UNLABELLED"):
            yield Part("abstract", text)
        else:
            yield Part("abstract", f"{label}: {text}".rstrip(), label)


def _parse(article: Element) -> dict[str, Any]:
    citation = next(article.iterchildren("MedlineCitation", "BookDocument"), None)
    if citation is None:
        raise BadRecord("this article has no <MedlineCitation> or <BookDocument>; export it again")
    title = next(filter(None, (text_of(citation.find(path)) for path in _TITLES)), "")
    return assembled(text_of(citation.find("PMID")), [Part("title", title), *_abstract(citation)])


def read(source: Source, options: ReadOptions) -> Iterator[Draft]:
    tags = ("PubmedArticle", "PubmedBookArticle", "DeleteCitation", "DeleteDocument")
    for line, element in elements(source, tags, roots=["PubmedArticleSet", "BookDocumentSet"]):
        if tag_of(element).startswith("Delete"):
            source.oddities["PMIDs listed as deleted, which give no record"] += len(element)
        else:
            yield draft(line, element, _parse)
