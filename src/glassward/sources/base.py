"""What a data layout must provide. Everything after `load` is shared by all layouts."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from pydantic import Field

from glassward.settings import Settings
from glassward.sources.database import Database

STAY_COLUMNS = {
    "stay_id": "VARCHAR",
    "patient_id": "VARCHAR",
    "admitted": "TIMESTAMP",  # orders a patient's stays; null where the source has no dates
    "first_hour": "INTEGER",  # the first hour on record, if later than hour 1
    "end_hour": "DOUBLE",  # ICU discharge; null if the stay goes on or its end is not recorded
    "recorded_until": "DOUBLE",  # how far the record reaches, if the stay has no end
    "age": "DOUBLE",
    "sex": "VARCHAR",  # 'female' or 'male'
    "ethnicity": "VARCHAR",
    "unit": "VARCHAR",
    "site": "VARCHAR",
    "period": "VARCHAR",
    "died": "BOOLEAN",  # in hospital; null if not known
    "death_hour": "DOUBLE",
}
"""The columns of `raw_stays`. Only `stay_id` is required, and further columns are kept."""

EVENT_COLUMNS = {
    "stay_id": "VARCHAR",
    "name": "VARCHAR",  # the vocabulary's name, or a local one
    "hour": "DOUBLE",  # when it happened, from ICU admission
    "known_hour": "DOUBLE",  # when it could first be seen, if later
    "value": "DOUBLE",
    "code": "VARCHAR",  # the text, where the value is not a number
    "unit": "VARCHAR",  # null if the row does not say
    "static": "BOOLEAN",  # true for a fact about the whole stay, known on admission
}
"""The columns of `raw_events`. `known_hour`, `code`, `unit` and `static` may be left out."""

Notes = dict[str, int]
"""Counts of what a source dropped or repaired, keyed by a phrase such as 'blank rows skipped'."""


class LocalVariable(Settings):
    variable: str = Field(description="Its name in the vocabulary, or a name of your own.")
    unit: str | None = Field(None, description="Its unit, unless the rows state one.")


@dataclass(frozen=True)
class Staging:
    """One reading of a data folder, cut into buckets that each hold whole patients."""

    data: Path
    files: tuple[Path, ...]
    folder: Path
    buckets: int


class Source(Settings, ABC):
    """A data layout: the `source` section of a study, and the code that reads it."""

    layout: str
    variables: dict[str, LocalVariable] = Field(
        default={}, description="Local names or codes, each with its variable and unit."
    )
    lookback_hours: float = Field(
        default=0, ge=0, le=24 * 365, description="Hours before ICU admission whose events count."
    )

    bucket_bytes: ClassVar[int] = 32 << 20
    """Bytes of raw files that make one bucket."""

    extra_tables: ClassVar[tuple[str, ...]] = ()
    """Further tables that `load` creates, which `ingest` writes beside the stays and events."""

    @property
    def most_own_variables(self) -> int | None:
        """How many variables from outside the vocabulary may predict, if the source limits it."""
        return None

    @property
    def hindsight(self) -> str:
        """A warning, if these settings let in what is not yet known at the prediction time."""
        return ""

    @abstractmethod
    def locate(self, data: Path) -> list[Path]:
        """Every file that will be read. Raises `InputError` if a required one is missing."""

    def locate_stays(self, data: Path, stays: Collection[str]) -> list[Path]:
        """The files that are needed to score these stays."""
        return self.locate(data)

    def staging_jobs(self, staging: Staging) -> Sequence[Callable[[], Notes]]:
        """Picklable jobs, run in parallel, that each stream raw tables into `staging.folder`."""
        return ()

    @abstractmethod
    def load(self, db: Database, staging: Staging, bucket: int) -> Notes:
        """Create `raw_stays` and `raw_events`, as tables or views, for one bucket."""
