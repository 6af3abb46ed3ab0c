"""Training one interaction network, stopped where held-out patients fit best."""

import copy
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn import functional
from torch.optim.swa_utils import get_ema_multi_avg_fn

from glassward.models.interaction.network import Network, Pass, Shape

_CHECKS = 20
_PATIENCE = 10
_LEAST_STEPS = 400
_AVERAGING = 0.98
_SMALL_TERM = 0.1
_SMALL_COUPLING = 0.03
_BROAD_SHARE = 0.05
_CENTRING_ROWS = 4096
_AT_ONCE = 128


class Examples(NamedTuple):
    slots: Tensor  # (row, channel, slot)
    course: Tensor  # (row, block, series, 2)
    target: Tensor  # from 0 to 1
    weight: Tensor

    def take(self, rows: Tensor | slice) -> Examples:
        return Examples(*(each[rows] for each in self))

    @property
    def inputs(self) -> tuple[Tensor, Tensor]:
        return self.slots.movedim(0, -1).contiguous(), self.course.movedim(0, -1).contiguous()


@dataclass(frozen=True)
class Schedule:
    max_steps: int
    epochs: int
    batch_size: int
    learning_rate: float
    weight_decay: float
    node_penalty: float
    pair_penalty: float


def train_network(
    shape: Shape,
    training: Examples,
    held: Examples,
    schedule: Schedule,
    seed: int,
    advance: Callable[[float], None],
) -> tuple[Network, list[float]]:
    """The network at its least log loss on `held`, and that loss at each check.

    It runs on the examples' device. `advance` is told shares of the work that add up to 1.
    """
    torch.manual_seed(seed)
    network = Network(shape).to(training.slots.device)
    rate = (training.target @ training.weight / training.weight.sum()).clamp(1e-4, 1 - 1e-4)
    network.base.data.fill_(rate.logit())
    averaged = best = copy.deepcopy(network).eval()
    decayed = [each for each in network.parameters() if each is not network.base]
    groups: list[dict[str, Any]] = [
        {"params": decayed},
        {"params": [network.base], "weight_decay": 0},
    ]
    optimiser = torch.optim.AdamW(
        groups,
        schedule.learning_rate,
        weight_decay=schedule.weight_decay,
        fused=True,
    )
    rows, batches, losses = len(training.target), list[Tensor](), list[float]()
    usual = training.take(torch.randperm(rows)[:_CENTRING_ROWS])
    # The penalties count in standard errors of a term's fit, so they suit any size of cohort.
    noise = ((training.target - rate) * training.weight).norm() / training.weight.sum()
    per_epoch = math.ceil(rows / schedule.batch_size)
    steps = min(schedule.max_steps, max(schedule.epochs * per_epoch, _LEAST_STEPS))
    between = max(math.ceil(steps / _CHECKS), min(steps, 20))
    checks = steps // between
    slowing = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, steps)
    for step in range(checks * between):
        batches = batches or list(torch.randperm(rows).tensor_split(per_epoch))
        batch = training.take(batches.pop())
        found = network(*batch.inputs, batch.weight)
        loss = _log_loss(found.log_odds[0], batch) + noise * _penalty(network, found, schedule)
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        slowing.step()
        follow = get_ema_multi_avg_fn(min(_AVERAGING, step / (step + 5)))
        follow(list(averaged.parameters()), list(network.parameters()), step)
        if (step + 1) % between:
            continue
        losses.append(_judge(averaged, usual, held))
        if losses[-1] <= min(losses):
            best = copy.deepcopy(averaged)
        advance(1 / checks)
        if len(losses) - 1 - losses.index(min(losses)) >= _PATIENCE:
            break
    advance(1 - len(losses) / checks)
    return best, losses


def _log_loss(log_odds: Tensor, rows: Examples) -> Tensor:
    errors = functional.binary_cross_entropy_with_logits(log_odds, rows.target, reduction="none")
    return errors @ rows.weight / rows.weight.sum()


def _penalty(network: Network, found: Pass, schedule: Schedule) -> Tensor:
    """Lassos on each patient's nodes and on the pairs, which ease off once a term stands out."""
    penalty = (
        schedule.node_penalty * _SMALL_TERM * (found.own.abs() / _SMALL_TERM).log1p().mean(-1).sum()
    )
    if network.shape.messages != "products":
        return penalty
    sizes = torch.linalg.vector_norm(network.coupling, dim=3) / _SMALL_COUPLING
    pairs = _SMALL_COUPLING * sizes.log1p().sum() + _BROAD_SHARE * found.broad.abs().mean(-1).sum()
    return penalty + schedule.pair_penalty * pairs


@torch.no_grad()
def _judge(network: Network, usual: Examples, held: Examples) -> float:
    starts = range(0, len(usual.target), _AT_ONCE)
    nodes = [network.project(*usual.take(slice(at, at + _AT_ONCE)).inputs) for at in starts]
    network.standardise(torch.cat(nodes, -1), usual.weight)
    starts = range(0, len(held.target), _AT_ONCE)
    log_odds = [network(*held.take(slice(at, at + _AT_ONCE)).inputs).log_odds[0] for at in starts]
    return _log_loss(torch.cat(log_odds), held).item()
