"""The interaction model's networks."""

from functools import partial
from pathlib import Path

from glassward.cluster.crew import Crew
from glassward.cohort.sampling import HourSampling
from glassward.models.interaction.encoding import Layout
from glassward.models.interaction.fitting import Lesson, lesson_rows
from glassward.parquet import Columns
from glassward.study.fitted import Fitted, keep
from glassward.study.resume import Run, Stage
from glassward.study.stages import cohort, features
from glassward.study.stages.cohort import Buckets
from glassward.study.stages.features import FEATURES

_LEAST_ROWS = 1000


def lesson(run: Run) -> Lesson:
    study, spec = run.study, cohort.buckets(run).spec
    settings = study.interaction
    ranked = list(features.result(run).screen.strength)[: settings.max_nodes]
    layout = Layout.of(spec, ranked, settings.blocks, settings.summaries)
    return Lesson(layout, len(spec.series), settings, study.student.refit, study.seed)


def sampling(run: Run) -> HourSampling:
    """Every worker holds these rows with their blocks, which may take as much room again."""
    room = run.study.features.max_cells // (2 * len(cohort.buckets(run).spec.feature_names))
    rows = min(run.study.interaction.max_rows, max(room, _LEAST_ROWS))
    return HourSampling.within(rows, cohort.result(run).flow)


def _feed(buckets: Buckets, chances: HourSampling, layout: Layout, bucket: int) -> Columns:
    samples, batch = features.sampled(buckets, chances, bucket)
    return lesson_rows(samples, batch, layout, samples["label"][:, None])


def _work(run: Run, out: Path) -> None:
    if not (count := run.study.interaction.members):
        Fitted([]).save(out)
        return
    from glassward.models.interaction.model import Interactions

    buckets, taught = cohort.buckets(run), lesson(run)
    feed = partial(_feed, buckets, sampling(run), taught.layout)
    trained = run.cluster.train_networks(
        "training networks", feed, buckets.numbers, taught, Crew(count, run.study.teacher.threads)
    )
    members = [member for member, _ in trained]
    selected = members[0] if taught.refit and count > 1 else None
    fit = keep(out, "interaction", "interactions", Interactions.averaged(members), selected)
    curves = {f"interaction_{at}_held_out_loss": losses for at, (_, losses) in enumerate(trained)}
    Fitted([fit], curves=curves).save(out)


def _settings(run: Run) -> object:
    study = run.study
    own = study.interaction.model_dump(exclude={"compare"})
    return own, study.student.refit, study.teacher.threads


INTERACTION = Stage("interaction", _work, (FEATURES,), (), ("models",), _settings)
