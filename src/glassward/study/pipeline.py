"""The stages of a study, in order, and the copying of their results into the run folder."""

from pathlib import Path

from glassward.output import publish, replacing, write_records
from glassward.study.resume import Run, Timing
from glassward.study.stages.analyses import ANALYSES
from glassward.study.stages.attribution import ATTRIBUTION
from glassward.study.stages.binning import BINNING
from glassward.study.stages.cohort import COHORT
from glassward.study.stages.comparators import COMPARATORS
from glassward.study.stages.evaluation import EVALUATION
from glassward.study.stages.features import FEATURES
from glassward.study.stages.graph import GRAPH
from glassward.study.stages.ingest import INGEST
from glassward.study.stages.model import MODEL
from glassward.study.stages.networks import NETWORKS
from glassward.study.stages.portrait import PORTRAIT
from glassward.study.stages.record import RECORD
from glassward.study.stages.report import REPORT
from glassward.study.stages.rules import RULES
from glassward.study.stages.scoring import MODEL_STAGES, SCORING
from glassward.study.stages.teacher import TEACHER
from glassward.study.stages.transfer import TRANSFER

STAGES = (
    INGEST,
    COHORT,
    COMPARATORS,
    FEATURES,
    BINNING,
    GRAPH,
    NETWORKS,
    TEACHER,
    TRANSFER,
    *(stage for stage in MODEL_STAGES if stage is not TEACHER),
    SCORING,
    EVALUATION,
    ANALYSES,
    RULES,
    PORTRAIT,
    ATTRIBUTION,
    REPORT,
    MODEL,
)


def carry_out(run: Run, out: Path) -> None:
    for stage in STAGES:
        run.do(stage)
    # Only now, so that a run that fails leaves the last finished one's results as they were.
    for stage in STAGES:
        publish((run[stage] / "public").glob("*"), out)
    try:
        run.do(RECORD)
    finally:
        with replacing(out / "timings.csv") as draft:
            write_records(draft, Timing, run.timings)
    run.drop_unused()
