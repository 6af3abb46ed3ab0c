"""What each fold's network reads and how it is trained: the study's side of the teacher."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from numpy.typing import NDArray

from glassward.causal.graph import Graph
from glassward.cohort.splits import TRAIN, assign_folds
from glassward.evaluation.measure import auprc
from glassward.features.batch import Batch
from glassward.features.spec import FeatureSpec
from glassward.hashing import mix
from glassward.models.networks import Design, weights_of
from glassward.models.settings import TeacherSettings
from glassward.models.teacher.attribution import integrated_gradients
from glassward.models.teacher.chunks import Chunks, cut_chunks
from glassward.models.teacher.network import Link, Shape
from glassward.models.teacher.training import Lessons, Schedule, train_network
from glassward.models.team import Team
from glassward.parquet import Columns


def design_network(
    spec: FeatureSpec, graph: Graph, strongest: list[str], hours: int, settings: TeacherSettings
) -> Design:
    """A network on the graph's variables and the strongest others."""
    series = {channel.variable for channel in spec.series}
    ranked = list(
        dict.fromkeys([*graph.variables, *(name for name in strongest if name in series)])
    )
    chosen = set(ranked[: max(settings.max_variables, len(graph.variables))])
    channels = tuple(i for i, channel in enumerate(spec.series) if channel.variable in chosen)
    place = {spec.series[index].name: position for position, index in enumerate(channels)}
    links = []
    for edge in graph.edges if settings.gating else ():
        ends = place[edge.cause], place[edge.effect]
        ways = [ends, ends[::-1]] if edge.origin == "undirected" else [ends]
        links += [Link(*way, edge.lag_hours, edge.strength / len(ways)) for way in ways]
    sizes = settings.width, settings.hidden, settings.heads, settings.dropout
    statics = 2 * len(spec.statics) + 1
    shape = Shape(len(channels), statics, hours, *sizes, tuple(links), settings.architecture)
    return Design(shape, channels)


def lesson_rows(samples: Columns, batch: Batch, design: Design) -> Columns:
    """A row for each chunk that holds a sample, flat so that Ray Data can carry it."""
    chunks, chunk, position = cut_chunks(batch, design.channels, design.shape.hours)
    label, weight = np.zeros((2, *chunks.values.shape[:2]), np.float32)
    label[chunk, position], weight[chunk, position] = samples["label"], 1
    first = np.unique(chunk, return_index=True)[1]
    return {name: samples[name][first] for name in ("key", "patient_key", "split")} | {
        "values": chunks.values.reshape(len(chunks), design.shape.hours * design.shape.variables),
        "statics": chunks.statics,
        "start": chunks.start,
        "label": label,
        "weight": weight,
    }


@dataclass(frozen=True)
class Member:
    weights: bytes
    validation_auprc: list[float]
    attribution: NDArray[np.float64]


@dataclass(frozen=True)
class Curriculum:
    design: Design
    settings: TeacherSettings
    hourly: bool
    seed: int

    def __call__(
        self, rows: Columns, fold: int, device: Any, advance: Callable[[float], None], team: Team
    ) -> Member:
        """Train the network that never sees `fold`, and attribute it on that fold's patients."""
        shape, settings = self.design.shape, self.settings
        values = rows["values"].reshape(-1, shape.hours, shape.variables)
        lessons = Lessons(
            Chunks(values, rows["statics"], rows["start"]), rows["label"], rows["weight"]
        )
        order = np.argsort(rows["key"])  # blocks arrive in any order
        training = rows["split"][order] == TRAIN
        held = assign_folds(rows["patient_key"][order], settings.folds) == fold
        schedule = settings.model_dump(include={each.name for each in fields(Schedule)})
        if self.hourly:  # every hour has a label of its own
            schedule["early_hours"] = 0
        network, scores = train_network(
            shape,
            lessons,
            order[training & ~held],
            lessons.take(order[~training]),
            Schedule(**schedule),
            auprc,
            int(mix(np.array([self.seed], np.uint64), fold)[0] >> np.uint64(1)),
            device,
            advance,
            team,
        )
        shown = lessons.take(
            order[training & held][: -(-settings.attribution_stays // settings.folds)]
        )
        last = shape.hours - 1 - np.argmax(shown.weight[:, ::-1] > 0, axis=1)
        attribution = np.abs(integrated_gradients(network, shown.chunks, last)).sum(0, np.float64)
        return Member(weights_of(network), scores, attribution)
