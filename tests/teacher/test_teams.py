"""Checkpoints, shared batches and mixed precision."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from threading import Barrier

import numpy as np
import pytest
import torch
from builders import random_batch

from glassward.evaluation.measure import auprc
from glassward.models.teacher import training
from glassward.models.teacher.architectures import ARCHITECTURES, build_network
from glassward.models.teacher.chunks import cut_chunks
from glassward.models.teacher.network import Link, Shape
from glassward.models.team import ALONE, Team

SHAPE = Shape(3, 3, hours=12, width=4, hidden=8, heads=2, dropout=0.1, links=(Link(0, 1, 2, 0.5),))
SCHEDULE = training.Schedule(20, 100, 10, 32, 0.01, 0.01, 0.9, 0.05, 0.2, 0.1)


@pytest.fixture(scope="module")
def lessons():
    torch.set_num_threads(1)
    chunks = cut_chunks(random_batch(2, [12] * 150), (0, 1, 2), 12)[0]
    label, weight = np.zeros((2, 150, 12), np.float32)
    label[:, -1], weight[:, -1] = np.nansum(chunks.values[:, 6:, 0], 1) > 1, 1
    return training.Lessons(chunks, label, weight)


def test_training_goes_on_from_a_checkpoint_as_if_never_stopped(lessons):
    def train(team):
        rows, held, shares = np.arange(100), lessons.take(np.arange(100, 150)), []
        network, scores = training.train_network(
            SHAPE, lessons, rows, held, SCHEDULE, auprc, 5, torch.device("cpu"), shares.append, team
        )
        return [each.tolist() for each in network.state_dict().values()], scores, sum(shares)

    saved = []
    whole = train(Team(save=saved.append))
    assert len(saved) >= 5  # one for each epoch, at least
    for at in (0, 6):
        *resumed, work = train(Team(saved=saved[at]))
        assert resumed == list(whole[:2]) and work == pytest.approx(0.9 - at / 10)


def gradient(network, lessons, schedule, team):
    training._find_gradient(network, lessons, np.arange(31), schedule, team)
    return torch.cat(
        [each.grad.flatten() for each in network.parameters() if each.grad is not None]
    )


def test_workers_that_share_a_batch_find_its_whole_gradient(lessons):
    plain = replace(SCHEDULE, masking=0, forecasting=0)
    networks = [build_network(replace(SHAPE, dropout=0)) for _ in range(4)]
    for network in networks:
        network.load_state_dict(networks[0].state_dict())
    offered, together = [None] * 3, Barrier(3, timeout=60)

    def worker(rank):
        def add_up(tensor):
            offered[rank] = tensor.clone()
            together.wait()
            tensor.copy_(sum(offered))

        return gradient(networks[rank], lessons, plain, Team(rank, 3, add_up))

    with ThreadPoolExecutor(3) as threads:
        for found in threads.map(worker, range(3)):
            networks[3].zero_grad()
            torch.testing.assert_close(found, gradient(networks[3], lessons, plain, ALONE))


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_mixed_precision_gives_nearly_the_same_gradient(lessons, monkeypatch, architecture):
    found = []
    monkeypatch.setattr(torch.backends.mkldnn, "enabled", False)  # its LSTM needs a newer CPU
    for mixed in (False, True):
        monkeypatch.setattr(training, "uses_mixed_precision", lambda device, mixed=mixed: mixed)
        torch.manual_seed(0)
        network = build_network(replace(SHAPE, architecture=architecture, dropout=0))
        found.append(gradient(network, lessons, SCHEDULE, ALONE))
    assert 0 < (found[1] - found[0]).norm() < 0.1 * found[0].norm()
