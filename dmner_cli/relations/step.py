"""The `relate` step. Nothing heavy is imported until it is loaded."""

import logging
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dmner_cli.errors import DmnerError
from dmner_cli.formats.relations import TYPE_ORDER, concept_ids
from dmner_cli.pipeline import File, OnError, Step, StepOptions, check_range
from dmner_cli.records import Entity, Record, canonical_type
from dmner_cli.storage import BUNDLED_MODELS, checksum

log = logging.getLogger(__name__)

MIN_SCORE = 0.4
_JUDGED_AFTER = 1000


@dataclass(frozen=True, kw_only=True)
class RelateOptions(StepOptions):
    """The flags --relation-model and --min-relation-score."""

    model: str = "default"
    min_score: float | None = None
    FILES = ("model",)

    def __post_init__(self) -> None:
        self._set(model=os.fspath(self.model))
        check_range("min_score", self.min_score, 0, 1)

    def weights(self) -> Path:
        path = (BUNDLED_MODELS / "relations" if self.model == "default" else Path(self.model)) / "weights.npz"
        if not path.is_file():
            raise DmnerError(
                f"{self.model}: this is no relation model, since it has no {path.name}; "
                "name default, or a folder that recipes/relations.py wrote"
            )
        return path

    def load(self) -> "Relator":
        return Relator(**vars(self))

    def contents(self) -> object:
        from dmner_cli.context.step import ContextOptions

        return checksum(self.weights()), ContextOptions().contents()


class Relator(Step):
    """Finds typed relations between each record's linked concepts, as `dmner relate` does."""

    def __init__(self, model: File = "default", *, on_error: OnError = "stop", **options: Any) -> None:
        from dmner_cli.context.step import ContextTagger
        from dmner_cli.relations.model import RelationModel
        from dmner_cli.relations.scheme import KINDS

        self.options = own = RelateOptions(model=os.fspath(model), **options)
        super().__init__(own, on_error)
        self._model = RelationModel.load(own.weights())
        self._context = ContextTagger()
        renamed = [canonical_type(name, own.type_map) for name in TYPE_ORDER]
        self._kinds = dict(zip([*renamed, *TYPE_ORDER], KINDS * 2, strict=True))

    def _can_relate(self, entity: Entity) -> bool:
        return entity.get("type") in self._kinds and bool(concept_ids(entity))

    def process(self, record: Record) -> Record:
        from dmner_cli.relations.finding import find_relations, negated_spans

        result = record.copy()
        result["relations"] = []
        if sum(map(self._can_relate, entities := record.get("entities", []))) > 1:
            # The record's own `context` may come of a user's cues, and adds to what the built-in ones find.
            tagged = [*entities, *self._context.process(record)["entities"]]
            negated = negated_spans(record["text"], tagged, self._kinds)
            least = MIN_SCORE if self.options.min_score is None else self.options.min_score
            result["relations"] = find_relations(record, self._model, self._kinds, negated, least)
        return result

    def run(self, records: Iterable[Record], threads: int = 1) -> Iterator[Record]:
        return map(self.process, self._expecting_ids(iter(records)))

    def _expecting_ids(self, records: Iterator[Record]) -> Iterator[Record]:
        """Pass records through, with a warning if the first ones hold nothing that could be related."""
        count, linked, searched = 0, False, False
        for record in records:
            entities = record.get("entities", ())
            linked = linked or any(map(concept_ids, entities))
            searched = searched or "entities" in record
            count = 0 if any(map(self._can_relate, entities)) else count + (len(entities) or 1)
            yield record
            if not 0 < count < _JUDGED_AFTER:
                break
        if count and linked:
            log.warning(
                "no mention so far has both an ID and one of the types %s, so there are no relations; "
                "rename the types with --map-type OLD=NEW, or run dmner match",
                ", ".join(TYPE_ORDER),
            )
        elif count:
            steps = "dmner match" if searched else "dmner detect | dmner match"
            log.warning("no mention so far has an ID, so there are no relations; run %s first", steps)
        yield from records
