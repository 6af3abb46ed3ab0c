"""The batched network against torch's own layers and plain loops."""

from dataclasses import replace

import numpy as np
import pytest
import torch

from glassward.models.interaction.network import Network, Shape

SHAPE = Shape((0, 1, 2, 2, 3), 4, 2, 6, 3, 0.0, "gatv2", "products")


def random_network(shape, members=1, seed=0):
    torch.manual_seed(seed)
    network = Network(shape, members).eval().requires_grad_(False)
    for parameter in network.parameters():
        parameter.normal_(0, 0.7)
    return network, torch.randn(5, 4, 7), torch.randn(3, 2, 2, 7)


def test_each_series_has_an_lstm_of_its_own():
    network, _, course = random_network(SHAPE, members=2)
    found = network.project._lstm(course)
    for member, series in np.ndindex(2, 2):
        lstm, layer = torch.nn.LSTM(2, 3).requires_grad_(False), network.project.gates
        order = (
            torch.arange(12).view(4, 3)[[0, 1, 3, 2]].flatten()
        )  # torch has the output gate last
        weight, bias = layer.weight[member, series, order], layer.bias[member, series, order, 0]
        lstm.weight_ih_l0[:], lstm.weight_hh_l0[:] = weight[:, :2], weight[:, 2:]
        lstm.bias_ih_l0[:], lstm.bias_hh_l0[:] = bias, 0
        last = lstm(course[:, series].mT)[0][-1]
        expected = network.project.ending.weight[member, series] @ last.T
        torch.testing.assert_close(found[member, series], expected)


def test_the_papers_terms_add_up_to_its_equations():
    network, *inputs = random_network(replace(SHAPE, attention="gat", messages="plain"))
    found, nodes = network(*inputs), network.project(*inputs)[0]
    for row in range(7):
        h = nodes[..., row]
        ends, score = (
            h @ network.ends.weight[0, 0].T + network.ends.bias.flatten(),
            network.edge_score,
        )
        scores = [[(i[:2] + j[2:]) @ score.flatten() for j in ends] for i in ends]
        alpha = torch.nn.functional.leaky_relu(torch.tensor(scores), 0.2).softmax(1)
        beta = (torch.cat([h, alpha @ h], 1) @ network.node_score.weight.flatten()).softmax(0)
        whole = beta @ alpha @ (h @ network.message.weight[0, 0].T + network.message.bias.flatten())
        risk = network.risk.weight[0, 0] @ (network.hidden.weight[0, 0] @ whole).relu()
        assert found.log_odds[0, row] == pytest.approx(float(risk + network.base), abs=1e-4)
        torch.testing.assert_close(found.edges[0, ..., row], beta[:, None] * alpha)


@pytest.mark.parametrize(("attention", "alike"), [("gat", True), ("gatv2", False)])
def test_only_gatv2_lets_nodes_rank_their_neighbours_differently(attention, alike):
    network, *inputs = random_network(replace(SHAPE, attention=attention, messages="plain"))
    favourite = network(*inputs).edges[0].argmax(1)
    assert bool((favourite == favourite[0]).all()) == alike


@pytest.mark.parametrize("messages", ["products", "plain", "none"])
def test_members_in_one_batch_answer_as_they_do_alone(messages):
    shape = replace(SHAPE, messages=messages)
    together, *inputs = random_network(shape, members=3)
    for member in range(3):
        alone = Network(shape).eval()
        alone.load_state_dict({k: v[[member]] for k, v in together.state_dict().items()})
        torch.testing.assert_close(alone(*inputs).log_odds[0], together(*inputs).log_odds[member])


def test_a_pair_adds_nothing_while_one_of_its_nodes_is_average():
    network, *inputs = random_network(SHAPE)
    network.centre.mean[0, 1] = network.project(*inputs)[0, 1, :, :1]
    found = network(*inputs)
    assert found.pairs[0, 1, :, 0].abs().max() == found.pairs[0, :, 1, 0].abs().max() == 0
    assert found.own[0, 1, 0] == 0 and found.pairs[0, 0, 2, 0] != 0
