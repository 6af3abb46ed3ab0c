"""The PhysioNet/Computing in Cardiology Challenge 2012: the first 48 hours of each stay."""

from collections.abc import Collection
from pathlib import Path
from typing import ClassVar, Literal

from glassward.sources import patient_files
from glassward.sources.base import Notes, Source, Staging
from glassward.sources.database import Database, run_sql

_RECORD = r"\d+\.txt", "set-a/132539.txt"


class PhysioNet2012(Source):
    layout: Literal["physionet2012"] = "physionet2012"

    bucket_bytes: ClassVar[int] = 16 << 20

    def locate(self, data: Path) -> list[Path]:
        records = patient_files.find_records(data, *_RECORD)
        return records + patient_files.find_files(data, r"outcomes.*\.(txt|csv)")

    def locate_stays(self, data: Path, stays: Collection[str]) -> list[Path]:
        return patient_files.find_records(data, *_RECORD, stays)

    def load(self, db: Database, staging: Staging, bucket: int) -> Notes:
        records = [file for file in staging.files if file.stem.isdigit()]
        outcomes = [file for file in staging.files if not file.stem.isdigit()]
        mine = patient_files.records_in_bucket(records, staging, bucket)
        patient_files.load_lines(db, "record", mine)
        patient_files.load_lines(db, "outcome", outcomes)
        run_sql(db, "physionet2012/rows")
        patient_files.refuse_faulty_lines(db)
        run_sql(db, "physionet2012/stays")
        run_sql(db, "physionet2012/events")
        return dict(db.table("notes").fetchall())
