"""The input of the model in MLflow: a data frame of events, read like any other source."""

from pathlib import Path
from typing import ClassVar

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from glassward.errors import InputError
from glassward.features.spec import FeatureSpec
from glassward.reading.faults import literal_path
from glassward.sources.base import Notes, Source, Staging
from glassward.sources.database import Database

# The names are those of the canonical tables, so what `glassward ingest` writes can be joined
# and passed in, whatever its layout was.
REQUIRED = ("stay_id", "variable", "hour", "value")
OF_EVENTS = {
    "stay_id": "string",
    "variable": "string",
    "hour": "double",
    "value": "double",
    "code": "string",
    "known_hour": "double",
    "static": "boolean",
}
OF_STAYS = {
    "age": "double",
    "sex": "string",
    "unit": "string",
    "end_hour": "double",
    "death_hour": "double",
    "first_hour": "double",
    "recorded_until": "double",
    "patient_id": "string",
    "admitted": "datetime",
}
_TYPES = {
    "string": pa.string(),
    "double": pa.float64(),
    "boolean": pa.bool_(),
    "datetime": pa.timestamp("ns"),
}
_TABLES = ("raw_stays", "raw_events")


class Frame(Source):
    """What `write_frame` left in a folder."""

    layout: str = "frame"
    bucket_bytes: ClassVar[int] = 1 << 62  # one bucket, as the frame fitted in memory

    def locate(self, data: Path) -> list[Path]:
        return [data / f"{name}.parquet" for name in _TABLES]

    def load(self, db: Database, staging: Staging, bucket: int) -> Notes:
        for name, file in zip(_TABLES, staging.files, strict=True):
            db.read_parquet(literal_path(file), hive_partitioning=False).to_view(name)
        return {}


def write_frame(frame: pd.DataFrame, spec: FeatureSpec, folder: Path) -> None:
    if frame.empty or frame["stay_id"].isna().any():
        raise InputError("The frame needs at least one row, and a stay_id on every row.")
    events = frame.reindex(columns=list(OF_EVENTS))
    statics = {c.variable for c in spec.statics} - {c.variable for c in spec.series}
    events["static"] = events["static"].astype("boolean").fillna(events["variable"].isin(statics))
    tables = (
        _typed(_stays(frame), {"stay_id": "string"} | OF_STAYS),
        _typed(events, OF_EVENTS).rename_columns({"variable": "name"}),
    )
    for table, file in zip(tables, Frame().locate(folder), strict=True):
        pq.write_table(table, file)


def _stays(frame: pd.DataFrame) -> pd.DataFrame:
    """One row for each stay, from facts that may stand on any of its rows."""
    facts = frame.reindex(columns=["stay_id", *OF_STAYS])
    # Eligibility goes by age, which may also come as an event.
    facts["age"] = facts["age"].fillna(frame["value"].where(frame["variable"] == "age"))
    by_stay = facts.groupby("stay_id")
    for column, counts in by_stay.nunique().items():
        if counts.max() > 1:
            raise InputError(
                f"Stay {counts.idxmax()!r} has several values of {column}. Give each stay one."
            )
    return by_stay.first().reset_index()


def _typed(frame: pd.DataFrame, kinds: dict[str, str]) -> pa.Table:
    """An absent column is all NaN, whatever its kind."""
    columns = {}
    for name, kind in kinds.items():
        try:
            columns[name] = (
                pa.array(frame[name], _TYPES[kind], from_pandas=True)
                if frame[name].notna().any()
                else pa.nulls(len(frame), _TYPES[kind])
            )
        except pa.ArrowException:
            raise InputError(f"The column {name} must hold values of type {kind}.") from None
    return pa.table(columns)
