"""Results as rows of text, with small counts masked, for the report and the terminal."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from glassward.cohort.flow import Flow
from glassward.evaluation.bootstrap import Comparison, Estimate
from glassward.evaluation.results import Evaluation
from glassward.evaluation.subgroups import SubgroupEstimate
from glassward.features.population import Contrast
from glassward.features.spec import FeatureSpec
from glassward.limits import masked, masked_alike
from glassward.sources.intake import Intake

Table = tuple[list[str], list[list[str]]]

METRICS = {
    "auroc": "AUROC",
    "auprc": "AUPRC",
    "utility": "Utility",
    "f1": "F1",
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "ppv": "PPV",
    "npv": "NPV",
    "brier": "Brier score",
    "ece": "ECE",
    "calibration_slope": "Calibration slope",
    "calibration_intercept": "Calibration intercept",
    "net_benefit": "Net benefit",
    "stays_caught": "Stays caught",
    "warning_hours": "Hours of warning",
    "false_alarms_per_day": "False alarms a patient-day",
    "stays_falsely_alarmed": "Other stays with an alarm",
    "ccs": "CCS",
}
_WORDS = {"auroc": "AUROC", "mae": "MAE", "r2": "R²", "aic": "AIC", "mcfadden": "McFadden’s R²"}


def _with_interval(value: float, low: float, high: float, form: str) -> str:
    if math.isnan(value):
        return "not defined"
    text = format(value, form) + ("" if math.isnan(low) else f" ({low:{form}} to {high:{form}})")
    return text.replace("-", "−")


def _form(metric: str, sign: str = "") -> str:
    return f"{sign}.{ {'brier': 4, 'warning_hours': 1}.get(metric, 3) }f"


def estimate(found: Estimate | SubgroupEstimate) -> str:
    """
    >>> estimate(Estimate("student", "auroc", 0.8712, 0.85, 0.89))
    '0.871 (0.850 to 0.890)'
    """
    return _with_interval(found.value, found.low, found.high, _form(found.metric))


def difference(found: Comparison) -> str:
    return _with_interval(found.difference, found.low, found.high, _form(found.metric, "+"))


def _measured(judged: Evaluation, *wanted: str) -> list[str]:
    return [name for name in wanted if any(each.metric == name for each in judged.estimates)]


def by_model(judged: Evaluation, models: Iterable[str], *metrics: str) -> Table:
    shown = _measured(judged, *metrics)
    cells = {(each.model, each.metric): estimate(each) for each in judged.estimates}
    rows = [[model, *(cells.get((model, name), "") for name in shown)] for model in models]
    return ["model", *map(METRICS.__getitem__, shown)], rows


def rivals(judged: Evaluation) -> Table:
    models = ["student", *judged.rivals]
    return by_model(judged, models, "auroc", "auprc", "utility", "f1", "ece", "ccs")


def comparisons(judged: Evaluation) -> Table:
    shown, rows = _measured(judged, "auroc", "auprc", "utility", "brier"), []
    for model in dict.fromkeys(each.against for each in judged.comparisons):
        gaps = (judged.comparison(model, name) for name in shown)
        rows.append([model, *(cell for gap in gaps for cell in (difference(gap), f"{gap.p:.3f}"))])
    return ["against", *(cell for name in shown for cell in (METRICS[name], "p"))], rows


def subgroups(judged: Evaluation) -> Table:
    shown = ("auroc", "sensitivity", "ppv", "calibration_intercept")
    groups: dict[tuple[str, ...], dict[str, str]] = {}
    for each in judged.subgroups:
        about = each.by, each.group, f"{each.stays:,}", f"{each.cases:,}"
        groups.setdefault(about, {})[each.metric] = estimate(each)
    header = ["by", "group", "stays", "cases", *map(METRICS.__getitem__, shown)]
    return header, [[*about, *map(cells.__getitem__, shown)] for about, cells in groups.items()]


def analysis(rows: Sequence[Mapping[str, Any]]) -> Table:
    def cell(row: Mapping[str, Any], name: str) -> str:
        if isinstance(value := row[name], bool):
            return "yes" * value
        if not isinstance(value, float):
            return str(value)
        if name == "p" and not math.isnan(value):
            return f"{value:.2g}"
        ends = (row.get(f"{name}_{end}", math.nan) for end in ("low", "high"))
        return _with_interval(value, next(ends), next(ends), ".3f")

    names = [name for name in rows[0] if not name.endswith(("_low", "_high"))]
    header = [
        METRICS.get(name) or " ".join(_WORDS.get(w, w) for w in name.split("_")) for name in names
    ]
    return header, [[cell(row, name) for name in names] for row in rows]


def populations(contrasts: Iterable[Contrast]) -> Table:
    header = ["input", "unit", "training: share", "new: share", "training: median", "new: median"]
    rows = [
        [
            each.variable,
            each.unit,
            *(f"{share:.0%}" for share in (each.training_share, each.new_share)),
            *("" if m is None else f"{m:g}" for m in (each.training_median, each.new_median)),
            "" if each.shift is None else f"{each.shift:+.2f}".replace("-", "−"),
            "yes" * each.moved,
        ]
        for each in contrasts
    ]
    return [*header, "shift", "notable"], rows


def splits(flow: Flow) -> Table:
    header = ["split", "patients", "stays", "stays with the outcome", "predictions", "positive"]
    sizes = {name: vars(size).values() for name, size in flow.splits.items() if size.stays}
    columns = (masked_alike(list(counts)) for counts in zip(*sizes.values(), strict=True))
    return header, [list(row) for row in zip(sizes, *columns, strict=True)]


def variables(
    intake: Intake,
    flow: Flow,
    spec: FeatureSpec | None,
    left_out: Mapping[str, str],
    clipped: Mapping[str, int],
) -> Table:
    header = [
        "variable",
        "unit",
        "read as",
        "kept",
        "converted",
        "clipped",
        "dropped",
        "training stays",
    ]
    stays: dict[str, int] = {}
    for channel in spec.series + spec.statics if spec else ():
        stays[channel.variable] = stays.get(channel.variable, 0) + channel.stays
    rows = []
    for each in intake.by_variable():
        if each.variable in stays:
            use = f"{min(1, stays[each.variable] / flow.splits['train'].stays):.0%}"
        else:
            use = f"left out: {left_out.get(each.variable, 'not recorded before a prediction')}"
        counts = each.kept, each.converted, clipped.get(each.variable, 0)
        rows.append(
            [
                each.variable,
                each.unit,
                ", ".join(name for name in each.read_as if name != each.variable),
                *(masked(count) if count else "" for count in counts),
                ", ".join(f"{masked(count)} {why}" for why, count in each.dropped.items()),
                use,
            ]
        )
    return header, rows


def notes(intake: Intake) -> Table:
    return ["what", "count"], [[what, masked(count)] for what, count in intake.notes.items()]


def importance(shares: Mapping[str, Mapping[str, float]]) -> Table:
    names = {name for own in shares.values() for name in own}
    ranked = sorted(names, key=lambda name: (-shares["student"].get(name, 0), name))
    rows = [[name, *(f"{own.get(name, 0):.4f}" for own in shares.values())] for name in ranked]
    return ["variable", *shares], rows
