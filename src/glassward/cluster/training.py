"""Fits on Ray Train. If a worker is lost, Train starts them all again, and they carry on."""

import gc
import secrets
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from functools import partial
from threading import Thread
from typing import Any, Literal

import ray
import ray.train
from numpy.typing import NDArray
from ray.train.backend import Backend
from ray.util.queue import Queue

from glassward import parquet
from glassward.cluster import capacity
from glassward.cluster.crew import RETRIES, Crew, Lesson
from glassward.cluster.jobs import Job, as_answer, in_order
from glassward.cluster.mapping import over_items
from glassward.cluster.session import quieten
from glassward.cluster.shelf import Shelf
from glassward.errors import InputError
from glassward.models.team import Allreduce, Team
from glassward.parquet import Columns
from glassward.progress import console

Advance = Callable[[float], None]


def _scaling(crew: Crew) -> ray.train.ScalingConfig:
    gpu = capacity.takes_gpus(crew)
    # A GPU node offers no CPUs, so that nothing else keeps it running.
    request = {"GPU": 1} if gpu else {"CPU": max(min(crew.threads, capacity.most_cpus()), 1)}
    room = capacity.require(request, crew.size, "Change teacher.workers or teacher.device.")
    return ray.train.ScalingConfig(
        num_workers=crew.size * min(crew.members, room // crew.size),
        use_gpu=gpu,
        resources_per_worker={"CPU": 0} | request,
    )


@dataclass(frozen=True)
class _School:
    """Each team of workers trains whole members, so their number changes no result."""

    lesson: Lesson[Any]
    crew: Crew
    shelf: Shelf
    mailbox: Queue

    def work(self) -> None:
        import torch
        from ray.train.torch import get_device

        torch.set_num_threads(self.crew.threads)
        if (device := get_device()).type == "cuda" and not torch.cuda.is_available():
            fault = "Ray gave the teacher a GPU that torch cannot use. Check the node's driver."
            if self.crew.device == "gpu":
                self.mailbox.put(as_answer(0, InputError(fault)))
                return
            self.mailbox.put(f"  {fault} It trains on the CPU.")
            device = torch.device("cpu")
        blocks = ray.train.get_dataset_shard("rows").iter_batches(
            batch_size=None, batch_format="pyarrow"
        )
        rows = parquet.concatenate(map(parquet.to_columns, blocks))
        context, size = ray.train.get_context(), self.crew.size
        (own, rank), teams = (
            divmod(context.get_world_rank(), size),
            context.get_world_size() // size,
        )
        add_up = _adders(teams, size)[own] if size > 1 else Team.add_up
        for member in range(own, self.crew.members, teams):
            if self.shelf.get(f"{member}-done") is not None:
                continue
            save = None if rank else partial(self.shelf.put, str(member))
            team = Team(rank, size, add_up, save, self.shelf.get(str(member)))
            advance = (lambda share: None) if rank else self.mailbox.put
            trained = self.lesson(rows, member, device, advance, team)
            if not rank:
                self.mailbox.put(as_answer(member, trained))
                self.shelf.put(f"{member}-done", b"")


def _adders(teams: int, size: int) -> list[Callable[[Any], Any]]:
    from torch import distributed

    groups = (distributed.new_group(range(at * size, (at + 1) * size)) for at in range(teams))
    return [partial(distributed.all_reduce, group=group) for group in groups]


def train_networks[Result](
    feed: Callable[[Any], Columns],
    items: Sequence[Any],
    lesson: Lesson[Result],
    crew: Crew,
    scratch: str,
    advance: Advance,
) -> list[Result]:
    from ray.train.torch import TorchConfig, TorchTrainer

    class Independent(TorchConfig):
        # Lone workers exchange nothing, and torch's rendezvous would listen on every interface.
        backend_cls = Backend

    scaling, job, config = _scaling(crew), Job(feed, items), _run_config(scratch)
    # Materialised first: workers that hold every CPU would leave the reads none.
    rows = over_items(len(items), lambda index: parquet.to_table(job.run(index)[0])).materialize()
    with _listening(advance) as (mailbox, results):
        school = _School(lesson, crew, Shelf(f"{config.storage_path}/{config.name}"), mailbox)
        trainer = TorchTrainer(
            lambda: school.work(),
            torch_config=TorchConfig() if crew.size > 1 else Independent(),
            scaling_config=scaling,
            run_config=config,
            datasets={"rows": rows},
            dataset_config=ray.train.DataConfig(datasets_to_split=[]),
        )
        _fit(trainer)
    return in_order(results)[0]


def train_xgboost[Result](fit: Callable[[int], Result], scratch: str, advance: Advance) -> Result:
    threads = capacity.xgboost_threads()
    job = Job(fit, [threads])
    return _on_xgboost_workers(lambda rank: job.answer(0), 1, threads, scratch, advance)


def train_sharded[Shard, Result](
    fit: Callable[[Shard, Allreduce], Result],
    shards: Sequence[Shard],
    scratch: str,
    advance: Advance,
) -> Result:
    """Each worker gets one shard, and all must come to the same result."""
    capacity.require({"CPU": 1}, len(shards), "Lower student.workers.")
    function: Any = fit
    jobs = [Job(function, [shard]) for shard in shards]
    return _on_xgboost_workers(
        lambda rank: jobs[rank].answer(0, _allreduce), len(shards), 1, scratch, advance
    )


def _allreduce(values: NDArray[Any], how: Literal["sum", "max"]) -> NDArray[Any]:
    from xgboost import collective

    return collective.allreduce(values, collective.Op[how.upper()]).reshape(values.shape)


def _on_xgboost_workers(
    answer: Callable[[int], bytes], workers: int, threads: int, scratch: str, advance: Advance
) -> Any:
    from ray.train.xgboost import XGBoostConfig, XGBoostTrainer

    class Alone(XGBoostConfig):
        # One worker needs no collective, whose sockets would listen on every interface.
        backend_cls = Backend
        train_func_context = nullcontext

    def work() -> None:
        found = answer(rank := ray.train.get_context().get_world_rank())
        if not rank:
            mailbox.put(found)

    with _listening(advance) as (mailbox, results):
        trainer = XGBoostTrainer(
            work,
            xgboost_config=XGBoostConfig() if workers > 1 else Alone(),
            scaling_config=ray.train.ScalingConfig(
                num_workers=workers, resources_per_worker={"CPU": threads}
            ),
            run_config=_run_config(scratch),
        )
        _fit(trainer)
    return in_order(results)[0][0]


def _fit(trainer: Any) -> None:
    # Train would take over Ctrl-C for the rest of the process's life, and answer it by exiting.
    trainer._register_sigint_handler = lambda controller: None
    trainer.fit()


def _run_config(scratch: str) -> ray.train.RunConfig:
    quieten()
    return ray.train.RunConfig(
        name=secrets.token_hex(4),
        storage_path=f"{scratch}/train",
        failure_config=ray.train.FailureConfig(max_failures=RETRIES),
    )


@contextmanager
def _listening(advance: Advance) -> Iterator[tuple[Queue, list[bytes]]]:
    """A mailbox to which workers send progress as numbers, warnings as text, and results.

    Results are pickled, so that its own process imports no model's libraries. It stays on the
    driver's node, which is the one that cannot be lost.
    """
    here = {"ray.io/node-id": ray.get_runtime_context().get_node_id()}
    mailbox, results = Queue(actor_options={"num_cpus": 0, "label_selector": here}), list[bytes]()

    def listen() -> None:
        while (message := mailbox.get()) is not None:
            if isinstance(message, bytes):
                results.append(message)
            elif isinstance(message, str):
                console.print(message)
            else:
                advance(message)

    listener = Thread(target=listen, daemon=True)
    listener.start()
    try:
        yield mailbox, results
    finally:
        mailbox.put(None)
        listener.join()
        mailbox.shutdown(force=True)
        gc.collect()  # the trainer's actors live, and hold memory, until its handles are gone
