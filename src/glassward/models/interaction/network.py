"""The interaction network: a projection for each node, attention between all, and a read-out.

Tensors are `(member, node, width, batch)`. Every node has layers of its own, and all nodes and all
members of an ensemble run as one batched product. Pairs are `(member, receiver, sender, batch)`.
"""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

_COUPLING_RATE = 0.2
_LEAST_VARIANCE = 0.01
_PAIR_WIDTH = 4
_HEAD_WIDTH = 32


@dataclass(frozen=True)
class Shape:
    owners: tuple[int, ...]
    """The node of each channel. A categorical variable has a channel for each code."""
    slots: int
    """The numbers that describe a channel."""
    series: int
    """The first channels, which also have a course in time."""
    width: int = 12
    memory: int = 6
    """The width of a series' LSTM."""
    dropout: float = 0.3
    attention: Literal["gatv2", "gat"] = "gatv2"
    messages: Literal["products", "plain", "none"] = "products"

    @property
    def nodes(self) -> int:
        return max(self.owners) + 1


class Pass(NamedTuple):
    """`base`, `own` and `pairs` add up to the log-odds."""

    base: Tensor  # (member, 1), or (member, batch) for a network without the graph
    own: Tensor  # (member, node, batch)
    pairs: Tensor
    read_out: Tensor  # (member, node, batch): β, the paper's importance of a node
    attention: Tensor  # α

    @property
    def edges(self) -> Tensor:
        """The paper's importance of an edge."""
        return self.read_out[:, :, None] * self.attention

    @property
    def log_odds(self) -> Tensor:
        return self.base + self.own.sum(1) + self.pairs.sum((1, 2))


class Layers(nn.Module):
    """A linear layer for each of `count` nodes, or with a count of 1 one that all nodes share."""

    def __init__(
        self, members: int, count: int, inputs: int, outputs: int, bias: bool = True
    ) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.randn(members, count, outputs, inputs) / inputs**0.5)
        self.bias = nn.Parameter(torch.zeros(members, count, outputs, 1)) if bias else None

    def forward(self, x: Tensor) -> Tensor:
        return self.weight @ x if self.bias is None else self.weight @ x + self.bias


class Centre(nn.Module):
    """Mean 0 over patients, so that a term is 0 for the average one, and a spread of 1."""

    mean: Tensor
    scale: Tensor

    def __init__(self, *shape: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(*shape, 1))
        self.register_buffer("scale", torch.ones(*shape, 1))

    def forward(self, x: Tensor, weight: Tensor | None) -> Tensor:
        if weight is None:
            return (x - self.mean) * self.scale
        share = (weight / weight.sum())[:, None]
        mean = x @ share
        scale = (((x - mean).square() @ share).mean(2, keepdim=True) + _LEAST_VARIANCE).rsqrt()
        self.mean.copy_(mean.detach())
        self.scale.copy_(scale.detach())
        return (x - mean) * scale


class Projection(nn.Module):
    """Step 1: each node's data as one vector, through an LSTM where it has a course in time."""

    owners: Tensor

    def __init__(self, shape: Shape, members: int) -> None:
        super().__init__()
        self.shape, width = shape, shape.width
        self.register_buffer("owners", torch.tensor(shape.owners), persistent=False)
        self.slots = Layers(members, len(shape.owners), shape.slots, width)
        self.gates = Layers(members, shape.series, 2 + shape.memory, 4 * shape.memory)
        self.ending = Layers(members, shape.series, shape.memory, width, bias=False)

    def forward(self, slots: Tensor, course: Tensor) -> Tensor:
        channels = self.slots(slots)
        members, _, width, batch = channels.shape
        nodes = channels.new_zeros(members, self.shape.nodes, width, batch)
        nodes = nodes.index_add(1, self.owners, channels)
        if self.shape.series:
            nodes = nodes.index_add(1, self.owners[: self.shape.series], self._lstm(course))
        return functional.silu(nodes)

    def _lstm(self, course: Tensor) -> Tensor:  # (block, series, 2, batch)
        members, width = len(self.gates.weight), self.shape.memory
        state = memory = course.new_zeros(members, self.shape.series, width, course.shape[-1])
        for block in course:
            gates = self.gates(torch.cat([block.expand(members, -1, -1, -1), state], 2))
            let_in, keep, let_out, news = gates.sigmoid().split(width, 2)
            memory = keep * memory + let_in * (2 * news - 1)  # tanh, from the same sigmoid
            state = let_out * memory.tanh()
        return self.ending(state)


