"""The lagged causal graph of the training patients."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from glassward import records
from glassward.causal.drift import Prior
from glassward.causal.graph import Edge, Graph
from glassward.causal.panel import Panel, build_panel
from glassward.causal.settings import GraphSettings
from glassward.cluster.loop import Loop
from glassward.cohort.flow import Flow
from glassward.cohort.sampling import some_patients
from glassward.cohort.splits import SPLITS, TRAIN
from glassward.errors import InputError, suggest
from glassward.features.spec import FeatureSpec
from glassward.models.folder import PRIOR
from glassward.output import write_records
from glassward.parquet import Columns
from glassward.sources.vocabulary import describe, vocabulary, with_dependents
from glassward.study.resume import Run, Stage
from glassward.study.schema import Study
from glassward.study.stages import cohort, features
from glassward.study.stages.cohort import Buckets
from glassward.study.stages.features import FEATURES

_MOST_HOURS = 1_000_000


def result(run: Run) -> Graph:
    return Graph.from_json((run[GRAPH] / "graph.json").read_text(encoding="utf-8"))


def _choose(
    settings: GraphSettings, spec: FeatureSpec, strongest: list[str], left_out: dict[str, str]
) -> tuple[list[str], dict[str, str]]:
    """The graph's variables, and why any that the study asks for is not among them."""
    usable = {channel.variable for channel in spec.series if channel.code is None}
    known = {*vocabulary(), *spec.variables, *left_out}
    ends = [end for edge in settings.required for end in (edge.cause, edge.effect)]
    barred = [end for edge in settings.forbidden for end in (edge.cause, edge.effect)]
    wanted = list(dict.fromkeys([*settings.variables, *ends]))
    for name in (*wanted, *barred):
        if name not in known:
            raise InputError(f"graph: the data has no variable {name!r}. {suggest(name, known)}")
    chosen = [name for name in wanted if name in usable]
    for name in strongest:
        # A score beside its own parts would fill the graph with arithmetic.
        related = with_dependents({name}) & set(chosen) - {"sofa"} or name in with_dependents(
            set(chosen)
        )
        measured = describe(name).kind != "flag" and describe(name).system != "score"
        if len(chosen) < settings.max_variables and name in usable and measured and not related:
            chosen.append(name)
    absent = dict.fromkeys(spec.variables, "not a number that changes over the stay") | left_out
    return chosen, {
        name: absent.get(name, "not in the data") for name in wanted if name not in usable
    }


def _some(split: int | None, share: float, samples: Columns) -> NDArray[np.bool_]:
    chosen = some_patients(samples["patient_key"], share)
    return chosen if split is None else chosen & (samples["split"] == split)


def gather_panel(
    study: Study,
    buckets: Buckets,
    workers: Loop,
    variables: Sequence[str],
    flow: Flow,
    split: int | None,
) -> Panel:
    """The panel of one split, or of all, from no more patients than the search needs."""
    numeric = {channel.variable: channel for channel in buckets.spec.series if channel.code is None}
    narrow = replace(buckets.spec, series=tuple(numeric[name] for name in variables), statics=())
    size = flow.cohort if split is None else flow.splits[SPLITS[split]]
    hours = size.rows + size.stays * (study.cohort.span[0] - 1)
    samples, batch = replace(buckets, spec=narrow).gather(
        workers, "gathering", partial(_some, split, _MOST_HOURS / hours)
    )
    patients = samples["patient_key"][np.unique(batch.stay, return_index=True)[1]]
    return build_panel(batch.grid.values, batch.grid.offsets, patients, variables, study.graph)


def _work(run: Run, out: Path) -> None:
    from glassward.causal.discovery import discover_graph

    study, buckets, found = run.study, cohort.buckets(run), cohort.result(run)
    strongest = list(features.result(run).screen.strength)
    variables, absent = _choose(study.graph, buckets.spec, strongest, found.left_out)
    panel = gather_panel(study, buckets, run.workers, variables, found.flow, TRAIN)
    graph = discover_graph(
        panel,
        study.graph,
        study.seed,
        lambda job, items: run.workers.map("searching", job, list(items)),
    )
    graph = replace(graph, left_out=absent | graph.left_out)
    records.save(out / PRIOR, Prior.of(graph, panel, study.graph, study.seed))
    if study.graph.shuffle:
        graph = graph.shuffled(study.seed)
    (out / "graph.json").write_text(graph.to_json(), encoding="utf-8")
    write_records(out / "public" / "graph.csv", Edge, graph.edges)


GRAPH = Stage("graph", _work, (FEATURES,), ("graph",), ("causal",))
