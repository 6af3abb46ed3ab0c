"""Trees from shards of the rows, with threads for workers."""

from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import numpy as np
import pytest

from glassward.models.student.binning import bin_rows, fit_cuts
from glassward.models.student.boosting import Steering, TreeSettings, grow_forest


def on_shards(count, work):
    offered, together = [None] * count, Barrier(count, timeout=60)

    def worker(rank):
        def allreduce(values, how):
            offered[rank] = values.copy()
            together.wait()
            total = getattr(np, how)(offered, axis=0)
            together.wait()
            return total

        return work(rank, allreduce)

    with ThreadPoolExecutor(count) as threads:
        return list(threads.map(worker, range(count)))


@pytest.mark.parametrize(
    ("rows", "workers", "depth"),
    [(900, 1, 4), (900, 2, 1), (900, 3, 6), (12, 3, 5), (70_000, 2, 3)],
)
def test_any_division_of_the_rows_gives_the_same_bytes(rows, workers, depth):
    rng = np.random.default_rng(rows + workers)
    x = rng.normal(size=(rows, 40)).round(1)
    target, weight = 1 / (1 + np.exp(x[:, 0] * x[:, 1] + x[:, 2])), rng.lognormal(size=rows)
    x[rng.random(x.shape) < 0.2] = np.nan
    binned, keys = bin_rows(x, fit_cuts(x, 32)), rng.integers(2**62, size=rows)
    settings = TreeSettings(n_estimators=15, max_depth=depth, min_child_weight=0.01)
    steering = Steering(np.arange(40) % 3 - 1, np.array([0.7, 0.3]), 0.3, 1, 0.1, signed=True)
    # Lopsided on purpose: the shards disagree about which child is the smaller.
    shards = np.array_split(np.argsort(x[:, 2]), workers)

    def grow(own, allreduce=None):
        about = {"weight": weight[own], "row_keys": keys[own], "allreduce": allreduce}
        forest = grow_forest(binned.take(own), target[own], settings, steering=steering, **about)
        return forest.nodes.tobytes(), forest.base_score

    found = on_shards(workers, lambda rank, allreduce: grow(shards[rank], allreduce))
    assert found == [grow(np.arange(rows))] * workers
