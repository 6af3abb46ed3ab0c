"""A folder's canonical tables and labelled hours, made in this process."""

from dataclasses import dataclass
from pathlib import Path
from tempfile import mkdtemp

import duckdb

from glassward.cluster.loop import Loop
from glassward.cohort.eligibility import create_eligibility, open_bucket
from glassward.cohort.samples import build_samples
from glassward.sources.database import connect
from glassward.sources.ingestion import Ingested, ingest_files, locate
from glassward.study.loading import load_study
from glassward.study.schema import Study


@dataclass
class Canonical:
    study: Study
    out: Path
    ingested: Ingested

    def rows(self, query):
        with duckdb.connect() as db:
            for table in ("stays", "events"):
                db.read_parquet(str(self.out / table / "*.parquet")).create_view(table)
            return db.execute(f"{query} ORDER BY ALL").fetchall()

    @property
    def tables(self):
        return self.rows("FROM stays"), self.rows("FROM events")

    def series(self, variable):
        return self.rows(f"SELECT hour, value FROM events WHERE variable = '{variable}'")

    def dropped(self, variable):
        accounts = self.ingested.intake.by_variable()
        return next(each.dropped for each in accounts if each.variable == variable)

    def labels(self):
        """The label at each stay and hour, as a run would train on it."""
        found = {}
        for bucket in range(self.ingested.buckets):
            with connect() as db:
                open_bucket(db, self.out, bucket)
                create_eligibility(db, self.study.cohort)
                samples, _ = build_samples(db, self.study.outcome, None, self.study.split, 0)
            stays, hours, labels = (samples[name].tolist() for name in ("stay_id", "hour", "label"))
            found.update(zip(zip(stays, hours, strict=True), labels, strict=True))
        return found


def ingest(study, data, scratch, overrides=()):
    study, out = load_study(study, overrides), Path(mkdtemp(dir=scratch))
    files = locate(study.source, data)
    return Canonical(study, out, ingest_files(study.source, data, files, out, Loop()))


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())
    return folder
