"""Hourly window summaries, beside the rolling windows of pandas and Polars."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
import polars as pl
from numpy.typing import NDArray

from benchmarks.results import Disagreement, Timing, fastest
from glassward.features.grid import Grid
from glassward.features.spec import Channel, FeatureSpec, Summary
from glassward.features.summaries import summarise

WINDOW = 24
# Those that both peers have built in.
SUMMARIES: tuple[Summary, ...] = ("last", "min", "max", "mean", "spread")


def run() -> Iterator[Timing]:
    yield from compare(stays=300, variables=40)
    yield from compare(stays=5_000, variables=40)


def compare(stays: int, variables: int) -> Iterator[Timing]:
    rng = np.random.default_rng(0)
    hours = rng.integers(12, 108, stays)
    offsets, stay = np.cumsum([0, *hours]), np.repeat(np.arange(stays), hours)
    values = rng.normal(80, 15, (len(stay), variables)).astype(np.float32)
    values[rng.random(values.shape) > np.geomspace(0.9, 0.05, variables)] = np.nan
    work = f"{len(SUMMARIES)} summaries of {len(stay)} hours x {variables} variables"
    print(work, flush=True)

    names = [f"v{index}" for index in range(variables)]
    series = tuple(Channel(name, None, False, -np.inf, np.inf, (), stays) for name in names)
    spec = FeatureSpec(series, (), WINDOW, SUMMARIES, hourly=False)
    grid = Grid(np.arange(stays), offsets, values, np.empty((stays, 0), np.float32))
    hour = np.arange(len(stay)) - offsets[stay] + 1
    ours_seconds, ours = fastest(partial(summarise, grid, stay, hour, spec), repeats=3)
    ours = ours.reshape(len(stay), variables, -1).transpose(2, 0, 1)

    frame = pd.DataFrame(values, columns=names).assign(stay=stay)
    peers = {
        "pandas": partial(by_pandas, frame),
        "polars": partial(by_polars, pl.from_pandas(frame)),
    }
    for peer, task in peers.items():
        peer_seconds, theirs = fastest(task, repeats=3)
        theirs = np.array([each.to_numpy() for each in theirs])
        if not agree(ours, theirs):
            raise Disagreement(f"{peer} finds other summaries.")
        yield Timing(work, peer, ours_seconds, peer_seconds)


def by_pandas(frame: pd.DataFrame) -> list[pd.DataFrame]:
    window = frame.groupby("stay").rolling(WINDOW, min_periods=1)
    return [window.last(), window.min(), window.max(), window.mean(), window.std(ddof=0)]


def by_polars(frame: pl.DataFrame) -> list[pl.DataFrame]:
    each = pl.exclude("stay")
    summaries = [
        each.forward_fill(WINDOW - 1),
        each.rolling_min(WINDOW, min_samples=1),
        each.rolling_max(WINDOW, min_samples=1),
        each.rolling_mean(WINDOW, min_samples=1),
        each.rolling_std(WINDOW, min_samples=1, ddof=0),
    ]
    return [frame.select(summary.over("stay")) for summary in summaries]


def agree(ours: NDArray, theirs: NDArray) -> bool:
    # One value has no spread for Glassward, and a spread of 0 for the peers.
    ours = np.where(np.isnan(ours) & ~np.isnan(ours[0]), 0, ours)
    return np.allclose(ours, theirs, rtol=0, atol=0.01, equal_nan=True)
