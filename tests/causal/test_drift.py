import numpy as np
import pytest

from benchmarks.recovery import charted_hours
from glassward.causal.discovery import discover_graph
from glassward.causal.drift import Prior, update_graph
from glassward.causal.panel import build_panel
from glassward.causal.settings import GraphSettings

SETTINGS = GraphSettings(bootstraps=5)
NAMES = ("a", "b", "c", "d")


def panel_of(seed, patients, ab=0.5, cd=0.0, names=NAMES):
    """Blocks in which `a` drives `b` and `c` drives `d`, a block later."""
    rng = np.random.default_rng(seed)
    state = rng.normal(size=(patients, 8, 4))
    for t in range(1, 8):
        state[:, t] += 0.5 * state[:, t - 1]
        state[:, t, [1, 3]] += state[:, t - 1, [0, 2]] * [ab, cd]
    state[rng.random(state.shape) < 0.3] = np.nan
    hours = state.repeat(6, axis=1).reshape(-1, 4)[:, : len(names)].astype(np.float32)
    keys = rng.integers(2**62, size=patients).astype(np.uint64)
    return build_panel(hours, 48 * np.arange(patients + 1), keys, names, SETTINGS)


def prior_of(panel):
    return Prior.of(discover_graph(panel, SETTINGS, 0), panel, SETTINGS, 0)


@pytest.fixture(scope="module")
def prior():
    return prior_of(panel_of(0, 1500))


def arrows(edges):
    return {(edge.cause, edge.effect): edge.strength for edge in edges}


def test_unchanged_batches_of_any_size_are_quiet(prior):
    updates = [update_graph(prior, panel_of(n, n), SETTINGS, 0) for n in (60, 150, 400, 4000)]
    assert not any(update.retrain for update in updates)
    assert arrows(updates[-1].edges) == pytest.approx(arrows(prior.graph.edges), abs=0.01)


@pytest.mark.parametrize(
    ("change", "link", "left"),
    [({"ab": 0}, "ab", []), ({"ab": -0.5}, "ab", ["ab"]), ({"cd": 0.4}, "cd", ["ab", "cd"])],
)
def test_a_lost_reversed_or_new_edge_fires_and_is_named(prior, change, link, left):
    update = update_graph(prior, panel_of(1, 600, **change), SETTINGS, 0)
    moved = update.moves[0]
    assert update.retrain
    assert (moved.cause + moved.effect, moved.lag_hours) == (link, 6)
    assert update.frobenius == pytest.approx(abs(moved.after - moved.before), rel=0.15)
    assert sorted(e.cause + e.effect for e in update.edges if e.lag_hours) == left


def test_an_edge_without_data_is_kept_and_listed(prior):
    update = update_graph(prior, panel_of(1, 600, names=("a",)), SETTINGS, 0)
    assert update.untested == update.edges == list(prior.graph.edges)
    assert update.links_tested == 0


@pytest.mark.slow
def test_the_simulated_icu_fires_on_a_changed_edge_and_rarely_otherwise(monkeypatch):
    from glassward.simulator import physiology

    def batch(stays, seed):
        return build_panel(*charted_hours(stays, seed), SETTINGS)

    prior = prior_of(batch(3000, 0))
    fired = [
        update_graph(prior, batch((200, 1000)[seed % 2], seed), SETTINGS, seed).retrain
        for seed in range(1, 21)
    ]
    print("unchanged batches that fired:", sum(fired))
    assert sum(fired) <= 1

    others = [
        m for m in physiology.MECHANISMS if (m.cause, m.effect) != ("temperature", "heart_rate")
    ]
    monkeypatch.setattr(physiology, "MECHANISMS", others)
    update = update_graph(prior, batch(1000, 21), SETTINGS, 0)
    assert update.retrain
    assert {update.moves[0].cause, update.moves[0].effect} == {"temperature", "heart_rate"}
