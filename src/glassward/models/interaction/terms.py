"""Predictions taken apart into nodes and pairs of nodes, by any model that is their sum."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cache
from typing import Self

import numpy as np
from numpy.typing import NDArray

from glassward.features.batch import Batch
from glassward.models.base import logistic
from glassward.models.interaction.readings import Readings

Floats = NDArray[np.floating]


@dataclass(frozen=True, eq=False)
class Terms:
    """In log-odds. `base`, `own` and each pair, counted once, add up to the prediction."""

    base: float
    own: Floats  # (row, node)
    pairs: Floats  # (row, node, node), symmetric, with 0 on the diagonal
    attention: Floats | None = None
    """`(row, receiver, sender)`: the paper's importance of each edge. A row's add up to 1."""

    @property
    def nodes(self) -> Floats:
        """Each node's own term, and half of each of its pairs'."""
        return self.own + self.pairs.sum(2) / 2

    @property
    def log_odds(self) -> Floats:
        return self.base + self.nodes.sum(1, np.float64)

    @property
    def each_pair(self) -> Floats:
        """`(row, pair)`, in the order of `pairs_of`."""
        first, second = pairs_of(self.own.shape[1])
        return self.pairs[:, first, second]


@cache
def pairs_of(nodes: int) -> tuple[NDArray[np.int64], ...]:
    """The two ends of every pair."""
    return np.triu_indices(nodes, 1)


class Pairwise(ABC):
    """An average of members, each trained from its own seed with other patients held out."""

    @property
    @abstractmethod
    def nodes(self) -> tuple[str, ...]: ...

    @property
    def adds_up(self) -> bool:
        """Whether the terms hold the whole prediction."""
        return True

    @abstractmethod
    def read(self, batch: Batch) -> Readings: ...

    @abstractmethod
    def terms(self, rows: Readings) -> Terms: ...

    @abstractmethod
    def log_odds(self, rows: Readings) -> Floats:
        """Without holding every pair's term for every row."""

    @abstractmethod
    def apart(self) -> list[Self]:
        """Each member as a model of its own."""

    def risk(self, batch: Batch) -> NDArray[np.float64]:
        return logistic(self.log_odds(self.read(batch)))
