"""The built-in outcomes. Each is a query in `sql/outcomes/`, and a line here."""

from dataclasses import dataclass


@dataclass(frozen=True)
class BuiltinOutcome:
    title: str
    not_predictors: tuple[str, ...] = ()
    labels_every_hour: bool = False
    """The source labels its own hours: none is dropped after onset or near the record's end."""
    counts_days: bool = False
    """It is a length of stay. Its query reads `outcome.days`, and gives each stay's `days` too."""
    reads: tuple[str, ...] = ()
    """Columns of the stays that only some sources have."""
    caveat: str = ""


BUILTIN_OUTCOMES = {
    "mortality": BuiltinOutcome("death in hospital"),
    "sepsis3": BuiltinOutcome("Sepsis-3", not_predictors=("antibiotic", "culture")),
    "labelled-sepsis": BuiltinOutcome("sepsis, as the data set labels it", labels_every_hour=True),
    "labelled-icu-death": BuiltinOutcome("death in the ICU, as the data set labels it"),
    "long-stay": BuiltinOutcome("an ICU stay", counts_days=True),
    "long-hospital-stay": BuiltinOutcome(
        "a hospital stay",
        counts_days=True,
        reads=("hospital_days",),
        caveat="The data records only the length of the hospital stay, in days from ICU admission. "
        "It includes time on the ward, so these results are not about ICU beds.",
    ),
}
