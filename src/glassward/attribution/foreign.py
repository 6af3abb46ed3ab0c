"""A user's own fitted model, fed the columns that it was trained on, in the form it expects."""

import sys
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit, softmax

from glassward.attribution.columns import Floats, Rows
from glassward.attribution.screening import Target, is_id
from glassward.attribution.sheet import Sheet
from glassward.errors import InputError, suggest
from glassward.reading.text import folded
from glassward.storage.mirror import fetched

_MOST_MODEL_BYTES = 500 << 20


@dataclass(frozen=True)
class Feature:
    name: Any
    column: str
    level: float | None = None
    """For an indicator such as `sex_Male`, the value at which it is 1."""


def load_booster(path: Path) -> Any:
    from xgboost import Booster
    from xgboost.core import XGBoostError

    try:
        if path.stat().st_size > _MOST_MODEL_BYTES:
            raise InputError(f"{path} is over {_MOST_MODEL_BYTES >> 20} MB, the limit for a model.")
        content = fetched(path).read_bytes()
        if not content.startswith(b"{"):
            raise XGBoostError
        return Booster(model_file=bytearray(content))
    except OSError as error:
        raise InputError(f"{path} cannot be opened: {error.strerror}.") from None
    except XGBoostError, UnicodeError:
        raise InputError(
            f"{path} is not an XGBoost model. Save one with `model.save_model('model.json')`. "
            "Pickles are never opened: pass other models to `glassward.attribute` in Python."
        ) from None


def coded_columns(model: Any, features: Sequence[Feature]) -> list[str]:
    """Those that an XGBoost model takes as categories, even if they are written as numbers."""
    kinds = (_booster(model).feature_types or ()) if _is_xgboost(model) else ()
    return [each.column for each, kind in zip(features, kinds, strict=False) if kind == "c"]


def features_of(model: Any, sheet: Sheet, target: str, dropped: Sequence[str]) -> list[Feature]:
    """By the names that the model has kept, or else the table's other columns in their order."""
    names = getattr(model, "feature_names_in_", getattr(model, "feature_names", None))
    if names is not None:
        features = [_feature(str(name), sheet) for name in names]
        if target in {feature.column for feature in features}:
            raise InputError(f"The model reads {target!r}, which is the target. Check --target.")
        return features
    own = [name for name in sheet.columns if name != target and name not in dropped]
    count = model.num_features() if _is_booster(model) else getattr(model, "n_features_in_", None)
    if count != len(own):
        own = [name for name in own if not is_id(sheet.columns[name])]
    if count not in (None, len(own)):
        raise InputError(
            f"The model takes {count} columns and does not name them, but {sheet.origin} has "
            f"{len(own)} beside the target and ids. Name the others with --drop."
        )
    return [Feature(None, name) for name in own]


def _feature(name: str, sheet: Sheet) -> Feature:
    if found := sheet.find(name):
        return Feature(name, found)
    for column in sheet.columns.values():
        if folded(name).startswith(folded(column.name)) and column.discrete:
            for level in column.levels.tolist():
                cell = sheet.stored[column.name][column.values == level].iloc[0]
                if folded(name) in (
                    folded(f"{column.name}{x}") for x in (cell, column.show(level))
                ):
                    return Feature(name, column.name, level)
    raise InputError(
        f"The model reads {name!r}, which {sheet.origin} lacks. {suggest(name, sheet.columns)}"
    )


