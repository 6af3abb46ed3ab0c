"""Each stay's label or onset, from whichever definition the study gives."""

import os
from pathlib import Path

import duckdb
import pyarrow as pa

from glassward.cohort.builtin import BUILTIN_OUTCOMES
from glassward.cohort.settings import OutcomeSettings
from glassward.errors import InputError, suggest
from glassward.reading.finding import require_table
from glassward.resources import SQL
from glassward.sources.base import Source
from glassward.sources.database import Database, quoted, run_sql
from glassward.sources.tables.labels import read_labels
from glassward.sources.tables.source import Tables


def label_files(outcome: OutcomeSettings, data: Path) -> list[Path]:
    """The files that the outcome reads besides the source's own."""
    return require_table(data, outcome.file) if outcome.file else []


def labels_from_files(outcome: OutcomeSettings, source: Source, data: Path) -> pa.Table | None:
    """The labels that come from a user's file, and not from the canonical tables."""
    own = source if isinstance(source, Tables) else Tables()
    if outcome.file:
        files = label_files(outcome, data)
    elif own is source and (outcome.column or outcome.onset_column):
        files = require_table(data, own.stays.file)
    else:
        return None
    return read_labels(
        files[0] if len(files) == 1 else Path(os.path.commonpath(files)),
        stay_id=own.stays.stay_id,
        label=outcome.column,
        onset=outcome.onset_column,
        date_order=own.date_order,
        decimal=own.decimal,
        encoding=own.encoding,
    )


def create_outcomes(db: Database, outcome: OutcomeSettings, labels: pa.Table | None) -> None:
    """Create `outcomes(stay_id, label, onset)`, a row per stay. A null label is not known."""
    if labels is None:
        _define(db, _query(db, outcome))
    else:
        db.from_arrow(labels).to_table("labels")
        run_sql(db, "outcomes/from_file")
        if db.execute("FROM defined WHERE undated").fetchone():
            raise InputError(
                "The onsets are dates, but the stays have no admission time to count from. "
                "Give the onsets as hours from ICU admission."
            )
    if repeated := db.execute(
        "FROM defined SELECT stay_id GROUP BY 1 HAVING count(*) > 1"
    ).fetchone():
        raise InputError(
            f"The outcome gives several rows for the stay {repeated[0]!r}. Return one row a stay, "
            "for instance with min(hour) AS onset and GROUP BY stay_id."
        )
    columns = {name.lower() for name in db.table("defined").columns}
    onset = "onset::DOUBLE" if "onset" in columns else "NULL::DOUBLE"
    label = "label::BOOLEAN" if "label" in columns else "onset IS NOT NULL"
    try:
        db.execute(
            f"""CREATE TABLE outcomes AS SELECT stay_id, {label} AS label, {onset} AS onset
            FROM (SELECT stay_id FROM stays) LEFT JOIN defined USING (stay_id)"""
        )
    except duckdb.Error as error:
        raise InputError(
            "The outcome must give `stay_id` with a yes/no `label` or an `onset` in hours from "
            f"ICU admission: {str(error).splitlines()[0]}"
        ) from None


def _query(db: Database, outcome: OutcomeSettings) -> str:
    if outcome.builtin:
        for column in set(BUILTIN_OUTCOMES[outcome.builtin].reads) - set(db.table("stays").columns):
            raise InputError(
                f"The outcome {outcome.builtin} needs the stays' `{column}`, which this data "
                "does not have. Choose another outcome."
            )
        db.execute("SET VARIABLE days = ?", [outcome.long_after])
        return (SQL / "outcomes" / f"{outcome.builtin}.sql").read_text(encoding="utf-8")
    if outcome.sql:
        return outcome.sql
    column, columns = outcome.column or outcome.onset_column or "", db.table("stays").columns
    if column.lower() not in columns:
        raise InputError(f"The stays have no column {column!r}. {suggest(column, columns)}")
    return (
        f"SELECT stay_id, {quoted(column)} AS {'label' if outcome.column else 'onset'} FROM stays"
    )


def _define(db: Database, query: str) -> None:
    # Study files get passed around, so their SQL may read the canonical tables and nothing else.
    db.execute("SET enable_external_access = false")
    try:
        statements = db.extract_statements(query)
        if [statement.type for statement in statements] != [duckdb.StatementType.SELECT]:
            raise InputError("outcome.sql must be a single SELECT on `stays` and `events`.")
        db.sql(query).to_table("defined")
    except duckdb.Error as error:
        raise InputError(f"outcome.sql failed: {str(error).split(chr(10) * 2)[0]}") from None
    if "stay_id" not in map(str.lower, db.table("defined").columns):
        raise InputError("outcome.sql must return `stay_id`, with `label` or `onset`.")
