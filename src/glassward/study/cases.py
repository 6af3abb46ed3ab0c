"""Made-up stays with their features and risks, to check an installation against."""

from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pyarrow as pa

from glassward import parquet
from glassward.cluster.loop import Loop
from glassward.features.spec import NORMAL_SCORES, Channel, FeatureSpec
from glassward.models.base import Scorer, risks_of
from glassward.output import write_table
from glassward.sources.ingestion import ingest_files, locate
from glassward.sources.vocabulary import vocabulary
from glassward.study import yaml_text
from glassward.study.eligible import read_eligible
from glassward.study.loading import load_study
from glassward.study.schema import Study

# Each case's distance from the usual values, and the share of hours with a measurement.
_CASES = {"usual": (0, 0.3), "mild": (0.5, 0.3), "ill": (1, 0.3), "extreme": (2, 0.3)}
_CASES |= {"sparse": (1, 0.02), "empty": (1, 0)}
_STAY_COLUMNS = ("age", "sex", "unit")


def _draw(channels: list[Channel], score: float, rng: np.random.Generator) -> str:
    channel = channels[rng.integers(len(channels))]
    if channel.code is not None:
        return channel.code
    return f"{channel.quantiles[np.abs(np.subtract(NORMAL_SCORES, score)).argmin()]:.4g}"


def _write_raw(study: Study, spec: FeatureSpec, folder: Path) -> dict[str, Any]:
    """Write the stays and events, and return the source that reads them."""
    rng, (first, last) = np.random.default_rng(0), study.cohort.span
    hours = min(first + spec.window_hours, last or np.inf)
    # Users' names may be anything, so the files hold plain ones that the source maps back.
    local = {v: v if v in vocabulary() else f"variable_{i}" for i, v in enumerate(spec.variables)}
    series, statics = (
        {c.variable: [o for o in own if o.variable == c.variable] for c in own}
        for own in (spec.series, spec.statics)
    )
    stays, events = [], []
    for case, (spread, share) in _CASES.items():
        stay = {local[v]: _draw(own, spread * rng.normal(), rng) for v, own in statics.items()}
        if "age" in stay:
            stay["age"] = f"{max(float(stay['age']), study.cohort.min_age):g}"
        stays.append({"stay_id": case, "discharged": hours + 0.5} | stay)
        for variable, own in series.items():
            level, start = spread * rng.normal(), max(first - spec.window_hours, 0)
            for time in start + np.flatnonzero(rng.random(int(hours) - start) < share) + 0.25:
                value = _draw(own, level + 0.4 * rng.normal(), rng)
                events.append(
                    {"stay_id": case, "time": time, "variable": local[variable], "value": value}
                )
    for name, rows in (("stays", stays), ("events", events)):
        write_table(folder / f"cases-{name}.csv", pa.Table.from_pylist(rows).to_reader())
    predictors = [local[name] for name in statics if name not in _STAY_COLUMNS]
    return {
        "layout": "tables",
        "stays": {"file": "cases-stays.csv", "predictors": predictors},
        "events": "cases-events.csv",
        "decimal": "point",
        "variables": {plain: {"variable": name} for name, plain in local.items() if plain != name},
    }


def write_cases(
    study: Study, spec: FeatureSpec, models: Mapping[str, Scorer], folder: Path
) -> None:
    reading = {"source": _write_raw(study, spec, folder), **study.section("outcome")}
    (folder / "cases-study.yaml").write_text(yaml_text.dump(reading), encoding="utf-8")
    source = load_study(reading).source
    with TemporaryDirectory() as name:
        ingest_files(source, folder, locate(source, folder), Path(name), Loop())
        batch, _ = read_eligible(study.cohort, spec, Path(name), 0)
    risks = dict(zip(models, risks_of(list(models.values()), batch), strict=True))
    about = {"stay_id": batch.grid.stay_ids[batch.stay], "hour": batch.hour}
    write_table(folder / "cases-risks.csv", parquet.to_table(about | risks).to_reader())
    last = batch.hour == batch.hour.max()
    x = batch.take(last).features
    features = {name: values[last].repeat(x.shape[1]) for name, values in about.items()}
    features |= {"position": np.tile(np.arange(x.shape[1]), len(x)), "value": x.ravel()}
    write_table(folder / "cases-features.csv", parquet.to_table(features).to_reader())
