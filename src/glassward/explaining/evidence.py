"""Measures of whether a model's nodes and pairs say anything about the patients."""

from collections.abc import Sequence
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import stats
from scipy.spatial.distance import cdist, pdist

from glassward.evaluation.measure import log_loss
from glassward.models.interaction.terms import Floats, Terms, pairs_of

_MAPPED = 30
_TESTED = 10
_COVERED = 0.8
_DRAWS = 100


def leading(terms: Floats, count: int | None = None) -> NDArray[np.int64]:
    """The columns with the largest mean size, largest first, less those that are always 0."""
    sizes = np.abs(terms).mean(0)
    return np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)][:count]


def separability(points: Floats, label: NDArray[Any]) -> float:
    """Guan and Loew's distance-based separability index: 0 for mixed classes, 1 for far apart.

    >>> separability(np.array([[0.0], [1.0], [9.0], [10.0]]), np.array([0, 0, 1, 1]))
    1.0
    """
    classes = points[label == 1], points[label != 1]
    between = cdist(*classes).ravel()
    gaps = [stats.ks_2samp(pdist(own), between, method="asymp").statistic for own in classes]
    return float(np.mean(gaps))


def mapped_separability(terms: Terms, label: NDArray[Any], seed: int) -> tuple[float, float]:
    """The index on t-SNE maps of the leading own terms: alone, and with the leading pairs'."""
    from sklearn.manifold import TSNE

    own, pairs = (each[:, leading(each, _MAPPED)] for each in (terms.own, terms.each_pair))
    tsne = TSNE(perplexity=min(30, len(label) / 4), max_iter=500, init="random", random_state=seed)
    alone, both = (tsne.fit_transform(each) for each in (own, np.hstack([own, pairs])))
    return separability(alone, label), separability(both, label)


def compactness(terms: Terms) -> dict[str, float]:
    """Medians over patients, of the sizes of their own and pair terms."""
    own, pairs = np.abs(terms.own), np.abs(terms.each_pair)
    sizes = -np.sort(-np.hstack([own, pairs]))
    total = sizes.sum(1, keepdims=True).clip(1e-30)
    covered = sizes.cumsum(1) / total
    return {
        "terms_for_80%": int(np.median((covered < _COVERED).sum(1) + 1)),
        "share_of_5_largest": float(np.median(covered[:, :5][:, -1])),
        "share_of_pairs": float(np.median(pairs.sum(1) / total[:, 0])),
    }


def likelihood_ratio(picking: Terms, fresh: Terms, label: NDArray[Any]) -> dict[str, float]:
    """Logistic regressions on `fresh` patients, without and with the pairs that lead in `picking`.

    Both have the own terms of the leading nodes and of the pairs' ends, and the sum of the rest.
    """
    pairs = leading(picking.each_pair, _TESTED)
    ends = np.transpose(pairs_of(picking.own.shape[1]))[pairs]
    nodes = np.union1d(leading(picking.own, _TESTED), ends)
    alone = np.column_stack([fresh.own[:, nodes], np.delete(fresh.own, nodes, 1).sum(1)])
    designs = _basis(alone), _basis(np.hstack([alone, fresh.each_pair[:, pairs]]))
    added = designs[1].shape[1] - designs[0].shape[1]
    (least, risk), (most, _) = (_fit(x, label) for x in designs)
    # With few events for each term the statistic runs larger than χ². Bartlett's correction
    # rescales it by its mean over outcomes that are drawn from the model without pairs.
    draws = np.random.default_rng(0).random((_DRAWS, len(label))) < risk
    by_chance = np.mean([_fit(designs[1], y)[0] - _fit(designs[0], y)[0] for y in draws])
    rate = label.mean()
    blind = len(label) * (rate * np.log(rate) + (1 - rate) * np.log1p(-rate))
    return {
        "pairs": added,
        "mcfadden_without": float(1 - least / blind),
        "mcfadden_with": float(1 - most / blind),
        "aic_change": 2 * added - 2 * (most - least),
        "p": float(stats.chi2.sf(added * (most - least) / by_chance, added)) if added else 1.0,
    }


def _basis(x: Floats) -> Floats:
    """Independent columns that span the same regression."""
    centred = x.astype(np.float64) - x.mean(0, np.float64)
    basis, sizes, _ = np.linalg.svd(centred / centred.std(0).clip(1e-9), full_matrices=False)
    return basis[:, sizes > 1e-4 * sizes[0]] * len(x) ** 0.5


def _fit(x: Floats, label: NDArray[Any]) -> tuple[float, Floats]:
    """The greatest log-likelihood, and the risks that have it."""
    from sklearn.linear_model import LogisticRegression

    risk = LogisticRegression(C=1e4, tol=1e-6, max_iter=1000).fit(x, label).predict_proba(x)[:, 1]
    return -len(x) * log_loss(label, risk, np.ones(len(x))), risk


def agreement(members: Sequence[Terms]) -> dict[str, float]:
    """Means over every two members, which explain the same patients."""

    def shared(first: Floats, second: Floats) -> float:
        return len(np.intersect1d(leading(first, _TESTED), leading(second, _TESTED)))

    twos = list(combinations(members, 2))
    alike = [np.corrcoef(a.nodes.ravel(), b.nodes.ravel())[0, 1] for a, b in twos]
    return {
        "correlation_of_nodes": float(np.mean(alike)),
        "top_10_nodes_shared": float(np.mean([shared(a.nodes, b.nodes) for a, b in twos])),
        "top_10_pairs_shared": float(np.mean([shared(a.each_pair, b.each_pair) for a, b in twos])),
    }
