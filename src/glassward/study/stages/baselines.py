"""The optional baselines and ablations. Each is the study with a few settings changed."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from glassward.progress import console
from glassward.study.fitted import Fitted, keep
from glassward.study.loading import preset_of
from glassward.study.resume import Run, Stage
from glassward.study.schema import Study
from glassward.study.stages.ebm import EBM
from glassward.study.stages.forest import FOREST
from glassward.study.stages.interaction import INTERACTION
from glassward.study.stages.logistic import LOGISTIC
from glassward.study.stages.networks import NETWORKS
from glassward.study.stages.student import STUDENT


@dataclass(frozen=True)
class Rival:
    about: str
    stage: Stage
    """The stage whose first model it is."""
    changes: dict[str, Any]


_UNSTEERED = {"student.beta": [0], "student.lam": [0]}
_NETWORK_ALONE = {"teacher.tree_share": 0}
_UNGATED = {"teacher.gating": False}
_SIZES = ("max_variables", "width", "hidden", "max_steps", "max_bin")


def _paper_recipe() -> dict[str, Any]:
    preset = preset_of({"preset": "paper"})
    return {
        f"{section}.{key}": value
        for section in ("teacher", "student")
        for key, value in preset[section].items()
        if key not in _SIZES
    }


def rivals(study: Study) -> dict[str, Rival]:
    found = {}
    if study.compares_explanations or study.analyses == "all":
        found["logistic"] = Rival("L1 logistic regression.", LOGISTIC, {})
    if study.compares_explanations:
        found["random_forest"] = Rival("A random forest.", FOREST, {})
        found["ebm"] = Rival("InterpretML's explainable boosting machine.", EBM, {})
        found["no_graph"] = Rival(
            "The interaction model's nodes, read by a perceptron in place of the graph.",
            INTERACTION,
            {"interaction.messages": "none"},
        )
    return found | (_of_distillation() if study.analyses == "all" else {})


def _of_distillation() -> dict[str, Rival]:
    own_version = "This project's version of"
    return {
        "gbdt": Rival(
            "The student's trees on the labels alone.", STUDENT, _UNSTEERED | {"student.rho": [0]}
        ),
        "lstm": Rival("An LSTM.", NETWORKS, {"teacher.architecture": "lstm"}),
        "tft": Rival("The network without causal gates.", NETWORKS, _UNGATED),
        "crisp": Rival(f"{own_version} CRISP.", NETWORKS, {"teacher.architecture": "crisp"}),
        "cdl": Rival(
            f"{own_version} causal disentanglement.", NETWORKS, {"teacher.architecture": "cdl"}
        ),
        "standard_kd": Rival(
            "Plain trees distilled from the ungated network.",
            STUDENT,
            _UNGATED | _NETWORK_ALONE | _UNSTEERED | {"student.synthetic": 0},
        ),
        "causal_kd": Rival(
            f"{own_version} causal distillation: plain trees distilled from the gated network.",
            STUDENT,
            _NETWORK_ALONE | _UNSTEERED,
        ),
        "paper": Rival(
            "The paper's recipe, with this study's features, graph and network size.",
            STUDENT,
            _paper_recipe(),
        ),
        "no_gating": Rival("Ablation: a teacher without causal gates.", STUDENT, _UNGATED),
        "graph_only": Rival(
            "Ablation: priorities from the graph alone.", STUDENT, {"student.graph_share": 1}
        ),
        "shuffled_graph": Rival(
            "Control: teacher and student follow a graph whose names are shuffled.",
            STUDENT,
            {"graph.shuffle": True},
        ),
    }


def _work(run: Run, out: Path) -> None:
    fits = []
    for name, rival in rivals(run.study).items():
        console.print(f"  {name}", style="bold")
        folder = run.variant(rival.changes, rival.stage)[rival.stage]
        fit = Fitted.load(folder).fits[0]
        selected = fit.load(folder, selected=True) if fit.refitted else None
        kept = keep(out, name, fit.kind, fit.load(folder), selected)
        fits.append(replace(kept, rival=rival.about))
    Fitted(fits).save(out)


BASELINES = Stage(
    "baselines",
    _work,
    (STUDENT,),
    ("analyses", "interaction"),
    ("study/stages", "study/presets.yaml"),
)
