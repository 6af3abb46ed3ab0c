"""Training one network, with early stopping on validation patients."""

import copy
import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from glassward.models.teacher.architectures import build_network
from glassward.models.teacher.checkpoints import checkpoint, restore
from glassward.models.teacher.chunks import Chunks
from glassward.models.teacher.inputs import Inputs, log_odds, to_inputs
from glassward.models.teacher.network import Network, Shape
from glassward.models.team import ALONE, Team

_FORECAST_HOURS = 6


@dataclass(frozen=True)
class Lessons:
    """Chunks with a label and a weight for each hour. Hours of weight 0 have no label."""

    chunks: Chunks
    label: NDArray[np.float32]  # (chunk, hour)
    weight: NDArray[np.float32]

    def take(self, rows: NDArray[np.int64]) -> Lessons:
        return Lessons(self.chunks.take(rows), self.label[rows], self.weight[rows])


@dataclass(frozen=True)
class Schedule:
    max_steps: int
    max_epochs: int
    patience: int
    batch_size: int
    learning_rate: float
    weight_decay: float
    averaging: float
    masking: float
    early_hours: float
    forecasting: float


Judge = Callable[[NDArray[np.float32], NDArray[np.float32], NDArray[np.float32]], float]
"""Scores labels, log-odds and weights; higher is better."""


def train_network(
    shape: Shape,
    lessons: Lessons,
    rows: NDArray[np.int64],
    validation: Lessons,
    schedule: Schedule,
    judge: Judge,
    seed: int,
    device: torch.device,
    advance: Callable[[float], None],
    team: Team = ALONE,
) -> tuple[Network, list[float]]:
    """The network at its best validation score, from `lessons[rows]`, and every check's score.

    `advance` is told each share of the work as it is done; the shares add up to 1.
    """
    torch.manual_seed(seed)
    order = np.random.default_rng(seed)
    network = build_network(shape).to(device)
    rate = np.average(lessons.label[rows], weights=lessons.weight[rows]).clip(1e-4, 1 - 1e-4)
    network.risk.bias.data.fill_(math.log(rate / (1 - rate)))
    averaged = copy.deepcopy(network)
    optimiser = torch.optim.AdamW(
        network.parameters(), schedule.learning_rate, weight_decay=schedule.weight_decay, fused=True
    )
    per_epoch = math.ceil(len(rows) / schedule.batch_size)
    steps = min(schedule.max_steps, schedule.max_epochs * per_epoch)
    check_every = max(1, min(per_epoch, steps // 10))
    labelled = validation.weight > 0
    best = copy.deepcopy(averaged)
    parts = {"network": network, "averaged": averaged, "best": best, "optimiser": optimiser}
    scores, checked = restore(team.saved, parts, device) if team.saved else ([], 0)
    for step in range(steps):
        if step % per_epoch == 0:
            batches = np.array_split(order.permutation(rows), per_epoch)
        if step < checked:  # done before the checkpoint; only the order of rows is drawn again
            continue
        if team.size > 1:
            torch.manual_seed((seed + step * team.size + team.rank) % 2**63)
        optimiser.zero_grad()
        _find_gradient(network, lessons, batches[step % per_epoch], schedule, team)
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0, foreach=True)
        optimiser.step()
        keep = min(schedule.averaging, step / (step + 5))
        with torch.no_grad():
            for mean, latest in zip(averaged.parameters(), network.parameters(), strict=True):
                mean.lerp_(latest, 1 - keep)
        if (steps - step - 1) % check_every:
            continue
        predicted = log_odds([averaged], validation.chunks)[0]
        score = judge(validation.label[labelled], predicted[labelled], validation.weight[labelled])
        # The first worker's counts, or nodes that round differently might not stop together.
        team.add_up(
            agreed := torch.tensor(0 if team.rank else score, dtype=torch.float64, device=device)
        )
        scores.append(agreed.item())
        if np.argmax(scores) == len(scores) - 1:
            best.load_state_dict(averaged.state_dict())
        advance((step + 1 - checked) / steps)
        checked = step + 1
        if len(scores) - 1 - np.argmax(scores) >= schedule.patience:
            break
        if team.save:
            team.save(checkpoint(parts, scores, checked, device))
    advance(1 - checked / steps)
    return best.eval(), scores


def _find_gradient(
    network: Network, lessons: Lessons, batch: NDArray[np.int64], schedule: Schedule, team: Team
) -> None:
    """Each worker takes its part of the batch, and all end with the gradient of the whole."""
    device, own = next(network.parameters()).device, batch[team.rank :: team.size]
    with torch.autocast(device.type, torch.bfloat16, enabled=uses_mixed_precision(device)):
        loss = _loss(network.train(), lessons.take(own if len(own) else batch), schedule, device)
    (loss * (len(own) / len(batch))).backward()
    if team.size > 1:
        gradients = [each.grad for each in network.parameters() if each.grad is not None]
        team.add_up(flat := torch.cat([each.flatten() for each in gradients]))
        for each, total in zip(gradients, flat.split([g.numel() for g in gradients]), strict=True):
            each.copy_(total.view(each.shape))


def uses_mixed_precision(device: torch.device) -> bool:
    return device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)


def _loss(network: Network, lessons: Lessons, schedule: Schedule, device: torch.device) -> Tensor:
    batch, hours, variables = lessons.chunks.values.shape
    hidden = None
    if schedule.masking:
        single = torch.rand(batch, hours, variables, device=device) < schedule.masking
        hidden = single | (torch.rand(batch, 1, variables, device=device) < schedule.masking)
    inputs = to_inputs(lessons.chunks, device, hidden)
    predicted, forecast = network(*inputs)
    label, weight = (torch.tensor(each, device=device) for each in (lessons.label, lessons.weight))
    if schedule.early_hours:  # a chunk with one prediction teaches its earlier hours that label too
        label = label[:, -1:].expand(-1, hours)
        rising = torch.linspace(0, 2 / hours, hours, device=device)
        weight = weight + schedule.early_hours * weight[:, -1:] * rising
    errors = functional.binary_cross_entropy_with_logits(predicted, label, weight, reduction="sum")
    loss = errors / weight.sum()
    if schedule.forecasting and hours > _FORECAST_HOURS:
        loss = loss + schedule.forecasting * _forecast_error(forecast, inputs)
    return loss


def _forecast_error(forecast: Tensor, inputs: Inputs) -> Tensor:
    """The squared error on values measured some hours later: a lesson that needs no labels."""
    later = inputs.x[:, :2, _FORECAST_HOURS:].permute(1, 2, 3, 0)  # (input, hour, batch, variable)
    value, measured = later[0], later[1]
    squares = (forecast[:-_FORECAST_HOURS] - value).square() * measured
    return (squares.sum((0, 1)) / (measured.sum((0, 1)) + 10)).mean()
