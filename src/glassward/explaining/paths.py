"""Every path from a root to a leaf, with its conditions on one feature merged."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from glassward.models.student.forest import Forest

STEP = np.dtype(
    [
        ("feature", np.int32),  # -1 after the path's last condition
        ("low", np.float32),
        ("high", np.float32),
        ("missing", np.bool_),
        ("share", np.float64),  # of the training weight that reached its splits, what passed them
    ],
    align=True,
)


class Bounds(NamedTuple):
    """Holds where `low <= value < high`, and where the value is missing if `missing`."""

    feature: int
    low: float
    high: float
    missing: bool

    def holds(self, values: NDArray[np.float32]) -> NDArray[np.bool_]:
        inside = (values >= self.low) & (values < self.high)
        return inside | np.isnan(values) if self.missing else inside


Path = tuple[Bounds, ...]


@dataclass(frozen=True, eq=False)
class Paths:
    steps: NDArray[np.void]  # (leaf, condition) of `STEP`
    log_odds: NDArray[np.float64]  # (leaf,)

    @classmethod
    def of(cls, forest: Forest) -> Paths:
        nodes, at = forest.nodes, forest.starts[:-1]
        root = np.repeat(at, np.diff(forest.starts))
        steps = np.empty((len(at), max(forest.depth, 1)), STEP)
        steps[:] = (-1, -np.inf, np.inf, True, 1.0)
        found = [(steps[:0], at[:0])]
        while len(at):  # one level of all trees at a time
            leaf = nodes["left"][at] < 0
            found.append((steps[leaf], at[leaf]))
            parent, steps = nodes[at[~leaf]].repeat(2), steps[~leaf].repeat(2, axis=0)
            right = np.arange(len(parent)) % 2 == 1
            at = root[at[~leaf]].repeat(2) + parent["left"] + right
            free = (steps["feature"] == parent["feature"][:, None]) | (steps["feature"] < 0)
            place = np.arange(len(at)), free.argmax(1)
            step = steps[place]
            step["feature"] = parent["feature"]
            step["low"][right] = np.maximum(step["low"], parent["threshold"])[right]
            step["high"][~right] = np.minimum(step["high"], parent["threshold"])[~right]
            step["missing"] &= parent["missing_left"] != right
            step["share"] *= np.maximum(nodes["cover"][at], 1e-12) / np.maximum(
                parent["cover"].astype(np.float64), 2e-12
            )
            steps[place] = step
        steps, leaves = (
            np.concatenate(parts, dtype=parts[0].dtype) for parts in zip(*found, strict=True)
        )
        return cls(steps, nodes["value"][leaves].astype(np.float64))

    def __len__(self) -> int:
        return len(self.log_odds)

    def __getitem__(self, leaf: int) -> Path:
        return tuple(Bounds(*step[:4]) for step in self.steps[leaf].tolist() if step[0] >= 0)
