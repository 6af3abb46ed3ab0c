"""The titles and notes of the tables on interactions, and the Co-12 summary of them."""

from collections.abc import Iterator

from glassward.evaluation.analysis import Analysis, Row
from glassward.explaining.removal import DONORS

SECTION = "interactions"
_SHOWN = 10

_RANKS = {
    "nodes": (
        "The leading variables",
        "Size is the mean absolute log-odds that a variable adds for {split} patients, with half "
        "of each of its pairs; own leaves the pairs out. Attention is the paper's importance; "
        "outside the paper preset it stays nearly even, and says little.",
    ),
    "pairs": (
        "The leading interactions",
        "Size is the mean absolute log-odds that a pair adds to its two own terms. Seeds counts "
        "the members that have it among their own 10 leading pairs: distrust one that few have.",
    ),
}
_TESTS = {
    "deletion": (
        "Deletion",
        "The mean absolute change in risk when each patient's highest-ranked nodes are removed, "
        f"and when as many random ones are. A removed node takes the data of {DONORS} other "
        "patients in turn, and the risks are averaged.",
    ),
    "perturbation": (
        "Perturbing the most and the least important node",
        "The node is removed for every patient. The change in the explanation is a share of the "
        "summed sizes of all nodes' terms.",
    ),
    "separability": (
        "Separability of the outcomes",
        "The distance-based separability index, from 0 to 1, on t-SNE maps of the 30 leading own "
        "terms, and of those with the 30 leading pairs. In each split one member, trained with "
        "its own patients held out, explains its own part of the {split} patients. p is from a "
        "paired t-test. The maps are not shown, as each dot is a patient.",
    ),
    "compactness": (
        "Compactness",
        "For the median patient: how many own and pair terms make up 80% of their summed sizes, "
        "and the shares of the five largest and of all pairs.",
    ),
    "likelihood-ratio": (
        "Do the interactions improve the fit?",
        "Logistic regressions on {split} patients, without and with the 10 pairs that lead in "
        "training patients. A negative change in AIC favours the pairs. p is from the "
        "likelihood-ratio test, with Bartlett's correction.",
    ),
    "agreement": (
        "Agreement across seeds",
        "Means over every two members, on the same patients: the correlation of their nodes' "
        "terms, and how many of their 10 leading nodes and pairs are the same.",
    ),
}
# Each property's table and how to quote a row of it.
_MEASURED = {
    "Correctness": ("deletion", "ratio {ratio:.1f} for {removed} removed"),
    "Completeness": ("gap", "the terms add up to the log-odds, within {gap:.0e}"),
    "Consistency": ("agreement", "correlation {correlation_of_nodes:.2f} across seeds"),
    "Continuity": ("perturbation", "{explanation_change:.1%} changes with the least node"),
    "Contrastivity": ("separability", "index {nodes_alone:.3f}, with pairs {with_pairs:.3f}"),
    "Compactness": ("compactness", "{terms_for_80%} terms make up 80%"),
    "Confidence": ("likelihood-ratio", "p = {p:.2g} for the pairs"),
}
_FOR_PEOPLE = {
    "Covariate complexity": "Whether clinicians understand these variables and pairs.",
    "Composition": "Whether the patient's page presents them well.",
    "Context": "Whether they help with the decision at hand.",
    "Coherence": "Whether they agree with clinical knowledge.",
    "Controllability": "Whether users can question and correct them.",
}


def tables(results: dict[str, list[Row]], split: str, tested: bool) -> Iterator[Analysis]:
    for model in dict.fromkeys(row["model"] for row in results.get("nodes", [])):
        for name, (title, note) in _RANKS.items():
            own = [row for row in results[name] if row["model"] == model]
            rows = [{key: each for key, each in row.items() if key != "model"} for row in own]
            if model != "interaction":
                title, note = f"{title} of {model}", "The same measures."
            note = note.format(split=split)
            yield Analysis(f"{model}-{name}", title, note, rows, SECTION, _SHOWN)
    if not tested:
        return
    for name, (title, note) in _TESTS.items():
        rows = results.get(name, [])
        note = note.format(split=split) if rows else "Not done: too few patients, nodes or members."
        yield Analysis(name, title, note, rows, SECTION)
    yield Analysis(
        "co-12",
        "The Co-12 properties of explanations",
        "Nauta and others' twelve properties. A run can measure seven; five need people.",
        list(_co_12(results)),
        SECTION,
    )


def _co_12(results: dict[str, list[Row]]) -> Iterator[Row]:
    for name, (table, words) in _MEASURED.items():
        # A model's last row counts: its least important node, and its deletion of up to 5.
        last = {row["model"]: row for row in results.get(table, []) if row.get("removed", 0) <= 5}
        found = "; ".join(f"{model}: {words.format_map(row)}" for model, row in last.items())
        yield {"property": name, "status": "measured" if last else "not done", "evidence": found}
    for name, question in _FOR_PEOPLE.items():
        yield {"property": name, "status": "needs people", "evidence": question}
