"""Boosting with causal split scores: Algorithm 1 of the distillation paper."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from math import inf
from numbers import Integral, Real
from threading import Thread
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from glassward.errors import InputError
from glassward.hashing import mix
from glassward.models.student.arrays import frozen
from glassward.models.student.binning import Binned, Cuts
from glassward.models.student.forest import NODE, Forest
from glassward.models.student.kernels.board import CLOSED
from glassward.models.student.kernels.lanes import LANES
from glassward.models.student.kernels.rows import FIXED_POINT
from glassward.models.student.kernels.tree import GROWN, SUMS, assist, grow_tree
from glassward.models.student.kernels.workspace import CHUNK, MAX_ROWS, Workspace, allocate
from glassward.models.team import Allreduce

MAX_DEPTH = 12  # a whole level's histograms are held at once
_LEAST_GAIN = 1e-6  # XGBoost's line between a gain and rounding noise
_LEAST_RISK = 1e-6


@dataclass(frozen=True)
class TreeSettings:
    """XGBoost's settings of the same names. `gamma` is its least gain, not the paper's γ."""

    n_estimators: int = 200
    max_depth: int = 6
    learning_rate: float = 0.05
    subsample: float = 0.8
    colsample_bytree: float = 0.8
    min_child_weight: float = 1.0
    reg_lambda: float = 1.0
    gamma: float = 0.0
    random_state: int = 0

    def __post_init__(self) -> None:
        _check_number("n_estimators", self.n_estimators, 0, inf, whole=True)
        _check_number("max_depth", self.max_depth, 1, MAX_DEPTH, whole=True)
        _check_number("random_state", self.random_state, 0, 2**64 - 1, whole=True)
        for name in ("learning_rate", "min_child_weight", "reg_lambda", "gamma"):
            _check_number(name, getattr(self, name), 0, inf)
        for name in ("subsample", "colsample_bytree"):
            _check_number(name, getattr(self, name), 0, 1)
            if getattr(self, name) == 0:
                raise InputError(f"{name} must be above 0.")


@dataclass(frozen=True, eq=False)
class Steering:
    """The causal terms of the split score (eq 12)."""

    variable_of: NDArray[np.integer]
    """For each feature, the index of its graph variable, or -1 outside the graph."""
    priority: NDArray[np.floating]
    """a: each graph variable's priority."""
    beta: float
    """β: the reward for splitting on a variable, per unit of priority."""
    lam: float
    """λ: the weight of the gap between a strong variable's priority and its share of gain."""
    gamma: float
    """γ: the priority above which a variable is strong."""
    signed: bool
    """Whether to reward an under-used variable, where the paper penalises any gap."""

    def __post_init__(self) -> None:
        for name in ("beta", "lam", "gamma"):
            _check_number(name, getattr(self, name), 0, inf)
        priority, variable_of = np.asarray(self.priority, np.float64), np.asarray(self.variable_of)
        if priority.ndim != 1 or not (np.isfinite(priority) & (priority >= 0)).all():
            raise InputError("Priorities must be a list of finite numbers, none below 0.")
        if variable_of.ndim != 1 or variable_of.dtype.kind not in "iu":
            raise InputError("variable_of must be a list of whole numbers, one for each feature.")
        if ((variable_of < -1) | (variable_of >= len(priority))).any():
            raise InputError(
                f"variable_of must hold -1 or the index of one of the {len(priority)} priorities."
            )
        object.__setattr__(self, "priority", priority)
        object.__setattr__(self, "variable_of", variable_of.astype(np.int64))

    def bonus(self, gain_by_feature: NDArray[np.float64]) -> NDArray[np.float64]:
        """What each feature adds to its normalised gain, given the gain of earlier trees.

        >>> steering = Steering(np.array([0, 1, -1]), np.array([0.5, 0.5]), 0, 1, 0, signed=True)
        >>> steering.bonus(np.array([3.0, 1.0, 9.0])).tolist()
        [-0.25, 0.25, 0.0]
        """
        a = self.priority
        gain = np.bincount(self.variable_of + 1, gain_by_feature, len(a) + 1)[1:]
        z = gain / (gain.sum() or 1.0)
        gap = a - z if self.signed else -np.abs(a - z)
        return np.append(self.beta * a + self.lam * gap * (a > self.gamma), 0.0)[self.variable_of]


