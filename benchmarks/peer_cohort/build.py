"""PyHealth's side of the cohort benchmark. It runs in PyHealth's own environment.

python build.py DATA OUT, where OUT holds `items.json`.
"""

import json
import os
import sys
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any, ClassVar

import narwhals as nw
import numpy as np
import polars as pl
from pyhealth.data import Patient
from pyhealth.datasets import MIMIC4EHRDataset
from pyhealth.tasks import BaseTask

HOURS = 48
LOOKBACK = timedelta(hours=24)
TABLES = ["chartevents", "labevents"]

Items = dict[str, tuple[int, float, float]]
"""Each item id's column, and its lowest and highest valid value."""


class ChosenItems(MIMIC4EHRDataset):
    """Drops other items as it reads, which spares PyHealth from sorting and caching them."""

    def __init__(self, items: Items, **options: Any) -> None:
        self.items = items
        super().__init__(**options)

    def preprocess_chartevents(self, rows: nw.LazyFrame) -> nw.LazyFrame:
        return rows.filter(nw.col("itemid").is_in(list(self.items)))

    preprocess_labevents = preprocess_chartevents


class Mortality(BaseTask):
    """Death in hospital, for adults who are alive and in the ICU at hour 48."""

    task_name = "mortality"
    input_schema: ClassVar = {"hours": "tensor"}
    output_schema: ClassVar = {"died": "binary"}

    def __init__(self, items: Items) -> None:
        self.items = items
        self.columns = 1 + max(column for column, _, _ in items.values())

    def __call__(self, patient: Patient) -> list[dict[str, Any]]:
        [person] = patient.get_events("patients")
        admissions = {each.hadm_id: each for each in patient.get_events("admissions")}
        samples = []
        for stay in patient.get_events("icustays"):
            admission, end = admissions[stay.hadm_id], stay.timestamp + timedelta(hours=HOURS)
            age = int(person.anchor_age) + admission.timestamp.year - int(person.anchor_year)
            dead = admission.deathtime and datetime.fromisoformat(admission.deathtime) <= end
            if age >= 18 and not dead and datetime.fromisoformat(stay.outtime) >= end:
                samples.append(
                    {
                        "patient_id": patient.patient_id,
                        "stay_id": stay.stay_id,
                        "hours": self.grid(patient, stay.timestamp, end),
                        "died": int(admission.hospital_expire_flag),
                    }
                )
        return samples

    def grid(self, patient: Patient, start: datetime, end: datetime) -> np.ndarray:
        """The latest valid value that was stored in each hour, or NaN."""
        instants: dict[tuple[datetime, datetime, int], list[float]] = {}
        for table in TABLES:
            events = patient.get_events(table, start - LOOKBACK, end, return_df=True)
            columns = pl.col("timestamp", *(f"{table}/{n}" for n in ("storetime", "itemid")))
            for taken, stored, item, value in events.select(
                columns, pl.col(f"{table}/valuenum").cast(pl.Float64)
            ).iter_rows():
                column, low, high = self.items[item]
                known = max(taken, datetime.fromisoformat(stored)) if stored else taken
                if known <= end and value is not None and low <= value <= high:
                    instants.setdefault((taken, known, column), []).append(value)
        grid = np.full((HOURS, self.columns), np.nan, np.float32)
        for (_, known, column), values in sorted(instants.items()):
            hour = max(-((start - known) // timedelta(hours=1)), 1)
            grid[hour - 1, column] = (min(values) + max(values)) / 2
        return grid


def main(data: Path, out: Path) -> None:
    items = json.loads((out / "items.json").read_bytes())
    dataset = ChosenItems(
        items,
        root=str(data),
        tables=TABLES,
        config_path=str(Path(__file__).with_name("tables.yaml")),
        cache_dir=str(out / "cache"),
        num_workers=os.process_cpu_count(),
    )
    # Each further worker here would import PyHealth twice more, which takes longer than it saves.
    samples = list(dataset.set_task(Mortality(items), num_workers=1))
    names = ("stay_id", "hours", "died")
    np.savez(out / "samples.npz", **{n: np.stack([each[n] for each in samples]) for n in names})


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
