"""`glassward attribute`."""

import shutil
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from importlib.metadata import version
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd
from pydantic import ValidationError

from glassward.attribution import foreign
from glassward.attribution.audit import audit
from glassward.attribution.background import Background, Edges, gather, listed
from glassward.attribution.preparing import Prepared, describe_inputs, graph_of, prepare
from glassward.attribution.results import Audit, Score
from glassward.attribution.screening import Target, target_of
from glassward.attribution.settings import TableSettings
from glassward.attribution.sheet import Sheet, frame_sheet, read_sheet
from glassward.attribution.simulation import Model
from glassward.cluster.choosing import cluster_for
from glassward.cluster.workers import Cluster
from glassward.errors import InputError, suggest
from glassward.models.search import Trial
from glassward.output import claim, publish, workshop, write_records
from glassward.progress import console
from glassward.reading.cells import DecimalMark
from glassward.storage.places import destination, local_path, takes_urls


@dataclass(frozen=True)
class Audited:
    """The model whose outputs are attributed, and what can be said of it."""

    name: str
    model: Model
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    scores: list[Score] = field(default_factory=list)
    trials: list[Trial] = field(default_factory=list)
    chosen: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class AttributionResult:
    folder: Path
    output: str
    """What the effects are effects on."""
    audit: Audit
    scores: list[Score]
    left_out: dict[str, str]
    notes: list[str]
    warnings: list[str]

    @property
    def report(self) -> Path:
        return self.folder / "report.html"


@takes_urls
def attribute(
    table: str | PathLike[str] | pd.DataFrame,
    target: str,
    out: str | Path,
    model: Any = None,
    *,
    drop: Iterable[str] = (),
    categorical: Iterable[str] = (),
    tiers: Iterable[str | Iterable[str]] = (),
    required: Edges = (),
    forbidden: Edges = (),
    graph: str | PathLike[str] | Edges | None = None,
    expected: Mapping[str, str | int] | Iterable[str] = (),
    positive: str | None = None,
    decimal: DecimalMark | None = None,
    encoding: str | None = None,
    overrides: Mapping[str, Any] | Iterable[str] = (),
) -> AttributionResult:
    """What an intervention on each input of `table` would do to a model's output.

    `model` is a fitted scikit-learn, XGBoost or torch model, an XGBoost file, or a function of a
    data frame. Without one, a small network is trained. `tiers` run from causes to effects, edges
    are `(cause, effect)`, and `expected` maps inputs to `"+"` or `"-"`. `overrides` change
    settings, as in `{"replicates": 200}`.
    """
    settings, out = _settings(overrides), destination(out)
    sheet = _read(table, target, decimal, encoding)
    sheet = sheet.with_categories(listed(sheet, categorical, "--categorical"))
    outcome = target_of(sheet, sheet.require(target, "--target"), positive)
    dropped = listed(sheet, drop, "--drop")
    given = local_path(graph) if isinstance(graph, str | PathLike) else graph
    background = gather(sheet, tiers, required, forbidden, given, expected)
    if isinstance(model, str | PathLike):
        model = foreign.load_booster(local_path(model))
    features = None if model is None else foreign.features_of(model, sheet, outcome.name, dropped)
    sheet = sheet.with_categories(foreign.coded_columns(model, features or ()))
    read = [feature.column for feature in features] if features else None
    prepared = prepare(sheet, outcome, dropped, read, settings)
    audited = None
    if features:
        own = foreign.Foreign(model, features, prepared.sheet, prepared.inputs, outcome).settled()
        audited = Audited(f"the given {type(model).__name__}", own, own.notes)

    with claim(out, "attribute"), cluster_for(out) as cluster, workshop(out) as drafts:
        console.print("graph ...", style="bold")
        arcs, prior = graph_of(prepared, background, settings.alpha)
        audited = audited or _trained(prepared, outcome, settings, cluster)
        console.print("effects and refutations ...", style="bold")
        found = audit(
            prepared.columns,
            audited.model,
            arcs,
            prior=prior,
            expected=background.expected,
            settings=settings,
            seed=settings.seed,
            spread=cluster.trials,
        )
        notes = prepared.notes + audited.notes + _unused(background, prepared)
        warnings = prepared.warnings + audited.warnings
        result = AttributionResult(
            out, outcome.output, found, audited.scores, prepared.left_out, notes, warnings
        )
        console.print("report ...", style="bold")
        _write(result, audited, prepared, settings, background.graph is None, drafts)
        shutil.rmtree(out / "figures", ignore_errors=True)
        (out / "metrics.csv").unlink(missing_ok=True)  # an earlier run's
        publish(drafts.iterdir(), out)
        _record(result, audited, outcome, settings, sorted(drafts.iterdir()))
    return result