def grow_forest(
    binned: Binned,
    target: ArrayLike,
    settings: TreeSettings,
    *,
    steering: Steering | None = None,
    weight: ArrayLike | None = None,
    row_keys: ArrayLike | None = None,
    threads: int = 1,
    allreduce: Allreduce | None = None,
) -> Forest:
    """Fit trees to soft labels in [0, 1] under the logistic loss.

    Sampling follows `row_keys`, so the same keyed rows give the same bytes in any order and on
    any number of threads. With `allreduce` these rows are one worker's shard, and every worker
    gets the bytes that one would get from all the rows.
    """
    if not 0 < binned.n_rows <= MAX_ROWS or binned.n_features == 0:
        raise InputError(
            f"Expected 1 to {MAX_ROWS:,} rows and at least one feature, "
            f"got {binned.n_rows:,} and {binned.n_features}."
        )
    if steering is not None and len(steering.variable_of) != binned.n_features:
        raise InputError(
            f"variable_of has {len(steering.variable_of)} entries for {binned.n_features} features."
        )
    seeds = mix(np.array([settings.random_state], np.uint64), np.arange(3))
    combine = allreduce or _alone
    work = _prepare(binned, target, weight, row_keys, settings, seeds[0], threads, combine)
    work.tree["sharded"] = allreduce is not None
    base_score = _weighted_mean(work.target, work.weight, combine)
    work.odds[:] = base_score / (1 - base_score)

    # Features with like numbers of bins share a block, so that short histograms are scanned short.
    n_bins = binned.cuts.n_bins
    by_bins = np.argsort(n_bins, kind="stable")
    feature_keys = mix(seeds[1:2], by_bins)
    gain = np.zeros(binned.n_features)
    trees = []
    with _assistants(work):
        for number, salt in enumerate(mix(seeds[2:], np.arange(settings.n_estimators))):
            drawn = np.argpartition(mix(feature_keys, number), len(work.features) - 1)
            _use_features(work, by_bins[np.sort(drawn[: len(work.features)])], n_bins)
            if steering is not None:
                work.bonus[:] = steering.bonus(gain)[work.features]
            work.tree["salt"] = salt
            while (waiting := grow_tree(work)) != GROWN:
                _add_shards(work, waiting, combine)
            tree = _finished(work.nodes[: work.tree["n_nodes"][0]], binned.cuts)
            gain += np.bincount(tree["feature"], tree["gain"], len(gain))
            trees.append(tree)
    return Forest.of(trees, base_score, binned.n_features)


def _alone(values: NDArray[Any], how: str) -> NDArray[Any]:
    return values


def _add_shards(work: Workspace, waiting: int, allreduce: Allreduce) -> None:
    """All are integers, so the totals do not depend on how the rows were divided."""
    if waiting == SUMS:
        total = allreduce(work.sums.sum(0), "sum")
        work.sums[:], work.sums[0] = 0, total
    elif builds := work.tree["n_builds"][0]:
        newest = work.histograms[: work.tree["n_slots"][0]][-builds:]
        newest[:] = allreduce(newest, "sum")


