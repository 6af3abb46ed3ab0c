"""Whether any stage of a study grows faster than its work, from some stays to ten times as many.

A stage's work is taken to be the cohort's rows, which no stage needs to read more than a fixed
number of times. Its CPU time, and the memory that it adds, may grow by the same factor and a
quarter more, for sorting and for noise.
"""

import argparse
import os
import sys
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import glassward
from benchmarks.usage import Usage, of_call
from glassward.cluster.choosing import cluster_for
from glassward.output import claim
from glassward.study.pipeline import carry_out
from glassward.study.resume import Run, Stage
from glassward.study.stages import cohort

STAYS = {"mimic-iv-mortality": 1_200, "mimic-iv-sepsis": 500}
TIMES = 10
LEEWAY = 1.25
# Less than these is lost among Ray's own activity, so a smaller figure is raised to them.
LEAST_SECONDS = 0.25
LEAST_MB = 100


@dataclass
class MeasuredRun(Run):
    used: dict[str, Usage] = field(default_factory=dict)

    def do(self, stage: Stage) -> Path:
        self.used[stage.name] = of_call(partial(super().do, stage))
        return self[stage]


def study_on(name: str, data: Path, folder: Path) -> tuple[int, dict[str, Usage]]:
    """The cohort's rows, and what each stage used."""
    os.environ["MLFLOW_TRACKING_URI"] = f"sqlite:///{(folder / 'mlflow.db').as_posix()}"
    study, out = glassward.load_study(name, {"preset": "quick"}), folder / "run"
    with claim(out, "run"), cluster_for(out, brief=True) as cluster:
        # Ray starts first, or its fixed cost would hide the first stage's growth.
        cluster.map("starting", abs, range(os.process_cpu_count() or 1))
        run = MeasuredRun(study, data, out / "stages", cluster)
        carry_out(run, out)
        return cohort.result(run).flow.cohort.rows, run.used


def measure(name: str, stays: int) -> tuple[int, dict[str, Usage]]:
    """In a new process, so that neither size inherits the other's imports or memory."""
    with (
        TemporaryDirectory(prefix="glassward-bench-") as folder,
        ProcessPoolExecutor(1, get_context("spawn")) as fresh,
    ):
        data = glassward.simulate(stays, Path(folder, "data"), layout="mimic-iv", clutter=0)
        return fresh.submit(study_on, name, data, Path(folder)).result()


def compare(small: dict[str, Usage], large: dict[str, Usage], most: float) -> list[str]:
    """Print each stage's growth, and return the stages that grew by more than `most`."""
    titles = ("wall s", "CPU s", "peak MB", "added MB")
    print(" " * 12, *(f"{title:>24}" for title in titles), sep="")
    too_fast = []
    for stage in small:
        a, b = small[stage], large[stage]
        figures = [
            (a.seconds, b.seconds, LEAST_SECONDS, 1),
            (a.cpu_seconds, b.cpu_seconds, LEAST_SECONDS, 1),
            (a.peak_mb, b.peak_mb, LEAST_MB, 0),
            (a.peak_mb - a.start_mb, b.peak_mb - b.start_mb, LEAST_MB, 0),
        ]
        line, ratios = f"{stage:12}", []
        for before, after, least, digits in figures:
            ratios.append(max(after, least) / max(before, least))
            line += f"{before:10.{digits}f}{after:7.{digits}f}{ratios[-1]:6.1f}x"
        print(line)
        if max(ratios[1:]) > most:  # wall time also follows whatever else the machine is doing
            too_fast.append(stage)
    return too_fast


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.scaling", description=__doc__)
    parser.add_argument("study", nargs="?", choices=STAYS, default="mimic-iv-mortality")
    parser.add_argument("--stays", type=int, help="in the smaller cohort")
    options = parser.parse_args()
    stays = options.stays or STAYS[options.study]
    rows, small = measure(options.study, stays)
    more_rows, large = measure(options.study, stays * TIMES)
    most = LEEWAY * more_rows / rows
    print(f"{stays:,} and {stays * TIMES:,} stays give {rows:,} and {more_rows:,} rows.")
    if too_fast := compare(small, large, most):
        sys.exit(f"These grew more than {most:.1f}x: {', '.join(too_fast)}.")
    print(f"No stage grew more than {most:.1f}x.")


if __name__ == "__main__":
    main()
