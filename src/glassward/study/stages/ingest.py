"""Raw tables to canonical stays and events."""

from pathlib import Path

from glassward import records
from glassward.sources import ingestion
from glassward.sources.ingestion import Ingested
from glassward.study.resume import Run, Stage

INGESTED = "ingested.json"


def files(run: Run) -> list[Path]:
    if "files" not in run.memo:
        run.memo["files"] = ingestion.locate(run.study.source, run.data)
    return run.memo["files"]


def fingerprint(run: Run) -> str:
    if "fingerprint" not in run.memo:
        run.memo["fingerprint"] = ingestion.fingerprint(files(run))
    return run.memo["fingerprint"]


def result(run: Run) -> Ingested:
    return records.load(run[INGEST] / INGESTED, Ingested)


def _work(run: Run, out: Path) -> None:
    ingested = ingestion.ingest_files(run.study.source, run.data, files(run), out, run.workers)
    records.save(out / INGESTED, ingested)


INGEST = Stage("ingest", _work, (), ("source",), ("sources", "reading", "sql"), fingerprint)
