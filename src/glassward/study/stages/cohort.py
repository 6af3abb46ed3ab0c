"""Who is scored and when, their labels and splits, and which variables may predict."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from glassward import parquet, records
from glassward.cluster.loop import Loop
from glassward.cohort.eligibility import create_eligibility, open_bucket
from glassward.cohort.flow import Flow
from glassward.cohort.outcome import label_files, labels_from_files
from glassward.cohort.samples import build_samples
from glassward.cohort.splits import TRAIN
from glassward.errors import InputError, suggest
from glassward.features.batch import Batch
from glassward.features.census import Census, fit_spec, take_census
from glassward.features.grid import Grid
from glassward.features.population import Population
from glassward.features.spec import FeatureSpec
from glassward.parquet import Columns
from glassward.sources import ingestion
from glassward.sources.canonical import open_table, part
from glassward.sources.database import connect
from glassward.sources.vocabulary import vocabulary, with_dependents
from glassward.study.resume import Run, Stage
from glassward.study.schema import Study
from glassward.study.stages import ingest
from glassward.study.stages.ingest import INGEST

Choice = Callable[[Columns], NDArray[np.bool_]]
"""Picks samples. It must take or leave each stay whole."""


@dataclass(frozen=True)
class Cohort:
    flow: Flow
    spec: FeatureSpec | None
    """None if the cohort is too small for any variable."""
    left_out: dict[str, str]
    population: Population | None
    """The training stays."""


@dataclass(frozen=True)
class Buckets:
    """How a task of any later stage gets at one bucket's samples and grid."""

    canonical: Path
    cohort: Path
    count: int
    spec: FeatureSpec

    @property
    def numbers(self) -> range:
        return range(self.count)

    def read(self, bucket: int, choose: Choice | None = None) -> tuple[Columns, Batch]:
        samples = parquet.read_columns(part(self.cohort, "samples", bucket))
        if choose:
            samples = parquet.take(samples, choose(samples))
        events = parquet.read_table(part(self.canonical, "events", bucket))
        return samples, Batch.of(events, samples["stay_id"], samples["hour"], self.spec)

    def gather(self, workers: Loop, title: str, choose: Choice) -> tuple[Columns, Batch]:
        """Chosen samples of all buckets, in an order that does not depend on the buckets."""
        parts = workers.map(title, partial(self.read, choose=choose), self.numbers)
        samples = parquet.concatenate(samples for samples, _ in parts)
        grid = Grid.join([batch.grid for _, batch in parts])
        stay = np.searchsorted(grid.stay_ids, samples["stay_id"])
        order = np.argsort(stay, kind="stable")
        return parquet.take(samples, order), Batch(grid, stay, samples["hour"], self.spec).take(
            order
        )


def result(run: Run) -> Cohort:
    return records.load(run[COHORT] / "cohort.json", Cohort)


def buckets(run: Run) -> Buckets:
    spec = result(run).spec
    assert spec
    return Buckets(run[INGEST], run[COHORT], ingest.result(run).buckets, spec)


def _label_bucket(
    study: Study, canonical: Path, labels: pa.Table | None, out: Path, bucket: int
) -> tuple[Flow, Census]:
    with connect() as db:
        open_bucket(db, canonical, bucket)
        create_eligibility(db, study.cohort)
        samples, flow = build_samples(db, study.outcome, labels, study.split, study.seed)
        parquet.write_columns(part(out, "samples", bucket), samples)
        return flow, take_census(db, parquet.take(samples, samples["split"] == TRAIN))


def variable_named(run: Run) -> dict[str, str]:
    """Each variable by its local or shared name, folded to lower case."""
    tallies = ingest.result(run).intake.tallies
    names = {name: name for name in vocabulary()} | {t.name: t.variable for t in tallies}
    names |= {tally.variable: tally.variable for tally in tallies}
    return {name.casefold(): variable for name, variable in names.items()}


def _banned(run: Run) -> set[str]:
    """The variables that may not predict, whether the study gives their local or shared names."""
    folded = variable_named(run)
    for name in run.study.outcome.not_predictors:
        if name.casefold() not in folded:
            raise InputError(
                f"outcome.not_predictors: the data has no {name!r}. {suggest(name, folded)}"
            )
    return with_dependents({folded.get(name.casefold(), name) for name in run.study.outcome.banned})


def _require_held_out(run: Run) -> None:
    by, wanted = run.study.split.by, run.study.split.hold_out
    with connect() as db:
        open_table(db, run[INGEST], "stays")
        found = db.sql(f"SELECT DISTINCT {by} FROM stays WHERE {by} IS NOT NULL ORDER BY 1")
        values = [value for (value,) in found.fetchall()]
    if len(values) < 2:
        raise InputError(f"split.by: the data records fewer than two values of `{by}`.")
    if not wanted or not set(wanted) < set(values):
        raise InputError(
            f"split.hold_out must name some, but not all, of the data's values of `{by}`: "
            f"{', '.join(values[:30])}{', ...' * (len(values) > 30)}."
        )


def _work(run: Run, out: Path) -> None:
    study, banned = run.study, _banned(run)
    if study.split.by != "patient":
        _require_held_out(run)
    labels = labels_from_files(study.outcome, study.source, run.data)
    job = partial(_label_bucket, study, run[INGEST], labels, out)
    flows, censuses = zip(
        *run.workers.map("labelling", job, range(ingest.result(run).buckets)), strict=True
    )
    flow, census = Flow.total(flows), Census.total(censuses)
    spec, left_out = fit_spec(
        census,
        study.features,
        banned,
        study.source.most_own_variables,
        study.cohort.hourly,
    )
    population = Population.of(census, flow.splits["train"].cases, spec) if spec else None
    records.save(out / "cohort.json", Cohort(flow, spec, left_out, population))


def _labels(run: Run) -> str:
    return ingestion.fingerprint(label_files(run.study.outcome, run.data))


COHORT = Stage(
    "cohort",
    _work,
    (INGEST,),
    ("seed", "cohort", "outcome", "split", "features"),
    ("cohort", "features"),
    _labels,
)
