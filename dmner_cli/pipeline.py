"""What a step is, and how steps are joined. The commands, `batch` and Python all run these objects."""

import logging
import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass, field, replace
from numbers import Integral, Real
from pathlib import Path
from typing import Any, ClassVar, Literal, Self, get_args

import orjson

from dmner_cli.errors import BadRecord, DmnerError, UsageError
from dmner_cli.records import Record, canonical_type, json_line
from dmner_cli.validation import validated

log = logging.getLogger(__name__)

File = str | os.PathLike[str]
Files = File | Iterable[File]
Names = str | Iterable[str]
Document = str | Mapping[str, Any]
Documents = Document | Iterable[Document]
OnError = Literal["stop", "skip"]
_TYPES_JUDGED_AFTER = 1000


def listed(values: Files) -> list[str]:
    """One name or path stands for a list of one, not for its characters."""
    return [os.fspath(value) for value in ([values] if isinstance(values, str | os.PathLike) else values)]


def check_choice(name: str, value: object, choices: object) -> None:
    if value not in get_args(choices):
        raise UsageError(f"{name}={value!r} is not known; choose from {', '.join(get_args(choices))}")


def check_range(name: str, value: Any, low: int, high: int | None = None) -> None:
    """`value` must be None or a number in the range, and a whole one if there is no upper bound."""
    fits = isinstance(value, Real if high else Integral) and low <= float(value) <= (high or float("inf"))
    if value is not None and not fits:
        wanted = f"a number from {low} to {high}" if high else f"a whole number of {low} or more"
        raise UsageError(f"{name} cannot be {value!r}; give {wanted}")


def as_records(documents: Documents, on_error: OnError = "stop") -> Iterator[Record]:
    """Checked copies of a program's texts or records. One without an id gets its position, from 1."""
    check_choice("on_error", on_error, OnError)
    if isinstance(documents, os.PathLike):
        raise UsageError(f"{documents} is a path; read it with dmner.load first")
    if hasattr(documents, "columns") or hasattr(documents, "column_names"):
        raise UsageError(
            'this is a whole table; pass one column, as in frame["abstract"], '
            'or its rows, as in frame[["id", "text"]].to_dict("records")'
        )
    return _copies([documents] if isinstance(documents, str | Mapping) else documents, on_error)


def _copies(documents: Iterable[Document], on_error: OnError) -> Iterator[Record]:
    for number, document in enumerate(documents, 1):
        try:
            if not isinstance(document, str | Mapping):
                raise BadRecord(
                    f"this is a {type(document).__name__}; give a string or a record, or pass on_error='skip'"
                )
            # Through JSON: a deep copy, in which NumPy's numbers have become Python's.
            copy = json_line({"text": str(document)} if isinstance(document, str) else dict(document))
            record = validated(orjson.loads(copy), str(number), {})
        except (BadRecord, TypeError, ValueError) as problem:
            if on_error == "stop":
                raise DmnerError(f"document {number}: {problem}") from None
            log.warning("skipped document %d: %s", number, str(problem).partition(";")[0])
        else:
            yield record


@dataclass(frozen=True, kw_only=True)
class StepOptions(ABC):
    """All that decides a step's results. Making one checks it, and loads nothing."""

    type_map: Mapping[str, str] = field(default_factory=dict)
    FILES: ClassVar[tuple[str, ...]] = ()
    """The fields that name a model, or list dictionaries or other files."""

    @abstractmethod
    def load(self) -> "Step": ...

    def prepare(self) -> None:  # noqa: B027
        """Fill the cache, before many workers load the step at once."""

    def contents(self) -> object:
        """Checksums of what the step reads: the `FILES`, and anything bundled."""
        return None

    def identity(self) -> object:
        """Changes with an option or a file's contents, but not with a file's place."""
        plain = {name: value for name, value in asdict(self).items() if name not in self.FILES}
        return [type(self).__name__, plain, self.contents()]

    def files(self) -> list[str]:
        return [file for name in self.FILES for file in listed(getattr(self, name))]

    def anchored(self) -> Self:
        """The same, for a process that has another working folder."""

        def absolute(value: Any, name: str) -> Any:
            if not isinstance(value, str):
                return [absolute(each, name) for each in value]
            bundled = value == "default" or (name, value) == ("model", "fast")
            return value if bundled or not Path(value).exists() else str(Path(value).absolute())

        return replace(self, **{name: absolute(getattr(self, name), name) for name in self.FILES})

    def _set(self, **values: object) -> None:
        """For `__post_init__`, to put what a user gave into its one form."""
        vars(self).update(values)

    def _types(self, names: Names | None) -> list[str] | None:
        return None if names is None else [canonical_type(name, self.type_map) for name in listed(names)]


class Step(ABC):
    """Loaded once, it maps records to records, lazily and in order."""

    def __init__(self, options: StepOptions, on_error: OnError = "stop", threads: int = 1) -> None:
        check_choice("on_error", on_error, OnError)
        check_range("threads", threads, 1)
        self.type_map, self.on_error, self.threads = options.type_map, on_error, threads

    @abstractmethod
    def process(self, record: Record) -> Record:
        """One checked record's result. The record is left as it was."""

    def run(self, records: Iterable[Record], threads: int = 1) -> Iterator[Record]:
        """The results of checked records. `threads` is for a step whose work is outside the interpreter."""
        return map(self.process, records)

    def __call__(self, documents: Documents) -> Iterator[Record]:
        return Pipeline(self)(documents)


class Pipeline:
    """Steps in a row, as in a shell's pipe. By default `on_error` is that of the first."""

    def __init__(self, *steps: Step, on_error: OnError | None = None) -> None:
        if not steps or not all(isinstance(step, Step) for step in steps):
            raise UsageError("a pipeline is made of loaded steps, as in Pipeline(Detector(), Matcher())")
        self.steps, self.on_error = steps, on_error or steps[0].on_error

    def __call__(self, documents: Documents) -> Iterator[Record]:
        return self.run(_as_read(self.steps[0], as_records(documents, self.on_error)))

    def run(self, records: Iterable[Record], threads: int | None = None) -> Iterator[Record]:
        """The results of records that have been read with the first step's `type_map`."""
        first, *rest = self.steps
        results = first.run(records, threads or first.threads)
        for step in rest:
            results = step.run(_as_read(step, results), threads or step.threads)
        return results


def _as_read(step: Step, records: Iterable[Record]) -> Iterator[Record]:
    """As the step's command would read them, which renames their types."""
    return (validated(dict(record), record["id"], step.type_map) for record in records)


def watching_types(records: Iterable[Record], judge: Callable[[set[str]], None]) -> Iterator[Record]:
    """Pass records through, and show `judge` the types of their first thousand mentions."""
    seen: set[str] = set()
    count, records = 0, iter(records)
    for record in records:
        seen.update(entity.get("type", "") for entity in record.get("entities", ()))
        count += len(record.get("entities", ()))
        yield record
        if count >= _TYPES_JUDGED_AFTER:
            break
    judge(seen)
    yield from records


def warn_of_unknown_types(wanted: Iterable[str], known: Iterable[str]) -> None:
    known = [kind for kind in dict.fromkeys(known) if kind]
    if unknown := [kind for kind in wanted if kind not in known]:
        log.warning(
            "--types: no mention so far has the type %s; the types are %s",
            ", ".join(unknown),
            ", ".join(known[:20]),
        )
