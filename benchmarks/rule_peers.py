"""The test AUROC of imodels' RuleFit and FIGS, on the scorecard's features and splits.

Run it with `make bench-rules DATA=<the PhysioNet 2012 folder>`.
"""

import sys
import warnings
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from imodels import FIGSClassifier, RuleFitClassifier
from sklearn.impute import SimpleImputer
from sklearn.metrics import roc_auc_score

from glassward.cluster.loop import Loop
from glassward.cohort.splits import TEST
from glassward.study.loading import load_study
from glassward.study.resume import Run
from glassward.study.stages import cohort

RULES = 25
SEEDS = range(5)


def judge(run: Run, seed: int) -> dict[str, float]:
    buckets = cohort.buckets(run.variant({"seed": seed}, cohort.COHORT))
    samples, batch = buckets.gather(Loop(), "gathering", lambda rows: rows["split"] >= 0)
    tested, label = samples["split"] == TEST, samples["label"]
    # Neither takes missing values. The features say how often each variable was recorded.
    x = SimpleImputer(strategy="median").fit(batch.features[~tested]).transform(batch.features)
    peers = {
        "RuleFit": RuleFitClassifier(max_rules=RULES, include_linear=False, random_state=seed),
        "FIGS": FIGSClassifier(max_rules=RULES, random_state=seed),
    }
    with warnings.catch_warnings(action="ignore"):
        fitted = {name: peer.fit(x[~tested], label[~tested]) for name, peer in peers.items()}
        risks = {name: peer.predict_proba(x[tested])[:, 1] for name, peer in fitted.items()}
    return {name: roc_auc_score(label[tested], risk) for name, risk in risks.items()}


if __name__ == "__main__":
    with TemporaryDirectory(prefix="glassward-bench-") as folder:
        run = Run(load_study("physionet2012-mortality"), Path(sys.argv[1]), Path(folder), Loop())
        found = [judge(run, seed) for seed in SEEDS]
    for name in found[0]:
        scores = [each[name] for each in found]
        print(f"{name}: mean AUROC {np.mean(scores):.3f}, by seed {np.round(scores, 3)}")
