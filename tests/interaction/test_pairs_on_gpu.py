"""The interaction network on a GPU, with the CPU as the oracle. Needs only torch and NumPy."""

import copy

import pytest
import torch

from glassward.models.interaction.network import Shape
from glassward.models.interaction.training import Examples, Schedule, train_network

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")


def examples(seed, rows, device):
    """The label is whether nodes 0 and 1 have the same sign."""
    torch.manual_seed(seed)
    slots, course = torch.randn(rows, 8, 2), torch.randn(rows, 4, 3, 2)
    label = (slots[:, 0, 0] * slots[:, 1, 0] > 0).float()
    return Examples(*(each.to(device) for each in (slots, course, label, torch.ones(rows))))


@pytest.mark.parametrize("messages", ["products", "plain", "none"])
def test_it_learns_repeats_itself_and_answers_alike_on_the_cpu(messages):
    shape = Shape((0, 1, 2, 3, 3, 3, 4, 5), 2, 3, 12, 4, 0.1, "gatv2", messages)
    lessons = examples(0, 3000, "cuda"), examples(1, 500, "cuda")
    schedule = Schedule(400, 15, 128, 0.01, 0.1, 1, 6)
    (network, losses), (_, again) = (
        train_network(shape, *lessons, schedule, 0, lambda share: None) for _ in range(2)
    )
    assert min(losses) < 0.55 and losses == again
    here = copy.deepcopy(network).cpu()(*examples(2, 50, "cpu").inputs).log_odds
    there = network(*examples(2, 50, "cuda").inputs).log_odds
    torch.testing.assert_close(there.cpu(), here, atol=0.02, rtol=0.01)
