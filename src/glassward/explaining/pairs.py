"""One prediction as a graph: what each variable and each pair of variables adds to it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from glassward.features.batch import Batch
from glassward.models.base import logistic
from glassward.models.interaction.terms import Pairwise, Terms, pairs_of

_PAIRS = 15


@dataclass(frozen=True)
class Pair:
    first: str
    second: str
    log_odds: float
    """Above 0, the two together raise the risk more than their own terms do."""
    attention: float | None
    """The paper's importance of the pair's two edges, together."""


@dataclass(frozen=True)
class PatientGraph:
    """`base` and `contributions` add up to the risk's log-odds."""

    risk: float
    base: float
    contributions: dict[str, float]
    """Each variable's own term and half of each of its pairs', largest first."""
    own: dict[str, float]
    pairs: list[Pair]
    """The strongest, largest first."""
    attention: dict[str, float]
    """The paper's importance of each node, if the model has attention."""


def patient_graphs(nodes: Sequence[str], terms: Terms) -> Iterator[PatientGraph]:
    ends = np.transpose(pairs_of(len(nodes)))
    for row, (risk, whole, pairs) in enumerate(
        zip(logistic(terms.log_odds), terms.nodes, terms.each_pair, strict=True)
    ):
        edges = None if terms.attention is None else terms.attention[row]
        strongest = np.argsort(-np.abs(pairs), kind="stable")[:_PAIRS]
        yield PatientGraph(
            float(risk),
            terms.base,
            dict(sorted(zip(nodes, whole.tolist(), strict=True), key=lambda each: -abs(each[1]))),
            dict(zip(nodes, terms.own[row].tolist(), strict=True)),
            [
                Pair(
                    nodes[a],
                    nodes[b],
                    value,
                    None if edges is None else float(edges[a, b] + edges[b, a]),
                )
                for (a, b), value in zip(ends[strongest], pairs[strongest].tolist(), strict=True)
                if value
            ],
            {} if edges is None else dict(zip(nodes, edges.sum(1).tolist(), strict=True)),
        )


class PatientGraphs(Mapping[str, PatientGraph]):
    """From batches that hold one row for each of their stays."""

    def __init__(self, model: Pairwise, batches: Iterable[Batch]) -> None:
        self._model = model
        self._rows = {
            str(stay): (batch, row)
            for batch in batches
            for row, stay in enumerate(batch.grid.stay_ids[batch.stay])
        }

    def __getitem__(self, stay: str) -> PatientGraph:
        (batch, row), model = self._rows[str(stay)], self._model
        return next(patient_graphs(model.nodes, model.terms(model.read(batch.take([row])))))

    def __iter__(self) -> Iterator[str]:
        return iter(sorted(self._rows))

    def __len__(self) -> int:
        return len(self._rows)
