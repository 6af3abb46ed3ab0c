"""The `model/` folder of a run: everything that `predict` needs."""

import json
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

from glassward import records
from glassward.causal.graph import Graph
from glassward.errors import InputError, suggest
from glassward.features.population import Population
from glassward.features.spec import FeatureSpec
from glassward.hashing import hash_file
from glassward.models.base import RiskModel, Scorer
from glassward.storage.mirror import prepared

FORMAT = 1
MANIFEST = "model.json"
PRIOR = "graph-evidence.json"
"""The graph, with the evidence for each link that `drift` updates."""

# Named, and not imported, so that only a torch model loads torch.
KINDS = {
    "trees": "glassward.models.trees.Trees",
    "networks": "glassward.models.networks.Networks",
    "blend": "glassward.models.blend.Blend",
    "linear": "glassward.models.linear.Linear",
    "scorecard": "glassward.models.scorecard.card.Scorecard",
    "interactions": "glassward.models.interaction.model.Interactions",
    "additive": "glassward.models.additive.Additive",
    "voting": "glassward.models.voting.Voting",
}


def load_model(kind: str, folder: Path, stem: str) -> RiskModel:
    module, _, name = KINDS[kind].rpartition(".")
    return getattr(import_module(module), name).load(folder, stem)


@dataclass(frozen=True)
class Entry:
    kind: str
    stem: str
    """What the names of its files start with."""
    threshold: float
    importance: dict[str, float]
    rival: str = ""
    """For a baseline or an ablation: what it is."""
    line: tuple[float, float] | None = None
    """The slope and intercept, in log-odds, of its recalibration to another hospital."""


@dataclass(frozen=True)
class Manifest:
    format: int
    study: dict[str, Any]
    spec: FeatureSpec
    population: Population
    net_benefit_at: float
    models: dict[str, Entry]
    files: dict[str, str]
    """The SHA-256 of every model's files: a missing or altered member must not pass for a model."""


@dataclass(frozen=True)
class ModelFolder:
    path: Path
    manifest: Manifest

    @classmethod
    def open(cls, run: Path) -> ModelFolder:
        """Open a run's folder, or its `model/` folder wherever that was copied."""
        path = run if (run / MANIFEST).is_file() else run / "model"
        if not (path / MANIFEST).is_file():
            raise InputError(f"{run} holds no model. Give the --out folder of a finished run.")
        prepared(path)
        try:
            version = int(json.loads((path / MANIFEST).read_bytes())["format"])
            manifest = records.load(path / MANIFEST, Manifest) if version <= FORMAT else None
        except ValueError, KeyError, TypeError:
            raise InputError(
                f"{path / MANIFEST} is damaged. Copy the model folder again."
            ) from None
        if manifest is None:
            raise InputError(
                f"{path} has model format {version}, and this Glassward reads up to {FORMAT}. "
                "Upgrade Glassward."
            )
        return cls(path, manifest)

    def entry(self, name: str) -> Entry:
        if name not in self.manifest.models:
            raise InputError(
                f"The run has no model {name!r}. {suggest(name, self.manifest.models)}"
            )
        return self.manifest.models[name]

    def load(self, name: str) -> Scorer:
        entry = self.entry(name)
        self.checked_files(f"{entry.stem}.")
        model = load_model(entry.kind, self.path, entry.stem)
        if entry.line is None:
            return model
        from glassward.models.recalibrated import Recalibrated

        return Recalibrated(model, *entry.line)

    def owns(self, path: Path) -> bool:
        """Whether writing to `path` would replace a file of the model or a result of its run."""
        path, own = path.resolve(), self.path.resolve()
        results = ("predictions.parquet", "report.html", "scorecard.html")
        files = (*self.manifest.files, MANIFEST, "features.csv", "model-card.html")
        written = {own / name for name in files} | {own.parent / name for name in results}
        written |= set(own.glob("cases-*"))
        return path.exists() and path in written

    def graph(self) -> Graph:
        [path] = self.checked_files(PRIOR)
        return Graph.from_json(json.dumps(json.loads(path.read_bytes())["graph"]))

    def checked_files(self, prefix: str) -> list[Path]:
        """The files whose names start with `prefix`, if they are as they were saved."""
        files = [self.path / name for name in self.manifest.files if name.startswith(prefix)]
        for path in files:
            if not (path.is_file() and hash_file(path) == self.manifest.files[path.name]):
                raise InputError(f"{path} is missing or has changed. Copy the model folder again.")
        return files
