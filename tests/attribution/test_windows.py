"""Interventions on a study's window summaries, against changing the measurements themselves."""

from dataclasses import replace

import numpy as np
from builders import random_batch

from glassward.attribution.windows import Windows, flattened
from glassward.causal.graph import Edge, Graph
from glassward.features.batch import Batch


def test_setting_a_mean_is_summarising_changed_measurements():
    batch = random_batch(0, [12] * 60)
    batch = batch.take(batch.hour == 12)
    values = batch.grid.values
    values[:, 1] = np.exp(values[:, 1])  # lactate is positive, and so is scaled; map is shifted
    model = Windows.of(lambda x: x, batch.features, batch.spec, Graph(("map", "lactate"), ()))
    lactate, pressure = (column.values for column in model.columns)
    found = model(np.column_stack([lactate * 2, pressure + 1]), np.arange(60))
    grid = replace(batch.grid, values=values * np.float32([1, 2, 1]) + np.float32([1, 0, 0]))
    wanted = Batch(grid, batch.stay, batch.hour, batch.spec).features
    np.testing.assert_allclose(found, wanted, atol=1e-4)


def test_feedback_and_cycles_lose_their_direction():
    links = [("a", "b", 0.5), ("b", "c", 0.4), ("c", "a", 0.1), ("c", "d", 0.3), ("d", "c", 0.2)]
    graph = Graph(tuple("abcd"), tuple(Edge(a, b, 6, s, 1, "data") for a, b, s in links))
    arcs, _ = flattened(graph, list("abcd"))
    assert np.argwhere(arcs & ~arcs.T).tolist() == [[0, 1], [1, 2]]
    assert np.argwhere(np.triu(arcs & arcs.T)).tolist() == [[0, 2], [2, 3]]
