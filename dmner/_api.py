"""The commands as functions over lists. Each checks its input as the command does, and never changes it."""

import html
import logging
import os
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, get_args

import orjson

from dmner_cli import formats, scoring
from dmner_cli.detection.sessions import Device
from dmner_cli.errors import DmnerError, UsageError
from dmner_cli.formats.source import BadRecord
from dmner_cli.formats.validation import validated
from dmner_cli.hardware import usable_cores
from dmner_cli.records import Record, canonical_type
from dmner_cli.scoring import Match, Scores

if TYPE_CHECKING:
    from dmner_cli.detection.detector import Detector
    from dmner_cli.matching.index import Index

log = logging.getLogger("dmner_cli")

File = str | os.PathLike[str]
Document = str | Mapping[str, Any]
Documents = Document | Iterable[Document]
Names = str | Iterable[str]
Rule = Literal["combined", "nearest"]


def _listed(values: File | Iterable[File]) -> list[str]:
    """One name or path stands for a list of one, not for its characters."""
    return [os.fspath(value) for value in ([values] if isinstance(values, str | os.PathLike) else values)]


def _types(names: Names | None) -> list[str] | None:
    return None if names is None else [canonical_type(name) for name in _listed(names)]


def _check_choice(name: str, value: str, choices: object) -> None:
    if value not in get_args(choices):
        raise UsageError(f"{name}={value!r} is not known; choose from {', '.join(get_args(choices))}")


def _records(documents: Documents) -> Iterator[Record]:
    if isinstance(documents, os.PathLike):
        raise UsageError(f"{documents} is a path; read it with dmner.load first")
    for number, document in enumerate([documents] if isinstance(documents, str | Mapping) else documents, 1):
        try:
            if not isinstance(document, str | Mapping):
                raise BadRecord(f"this is a {type(document).__name__}; give a string or a record")
            # Through JSON: a deep copy, in which NumPy's numbers have become Python's.
            copy = orjson.loads(
                formats.json_line({"text": document} if isinstance(document, str) else dict(document))
            )
            yield validated(copy, str(number), {})
        except (BadRecord, TypeError, ValueError) as problem:
            raise DmnerError(f"document {number}: {problem}") from None


def load(
    files: File | Iterable[File],
    *,
    format: str | None = None,
    encoding: str | None = None,
    text_columns: Names = (),
    id_column: str | None = None,
    type_map: Mapping[str, str] | None = None,
    annotated_types: Names | None = None,
    on_error: Literal["stop", "skip"] = "stop",
) -> list[Record]:
    """Read the documents of one file or several, in any format that the commands read."""
    options = formats.ReadOptions(
        format=format,
        encoding=encoding,
        text_columns=_listed(text_columns),
        id_column=id_column,
        type_map=type_map or {},
        annotated_types=None if annotated_types is None else _listed(annotated_types),
        on_error=on_error,
    )
    paths = _listed(files)
    return list(formats.read_records(paths, options)) if paths else []


def save(documents: Documents, path: File, *, to: str | None = None, unique: bool = False) -> None:
    """Write a file as `dmner convert -o` does, in the format `to` or the one that its name implies."""
    from dmner_cli.formats import writing

    writing.save(_records(documents), Path(path), to or writing.format_for(Path(path)), unique=unique)


# Only what is bundled stays loaded between calls: a user's files may have changed since the last.
@cache
def _bundled_detector(model: str, device: Device) -> "Detector":
    from dmner_cli.loading import load_detector

    return load_detector(model, device=device)


@cache
def _bundled_index() -> "Index":
    from dmner_cli.matching import open_dictionary

    return open_dictionary("default")


def detect(
    documents: Documents,
    *,
    model: File = "default",
    dictionaries: File | Iterable[File] = (),
    always: File | Iterable[File] = (),
    type: str | None = None,
    keep: bool = False,
    threads: int | None = None,
    device: Device = "cpu",
) -> list[Record]:
    """Find the mentions in texts or records, as `dmner detect` does."""
    from dmner_cli.detection import detect as detection
    from dmner_cli.loading import load_detector, load_finder

    _check_choice("device", device, Device)
    hints = _listed(dictionaries)
    if model in ("default", "fast") and not hints:
        detector = _bundled_detector(model, device)
    else:
        detector = load_detector(os.fspath(model), hints, default_type=type, device=device)
    finder = load_finder(_listed(always), default_type=type)
    return list(
        detection.detect(
            list(_records(documents)), detector, always=finder, keep=keep, threads=threads or usable_cores()
        )
    )


def match(
    documents: Documents,
    *,
    dictionaries: File | Iterable[File] = "default",
    types: Names | None = None,
    rule: Rule = "combined",
    top_k: int = 0,
    taxon: str | int | None = None,
    min_similarity: float | None = None,
) -> list[Record]:
    """Give the records' spans their types and identifiers, as `dmner match` does."""
    from dmner_cli.matching import open_dictionary
    from dmner_cli.matching.linking import Matcher, MatchOptions
    from dmner_cli.text.organisms import taxon_curie

    _check_choice("rule", rule, Rule)
    species = None if taxon is None else taxon_curie(str(taxon))
    if taxon is not None and not species:
        raise UsageError(f"taxon={taxon!r} is not known; give a number from NCBI Taxonomy, such as 10090")
    options = MatchOptions(
        rule=rule, types=_types(types), top_k=top_k, taxon=species, min_similarity=min_similarity
    )
    sources = _listed(dictionaries) or ["default"]
    indexes = [_bundled_index() if source == "default" else open_dictionary(source) for source in sources]
    return list(Matcher(indexes, options).match_all(_records(documents)))


def score(
    gold: Documents,
    predicted: Documents,
    *,
    match: Match = "exact",
    ids: bool = False,
    types: Names | None = None,
) -> Scores:
    """Count the predicted mentions against the gold ones, as `dmner score` does."""
    _check_choice("match", match, Match)
    scores = scoring.tally(_records(gold), _records(predicted), match=match, ids=ids, types=_types(types))
    if scores.caveat:
        log.warning("%s", scores.caveat)
    return scores


class Page(str):
    """The HTML of `dmner view --html`. A notebook shows it as a page."""

    def _repr_html_(self) -> str:
        # A frame keeps the page's styles and script apart from the notebook's.
        return (
            '<iframe sandbox="allow-scripts allow-popups allow-popups-to-escape-sandbox" '
            f'style="width: 100%; height: 36rem; border: 0" srcdoc="{html.escape(self)}"></iframe>'
        )


def view(documents: Documents, *, gold: Documents | None = None, title: str = "Mentions") -> Page:
    """Show mentions in their text, and with `gold` the misses and false alarms."""
    from dmner_cli.viewing import marked, page

    records = _records(documents)
    pairs = (
        ((None, record) for record in records)
        if gold is None
        else scoring.paired(_records(gold), records, skip_unpaired=True)
    )
    return Page("".join(page((marked(record, right) for right, record in pairs), title)))
