"""The `model/` folder: every model's files, the fitted features and the thresholds."""

import shutil
from pathlib import Path

from glassward import records
from glassward.explaining.definitions import Definition, definitions
from glassward.hashing import hash_file
from glassward.models.folder import FORMAT, MANIFEST, PRIOR, Entry, Manifest, ModelFolder
from glassward.output import write_records
from glassward.study.cases import write_cases
from glassward.study.fitted import SAVED
from glassward.study.resume import Run, Stage
from glassward.study.stages import cohort, evaluation, report, scoring
from glassward.study.stages.graph import GRAPH
from glassward.study.stages.report import REPORT

_FOR_NEW_DATA = (
    "format",
    "name",
    "seed",
    "source",
    "cohort",
    "outcome",
    "alert",
    "graph",
    "evaluation",
)


def _work(run: Run, out: Path) -> None:
    folder, judged, found = out / "public" / "model", evaluation.result(run), cohort.result(run)
    assert found.spec and found.population
    entries = {}
    for fit, _ in scoring.fits(run):
        threshold, importance = judged.thresholds[fit.name], judged.importance[fit.name]
        entries[fit.name] = Entry(fit.kind, fit.stem, threshold, importance, fit.rival)
    for stage in {stage for _, stage in scoring.fits(run)}:
        shutil.copytree(stage / SAVED, folder, dirs_exist_ok=True)
    shutil.copyfile(run[GRAPH] / PRIOR, folder / PRIOR)
    files = {path.name: hash_file(path) for path in sorted(folder.iterdir())}
    study, at = run.study.section(*_FOR_NEW_DATA), judged.net_benefit_at
    manifest = Manifest(FORMAT, study, found.spec, found.population, at, entries, files)
    records.save(folder / MANIFEST, manifest)
    _document(run, ModelFolder(folder, manifest))


def _document(run: Run, folder: ModelFolder) -> None:
    """What someone who installs the model needs beside it."""
    from glassward.report.page import write_model_card

    spec, entries = folder.manifest.spec, folder.manifest.models
    write_records(folder.path / "features.csv", Definition, definitions(spec))
    models = {name: folder.load(name) for name, entry in entries.items() if not entry.rival}
    write_cases(run.study, spec, models, folder.path)
    write_model_card(report.findings(run), folder.path / "model-card.html")


MODEL = Stage("model", _work, (REPORT,), (), ("study/cases.py", "study/eligible.py"))
