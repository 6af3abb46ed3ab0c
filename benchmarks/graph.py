"""The lagged graph with its stability bootstrap, beside Tigramite's PCMCI in a loop."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import ndtri
from tigramite.data_processing import DataFrame
from tigramite.independence_tests.parcorr import ParCorr
from tigramite.pcmci import PCMCI

from benchmarks.recovery import TRUTH, charted_hours
from benchmarks.results import Disagreement, Timing, fastest
from glassward.causal.discovery import discover_graph
from glassward.causal.panel import build_panel
from glassward.causal.settings import GraphSettings

SETTINGS = GraphSettings()
MISSING = 999.0

Links = set[frozenset[str]]


def run() -> Iterator[Timing]:
    yield compare(1_500)


def compare(stays: int) -> Timing:
    work = f"{stays} stays with {SETTINGS.bootstraps} bootstraps"
    print(work, flush=True)
    hours = charted_hours(stays, seed=20)
    ours_seconds, graph = fastest(
        lambda: discover_graph(build_panel(*hours, SETTINGS), SETTINGS, 0)
    )
    peer_seconds, theirs = fastest(partial(by_pcmci, *hours))
    ours = {frozenset((edge.cause, edge.effect)) for edge in graph.edges}
    print(f"  F1 of links {f1(ours):.2f}, and the peer's {f1(theirs):.2f}", flush=True)
    if f1(ours) < f1(theirs):
        raise Disagreement("PCMCI's links are nearer to the simulator's.")
    return Timing(work, "tigramite", ours_seconds, peer_seconds)


def f1(found: Links) -> float:
    true = set(map(frozenset, TRUTH))
    return 2 * len(found & true) / (len(found) + len(true))


def by_pcmci(values: NDArray, offsets: NDArray, _: NDArray, names: Sequence[str]) -> Links:
    """Links that are significant, strong and stable by Glassward's own three thresholds."""
    stay = np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))
    block = (np.arange(len(stay)) - offsets[stay]) // SETTINGS.block_hours
    means = pd.DataFrame(values).groupby([stay, block]).mean()
    scores = ndtri((means.rank() - 0.5) / means.count())
    scores -= scores.groupby(level=1).transform("mean")
    # Empty blocks part the stays, so that one series holds them all and no lag crosses two.
    series = np.full((len(offsets) - 1, block.max() + 1 + 2 * SETTINGS.lags, len(names)), MISSING)
    series[tuple(np.array(scores.index.to_list()).T)] = scores.fillna(MISSING)
    rng = np.random.default_rng(0)
    stable = np.mean(
        [search(rng.choice(series, len(series))) for _ in range(SETTINGS.bootstraps)], 0
    )
    kept = search(series) & (stable >= SETTINGS.min_stability)
    return {frozenset((names[a], names[b])) for a, b in np.argwhere(kept) if a != b}


def search(series: NDArray) -> NDArray[np.bool_]:
    data = DataFrame(series.reshape(-1, series.shape[2]), missing_flag=MISSING)
    found = PCMCI(data, ParCorr()).run_pcmci(tau_max=SETTINGS.lags, pc_alpha=SETTINGS.alpha)
    strong = np.abs(found["val_matrix"]) >= SETTINGS.min_effect
    linked = (strong & (found["p_matrix"] < SETTINGS.alpha)).any(2)
    return linked | linked.T
