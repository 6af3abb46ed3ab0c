"""The teacher's networks, one to a fold of the training patients."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from glassward.cluster.crew import Crew
from glassward.cohort.sampling import developing, some_patients
from glassward.parquet import Columns
from glassward.study.fitted import Fit, Fitted, keep
from glassward.study.resume import Run, Stage
from glassward.study.stages import cohort, features, graph
from glassward.study.stages.cohort import Buckets
from glassward.study.stages.graph import GRAPH

if TYPE_CHECKING:
    from glassward.models.networks import Design

ALONE = Fit("network", "networks", "network")


def _feed(buckets: Buckets, design: Design, share: float, bucket: int) -> Columns:
    from glassward.models.curriculum import lesson_rows

    chosen = buckets.read(bucket, lambda s: developing(s) & some_patients(s["patient_key"], share))
    return lesson_rows(*chosen, design)


def _work(run: Run, out: Path) -> None:
    from glassward.models.curriculum import Curriculum, design_network
    from glassward.models.networks import Networks

    buckets = cohort.buckets(run)
    study, settings, spec = run.study, run.study.teacher, buckets.spec
    hours = spec.window_hours if spec.hourly else min(spec.window_hours, study.cohort.span[0])
    strongest = list(features.result(run).screen.strength)
    design = design_network(spec, graph.result(run), strongest, hours, settings)
    splits = cohort.result(run).flow.splits
    size = splits["train"] + splits["validation"]
    chunks = size.stays + (size.rows - size.stays) / hours * 2
    share = max(settings.max_cells / (hours * design.shape.variables), 2000) / chunks
    members = run.cluster.train_networks(
        "training networks",
        partial(_feed, buckets, design, share),
        buckets.numbers,
        Curriculum(design, settings, spec.hourly, study.seed),
        Crew(settings.folds, settings.threads, settings.workers, settings.device, resumes=True),
    )
    attribution = np.sum([member.attribution for member in members], axis=0)
    design = replace(design, attribution=tuple(attribution.tolist()))
    curves = {f"network_{i}_validation_auprc": m.validation_auprc for i, m in enumerate(members)}
    networks = Networks(design, tuple(member.weights for member in members))
    Fitted([keep(out, ALONE.name, ALONE.kind, networks)], curves=curves).save(out)


def _settings(run: Run) -> dict[str, Any]:
    return run.study.teacher.model_dump(exclude={"tree_share", "calibrate"})


NETWORKS = Stage("networks", _work, (GRAPH,), (), ("models", "evaluation"), _settings)
