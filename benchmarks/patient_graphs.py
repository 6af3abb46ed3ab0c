"""One stay's graph from a finished run, beside EBM's `explain_local` on the same features.

Run it as `python -m benchmarks.patient_graphs RUN DATA`.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

import glassward
from benchmarks.explanations import typical_seconds
from glassward.models.additive import fit_ebm
from glassward.study.request import Request

if __name__ == "__main__":
    run, data = map(Path, sys.argv[1:])
    graphs = glassward.explain_pairs(run, data)
    batches = [batch for batch, _ in Request.of(run, data, "interaction", None).rows(None, None)]
    stays = np.concatenate([batch.grid.stay_ids[batch.stay] for batch in batches])
    known = pd.read_parquet(run / "predictions.parquet").groupby("stay_id").last().reindex(stays)
    kept = known["label"].notna().to_numpy()
    x, known, stays = np.vstack([b.features for b in batches])[kept], known[kept], stays[kept]
    held = (known["split"] != "train").to_numpy()
    ebm = fit_ebm(x, known["label"].to_numpy(int), np.ones(len(x)), held, 0)
    for _ in range(3):
        ours = typical_seconds(lambda row: graphs[stays[row]], 200)
        peer = typical_seconds(lambda row: ebm.explain_local(x[[row]]), 200)
        print(f"{1e3 * ours:.2f} ms, and EBM {1e3 * peer:.2f} ms: {peer / ours:.1f}x as fast")
