"""Confidence intervals, by resampling whole documents: the mentions of one are far from independent."""

import numpy as np

from dmner_cli.scoring.counts import Counts, Scores
from dmner_cli.scoring.relations import RelationScores

LEVEL = 0.95
_RATES = ("precision", "recall", "f1")


def intervals(scores: Scores, samples: int = 1000, seed: int = 0) -> list[dict[str, list[float] | None]]:
    """The percentile interval of each rate, for each of `scores.rows()`. None where nothing was counted."""
    profiles = sorted(scores.profiles)
    table = np.zeros((len(profiles), len(scores.by_type) + 1, 3))
    for row, profile in zip(table, map(dict, profiles), strict=True):
        for cells, name in zip(row, scores.by_type, strict=False):
            cells[:] = profile.get(name, Counts())
    table[:, -1] = table.sum(axis=1)
    shares = np.array([scores.profiles[profile] / scores.documents for profile in profiles])
    random = np.random.default_rng(seed)
    draws = np.zeros((samples, *table.shape[1:]))
    for draw in draws if profiles else ():
        draw[:] = np.tensordot(random.multinomial(scores.documents, shares), table, 1)
    tails = [(1 - LEVEL) / 2, (1 + LEVEL) / 2]
    found = []
    for tp, fp, fn in draws.transpose(1, 2, 0):
        # A resample that holds no mention of a rare type says nothing about that type.
        rates = [tp[whole > 0] / whole[whole > 0] for whole in (tp + fp, tp + fn, tp + (fp + fn) / 2)]
        bounds = [np.quantile(rate, tails).tolist() if rate.size else None for rate in rates]
        found.append({f"{name}_ci": bound for name, bound in zip(_RATES, bounds, strict=True)})
    if isinstance(scores, RelationScores):
        found.insert(-1, intervals(scores.pairs, samples, seed)[-1])
    return found
