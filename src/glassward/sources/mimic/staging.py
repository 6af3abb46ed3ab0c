"""Streaming one raw table into Parquet files whose rows are sorted into buckets of patients.

Each file holds a run of the table's rows, ordered by bucket, so that a bucket's task reads only
its own row groups. One file is open at a time, however many buckets there are.
"""

import json
import shutil
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.compute as pc

from glassward.errors import InputError
from glassward.reading.faults import literal_path
from glassward.reading.finding import find_table
from glassward.reading.table import Table, open_table
from glassward.sources.base import Notes, Staging
from glassward.sources.database import Database, connect
from glassward.sources.mimic import items
from glassward.sources.mimic.batches import read_batches
from glassward.sources.mimic.tables import RawTable, typed

_RUN_ROWS = 500_000
_GROUP_ROWS = 16_384
_MEMORY_MB = 512


@dataclass(frozen=True)
class Staged:
    present: bool
    rows: int
    """In the raw table, whether they were kept or not."""
    extra_items: list[tuple[int, str]]


def stage_table(staging: Staging, raw: RawTable, folders: tuple[str, ...], extras: bool) -> Notes:
    """`folders` hold the lists of items. An absent table is staged as an empty one."""
    folder = staging.folder / raw.name
    shutil.rmtree(folder, ignore_errors=True)  # a task may be run again
    folder.mkdir()
    wanted = items.item_ids(folders, "items", raw.kind)
    wanted |= items.item_ids(folders, "concepts", raw.kind)
    labels = items.extra_items(staging.data, raw.kind) if extras and _has_extras(raw) else {}
    others = sorted((itemid, label) for itemid, label in labels.items() if itemid not in wanted)
    files = find_table(staging.data, raw.name)
    table = open_table(files, "subject_id", "utf-8") if files else None
    columns = _find_columns(table, raw) if table else {}
    notes = {
        f"column {name} is absent from {raw.name}": 1
        for name, _, _ in raw.columns()
        if table and name not in columns
    }
    if not extras:
        columns.pop("valueuom", None)
    counts: Counter[str] = Counter()
    with connect(memory_mb=_MEMORY_MB) as db:
        _write_run(db, raw, None, staging.buckets, folder / "0.parquet")
        if table:
            runs = _runs(read_batches(table, columns), wanted | set(labels), raw.drugs, counts)
            try:
                for number, run in enumerate(runs, 1):
                    run.validate(full=True)
                    _write_run(db, raw, run, staging.buckets, folder / f"{number}.parquet")
            except (duckdb.ConversionException, pa.ArrowInvalid) as error:
                reason = str(error).splitlines()[0].removeprefix("Conversion Error: ")
                raise InputError(
                    f"{table.path} holds a value that cannot be read: {reason}. "
                    "Use the file as it was downloaded."
                ) from None
            _check_keys(db, raw, table, folder)
    staged = Staged(bool(table), counts["read"], others)
    (folder / "staged.json").write_text(json.dumps(asdict(staged)), encoding="utf-8")
    if not staged.rows:
        notes[f"table {raw.name} is {'empty' if table else 'absent'}"] = 1
    return notes | {f"rows of {raw.name} with unused items skipped": counts["skipped"]}


def load_table(db: Database, staging: Staging, raw: RawTable, bucket: int) -> Staged:
    """Create a table of one bucket's rows, and the view `all_<name>` of every bucket's."""
    folder = staging.folder / raw.name
    _every_run(db, folder).create_view(f"all_{raw.name}")
    db.execute(f"CREATE TABLE {raw.name} AS FROM all_{raw.name} WHERE bucket = {bucket}")
    return Staged(**json.loads((folder / "staged.json").read_text(encoding="utf-8")))


def _has_extras(raw: RawTable) -> bool:
    return raw.kind in items.DICTIONARIES


def _every_run(db: Database, folder: Path) -> duckdb.DuckDBPyRelation:
    return db.read_parquet(f"{literal_path(folder)}/*.parquet", hive_partitioning=False)


def _find_columns(table: Table, raw: RawTable) -> dict[str, str]:
    fix = "Check that the study's source.layout names the release that is in this folder."
    return {
        name: found
        for name, _, needed in raw.columns()
        if (found := table.require(name, fix) if needed else table.find(name))
    }


def _runs(
    batches: Iterator[pa.RecordBatch], itemids: set[int], drugs: str, counts: Counter[str]
) -> Iterator[pa.Table]:
    """The rows that are needed, in tables of bounded size."""
    wanted = pa.array(sorted(itemids), pa.int64())
    run: list[pa.RecordBatch] = []
    for batch in batches:
        kept = batch
        if "itemid" in batch.column_names:
            kept = batch.filter(pc.is_in(batch["itemid"].cast(pa.int64()), wanted))
        elif "drug" in batch.column_names:
            names = pc.ascii_lower(batch["drug"].cast(pa.string()))
            kept = batch.filter(
                pc.match_substring_regex(names, drugs or items.antibiotic_pattern())
            )
        counts.update(read=len(batch), skipped=len(batch) - len(kept))
        # The parts of a Parquet table may differ in their types.
        if run and (sum(map(len, run)) >= _RUN_ROWS or kept.schema != run[0].schema):
            yield pa.Table.from_batches(run)
            run = []
        run.append(kept)
    if run:
        yield pa.Table.from_batches(run)


def _write_run(db: Database, raw: RawTable, run: pa.Table | None, buckets: int, to: Path) -> None:
    """With no run, an empty file that has the columns."""
    rows = db.sql("SELECT 1 WHERE false") if run is None else db.from_arrow(run.combine_chunks())
    cells = {
        name: f"nullif({name}, '')" if str(kind) == "VARCHAR" else name
        for name, kind in zip(rows.columns, rows.types, strict=True)
    }
    rows = rows.select(", ".join(typed(cells.get(n, "NULL"), a) for n, a, _ in raw.columns()))
    rows = rows.select(f"(hash(subject_id) % {buckets})::INTEGER AS bucket, *")
    rows.order("bucket").write_parquet(str(to), row_group_size=_GROUP_ROWS)


def _check_keys(db: Database, raw: RawTable, table: Table, folder: Path) -> None:
    if raw.key is None:
        return
    rows = _every_run(db, folder)
    names = {alias: name for name, alias, _ in raw.columns()}
    for alias in sorted({raw.key, "subject_id", "intime"} & set(names)):
        if rows.filter(f"{alias} IS NULL").limit(1).fetchall():
            raise table.fault([names[alias]], None, "it is empty. Fill it in, or remove the row.")
    repeated = rows.aggregate(f"{raw.key}, count(*) AS n", raw.key).filter("n > 1").order(raw.key)
    for value, _ in repeated.limit(1).fetchall():
        problem = f"{names[raw.key]} {value} is on more than one row. Keep one of them."
        raise table.fault([names[raw.key]], str(value), problem, nth=2)
