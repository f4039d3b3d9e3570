"""The `context` step."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any

from dmner_cli.pipeline import OnError, Step, StepOptions, listed
from dmner_cli.records import Record

if TYPE_CHECKING:
    from dmner_cli.context.cues import Cues


@dataclass(frozen=True, kw_only=True)
class ContextOptions(StepOptions):
    cues: Sequence[str] = ()
    """Files of the user's own cues."""
    FILES = ("cues",)

    def __post_init__(self) -> None:
        self._set(cues=listed(self.cues))

    def load(self) -> "ContextTagger":
        return ContextTagger(**vars(self))

    def contents(self) -> object:
        from dmner_cli.context.bundled import CUES
        from dmner_cli.context.cues import read_cues

        rules = [list(CUES.items()), *map(read_cues, self.cues)]
        return hashlib.sha256(repr(rules).encode()).hexdigest()


@cache
def _bundled_cues() -> "Cues":
    from dmner_cli.context.cues import Cues

    return Cues()


class ContextTagger(Step):
    """Gives each mention its `context`, and the `cues` that decided, as `dmner context` does."""

    def __init__(self, *, on_error: OnError = "stop", **options: Any) -> None:
        from dmner_cli.context.cues import Cues, read_cues
        from dmner_cli.context.tagging import with_context

        self.options = ContextOptions(**options)
        super().__init__(self.options, on_error)
        own = [rule for file in self.options.cues for rule in read_cues(file)]
        self._cues, self._tag = Cues(own) if own else _bundled_cues(), with_context

    def process(self, record: Record) -> Record:
        result = record.copy()
        if record.get("entities"):
            result["entities"] = self._tag(record, self._cues)
        return result
