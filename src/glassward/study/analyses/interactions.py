"""The cohort's ranked variables and pairs, and the tests of those explanations."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import stats

from glassward import parquet
from glassward.cohort.sampling import one_row_each
from glassward.cohort.splits import SPLITS, TRAIN, VALIDATION
from glassward.evaluation.analysis import Analysis, Row
from glassward.evaluation.bootstrap import interval
from glassward.explaining import evidence
from glassward.explaining.removal import Remover, highest
from glassward.explaining.wording import label
from glassward.features.spec import FeatureSpec
from glassward.limits import SMALLEST_COUNT
from glassward.models.interaction.readings import Readings
from glassward.models.interaction.terms import Pairwise, Terms, pairs_of
from glassward.parquet import Columns
from glassward.study.analyses.explanation_tables import tables
from glassward.study.resume import Run
from glassward.study.stages import cohort, evaluation, interaction, scoring
from glassward.study.stages.cohort import Buckets

_PATIENTS = 2000
_PICKING_PATIENTS = 1000
_REMOVAL_PATIENTS = 256
_MAPPED_PATIENTS = 400
_REMOVED = (1, 2, 5, 10)
_RANKED = 10
_REGRESSION_EVENTS = 100


@dataclass(frozen=True, eq=False)
class _Bench:
    """A model with one prediction each of some held-out patients, and of some training ones."""

    model: Pairwise
    rows: Readings
    label: NDArray[Any]
    training: Readings
    spec: FeatureSpec
    seed: int

    @cached_property
    def terms(self) -> Terms:
        return self.model.terms(self.rows)

    @cached_property
    def members(self) -> list[Terms]:
        return [each.terms(self.rows.take(slice(_MAPPED_PATIENTS))) for each in self.model.apart()]

    @property
    def remover(self) -> Remover:
        return Remover.of(self.model, self.rows.take(slice(_REMOVAL_PATIENTS)), self.spec)


def _ranks(bench: _Bench) -> dict[str, list[Row]]:
    terms, names = bench.terms, [label(name) for name in bench.model.nodes]
    edges = None if terms.attention is None else terms.attention.mean(0)
    whole = terms.nodes
    nodes: list[Row] = [
        {"variable": names[at], "size": float(np.abs(whole[:, at]).mean())}
        | {"own": float(np.abs(terms.own[:, at]).mean())}
        | ({} if edges is None else {"attention": float(edges[at].sum())})
        for at in evidence.leading(whole)
    ]
    leaders = np.concatenate([evidence.leading(each.each_pair, _RANKED) for each in bench.members])
    sizes, (first, second) = np.abs(terms.each_pair).mean(0), pairs_of(len(names))
    pairs: list[Row] = [
        {"variable": names[a], "with": names[b], "size": float(sizes[at])}
        | {"seeds": f"{np.count_nonzero(leaders == at)} of {len(bench.members)}"}
        | ({} if edges is None else {"attention": float(edges[a, b] + edges[b, a])})
        for at, a, b in ((at, first[at], second[at]) for at in evidence.leading(terms.each_pair))
    ]
    return {"nodes": nodes, "pairs": pairs}


def _deletion(bench: _Bench) -> dict[str, list[Row]]:
    remover, rng, rows = bench.remover, np.random.default_rng(bench.seed), list[Row]()
    sizes = np.abs(bench.model.terms(remover.rows).nodes)
    draws = rng.integers(len(sizes), size=(1000, len(sizes)))
    chance = rng.random(sizes.shape)
    for count in (each for each in _REMOVED if each < sizes.shape[1]):
        ranked, random = (remover.change(highest(each, count)) for each in (sizes, chance))
        low, high = interval(ranked[draws].mean(1) / random[draws].mean(1))
        rows.append(
            {"removed": count, "highest": float(ranked.mean()), "at_random": float(random.mean())}
            | {"ratio": float(ranked.mean() / random.mean()), "ratio_low": low, "ratio_high": high}
        )
    return {"deletion": rows}


def _perturbation(bench: _Bench) -> dict[str, list[Row]]:
    remover, ranked = bench.remover, evidence.leading(bench.terms.nodes)
    everyone = np.tile(np.arange(len(bench.model.nodes)), (len(remover.rows), 1))
    rows: list[Row] = [
        {"importance": rank, "variable": label(bench.model.nodes[node])}
        | {"risk_change": float(remover.change(everyone == node).mean())}
        | {"explanation_change": remover.explanation_change(node)}
        for rank, node in zip(("most", "least"), (*ranked[:1], *ranked[-1:]), strict=False)
    ]
    return {"perturbation": rows}


def _separability(bench: _Bench) -> dict[str, list[Row]]:
    members, found = bench.model.apart(), []
    for at, member in enumerate(members):
        own = np.arange(at, len(bench.label), len(members))[:_MAPPED_PATIENTS]
        if _has_both(bench.label[own]):
            terms = member.terms(bench.rows.take(own))
            found.append(evidence.mapped_separability(terms, bench.label[own], bench.seed))
    if not found:
        return {}
    alone, both = np.transpose(found)
    p = stats.ttest_rel(both, alone).pvalue if np.ptp(both - alone) else np.nan
    row: Row = {"splits": len(found), "nodes_alone": float(alone.mean())}
    return {"separability": [row | {"with_pairs": float(both.mean()), "p": float(p)}]}


def _others(bench: _Bench) -> dict[str, list[Row]]:
    gap = np.abs(bench.terms.log_odds - bench.model.log_odds(bench.rows)).max()
    found = {"compactness": [evidence.compactness(bench.terms)], "gap": [{"gap": float(gap)}]}
    if _has_both(bench.label, _REGRESSION_EVENTS):
        picking = bench.model.terms(bench.training)
        found["likelihood-ratio"] = [evidence.likelihood_ratio(picking, bench.terms, bench.label)]
    if len(bench.members) > 1:
        found["agreement"] = [evidence.agreement(bench.members)]
    return found


def _has_both(labels: NDArray[Any], least: int = SMALLEST_COUNT) -> bool:
    return min(labels.sum(), len(labels) - labels.sum()) >= least


def _read(buckets: Buckets, block_hours: int, shares: dict[int, float], bucket: int) -> Columns:
    samples, batch = buckets.read(bucket)
    rows = np.concatenate([one_row_each(samples, *each) for each in shares.items()])
    about = {name: samples[name][rows] for name in ("key", "label", "split")}
    return about | vars(Readings.of(batch.take(rows), block_hours))


def _try(benches: dict[str, _Bench], job: tuple[str, Any]) -> dict[str, list[Row]]:
    name, test = job
    found = test(benches[name])
    return {table: [{"model": name} | row for row in rows] for table, rows in found.items()}


def explanations(run: Run) -> Iterator[Analysis]:
    study, buckets = run.study, cohort.buckets(run)
    if not study.interaction.members:
        return
    split, sizes = evaluation.judged_split(study), cohort.result(run).flow.splits
    shares = {split: _PATIENTS / sizes[SPLITS[split]].patients}
    shares[TRAIN] = _PICKING_PATIENTS / sizes["train"].patients
    read = partial(_read, buckets, interaction.lesson(run).layout.block_hours, shares)
    found = parquet.concatenate(run.workers.map("explaining", read, buckets.numbers))
    found = parquet.take(found, np.argsort(found["key"]))
    rows, held = Readings(found["x"], found["course"]), found["split"] == split
    about = rows.take(held), found["label"][held], rows.take(~held), buckets.spec, study.seed
    benches = {
        fit.name: _Bench(model, *about)
        for fit, stage in scoring.fits(run)
        if fit.name in ("interaction", "ebm")
        and isinstance(model := fit.load(stage, selected=split == VALIDATION), Pairwise)
    }
    tests = [_deletion, _perturbation, _separability, _others] * study.compares_explanations
    jobs = [(name, test) for test in (*tests, _ranks) for name in benches]
    results: dict[str, list[Row]] = {}
    for answer in run.workers.map("testing explanations", partial(_try, benches), jobs):
        for table, more in answer.items():
            results.setdefault(table, []).extend(more)
    yield from tables(results, SPLITS[split], study.compares_explanations)
