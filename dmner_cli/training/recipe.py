"""A training run as data: phases, each with its corpora and settings. Checking one needs no torch."""

import tomllib
from dataclasses import MISSING, dataclass, field, fields, is_dataclass
from difflib import get_close_matches
from pathlib import Path
from types import UnionType
from typing import Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

from dmner_cli.errors import InputError

T = TypeVar("T")
NO_DICTIONARY = "none"


def _within(default: float | None, low: float, high: float = float("inf")) -> Any:
    return field(default=default, metadata={"range": (low, high)})


@dataclass(frozen=True)
class Corpus:
    files: tuple[str, ...]
    types: tuple[str, ...] | None = None
    """The types annotated throughout. Other labels are dropped, and an empty list means raw text."""
    map_type: dict[str, str] = field(default_factory=dict)
    weight: float = _within(1.0, 1e-6)
    """How many times an epoch sees the corpus."""
    convention: str = ""
    """A tag on the input, so that the model can follow other guidelines here than it does in the end."""
    swapped_copies: int = _within(0, 0)


@dataclass(frozen=True)
class Phase:
    corpora: tuple[Corpus, ...]
    name: str = "train"
    objective: Literal["tag", "distill", "masked-words"] = "tag"
    epochs: float | None = _within(None, 1e-6)
    batch_size: int = _within(16, 1)
    learning_rate: float = _within(1e-4, 0)
    new_weights_speed: float = _within(10.0, 0)
    """How many times as fast as the encoder the head and the features learn."""
    lexicon_dropout: float = _within(0.15, 0, 1)
    word_dropout: float = _within(0.03, 0, 1)
    variant_repeats: int = _within(1, 1)
    evaluations: int | None = _within(None, 1)
    keep_best: bool = True
    student: str | None = None
    """A model to go on teaching, in place of a new copy of the teacher."""
    layers: int | None = _within(None, 1)
    width: int | None = _within(None, 1)
    feed_forward: int | None = _within(None, 1)
    pool_pieces: bool = False
    activation: Literal["gelu", "relu"] | None = None
    kl_weight: float = _within(5.0, 0)
    cosine_weight: float = _within(1.0, 0)
    cross_entropy_weight: float = _within(2.0, 0)
    temperature: float = _within(2.0, 1e-3)

    @property
    def makes_student(self) -> bool:
        """Whether it starts from a smaller copy of the model so far, which only `distill` goes on asking."""
        shape = self.layers, self.width, self.feed_forward, self.pool_pieces, self.activation
        return self.objective == "distill" or any(shape)


@dataclass(frozen=True)
class Recipe:
    phases: tuple[Phase, ...]
    base: str = "default"
    head: Literal["flat", "span"] | None = None
    untyped: bool = False
    question: str | None = None
    window: int | None = _within(None, 16, 440)
    dictionaries: tuple[str, ...] | None = None
    new_lexicon: bool = False
    """Whether the `dictionaries` replace the names in the base's lexicon, which they otherwise join."""
    dev: tuple[Corpus, ...] = ()
    exclude: tuple[str, ...] = ()
    """Files of document ids, one a line, that no phase may train on."""
    seed: int = _within(0, 0)
    convention: str = ""
    """One that the base learnt, to start from in place of its own."""
    short_forms: str | None = None
    """A file with a short form and its usual type on each line, in place of the base's."""
    base_share: float = _within(0.0, 0, 1)
    """The model written is a mean of the trained weights and this much of those that they started as."""

    @property
    def files(self) -> list[str]:
        corpora = (*(corpus for phase in self.phases for corpus in phase.corpora), *self.dev)
        named = (*(name for corpus in corpora for name in corpus.files), *self.exclude, self.short_forms)
        return list(dict.fromkeys(filter(None, named)))


def load_recipe(path: Path, data: Path) -> Recipe:
    """Read a TOML recipe, and check that the files that it names are in the folder `data`."""
    try:
        recipe = _build(Recipe, tomllib.loads(path.read_text(encoding="utf-8-sig")), "")
    except ValueError as error:
        raise InputError(str(path), None, f"{error}; correct the recipe") from error
    for name in recipe.files:
        if not (data / name).is_file():
            raise InputError(
                str(path),
                None,
                f"{data / name} is missing; correct the recipe, or name its folder with --data",
            )
    return recipe


def _build(kind: type[T], table: dict[str, Any], place: str) -> T:
    assert is_dataclass(kind)
    known = {setting.name: setting for setting in fields(kind)}
    for key in table.keys() - known.keys():
        hint = get_close_matches(key, known, n=1) or known
        raise ValueError(f"unknown key {place}{key} (expected {', '.join(hint)})")
    values = {}
    for key, setting in known.items():
        if setting.default is setting.default_factory is MISSING and not table.get(key):
            raise ValueError(f"{place}{key} is missing or empty")
        if key in table:
            values[key] = _convert(get_type_hints(kind)[key], table[key], place + key)
            low, high = setting.metadata.get("range", (None, None))
            if low is not None and not low <= values[key] <= high:
                raise ValueError(f"{place}{key} is {values[key]}, outside {low} to {high}")
    return kind(**values)


def _convert(kind: Any, value: Any, place: str) -> Any:
    origin, arguments = get_origin(kind), get_args(kind)
    if origin in (Union, UnionType):  # TOML has no null, so this is the type beside None.
        return _convert(arguments[0], value, place)
    if origin is Literal and value in arguments:
        return value
    if origin is tuple and isinstance(value, list):
        return tuple(_convert(arguments[0], item, f"{place}[{at}]") for at, item in enumerate(value, 1))
    if origin is dict and isinstance(value, dict):
        return {key: _convert(arguments[1], item, f"{place}.{key}") for key, item in value.items()}
    if isinstance(kind, type) and is_dataclass(kind) and isinstance(value, dict):
        return _build(kind, value, place + ".")
    if type(value) is kind or (kind is float and type(value) is int):
        return kind(value)
    wanted = {tuple: "a list", Literal: " or ".join(map(repr, arguments)), str: "a string", float: "a number"}
    wanted |= {int: "a whole number", bool: "true or false"}
    raise ValueError(f"{place} is {value!r}, but should be {wanted.get(origin or kind, 'a table')}")
