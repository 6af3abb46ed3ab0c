"""The teacher's network beside pytorch-forecasting's TFT, and its attributions beside Captum's."""

import sys
from collections.abc import Iterator
from dataclasses import fields, replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from captum.attr import IntegratedGradients
from numpy.typing import NDArray
from sklearn.metrics import roc_auc_score
from torch import Tensor
from torch.nn import functional

from benchmarks.results import Disagreement, Timing, fastest
from glassward.evaluation.measure import auprc
from glassward.models.settings import TeacherSettings
from glassward.models.teacher.attribution import integrated_gradients
from glassward.models.teacher.chunks import Chunks
from glassward.models.teacher.inputs import log_odds, to_inputs
from glassward.models.teacher.network import Link, Network, Shape
from glassward.models.teacher.training import Lessons, Schedule, train_network

# `make setup-bench` puts it there, since it asks for an older pandas.
sys.path.insert(0, str(Path(sys.prefix) / "forecasting"))

SETTINGS = TeacherSettings(max_epochs=1)
STAYS, TEST_STAYS, HOURS, STEPS = 1_920, 640, 48, 12
AUROC_TOLERANCE = 0.05
CPU = torch.device("cpu")


def run() -> Iterator[Timing]:
    torch.set_num_threads(2)
    for variables in (40, 312):
        work = f"an epoch of {STAYS} stays x {HOURS} hours x {variables} variables"
        print(work, flush=True)
        lessons = cohort(STAYS + TEST_STAYS, variables)
        test = lessons.take(np.arange(STAYS, STAYS + TEST_STAYS))
        fit(lessons, SETTINGS.batch_size)  # untimed: torch imports parts of itself on first use
        ours_seconds, network = fastest(partial(fit, lessons, STAYS))
        peer_seconds, theirs = peer_epoch(lessons)
        ours = log_odds([network], test.chunks)[0, :, -1]
        scores = [roc_auc_score(test.label[:, -1], each) for each in (ours, theirs)]
        print(f"  AUROC {scores[0]:.3f}, and the peer's {scores[1]:.3f}", flush=True)
        if scores[0] < scores[1] - AUROC_TOLERANCE:
            raise Disagreement("The peer learned more in its epoch.")
        yield Timing(work, "pytorch-forecasting", ours_seconds, peer_seconds)
        yield compare_attributions(network, test.chunks.take(slice(128)))


def cohort(stays: int, variables: int) -> Lessons:
    """Every variable follows a drifting severity, with noise and gaps. Its end sets the outcome."""
    rng = np.random.default_rng(0)
    severity = rng.normal(size=(stays, 1)) + rng.normal(0, 0.1, (stays, HOURS)).cumsum(1)
    values = rng.standard_normal((stays, HOURS, variables), np.float32)
    values += severity[..., None] * rng.uniform(-0.7, 0.7, variables).astype(np.float32)
    values[rng.random(values.shape, np.float32) > np.geomspace(0.9, 0.05, variables)] = np.nan
    label, weight = np.zeros((2, stays, HOURS), np.float32)
    label[:, -1], weight[:, -1] = rng.logistic(size=stays) < 2 * severity[:, -1] - 2, 1
    statics = rng.standard_normal((stays, 2), np.float32)
    return Lessons(Chunks(values, statics, np.zeros(stays, np.int64)), label, weight)


def fit(lessons: Lessons, stays: int) -> Network:
    s, variables = SETTINGS, lessons.chunks.values.shape[2]
    links = tuple(Link(at, (at + 1) % 15, 6 * (at % 2), 0.2) for at in range(15))
    shape = Shape(variables, 2, HOURS, s.width, s.hidden, s.heads, s.dropout, links)
    schedule = Schedule(**{each.name: getattr(s, each.name) for each in fields(Schedule)})
    schedule = replace(schedule, patience=stays)
    rows = np.arange(stays)
    checked = lessons.take(rows[: s.batch_size])
    return train_network(shape, lessons, rows, checked, schedule, auprc, 0, CPU, lambda _: None)[0]


def peer_epoch(lessons: Lessons) -> tuple[float, NDArray]:
    """Its time on batches that are already tensors, and its log-odds for the test stays."""
    from pytorch_forecasting import TemporalFusionTransformer, TimeSeriesDataSet

    filled = to_inputs(lessons.chunks, CPU).x[:, 0].permute(2, 1, 0).flatten(0, 1).numpy()
    names = [f"v{index}" for index in range(filled.shape[1])]
    stay, hour = np.divmod(np.arange(len(filled)), HOURS)
    statics = dict(zip(("s0", "s1"), lessons.chunks.statics[stay].T, strict=True))
    data = TimeSeriesDataSet(
        pd.DataFrame(filled, columns=names).assign(
            stay=stay, hour=hour, label=lessons.label.ravel(), **statics
        ),
        time_idx="hour",
        target="label",
        group_ids=["stay"],
        max_encoder_length=HOURS - 1,
        static_reals=list(statics),
        time_varying_known_reals=["hour"],
        time_varying_unknown_reals=names,
        target_normalizer=None,
    )
    batches = [x for x, _ in data.to_dataloader(train=False, batch_size=SETTINGS.batch_size)]
    torch.manual_seed(0)
    network = TemporalFusionTransformer.from_dataset(
        data,
        hidden_size=SETTINGS.hidden,
        hidden_continuous_size=SETTINGS.width,
        attention_head_size=SETTINGS.heads,
        dropout=SETTINGS.dropout,
        output_size=1,
    )
    optimiser = torch.optim.AdamW(network.parameters(), SETTINGS.learning_rate, fused=True)
    steps = STAYS // SETTINGS.batch_size

    def epoch() -> None:
        for x in batches[:steps]:
            optimiser.zero_grad()
            predicted = network(x)["prediction"][..., 0]
            functional.binary_cross_entropy_with_logits(predicted, x["decoder_target"]).backward()
            optimiser.step()

    seconds, _ = fastest(epoch)
    with torch.no_grad():
        predicted = [network.eval()(x)["prediction"].flatten() for x in batches[steps:]]
    return seconds, torch.cat(predicted).numpy()


def compare_attributions(network: Network, chunks: Chunks) -> Timing:
    work = f"integrated gradients of {len(chunks)} stays x {network.shape.variables} variables"
    print(work, flush=True)
    last = np.full(len(chunks), HOURS - 1)
    ours_seconds, ours = fastest(partial(integrated_gradients, network, chunks, last, STEPS), 2)
    peer_seconds, theirs = fastest(partial(by_captum, network, chunks), 2)
    if not np.allclose(ours, theirs, rtol=0, atol=1e-4):
        raise Disagreement("Captum finds other attributions.")
    return Timing(work, "captum", ours_seconds, peer_seconds)


def by_captum(network: Network, chunks: Chunks) -> NDArray:
    def forward(x: Tensor, statics: Tensor, clock: Tensor) -> Tensor:
        return network(x.permute(1, 2, 3, 0).contiguous(), statics, clock.T)[0][:, -1]

    parts = []
    for start in range(0, len(chunks), SETTINGS.batch_size):
        x, statics, clock = to_inputs(chunks.take(slice(start, start + SETTINGS.batch_size)), CPU)
        found = IntegratedGradients(forward).attribute(
            x.permute(3, 0, 1, 2),
            additional_forward_args=(statics, clock.T),
            n_steps=STEPS,
            internal_batch_size=len(statics),
        )
        parts.append(found.sum((2, 3)).detach().numpy())
    return np.concatenate(parts)
