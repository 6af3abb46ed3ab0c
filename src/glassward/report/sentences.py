"""Statements about a study that several pages make. Each is plain text, computed from the run."""

from typing import TYPE_CHECKING

from glassward.cohort.builtin import BUILTIN_OUTCOMES
from glassward.limits import masked
from glassward.study.schema import Study

if TYPE_CHECKING:
    from glassward.evaluation.bootstrap import Comparison
    from glassward.report.findings import Findings

_FEW_EVENTS = 100
_RARE = 0.5


def outcome(study: Study) -> str:
    horizon = study.outcome.horizon
    return study.outcome.title + (f", within {horizon} hours" if horizon else "")


def timing(study: Study) -> str:
    cohort = study.cohort
    return (
        f"every hour from hour {cohort.min_history}"
        if cohort.hourly
        else f"at hour {cohort.predict_at}"
    )


def eligibility(study: Study) -> str:
    cohort = study.cohort
    who = f"patients aged {cohort.min_age:g} or over" if cohort.min_age else "patients of any age"
    which = "The first ICU stay" if cohort.stays == "first" else "Every ICU stay"
    return f"{which} of {who}, if it reaches hour {cohort.span[0]}."


def warnings(study: Study) -> list[str]:
    """What nobody should miss about the outcome or the predictors."""
    builtin = BUILTIN_OUTCOMES.get(study.outcome.builtin or "")
    return list(filter(None, [study.source.hindsight, builtin.caveat if builtin else ""]))


def verdict(gap: Comparison) -> str:
    """For a metric of which more is better."""
    if gap.low > 0:
        return "ahead by more than sampling noise"
    return "behind by more than sampling noise" if gap.high < 0 else "level, within sampling noise"


def limits(found: Findings) -> list[str]:
    """What a reader should weigh against the results."""
    study, judged, spec = found.study, found.evaluation, found.spec
    size, said = found.flow.splits[judged.split], []
    if judged.split != "test":
        said.append("No test patients were kept, so the figures are optimistic.")
    elif study.split.by == "patient":
        said.append(
            "The test patients come from the same hospitals and years as the training patients. "
            "Expect a loss elsewhere, and measure it with the validate command."
        )
    else:
        said.append(f"The test covers the held-out {study.split.by}s, and no other setting.")
    if size.cases < _FEW_EVENTS:
        said.append(
            f"Fewer than {_FEW_EVENTS} {judged.split} stays have the outcome, too few to judge "
            "calibration or small differences."
        )
    for metric, ideal in (("calibration_slope", 1), ("calibration_intercept", 0)):
        if (each := judged.estimate("student", metric)).low > ideal or each.high < ideal:
            said.append(
                f"The student's {metric.replace('_', ' ')} is {each.value:.2f}, and its interval "
                f"leaves out the ideal of {ideal}. Recalibrate before reading risks as chances."
            )
    overall = judged.estimate("student", "auroc").low
    if weak := [s for s in judged.subgroups if s.metric == "auroc" and s.high < overall]:
        groups = ", ".join(f"{each.by} {each.group} ({each.value:.3f})" for each in weak)
        said.append(f"The AUROC is clearly lower than the overall one for: {groups}.")
    training = found.flow.splits["train"].stays
    rare = {c.variable for c in spec.series if c.code is None and c.stays < _RARE * training}
    if share := sum(judged.importance["student"].get(name, 0) for name in rare):
        said.append(
            f"Variables that most of the {masked(training)} training stays lack carry {share:.0%} "
            "of the student's gain."
        )
    if study.evaluation.repeats == 1:
        said.append("The intervals cover the choice of patients, not the randomness of training.")
    return [
        *said,
        "Whether and how often a test is ordered is an input. Local habits, and treatment that "
        "followed the same warning signs, are therefore part of the model.",
        "The data are observational. No edge, rule or contribution shows that changing a value "
        "would change an outcome.",
        "The models were judged on past records, not in use at the bedside.",
    ]
