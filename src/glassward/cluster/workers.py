"""Handing out work through Ray Data, Tune and Train. Ray is imported and started on first use."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path

from glassward.cluster.crew import Crew, Lesson
from glassward.cluster.loop import Loop
from glassward.models.team import Allreduce
from glassward.parquet import Columns
from glassward.progress import bar


class Cluster(Loop, ExitStack):
    """The cluster that the user named, or else an embedded Ray. Close it to stop what it started.

    `shared` is a folder that every node can reach.
    """

    def __init__(self, shared: Path) -> None:
        ExitStack.__init__(self)
        self._shared = shared

    @cached_property
    def _scratch(self) -> str:
        from glassward.cluster.session import session

        return self.enter_context(session(self._shared))

    def map[Item, Result](
        self, title: str, function: Callable[[Item], Result], items: Sequence[Item]
    ) -> list[Result]:
        """On Ray Data. Arrays inside `function` are shared between tasks, read-only."""
        if not items:
            return []
        assert self._scratch
        from glassward.cluster.mapping import map_items

        with bar(title, len(items)) as advance:
            return map_items(function, items, advance)

    def trials[Item, Result](
        self, title: str, function: Callable[[Item], Result], items: Sequence[Item]
    ) -> list[Result]:
        """As `map`, with each item a Ray Tune trial."""
        if len(items) < 2:  # nothing to compare, so not worth starting Tune's own processes
            return self.map(title, function, items)
        scratch = self._scratch
        from glassward.cluster.tuning import run_trials

        with bar(title, len(items)) as advance:
            return run_trials(function, items, scratch, advance)

    def train_networks[Item, Result](
        self,
        title: str,
        feed: Callable[[Item], Columns],
        items: Sequence[Item],
        lesson: Lesson[Result],
        crew: Crew,
    ) -> list[Result]:
        """On Ray Train: `lesson` for each member, on the rows that Ray Data gets from `feed`."""
        scratch = self._scratch
        from glassward.cluster.training import train_networks

        with bar(title, crew.members) as advance:
            return train_networks(feed, items, lesson, crew, scratch, advance)

    def train_xgboost[Result](self, title: str, fit: Callable[[int], Result]) -> Result:
        """On Ray Train's XGBoost trainer: `fit`, which is given its number of threads."""
        scratch = self._scratch
        from glassward.cluster.training import train_xgboost

        with bar(title, 1) as advance:
            return train_xgboost(fit, scratch, advance)

    def train_sharded[Shard, Result](
        self, title: str, fit: Callable[[Shard, Allreduce], Result], shards: Sequence[Shard]
    ) -> Result:
        """On Ray Train's XGBoost workers: `fit` of each shard, with an allreduce between them."""
        scratch = self._scratch
        from glassward.cluster.training import train_sharded

        with bar(title, 1) as advance:
            return train_sharded(fit, shards, scratch, advance)

    def spare_workers(self) -> int:
        """How many one fit may spread over. On a single machine, fits run side by side instead."""
        assert self._scratch
        from glassward.cluster import capacity

        return capacity.room({"CPU": 1}) if capacity.has_other_nodes() else 1
