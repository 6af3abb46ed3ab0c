"""The student, and `kd`, which has the same teacher and no causal terms."""

from dataclasses import asdict, replace
from functools import partial
from pathlib import Path

import numpy as np

from glassward.cohort.sampling import some_patients
from glassward.evaluation.recalibration import fit_line, log_odds_of
from glassward.models.rows import Rows
from glassward.models.search import Point, Search, Trial, priorities, select, tree_settings
from glassward.models.team import Allreduce
from glassward.models.trees import Trees
from glassward.study.fitted import Fitted, keep
from glassward.study.resume import Run, Stage
from glassward.study.stages import cohort, graph, transfer
from glassward.study.stages.teacher import NETWORK, TEACHER
from glassward.study.stages.transfer import TRANSFER

# With less, starting the workers and adding up their histograms would cost more than it saves.
_CELLS_A_WORKER = 100_000_000


def result(run: Run, selected: bool = False) -> Trees:
    trees = Fitted.load(run[STUDENT]).fits[0].load(run[STUDENT], selected)
    assert isinstance(trees, Trees)
    return trees


def prepare(run: Run, rows: Rows) -> Search:
    spec, learned, settings = cohort.buckets(run).spec, graph.result(run), run.study.student
    place = {name: index for index, name in enumerate(learned.variables)}
    return Search(
        training=rows.training,
        validation=rows.validation,
        trees=tree_settings(settings, run.study.seed),
        settings=settings,
        variable_of=np.array([place.get(name, -1) for name in spec.feature_variables]),
        priority=priorities(NETWORK.load(run[TEACHER]).importance(spec), learned, settings),
        node_strength=learned.node_strength(),
    )


def _finish(
    search: Search, everyone: Rows, point: Point, allreduce: Allreduce | None = None
) -> list[Trees]:
    """The trees to save and, if those are refitted, the ones that validation patients chose."""
    forests, held = [search.fit(point, allreduce)[0]], search.validation
    if search.settings.refit:
        trees = replace(search.trees, n_estimators=forests[0].n_trees)
        forests.insert(0, everyone.grow(trees, point.rho, search.steering(point), allreduce))
    # Trees learn the sampled negative hours by heart, so their risks for others run too high.
    if search.settings.calibrate and (held.weight > 1).any():
        line = fit_line(log_odds_of(held.risks(forests[-1])), held.label, held.weight)
        forests = [forest.along(*line) if line[0] else forest for forest in forests]
    return list(map(Trees.of, forests))


def _finish_shard(
    points: list[Point], shard: tuple[Search, Rows], allreduce: Allreduce
) -> list[list[Trees]]:
    return [_finish(*shard, point, allreduce) for point in points]


def _final_trees(
    run: Run, search: Search, everyone: Rows, points: list[Point]
) -> list[list[Trees]]:
    by_size = -(-everyone.binned.bins.size // _CELLS_A_WORKER)
    count = search.settings.workers or min(by_size, run.cluster.spare_workers())
    if (count := min(count, int(search.training.real.sum()))) == 1:
        return run.workers.map("final trees", partial(_finish, search, everyone), points)
    shards = [
        (replace(search, training=search.training.shard(at, count)), everyone.shard(at, count))
        for at in range(count)
    ]
    return run.cluster.train_sharded("final trees", partial(_finish_shard, points), shards)


def _work(run: Run, out: Path) -> None:
    search, trials = prepare(run, transfer.result(run)), list[Trial]()

    def attempt(step: str, search: Search, points: list[Point]) -> dict[Point, dict[str, float]]:
        points = list(dict.fromkeys(points))
        scores = run.cluster.trials(f"searching {step}", search.scores, points)
        trials.extend(Trial(step, asdict(p), s) for p, s in zip(points, scores, strict=True))
        return dict(zip(points, scores, strict=True))

    tried = attempt("rho", search, [Point(rho) for rho in search.settings.rho])
    plain = select(tried)
    assert plain
    share = search.settings.search_rows / len(search.training)
    sample = search.training.take(some_patients(search.training.patient_key, share))
    abridged = search.abridged(int(tried[plain]["trees"]), sample)
    tried = attempt("grid", abridged, [plain, *search.grid(plain.rho)])
    # AUPRC is noisy enough for eq 17 alone to pick a point that ranks patients clearly worse.
    least_auroc = tried.pop(plain)["auroc"] - search.settings.max_cost
    steered = select(tried, least_auroc) or plain
    points = [steered, plain] if steered.beta or steered.lam else [plain]
    finished = _final_trees(run, search, transfer.result(run, refitted=True), points)
    student, kd = finished[0], finished[-1]
    fits = [keep(out, "student", "trees", *student), keep(out, "kd", "trees", *kd)]
    Fitted(fits, trials, asdict(steered) | {"trees": student[0].forest.n_trees}).save(out)


STUDENT = Stage("student", _work, (TRANSFER,), ("student",), ())
