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
_BROAD_RATE = 0.1
_LEAST_VARIANCE = 0.01
_PAIR_WIDTH = 2
_SCORE_WIDTH = 2
_HEAD_WIDTH = 32


@dataclass(frozen=True)
class Shape:
    owners: tuple[int, ...]
    """The node of each channel. A categorical variable has a channel for each code."""
    slots: int
    """The numbers that describe a channel."""
    series: int
    """The first channels, which also have a course in time."""
    width: int
    memory: int
    """The width of a series' LSTM."""
    dropout: float
    attention: Literal["gatv2", "gat"]
    messages: Literal["products", "plain", "none"]

    @property
    def nodes(self) -> int:
        return max(self.owners) + 1


class Pass(NamedTuple):
    """`base`, `own` and `pairs` add up to the log-odds."""

    base: Tensor  # (member, 1), or (member, batch) for a network without the graph
    own: Tensor  # (member, node, batch)
    pairs: Tensor
    edges: Tensor  # the receiver's share of the read-out, β, times its attention to the sender, α
    broad: Tensor  # the factors that training keeps small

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
        # As a product, since adding by index on a GPU rounds differently from run to run.
        owners = functional.one_hot(torch.tensor(shape.owners)).T.float()
        self.register_buffer("owners", owners, persistent=False)
        self.slots = Layers(members, len(shape.owners), shape.slots, width)
        self.gates = Layers(members, shape.series, 2 + shape.memory, 4 * shape.memory)
        self.ending = Layers(members, shape.series, shape.memory, width, bias=False)

    def forward(self, slots: Tensor, course: Tensor) -> Tensor:
        channels = self.slots(slots)
        if series := self.shape.series:
            channels = torch.cat(
                [channels[:, :series] + self._lstm(course), channels[:, series:]], 1
            )
        return functional.silu(self.owners @ channels.flatten(2)).unflatten(2, channels.shape[2:])

    def _lstm(self, course: Tensor) -> Tensor:  # (block, series, 2, batch)
        members, width = len(self.gates.weight), self.shape.memory
        state = memory = course.new_zeros(members, self.shape.series, width, course.shape[-1])
        for block in course[:, None].expand(-1, members, -1, -1, -1):
            gates = self.gates(torch.cat([block, state], 2))
            let_in, keep, let_out, news = gates.chunk(4, 2)
            memory = torch.addcmul(keep.sigmoid() * memory, let_in.sigmoid(), news.tanh())
            state = let_out.sigmoid() * memory.tanh()
        return self.ending(state)


class Network(nn.Module):
    others: Tensor

    def __init__(self, shape: Shape, members: int = 1) -> None:
        super().__init__()
        self.shape, nodes, width = shape, shape.nodes, shape.width
        self.project = Projection(shape, members)
        self.centre = Centre(members, nodes, width)
        self.base = nn.Parameter(torch.zeros(members, 1))
        self.own = nn.Parameter(torch.zeros(members, nodes, width, 1))
        if shape.messages != "none":
            self.ends = Layers(members, 1, width, 2 * _SCORE_WIDTH)
            self.edge_score = nn.Parameter(torch.randn(members, 1, 1, _SCORE_WIDTH, 1) / 4)
            self.node_score = Layers(members, 1, width, 2, bias=False)
        if shape.messages == "products":
            self.factors = Layers(members, nodes, width, _PAIR_WIDTH, bias=False)
            self.broad = Layers(members, nodes, width, 2 * _PAIR_WIDTH, bias=False)
            self.broad.weight.data *= 0.3
            # Leaves out a node's pair with itself, and makes even attention count as 1.
            others = nodes**2 * (1 - torch.eye(nodes)[..., None])
            self.register_buffer("others", others, persistent=False)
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
        # Step 4 scores a node with what it has heard. That is linear, so the scores can be sent.
        kept, sent = self.node_score(h).unbind(2)
        read_out = self._shares(kept + (attention * sent[:, None]).sum(2), 1)
        edges = read_out[:, :, None] * attention
        if self.shape.messages == "plain":
            return Pass(self.base, *self._plain(h, edges), edges, h.new_zeros(1))
        broad = self.broad(h)
        return Pass(
            self.base, (self.own * h).sum(2), self._products(factors, broad) * edges, edges, broad
        )

    def standardise(self, projected: Tensor, weight: Tensor | None) -> tuple[Tensor, Tensor]:
        """The nodes' vectors, and the factors that they bring to a product."""
        h = functional.dropout(self.centre(projected, weight), self.shape.dropout, self.training)
        if self.shape.messages != "products":
            return h, h
        return h, self.centre_factors(self.factors(h), weight)

    @property
    def coupling(self) -> Tensor:
        """How strongly each pair of nodes interacts. It learns slowly, as there are so many."""
        return self.raw_coupling * _COUPLING_RATE

    def _attention(self, h: Tensor) -> Tensor:
        """Steps 2 and 3: every node attends to every node."""
        receiver, sender = self.ends(h).split(_SCORE_WIDTH, 2)
        both = receiver[:, :, None] + sender[:, None]
        if self.shape.attention == "gatv2":
            return self._shares((functional.leaky_relu(both, 0.2) * self.edge_score).sum(3), 2)
        return self._shares(functional.leaky_relu((both * self.edge_score).sum(3), 0.2), 2)

    def _shares(self, scores: Tensor, among: int) -> Tensor:
        """Unbounded attention settles on a few products early, and the rest never learn."""
        return (scores.tanh() / 2 if self.shape.messages == "products" else scores).softmax(among)

    def _products(self, factors: Tensor, broad: Tensor) -> Tensor:
        """A message multiplies its two centred nodes, so it cannot carry the effect of one.

        `factors` meet through a coupling for each pair, which suits a few strong interactions.
        `broad` ones meet in every pair, which suits many weak ones, as of organs with severity.
        """
        products = factors.new_zeros(())
        for coupling, factor in zip(self.coupling.unbind(3), factors.unbind(2), strict=True):
            products = products.addcmul(coupling * factor[:, None], factor[:, :, None])
        for receiver, sender in zip(*(each.unbind(2) for each in broad.chunk(2, 2)), strict=True):
            products = products.addcmul(receiver[:, :, None], sender[:, None], value=_BROAD_RATE)
        return products * self.others

    def _plain(self, h: Tensor, edges: Tensor) -> tuple[Tensor, Tensor]:
        """The paper's: a message is its sender's vector, and a perceptron reads their sum."""
        messages = self.message(h)
        whole = (edges.sum(1)[:, :, None] * messages).sum(1, keepdim=True)
        slope = self.hidden.weight.mT @ (self.risk.weight.mT * (self.hidden(whole) > 0))
        flows = edges * (slope * messages).sum(2)[:, None]
        own = flows.diagonal(dim1=1, dim2=2).mT
        return own, flows - own.mT.diag_embed(dim1=1, dim2=2)

    def _without_graph(self, h: Tensor) -> Pass:
        """A perceptron on all nodes side by side. What it adds belongs to no node or pair."""
        joint = self.risk(functional.silu(self.hidden(h.flatten(1, 2)[:, None])))[:, 0, 0]
        own = (self.own * h).sum(2)
        nothing = own.new_zeros(len(h), 1, 1, h.shape[-1])
        return Pass(self.base + joint, own, nothing, nothing, nothing)
