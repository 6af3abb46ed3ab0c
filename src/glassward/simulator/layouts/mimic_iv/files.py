"""Writes the tables, a few patients at a time."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from gzip import GzipFile
from pathlib import Path

import numpy as np
import pyarrow as pa

from glassward.simulator.cohort import Batch
from glassward.simulator.layouts.mimic_iv import bedside, infection, treatments
from glassward.simulator.layouts.mimic_iv.catalogue import chart_catalogue, lab_catalogue
from glassward.simulator.layouts.mimic_iv.clutter import chart_clutter, lab_clutter
from glassward.simulator.layouts.mimic_iv.diagnoses import diagnoses
from glassward.simulator.layouts.mimic_iv.group import Group, split
from glassward.simulator.layouts.mimic_iv.laboratory import laboratory
from glassward.simulator.layouts.mimic_iv.people import people
from glassward.simulator.layouts.mimic_iv.rows import Rows, in_order, rows
from glassward.simulator.layouts.mimic_iv.schema import COLUMNS, ITEMS, LAB_ITEMS, Item
from glassward.simulator.layouts.mimic_iv.traps import care_decisions

CLINICAL = (
    people,
    diagnoses,
    bedside.vital_signs,
    bedside.consciousness,
    bedside.breathing,
    bedside.urine,
    laboratory,
    treatments.infusions,
    treatments.ventilation,
    infection.sepsis_care,
    infection.other_care,
    care_decisions,
)


def write_mimic_iv(batches: Iterable[Batch], out: Path, clutter: float = 1) -> None:
    with ExitStack() as stack:
        files = {table: stack.enter_context(_begin(out, table)) for table in COLUMNS}
        for part in _dictionaries():
            files[part.table].write(in_order([part]))
        for batch in batches:
            for group in split(batch):
                parts = [part for part in _all_rows(group, clutter) if len(part.stay)]
                for table in {part.table for part in parts}:
                    files[table].write(in_order([part for part in parts if part.table == table]))


def _begin(out: Path, table: str) -> GzipFile:
    path = out / f"{table}.csv.gz"
    path.parent.mkdir(exist_ok=True)
    file = GzipFile(path, "wb", compresslevel=1, mtime=0)
    file.write(f"{','.join(COLUMNS[table])}\n".encode())
    return file


def _all_rows(group: Group, clutter: float) -> Iterator[Rows]:
    for make in CLINICAL:
        yield from make(group)
    yield from chart_clutter(group, clutter)
    yield from lab_clutter(group, clutter)


def _dictionaries() -> Iterator[Rows]:
    for table, items in (
        ("icu/d_items", [*ITEMS.values(), *chart_catalogue().items]),
        ("hosp/d_labitems", [*LAB_ITEMS.values(), *lab_catalogue().items]),
    ):
        entry = dict(zip(Item._fields, map(pa.array, zip(*items, strict=True)), strict=True))
        place = np.arange(len(items))
        yield rows(
            table,
            place,
            place,
            itemid=entry["itemid"],
            label=entry["label"],
            abbreviation=entry["label"],
            linksto=entry["table"],
            category=entry["category"],
            unitname=entry["unit"],
            param_type=entry["kind"],
            fluid="Blood",
        )
