"""From every model's risks on held-out rows to their metrics, intervals, subgroups and curves."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from glassward import parquet
from glassward.evaluation import bootstrap
from glassward.evaluation.bootstrap import Comparison, Estimate
from glassward.evaluation.curves import trace
from glassward.evaluation.measure import Measurer
from glassward.evaluation.results import Evaluation
from glassward.evaluation.scored import Scored
from glassward.evaluation.subgroups import SubgroupEstimate, divide
from glassward.features.grid import spans
from glassward.output import write_records
from glassward.parquet import Columns
from glassward.sources.canonical import open_table
from glassward.sources.database import connect, run_sql
from glassward.study.schema import Study

Spread = Callable[[str, Callable[[range], bootstrap.Replicates], Sequence[range]], list[Any]]


@dataclass(frozen=True)
class _Labelled(Estimate):
    split: str


def scored(study: Study, rows: Columns, model: str) -> Scored:
    """One model's column of rows that are sorted by stay and hour."""
    if not study.alarms:
        return Scored(rows["label"], rows[model])
    stay = spans(rows["stay_id"], rows["hour"])[3]
    return Scored(rows["label"], rows[model], stay=stay, to_onset=rows["onset"] - rows["hour"])


def judge(
    study: Study,
    split: str,
    rows: Columns,
    canonical: Path,
    thresholds: Mapping[str, Any],
    rivals: dict[str, str],
    net_benefit_at: float,
    spread: Spread,
) -> Evaluation:
    """Judge the models in `thresholds`, and the student in each subgroup, on the same resamples."""
    patients, patient = np.unique(rows["patient_key"], return_inverse=True)
    plain = replace(scored(study, rows, "student"), net_benefit_at=net_benefit_at)
    models = {
        name: replace(plain, risk=rows[name], threshold=at) for name, at in thresholds.items()
    }
    whole = {name: Measurer(each, patient, len(patients)) for name, each in models.items()}
    groups, parts = {}, {}
    for about, mine in _subgroups(rows, patient, canonical):
        groups[repr(about)] = about
        parts[repr(about)] = Measurer(models["student"].take(mine), patient[mine], len(patients))

    job = partial(bootstrap.replicate, whole | parts, study.seed)
    shares = bootstrap.shares(study.evaluation.bootstraps)
    replicates = bootstrap.join(spread("bootstrap", job, shares))
    estimates = bootstrap.estimates(whole, replicates)
    return Evaluation(
        split=split,
        estimates=estimates,
        comparisons=bootstrap.compare(estimates, replicates, "student"),
        subgroups=[
            SubgroupEstimate(*groups[each.model], each.metric, each.value, each.low, each.high)
            for each in bootstrap.estimates(parts, replicates)
        ],
        curves={name: trace(rows["label"], rows[name]) for name in models if name not in rivals},
        thresholds={name: float(np.median(at)) for name, at in thresholds.items()},
        importance={},
        net_benefit_at=net_benefit_at,
        one_class_replicates=int(np.isnan(replicates["student", "auroc"]).sum()),
        rivals=rivals,
    )


def traits_of(stay_ids: NDArray[Any], canonical: Path) -> Columns:
    """These stays' sex, age band, ethnicity, unit, site and period."""
    with connect() as db:
        open_table(db, canonical, "stays")
        table = run_sql(db, "canonical/traits").table("traits").to_arrow_table()
    traits = parquet.to_columns(table)
    return parquet.take(traits, np.searchsorted(traits.pop("stay_id"), stay_ids))


def _subgroups(
    rows: Columns, patient: NDArray[np.int64], canonical: Path
) -> Iterator[tuple[tuple[str, str, int, int], NDArray[np.bool_]]]:
    """Each group's trait, value and rounded counts, with its rows."""
    stay_ids, _, _, stay = spans(rows["stay_id"], rows["hour"])
    case = np.bincount(stay, rows["label"]) > 0
    owner = patient[np.unique(stay, return_index=True)[1]]
    for by, trait in traits_of(stay_ids, canonical).items():
        for group, stays in divide(trait, case, owner).items():
            size, cases = (round(int(each.sum()), -1) for each in (stays, stays & case))
            yield (by, group, size, cases), stays[stay]


def write_results(judged: Evaluation, out: Path) -> None:
    if judged.split == "validation":  # a further column, so that these cannot pass for tests
        labelled = (_Labelled(**vars(each), split=judged.split) for each in judged.estimates)
        write_records(out / "metrics.csv", _Labelled, labelled)
    else:
        write_records(out / "metrics.csv", Estimate, judged.estimates)
    write_records(out / "comparisons.csv", Comparison, judged.comparisons)
    write_records(out / "subgroups.csv", SubgroupEstimate, judged.subgroups)