class Network(nn.Module):
    def __init__(self, shape: Shape, members: int = 1) -> None:
        super().__init__()
        self.shape, nodes, width = shape, shape.nodes, shape.width
        self.project = Projection(shape, members)
        self.centre = Centre(members, nodes, width)
        self.base = nn.Parameter(torch.zeros(members, 1))
        self.own = nn.Parameter(torch.zeros(members, nodes, width, 1))
        if shape.messages != "none":
            self.ends = Layers(members, 1, width, 2 * _PAIR_WIDTH)
            self.edge_score = nn.Parameter(torch.randn(members, 1, 1, _PAIR_WIDTH, 1) / 4)
            self.node_score = Layers(members, 1, 2 * width, 1, bias=False)
        if shape.messages == "products":
            self.factors = Layers(members, nodes, width, _PAIR_WIDTH, bias=False)
            self.centre_factors = Centre(members, nodes, _PAIR_WIDTH)
            self.raw_coupling = nn.Parameter(torch.zeros(members, nodes, nodes, _PAIR_WIDTH, 1))
        else:
            self.message = Layers(members, 1, width, width)
            inputs = width * (nodes if shape.messages == "none" else 1)
            # Without a bias, the head is exactly its gradient times its input.
            self.hidden = Layers(members, 1, inputs, _HEAD_WIDTH, bias=False)
            self.risk = Layers(members, 1, _HEAD_WIDTH, 1, bias=False)

    def forward(self, slots: Tensor, course: Tensor, weight: Tensor | None = None) -> Pass:
        """With the rows' `weight`, nodes are centred on this batch, whose means are kept."""
        h, factors = self.standardise(self.project(slots, course), weight)
        if self.shape.messages == "none":
            return self._without_graph(h)
        attention = self._attention(h)
        heard = torch.einsum("mijb,mjwb->miwb", attention, h)
        read_out = self._shares(self.node_score(torch.cat([h, heard], 2))[:, :, 0], 1)
        reach = read_out[:, :, None] * attention
        if self.shape.messages == "plain":
            return Pass(self.base, *self._plain(h, reach), read_out, attention)
        pairs = self._products(factors) * reach * self.shape.nodes**2
        return Pass(self.base, (self.own * h).sum(2), pairs, read_out, attention)

    def standardise(self, projected: Tensor, weight: Tensor | None) -> tuple[Tensor, Tensor]:
        """The nodes' vectors, and the factors that they bring to a product."""
        h = functional.dropout(self.centre(projected, weight), self.shape.dropout, self.training)
        if self.shape.messages != "products":
            return h, h
        return h, self.centre_factors(self.factors(h), weight)

    @property
    def coupling(self) -> Tensor:
        """How strongly each pair of nodes interacts. It learns slowly, as there are so many."""
        nodes = self.shape.nodes
        others = 1 - torch.eye(nodes, device=self.base.device)
        return self.raw_coupling * others[..., None, None] * _COUPLING_RATE

    def _attention(self, h: Tensor) -> Tensor:
        """Steps 2 and 3: every node attends to every node."""
        receiver, sender = self.ends(h).split(_PAIR_WIDTH, 2)
        both = receiver[:, :, None] + sender[:, None]
        if self.shape.attention == "gatv2":
            return self._shares((functional.leaky_relu(both, 0.2) * self.edge_score).sum(3), 2)
        return self._shares(functional.leaky_relu((both * self.edge_score).sum(3), 0.2), 2)

    def _shares(self, scores: Tensor, among: int) -> Tensor:
        """Unbounded attention settles on a few products early, and the rest never learn."""
        return (scores.tanh() / 2 if self.shape.messages == "products" else scores).softmax(among)

    def _products(self, factors: Tensor) -> Tensor:
        """A message multiplies its two centred nodes, so it cannot carry the effect of one."""
        return (self.coupling * factors[:, None] * factors[:, :, None]).sum(3)

    def _plain(self, h: Tensor, reach: Tensor) -> tuple[Tensor, Tensor]:
        """The paper's: a message is its sender's vector, and a perceptron reads their sum."""
        messages = self.message(h)
        whole = (reach.sum(1)[:, :, None] * messages).sum(1, keepdim=True)
        slope = self.hidden.weight.mT @ (self.risk.weight.mT * (self.hidden(whole) > 0))
        flows = reach * (slope * messages).sum(2)[:, None]
        own = flows.diagonal(dim1=1, dim2=2).mT
        return own, flows - own.mT.diag_embed(dim1=1, dim2=2)

    def _without_graph(self, h: Tensor) -> Pass:
        """A perceptron on all nodes side by side. What it adds belongs to no node or pair."""
        joint = self.risk(functional.silu(self.hidden(h.flatten(1, 2)[:, None])))[:, 0, 0]
        own = (self.own * h).sum(2)
        nothing = own.new_zeros(len(h), 1, 1, h.shape[-1])
        return Pass(self.base + joint, own, nothing, nothing[:, 0], nothing)
