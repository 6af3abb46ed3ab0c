"""`glassward ingest`."""

from pathlib import Path

from glassward import records
from glassward.cluster.choosing import is_embedded, workers_for
from glassward.output import claim, replacing
from glassward.sources.ingestion import ingest_files, is_small, locate
from glassward.sources.intake import Intake
from glassward.storage.mirror import fetched
from glassward.storage.places import destination, local_path, takes_urls
from glassward.study.loading import Overrides, StudyLike, load_study


@takes_urls
def ingest(
    study: StudyLike, data: str | Path, out: str | Path, overrides: Overrides = ()
) -> Intake:
    """Write the canonical `stays/` and `events/` of `data` to `out`, as Parquet."""
    source, data, out = load_study(study, overrides).source, local_path(data), destination(out)
    files = locate(source, data)
    with claim(out, "ingest"), replacing(out / "intake.json") as account:
        with workers_for(is_small(files) or is_embedded(), out) as workers:
            intake = ingest_files(source, data, files, account.parent, workers).intake
        for table in ("stays", "events", *source.extra_tables):
            with replacing(out / table) as draft:
                fetched(account.parent / table).rename(draft)
        records.save(account, intake)
    return intake
