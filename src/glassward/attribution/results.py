"""What an attribution finds. Each class is the row of one output file."""

from dataclasses import dataclass
from typing import Literal

Kind = Literal["isolated", "pure", "confounded"]


@dataclass(frozen=True)
class Unit:
    variable: str
    kind: Kind
    effect: float
    low: float
    high: float
    from_value: str
    to_value: str
    direct: float
    """With every other input left as it is: the effect that partial dependence shows."""
    orientations: int
    least: float
    most: float
    """The range of the effect over the orientations of its undirected edges."""
    expected: str
    verdict: str
    taylor: float | None
    taylor_error: float | None


@dataclass(frozen=True)
class CurvePoint:
    variable: str
    value: str
    expected_output: float
    direct_output: float
    least: float
    most: float


@dataclass(frozen=True)
class PathPart:
    variable: str
    path: str
    effect: float


@dataclass(frozen=True)
class Link:
    cause: str
    effect: str
    strength: float
    origin: str


@dataclass(frozen=True)
class Estimate:
    """An effect as the rows alone show it, with no call of the model on changed inputs."""

    variable: str
    outcome: str
    """Another input for an edge, else `OUTPUT`."""
    parents: str
    estimator: str
    effect: float
    low: float
    high: float
    simulated: float | None
    agrees: bool | None
    r_score: float | None
    robustness: float | None
    bias_bound: float | None
    backdoor: str


@dataclass(frozen=True)
class Refutation:
    variable: str
    outcome: str
    parents: str
    estimator: str
    refuter: str
    estimate: float
    new_effect: float
    low: float
    high: float
    error: float
    p: float
    replicates: int
    passed: bool


@dataclass(frozen=True)
class BinPoint:
    variable: str
    parents: str
    estimator: str
    value: str
    effect: float
    """Against the bin that holds `from_value`."""


@dataclass(frozen=True)
class Score:
    """A metric's mean and standard deviation over the folds."""

    model: str
    metric: str
    value: float
    sd: float


OUTPUT = "(model output)"


@dataclass(frozen=True)
class Audit:
    rows: int
    units: list[Unit]
    """Strongest first."""
    curves: list[CurvePoint]
    paths: list[PathPart]
    graph: list[Link]
    estimates: list[Estimate]
    refutations: list[Refutation]
    bins: list[BinPoint]
    categorical: list[str]

    def unit(self, variable: str) -> Unit:
        return {each.variable: each for each in self.units}[variable]

    @property
    def contradictions(self) -> list[Unit]:
        return [each for each in self.units if each.verdict == "contradicts"]

    @property
    def failures(self) -> list[Refutation]:
        return [each for each in self.refutations if not each.passed]
