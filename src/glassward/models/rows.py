"""Rows to learn from, binned once for every tree model of a study."""

from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from glassward.cohort.splits import TRAIN, VALIDATION
from glassward.evaluation.measure import log_loss
from glassward.models.student.binning import Binned, Cuts
from glassward.models.student.boosting import Steering, TreeSettings, grow_forest
from glassward.models.student.forest import Forest
from glassward.models.team import Allreduce

_STOPS = 30


@dataclass(frozen=True, eq=False)
class Rows:
    binned: Binned
    label: NDArray[np.float32]
    """NaN for a synthetic row."""
    soft: NDArray[np.float32]
    """The teacher's risk, once there is a teacher."""
    weight: NDArray[np.float32]
    key: NDArray[np.uint64]
    patient_key: NDArray[np.uint64]
    split: NDArray[np.int8]

    def __len__(self) -> int:
        return len(self.key)

    @property
    def real(self) -> NDArray[np.bool_]:
        return ~np.isnan(self.label)

    @property
    def training(self) -> Rows:
        return self.take(self.split == TRAIN)

    @property
    def validation(self) -> Rows:
        return self.take(self.real & (self.split == VALIDATION))

    def _columns(self) -> dict[str, NDArray[Any]]:
        return {each.name: getattr(self, each.name) for each in fields(self)[1:]}

    def take(self, rows: NDArray[Any]) -> Rows:
        return Rows(self.binned.take(rows), **{k: v[rows] for k, v in self._columns().items()})

    def __add__(self, other: Rows) -> Rows:
        joined = {k: np.concatenate([v, getattr(other, k)]) for k, v in self._columns().items()}
        return Rows(Binned.concat([self.binned, other.binned]), **joined)

    def shard(self, number: int, count: int) -> Rows:
        """Every `count`th row of each kind, so that no shard lacks real or training rows."""
        return self.take(np.lexsort((self.split, ~self.real))[number::count])

    def taught(self, soft: NDArray[Any]) -> Rows:
        return replace(self, soft=soft.astype(np.float32))

    def targets(self, rho: float) -> NDArray[np.float32]:
        """Eq 9; for a synthetic row, the teacher's risk."""
        mixed = (1 - rho) * self.label + rho * self.soft
        return np.where(self.real, mixed, self.soft).clip(0, 1)

    def grow(
        self,
        settings: TreeSettings,
        rho: float = 0.0,
        steering: Steering | None = None,
        allreduce: Allreduce | None = None,
    ) -> Forest:
        """Trees for the targets of eq 9. With ρ = 0 there is no teacher, so no synthetic row."""
        rows = self if rho or self.real.all() else self.take(self.real)
        target = rows.targets(rho) if rho else rows.label
        return grow_forest(
            rows.binned,
            target,
            settings,
            steering=steering,
            weight=rows.weight,
            row_keys=rows.key,
            allreduce=allreduce,
        )

    def risks(self, forest: Forest) -> NDArray[np.float64]:
        return forest.staged_risks(self.binned, [forest.n_trees])[0]

    def stop_early(self, forest: Forest) -> Forest:
        """The forest cut to the number of trees with the least log loss on these rows."""
        stops = np.unique(np.linspace(0, forest.n_trees, _STOPS + 1)[1:].round().clip(1)).astype(
            int
        )
        staged = forest.staged_risks(self.binned, stops.tolist())
        losses = [log_loss(self.label, risks, self.weight) for risks in staged]
        return forest.first(int(stops[np.argmin(losses)]))

    def save(self, path: Path) -> None:
        columns: dict[str, Any] = self._columns()
        np.savez(path, bins=self.binned.bins, edges=self.binned.cuts.edges, **columns)

    @classmethod
    def load(cls, path: Path) -> Self:
        with np.load(path) as saved:
            arrays = dict(saved)
        return cls(Binned(arrays.pop("bins"), Cuts(arrays.pop("edges"))), **arrays)
