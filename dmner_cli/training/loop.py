"""One phase's optimisation: seeded, resumable, and stopped if it diverges."""

import logging
import math
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

import numpy as np
import torch

from dmner_cli.errors import DmnerError
from dmner_cli.training.checkpoints import Checkpoint, Weights
from dmner_cli.training.device import Device
from dmner_cli.training.examples import Example, collate, shuffled_batches
from dmner_cli.training.objectives import Objective

log = logging.getLogger(__name__)

Report = dict[str, Any]

_WARM_UP = 0.06
_USUAL_EPOCHS, _MOST_EPOCHS, _FEWEST_STEPS = 4, 15, 150
_STEPS_BETWEEN_CHECKS = 10
_TRAINING_PER_SAVING = 100
"""A checkpoint is due when training has taken this many times as long as the last one took to write."""


@dataclass
class Loop:
    objective: Objective
    examples: Sequence[Example]
    weights: Sequence[float]
    seed: Sequence[int]
    device: Device
    checkpoint: Checkpoint
    evaluate: Callable[[], Report]
    """Dev scores, whose "f1" decides which weights are best. Empty without a dev set."""
    reports: list[Report] = field(default_factory=list)
    _step: int = 0
    _best: Weights = field(default_factory=dict)
    _first_loss: float | None = None
    _save_due: float = 0.0

    def run(self) -> Iterator[Report]:
        """Train, and yield each evaluation. The tagger ends with the last weights, or the best on dev."""
        phase = self.objective.phase
        per_epoch = math.ceil(sum(self.weights) / phase.batch_size)
        epochs = phase.epochs or min(_MOST_EPOCHS, max(_USUAL_EPOCHS, math.ceil(_FEWEST_STEPS / per_epoch)))
        steps = math.ceil(epochs * per_epoch)
        stops = set(np.linspace(0, steps, 1 + (phase.evaluations or math.ceil(epochs))).round().tolist())
        self.objective.tagger.move_to(self.device.name)
        optimiser = self._optimiser()
        self._resume(optimiser)
        batches = shuffled_batches(self.examples, self.weights, phase.batch_size, self.seed)
        started, first_step = time.monotonic(), self._step
        losses = []
        for examples in islice(batches, self._step, steps):
            losses.append(self._update(examples, optimiser, steps))
            self._step += 1
            if self._step in stops or self._step % _STEPS_BETWEEN_CHECKS == 1:
                loss = self._checked(torch.stack(losses[-_STEPS_BETWEEN_CHECKS:]))
                left = (time.monotonic() - started) / (self._step - first_step) * (steps - self._step)
                log.info(
                    "%s: step %d of %d, loss %.3f, %.0f min left",
                    phase.name,
                    self._step,
                    steps,
                    loss,
                    left / 60,
                )
                if self._step in stops:
                    yield self._report(self._step / per_epoch, torch.stack(losses).mean().item())
                    losses.clear()
                if time.monotonic() >= self._save_due and self._step < steps:
                    self._save(optimiser)
        if self._best:
            self.objective.tagger.load_state_dict(self._best)

    def _optimiser(self) -> torch.optim.Optimizer:
        groups = defaultdict(list)
        for name, parameter in self.objective.to(self.device.name).named_parameters():
            speed = 1 if name.startswith("tagger.encoder.") else self.objective.phase.new_weights_speed
            groups[speed, 0.01 if parameter.ndim > 1 else 0.0].append(parameter)
        settings = [
            {"params": group, "speed": speed, "weight_decay": decay}
            for (speed, decay), group in groups.items()
        ]
        return torch.optim.AdamW(settings, betas=(0.9, 0.98), eps=1e-6, fused=True)

    def _update(self, examples: list[Example], optimiser: torch.optim.Optimizer, steps: int) -> torch.Tensor:
        # Seeding each step makes a resumed run equal an unbroken one.
        torch.manual_seed(int(np.random.SeedSequence([*self.seed, self._step]).generate_state(1)[0]))
        schedule = min(1, (self._step + 1) / (_WARM_UP * steps), (1 - self._step / steps) / (1 - _WARM_UP))
        for group in optimiser.param_groups:
            group["lr"] = self.objective.phase.learning_rate * group["speed"] * schedule
        if not self.objective.tagger.training or not self.objective.tagger.encoder.training:
            self.objective.train()
        with self.device.precision():
            loss: torch.Tensor = self.objective(collate(examples, self.device.name))
        loss.backward()
        torch.nn.utils.clip_grad_norm_([p for group in optimiser.param_groups for p in group["params"]], 1.0)
        optimiser.step()
        optimiser.zero_grad()
        return loss.detach()

    def _checked(self, losses: torch.Tensor) -> float:
        loss = losses.mean().item()
        if self._first_loss is None:
            self._first_loss = loss
        norm = torch.nn.utils.get_total_norm(list(self.objective.parameters()))
        if not (loss < 20 + 10 * self._first_loss and norm.isfinite()):
            kept = (
                f", and the last good checkpoint is {self.checkpoint.path}"
                if self.checkpoint.path.exists()
                else ""
            )
            raise DmnerError(
                f"training diverged by step {self._step} (loss {loss:.3g}){kept}; lower the learning rate"
            )
        return loss

    def _report(self, epoch: float, loss: float) -> Report:
        phase = self.objective.phase
        report = {"phase": phase.name, "epoch": round(epoch, 2), "step": self._step, "loss": round(loss, 4)}
        report |= self.evaluate()
        if phase.keep_best and "f1" in report and all(report["f1"] >= past["f1"] for past in self.reports):
            weights = self.objective.tagger.state_dict()
            self._best = {name: tensor.to("cpu", copy=True) for name, tensor in weights.items()}
        self.reports.append(report)
        return report

    def _save(self, optimiser: torch.optim.Optimizer) -> None:
        started = time.monotonic()
        moments = {f"optimiser {number}": state for number, state in optimiser.state_dict()["state"].items()}
        self.checkpoint.save(
            {"objective": self.objective.state_dict(), "best": self._best, **moments},
            {"step": self._step, "reports": self.reports, "first_loss": self._first_loss},
        )
        self._save_due = time.monotonic() + _TRAINING_PER_SAVING * (time.monotonic() - started)

    def _resume(self, optimiser: torch.optim.Optimizer) -> None:
        groups, notes = self.checkpoint.load()
        if not groups:
            return
        self.objective.load_state_dict(groups.pop("objective"))
        self._best = groups.pop("best", {})
        moments = {int(name.split()[1]): state for name, state in groups.items()}
        optimiser.load_state_dict({**optimiser.state_dict(), "state": moments})
        self._step, self.reports, self._first_loss = notes["step"], notes["reports"], notes["first_loss"]
        log.warning("resuming phase %r after step %d", self.objective.phase.name, self._step)
