"""Structural models whose effects on a known function can be found by intervening in them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from glassward.attribution.columns import Column

LABELS = {"ward": ("a", "b", "c")}


@dataclass(frozen=True)
class World:
    mechanisms: dict[str, Callable]
    """Each takes the earlier variables, a standard normal and a uniform."""
    edges: str
    output: Callable

    @property
    def names(self):
        return list(self.mechanisms)

    def sample(self, rows, seed, **fixed):
        random, v = np.random.default_rng(seed), {}
        for name, mechanism in self.mechanisms.items():
            drawn = mechanism(v, random.normal(size=rows), random.random(rows))
            v[name] = np.full(rows, fixed[name], float) if name in fixed else drawn * 1.0
        return v

    def columns(self, rows, seed):
        return [Column(n, v, LABELS.get(n, ())) for n, v in self.sample(rows, seed).items()]

    def model(self, inputs, rows=None):
        return self.output(dict(zip(self.names, inputs.T, strict=True)))

    @property
    def arcs(self):
        arcs = np.zeros((len(self.names),) * 2, bool)
        for edge in self.edges.split():
            arcs[tuple(map(self.names.index, edge.split(">")))] = True
        return arcs

    def truth(self, name, start, end, rows=200_000):
        low, high = (self.output(self.sample(rows, 99, **{name: at})) for at in (start, end))
        return float(np.mean(high - low))


LINEAR = World(
    {
        "a": lambda v, e, u: e,
        "b": lambda v, e, u: e,
        "lone": lambda v, e, u: 10 + 2 * e,
        "m": lambda v, e, u: 0.8 * v["a"] - 0.7 * v["b"] + 0.7 * e,
        "n": lambda v, e, u: 0.9 * v["m"] + 0.7 * e,
    },
    "a>m b>m m>n",
    lambda v: 0.5 * v["a"] - 0.4 * v["b"] + 0.3 * v["lone"] + 0.6 * v["m"] + 0.8 * v["n"],
)

CURVED = World(
    {
        "a": lambda v, e, u: e,
        "b": lambda v, e, u: 4 * u - 1,
        "lone": lambda v, e, u: np.exp(e / 2),
        "m": lambda v, e, u: 1.5 * np.tanh(v["a"]) + 0.3 * v["b"] ** 2 + 0.5 * e,
        "n": lambda v, e, u: v["m"] + np.sin(v["m"]) + 0.6 * e,
    },
    "a>m b>m m>n",
    lambda v: expit(
        0.3 * v["a"] + 0.2 * v["b"] - np.log(v["lone"]) + 0.1 * v["m"] ** 2 + 0.5 * v["n"] - 1
    ),
)

MIXED = World(
    {
        "age": lambda v, e, u: 60 + 10 * e,
        "sex": lambda v, e, u: u < 0.5,
        "ward": lambda v, e, u: (u > 0.4) * 1 + (u > 0.75),
        "lone": lambda v, e, u: np.floor(4 * u),
        "drug": lambda v, e, u: u < expit((v["age"] - 60) / 8 + 1.5 * v["sex"] - 0.7),
        "lab": lambda v, e, u: np.exp(
            0.6 * v["drug"] + np.array([0, 0.5, -0.4])[v["ward"].astype(int)] + 0.4 * e
        ),
    },
    "age>drug sex>drug drug>lab ward>lab",
    lambda v: (
        0.02 * v["age"]
        + 0.3 * v["sex"] * (1 + v["drug"])
        + 0.4 * (v["ward"] == 1)
        - 0.3 * v["lone"]
        + v["drug"]
        + np.sqrt(v["lab"].clip(0)) * 2
    ),
)

WORLDS = {"linear": LINEAR, "curved": CURVED, "mixed": MIXED}
