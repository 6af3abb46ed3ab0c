"""Mapping on this process's threads, for work that DuckDB, Arrow and Numba do without the GIL."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from threading import get_ident

from glassward.cluster.loop import Loop
from glassward.progress import bar
from glassward.sources.database import interrupt

_SECONDS_BETWEEN_INTERRUPTS = 0.02


def own_cores() -> int:
    """The cores that this process may use, under a container's limit or a scheduler's pinning."""
    from joblib import cpu_count

    return cpu_count()


class Threads(Loop):
    def map[Item, Result](
        self, title: str, function: Callable[[Item], Result], items: Sequence[Item]
    ) -> list[Result]:
        """If several items fail, the first one's fault is raised, as in a loop."""
        if len(items) < 2:
            return super().map(title, function, items)
        threads, results = list[int](), []
        pool = ThreadPoolExecutor(own_cores(), initializer=lambda: threads.append(get_ident()))
        with bar(title, len(items)) as advance, pool:
            futures = [pool.submit(function, item) for item in items]
            try:
                for future in futures:
                    results.append(future.result())
                    advance(1)
            finally:
                # After a fault or Ctrl-C, the others might otherwise read on for minutes.
                running = [future for future in futures if not future.cancel()]
                while wait(running, _SECONDS_BETWEEN_INTERRUPTS).not_done:
                    interrupt(threads)
        return results
