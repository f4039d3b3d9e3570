"""`nlp.add_pipe("dmner")`. spaCy finds this module by its entry point."""

import json
import shutil
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, Span, Token
from spacy.util import filter_spans

from dmner_cli.context.step import ContextOptions
from dmner_cli.detection.step import DetectOptions
from dmner_cli.errors import DmnerError, UsageError
from dmner_cli.matching.step import MatchOptions
from dmner_cli.pipeline import Step, StepOptions, as_records, listed
from dmner_cli.records import Entity
from dmner_cli.relations.step import RelateOptions
from dmner_cli.storage import atomically, check_version
from dmner_cli.validation import validated

_MANIFEST, _FORMAT_VERSION = "files.json", 1
_INHERITED = {"TAG": "tag", "POS": "pos", "ENT_TYPE": "ent_type", "ENT_KB_ID": "ent_kb_id"}
# spaCy stores "no" as -1, and takes attributes as unsigned.
_SENT_START = {True: 1, False: 2**64 - 1, None: 0}

# The values lie in the Doc's user_data, and so go with it through pickles and between processes.
Doc.set_extension("dmner", default=None, force=True)
Span.set_extension("dmner", default=None, force=True)


@Language.factory(
    "dmner",
    default_config={"detect": {}, "match": {}, "context": False, "relate": False, "ents": True},
    assigns=["doc.ents", "doc.spans", "doc._.dmner", "span._.dmner"],
    retokenizes=True,
)
def make_component(
    nlp: Language,
    name: str,
    detect: dict[str, Any],
    match: dict[str, Any],
    context: bool | dict[str, Any],
    relate: bool | dict[str, Any],
    ents: bool,
) -> "Component":
    wanted = {DetectOptions: detect, MatchOptions: match, ContextOptions: context, RelateOptions: relate}
    try:
        steps = [kind(**({} if own is True else own)) for kind, own in wanted.items() if own is not False]
    except TypeError as error:
        raise UsageError(f"{error}; use the keywords of the step's class, such as dmner.Matcher") from None
    return Component(steps, name, ents)


class Component:
    """Puts the mentions in `doc.spans[name]`, and with `ents` also in `doc.ents`."""

    def __init__(self, steps: Sequence[StepOptions], name: str, ents: bool) -> None:
        self.name, self._ents = name, ents
        self._steps = [step.anchored() for step in steps]
        # Loaded on first use: `spacy.load` makes a component before it tells it where its files are.
        self._loaded: list[Step] = []

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_loaded": []}

    def __call__(self, doc: Doc) -> Doc:
        self._loaded = self._loaded or [step.load() for step in self._steps]
        (record,) = as_records(doc.text)
        # Not as a Pipeline's stream, which would repeat its warnings for every Doc.
        for step in self._loaded:
            record = step.process(validated(dict(record), record["id"], step.type_map))
        _split_tokens(doc, record["entities"])
        spans = [span for entity in record["entities"] if (span := _span(doc, entity)) is not None]
        if self._ents:
            ours = filter_spans(spans)
            taken = {token.i for span in ours for token in span}
            doc.set_ents([*ours, *(ent for ent in doc.ents if taken.isdisjoint(range(ent.start, ent.end)))])
        doc.spans[self.name], doc._.dmner = spans, record
        return doc

    def _files(self) -> list[str]:
        """The user's own, which `anchored` made absolute, among bundled and Hugging Face names."""
        return [file for step in self._steps for file in step.files()]

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        """Copy the user's model and dictionaries, so that the saved pipeline can be moved."""
        copies: list[str | None] = []
        with atomically(Path(path)) as draft:
            draft.mkdir()
            for number, file in enumerate(map(Path, self._files())):
                copies.append(copy := f"{number}/{file.name}" if file.is_absolute() else None)
                if copy:
                    (draft / copy).parent.mkdir()
                    (shutil.copytree if file.is_dir() else shutil.copyfile)(file, draft / copy)
            (draft / _MANIFEST).write_text(json.dumps({"format_version": _FORMAT_VERSION, "copies": copies}))

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> "Component":
        folder = Path(path).absolute()
        try:
            stored = json.loads((folder / _MANIFEST).read_bytes())
            check_version(folder, "spaCy component", stored["format_version"], _FORMAT_VERSION)
            pairs = zip(self._files(), stored["copies"], strict=True)
            places = {file: str(folder / copy) for file, copy in pairs if copy}
        except (ValueError, KeyError, TypeError):
            raise DmnerError(f"{folder / _MANIFEST} is damaged, or is another config's; save again") from None
        self._steps, self._loaded = [_moved(step, places) for step in self._steps], []
        return self


def _moved(step: StepOptions, places: Mapping[str, str]) -> StepOptions:
    fields: dict[str, Any] = {}
    for name in step.FILES:
        value = getattr(step, name)
        files = [places.get(file, file) for file in listed(value)]
        fields[name] = files[0] if isinstance(value, str) else files
    return replace(step, **fields)


def _span(doc: Doc, entity: Entity) -> Span | None:
    first_id = next(iter(entity.get("ids", ())), "")
    span = doc.char_span(entity["start"], entity["end"], entity["type"], first_id, alignment_mode="expand")
    if span is not None:
        span._.dmner = entity
    return span


def _split_tokens(doc: Doc, entities: Sequence[Entity]) -> None:
    """Give each mention edges between tokens, as "IL6" needs in "IL6+IL8"."""
    edges = sorted({edge for entity in entities for edge in (entity["start"], entity["end"])})
    cuts = {
        token: inside
        for token in doc
        if (inside := edges[bisect_right(edges, token.idx) : bisect_left(edges, token.idx + len(token))])
    }
    if not cuts:
        return
    # Other components' spans count tokens, and spaCy does not move them.
    others = {
        key: [(s.start_char, s.end_char, s.label, s.kb_id, s.id) for s in doc.spans[key]] for key in doc.spans
    }
    with doc.retokenize() as retokenizer:
        for token, inside in cuts.items():
            offsets = [0, *(edge - token.idx for edge in inside), len(token)]
            pieces = [token.text[start:end] for start, end in pairwise(offsets)]
            retokenizer.split(token, pieces, *_grammar(token, len(pieces)))
    for key, spans in others.items():
        for number, (start, end, label, kb_id, id_) in enumerate(spans):
            if (moved := doc.char_span(start, end, label, kb_id, span_id=id_)) is not None:
                doc.spans[key][number] = moved


def _grammar(token: Token, count: int) -> tuple[list[Any], dict[str | int, list[Any]]]:
    """The heads and attributes of a token's pieces. The first takes its place, and the rest hang on that."""
    attributes: dict[str | int, list[Any]] = {
        name: [getattr(token, field)] * count for name, field in _INHERITED.items()
    }
    attributes["MORPH"] = [token.morph.key] * count  # type: ignore[attr-defined]
    attributes["DEP"] = [token.dep_, *["dep" if token.dep else ""] * (count - 1)]
    if token.dep:
        return [(token, 0) if token.head == token else token.head, *[(token, 0)] * (count - 1)], attributes
    inner = False if token.doc.has_annotation("SENT_START") else None
    attributes["SENT_START"] = [_SENT_START[token.is_sent_start], *[_SENT_START[inner]] * (count - 1)]
    return [(token, number) for number in range(count)], attributes
