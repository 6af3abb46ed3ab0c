"""A table whose outcome has three known interactions, beside stronger main effects."""

import numpy as np

from glassward.models.interaction.terms import pairs_of

COLUMNS = 32


def plant(seed: int, rows: int, strength: float = 0.6) -> tuple[np.ndarray, np.ndarray, list]:
    """The correlated columns, the labels and the three pairs.

    One pair is a product, one is a match of signs between columns with no effect of their own,
    and one acts only when both of its columns are high.
    """
    rng = np.random.default_rng(seed)
    x = 0.9 * rng.normal(size=(rows, COLUMNS)) + 0.44 * rng.normal(size=(rows, 1))
    order = rng.permutation(COLUMNS)
    z, shapes = x[:, order].T, [np.positive, np.tanh, np.positive, np.abs] * 2
    log_odds = sum(0.8 * rng.choice([-1, 1]) * shape(z[at]) for at, shape in enumerate(shapes))
    log_odds += strength * (z[0] * z[8] + np.sign(z[9] * z[10]) + 4 * (z[1] > 0) * (z[2] > 0))
    label = rng.random(rows) < 1 / (1 + np.exp(log_odds.mean() + 1 - log_odds))
    pairs = [tuple(sorted(order[list(ends)].tolist())) for ends in ((0, 8), (9, 10), (1, 2))]
    return x.astype(np.float32), label, pairs


def ranks(sizes: np.ndarray, planted: list) -> list[int]:
    """Each planted pair's place among all pairs, from 1. A tie counts against it."""
    size = dict(zip(zip(*pairs_of(COLUMNS), strict=True), sizes, strict=True))
    return [int((sizes >= size[pair]).sum()) for pair in planted]
