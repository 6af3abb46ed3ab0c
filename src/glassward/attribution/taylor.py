"""The paper's shortcut for an expectation: f(μ) + ½ tr(∇²f(μ) Σ), by finite differences."""

import numpy as np

from glassward.attribution.orientations import Orientation
from glassward.attribution.simulation import Simulator

_STEP = 0.5  # in standard deviations: a ReLU network or a tree has no curvature at a point
_CATEGORY_ROWS = 64


def taylor_effect(simulator: Simulator, way: Orientation, contrast: tuple[float, float]) -> float:
    """Numbers are expanded about their mean. Categories have none, so some rows' are averaged."""
    columns = simulator.columns
    rows = np.flatnonzero(columns[way.unit].measured)
    numbers = np.array([not column.discrete for column in columns])
    some = np.linspace(0, len(rows) - 1, _CATEGORY_ROWS).astype(int)
    expected = []
    for inputs in simulator.inputs(simulator.carry(way, np.array(contrast), rows), rows):
        filled = np.where(np.isnan(inputs), [column.usual for column in columns], inputs)
        centre = filled[:, numbers].mean(axis=0)
        # The trace is the sum of the second derivatives along the principal axes.
        _, sizes, axes = np.linalg.svd(filled[:, numbers] - centre, full_matrices=False)
        steps = _STEP * sizes[:, None] * axes / len(rows) ** 0.5
        points = np.repeat(filled[some][None], 1 + 2 * len(steps), axis=0)
        points[..., numbers] = np.vstack([centre, centre + steps, centre - steps])[:, None]
        outputs = simulator.model(np.concatenate(points), np.tile(rows[some], len(points)))
        middle, *around = outputs.reshape(len(points), -1).mean(axis=1)
        expected.append(middle + (sum(around) - len(around) * middle) / (2 * _STEP**2))
    return float(expected[1] - expected[0])
