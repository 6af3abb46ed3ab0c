"""Handing out work when there is no cluster, but only this machine."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from glassward import parquet
from glassward.cluster.crew import Crew, Lesson
from glassward.cluster.loop import Loop
from glassward.cluster.workers import Cluster
from glassward.models.team import ALONE
from glassward.parquet import Columns
from glassward.progress import bar

_FEWEST_TRIALS = 10


class Machine(Cluster):
    """An embedded Ray that keeps Tune and Train for long work, and runs the rest as bare tasks.

    Both start processes of their own, which import every library again and end the warm workers.
    If `brief`, no fit is long enough to repay that. The functions and their results are the same.
    """

    def __init__(self, shared: Path, brief: bool) -> None:
        super().__init__(shared)
        self._brief = brief

    def map[Item, Result](
        self, title: str, function: Callable[[Item], Result], items: Sequence[Item]
    ) -> list[Result]:
        assert self._scratch
        from glassward.cluster.tasks import run_tasks

        with bar(title, len(items)) as advance:
            return run_tasks(function, items, advance)

    def trials[Item, Result](
        self, title: str, function: Callable[[Item], Result], items: Sequence[Item]
    ) -> list[Result]:
        if self._brief or len(items) < _FEWEST_TRIALS:
            return self.map(title, function, items)
        return super().trials(title, function, items)

    def train_networks[Item, Result](
        self,
        title: str,
        feed: Callable[[Item], Columns],
        items: Sequence[Item],
        lesson: Lesson[Result],
        crew: Crew,
    ) -> list[Result]:
        assert self._scratch
        from glassward.cluster import capacity

        # Only Train keeps checkpoints, and shows the progress of a member before its end.
        tended = not self._brief and (crew.resumes or crew.members == 1)
        if tended or crew.size * crew.threads > 1 or capacity.takes_gpus(crew):
            return super().train_networks(title, feed, items, lesson, crew)
        rows = parquet.concatenate(self.map("gathering", feed, items))
        return self.map(title, partial(_learn_alone, lesson, rows), range(crew.members))

    def train_xgboost[Result](self, title: str, fit: Callable[[int], Result]) -> Result:
        """In this process, which already holds the rows and has the same cores."""
        assert self._scratch
        from glassward.cluster import capacity

        return Loop().map(title, fit, [capacity.xgboost_threads()])[0]


def _learn_alone[Result](lesson: Lesson[Result], rows: Columns, member: int) -> Result:
    import torch

    torch.set_num_threads(1)
    return lesson(rows, member, torch.device("cpu"), lambda share: None, ALONE)
