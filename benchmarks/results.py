"""The table of timings that every part adds to."""

import csv
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from time import perf_counter
from typing import Any

COLUMNS = ["work", "peer", "ours_seconds", "peer_seconds", "ratio"]


class Disagreement(Exception):
    """The two sides did not compute the same thing, so their times cannot be compared."""


@dataclass(frozen=True)
class Timing:
    work: str
    peer: str
    ours_seconds: float
    peer_seconds: float

    @property
    def ratio(self) -> float:
        return self.peer_seconds / self.ours_seconds


def fastest(task: Callable[[], Any], repeats: int = 1) -> tuple[float, Any]:
    """The least wall-clock time of some runs, and the last one's result."""
    times = []
    for _ in range(repeats):
        start = perf_counter()
        result = task()
        times.append(perf_counter() - start)
    return min(times), result


def save(path: Path, part: str, timings: Sequence[Timing]) -> None:
    """Replace one part's rows, whose `work` begins with its name, and keep the others."""
    prefix, rows = f"{part}: ", []
    if path.exists():
        _, *old = csv.reader(path.read_text(encoding="utf-8").splitlines())
        rows = [row for row in old if not row[0].startswith(prefix)]
    for timing in timings:
        seconds = [f"{timing.ours_seconds:.4f}", f"{timing.peer_seconds:.4f}"]
        rows.append([prefix + timing.work, timing.peer, *seconds, f"{timing.ratio:.2f}"])
    rows.sort(key=lambda row: row[0].partition(":")[0])
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([COLUMNS, *rows])
