"""Small inputs that several test files share."""

import subprocess
import sys
from unittest.mock import patch

import numpy as np
import pandas as pd

import glassward
from glassward.cluster.loop import Loop
from glassward.cluster.workers import Cluster
from glassward.features.batch import Batch
from glassward.features.grid import Grid
from glassward.features.spec import NORMAL_SCORES, SUMMARIES, Channel, FeatureSpec
from glassward.models.team import ALONE
from glassward.parquet import concatenate
from glassward.report import drawing

TINY = {
    "preset": "quick",
    "graph": {"bootstraps": 5, "max_variables": 8, "min_stability": 0.4},
    "teacher": {"max_steps": 30, "hidden": 16, "width": 4, "attribution_stays": 20},
    "student": {"n_estimators": 60, "max_depth": 3, "rho": [0.5]},
    "scorecard": {"lines": 4},
    "interaction": {"members": 1, "max_steps": 10, "max_nodes": 8, "blocks": 2, "width": 4},
    "xgboost": {"trials": 2, "n_estimators": 40},
    "evaluation": {"bootstraps": 150},
}


def channel(variable, code=None, adds_up=False, low=-1e9, high=1e9):
    return Channel(variable, code, adds_up, low, high, () if code else NORMAL_SCORES, 100)


def spec_of(series, statics=(), window=48, hourly=True):
    return FeatureSpec(tuple(series), tuple(statics), window, SUMMARIES, hourly)


def random_batch(seed, lengths, window=12, variables=("map", "lactate", "urine")):
    """Every hour of some stays, with about half of the values missing."""
    rng = np.random.default_rng(seed)
    spec = spec_of([channel(v, adds_up=v == "urine") for v in variables], [channel("age")], window)
    values = rng.normal(size=(sum(lengths), len(variables))).astype(np.float32)
    values[rng.random(values.shape) < 0.5] = np.nan
    statics = rng.normal(size=(len(lengths), 1)).astype(np.float32)
    grid = Grid(np.arange(len(lengths)), np.cumsum([0, *lengths]), values, statics)
    stay = np.repeat(np.arange(len(lengths)), lengths)
    return Batch(grid, stay, np.concatenate([np.arange(1, n + 1) for n in lengths]), spec)


def command(*arguments):
    words = [sys.executable, "-m", "glassward", *map(str, arguments)]
    return subprocess.run(words, capture_output=True, text=True, check=False)


def read_tables(folder):
    return (
        pd.read_csv(folder / f"{name}.csv", dtype={"stay_id": str}) for name in ("stays", "events")
    )


def save_tables(folder, stays, events):
    folder.mkdir()
    stays.to_csv(folder / "stays.csv", index=False)
    events.to_csv(folder / "events.csv", index=False)
    return folder


def model_files(run):
    """All but the model card, which gives the results on test patients."""
    files = (path for path in (run / "model").iterdir() if path.name != "model-card.html")
    return {path.name: path.read_bytes() for path in files}


class InProcess(Cluster):
    """The stages' own functions in a plain loop: the twin that a run on Ray must equal."""

    def __init__(self, shared, brief=False):
        super().__init__(shared)

    map = trials = Loop.map

    def train_networks(self, title, feed, items, lesson, crew):
        import torch

        torch.set_num_threads(crew.threads)
        rows = concatenate(map(feed, items))
        device = torch.device("cpu")
        return [lesson(rows, m, device, lambda share: None, ALONE) for m in range(crew.members)]

    def spare_workers(self):
        return 1

    def train_xgboost(self, title, fit):
        return fit(1)


def only_svg():
    """Without the figures' PDF and PNG copies, which take longer than tiny models."""
    return patch.dict(drawing._FORMATS, {"svg": drawing._FORMATS["svg"]}, clear=True)


def run_without_ray(*arguments):
    with patch("glassward.commands.run.cluster_for", InProcess), only_svg():
        return glassward.run(*arguments)
