"""Auditable ICU risk models. Each command is the function of the same name."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from glassward.commands.attribute import attribute as attribute
    from glassward.commands.check import check as check
    from glassward.commands.demo import demo as demo
    from glassward.commands.drift import drift as drift
    from glassward.commands.explain import explain as explain
    from glassward.commands.explain import explain_pairs as explain_pairs
    from glassward.commands.explain import explain_stays as explain_stays
    from glassward.commands.fetch import fetch as fetch
    from glassward.commands.ingest import ingest as ingest
    from glassward.commands.init import init as init
    from glassward.commands.predict import predict as predict
    from glassward.commands.run import run as run
    from glassward.commands.validate import validate as validate
    from glassward.errors import InputError as InputError
    from glassward.errors import ServiceError as ServiceError
    from glassward.models.interaction.estimator import InteractionGraph as InteractionGraph
    from glassward.models.student.estimator import CausalStudent as CausalStudent
    from glassward.simulator.writing import simulate as simulate
    from glassward.study.loading import load_study as load_study
    from glassward.tracking.ui import ui as ui

# Imported on first use, so that `--help` and `predict` do not wait for torch, Ray or MLflow.
_HOMES = {
    "CausalStudent": "models.student.estimator",
    "InputError": "errors",
    "ServiceError": "errors",
    "attribute": "commands.attribute",
    "InteractionGraph": "models.interaction.estimator",
    "check": "commands.check",
    "demo": "commands.demo",
    "drift": "commands.drift",
    "explain": "commands.explain",
    "explain_pairs": "commands.explain",
    "explain_stays": "commands.explain",
    "fetch": "commands.fetch",
    "ingest": "commands.ingest",
    "init": "commands.init",
    "load_study": "study.loading",
    "predict": "commands.predict",
    "run": "commands.run",
    "simulate": "simulator.writing",
    "ui": "tracking.ui",
    "validate": "commands.validate",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'glassward' has no attribute {name!r}")
    return getattr(import_module(f"glassward.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
