"""How much of the simulator's graph is recovered from its charted events.

Run this file to print the table in docs/graph.md.
"""

import time

import numpy as np

from glassward.causal.discovery import discover_graph
from glassward.causal.panel import build_panel
from glassward.causal.settings import PAPER_VARIABLES, GraphSettings
from glassward.simulator.cohort import simulate_cohort
from glassward.simulator.mechanisms import MECHANISMS

HOURS = 48
VARIABLES = (*(name for name in PAPER_VARIABLES if name != "sofa"), "gcs", "urine", "bun", "sodium")
TRUTH = {
    (edge.cause, edge.effect): edge.strength
    for edge in MECHANISMS
    if edge.cause in VARIABLES and edge.effect in VARIABLES
}


def charted_hours(count, seed):
    """The first arguments of `build_panel`, with each value in the hour it became known."""
    stays, events = (table.to_pandas() for table in simulate_cohort(count, seed))
    stay = (events.stay_id - stays.stay_id[0]).to_numpy()
    one_hour = np.timedelta64(1, "h")
    hour = (events.known.to_numpy() - stays.admitted.to_numpy()[stay]) // one_hour
    length = ((stays.discharged - stays.admitted) // one_hour).clip(upper=HOURS).to_numpy()
    offsets = np.concatenate([[0], np.cumsum(length)])

    def column(name):
        values = np.full(offsets[-1], np.nan, np.float32)
        rows = (events.variable == name).to_numpy() & (hour < length[stay])
        values[offsets[stay[rows]] + hour[rows]] = events.value.to_numpy()[rows]
        return values

    ratio = 100 * column("pao2") / column("fio2")
    columns = [ratio if name == "pf_ratio" else column(name) for name in VARIABLES]
    return np.column_stack(columns), offsets, stays.patient_id.to_numpy(np.uint64), VARIABLES


def score(graph):
    """Precision and recall of links, whatever their direction, and of arrows, at any lag."""
    links = {frozenset((edge.cause, edge.effect)) for edge in graph.edges}
    arrows = {(edge.cause, edge.effect) for edge in graph.edges if edge.origin != "undirected"}
    true_links = set(map(frozenset, TRUTH))
    return {
        "link precision": len(links & true_links) / len(links),
        "link recall": len(links & true_links) / len(true_links),
        "arrow precision": len(arrows & set(TRUTH)) / len(arrows),
        "arrow recall": len(arrows & set(TRUTH)) / len(TRUTH),
    }


def measure(count, settings, seeds):
    """The mean scores over seeds, with the processor time that one graph takes."""
    rows = []
    for seed in seeds:
        hours = charted_hours(count, seed)
        start = time.process_time()
        graph = discover_graph(build_panel(*hours, settings), settings, seed)
        rows.append(score(graph) | {"seconds": time.process_time() - start})
    return {name: round(float(np.mean([row[name] for row in rows])), 2) for name in rows[0]}


if __name__ == "__main__":
    for count, algorithm in [(1500, "both"), (6000, "both"), (6000, "pc"), (6000, "ges")]:
        print(count, algorithm, measure(count, GraphSettings(algorithm=algorithm), range(10, 15)))
