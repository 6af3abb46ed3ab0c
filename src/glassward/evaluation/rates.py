"""Intervals for many proportions at once, where a patient may have many rows.

Patients are dealt at random into groups, whose spread gives each proportion's variance. Wilson's
interval then takes the number of independent rows that would have that variance.
"""

import numpy as np
from numpy.typing import NDArray

from glassward.evaluation.scored import Floats

GROUPS = 100
_QUANTILE = 1.984  # Student's t at 97.5%, with GROUPS - 1 degrees of freedom

Counts = NDArray[np.int64]


def _deviations(hits: Counts, rows: Counts) -> tuple[Floats, Floats]:
    """A proportion, and what each group adds to its error."""
    total = rows.sum(-1, keepdims=True)
    share = hits.sum(-1, keepdims=True) / total
    return share, (hits - share * rows) / total


@np.errstate(divide="ignore", invalid="ignore")
def rate(
    hits: Counts, rows: Counts, over: tuple[Counts, Counts] | None = None
) -> tuple[Floats, Floats, Floats]:
    """`hits / rows` with its 95% interval, from counts whose last axis is the group.

    With `over`, it is divided by that proportion of the same patients.
    """
    share, errors = _deviations(hits, rows)
    scale = np.ones(1)
    if over:
        scale, shared = _deviations(*over)
        errors = errors - share / scale * shared
    share, variance = share[..., 0], (errors**2).sum(-1) * GROUPS / (GROUPS - 1)
    # With all hits or none there is no spread to measure. The groups are surely independent.
    size = np.where(
        (share > 0) & (share < 1),
        share * (1 - share) / np.maximum(variance, 1e-18),
        np.count_nonzero(rows, axis=-1),
    )
    pull = _QUANTILE**2 / size
    centre = (share + pull / 2) / (1 + pull)
    reach = np.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    return (
        share / scale,
        (centre - reach).clip(0, share) / scale,
        (centre + reach).clip(share, 1) / scale,
    )
