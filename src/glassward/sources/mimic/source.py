"""The two releases. Their predictors come from the same SQL, in `sql/mimic/`."""

import json
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import ClassVar, Literal

from pydantic import Field

from glassward import limits
from glassward.reading.finding import find_table, require_table
from glassward.sources.base import Notes, Source, Staging
from glassward.sources.database import Database, run_sql
from glassward.sources.mimic.items import DICTIONARIES, antibiotic_pattern, drug_classes, item_rows
from glassward.sources.mimic.staging import Staged, load_table, stage_table
from glassward.sources.mimic.tables import (
    DIAGNOSES_III,
    DIAGNOSES_IV,
    MIMIC_III,
    MIMIC_IV,
    RawTable,
)
from glassward.sources.vocabulary import vocabulary

_PREDICTORS = (
    "measurements",
    "inputs",
    "hours",
    "administrative",
    "diagnoses",
    "medications",
    "gcs",
    "ventilation",
    "treatments",
    "vasopressors",
    "fluids",
    "scores",
    "events",
)
_SEPSIS = ("ventilation", "sofa_inputs", "sofa", "suspicion_of_infection", "sepsis3")


class Mimic(Source):
    extra_items: int = Field(
        default=0,
        ge=0,
        le=limits.VARIABLES,
        description="How many other chart, lab and input items to add: those recorded in the most "
        "training stays.",
    )

    administrative: bool = Field(
        default=False, description="Whether insurance, marital status and ethnicity predict."
    )
    diagnoses: bool = Field(
        default=False, description="Whether the ICD chapters of earlier admissions predict."
    )
    present_codes: bool = Field(
        default=False,
        description="Whether `diagnoses` includes the present admission's, which leak the outcome.",
    )
    medications: bool = Field(
        default=False, description="Whether the drug classes of the first two days predict."
    )

    usual_tables: ClassVar[tuple[RawTable, ...]]
    """The largest come first, so that they are started first."""
    diagnoses_table: ClassVar[RawTable]
    item_folders: ClassVar[tuple[str, ...]]

    @property
    def tables(self) -> list[RawTable]:
        tables = {table.name: table for table in self.usual_tables}
        if self.administrative:
            optional = f"{tables['admissions'].optional} insurance marital_status"
            tables["admissions"] = replace(tables["admissions"], optional=optional)
        if self.medications:
            drugs = "|".join(each["pattern"] for each in drug_classes())
            tables["prescriptions"] = replace(tables["prescriptions"], drugs=drugs)
        return [*tables.values(), *[self.diagnoses_table] * self.diagnoses]

    @property
    def hindsight(self) -> str:
        return (
            "The models read the present admission's ICD codes, which are assigned after discharge "
            "and give the outcome away. They cannot be used at the prediction time, and these "
            "results overstate what could be known then."
        ) * (self.diagnoses and self.present_codes)

    @property
    def most_own_variables(self) -> int:
        return self.extra_items

    def locate(self, data: Path) -> list[Path]:
        required = [table.name for table in reversed(self.tables) if table.required]
        required += sorted(set(DICTIONARIES.values())) if self.extra_items else []
        files = [file for name in required for file in require_table(data, name)]
        optional = [table.name for table in self.tables if not table.required]
        return files + [file for name in optional for file in find_table(data, name)]

    def staging_jobs(self, staging: Staging) -> Sequence[Callable[[], Notes]]:
        return [
            partial(stage_table, staging, table, self.item_folders, self.extra_items > 0)
            for table in self.tables
        ]

    def load(self, db: Database, staging: Staging, bucket: int) -> Notes:
        staged = {table: load_table(db, staging, table, bucket) for table in self.tables}
        self._create_lists(db, staged)
        shared = ("mimic/stays", "mimic/antibiotics", "scores/sofa", "scores/qsofa")
        for step in (f"{self.layout}/tables", *shared):
            run_sql(db, step)
        has_inputs = any(s.present for table, s in staged.items() if table.kind == "inputevents")
        # Without its table, a count of 0 would claim that there was nothing.
        filled = {table.name for table, each in staged.items() if each.rows}
        wanted = {
            "administrative": self.administrative,
            "diagnoses": self.diagnoses and "diagnoses_icd" in filled,
            "medications": self.medications and "prescriptions" in filled,
        }
        for step in (step for step in _PREDICTORS if wanted.get(step, True)):
            run_sql(
                db,
                f"mimic/{step}",
                chapters=json.dumps(item_rows(("mimic",), "icd_chapters")),
                present=self.present_codes,
                classes=json.dumps(drug_classes()),
                antibiotics=antibiotic_pattern(),
                lookback=self.lookback_hours,
                most_hours=limits.STAY_HOURS,
                has_inputs=has_inputs,
            )
        self._label(db, [table.name for table in self.usual_tables if table.name not in filled])
        return dict(db.table("dropped").fetchall())

    def _label(self, db: Database, empty: list[str]) -> None:
        """Add the release's own outcomes to `raw_stays`, given the tables that have no rows."""

    def _create_lists(self, db: Database, staged: dict[RawTable, Staged]) -> None:
        extras = {(t.kind, *item) for t, each in staged.items() for item in each.extra_items}
        lists = {
            "items": item_rows(self.item_folders, "items"),
            "concepts": item_rows(self.item_folders, "concepts"),
            "support": item_rows(("mimic",), "respiratory_support"),
            "extras": [{"table": t, "itemid": i, "label": label} for t, i, label in extras],
            "ranges": [
                {"variable": name, "low": each.valid[0], "high": each.valid[1]}
                for name, each in vocabulary().items()
                if each.valid
            ],
        }
        run_sql(db, "mimic/lists", **{name: json.dumps(rows) for name, rows in lists.items()})


class MimicIV(Mimic):
    layout: Literal["mimic-iv"] = "mimic-iv"
    sepsis_onset: Literal["suspicion", "earlier", "later"] = Field(
        default="suspicion",
        description="Sepsis-3 onset: the suspicion time, or the earlier or later of that and the "
        "SOFA time.",
    )

    usual_tables = MIMIC_IV
    diagnoses_table = DIAGNOSES_IV
    item_folders = ("mimic-iv",)
    extra_tables = ("sofa", "suspicion_of_infection", "sepsis3")

    def _label(self, db: Database, empty: list[str]) -> None:
        lacking = [name for name in empty if name not in ("admissions", "patients")]
        for step in _SEPSIS:
            run_sql(db, f"mimic-iv/{step}", onset=self.sepsis_onset, lacking=", ".join(lacking))


class MimicIII(Mimic):
    layout: Literal["mimic-iii"] = "mimic-iii"

    usual_tables = MIMIC_III
    diagnoses_table = DIAGNOSES_III
    item_folders = ("mimic-iv", "mimic-iii")  # MetaVision and the laboratory kept their item ids
