"""`glassward explain`."""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict
from pathlib import Path

from glassward.errors import InputError
from glassward.explaining.pairs import PatientGraph, PatientGraphs
from glassward.explaining.patient import Explainer, Explanation
from glassward.features.batch import Batch
from glassward.models.interaction.terms import Pairwise
from glassward.output import replacing
from glassward.storage.places import destination, takes_urls
from glassward.study.loading import StudyLike
from glassward.study.request import Request


@takes_urls
def explain(
    run: str | Path,
    data: str | Path,
    stay: str | int,
    out: str | Path | None = None,
    hour: int | None = None,
    model: str = "student",
    study: StudyLike | None = None,
) -> Explanation:
    """Explain one stay's risk, at `hour` or else at its last prediction.

    `out` gets the patient's page if it ends in `.html`, or the same as data if in `.json`.
    """
    path = None if out is None else destination(out)
    if path and (path.suffix.lower() not in (".html", ".json") or path.is_dir()):
        raise InputError(f"--out must be a file ending in .html or .json, not {path}.")
    request = Request.of(run, data, model, study)
    if path and request.folder.owns(path):
        raise InputError(f"--out would overwrite {path}, which is part of the run.")
    [(found, batch)] = _answers(request, {str(stay)}, hour)
    if path is None:
        return found
    if path.suffix.lower() == ".json":
        text = json.dumps({"model": model} | asdict(found), indent=1, ensure_ascii=False)
    else:
        from glassward.report.patient import patient_page

        text = patient_page(found, batch, request.folder.graph(), request.study, model)
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8")
    return found


@takes_urls
def explain_stays(
    run: str | Path,
    data: str | Path,
    stays: Iterable[str | int] | None = None,
    hour: int | None = None,
    model: str = "student",
    study: StudyLike | None = None,
) -> dict[str, Explanation]:
    """Explanations by stay id: of the given stays, or of all that are scored at that hour."""
    answers = _answers(Request.of(run, data, model, study), _wanted(stays), hour)
    return dict(sorted((found.stay_id, found) for found, _ in answers))


@takes_urls
def explain_pairs(
    run: str | Path,
    data: str | Path,
    stays: Iterable[str | int] | None = None,
    hour: int | None = None,
    model: str = "interaction",
    study: StudyLike | None = None,
) -> Mapping[str, PatientGraph]:
    """Patients' graphs by stay id. The data is read once; a graph is computed when asked for."""
    request = Request.of(run, data, model, study)
    loaded = request.folder.load(model)
    if not (isinstance(loaded, Pairwise) and loaded.adds_up):
        raise InputError(f"The model {model!r} has no terms for pairs. Use explain_stays.")
    return PatientGraphs(loaded, (batch for batch, _ in request.rows(_wanted(stays), hour)))


def _wanted(stays: Iterable[str | int] | None) -> set[str] | None:
    return None if stays is None else {stays} if isinstance(stays, str) else set(map(str, stays))


def _answers(
    request: Request, wanted: set[str] | None, hour: int | None
) -> Iterator[tuple[Explanation, Batch]]:
    folder, model = request.folder, request.model
    threshold, spec = folder.entry(model).threshold, folder.manifest.spec
    explainer = Explainer(folder.load(model), threshold, spec, folder.graph())
    for chosen, first in request.rows(wanted, hour):
        since = first if request.study.cohort.hourly else [1] * len(first)
        for row, found in enumerate(explainer.explain(chosen, since)):
            yield found, chosen.take([row])
