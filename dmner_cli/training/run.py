"""A recipe, from its corpora to a model folder."""

import logging
import random
import shutil
from collections import Counter
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import asdict, replace
from functools import cached_property, partial
from hashlib import sha256
from pathlib import Path

import torch
from filelock import FileLock, Timeout
from torch import nn

from dmner_cli import __version__
from dmner_cli.detection.folder import MANIFEST, ModelFolder
from dmner_cli.errors import DmnerError
from dmner_cli.formats import ReadOptions
from dmner_cli.storage import atomically, check_replaceable
from dmner_cli.terminology.dictionaries import dictionary_entries
from dmner_cli.training.checkpoints import Checkpoint, Weights
from dmner_cli.training.corpora import Corpora
from dmner_cli.training.device import Device
from dmner_cli.training.evaluation import DevSets
from dmner_cli.training.examples import Example, make_examples
from dmner_cli.training.export import save_model
from dmner_cli.training.loop import Loop, Report
from dmner_cli.training.objectives import Distilling, KeepingTypes, MaskedWords, Objective
from dmner_cli.training.recipe import NO_DICTIONARY, Phase, Recipe
from dmner_cli.training.starting import start
from dmner_cli.training.students import student_of
from dmner_cli.training.swapping import swap_names, swapped

log = logging.getLogger(__name__)


def train(
    recipe: Recipe,
    output: Path,
    device: Device,
    *,
    data: Path = Path(),
    reading: ReadOptions | None = None,
    keep_checkpoints: bool = False,
) -> Iterator[Report]:
    """Yield each evaluation, the last being of the folder written. The same call resumes a killed run."""
    check_replaceable(output, "a model", MANIFEST, "checksums")
    checkpoints = output.resolve().with_name(f"{output.resolve().name}.checkpoints")
    run = Run(recipe, data, reading or ReadOptions(), device, checkpoints)
    checkpoints.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(checkpoints / "lock", timeout=0):
            yield from run.phases()
            report = run.export(output)
    except Timeout:
        raise DmnerError(
            f"{output}: another run is training this model; wait for it, or name another"
        ) from None
    if not keep_checkpoints:
        shutil.rmtree(checkpoints)
    yield report


