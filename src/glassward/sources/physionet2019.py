"""The PhysioNet/Computing in Cardiology Challenge 2019: a row an hour, labelled for sepsis."""

from collections.abc import Collection
from pathlib import Path
from typing import ClassVar, Literal

from glassward.sources import patient_files
from glassward.sources.base import Notes, Source, Staging
from glassward.sources.database import Database, run_sql

_RECORD = r"[^.].*\.psv", "training_setA/p000001.psv"


class PhysioNet2019(Source):
    layout: Literal["physionet2019"] = "physionet2019"

    bucket_bytes: ClassVar[int] = 16 << 20

    def locate(self, data: Path) -> list[Path]:
        return patient_files.find_records(data, *_RECORD)

    def locate_stays(self, data: Path, stays: Collection[str]) -> list[Path]:
        return patient_files.find_records(data, *_RECORD, stays)

    def load(self, db: Database, staging: Staging, bucket: int) -> Notes:
        mine = patient_files.records_in_bucket(staging.files, staging, bucket)
        patient_files.load_lines(db, "record", mine)
        run_sql(db, "physionet2019/rows")
        patient_files.refuse_faulty_lines(db)
        run_sql(db, "physionet2019/stays")
        run_sql(db, "physionet2019/events")
        [(unlabelled,)] = db.sql("SELECT count(*) FROM records WHERE label_at IS NULL").fetchall()
        return {"records with no SepsisLabel column, which can only be scored": unlabelled}
