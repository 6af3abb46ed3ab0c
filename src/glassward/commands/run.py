"""`glassward run`."""

from dataclasses import dataclass
from pathlib import Path

from glassward.cluster.choosing import cluster_for
from glassward.evaluation.results import Evaluation
from glassward.output import claim
from glassward.sources.ingestion import locate
from glassward.storage.places import destination, local_path, takes_urls
from glassward.study.loading import Overrides, StudyLike, load_study
from glassward.study.pipeline import carry_out
from glassward.study.resume import Run
from glassward.study.stages import evaluation


@dataclass(frozen=True)
class RunResult:
    folder: Path
    evaluation: Evaluation

    @property
    def report(self) -> Path:
        return self.folder / "report.html"


@takes_urls
def run(
    study: StudyLike, data: str | Path, out: str | Path, overrides: Overrides = ()
) -> RunResult:
    """Carry out a study on `data`, reusing whatever an earlier run into `out` already did.

    `study` is a built-in name, a YAML file or a dict. `overrides` are `"key=value"` texts or a
    dict, such as `{"split.test": 0}`.
    """
    settings, data, out = load_study(study, overrides), local_path(data), destination(out)
    files = locate(settings.source, data)
    with claim(out, "run"), cluster_for(out, brief=settings.preset == "quick") as cluster:
        work = Run(settings, data, out / "stages", cluster, memo={"files": files})
        carry_out(work, out)
        return RunResult(out, evaluation.result(work))