class Run:
    """`phases` trains `model`, and `export` writes it."""

    def __init__(
        self, recipe: Recipe, data: Path, reading: ReadOptions, device: Device, checkpoints: Path
    ) -> None:
        self.recipe, self.device, self.checkpoints = recipe, device, checkpoints
        self.reading = reading
        self.corpora = Corpora(recipe, data, reading)
        corpora = [corpus for phase in recipe.phases for corpus in phase.corpora]
        for corpus in (*corpora, *recipe.dev):
            if not any(
                record["text"].strip()
                for record in self.corpora.records(corpus, for_training=corpus in corpora)
            ):
                raise DmnerError(
                    f"{', '.join(corpus.files)}: there is no text to use; give annotated records"
                )
        tagged = [corpus for phase in recipe.phases if phase.objective == "tag" for corpus in phase.corpora]
        types = (
            set() if recipe.untyped else {kind for corpus in tagged for kind in self.corpora.types(corpus)}
        )
        torch.manual_seed(recipe.seed)
        log.info("loading %s", recipe.base)
        self.model, self.known_types, self.foreign_teacher = start(
            recipe, types, reading, self.corpora.short_forms
        )
        dev = {corpus.files[0]: self.corpora.records(corpus, for_training=False) for corpus in recipe.dev}
        self.dev = DevSets(dev, self.model.text, self.model.scheme)
        self.reports: list[Report] = []
        self._started_as: Weights = {}
        self._prepared: dict[str, list[Example]] = {}

    def phases(self) -> Iterator[Report]:
        history = sha256(self.model.text.lexicon.keys.tobytes())
        settings = replace(self.recipe, phases=(), dev=(), base_share=0.0)
        history.update(repr(sorted(self.model.text.short_forms.items())).encode())
        history.update(
            repr((__version__, settings, self.model.scheme, sorted(self.corpora.excluded))).encode()
        )
        for weights in self.model.tagger.state_dict().values():
            history.update(weights.numpy().tobytes())
        for number, phase in enumerate(self.recipe.phases):
            # Files count by their records, not their names, so that a pipe resumes too.
            corpora = [
                replace(corpus, files=tuple(self.corpora.checksums[name] for name in corpus.files))
                for corpus in (*phase.corpora, *self.recipe.dev)
            ]
            history.update(repr(replace(phase, corpora=tuple(corpora))).encode())
            yield from self._phase(number, phase, Checkpoint(self.checkpoints, history.hexdigest()))

    def _phase(self, number: int, phase: Phase, checkpoint: Checkpoint) -> Iterator[Report]:
        torch.manual_seed(self.recipe.seed + number)
        teacher = None
        if phase.objective == "distill":
            teacher = self.foreign_teacher if number == 0 and self.foreign_teacher else self.model.tagger
        if phase.makes_student:
            self.model = student_of(self.model, phase)
        if self.recipe.base_share and (number == 0 or phase.makes_student):
            self._started_as = deepcopy(self.model.tagger.state_dict())
        if finished := checkpoint.finished():
            weights, reports = finished
            self.model.tagger.load_state_dict(weights)
            log.warning("phase %r is taken from its checkpoint", phase.name)
        else:
            examples, counts = self._examples(number, phase)
            evaluate = partial(self.dev.score_tagger, self.model.tagger, self.device)
            loop = Loop(
                self._objective(phase, teacher),
                examples,
                counts,
                seed=(self.recipe.seed, number),
                device=self.device,
                checkpoint=checkpoint,
                evaluate=dict if phase.objective == "masked-words" else evaluate,
            )
            yield from loop.run()
            reports = loop.reports
            checkpoint.finish(self.model.tagger.state_dict(), reports)
        self.reports += reports

    def _objective(self, phase: Phase, teacher: nn.Module | None) -> Objective:
        if teacher:
            return Distilling(self.model, phase, teacher)
        if phase.objective == "masked-words":
            return MaskedWords(self.model, phase)
        known = set(self.model.scheme.types[: self.known_types])
        records = (record for corpus in phase.corpora for record in self.corpora.records(corpus))
        left_open = any(known - set(record.get("annotated_types", known)) for record in records)
        if left_open and self.model.scheme.head == "flat" and not self.recipe.untyped:
            return KeepingTypes(self.model, phase, deepcopy(self.model.tagger), 1 + 2 * self.known_types)
        return Objective(self.model, phase)

    def _examples(self, number: int, phase: Phase) -> tuple[list[Example], list[float]]:
        """Each window, and how many times an epoch sees it."""
        examples, counts = [], []
        lost = Counter[str]()
        undeclared = 0
        rng = random.Random(self.recipe.seed + number)
        text, scheme = self.model.text, self.model.scheme
        for corpus in phase.corpora:
            log.info("preparing %s", ", ".join(corpus.files))
            records = self.corpora.records(corpus)
            undeclared += sum("entities" in record and "annotated_types" not in record for record in records)
            convention = self.model.conventions.index(corpus.convention)
            key = repr((corpus.files, corpus.types, corpus.map_type, convention))
            if key not in self._prepared:
                self._prepared[key] = make_examples(records, text, scheme, convention, lost)
            made = self._prepared[key].copy()
            for _ in range(corpus.swapped_copies):
                copies = list(swapped(records, self._swap_names, rng))
                made += make_examples(copies, text, scheme, convention, Counter())
            examples += made
            repeats = phase.variant_repeats
            counts += [
                corpus.weight * (repeats if repeats > 1 and one.may_hold_variant else 1) for one in made
            ]
        for reason, count in (+lost).items():
            log.warning("%d mentions are not learnt, since they %s", count, reason)
        if phase.objective != "masked-words" and undeclared and len(scheme.types) > 1:
            log.warning(
                "%d records have no annotated_types, so their unlabelled words count as none of %s; "
                "if only some types are annotated, name them with --annotated-types",
                undeclared,
                ", ".join(scheme.types),
            )
        return examples, counts

    @cached_property
    def _swap_names(self) -> dict[str, list[str]]:
        sources = [source for source in self.recipe.dictionaries or ["default"] if source != NO_DICTIONARY]
        return swap_names(dictionary_entries(*sources, encoding=self.reading.dictionary_encoding))

    def export(self, output: Path) -> Report:
        log.info("exporting %s", output)
        for name, weights in self.model.tagger.state_dict().items() if self._started_as else ():
            weights.lerp_(self._started_as[name].to(weights.device), self.recipe.base_share)
        unquantised = self.dev.score_tagger(self.model.tagger, replace(self.device, bf16=False))
        check_replaceable(output, "a model", MANIFEST, "checksums")  # Again, since hours may have passed.
        with atomically(output) as draft:
            save_model(self.model, draft)
            folder = ModelFolder.open(draft)
            quantised = self.dev.score_detector(folder.detector())
            folder.describe(
                {
                    "made_by": f"dmner {__version__}, torch {torch.__version__}, {self.device}",
                    "recipe": asdict(self.recipe),
                    "data_checksums": self.corpora.checksums,
                    "dev": {"fp32": unquantised, "int8": quantised},
                    "evaluations": self.reports,
                }
            )
        return {"phase": "export", **quantised}
