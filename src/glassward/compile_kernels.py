"""`python -m glassward.compile_kernels` fills Numba's cache, so that no run has to."""

import numpy as np

from glassward.attribution.blend import Blend
from glassward.causal.graph import Graph
from glassward.explaining.carrying import Carrier
from glassward.explaining.paths import Paths
from glassward.explaining.shapley import tree_shapley
from glassward.features.batch import Batch
from glassward.features.grid import Grid
from glassward.features.spec import SUMMARIES, Channel, FeatureSpec
from glassward.models.scorecard.candidates import Candidates
from glassward.models.student.binning import bin_rows, fit_cuts
from glassward.models.student.boosting import TreeSettings, grow_forest


def compile_kernels() -> None:
    hours = np.arange(1, 41)
    spec = FeatureSpec((Channel("x", None, False, 0, 1, (), 1),), (), 4, SUMMARIES, hourly=True)
    values = hours[:, None].astype(np.float32)
    grid = Grid(np.arange(1), np.array([0, len(hours)]), values, np.empty((1, 0), np.float32))
    x = Batch(grid, np.zeros_like(hours), hours, spec).features
    binned = bin_rows(x, fit_cuts(x))
    forest = grow_forest(binned, hours % 2, TreeSettings(n_estimators=2))
    Candidates.of(binned, spec, ["x"]).sums(values)
    forest.staged_risks(binned, [2])
    tree_shapley(Paths.of(forest), x, forest.n_trees)
    Blend().fit(x.astype(np.float64), hours / 40).predict(x.astype(np.float64))
    Carrier(spec, Graph(("x",), ())).carry(values, values[None], np.zeros((1, 1), bool))


if __name__ == "__main__":
    compile_kernels()
