"""Effects against the truth of structural models."""

from collections import defaultdict
from functools import cache

import numpy as np
import pytest
from attribution.worlds import LABELS, LINEAR, MIXED, WORLDS
from xgboost import XGBRegressor

from glassward.attribution.audit import audit
from glassward.attribution.columns import Column
from glassward.attribution.discovery import discover
from glassward.attribution.orientations import orientations
from glassward.attribution.settings import AuditSettings
from glassward.attribution.simulation import Simulator
from glassward.cluster.loop import Loop


def audited(columns, model, arcs, expected=None, **settings):
    settings = AuditSettings(**{"replicates": 20, "draws": 20, "learner": False} | settings)
    options = {"expected": expected or {}, "settings": settings, "seed": 0, "spread": Loop().map}
    return audit(columns, model, arcs, prior=np.zeros_like(arcs), **options)


def truth(world, unit, rows=50_000):
    code = LABELS[unit.variable].index if unit.variable in LABELS else float
    return world.truth(unit.variable, code(unit.from_value), code(unit.to_value), rows)


def learned(columns):
    anything = ~np.eye(len(columns), dtype=bool)
    return discover(columns, anything, np.zeros_like(anything), 0.01)


@cache
def found_in(name):
    columns = WORLDS[name].columns(5000, seed=1)
    return audited(columns, WORLDS[name].model, learned(columns), taylor=True)


@pytest.mark.parametrize("name", WORLDS)
def test_effects_are_near_the_truth_and_nearer_than_partial_dependence(name):
    world, found = WORLDS[name], found_in(name)
    assert {f"{e.cause}>{e.effect}" for e in found.graph} == set(world.edges.split())
    assert {unit.kind for unit in found.units} == {"isolated", "pure", "confounded"}
    for unit in found.units:
        true = truth(world, unit)
        assert unit.effect == pytest.approx(true, rel=0.1), unit
        if f"{unit.variable}>" in world.edges:
            assert abs(unit.effect - true) < abs(unit.direct - true) / 3
    assert not found.failures and all(e.agrees is not False for e in found.estimates)


def test_paths_are_products_of_slopes_in_a_linear_model():
    found = found_in("linear")
    unit = found.unit("a")
    step = float(unit.to_value) - float(unit.from_value)
    parts = {part.path: part.effect / step for part in found.paths if part.variable == "a"}
    assert parts == pytest.approx(
        {
            "direct": 0.5,
            "through m": 0.8 * 0.6,
            "through m → n": 0.8 * 0.9 * 0.8,
            "other paths and interactions": 0,
        },
        abs=0.03,
    )
    assert all(abs(unit.taylor_error) < 1e-6 for unit in found.units)


def test_an_effect_is_the_rise_of_its_curve():
    found = found_in("mixed")
    for unit in found.units:
        curve = {p.value: p.expected_output for p in found.curves if p.variable == unit.variable}
        assert curve[unit.to_value] - curve[unit.from_value] == pytest.approx(unit.effect)
    assert (found.unit("ward").from_value, found.unit("ward").to_value) == ("c", "b")


def test_an_undirected_edge_gives_the_mean_and_the_range():
    random = np.random.default_rng(0)
    a = random.normal(size=3000)
    columns = [Column("a", a), Column("b", a + random.normal(size=3000))]
    found = audited(columns, lambda x, rows: x[:, 1], learned(columns), {"a": -1, "b": -1})
    unit, step = found.unit("a"), np.ptp(columns[0].contrast)
    assert found.graph[0].origin == "undirected" and unit.orientations == 2
    assert (unit.least, unit.effect, unit.most) == pytest.approx((0, step / 2, step), abs=0.06)
    assert unit.low <= unit.least and unit.most <= unit.high
    assert (unit.verdict, found.unit("b").verdict) == ("unclear", "contradicts")


