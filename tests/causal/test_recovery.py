import pytest

from benchmarks.recovery import TRUTH, charted_hours, measure, score
from glassward.causal.discovery import discover_graph
from glassward.causal.panel import build_panel
from glassward.causal.settings import GraphSettings


def test_the_simulated_graph_is_recovered_from_charted_events():
    settings = GraphSettings(bootstraps=20)
    graph = discover_graph(build_panel(*charted_hours(2000, seed=1), settings), settings, 0)
    assert min(score(graph).values()) >= 0.85
    lagged = {(edge.cause, edge.effect): edge.strength for edge in graph.edges if edge.lag_hours}
    assert all(lagged[pair] * TRUTH[pair] > 0 for pair in lagged.keys() & TRUTH.keys())
    assert lagged["map", "vasopressor"] < 0 < lagged["vasopressor", "map"]
    assert graph.node_strength()[graph.variables.index("sodium")] == 0


@pytest.mark.slow
@pytest.mark.parametrize("stays", [1500, 6000])
def test_recovery_over_seeds_at_default_settings(stays):
    found = measure(stays, GraphSettings(), range(10, 15))
    assert found["link precision"] >= 0.9
    assert found["link recall"] >= 0.95
    assert found["arrow precision"] >= 0.9
    assert found["arrow recall"] >= 0.9
