"""The two sides of the comparison between the model in MLflow and `predict`."""

import pandas as pd

import glassward


def canonical_frame(study, data, folder):
    glassward.ingest(study, data, folder)
    events, stays = (pd.read_parquet(folder / name) for name in ("events", "stays"))
    return stays.merge(events, on="stay_id", how="left")


def predicted(run, data, folder, model="student"):
    return pd.read_parquet(glassward.predict(run, data, folder / "risks.parquet", model).path)
