"""What a study costs for each ICU hour, in the stages that read every row.

`python -m benchmarks.costs` trains models of the default sizes, briefly, on simulated MIMIC-IV
tables. It then repeats those stages in this process, and prints their CPU time.
"""

import tracemalloc
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from time import process_time

import glassward
from glassward.cluster.loop import Loop
from glassward.cluster.workers import Cluster
from glassward.study.pipeline import STAGES
from glassward.study.resume import Run
from glassward.study.stages import cohort

STAYS = 2500
BRIEFLY = {
    "features.max_cells": 5_000_000,
    "graph.bootstraps": 5,
    "teacher.max_steps": 10,
    "teacher.attribution_stays": 10,
    "student": {"rho": [0.5], "beta": [0.3], "lam": [1], "gamma": [0.05], "early_stopping": False},
    "interaction.max_steps": 10,
    "xgboost.trials": 1,
}
EVERY_ROW = ("cohort", "comparators", "features", "scoring", "evaluation", "rules", "portrait")


class Here(Cluster):
    map = trials = Loop.map


def main(folder: Path) -> None:
    data = glassward.simulate(STAYS, folder / "data", layout="mimic-iv", clutter=0)
    study = glassward.load_study("mimic-iv-sepsis", BRIEFLY)
    with Cluster(folder) as cluster:
        run = Run(study, data, folder / "stages", cluster)
        for stage in STAGES[: [each.name for each in STAGES].index("evaluation")]:
            run.do(stage)
    run.workers, hours = Here(folder), cohort.result(run).flow.cohort.rows
    buckets = cohort.buckets(run)
    print(f"{hours:,} hours, {len(buckets.spec.variables)} variables, {buckets.count} buckets")
    for stage in (each for each in STAGES if each.name in EVERY_ROW):
        if (
            stage.name == "evaluation"
        ):  # the one stage whose memory, on the driver, follows the rows
            tracemalloc.start()
            stage.work(run, Path(mkdtemp(dir=folder)))
            print(f"evaluation: {tracemalloc.get_traced_memory()[1] / hours:.0f} bytes an hour")
            tracemalloc.stop()
        start = process_time()
        stage.work(run, Path(mkdtemp(dir=folder)))
        print(f"{stage.name}: {1e6 * (process_time() - start) / hours:.0f} µs an hour")


if __name__ == "__main__":
    with TemporaryDirectory(prefix="glassward-bench-") as name:
        main(Path(name))
