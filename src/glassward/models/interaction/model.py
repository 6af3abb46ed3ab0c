"""The trained interaction model: its members run as one batched network."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
import safetensors.numpy
import torch
from numpy.typing import NDArray

from glassward import records
from glassward.features.batch import Batch
from glassward.features.spec import FeatureSpec
from glassward.models.base import by_variable
from glassward.models.interaction.encoding import Encoder, Layout, Scale
from glassward.models.interaction.network import Network, Pass, Shape
from glassward.models.interaction.readings import Readings
from glassward.models.interaction.terms import Floats, Pairwise, Terms

_AT_ONCE = 32


@dataclass(frozen=True)
class _Design:
    layout: Layout
    shape: Shape
    sizes: list[float]


@dataclass(frozen=True, eq=False)
class Interactions(Pairwise):
    encoder: Encoder
    shape: Shape
    weights: dict[str, NDArray[np.float32]]
    """The first axis of each counts the members."""
    sizes: tuple[float, ...] = ()
    """Each node's mean absolute term on training patients."""

    @classmethod
    def averaged(cls, members: Sequence[Self]) -> Self:
        weights = {k: np.concatenate([m.weights[k] for m in members]) for k in members[0].weights}
        sizes = np.mean([member.sizes for member in members], 0)
        return replace(members[0], weights=weights, sizes=tuple(sizes.tolist()))

    def apart(self) -> list[Self]:
        return [
            replace(self, weights={name: each[[at]] for name, each in self.weights.items()})
            for at in range(len(self.weights["base"]))
        ]

    @cached_property
    def network(self) -> Network:
        with torch.random.fork_rng(devices=[]):
            network = Network(self.shape, len(self.weights["base"]))
        network.load_state_dict({name: torch.tensor(each) for name, each in self.weights.items()})
        return network.eval().requires_grad_(False)

    @property
    def nodes(self) -> tuple[str, ...]:
        return self.encoder.layout.nodes

    @property
    def adds_up(self) -> bool:
        return self.shape.messages != "none"

    def read(self, batch: Batch) -> Readings:
        return Readings.of(batch, self.encoder.layout.block_hours)

    def _passes(self, rows: Readings, size: int) -> Iterator[Pass]:
        """Always `size` rows: rounding follows the shape, and must not follow the buckets."""
        inputs = self.encoder(rows)
        for start in range(0, len(rows), size):
            own = np.minimum(np.arange(start, start + size), len(rows) - 1)
            tensors = (torch.from_numpy(np.moveaxis(each[own], 0, -1).copy()) for each in inputs)
            with torch.inference_mode():
                found = self.network(*tensors)
            yield found

    def log_odds(self, rows: Readings) -> Floats:
        if not len(rows):
            return np.empty(0)
        found = [each.log_odds.numpy() for each in self._passes(rows, _AT_ONCE)]
        return np.concatenate(found, 1).mean(0, np.float64)[: len(rows)]

    def terms(self, rows: Readings) -> Terms:
        parts = [
            (each.own.mean(0), each.pairs.mean(0), each.edges.mean(0))
            for each in self._passes(rows, min(len(rows), _AT_ONCE))
        ]
        own, flows, attention = (
            torch.cat(each, -1).movedim(-1, 0).numpy()[: len(rows)]
            for each in zip(*parts, strict=True)
        )
        return Terms(float(self.weights["base"].mean()), own, flows + flows.mT, attention)

    def importance(self, spec: FeatureSpec) -> dict[str, float]:
        return by_variable(list(self.nodes), np.array(self.sizes))

    def save(self, folder: Path, name: str) -> None:
        design = _Design(self.encoder.layout, self.shape, list(self.sizes))
        records.save(folder / f"{name}.json", design)
        scales = {
            f"scale.{at}.{name}": values
            for at, each in enumerate(self.encoder.scales)
            for name, values in vars(each).items()
        }
        (folder / f"{name}.safetensors").write_bytes(safetensors.numpy.save(self.weights | scales))

    @classmethod
    def load(cls, folder: Path, name: str) -> Self:
        design = records.load(folder / f"{name}.json", _Design)
        arrays = safetensors.numpy.load((folder / f"{name}.safetensors").read_bytes())
        scales = [
            Scale(*(arrays.pop(f"scale.{at}.{each.name}") for each in fields(Scale)))
            for at in range(1 + bool(design.layout.series))
        ]
        return cls(Encoder(design.layout, tuple(scales)), design.shape, arrays, tuple(design.sizes))
