"""Why a model gave a risk: log-odds for each variable that add up to it, and the rules behind."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from glassward.evaluation.recalibration import log_odds_of
from glassward.explaining.pairs import PatientGraph, patient_graphs
from glassward.explaining.paths import Paths
from glassward.explaining.shapley import expected_log_odds, tree_shapley
from glassward.explaining.wording import Phrase, line_words, path_words, phrases
from glassward.features.batch import Batch
from glassward.features.spec import FeatureSpec
from glassward.models.base import Scorer, risks_of
from glassward.models.interaction.terms import Pairwise
from glassward.models.recalibrated import Recalibrated
from glassward.models.scorecard.card import Scorecard
from glassward.models.trees import Trees

_RULES_EACH_WAY = 5
_ORDERS = 4
_GRAPHS_AT_ONCE = 256


@dataclass(frozen=True)
class Fired:
    rule: str
    log_odds: float
    variables: tuple[str, ...]


@dataclass(frozen=True)
class Reasons:
    method: str
    base: float
    contributions: dict[str, float]
    rules: list[Fired]
    graph: PatientGraph | None = None


Reasoner = Callable[[Batch], Iterator[Reasons]]


def reasoner(model: Scorer, spec: FeatureSpec) -> Reasoner:
    """A function from a batch to each of its rows' reasons."""
    match model:
        case Trees():
            return partial(_of_trees, model, Paths.of(model.forest), phrases(spec))
        case Scorecard():
            return partial(_of_scorecard, model, phrases(spec))
        case Pairwise() if model.adds_up:
            return partial(_of_pairs, model)
        case Recalibrated():
            return partial(_along_line, model, reasoner(model.model, spec))
    return partial(_by_removal, model)


def by_variables(spec: FeatureSpec, values: NDArray[np.float64]) -> dict[str, NDArray[np.float64]]:
    """`(row, feature)` values, summed for each variable."""
    names, owner = np.unique(spec.feature_variables, return_inverse=True)
    sums = np.zeros((len(names), len(values)))
    np.add.at(sums, owner, values.T)
    return dict(zip(names.tolist(), sums, strict=True))


def _rows(sums: dict[str, NDArray[np.float64]]) -> Iterator[dict[str, float]]:
    for row in np.array(list(sums.values())).T.tolist():
        yield dict(sorted(zip(sums, row, strict=True), key=lambda pair: -abs(pair[1])))


def _of_trees(model: Trees, paths: Paths, words: list[Phrase], batch: Batch) -> Iterator[Reasons]:
    base = model.forest.base_margin + expected_log_odds(paths)
    values, taken = tree_shapley(paths, batch.features, model.forest.n_trees)
    for sums, leaves in zip(_rows(by_variables(batch.spec, values)), taken, strict=True):
        rules = [rule for sign in (1, -1) for rule in _strongest(paths, words, leaves, sign)]
        yield Reasons("exact Shapley values of the trees", base, sums, rules)


def _strongest(
    paths: Paths, words: list[Phrase], leaves: NDArray[np.int64], sign: int
) -> list[Fired]:
    """The paths that push most in one direction; of those on the same variables, only the first."""
    found: dict[frozenset[str], Fired] = {}
    for leaf in leaves[np.argsort(-sign * paths.log_odds[leaves], kind="stable")]:
        if sign * paths.log_odds[leaf] <= 0 or len(found) == _RULES_EACH_WAY:
            break
        path = paths[leaf]
        variables = tuple(dict.fromkeys(words[bounds.feature].variable for bounds in path))
        if path and frozenset(variables) not in found:
            fired = Fired(path_words(path, words), float(paths.log_odds[leaf]), variables)
            found[frozenset(variables)] = fired
    return list(found.values())


def _of_scorecard(card: Scorecard, words: list[Phrase], batch: Batch) -> Iterator[Reasons]:
    points = card.points(batch.features)
    total, table = points.sum(1), log_odds_of(np.array(card.risks))
    base = table[-card.totals.start]
    # The printed risks are rounded, so a point is worth a little more or less at each total.
    usual = (table[-1] - table[0]) / max(len(table) - 1, 1)
    worth = np.where(
        total, (table[total - card.totals.start] - base) / np.where(total, total, 1), usual
    )
    earned, values = points * worth[:, None], np.zeros(batch.features.shape)
    for line, own in zip(card.lines, earned.T, strict=True):
        met = np.array([each.holds(batch.features) for each in line.conditions])
        for each, share in zip(line.conditions, met / np.maximum(met.sum(0), 1), strict=True):
            values[:, each.feature] += own * share
    for row, sums in enumerate(_rows(by_variables(batch.spec, values))):
        rules = [
            Fired(
                f"{line_words(line, words)} ({line.points:+} points)",
                value,
                tuple(words[each.feature].variable for each in line.conditions),
            )
            for line, count, value in zip(
                card.lines, points[row], earned[row].tolist(), strict=True
            )
            if count
        ]
        rules.sort(key=lambda rule: -rule.log_odds)
        yield Reasons("the scorecard's points", float(base), sums, rules)


def _of_pairs(model: Pairwise, batch: Batch) -> Iterator[Reasons]:
    for start in range(0, len(batch), _GRAPHS_AT_ONCE):
        terms = model.terms(model.read(batch.take(slice(start, start + _GRAPHS_AT_ONCE))))
        for graph in patient_graphs(model.nodes, terms):
            method = "the model's own terms, with each pair's shared between its two variables"
            yield Reasons(method, graph.base, graph.contributions, [], graph)


def _along_line(model: Recalibrated, inner: Reasoner, batch: Batch) -> Iterator[Reasons]:
    for found in inner(batch):
        yield replace(
            found,
            base=model.slope * found.base + model.intercept,
            contributions={name: model.slope * v for name, v in found.contributions.items()},
            rules=[replace(rule, log_odds=model.slope * rule.log_odds) for rule in found.rules],
        )


def _by_removal(model: Scorer, batch: Batch) -> Iterator[Reasons]:
    """Variables join a stay with nothing recorded, in a few random orders and their reverses."""
    spec, names = batch.spec, batch.spec.variables
    series, statics = (
        np.array([names.index(channel.variable) for channel in channels], np.int64)
        for channels in (spec.series, spec.statics)
    )
    ranks = np.random.default_rng(0).permuted(np.tile(np.arange(len(names)), (_ORDERS, 1)), axis=1)
    for row in range(len(batch)):
        values, fixed = batch.history(row)
        sums = np.zeros(len(names))
        for rank in (*ranks, *(len(names) - 1 - ranks)):
            known = rank < np.arange(len(names) + 1)[:, None]  # (step, variable)
            steps = Batch.of_histories(
                np.where(known[:, None, series], values, np.nan),
                np.where(known[:, statics], fixed, np.nan),
                spec,
            )
            log_odds = log_odds_of(risks_of([model], steps)[0])
            sums += np.diff(log_odds)[rank] / (2 * _ORDERS)
        [found] = _rows(dict(zip(names, sums[:, None], strict=True)))
        yield Reasons("sampled Shapley values of the variables", float(log_odds[0]), found, [])
