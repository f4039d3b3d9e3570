"""What a phase minimises. Each is a module, so that any weights of its own are trained and checkpointed."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from dmner_cli.detection.inputs import LEXICON_COLUMN
from dmner_cli.training.examples import Batch
from dmner_cli.training.heads import IMPOSSIBLE, NEGATIVE, mean_where
from dmner_cli.training.network import Model
from dmner_cli.training.recipe import Phase
from dmner_cli.training.soft_tags import TEMPERATURE

_LEXICON_BLOCK = 8
_MASKED_SHARE = 0.2
_UNDER_A_STEP = 0.1
"""What a soft tag that was rounded to zero stands for."""


class Objective(nn.Module):
    """The labels' own loss."""

    def __init__(self, model: Model, phase: Phase) -> None:
        super().__init__()
        self.tagger = model.tagger
        self.phase = phase
        self.mask_piece = model.mask_piece

    def forward(self, batch: Batch) -> Tensor:
        return self.label_loss(self.tagger(*self.noisy(batch).inputs)[0], batch)

    def label_loss(self, scores: Tensor, batch: Batch) -> Tensor:
        if not batch.soft_tags.shape[2]:
            return self.tagger.head.loss(scores, batch.targets, batch.counted)
        soft = batch.counted & (batch.soft_tags > 0).any(2)
        hard = batch.counted & ~soft
        wanted = batch.soft_tags.float().clamp(min=_UNDER_A_STEP).log()
        divergence = TEMPERATURE**2 * self.tagger.head.divergence(scores / TEMPERATURE, wanted)
        labels = self.tagger.head.loss(scores, batch.targets, hard) * hard.sum()
        return (labels + (divergence * soft).sum()) / batch.counted.sum()

    def noisy(self, batch: Batch) -> Batch:
        """Hide some pieces, and the lexicon for some runs of them, so that neither is relied on alone."""
        rows, length = batch.pieces.shape
        chances = torch.rand(rows, length // _LEXICON_BLOCK + 1, device=batch.pieces.device)
        listed = (chances >= self.phase.lexicon_dropout).repeat_interleave(_LEXICON_BLOCK, 1)
        features = batch.features.clone()
        features[:, :, LEXICON_COLUMN:] *= listed[:, :length, None]
        hidden = torch.rand_like(batch.pieces, dtype=torch.float) < self.phase.word_dropout
        return batch._replace(pieces=batch.pieces.masked_fill(hidden, self.mask_piece), features=features)


class _Taught(Objective):
    def __init__(self, model: Model, phase: Phase, teacher: nn.Module) -> None:
        super().__init__(model, phase)
        self._teacher = [teacher.eval()]  # In a list, so that it is neither trained nor saved.

    @torch.no_grad()
    def ask_teacher(self, batch: Batch) -> Any:
        teacher = self._teacher[0].to(batch.pieces.device)
        return teacher(*batch.inputs)


class KeepingTypes(_Taught):
    """Where the labels leave types open, stay near the model as it was, so that those are not forgotten."""

    def __init__(self, model: Model, phase: Phase, before: nn.Module, known_tags: int) -> None:
        super().__init__(model, phase, before)
        self.known_tags = known_tags

    def forward(self, batch: Batch) -> Tensor:
        scores, _ = self.tagger(*self.noisy(batch).inputs)
        closed = batch.targets[:, :, : self.known_tags] == NEGATIVE
        loss = self.label_loss(scores, batch)
        # A window with soft tags, or a word that can only be outside, is labelled for every type already.
        is_outside = closed[:, :, 1:].all(2) & ~closed[:, :, 0] & batch.counted
        if not (rows := ~is_outside.any(1) & ~(batch.soft_tags > 0).flatten(1).any(1)).any():
            return loss
        now, before = (
            side[:, :, : self.known_tags].masked_fill(closed[rows], IMPOSSIBLE)
            for side in (scores[rows], self.ask_teacher(Batch(*(part[rows] for part in batch)))[0])
        )
        drift = self.tagger.head.divergence(now, before)
        return loss + drift[batch.counted[rows]].sum() / batch.counted.sum()


class Distilling(_Taught):
    """The teacher's softened tags, the direction of its last states, and the labels where there are any."""

    def forward(self, batch: Batch) -> Tensor:
        phase = self.phase
        scores, states = self.tagger(*self.noisy(batch).inputs)
        taught_scores, taught_states = self.ask_teacher(batch)
        divergence = phase.temperature**2 * self.tagger.head.divergence(
            scores / phase.temperature, taught_scores / phase.temperature
        )
        taught_states = taught_states[:, :, : states.shape[-1]]  # The part that a narrower student inherits.
        distance = 1 - functional.cosine_similarity(states.float(), taught_states.float(), dim=-1)
        imitation = mean_where(phase.kl_weight * divergence + phase.cosine_weight * distance, batch.counted)
        return imitation + phase.cross_entropy_weight * self.label_loss(scores, batch)


class MaskedWords(Objective):
    """Guess hidden word pieces: adapts a general encoder to the field's text, with no labels."""

    def __init__(self, model: Model, phase: Phase) -> None:
        super().__init__(model, phase)
        count, width = self.tagger.encoder.get_input_embeddings().weight.shape
        hidden = self.tagger.encoder.config.hidden_size
        self.guess = nn.Sequential(nn.Linear(hidden, width), nn.GELU(), nn.LayerNorm(width))
        self.bias = nn.Parameter(torch.zeros(count))

    def forward(self, batch: Batch) -> Tensor:
        chances = torch.rand_like(batch.pieces, dtype=torch.float)
        asked = (chances < _MASKED_SHARE) & batch.mask.bool()
        # A few stay in view, since the tagger will have to describe pieces that it can see.
        pieces = batch.pieces.masked_fill(asked & (chances < 0.85 * _MASKED_SHARE), self.mask_piece)
        states = self.tagger.read(pieces, self.noisy(batch).features, batch.words, batch.mask)[asked]
        scores = functional.linear(
            self.guess(states), self.tagger.encoder.get_input_embeddings().weight, self.bias
        )
        return functional.cross_entropy(scores, batch.pieces[asked], reduction="sum") / max(1, len(scores))
