"""The backdoor set of an input's effect on the model's output, as DoWhy identifies it."""

from collections.abc import Iterable
from typing import Any

import networkx as nx
from dowhy.causal_graph import CausalGraph
from dowhy.causal_identifier import CausalIdentifier

from glassward.attribution.orientations import Orientation

_OUTPUT = "output"


class _Graph(CausalGraph):
    """DoWhy 0.8 asks for d-separation by a name that NetworkX has since dropped."""

    def check_dseparation(
        self, nodes1: Iterable[str], nodes2: Iterable[str], nodes3: Iterable[str], **options: Any
    ) -> bool:
        graph = options.get("new_graph") or self._graph
        return nx.is_d_separator(graph, set(nodes1), set(nodes2), set(nodes3))

    def check_valid_backdoor_set(self, *nodes: Iterable[str], **options: Any) -> dict[str, bool]:
        return {"is_dseparated": self.check_dseparation(*nodes, **options)}


def backdoor_set(way: Orientation) -> list[int]:
    """The largest valid set, which leaves the least noise. The model reads every input."""
    # Nodes go by number: DoWhy parses its graph from text, where users' names have no place.
    graph = nx.relabel_nodes(way.dag, str)
    graph.add_edges_from([(node, _OUTPUT) for node in graph])
    unit, text = [str(way.unit)], " ".join(nx.generate_gml(graph))
    causal = _Graph(unit, [_OUTPUT], text, observed_node_names=list(graph))
    identifier = CausalIdentifier(
        causal, CausalIdentifier.NONPARAMETRIC_ATE, CausalIdentifier.BACKDOOR_MAX
    )
    found = [each["backdoor_set"] for each in identifier.identify_backdoor(unit, [_OUTPUT])]
    return sorted(map(int, max(found, key=len)))
