"""Plain functions of one item, as Ray Data tasks."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import pyarrow as pa
import ray.data

from glassward.cluster.jobs import Job
from glassward.cluster.session import quieten


def over_items(count: int, make: Callable[[int], pa.Table]) -> ray.data.Dataset:
    """A lazy data set with a task, and a block, for each item's number."""

    def block(numbers: pa.Table) -> pa.Table:
        return pa.concat_tables(map(make, numbers["item"].to_pylist()))

    context = ray.data.DataContext.get_current()
    context.enable_progress_bars = context.print_on_execution_start = False
    quieten()
    numbers = ray.data.from_arrow([pa.table({"item": [index]}) for index in range(count)])
    return numbers.map_batches(block, batch_size=None, batch_format="pyarrow")


def map_items(
    function: Callable[[Any], Any], items: Sequence[Any], advance: Callable[[float], None]
) -> list[Any]:
    job = Job(function, items)
    answers = over_items(
        len(items),
        lambda index: pa.table({"answer": pa.array([job.answer(index)], pa.large_binary())}),
    )

    def arriving() -> Iterator[bytes]:
        block: Any
        for block in answers.iter_batches(batch_size=None, batch_format="pyarrow"):
            advance(len(block))
            yield from block["answer"].to_pylist()

    return job.results(arriving())
