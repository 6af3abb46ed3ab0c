"""The five refuters beside DoWhy's own, which are also their oracle. Both sides get one core."""

import logging
import sys
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from time import perf_counter
from typing import Any
from unittest.mock import patch

import numpy as np
import pandas as pd
from econml.metalearners import DomainAdaptationLearner
from lightgbm import LGBMRegressor
from sklearn.base import BaseEstimator
from sklearn.linear_model import LinearRegression
from threadpoolctl import threadpool_limits

from benchmarks.results import Disagreement, Timing, fastest
from glassward.attribution import blend
from glassward.attribution.learner import Learner, Propensity
from glassward.attribution.linear import Linear, replicate_batch
from glassward.attribution.refuters import REFUTERS, Sample, replicate

ROWS = 3000
CAUSES = ["z0", "z1", "z2"]
# The refuters of DoWhy 0.8 fail under pandas 3, so `make setup-bench` puts a later one here.
DOWHY = Path(sys.prefix) / "dowhy"
THEIRS = {
    "bootstrap": ("bootstrap_refuter", {"required_variables": False}),  # adds no noise
    "random_common_cause": ("random_common_cause", {}),
    "data_subset": ("data_subset_refuter", {"subset_fraction": 0.8}),
    "placebo_treatment": ("placebo_treatment_refuter", {"placebo_type": "permute"}),
    "dummy_outcome": ("dummy_outcome_refuter", {}),
}

Replicates = dict[str, np.ndarray]


class LightBlend(BaseEstimator):
    """`Blend`'s linear start and trees, from scikit-learn and LightGBM."""

    def fit(self, x: Any, y: Any, sample_weight: Any = None) -> LightBlend:
        tree = partial(
            LGBMRegressor,
            max_bin=blend.BINS,
            min_child_samples=blend.LEAST_LEAF,
            subsample=0.5,
            subsample_freq=1,
            n_jobs=1,
            verbose=-1,
        )
        boosted = tree(n_estimators=blend.BOOSTED, max_depth=blend.BOOSTED_DEPTH)
        forest = tree(boosting_type="rf", n_estimators=blend.FOREST, max_depth=blend.FOREST_DEPTH)
        self.line_ = LinearRegression().fit(x, y, sample_weight)
        rest = y - self.line_.predict(x)
        self.trees_ = [each.fit(x, rest, sample_weight).booster_ for each in (boosted, forest)]
        return self

    def predict(self, x: Any) -> Any:
        boosted, forest = (each.predict(x, num_threads=1) for each in self.trees_)
        return self.line_.predict(x) + forest + blend.BOOSTED_SHARE * (boosted - forest)


def run() -> Iterator[Timing]:
    yield from compare_linear(1000)
    yield from compare_learners(100)


def compare_linear(count: int) -> Iterator[Timing]:
    sample, estimator = _sample(), Linear(np.ones(1))

    def ours() -> Replicates:
        return {r: replicate_batch([(estimator, sample)], r, range(count), 0)[0] for r in REFUTERS}

    work = f"linear effect, {ROWS} rows, 5 x {count} replicates"
    yield from _compare(work, sample, ours, count, {"dowhy": ("linear_regression", {})})


def compare_learners(count: int) -> Iterator[Timing]:
    sample, estimator = _sample(), Learner(np.arange(2.0))
    estimator(sample)  # Numba's one-off compilation

    def through_econml(model: Any) -> tuple[str, dict[str, Any]]:
        parts = {"models": model, "final_models": model, "propensity_model": Propensity()}
        name = f"econml.metalearners.{DomainAdaptationLearner.__name__}"
        return name, {"init_params": parts, "fit_params": {}}

    peers = {
        "dowhy with lightgbm": through_econml(LightBlend()),
        "dowhy with our trees": through_econml(blend.Blend()),
    }
    work = f"meta-learner effect, {ROWS} rows, 5 x {count} replicates"
    yield from _compare(work, sample, partial(replicate, estimator, sample, count, 0), count, peers)


def _sample() -> Sample:
    random = np.random.default_rng(0)
    z = random.normal(size=(ROWS, len(CAUSES)))
    treated = z[:, 0] - z[:, 1] / 2 + random.logistic(size=ROWS) > 0
    outcome = treated * (1 + z[:, 2] / 2) + z[:, 0] + np.sin(z[:, 1]) + random.normal(size=ROWS)
    return Sample(treated[:, None] * 1.0, z, outcome)


def _compare(
    work: str, sample: Sample, ours: Callable[[], Replicates], count: int, peers: dict[str, Any]
) -> Iterator[Timing]:
    print(work, flush=True)
    with threadpool_limits(1):
        seconds, found = fastest(ours)
        for peer, (method, options) in peers.items():
            theirs, their_seconds = _dowhy(sample, method, options, count)
            _check(found, theirs, sample)
            yield Timing(work, peer, seconds, their_seconds)


def _dowhy(sample: Sample, method: str, options: Any, count: int) -> tuple[Replicates, float]:
    if str(DOWHY) not in sys.path:
        sys.path.insert(0, str(DOWHY))
        # Importing EconML has loaded the installed release.
        for name in [name for name in sys.modules if name.partition(".")[0] == "dowhy"]:
            del sys.modules[name]
    import dowhy
    from dowhy import causal_refuter

    if not hasattr(causal_refuter, "test_significance"):
        sys.exit("This part needs the DoWhy that `make setup-bench` installs.")
    logging.getLogger("dowhy").setLevel(logging.ERROR)
    table = pd.DataFrame(sample.adjusters, columns=CAUSES)
    table = table.assign(t=sample.treatment[:, 0].astype(int), y=sample.outcome)
    model = dowhy.CausalModel(table, "t", "y", common_causes=CAUSES, effect_modifiers=[])
    estimand = model.identify_effect(proceed_when_unidentifiable=True)
    found, seconds, random = {}, 0.0, np.random.RandomState(0)
    with warnings.catch_warnings(action="ignore"):
        lean = options | {"need_conditional_estimates": False}
        estimate = model.estimate_effect(estimand, f"backdoor.{method}", method_params=lean)
        for ours, (name, settings) in THEIRS.items():
            # DoWhy returns only the mean, so its replicates are read where it tests them.
            place = f"dowhy.causal_refuters.{name}.test_significance"
            with patch(place, wraps=causal_refuter.test_significance) as tested:
                start = perf_counter()
                model.refute_estimate(
                    estimand, estimate, name, num_simulations=count, random_state=random, **settings
                )
                seconds += perf_counter() - start
            found[ours] = np.ravel(tested.call_args.args[1])
    return found, seconds


def _check(ours: Replicates, theirs: Replicates, sample: Sample) -> None:
    """The same centre and spread, within what so many replicates leave to chance."""
    # DoWhy's dummy outcome has a standard deviation of 1.
    theirs["dummy_outcome"] = theirs["dummy_outcome"] * sample.dummy[1]
    noise = ours["bootstrap"].std()
    for name in REFUTERS:
        a, b = ours[name], theirs[name]
        said = f"{name}: {a.mean():+.4f} ± {a.std():.4f} against {b.mean():+.4f} ± {b.std():.4f}"
        print(f"  {said}", flush=True)
        allowed = noise * (0.1 + 5 / len(a) ** 0.5)
        if len(a) != len(b) or max(abs(a.mean() - b.mean()), abs(a.std() - b.std())) > allowed:
            raise Disagreement(f"The replicates differ. {said}.")
