import pytest
import torch

from benchmarks.planted import plant
from glassward import InteractionGraph


@pytest.mark.slow
def test_three_planted_pairs_lead_among_32_nodes():
    torch.set_num_threads(1)
    found = 0
    for seed in range(100, 105):
        x, label, planted = plant(seed, 4000)
        leading = InteractionGraph(random_state=seed).fit(x, label).interactions_[:10]
        found += set(planted) <= {(int(first), int(second)) for first, second, _ in leading}
    assert found >= 4
