"""`glassward check`."""

from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from glassward.cluster.threads import Threads
from glassward.errors import InputError
from glassward.sources.ingestion import locate
from glassward.sources.intake import Intake
from glassward.storage.places import local_path, takes_urls
from glassward.study.loading import Overrides, StudyLike, load_study
from glassward.study.resume import Run
from glassward.study.schema import Study
from glassward.study.stages import cohort, features, ingest
from glassward.study.stages.cohort import COHORT, Cohort
from glassward.study.stages.comparators import COMPARATORS
from glassward.study.stages.features import FEATURES
from glassward.study.stages.ingest import INGEST


@dataclass(frozen=True)
class CheckResult:
    study: Study
    intake: Intake
    cohort: Cohort
    clipped: dict[str, int]
    shortage: str | None
    """Why the cohort, though read correctly, is too small for `run`."""


@takes_urls
def check(study: StudyLike, data: str | Path, overrides: Overrides = ()) -> CheckResult:
    """Read `data` as a run would, and train nothing. Faults and leaks raise `InputError`."""
    settings, data = load_study(study, overrides), local_path(data)
    files = locate(settings.source, data)
    with TemporaryDirectory(prefix="glassward-check-") as name:
        # Nothing is kept, so the data needs no fingerprint.
        run = Run(settings, data, Path(name), Threads(), memo={"files": files, "fingerprint": ""})
        run.do(INGEST)
        run.do(COHORT)
        found, shortage, clipped = cohort.result(run), features.shortage(run), {}
        if not found.flow.cohort.stays:
            raise InputError(shortage)
        if not shortage:
            run.do(COMPARATORS)
            run.do(FEATURES)
            clipped = features.result(run).clipped
        return CheckResult(settings, ingest.result(run).intake, found, clipped, shortage)
