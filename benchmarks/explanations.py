"""One patient's explanation: time, and whether planted interactions are found.

`python -m benchmarks.explanations` prints the ranks of the planted pairs, by every method.
"""

import time
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import shapiq
import torch
from sklearn.metrics import roc_auc_score

from benchmarks.planted import plant, ranks
from benchmarks.results import Disagreement, Timing
from glassward import InteractionGraph
from glassward.models.additive import Additive, Bag, fit_ebm
from glassward.models.interaction.encoding import Encoder, Layout
from glassward.models.interaction.fitting import fit_member
from glassward.models.interaction.model import Interactions
from glassward.models.interaction.readings import Readings
from glassward.models.interaction.settings import InteractionSettings
from glassward.models.interaction.terms import pairs_of

ROWS, TESTED = 4000, 1000
SLOW_PATIENTS = 12
"""How many patients the two post-hoc methods explain."""
COALITIONS = 2048
PATH_STEPS = 32


class Methods:
    def __init__(self, seed: int) -> None:
        x, label, self.planted = plant(seed, ROWS + TESTED)
        self.x, self.label, self.seed = x[ROWS:], label[ROWS:], seed
        self.training = x[:ROWS], label[:ROWS]
        held, weight = np.arange(ROWS) % 5 == 0, np.ones(ROWS)
        self.ours = InteractionGraph(random_state=seed).fit(*self.training)
        self.ebm = fit_ebm(*self.training, weight, held, seed)
        rows = Readings.of_table(x[:ROWS])
        encoder = Encoder.fit(Layout.of_table(self.ours.model_.nodes), rows)
        settings = InteractionSettings(messages="none", node_penalty=0, dropout=0.1)
        self.no_graph: Interactions = fit_member(
            encoder, rows, label[:ROWS], weight, held, settings, seed
        )[0]

    def _log_odds(self, scores: torch.Tensor) -> torch.Tensor:
        """The network without the graph, on `(row, node)` normal scores. The average is at 0."""
        slots = torch.stack([scores.T, torch.zeros_like(scores.T)], 1)
        return self.no_graph.network(slots, torch.empty(0)).log_odds[0]

    def _scores(self, row: int) -> torch.Tensor:
        return torch.tensor(self.no_graph.encoder(Readings.of_table(self.x[[row]]))[0][0, :, 0])

    def faith_shap(self, row: int) -> np.ndarray:
        scores = self._scores(row)
        approximator = shapiq.RegressionFSII(len(scores), max_order=2, random_state=row)
        found = approximator.approximate(
            COALITIONS, lambda present: self._log_odds(torch.tensor(present) * scores).numpy()
        )
        return np.array([found[pair] for pair in zip(*pairs_of(len(scores)), strict=True)])

    def integrated_hessians(self, row: int) -> np.ndarray:
        """Janizek and others' double integral over αβ, as one integral with the weight −t ln t."""
        scores, steps = self._scores(row), (torch.arange(PATH_STEPS) + 0.5) / PATH_STEPS
        path = (steps[:, None] * scores).requires_grad_()
        [slopes] = torch.autograd.grad(self._log_odds(path).sum(), path, create_graph=True)
        weights = -steps * steps.log() / PATH_STEPS
        curvature = torch.stack(
            [
                weights @ torch.autograd.grad(slope.sum(), path, retain_graph=True)[0]
                for slope in slopes.T
            ]
        )
        return (2 * curvature * scores * scores[:, None]).numpy()[pairs_of(len(scores))]

    def sizes(self) -> dict[str, np.ndarray]:
        """Each method's importance of every pair."""
        rows, nodes = Readings.of_table(self.x), self.ours.model_.nodes
        paper = InteractionGraph(
            1, width=32, dropout=0.1, attention="gat", messages="plain", learning_rate=0.003
        )
        paper.set_params(node_penalty=0, random_state=self.seed).fit(*self.training)
        terms, ends = self.ours.model_.terms(rows), pairs_of(len(nodes))
        found = {
            "interaction": terms.each_pair,
            "EBM": Additive(list(nodes), [Bag.of(self.ebm)]).terms(rows).each_pair,
        }
        for name, own in (("its attention", terms), ("paper", paper.model_.terms(rows))):
            found[name] = (own.attention + own.attention.mT)[:, *ends]
        for method in (self.faith_shap, self.integrated_hessians):
            found[method.__name__] = np.array(list(map(method, range(SLOW_PATIENTS))))
        return {name: np.abs(each).mean(0) for name, each in found.items()}


def typical_seconds(explain: Callable[[int], object], patients: int) -> float:
    """The median over patients, after one untimed call."""
    explain(0)
    ends = [time.perf_counter()]
    for row in range(patients):
        explain(row)
        ends.append(time.perf_counter())
    return float(np.median(np.diff(ends)))


def run() -> Iterator[Timing]:
    methods = Methods(0)
    x, label = methods.x, methods.label
    scores = [roc_auc_score(label, m.predict_proba(x)[:, 1]) for m in (methods.ours, methods.ebm)]
    if scores[0] < scores[1] - 0.01:
        raise Disagreement(f"The AUROC is {scores[0]:.3f}, and EBM's {scores[1]:.3f}.")
    ours = typical_seconds(lambda row: methods.ours.explain(x[[row]]), 200)
    timing = partial(Timing, f"one row of {x.shape[1]} columns", ours_seconds=ours)
    for peer, explain, patients in (
        ("EBM explain_local", lambda row: methods.ebm.explain_local(x[[row]]), 200),
        ("Faith-SHAP", methods.faith_shap, 5),
        ("Integrated Hessians", methods.integrated_hessians, 5),
    ):
        yield timing(peer=peer, peer_seconds=typical_seconds(explain, patients))


if __name__ == "__main__":
    for seed in range(5):
        methods = Methods(seed)
        found = {name: ranks(each, methods.planted) for name, each in methods.sizes().items()}
        print(f"seed {seed}: {found}", flush=True)
