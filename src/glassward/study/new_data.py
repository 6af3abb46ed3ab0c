"""Another hospital's or period's data, read as the cohort of a finished run."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pyarrow as pa

from glassward import parquet
from glassward.cluster.choosing import workers_for
from glassward.cluster.loop import Loop
from glassward.cohort.eligibility import create_eligibility, open_bucket
from glassward.cohort.flow import Flow
from glassward.cohort.outcome import labels_from_files
from glassward.cohort.samples import build_samples
from glassward.errors import InputError
from glassward.features.census import Census, take_census
from glassward.features.fitness import Usage, judge_fitness
from glassward.features.population import Contrast, Population
from glassward.models.folder import ModelFolder
from glassward.output import claim, workshop
from glassward.sources.canonical import part
from glassward.sources.database import connect
from glassward.sources.ingestion import ingest_files, is_small, locate
from glassward.sources.intake import Intake
from glassward.study.loading import StudyLike, load_study
from glassward.study.schema import Study
from glassward.study.stages.cohort import Buckets


@dataclass(frozen=True)
class NewCohort:
    flow: Flow
    contrasts: list[Contrast]
    """The models' inputs, in the training stays and here."""
    notes: list[str]
    """What the new data lacks, and what was dropped from it."""


@dataclass(frozen=True)
class NewData:
    folder: ModelFolder
    study: Study
    intake: Intake
    labels: pa.Table | None
    buckets: Buckets
    workers: Loop

    def cohort(self, labelled: bool, seen: Sequence[str] = ()) -> NewCohort:
        """Write each bucket's samples. Refuses data that the student cannot read."""
        job = partial(_label, self.study, self.labels, self.buckets, labelled, seen)
        flows, censuses, usages = zip(
            *self.workers.map("labelling", job, self.buckets.numbers), strict=True
        )
        flow, manifest = Flow.total(flows), self.folder.manifest
        if not flow.cohort.stays:
            raise InputError(flow.shortage(self.study.cohort, tested=False))
        importance = manifest.models["student"].importance
        notes = judge_fitness(Usage.total(usages), self.intake, manifest.spec, importance)
        population = Population.of(Census.total(censuses), flow.cohort.cases, manifest.spec)
        return NewCohort(flow, manifest.population.beside(population, manifest.spec), notes)


@contextmanager
def read_new_data(
    folder: ModelFolder, data: Path, given: StudyLike | None, out: Path, purpose: str
) -> Iterator[NewData]:
    """Hold `out` and ingest `data`. A `given` study says how to read it and find its outcome."""
    study = load_study(folder.manifest.study)
    if given:
        other = load_study(given)
        if other.outcome.horizon != study.outcome.horizon:
            raise InputError(
                f"The models were trained with outcome.horizon {study.outcome.horizon or 'empty'}, "
                f"but --study has {other.outcome.horizon or 'none'}. Give the same horizon."
            )
        study = study.model_copy(update={"source": other.source, "outcome": other.outcome})
    files = locate(study.source, data)
    labels = labels_from_files(study.outcome, study.source, data)
    with claim(out, purpose), workshop(out) as work, workers_for(is_small(files), work) as workers:
        ingested = ingest_files(study.source, data, files, work, workers)
        buckets = Buckets(work, work, ingested.buckets, folder.manifest.spec)
        yield NewData(folder, study, ingested.intake, labels, buckets, workers)


def _label(
    study: Study,
    labels: pa.Table | None,
    buckets: Buckets,
    labelled: bool,
    seen: Sequence[str],
    bucket: int,
) -> tuple[Flow, Census, Usage]:
    with connect() as db:
        open_bucket(db, buckets.canonical, bucket)
        create_eligibility(db, study.cohort)
        samples, flow = build_samples(
            db, study.outcome, labels, study.split, study.seed, labelled, seen
        )
        census = take_census(db, samples)
    parquet.write_columns(part(buckets.cohort, "samples", bucket), samples)
    return flow, census, Usage.of(buckets.read(bucket)[1].grid)
