"""One bucket of any source, as canonical stays and events."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path

import pyarrow as pa

from glassward import limits
from glassward.errors import InputError
from glassward.reading.faults import literal_path
from glassward.sources.base import EVENT_COLUMNS, STAY_COLUMNS, Source, Staging
from glassward.sources.database import Database, connect, quoted, run_sql
from glassward.sources.intake import Intake, Tally
from glassward.sources.mapping import Rule, rule_for
from glassward.storage.mirror import fetched


def part(folder: Path, table: str, bucket: int) -> Path:
    """The file that holds one bucket of a table."""
    return folder / table / f"part-{bucket:05d}.parquet"


@contextmanager
def in_stay_order(
    folder: Path, table: str, columns: Sequence[str]
) -> Iterator[pa.RecordBatchReader]:
    """All buckets of a table, streamed in the order of stay and hour."""
    with connect() as db:
        open_table(db, folder, table)
        rows = db.table(table).select(", ".join(map(quoted, columns)))
        yield rows.order("stay_id, hour").to_arrow_reader()


def open_table(db: Database, folder: Path, table: str) -> None:
    """Make all buckets of a table a view of that name."""
    files = [literal_path(path) for path in sorted(fetched(folder / table).iterdir())]
    db.read_parquet(files, hive_partitioning=False, union_by_name=True).to_view(table)


def write_part(db: Database, table: str, folder: Path, bucket: int) -> None:
    path = part(folder, table, bucket)
    path.parent.mkdir(parents=True, exist_ok=True)
    db.table(table).write_parquet(str(path))


def ingest_bucket(source: Source, staging: Staging, out: Path, bucket: int) -> Intake:
    with connect() as db:
        notes = source.load(db, staging, bucket)
        for table, columns in (("no_stays", STAY_COLUMNS), ("no_events", EVENT_COLUMNS)):
            db.execute(f"CREATE TABLE {table} ({', '.join(map(' '.join, columns.items()))})")
        run_sql(db, "canonical/stays")
        rules = _create_mapping(db, source)
        run_sql(db, "canonical/events", lookback=source.lookback_hours)
        for table in ("stays", "events", *source.extra_tables):
            write_part(db, table, out, bucket)
        fates = db.sql(
            "SELECT rule, fate, count(*), count(DISTINCT stay_id) FROM judged GROUP BY ALL"
        )
        tallies = [
            Tally(rules[rule].variable, rules[rule].name, rules[rule].unit, fate, rows, stays)
            for rule, fate, rows, stays in fates.fetchall()
        ]
        derived = db.sql(
            "SELECT variable, count(*), count(DISTINCT stay_id) FROM ratios GROUP BY 1"
        )
        tallies += [
            Tally(name, "computed", "", "kept", *sizes) for name, *sizes in derived.fetchall()
        ]
        [(stays,)] = db.sql("SELECT count(*) FROM stays").fetchall()
    converted = tuple((r.name, r.unit) for r in rules if (r.factor, r.shift) != (1, 0))
    return Intake(stays, tuple(tallies), notes, converted)


def _create_mapping(db: Database, source: Source) -> list[Rule]:
    pairs = db.sql("SELECT DISTINCT name, coalesce(unit, '') FROM offered WHERE name IS NOT NULL")
    found = sorted(pairs.limit(limits.VARIABLES + 1).fetchall())
    if len(found) > limits.VARIABLES:
        raise InputError(
            f"The events name more than {limits.VARIABLES:,} variables, which is the limit. "
            "Check that the study names the column of variable names, and not one of values or ids."
        )
    rules = [rule_for(name, unit, source.variables) for name, unit in found]
    run_sql(db, "canonical/mapping", rules=json.dumps([asdict(rule) for rule in rules]))
    return rules
