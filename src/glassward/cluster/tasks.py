"""Plain functions of one item, as bare Ray tasks. Their workers keep their imports between jobs."""

import gc
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import ray

from glassward.cluster.crew import RETRIES
from glassward.cluster.jobs import Job


@ray.remote(max_retries=RETRIES)
def _answer(job: Job, index: int) -> bytes:
    gc.set_threshold(20_000)  # large imports would otherwise set off many collections
    return job.answer(index)


def run_tasks(
    function: Callable[[Any], Any], items: Sequence[Any], advance: Callable[[float], None]
) -> list[Any]:
    job = Job(function, items)
    answers = [_answer.remote(job, index) for index in range(len(items))]

    def arriving() -> Iterator[bytes]:
        for answer in answers:
            yield ray.get(answer)
            advance(1)

    try:
        return job.results(arriving())
    except Exception:
        # The others would go on writing into folders that the caller is about to remove.
        for answer in answers:
            ray.cancel(answer, force=True)
        ray.wait(answers, num_returns=len(answers))
        raise
