"""How much of a whole study's time is Ray's: `python -m benchmarks.overhead STUDY DATA`.

For each piece of work that is handed out, Ray's share is the time that the driver waited, less the
time that the busiest worker spent in Glassward's functions. Starting and stopping Ray count too.
"""

import os
import sys
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Any

import glassward
from benchmarks.results import fastest
from glassward.cluster.machine import Machine
from glassward.study.pipeline import carry_out
from glassward.study.resume import Run


def clocked(function: Callable[..., Any], *arguments: Any) -> tuple[int, float, Any]:
    start = perf_counter()
    result = function(*arguments)
    return os.getpid(), perf_counter() - start, result


class Clocked:
    def __init__(self, machine: Machine) -> None:
        self._machine, self.lost = machine, Counter[str]()
        self.train_xgboost, self.spare_workers = machine.train_xgboost, machine.spare_workers

    def map(self, title: str, function: Any, items: Sequence[Any]) -> list[Any]:
        return self._timed("map", title, partial(clocked, function), items)

    def trials(self, title: str, function: Any, items: Sequence[Any]) -> list[Any]:
        return self._timed("trials", title, partial(clocked, function), items)

    def train_networks(self, title: str, feed: Any, items: Any, lesson: Any, crew: Any) -> list:
        return self._timed("train_networks", title, feed, items, partial(clocked, lesson), crew)

    def _timed(self, way: str, *arguments: Any) -> list[Any]:
        waited, answers = fastest(partial(getattr(self._machine, way), *arguments))
        busy = Counter[int]()
        for worker, seconds, _ in answers:
            busy[worker] += seconds
        self.lost[way] += waited - max(busy.values(), default=0)
        return [result for _, _, result in answers]


class ClockedRun(Run):
    cluster = property(lambda self: self.workers)


def main(name: str, data: Path, folder: Path) -> None:
    os.environ["MLFLOW_TRACKING_URI"] = f"sqlite:///{(folder / 'mlflow.db').as_posix()}"
    study, start = glassward.load_study(name), perf_counter()
    with Machine(folder, brief=study.preset == "quick") as machine:
        workers = Clocked(machine)
        workers.lost["start"] = fastest(machine.spare_workers)[0]
        carry_out(ClockedRun(study, data, folder / "stages", workers), folder)
        workers.lost["stop"] = fastest(machine.close)[0]
    print(*(f"{way}: {seconds:.1f} s" for way, seconds in workers.lost.items()), sep="\n")
    print(f"Ray took {workers.lost.total():.0f} s of {perf_counter() - start:.0f} s.")


if __name__ == "__main__":
    with TemporaryDirectory(prefix="glassward-bench-") as place:
        main(sys.argv[1], Path(sys.argv[2]), Path(place))