def _settings(overrides: Mapping[str, Any] | Iterable[str]) -> TableSettings:
    if not isinstance(overrides, Mapping):
        texts = [overrides] if isinstance(overrides, str) else overrides
        overrides = dict(text.partition("=")[::2] for text in texts)
    try:
        return TableSettings.model_validate(dict(overrides))
    except ValidationError as error:
        first = error.errors()[0]
        key, fault = str(first["loc"][0]), f"got {first['input']!r}. {first['msg']}."
        if first["type"] == "extra_forbidden":
            fault = f"there is no such key. {suggest(key, TableSettings.model_fields)}"
        raise InputError(f"--set {key}: {fault}") from None


def _read(table: Any, target: str, decimal: DecimalMark | None, encoding: str | None) -> Sheet:
    if isinstance(table, pd.DataFrame):
        return frame_sheet(table)
    if not isinstance(table, str | PathLike):
        raise InputError(f"The table is a {type(table).__name__}. Give a file or a data frame.")
    try:
        b"?".decode(encoding or "utf-8", errors="replace")
    except LookupError:
        raise InputError(f"--encoding: {encoding!r} is not one. Try such as cp1251.") from None
    return read_sheet(local_path(table), target, decimal, encoding)


def _trained(
    prepared: Prepared, target: Target, settings: TableSettings, cluster: Cluster
) -> Audited:
    from glassward.attribution.network import doubts, train

    console.print("network and baselines ...", style="bold")
    values, binary = target.values(prepared.sheet), target.event is not None
    done = train(prepared.columns, values, binary, settings.folds, settings.seed, cluster.trials)
    warnings = doubts(done.scores, settings.folds)
    return Audited(
        "a small network", done.network, [], warnings, done.scores, done.trials, done.chosen
    )


def _unused(background: Background, prepared: Prepared) -> list[str]:
    names = ", ".join(sorted(background.named - set(prepared.inputs)))
    return [f"Edges and directions were passed over for what is no input: {names}."] * bool(names)


def _write(
    result: AttributionResult,
    audited: Audited,
    prepared: Prepared,
    settings: TableSettings,
    learned: bool,
    drafts: Path,
) -> None:
    from glassward.report.attribution import write_page, write_tables

    write_tables(result.audit, drafts)
    if result.scores:
        write_records(drafts / "metrics.csv", Score, result.scores)
    write_page(
        drafts,
        **vars(result),
        model=audited.name,
        chosen=audited.chosen,
        inputs=describe_inputs(prepared),
        settings=settings,
        learned=learned,
    )


def _record(
    result: AttributionResult,
    audited: Audited,
    target: Target,
    settings: TableSettings,
    files: list[Path],
) -> None:
    from glassward.tracking.record import StudyRecord, metric_name, record_study
    from glassward.tracking.store import tracking_uri

    metrics = {metric_name(each.model, each.metric): each.value for each in result.scores}
    metrics |= {metric_name("effect", each.variable): each.effect for each in result.audit.units}
    record = StudyRecord(
        name="attribution",
        settings={"target": target.name, "model": audited.name, "chosen": audited.chosen}
        | settings.model_dump(),
        tags={"glassward_version": version("glassward")},
        metrics=metrics
        | {
            "refutations_failed": len(result.audit.failures),
            "contradictions": len(result.audit.contradictions),
        },
        curves={},
        trials=audited.trials,
        artifacts=files,
    )
    record_study(tracking_uri(), record)