@dataclass(frozen=True, eq=False)
class Foreign:
    model: Any
    features: Sequence[Feature]
    sheet: Sheet
    inputs: Sequence[str]
    """The columns that are intervened on. The model's others are passed as they are."""
    target: Target
    text: bool = True
    """Whether yes and no are passed as they are written, and not as 1 and 0."""
    gaps: bool = True
    """Whether missing values are passed as such, and not filled."""
    logits: bool = False

    def __call__(self, values: Floats, rows: Rows) -> Floats:
        outputs = self._raw(values, rows)
        if self.logits:
            outputs = expit(outputs) if outputs.shape[1] == 1 else softmax(outputs, axis=1)
        if not np.isfinite(outputs).all():
            raise InputError("The model returns missing or infinite values for some inputs.")
        return 1 - outputs[:, -1] if self._event_is_first else outputs[:, -1]

    def settled(self) -> Foreign:
        """In the first form of input that the model accepts for the table's own rows."""
        table = np.column_stack([self.sheet.columns[name].values for name in self.inputs])
        faults, binary = [], self.target.event is not None
        for gaps, text in product((True, False), repeat=2):
            fed = replace(self, text=text, gaps=gaps)
            try:
                outputs = fed._raw(table, np.arange(len(table)))
            except Exception as error:  # a model may raise anything
                faults.append(f"{type(error).__name__}: {str(error).strip()[:300]}")
                continue
            if outputs.shape[1] > 1 + binary:
                raise InputError(
                    f"The model has {outputs.shape[1]} outputs or classes, which does not fit the "
                    f"{'binary' if binary else 'numeric'} target {self.target.name!r}."
                )
            if np.isfinite(outputs).all():
                chances = ((outputs >= 0) & (outputs <= 1)).all()
                return replace(fed, logits=binary and not chances and self._gives_scores)
            faults.append("it returns missing or infinite values")
        words = [f.column for f in self.features if self._is_text(f) and f.level is None]
        hint = (
            f" If it needs {words[0]!r} as numbers, code that column as in training."
            if words
            else ""
        )
        raise InputError(f"The model fails on the table's own rows ({faults[-1]}).{hint}")

    @property
    def notes(self) -> list[str]:
        said = {
            "The model does not name its inputs, so it was given, in this order: "
            f"{', '.join(f.column for f in self.features)}.": self.features[0].name is None,
            "The model takes no missing values, so it was given each column's median or "
            "commonest category for them.": not self.gaps,
            "The model's outputs lie outside 0 to 1, so they were read as logits.": self.logits,
        }
        return [note for note, holds in said.items() if holds]

    @property
    def _event_is_first(self) -> bool:
        """A classifier that was trained on words may have sorted them otherwise."""
        classes = [str(each).casefold() for each in getattr(self.model, "classes_", ())]
        event = self.target.cell.casefold()
        return classes[0] == event if event in classes else self.target.flipped

    @property
    def _gives_scores(self) -> bool:
        """A regressor of 0 and 1 may stray past them, and still means a probability."""
        if _is_xgboost(self.model):
            return "binary:logitraw" in _booster(self.model).save_config()
        return not hasattr(self.model, "predict") or hasattr(self.model, "decision_function")

    def _is_text(self, feature: Feature) -> bool:
        return bool(self.sheet.columns[feature.column].labels) and (
            feature.column not in self.sheet.flags
        )

    def _cells(self, feature: Feature, values: Floats, rows: Rows) -> Any:
        column, stored = self.sheet.columns[feature.column], self.sheet.stored[feature.column]
        known = feature.column in self.inputs
        own = values[:, self.inputs.index(feature.column)] if known else column.values[rows]
        if feature.level is not None:
            return (own == feature.level) * 1.0
        if not self.gaps and len(column.seen):
            own = np.where(np.isnan(own), column.usual, own)
        if not column.labels or not (self.text or self._is_text(feature)):
            return own
        # A row that holds each category, so that its spelling and its type are the table's own.
        codes, examples = np.unique(column.values, return_index=True)
        if _is_xgboost(self.model) and stored.dtype == "str":
            stored = stored.astype("category")
        return stored.array.take(examples[np.searchsorted(codes, own)])

    def _raw(self, values: Floats, rows: Rows) -> Floats:
        model, named = self.model, self.features[0].name is not None
        frame = pd.DataFrame(
            {f.name if named else f.column: self._cells(f, values, rows) for f in self.features}
        )
        if _is_xgboost(model):
            kinds = _booster(model).feature_types or ["float"] * frame.shape[1]
            for name, kind in zip(frame, kinds, strict=True):
                if kind == "c" and frame[name].dtype == float:
                    codes = pd.Index(frame[name].dropna().unique(), dtype=int)
                    frame[name] = pd.Categorical.from_codes(codes.get_indexer(frame[name]), codes)
                # XGBoost would take a category's code for a number without a word.
                frame[name] = frame[name].astype("category" if kind == "c" else float)
        with warnings.catch_warnings(action="ignore"):
            if _is_booster(model):
                stopped = int(model.attributes().get("best_iteration", -1)) + 1
                outputs = model.inplace_predict(
                    frame, iteration_range=(0, stopped), validate_features=named
                )
            elif _is_instance(model, "torch.nn", "Module"):
                outputs = _through_torch(model, frame.to_numpy(float))
            elif hasattr(model, "predict"):
                ways = ("predict_proba", "decision_function", "predict")
                method = next(getattr(model, way) for way in ways if hasattr(model, way))
                outputs = method(frame if named else frame.to_numpy())
            else:
                outputs = model(frame)
        return np.asarray(outputs, float).reshape(len(frame), -1)


def _through_torch(model: Any, values: Floats) -> Any:
    import torch

    like = next(model.parameters(), torch.empty(0))
    modes = {module: module.training for module in model.modules()}
    model.eval()
    try:
        with torch.no_grad():
            return model(torch.tensor(values).to(like)).double().cpu().numpy()
    finally:
        for module, training in modes.items():
            module.training = training


def _is_instance(model: Any, module: str, kind: str) -> bool:
    """Without importing a library that the user has not."""
    return module in sys.modules and isinstance(model, getattr(sys.modules[module], kind))


def _is_booster(model: Any) -> bool:
    return _is_instance(model, "xgboost", "Booster")


def _booster(model: Any) -> Any:
    return model if _is_booster(model) else model.get_booster()


def _is_xgboost(model: Any) -> bool:
    return _is_booster(model) or _is_instance(model, "xgboost", "XGBModel")