def test_a_count_that_mediates_stays_a_count_for_trees():
    random = np.random.default_rng(0)
    dose = random.random(4000)
    count = np.round(12 + 5 * dose + 2 * random.normal(size=4000))
    trees = XGBRegressor(n_estimators=30, n_jobs=1).fit(count[:, None], count)
    asked = []

    def model(x, rows):
        asked.append(x[:, 1])
        return trees.predict(x[:, 1:])

    simulator = Simulator([Column("dose", dose), Column("count", count)], model, 10, 0)
    found = simulator.simulate(orientations(np.array([[False, True], [False, False]]), 0))
    assert found.effects[0] == pytest.approx(2.5, rel=0.1)
    assert np.isin(np.concatenate(asked), count).all()


def test_values_missing_at_random_stay_hidden_from_the_model():
    random = np.random.default_rng(2)
    columns = LINEAR.columns(4000, seed=2)
    columns[3] = Column("m", np.where(random.random(4000) < 0.3, np.nan, columns[3].values))

    def model(x, rows):
        assert (np.isnan(x[:, 3]) == ~columns[3].measured[rows]).all()
        return x[:, 4]

    assert (learned(columns) == LINEAR.arcs).all()
    found = Simulator(columns, model, 10, 0).simulate(orientations(LINEAR.arcs, 0))
    assert found.effects[0] == pytest.approx(0.8 * 0.9 * np.ptp(found.contrast), rel=0.1)


def test_the_learner_as_the_headline():
    found = audited(MIXED.columns(3000, seed=3), MIXED.model, MIXED.arcs, headline="learner")
    by_learner = {(e.variable, e.estimator): e for e in found.estimates if e.r_score is not None}
    assert set(by_learner) == {
        ("drug", "learner_levels"),
        ("lab", "learner_equal_frequency"),
        ("lab", "learner_equal_width"),
    }
    drug = by_learner["drug", "learner_levels"]
    assert found.unit("drug").effect == drug.effect
    assert drug.effect == pytest.approx(truth(MIXED, found.unit("drug")), rel=0.1)
    assert drug.backdoor == "age; sex; ward; lone" and drug.parents == "age; sex"
    assert not found.failures


@pytest.mark.slow
@pytest.mark.parametrize("name", WORLDS)
def test_intervals_cover_the_effect_between_the_population_quartiles(name):
    world, covered = WORLDS[name], []
    everyone = world.columns(400_000, seed=1000)
    true = cache(world.truth)
    for seed in range(100):
        columns = world.columns(800, seed)
        simulator = Simulator(columns, world.model, 50, seed)
        for at, column in enumerate(columns):
            found = simulator.simulate(orientations(world.arcs, at))
            ends = found.contrast if column.discrete else everyone[at].contrast
            error = abs(found.effects[0] - true(column.name, *ends))
            covered.append(error <= found.margins[0] + 1e-9)
    shares = np.reshape(covered, (100, -1)).mean(axis=0)
    print(name, shares.mean(), shares)
    assert shares.mean() >= 0.93 and shares.min() >= 0.87


@pytest.mark.slow
def test_each_estimator_s_errors_over_many_tables():
    """With the graph learned from each table. `pytest -s` prints the figures in the docs."""
    errors, nearer = defaultdict(list), []
    for world in WORLDS.values():
        for seed in range(10, 20):
            columns = world.columns(5000, seed)
            found = audited(columns, world.model, learned(columns), taylor=True, learner=True)
            for unit in found.units:
                true = truth(world, unit)
                own = [
                    (e.estimator, e.effect)
                    for e in found.estimates
                    if e.variable == unit.variable and e.simulated
                ]
                own += [("simulation", unit.effect), ("taylor", unit.taylor)]
                if f"{unit.variable}>" in world.edges:
                    own.append(("partial dependence", unit.direct))
                    nearer.append(abs(unit.effect - true) < abs(unit.direct - true))
                for name, effect in own:
                    errors[name].append(abs(effect / true - 1))
    for name, own in errors.items():
        print(name, len(own), sum(np.less(own, 0.1)), np.median(own).round(3), max(own))
    print("nearer", sum(nearer), len(nearer))
    assert np.mean(np.less(errors["simulation"], 0.1)) >= 0.97 and np.mean(nearer) >= 0.99
