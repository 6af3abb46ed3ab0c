from dataclasses import dataclass

import numpy as np
import pytest
from builders import channel, spec_of
from scipy.special import expit

from glassward.causal.graph import Edge, Graph
from glassward.explaining.carrying import Carrier
from glassward.explaining.counterfactuals import Finder

# These channels' values are their own normal scores.
NAMES = ("map", "lactate", "bilirubin", "vasopressor")
SPEC = spec_of(map(channel, NAMES), [channel("age")], window=12, hourly=False)
CHAIN = (
    Edge("map", "lactate", 3, -0.5, 1, "data"),
    Edge("lactate", "bilirubin", 0, 0.4, 1, "data"),
)


@dataclass
class Sum:
    """Log-odds that are linear in each series' last value, and in age."""

    weights: tuple

    def risk(self, batch):
        return expit(batch.features[:, :: len(SPEC.summaries)] @ np.array(self.weights, float))


def find(weights, values, threshold, edges=()):
    finder = Finder(Sum(weights), threshold, Carrier(SPEC, Graph(NAMES, edges)))
    history = np.tile(np.float32(values[:4]), (20, 1))
    return finder.find(history, np.float32(values[4:]), dict.fromkeys([*NAMES, "age"], 1.0))


def test_a_change_travels_along_directed_edges_at_their_lags():
    open_edge = Edge("bilirubin", "vasopressor", 0, 0.9, 1, "undirected")
    carrier = Carrier(SPEC, Graph(NAMES, (*CHAIN[::-1], open_edge)))
    before = np.zeros((6, 4), np.float32)
    before[1, 0] = before[5, 2] = np.nan
    changed = np.array([before, before]) + np.float32([1, 0, 0, 0])
    after = carrier.carry(before, changed, np.array([[1, 0, 0, 0], [1, 1, 0, 0]], bool))
    np.testing.assert_allclose(after[0, :, 1], [0, 0, 0, -0.5, -0.5, -0.5])
    np.testing.assert_allclose(after[0, :, 2], [0, 0, 0, -0.2, -0.2, np.nan])
    assert not after[0, :, 3].any()
    np.testing.assert_array_equal(after[1], changed[1])  # a variable that is set blocks the path


def test_the_smallest_sufficient_change_comes_first():
    first, second = find((0, 1, 2, 0, 0), [0, 2, 2, 0, 0], expit(5.1))
    assert (first.changes, first.size) == (["bilirubin at most 1.5 mg/dL"], 0.5)
    assert (second.changes, second.risk) == (["lactate at most 1 mmol/L"], pytest.approx(expit(5)))
    assert [hour for hour, *_ in first.values["bilirubin"]] == list(range(9, 21))


def test_a_cause_can_act_through_its_effect_alone():
    found = find((0, 1, 0, 0, 0), [-2, 2, 0, 0, 0], expit(1.1), CHAIN)
    assert found[1].changes == ["mean arterial pressure at least 0 mmHg"]
    assert found[1].downstream == ["bilirubin", "lactate"]


def test_several_changes_are_each_no_larger_than_needed():
    [found] = find((0, 1, 1, 0, 0), [0, 2, 2, 0, 0], expit(1.1))
    assert found.risk == pytest.approx(expit(1)) and len(found.changes) == 2


def test_age_treatment_and_implausible_values_are_never_offered():
    assert find((0, 0, 0, 1, 1), [0, 2, 2, 2, 2], expit(3.9)) == []
    assert find((0, -1, 0, 0, 0), [0, -2, 0, 0, 0], expit(1.9)) == []  # more lactate
    assert find((-1, 0, 0, 0, 0), [-2, 0, 0, 0, 0], expit(-0.1)) == []  # past the median
