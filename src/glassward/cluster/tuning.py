"""Plain functions of one item, as Ray Tune trials."""

from collections.abc import Callable, Sequence
from typing import Any

from ray import tune

from glassward.cluster.crew import RETRIES
from glassward.cluster.jobs import Job
from glassward.cluster.session import quieten


class _Trial(tune.Trainable):
    def setup(self, config: dict[str, Any], job: Job | None = None) -> None:
        assert job
        self._job = job

    def step(self) -> dict[str, Any]:
        return {"answer": self._job.answer(self.config["index"]), "done": True}

    def reset_config(self, new_config: dict[str, Any]) -> bool:
        return True


class _Collector(tune.Callback):
    def __init__(self, advance: Callable[[float], None]) -> None:
        self.answers: list[bytes] = []
        self._advance = advance

    def on_trial_result(
        self, iteration: int, trials: Any, trial: Any, result: Any, **_: Any
    ) -> None:
        # Taken out, so that Tune does not write it into every snapshot of the experiment.
        self.answers.append(result.pop("answer"))
        self._advance(1)

    def __getstate__(self) -> dict[str, Any]:
        return {}


def run_trials(
    function: Callable[[Any], Any],
    items: Sequence[Any],
    scratch: str,
    advance: Callable[[float], None],
) -> list[Any]:
    quieten()
    collector, job = _Collector(advance), Job(function, items)
    results = tune.Tuner(
        tune.with_parameters(_Trial, job=job),
        param_space={"index": tune.grid_search(list(range(len(items))))},
        tune_config=tune.TuneConfig(reuse_actors=True),
        run_config=tune.RunConfig(
            storage_path=f"{scratch}/tune",
            verbose=0,
            failure_config=tune.FailureConfig(max_failures=RETRIES),
            callbacks=[collector],
            checkpoint_config=tune.CheckpointConfig(checkpoint_at_end=False),
        ),
    ).fit()
    if results.errors:
        raise results.errors[0]
    return job.results(collector.answers)
