"""Raw MIMIC-IV to a model-ready cohort: `glassward check`, beside PyHealth.

For other sizes: python -m benchmarks.cohort 2 50
"""

import json
import os
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from benchmarks.ingest import main, simulate_rows
from benchmarks.results import Disagreement, Timing
from benchmarks.usage import of_command
from glassward import records
from glassward.sources.mimic.items import item_rows
from glassward.sources.vocabulary import vocabulary
from glassward.study.stages.cohort import Cohort

MILLIONS = (20,)
PEER = (Path(sys.prefix, "pyhealth/bin/python"), Path(__file__).parent / "peer_cohort/build.py")
OFFLINE = {"HF_HUB_OFFLINE": "1", "LITDATA_DISABLE_VERSION_CHECK": "1"}
# Those that the simulator records, and that need no change of unit or look at the specimen.
VARIABLES = (
    *("heart_rate", "sbp", "map", "resp_rate", "spo2", "lactate", "creatinine", "bun"),
    *("sodium", "bilirubin", "magnesium", "calcium", "wbc", "platelets", "mcv"),
)

# `check` would delete what it built. With no test split it summarises every stay, and with no
# clipping the values stay comparable.
OURS = """
import sys, glassward
from contextlib import nullcontext
from unittest.mock import patch
data, out = sys.argv[1:]
with patch("glassward.commands.check.TemporaryDirectory", return_value=nullcontext(out)):
    glassward.check("mimic-iv-mortality", data, {"split.test": 0, "features.clip": 0})
"""


def run(millions: Sequence[float] = MILLIONS) -> Iterator[Timing]:
    for size in millions:
        with TemporaryDirectory(prefix="glassward-bench-") as folder:
            yield compare(size, Path(folder))


def compare(millions: float, folder: Path) -> Timing:
    data, our_folder, peer_folder = folder / "data", folder / "ours", folder / "peer"
    work, _ = simulate_rows(millions, data)
    our_folder.mkdir()
    peer_folder.mkdir()
    (peer_folder / "items.json").write_text(json.dumps(items()), encoding="utf-8")
    # Importing PyHealth makes a folder in the home.
    env = os.environ | OFFLINE | {"HOME": str(peer_folder)}
    peer = of_command("pyhealth", *PEER, data, peer_folder, env=env)
    ours = of_command("glassward", sys.executable, "-c", OURS, data, our_folder)
    print(f"  {ours.peak_mb / peer.peak_mb:.0%} of PyHealth's memory", flush=True)
    require_same(our_cohort(our_folder), peer_cohort(peer_folder))
    return Timing(work, "pyhealth", ours.seconds, peer.seconds)


def items() -> dict[str, tuple[float, ...]]:
    """Each item id's place in `VARIABLES`, and its valid range."""
    return {
        row["itemid"]: (VARIABLES.index(name), *vocabulary()[name].valid)
        for row in item_rows(("mimic-iv",), "items")
        if (name := row["variable"]) in VARIABLES
    }


def our_cohort(folder: Path) -> pd.DataFrame:
    """The label and the features of each stay."""
    [cohort], [features] = folder.glob("cohort-*"), folder.glob("features-*")
    names = records.load(cohort / "cohort.json", Cohort).spec.feature_names
    rows = pd.read_parquet(features / "rows.parquet")
    stay_ids = pd.read_parquet(cohort / "samples").set_index("key")["stay_id"][rows["key"]]
    table = pd.DataFrame(np.load(features / "x.npy"), stay_ids.to_numpy(), names)
    return table.assign(label=rows["label"].to_numpy())


def peer_cohort(folder: Path) -> pd.DataFrame:
    """The same, from PyHealth's hourly tensors. Summarising them is no part of its time."""
    with np.load(folder / "samples.npz") as samples:
        stay_ids, hours, died = samples["stay_id"], samples["hours"], samples["died"]
    rows = pd.DataFrame(np.concatenate(hours), stay_ids.repeat(hours.shape[1]), VARIABLES)
    table = rows.groupby(level=0).agg(["first", "last", "min", "max", "mean"])
    table.columns = table.columns.map(":".join)
    missing = rows.isna().groupby(level=0).mean().add_suffix(":missing")
    return table.join(missing).assign(label=pd.Series(died.ravel(), stay_ids))


def require_same(ours: pd.DataFrame, peer: pd.DataFrame) -> None:
    if sorted(ours.index) != sorted(peer.index):
        raise Disagreement("PyHealth's cohort has other stays.")
    for name in peer:
        if not np.allclose(ours[name][peer.index], peer[name], atol=1e-6, equal_nan=True):
            raise Disagreement(f"PyHealth's cohort differs in {name}.")
    print(f"  {len(peer):,} stays agree in {peer.shape[1]} of our {ours.shape[1]} columns")


if __name__ == "__main__":
    main("cohort", run, MILLIONS)
