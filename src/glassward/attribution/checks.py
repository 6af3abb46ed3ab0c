"""Every effect and edge estimated again from the rows as they are, and put to the refuters."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy.special import stdtrit

from glassward.attribution.columns import Column, Floats, side_by_side
from glassward.attribution.linear import Linear, replicate_batch
from glassward.attribution.orientations import Orientation
from glassward.attribution.refuters import REFUTERS, TOLERANCE, Sample, judge, replicate
from glassward.attribution.regression import least_squares, with_intercept
from glassward.attribution.results import OUTPUT, BinPoint, Estimate, Refutation
from glassward.attribution.settings import AuditSettings
from glassward.causal.orientation import Arcs

if TYPE_CHECKING:
    from glassward.attribution.learner import Learner

Spread = Callable[[str, Callable[[Any], Any], Sequence[Any]], list[Any]]
"""Maps a function over items, under a title: in a loop, or as Ray Tune trials."""

_BATCH = 250
_LEARNER_BUDGET = 3_000_000


@dataclass(frozen=True, eq=False)
class Check:
    column: Column
    outcome: str
    parents: str
    method: str
    backdoor: str
    estimator: Linear | Learner
    sample: Sample
    simulated: tuple[float, float] | None = None
    """The effect by simulation in the same orientation, and its margin."""

    @property
    def key(self) -> tuple[str, str, str, str]:
        return self.column.name, self.outcome, self.parents, self.method


def names(columns: Sequence[Column], nodes: Sequence[int]) -> str:
    return "; ".join(columns[node].name for node in nodes)


def unit_checks(
    columns: Sequence[Column],
    way: Orientation,
    contrast: tuple[float, float],
    simulated: tuple[float, float],
    outputs: tuple[Floats, Floats],
    settings: AuditSettings,
) -> Iterator[Check]:
    """`outputs` are the model's, and what it makes of whatever it reads beside these inputs."""
    from glassward.attribution.backdoor import backdoor_set

    column, parents, backdoor = columns[way.unit], way.parents(way.unit), backdoor_set(way)
    rows, size = column.measured, len(column.seen)
    output, beside = (each[rows] for each in outputs)
    treatment = column.curved(column.values[rows])

    def terms(nodes: Sequence[int], shape: Callable[[Column, Floats], Floats]) -> Floats:
        return side_by_side((shape(columns[n], columns[n].filled[rows]) for n in nodes), size)

    # The parents close every backdoor path. The rest of the set only lowers the noise, so it
    # enters as one score, and the learner's trees and the refuters' matrices stay small.
    held, others = terms(parents, Column.curved), [n for n in backdoor if n not in parents]
    rest = np.column_stack([terms(others, Column.tamed), beside - beside[0]])
    score = np.empty((size, 0))
    if rest.any() and 5 * rest.shape[1] < size:
        fit = least_squares(with_intercept(np.hstack([treatment, held, rest])), output[:, None])
        score = rest @ fit.coefficients[-rest.shape[1] :]
        score = (score - score.mean()) / max(score.std(), 1e-9)

    about = column, OUTPUT, names(columns, parents)
    check = partial(Check, *about, backdoor=names(columns, backdoor), simulated=simulated)
    linear = Linear(np.diff(column.curved(np.array(contrast)), axis=0)[0])
    yield check(
        "linear", estimator=linear, sample=Sample(treatment, np.hstack([held, score]), output)
    )
    if parents and (settings.learner or settings.headline == "learner"):
        from glassward.attribution.learner import binnings

        adjusters = np.hstack([terms(parents, Column.tamed), score])
        for name, (learner, arm) in binnings(column, contrast, settings.bins).items():
            yield check(f"learner_{name}", estimator=learner, sample=Sample(arm, adjusters, output))


