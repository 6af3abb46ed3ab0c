"""A study from its file or built-in name, its preset and the user's overrides."""

from collections.abc import Iterable, Mapping
from copy import deepcopy
from functools import cache
from os import PathLike
from pathlib import Path
from typing import Any

from charset_normalizer import from_bytes
from pydantic import ValidationError

from glassward import limits
from glassward.cohort.settings import OUTCOME_DEFINITIONS
from glassward.errors import InputError, suggest
from glassward.resources import JOBS
from glassward.study import yaml_text
from glassward.study.complaints import complaint
from glassward.study.schema import Study

StudyLike = str | PathLike[str] | Mapping[str, Any] | Study
Overrides = Iterable[str] | Mapping[str, Any]


def builtin_studies() -> dict[str, Path]:
    return {path.stem: path for path in sorted(JOBS.glob("*.yaml"))}


def load_study(study: StudyLike, overrides: Overrides = ()) -> Study:
    """Later ones win: the defaults, the file's preset, the file, a new preset, the overrides.

    >>> load_study("physionet2012-mortality", ["split.test=0", "preset=quick"]).split.test
    0.0
    """
    origin, given, lines = _read(study)
    changes = _nested(overrides)
    if isinstance(given.get("source"), str):
        given["source"] = {"layout": given["source"]}
    if isinstance(changes.get("outcome"), dict) and changes["outcome"].keys() & set(
        OUTCOME_DEFINITIONS
    ):
        changes["outcome"] = dict.fromkeys(OUTCOME_DEFINITIONS) | changes["outcome"]
    merged: dict[str, Any] = {}
    for layer in (
        preset_of(changes if "preset" in changes else given),
        given,
        preset_of(changes),
        changes,
    ):
        merged = _merge(merged, layer)
    source = merged.get("source")
    if isinstance(source, dict) and source.get("diagnoses") and merged.get("preset") == "paper":
        # The one setting of a preset that only some sources have.
        stated = changes.get("source", {}) if "preset" in changes else source
        merged["source"] = source | {"present_codes": stated.get("present_codes", True)}
    try:
        return Study.model_validate(merged)
    except ValidationError as error:
        raise InputError(complaint(error, merged, origin, lines, changes)) from None


def _read(study: StudyLike) -> tuple[str, dict[str, Any], dict[yaml_text.Place, int]]:
    if isinstance(study, Study):
        return "The study", study.section(), {}
    if isinstance(study, Mapping):
        return "The study", dict(study), {}
    path = Path(study) if Path(study).is_file() else builtin_studies().get(str(study))
    if path is None:
        raise InputError(
            f"{str(study)!r} is neither a study file nor a built-in study. "
            f"{suggest(str(study), builtin_studies())}"
        )
    if path.stat().st_size > limits.STUDY_BYTES:
        raise InputError(
            f"{path} is over {limits.STUDY_BYTES >> 20} MB, the limit for a study file."
        )
    text = from_bytes(path.read_bytes(), cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    given, lines = yaml_text.parse(str(text or ""), str(study))
    if not isinstance(given, dict):
        raise InputError(
            f"{path} is not a study: expected YAML with `source:` and `outcome:`. "
            "`glassward init` prints one to start from."
        )
    # A section whose lines are all commented out says nothing.
    stated = {key: value for key, value in given.items() if value is not None}
    return str(study), {"name": path.stem} | stated, lines


def _nested(overrides: Overrides) -> dict[str, Any]:
    if isinstance(overrides, Mapping):
        pairs = list(overrides.items())
    else:
        pairs = []
        for override in [overrides] if isinstance(overrides, str) else overrides:
            key, equals, text = override.partition("=")
            if not equals:
                raise InputError(f"--set {override}: expected key=value, such as preset=quick.")
            pairs.append((key.strip(), yaml_text.parse(text, f"--set {key}")[0]))
    changes: dict[str, Any] = {}
    for key, value in pairs:
        for name in reversed(key.split(".")):
            value = {name: value}
        changes = _merge(changes, value)
    return changes


def preset_of(layer: Mapping[str, Any]) -> dict[str, Any]:
    """What the preset that `layer` names changes from the defaults."""
    return deepcopy(_presets().get(str(layer.get("preset")), {}))


@cache
def _presets() -> dict[str, Any]:
    path = Path(__file__).with_name("presets.yaml")
    return yaml_text.parse(path.read_text(encoding="utf-8"), path.name)[0]


def _merge(under: dict[str, Any], over: Mapping[str, Any]) -> dict[str, Any]:
    merged = dict(under)
    for key, value in over.items():
        both = isinstance(value, Mapping) and isinstance(merged.get(key), dict)
        merged[key] = _merge(merged[key], value) if both else value
    return merged
