"""The files that make a model folder an MLflow model too: signature, example and requirements."""

from pathlib import Path
from typing import Any

import pandas as pd

from glassward.models.folder import ModelFolder
from glassward.study.loading import load_study
from glassward.tracking import pyfunc
from glassward.tracking.frames import OF_EVENTS, OF_STAYS, REQUIRED
from glassward.tracking.wheel import pinned_dependencies, write_wheel


def write_flavour(folder: ModelFolder, run_id: str, out: Path) -> dict[str, Any]:
    """Fill the new folder `out` with what goes beside the model's files, and describe the model."""
    from mlflow.models import Model, ModelSignature
    from mlflow.pyfunc import save_model
    from mlflow.types import ColSpec, ParamSchema, ParamSpec, Schema

    inputs, outputs = (
        Schema([ColSpec(kind, name, name in REQUIRED) for name, kind in columns.items()])
        for columns in (OF_EVENTS | OF_STAYS, pyfunc.OUTPUT)
    )
    choice = ParamSchema([ParamSpec("model", "string", pyfunc.DEFAULT_MODEL)])
    wheel = write_wheel(out.parent)
    model = Model(folder.path.name, run_id)
    save_model(
        out,
        loader_module=pyfunc.__name__,
        mlflow_model=model,
        signature=ModelSignature(inputs, outputs, choice),
        input_example=_example(folder),
        # By its file and never by its name, which on a package index may be anyone's.
        pip_requirements=[*pinned_dependencies(), f"./{wheel.name}"],
    )
    wheel.move_into(out)
    return model.get_tags_dict()


def _example(folder: ModelFolder) -> pd.DataFrame:
    """A made-up stay with the training median of each measurement."""
    first, _ = load_study(folder.manifest.study).cohort.span
    medians = {
        each.variable: float(f"{each.quantiles[len(each.quantiles) // 2]:.3g}")
        for each in folder.manifest.spec.series + folder.manifest.spec.statics
        if each.quantiles
    }
    rows = {"stay_id": "example", "variable": list(medians), "hour": first - 0.5}
    return pd.DataFrame(rows | {"value": list(medians.values()), "end_hour": first + 0.5})