def edge_check(
    columns: Sequence[Column], arcs: Arcs, cause: int, effect: int, contrast: tuple[float, float]
) -> Check:
    """The edge's slope over the cause's contrast, with the effect's other causes held."""
    source, target, directed = columns[cause], columns[effect], arcs & ~arcs.T
    # Either end of an undirected edge may be the effect, so both ends' causes are held.
    causes = directed[:, effect] | (directed[:, cause] & arcs[effect, cause])
    given = [node for node in np.flatnonzero(causes).tolist() if node != cause]
    rows = source.measured & target.measured
    if rows.sum() < 20:  # only an edge that the user imposed can be this bare
        rows = source.measured
    outcome = target.filled[rows]
    held = side_by_side((columns[n].straight(columns[n].filled[rows]) for n in given), len(outcome))
    sample = Sample(
        source.straight(source.values[rows]),
        held,
        (outcome == target.usual) * 1.0 if target.nominal else outcome,
    )
    linear = Linear(np.diff(source.straight(np.array(contrast)), axis=0)[0])
    return Check(source, target.name, "", "linear", names(columns, given), linear, sample)


def learner_replicates(checks: Sequence[Check], settings: AuditSettings) -> int:
    """Fewer as the table grows. A refit costs about as much as its rows and 1,000 more."""
    cost = sum(len(check.sample.outcome) + 1000 for check in checks)
    derived = min(settings.replicates, max(20, _LEARNER_BUDGET // max(cost, 1) // 10 * 10))
    return settings.learner_replicates or derived


def replicate_all(
    checks: Sequence[Check], settings: AuditSettings, seed: int, spread: Spread
) -> list[dict[str, Floats]]:
    """Each check's replicates. The trials are fixed beforehand, whatever the number of workers."""
    linear = [check for check in checks if isinstance(check.estimator, Linear)]
    learners = [check for check in checks if not isinstance(check.estimator, Linear)]
    problems: list[Any] = [(check.estimator, check.sample) for check in linear]
    numbers, count = range(settings.replicates), learner_replicates(learners, settings)
    trials: list[Callable[[], Any]] = [
        partial(replicate, check.estimator, check.sample, count, seed) for check in learners
    ]
    trials += [
        partial(replicate_batch, problems, refuter, numbers[start : start + _BATCH], seed)
        for refuter in REFUTERS
        for start in numbers[::_BATCH]
    ]
    answers = spread("refuting", _carry_out, trials)
    batches = np.hstack(answers[len(learners) :]).reshape(len(linear), len(REFUTERS), -1)
    found = dict(zip(learners, answers, strict=False))
    for check, values in zip(linear, batches, strict=True):
        found[check] = dict(zip(REFUTERS, values, strict=True))
    return [found[check] for check in checks]


def _carry_out(trial: Callable[[], Any]) -> Any:
    from threadpoolctl import threadpool_limits

    with threadpool_limits(1):  # sums then run in the same order on any machine
        return trial()


def conclude(
    check: Check, replicates: dict[str, Floats], seed: int
) -> tuple[Estimate, list[Refutation], list[BinPoint]]:
    estimator, column, points = check.estimator, check.column, []
    r_score = robustness = bound = agrees = simulated = None
    if isinstance(estimator, Linear):
        effect, sensitivity = estimator(check.sample), estimator.sensitivity(check.sample)
        robustness, bound = sensitivity.robustness, sensitivity.bias_bound
    else:
        curve, r_score = estimator.curve(check.sample), estimator.r_score(check.sample, seed)
        effect = estimator.stretch * float(curve[1])
        points = [
            BinPoint(column.name, check.parents, check.method, column.show(value), gain)
            for value, gain in sorted(zip(estimator.values.tolist(), curve.tolist(), strict=True))
        ]
    resampled = replicates["bootstrap"]
    margin = float(stdtrit(len(resampled) - 1, 0.975) * np.nanstd(resampled, ddof=1))
    if check.simulated:
        simulated, other = check.simulated
        allowed = TOLERANCE * abs(simulated) + np.hypot(margin, other) + check.sample.rounding
        agrees = bool(abs(effect - simulated) <= allowed)
    estimate = Estimate(
        *check.key,
        effect,
        effect - margin,
        effect + margin,
        simulated,
        agrees,
        r_score,
        robustness,
        bound,
        check.backdoor,
    )
    refutations = [
        Refutation(*check.key, refuter, effect, **vars(verdict))
        for refuter, verdict in judge(effect, replicates, check.sample).items()
    ]
    return estimate, refutations, points
