"""`glassward drift`."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

from glassward import records
from glassward.causal.drift import Prior, Update, update_graph
from glassward.causal.graph import Edge
from glassward.causal.panel import MIN_PATIENTS
from glassward.errors import InputError
from glassward.features.population import Contrast
from glassward.models.folder import PRIOR, ModelFolder
from glassward.output import publish, write_records
from glassward.storage.places import destination, local_path, takes_urls
from glassward.study.loading import StudyLike
from glassward.study.new_data import read_new_data
from glassward.study.stages.graph import gather_panel


@dataclass(frozen=True)
class DriftResult:
    folder: Path
    update: Update
    moved: list[Contrast]
    """The inputs whose values, or whose recording, differ from the training stays'."""
    notes: list[str]


@takes_urls
def drift(
    run: str | Path, data: str | Path, out: str | Path, study: StudyLike | None = None
) -> DriftResult:
    """Update the run's causal graph on `data`, and say whether it moved enough to retrain."""
    folder, out = ModelFolder.open(local_path(run)), destination(out)
    prior = records.load(folder.checked_files(PRIOR)[0], Prior)
    with read_new_data(folder, local_path(data), study, out, "drift") as new:
        cohort, settings = new.cohort(labelled=False), new.study
        panel = gather_panel(
            settings, new.buckets, new.workers, prior.graph.variables, cohort.flow, None
        )
        update = update_graph(prior, panel, settings.graph, settings.seed)
        if not update.links_tested:
            raise InputError(
                f"No link of the graph can be tested: that takes at least {MIN_PATIENTS} patients "
                "with its variables in two blocks running. Use a larger batch."
            )
        moved = [each for each in cohort.contrasts if each.moved]
        found = asdict(update)
        summary = {key: found[key] for key in ("frobenius", "threshold", "retrain", "links_tested")}
        summary["edges_moved"], summary["edges_untested"] = found["moves"], found["untested"]
        summary["variables_moved"] = [each.variable for each in moved]
        drafts = new.buckets.cohort / "public"
        write_records(drafts / "graph.csv", Edge, update.edges)
        write_records(drafts / "population.csv", Contrast, cohort.contrasts)
        (drafts / "drift.json").write_text(json.dumps(summary, indent=1), encoding="utf-8")
        publish(drafts.iterdir(), out)
    return DriftResult(out, update, moved, cohort.notes)
