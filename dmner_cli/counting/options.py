"""What to count."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from dmner_cli.errors import UsageError
from dmner_cli.pipeline import check_choice, check_range, listed
from dmner_cli.records import canonical_type
from dmner_cli.text.contexts import ContextSelection, context_names

Unit = Literal["sentence", "document"]


@dataclass(frozen=True, kw_only=True)
class CountOptions:
    """Each field is the flag of the same name."""

    pairs: bool = False
    within: Unit | None = None
    relations: bool = False
    types: Sequence[str] | None = None
    under: Sequence[str] = ()
    roll_up: Sequence[str] = ()
    dictionaries: Sequence[str] = ()
    dictionary_encoding: str | None = None
    context: Sequence[str] | None = None
    without_context: Sequence[str] | None = None
    min_documents: int = 1
    examples: int = 3
    type_map: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.pairs and self.relations:
            raise UsageError("--pairs and --relations make different tables; give one of them")
        if self.within is not None:
            check_choice("within", self.within, Unit)
            if not self.pairs:
                raise UsageError("--within says where a pair must stand; add --pairs")
        if self.dictionaries and not (self.under or self.roll_up):
            raise UsageError("-d gives the hierarchy for --under and --roll-up; add one of them")
        check_range("min_documents", self.min_documents, 1)
        check_range("examples", self.examples, 0)
        vars(self).update(
            {name: listed(getattr(self, name)) for name in ("under", "roll_up", "dictionaries")},
            types=self.types and [canonical_type(name, self.type_map) for name in listed(self.types)],
            context=context_names("--context", self.context),
            without_context=context_names("--without-context", self.without_context),
        )

    @property
    def chooses_context(self) -> bool:
        return self.context is not None or self.without_context is not None

    @property
    def selection(self) -> ContextSelection:
        """A denial is no finding, so it is counted only where `context` asks for it."""
        if self.context is None:
            return ContextSelection(None, ["negated", *(self.without_context or ())])
        asked = {"negated", "any"} & set(self.context)
        return ContextSelection(
            self.context, [*(() if asked else ["negated"]), *(self.without_context or ())]
        )
