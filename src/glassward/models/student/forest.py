"""A fitted student, and its predictions. Importing this needs NumPy alone."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike, NDArray

from glassward.errors import InputError
from glassward.models.student.arrays import feature_matrix, for_each, frozen

if TYPE_CHECKING:
    from glassward.models.student.binning import Binned

NODE = np.dtype(
    [
        ("left", np.int32),  # counted from the tree's root; -1 at a leaf; right is left + 1
        ("feature", np.int32),
        ("threshold", np.float32),  # lower values go left; -inf parts missing from present
        ("missing_left", np.bool_),
        ("value", np.float32),  # a leaf's log-odds, learning rate included
        ("gain", np.float32),
        ("cover", np.float32),  # the sum of hessians
    ]
)
_STEP = np.dtype(
    [("left", "u4"), ("feature", "u4"), ("threshold", "f4"), ("missing_right", "u4")], align=True
)
# Under this many rows × trees, NumPy has finished before Numba would have been imported, or
# before a kernel would have been loaded if it already is.
_FEW_WALKS_COLD, _FEW_WALKS_WARM = 1_000_000, 20_000
_ROWS_AT_ONCE = 4096


@dataclass(frozen=True, eq=False)
class Forest:
    """Trees whose leaves add up to the log-odds of the outcome."""

    nodes: NDArray[np.void]
    """The `NODE` records of all trees. A child comes after its parent."""
    starts: NDArray[np.int64]
    """Tree `t` is `nodes[starts[t] : starts[t + 1]]`."""
    base_score: float
    """The risk before any tree."""
    n_features: int

    @staticmethod
    def of(trees: Sequence[NDArray[np.void]], base_score: float, n_features: int) -> Forest:
        """A forest from each tree's `NODE` records."""
        nodes = np.concatenate([np.empty(0, NODE), *trees])
        return Forest(nodes, np.cumsum([0, *map(len, trees)]), base_score, n_features)

    @property
    def n_trees(self) -> int:
        return len(self.starts) - 1

    @property
    def base_margin(self) -> float:
        return float(np.log(self.base_score / (1 - self.base_score)))

    @property
    def depth(self) -> int:
        return int(self._tables[3].max(initial=0))

    def tree(self, index: int) -> NDArray[np.void]:
        """One tree's nodes, root first."""
        return self.nodes[self.starts[index] : self.starts[index + 1]]

    def first(self, n: int) -> Forest:
        """The forest as it was after `n` trees."""
        self._check_count(n)
        return replace(self, nodes=self.nodes[: self.starts[n]], starts=self.starts[: n + 1])

    def along(self, slope: float, intercept: float) -> Forest:
        """The forest whose log-odds are `slope` times these, plus `intercept`."""
        nodes = self.nodes.copy()
        nodes["value"] *= slope
        base = _logistic(np.array(slope * self.base_margin + intercept))
        return replace(self, nodes=nodes, base_score=float(np.float32(base)))

    def gain_by_feature(self) -> NDArray[np.float64]:
        """Each feature's total gain (eq 15)."""
        splits = self.nodes[self.nodes["left"] >= 0]
        return np.bincount(splits["feature"], splits["gain"], self.n_features).astype(np.float64)

    def margin(
        self, x: ArrayLike, trees: int | None = None, threads: int = 1
    ) -> NDArray[np.float64]:
        """Log-odds for raw (row, feature) values, from the first `trees` trees or from all."""
        trees = self.n_trees if trees is None else trees
        self._check_count(trees)
        matrix = feature_matrix(x, self.n_features)
        margin = np.full(len(matrix), self.base_margin)
        few = _FEW_WALKS_WARM if "numba" in sys.modules else _FEW_WALKS_COLD
        walk = self._walk_few if len(matrix) * trees < few else self._walk_many

        def add(start: int) -> None:
            rows = slice(start, start + _ROWS_AT_ONCE)
            walk(matrix[rows], slice(0, trees), margin[rows])

        for_each(add, range(0, len(matrix), _ROWS_AT_ONCE), threads)
        return margin

    def risk(self, x: ArrayLike, threads: int = 1) -> NDArray[np.float64]:
        """The probability of the outcome for raw (row, feature) values."""
        return _logistic(self.margin(x, threads=threads))

    def staged_risks(self, binned: Binned, stops: Sequence[int]) -> NDArray[np.float64]:
        """(stop, row) risks after each number of trees, for rows binned with the training cuts."""
        for stop in stops:
            self._check_count(stop)
        splits = self.nodes[self.nodes["left"] >= 0]
        if binned.n_features != self.n_features or not (
            (binned.cuts.edges[splits["feature"]] == splits["threshold"][:, None]).any(axis=1).all()
        ):
            raise InputError("These rows were not binned with the cuts the trees were grown on.")
        margins = np.empty((len(stops), binned.n_rows))
        for start in range(0, binned.n_rows, _ROWS_AT_ONCE):
            rows = slice(start, start + _ROWS_AT_ONCE)
            matrix = feature_matrix(binned.take(rows).lowest_values())
            margin, done = np.full(len(matrix), self.base_margin), 0
            for stage in np.argsort(stops):
                self._walk_many(matrix, slice(done, stops[stage]), margin)
                margins[stage, rows], done = margin, stops[stage]
        return _logistic(margins)

    def _check_count(self, trees: int) -> None:
        if not 0 <= trees <= self.n_trees:
            raise InputError(f"Asked for {trees} trees, but the forest has {self.n_trees}.")

    @cached_property
    def _tables(self) -> tuple[NDArray, NDArray, NDArray, NDArray]:
        """Steps in which every leaf leads to itself, leaf values, and trees' roots and depths."""
        nodes, roots = self.nodes, self.starts[:-1]
        leaf = nodes["left"] < 0
        children = nodes["left"] + np.repeat(roots, np.diff(self.starts))
        steps = np.empty(len(nodes), _STEP)
        steps["left"] = np.where(leaf, np.arange(len(nodes)), children)
        steps["feature"] = np.where(leaf, 0, nodes["feature"])
        steps["threshold"] = np.where(leaf, np.nan, nodes["threshold"])
        steps["missing_right"] = ~(leaf | nodes["missing_left"])

        depths, level = np.zeros(self.n_trees, np.int64), roots
        while len(level := level[~leaf[level]]):
            depths[np.searchsorted(roots, level, side="right") - 1] += 1
            level = np.concatenate([children[level], children[level] + 1])
        return steps, nodes["value"].astype(np.float64), roots, depths

    def _walk_few(self, x: NDArray[np.float32], trees: slice, margin: NDArray[np.float64]) -> None:
        """The same additions as `_walk_many`, in the same order, without Numba."""
        steps, values, roots, depths = self._tables
        at = np.repeat(roots[trees, None], len(x), axis=1)  # (tree, row)
        for _ in range(depths[trees].max(initial=0)):
            step = steps.take(at)
            value = x[np.arange(len(x)), step["feature"]]
            right = np.where(np.isnan(value), step["missing_right"], value >= step["threshold"])
            at = step["left"] + right
        margin[:] = np.vstack([margin, values[at]]).cumsum(axis=0)[-1]

    def _walk_many(self, x: NDArray[np.float32], trees: slice, margin: NDArray[np.float64]) -> None:
        from glassward.models.student.kernels.walk import TILE, add_leaves

        steps, values, roots, depths = (frozen(table, table.dtype) for table in self._tables)
        add_leaves(x, steps, values, roots[trees], depths[trees], np.empty(TILE, np.uint32), margin)


def _logistic(margin: NDArray[np.float64]) -> NDArray[np.float64]:
    return 1 / (1 + np.exp(-np.maximum(margin, -700)))