def _prepare(
    binned: Binned,
    target: ArrayLike,
    weight: ArrayLike | None,
    row_keys: ArrayLike | None,
    settings: TreeSettings,
    seed: np.uint64,
    threads: int,
    allreduce: Allreduce,
) -> Workspace:
    rows = binned.n_rows
    labels = _per_row("target", target, np.float64, rows)
    weights = _per_row("weight", np.ones(rows) if weight is None else weight, np.float64, rows)
    keys = _per_row("row_keys", np.arange(rows) if row_keys is None else row_keys, np.uint64, rows)
    if not ((labels >= 0) & (labels <= 1)).all():
        raise InputError("Every target must be a number from 0 to 1.")
    if not (np.isfinite(weights) & (weights >= 0)).all():
        raise InputError("Every weight must be a finite number, 0 or more.")
    [heaviest] = allreduce(weights.max(keepdims=True), "max").tolist()
    if not heaviest:
        raise InputError("Every weight is zero: at least one row must count.")
    # Gains and covers, which grow with the weights, are saved as float32.
    _check_number("The largest weight", heaviest, 1e-25, 1e25)

    n_sampled = max(int(settings.colsample_bytree * binned.n_features), 1)
    most_tasks = max(-(-n_sampled // LANES), -(-rows // CHUNK))
    work = allocate(
        frozen(binned.bins, np.uint8),
        labels,
        weights / heaviest,
        mix(keys, seed),
        n_sampled=n_sampled,
        height=int(binned.cuts.n_bins.max()),
        max_depth=settings.max_depth,
        threads=min(max(threads, 1), most_tasks),
        all_rows=int(allreduce(np.array([rows]), "sum")[0]),
    )
    for name in ("max_depth", "learning_rate", "subsample", "min_child_weight", "reg_lambda"):
        work.tree[name] = getattr(settings, name)
    work.tree["least_gain"] = max(settings.gamma, _LEAST_GAIN)
    work.tree["heaviest"] = heaviest
    return work


def _weighted_mean(
    target: NDArray[np.float64], weight: NDArray[np.float64], allreduce: Allreduce
) -> float:
    """From integer sums, which no order of rows can change; in float32, as XGBoost stores it."""
    sums = [
        np.rint(part * FIXED_POINT).astype(np.int64).sum() for part in (target * weight, weight)
    ]
    events, total = allreduce(np.array(sums), "sum")
    return float(np.float32(np.clip(events / total, _LEAST_RISK, 1 - _LEAST_RISK)))


def _use_features(work: Workspace, features: NDArray[np.int64], n_bins: NDArray[np.int64]) -> None:
    """Lay features, sorted by their number of bins, into blocks. Spare lanes repeat the last."""
    lanes = features.take(np.arange(work.starts.size), mode="clip").reshape(work.starts.shape)
    work.features[:] = features
    work.starts[:] = lanes * len(work.target)
    work.heights[:] = n_bins[lanes[:, -1]]


def _finished(grown: NDArray[np.void], cuts: Cuts) -> NDArray[np.void]:
    tree = np.empty(len(grown), NODE)
    for name in ("left", "feature", "missing_left", "value", "gain", "cover"):
        tree[name] = grown[name]
    thresholds = cuts.edges[grown["feature"], grown["last_bin"] + 1]
    tree["threshold"] = np.where(grown["left"] < 0, 0, thresholds)
    return tree


@contextmanager
def _assistants(work: Workspace) -> Iterator[None]:
    """Keep the other threads taking tasks for as long as trees are being grown."""
    started = []
    try:
        for number in range(1, len(work.spare_order)):
            if number == 1:
                # Compile here: a thread that did so would spin beside the compiler of `grow_tree`.
                assist(work._replace(board=np.ones_like(work.board)), number)
            thread = Thread(target=assist, args=(work, number), daemon=True)
            thread.start()
            started.append(thread)
        yield
    finally:
        work.board[CLOSED] = 1
        for thread in started:
            thread.join()


def _per_row(name: str, values: ArrayLike, dtype: type, rows: int) -> NDArray:
    array = frozen(values, dtype)
    if array.shape != (rows,):
        raise InputError(f"Expected one {name} for each of {rows} rows, got shape {array.shape}.")
    return array


def _check_number(name: str, value: float, low: float, high: float, whole: bool = False) -> None:
    if (
        not isinstance(value, Integral if whole else Real)
        or not low <= value <= high
        or value == inf
    ):
        kind = "a whole number" if whole else "a number"
        span = f"of {low} or more" if high == inf else f"from {low} to {high}"
        raise InputError(f"{name} must be {kind} {span}, got {value!r}.")
