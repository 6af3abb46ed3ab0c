"""The tables and columns of each release that are read."""

from dataclasses import dataclass, replace

_IDS = ("subject_id", "hadm_id", "stay_id", "itemid", "specimen_id", "micro_specimen_id")
_NUMBERS = ("valuenum", "rate", "amount", "patientweight", "anchor_age", "anchor_year")
_CODES = ("hospital_expire_flag", "error", "org_itemid")


@dataclass(frozen=True)
class RawTable:
    """Columns are given as `name`, or as `name:alias` where SQL knows them by another name."""

    name: str
    needed: str
    optional: str = ""
    required: bool = False
    key: str | None = None
    """The column that no two rows may share."""
    drugs: str = ""
    """Matches the drugs whose orders are kept, if more than the antibiotics."""

    @property
    def kind(self) -> str:
        """The table's name in the lists of items, where MIMIC-III's two input tables are one."""
        return self.name.partition("_")[0]

    def columns(self) -> list[tuple[str, str, bool]]:
        """Each column's name in the file, its name in SQL, and whether it must be there."""
        return [
            (entry.partition(":")[0], entry.rpartition(":")[2], entries is self.needed)
            for entries in (self.needed, self.optional)
            for entry in entries.split()
        ]


def typed(column: str, alias: str) -> str:
    """SQL that gives a column its type. Measurements may hold text, but ids and times may not.

    >>> typed("icustay_id", "stay_id")
    'icustay_id::BIGINT AS stay_id'
    """
    if alias in _IDS:
        return f"{column}::BIGINT AS {alias}"
    if alias.endswith(("time", "date", "dob")):
        return f"{column}::TIMESTAMP AS {alias}"
    if alias in (*_NUMBERS, *_CODES):
        return f"try_cast({column} AS DOUBLE) AS {alias}"
    # Some charted texts end in a space, which not every copy of the tables keeps.
    text = f"{column}::VARCHAR"
    return f"rtrim({text}) AS value" if alias == "value" else f"{text} AS {alias}"


_OUTCOMES = "dischtime deathtime hospital_expire_flag"
_MEASURED = "subject_id itemid charttime value valuenum"
_INPUT = "subject_id itemid rate rateuom amount amountuom"
_ORDER = "storetime patientweight statusdescription ordercategoryname"

_ICUSTAYS = RawTable(
    "icustays", "subject_id hadm_id stay_id intime", "outtime first_careunit", True, "stay_id"
)

MIMIC_IV = (
    RawTable("chartevents", f"{_MEASURED} stay_id", "storetime valueuom", True),
    RawTable("labevents", f"{_MEASURED} hadm_id specimen_id", "storetime valueuom", True),
    RawTable("prescriptions", "subject_id hadm_id starttime drug drug_type route", "stoptime"),
    RawTable("inputevents", f"{_INPUT} stay_id starttime endtime", _ORDER),
    RawTable("outputevents", "subject_id stay_id itemid charttime value:valuenum", "storetime"),
    RawTable(
        "microbiologyevents",
        "subject_id micro_specimen_id chartdate charttime spec_type_desc",
        "storetime storedate org_itemid org_name",
    ),
    RawTable(
        "admissions",
        "subject_id hadm_id admittime",
        f"admission_type race {_OUTCOMES}",
        True,
        "hadm_id",
    ),
    RawTable(
        "patients",
        "subject_id gender anchor_age anchor_year",
        "anchor_year_group",
        True,
        "subject_id",
    ),
    _ICUSTAYS,
)

DIAGNOSES_IV = RawTable("diagnoses_icd", "subject_id hadm_id icd_code icd_version")
DIAGNOSES_III = RawTable("diagnoses_icd", "subject_id hadm_id icd9_code:icd_code")

_STAY = "icustay_id:stay_id"

MIMIC_III = (
    RawTable("chartevents", f"{_MEASURED} {_STAY}", "storetime valueuom error", True),
    RawTable("labevents", _MEASURED, "valueuom", True),
    RawTable("inputevents_cv", f"{_INPUT} {_STAY} charttime", "storetime stopped"),
    RawTable("inputevents_mv", f"{_INPUT} {_STAY} starttime endtime", _ORDER),
    RawTable("prescriptions", "subject_id hadm_id startdate drug drug_type route", "enddate"),
    RawTable(
        "outputevents",
        f"subject_id {_STAY} itemid charttime value:valuenum",
        "storetime iserror:error",
    ),
    RawTable("microbiologyevents", "subject_id chartdate charttime"),
    RawTable(
        "admissions",
        "subject_id hadm_id admittime",
        f"admission_type ethnicity:race {_OUTCOMES}",
        True,
        "hadm_id",
    ),
    RawTable("patients", "subject_id gender dob", "", True, "subject_id"),
    replace(_ICUSTAYS, needed=f"subject_id hadm_id {_STAY} intime"),
)
