"""How long each stay lasted, for a study whose outcome is its length."""

from pathlib import Path

from glassward.cohort.eligibility import create_eligibility, open_bucket
from glassward.cohort.outcome import create_outcomes
from glassward.cohort.settings import CohortSettings, OutcomeSettings
from glassward.parquet import Columns, to_columns
from glassward.sources.database import connect


def read_lengths(
    cohort: CohortSettings, outcome: OutcomeSettings, canonical: Path, bucket: int
) -> Columns:
    """One bucket's `stay_id`, in order, with `days` (NaN if it goes on) and `died_sooner`."""
    with connect() as db:
        open_bucket(db, canonical, bucket)
        create_eligibility(db, cohort)
        create_outcomes(db, outcome, None)
        found = db.sql(
            """SELECT stay_id, days::DOUBLE AS days, coalesce(died_sooner, false) AS died_sooner
            FROM defined ORDER BY stay_id"""
        )
        return to_columns(found.to_arrow_table())
