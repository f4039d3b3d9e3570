"""The commands as functions over lists. Each checks its input as the command does, and never changes it."""

import html
import logging
import os
from collections.abc import Mapping
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from dmner_cli import formats, scoring
from dmner_cli.context.step import ContextTagger
from dmner_cli.counting.options import CountOptions
from dmner_cli.detection.sessions import Device
from dmner_cli.detection.step import Detector
from dmner_cli.hardware import usable_cores
from dmner_cli.matching.step import Matcher, Rule
from dmner_cli.pipeline import (
    Documents,
    File,
    Files,
    Names,
    OnError,
    as_records,
    check_choice,
    check_range,
    listed,
)
from dmner_cli.records import Record, canonical_type
from dmner_cli.relations.step import Relator
from dmner_cli.scoring import Match, Scores

log = logging.getLogger("dmner_cli")


def load(
    files: Files,
    *,
    format: str | None = None,
    encoding: str | None = None,
    text_columns: Names = (),
    id_column: str | None = None,
    tables: bool = False,
    relations: bool = False,
    type_map: Mapping[str, str] | None = None,
    annotated_types: Names | None = None,
    on_error: OnError = "stop",
) -> list[Record]:
    """Read the documents of one file or several, with `relations` also an annotated corpus's relations."""
    check_choice("on_error", on_error, OnError)
    options = formats.ReadOptions(
        format=format,
        encoding=encoding,
        text_columns=listed(text_columns),
        id_column=id_column,
        tables=tables,
        relations=relations,
        type_map=type_map or {},
        annotated_types=None if annotated_types is None else listed(annotated_types),
        on_error=on_error,
    )
    paths = listed(files)
    return list(formats.read_records(paths, options)) if paths else []


def save(
    documents: Documents,
    path: File,
    *,
    to: str | None = None,
    unique: bool = False,
    fields: Names = (),
    relations: bool = False,
) -> None:
    """Write a file as `dmner convert -o` does, in the format `to` or the one that its name implies."""
    from dmner_cli.formats import writing

    to = to or writing.format_for(Path(path))
    writing.save(
        as_records(documents), Path(path), to, unique=unique, fields=listed(fields), relations=relations
    )


# Only what is bundled stays loaded between calls: a user's files may have changed since the last.
_bundled_detector, _bundled_matcher = lru_cache(2)(Detector), lru_cache(2)(Matcher)


def detect(
    documents: Documents,
    *,
    model: File = "default",
    dictionaries: Files = (),
    always: Files = (),
    type: str | None = None,
    keep: bool = False,
    threads: int | None = None,
    device: Device = "cpu",
    dictionary_encoding: str | None = None,
    on_error: OnError = "stop",
) -> list[Record]:
    """Find the mentions in texts or records, as `dmner detect` does."""
    hints, names = tuple(listed(dictionaries)), tuple(listed(always))
    load = _bundled_detector if model in ("default", "fast") and not hints and not names else Detector
    detector = load(
        os.fspath(model),
        dictionaries=hints,
        always=names,
        type=type,
        keep=keep,
        device=device,
        dictionary_encoding=dictionary_encoding,
    )
    check_range("threads", threads, 0)
    return list(detector.run(list(as_records(documents, on_error)), threads or usable_cores()))


def _matcher(dictionaries: Files, types: Names | None = None, usage: Files = (), **options: Any) -> Matcher:
    sources, counts = tuple(listed(dictionaries)), tuple(listed(usage))
    is_bundled = sources == ("default",) and not counts and "type_map" not in options
    load = _bundled_matcher if is_bundled else Matcher
    return load(sources, types=None if types is None else tuple(listed(types)), usage=counts, **options)


def match(
    documents: Documents,
    *,
    dictionaries: Files = "default",
    types: Names | None = None,
    rule: Rule = "combined",
    top_k: int = 0,
    taxon: str | int | None = None,
    min_similarity: float | None = None,
    min_id_score: float | None = None,
    usage: Files = (),
    dictionary_encoding: str | None = None,
    on_error: OnError = "stop",
) -> list[Record]:
    """Give the records' spans their types and identifiers, as `dmner match` does."""
    matcher = _matcher(
        dictionaries,
        types,
        rule=rule,
        top_k=top_k,
        taxon=taxon,
        min_similarity=min_similarity,
        min_id_score=min_id_score,
        usage=usage,
        dictionary_encoding=dictionary_encoding,
    )
    return list(matcher.run(as_records(documents, on_error)))


def match_names(
    terms: Names, *, dictionaries: Files = "default", on_error: OnError = "stop", **options: Any
) -> list[Record]:
    """Link bare terms, as `dmner match --names` does. It takes the keywords of `match`."""
    return list(_matcher(dictionaries, **options).run_names(as_records(terms, on_error)))


def context(documents: Documents, *, cues: Files = (), on_error: OnError = "stop") -> list[Record]:
    """Mark mentions as negated, uncertain and so on, as `dmner context` does."""
    return list(ContextTagger(cues=cues, on_error=on_error)(documents))


def relate(
    documents: Documents,
    *,
    model: File = "default",
    min_score: float | None = None,
    on_error: OnError = "stop",
) -> list[Record]:
    """Find relations between linked concepts, as `dmner relate` does."""
    return list(Relator(model, min_score=min_score, on_error=on_error)(documents))


def table(
    documents: Documents, *, unique: bool = False, fields: Names = (), relations: bool = False
) -> list[dict[str, Any]]:
    """The rows that `dmner convert --to tsv` writes, as `pandas.DataFrame` takes them."""
    from dmner_cli.formats.losses import Losses
    from dmner_cli.formats.writing import Columns

    (columns := Columns(unique, listed(fields), relations)).check("tsv")
    header, *body = columns.rows(as_records(documents), Losses())
    return [dict(zip(header, row, strict=True)) for row in body]


def count(documents: Documents, *, on_error: OnError = "stop", **options: Any) -> list[dict[str, Any]]:
    """The rows of `dmner count`, whose flags are the keywords."""
    from dmner_cli.counting.table import counted

    return list(counted(as_records(documents, on_error), CountOptions(**options)).dicts())


def score(
    gold: Documents,
    predicted: Documents,
    *,
    match: Match = "exact",
    ids: bool = False,
    types: Names | None = None,
    relations: bool = False,
) -> Scores:
    """Count the predicted mentions or relations against the gold ones, as `dmner score` does."""
    check_choice("match", match, Match)
    kinds = None if types is None else [canonical_type(name) for name in listed(types)]
    tally = scoring.tally_relations if relations else partial(scoring.tally, match=match, ids=ids)
    scores = tally(as_records(gold), as_records(predicted), types=kinds)
    if scores.caveat:
        log.warning("%s", scores.caveat)
    return scores


class Page(str):
    """The HTML of `dmner view --html`. A notebook shows it as a page."""

    def _repr_html_(self) -> str:
        # A frame keeps the page's styles and script apart from the notebook's.
        return (
            '<iframe sandbox="allow-scripts allow-downloads allow-popups allow-popups-to-escape-sandbox" '
            f'style="width: 100%; height: 36rem; border: 0" srcdoc="{html.escape(self)}"></iframe>'
        )


def view(documents: Documents, *, gold: Documents | None = None, title: str = "Mentions") -> Page:
    """Show mentions in their text, and with `gold` the misses and false alarms."""
    from dmner_cli.viewing import marked, page

    records = as_records(documents)
    pairs = (
        ((None, record) for record in records)
        if gold is None
        else scoring.paired(as_records(gold), records, skip_unpaired=True)
    )
    return Page("".join(page((marked(record, right) for right, record in pairs), title)))
