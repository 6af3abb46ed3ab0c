"""The independence test, the search, and the orientations of what it leaves open."""

import networkx as nx
import numpy as np
import pytest
from attribution.worlds import LINEAR, MIXED
from causallearn.utils.cit import CIT
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit
from scipy.stats import chi2

from glassward.attribution.backdoor import backdoor_set
from glassward.attribution.columns import Column
from glassward.attribution.discovery import discover
from glassward.attribution.independence import NAME
from glassward.attribution.orientations import orientations, without_cycles


def independence(columns):
    return CIT(np.column_stack([c.values for c in columns]), NAME, columns=columns)


def null_p_values(rows, seed):
    """Numbers, flags and categories that are tied only through two common causes, or not at all."""
    random = np.random.default_rng(seed)
    z, group = random.normal(size=rows), random.integers(3, size=rows) * 1.0
    shared = 0.7 * z + 0.5 * (group == 1)
    columns = [Column("z", z), Column("group", group, tuple("abc"))]
    for _ in range(2):
        logits = shared[:, None] * [0, 0.6, -0.6, 0.3] + random.gumbel(size=(rows, 4))
        columns += [
            Column("number", shared + 0.3 * z**2 + random.normal(size=rows)),
            Column("flag", (random.random(rows) < expit(shared)) * 1.0, ("no", "yes")),
            Column("category", logits.argmax(axis=1) * 1.0, tuple("abcd")),
        ]
    columns.append(Column("apart", random.exponential(size=rows)))
    test = independence(columns)
    pairs = [(x, y) for x in (2, 3, 4) for y in (5, 6, 7) if y >= x + 3]
    return [test(x, y, (0, 1)) for x, y in pairs] + [test(0, 1), test(3, 8), test(4, 8, (2,))]


def test_the_statistic_is_the_likelihood_ratio_of_one_hot_columns():
    columns = MIXED.columns(2000, seed=0)
    age, sex, ward = (c.values for c in columns[:3])
    x, y, z = [age], [ward == 1, ward == 2], [sex]

    def log_det(*parts):
        return np.linalg.slogdet(np.atleast_2d(np.cov([t for part in parts for t in part])))[1]

    g = 2000 * (log_det(x, z) + log_det(y, z) - log_det(z) - log_det(x, y, z))
    assert independence(columns)(0, 2, (1,)) == pytest.approx(chi2.sf(g, 2), abs=0.002)


def test_true_nulls_are_rejected_at_about_the_level():
    rejected = np.array([null_p_values(400, seed) for seed in range(300)]) < 0.05
    assert 0.04 <= rejected.mean() <= 0.06


@pytest.mark.slow
@pytest.mark.parametrize("rows", [150, 500, 3000])
def test_the_level_holds_for_each_pair_of_types(rows):
    rates = (np.array([null_p_values(rows, seed) for seed in range(5000)]) < 0.05).mean(axis=0)
    print(rows, rates.mean(), rates)
    assert 0.04 <= rates.min() <= rates.max() <= 0.06


def test_the_order_of_the_columns_decides_nothing():
    anything, random = ~np.eye(6, dtype=bool), np.random.default_rng(0)
    for seed in range(6):
        columns, order = MIXED.columns(150, seed), random.permutation(6)
        arcs = discover(columns, anything, anything & False, 0.05)
        shuffled = discover([columns[at] for at in order], anything, anything & False, 0.05)
        assert (shuffled == arcs[np.ix_(order, order)]).all()


def test_background_knowledge_overrules_the_data():
    allowed, required = ~np.eye(5, dtype=bool), np.zeros((5, 5), bool)
    required[2, 0] = True  # lone causes a
    allowed[3, 4] = False  # m does not cause n
    allowed[1, 3] = allowed[3, 1] = False
    arcs = discover(LINEAR.columns(2000, seed=0), allowed, required, 0.01)
    assert arcs[2, 0] and not arcs[0, 2] and arcs[4, 3]
    assert not (arcs & ~allowed).any()


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.integers(0, 2**32))
def test_every_orientation_is_acyclic_and_keeps_the_directed_edges(seed):
    arcs = (np.random.default_rng(seed).random((7, 7)) < 0.35) & ~np.eye(7, dtype=bool)
    arcs = without_cycles(arcs, map(tuple, np.argwhere(arcs & ~arcs.T)), arcs & False)
    ways = orientations(arcs, 0)
    assert len({way.parents(0) for way in ways}) == len(ways) > 0
    for way in ways:
        directed = nx.to_numpy_array(way.dag, range(7)) > 0
        assert nx.is_directed_acyclic_graph(way.dag) and not (directed & ~arcs).any()
        assert ((directed | directed.T) == (arcs | arcs.T)).all()
    assert backdoor_set(ways[-1]) == sorted({*range(1, 7)} - {*ways[-1].descendants})


def test_the_middle_of_an_undirected_chain_is_never_a_collider():
    chain = nx.to_numpy_array(nx.path_graph(3)) > 0
    assert [way.parents(1) for way in orientations(chain, 1)] == [(), (0,), (2,)]
