"""Who each member of an ensemble learns from, and one member's fit."""

from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from glassward.cohort.splits import TRAIN, assign_folds
from glassward.features.batch import Batch
from glassward.hashing import mix
from glassward.models.interaction.encoding import Encoder, Layout
from glassward.models.interaction.readings import Readings
from glassward.models.interaction.settings import InteractionSettings
from glassward.models.team import Team
from glassward.parquet import Columns, take

if TYPE_CHECKING:
    from glassward.models.interaction.model import Interactions

_LEAST_FOLDS = 5
_SIZE_ROWS = 256


def held_out(rows: Columns, member: int, members: int, refit: bool) -> NDArray[np.bool_]:
    """The rows that decide when a member stops. It learns from all the others.

    The first member holds out the validation patients, so it can choose the threshold. With
    `refit` the others learn from them, and each holds out a fold of the training patients.
    """
    training = rows["split"] == TRAIN
    if not (member and refit):
        return ~training
    folds = assign_folds(rows["patient_key"], max(members, _LEAST_FOLDS))
    return training & (folds == member)


def seed_of(seed: int, member: int) -> int:
    return int(mix(np.array([seed], np.uint64), member)[0] >> np.uint64(33))


def lesson_rows(samples: Columns, batch: Batch, layout: Layout, targets: NDArray[Any]) -> Columns:
    """Flat, so that Ray Data can carry it. `targets` has a column for each thing to predict."""
    rows = Readings.of(batch, layout.block_hours)
    course = rows.course.reshape(len(rows), int(np.prod(rows.course.shape[1:])))
    about = {name: samples[name] for name in ("key", "patient_key", "split", "weight")}
    return about | {"x": rows.x, "course": course, "targets": targets.astype(np.float32)}


@dataclass(frozen=True)
class Lesson:
    layout: Layout
    series: int
    """How many the grid has."""
    settings: InteractionSettings
    refit: bool
    seed: int

    def readings(self, rows: Columns) -> Readings:
        return Readings(rows["x"], rows["course"].reshape(len(rows["x"]), -1, self.series, 2))

    def __call__(
        self, rows: Columns, number: int, device: Any, advance: Callable[[float], None], team: Team
    ) -> tuple[Interactions, list[float]]:
        """One member with its held-out losses. The numbers run through each target's members."""
        target, member = divmod(number, self.settings.members)
        rows = take(rows, np.argsort(rows["key"]))  # blocks arrive in any order
        readings = self.readings(rows)
        return fit_member(
            Encoder.fit(self.layout, readings.take(rows["split"] == TRAIN)),
            readings,
            rows["targets"][:, target],
            rows["weight"],
            held_out(rows, member, self.settings.members, self.refit),
            self.settings,
            seed_of(self.seed, member),
            device,
            advance,
        )


def fit_member(
    encoder: Encoder,
    rows: Readings,
    target: NDArray[Any],
    weight: NDArray[Any],
    held: NDArray[np.bool_],
    settings: InteractionSettings,
    seed: int,
    device: Any = "cpu",
    advance: Callable[[float], None] = lambda share: None,
) -> tuple[Interactions, list[float]]:
    import torch

    from glassward.models.interaction.model import Interactions
    from glassward.models.interaction.network import Shape
    from glassward.models.interaction.training import Examples, Schedule, train_network

    layout, arrays = encoder.layout, (*encoder(rows), target, weight)
    sizes, schedule = (
        settings.model_dump(include={each.name for each in fields(kind)})
        for kind in (Shape, Schedule)
    )
    shape = Shape(layout.owners, layout.slots, len(layout.series), **sizes)
    training, stopping = (
        Examples(*(torch.tensor(each[own], dtype=torch.float32, device=device) for each in arrays))
        for own in (~held, held)
    )
    network, losses = train_network(shape, training, stopping, Schedule(**schedule), seed, advance)
    weights = {name: each.cpu().numpy() for name, each in network.state_dict().items()}
    model = Interactions(encoder, shape, weights)
    terms = model.terms(rows.take(np.flatnonzero(~held)[:_SIZE_ROWS]))
    return replace(model, sizes=tuple(np.abs(terms.nodes).mean(0).tolist())), losses
