"""Diagnoses, medication classes and the length of stay, on one made-up patient."""

from datetime import datetime, timedelta

import pytest
from sources.ingesting import ingest, write

from glassward import InputError, load_study


def at(hour):
    return datetime(2150, 1, 1, 8) + timedelta(hours=hour)


def hospital(end=200, charted=50):
    """Admission 2 has the ICU stay. 1 came before it, 3 after, and 4 had not ended."""
    admissions = {1: (-900, -800), 2: (-3, 300), 3: (900, 950), 4: (-20, 10)}
    codes = "1,4019,9 1,V5861,9 1,E119,10 1,E8490,9 2,J9600,10 2,0389,9 3,C509,10 4,5849,9"
    orders = [
        ("Metoprolol Tartrate", -2, 30, "PO"),
        ("METOPROLOL TARTRATE", 5, 6, "IV"),
        ("NORepinephrine", 25, 90, "IV"),
        ("Amiodarone", 48.5, 90, "IV"),
        ("Lisinopril", -3, -1, "PO"),
        ("Timolol Maleate", 1, 90, "BOTH EYES"),
        ("Heparin Flush", 1, 90, "IV"),
        ("Vancomycin", 30, 31, "IV"),
    ]
    tables = {
        "icustays": [
            "subject_id,hadm_id,stay_id,intime,outtime",
            f"1,2,7,{at(0)},{at(end) if end else ''}",
        ],
        "patients": ["subject_id,gender,anchor_age,anchor_year", "1,F,60,2150"],
        "admissions": [
            "subject_id,hadm_id,admittime,dischtime,insurance,marital_status,race",
            *(f"1,{n},{at(a)},{at(b)},Medicare,,ASIAN" for n, (a, b) in admissions.items()),
        ],
        "chartevents": [
            "subject_id,stay_id,itemid,charttime,value,valuenum",
            f"1,7,220045,{at(charted)},80,80",
        ],
        "labevents": ["subject_id,hadm_id,specimen_id,itemid,charttime,value,valuenum"],
        "diagnoses_icd": [
            "subject_id,hadm_id,icd_code,icd_version",
            *(f"1,{row}" for row in codes.split()),
        ],
        "prescriptions": [
            "subject_id,hadm_id,drug,starttime,stoptime,route,drug_type",
            *(f"1,2,{drug},{at(a)},{at(b)},{route},MAIN" for drug, a, b, route in orders),
        ],
    }
    return {f"{name}.csv": "\n".join(lines) for name, lines in tables.items()}


def read(tmp_path, overrides=(), **changes):
    return ingest(
        "mimic-iv-los", write(tmp_path / "data", hospital(**changes)), tmp_path, overrides
    )


def found(canonical, prefix):
    query = f"SELECT variable, value FROM events WHERE variable ^@ '{prefix}' AND value > 0"
    return {name.removeprefix(prefix): value for name, value in canonical.rows(query)}


def test_only_admissions_that_had_ended_give_codes_and_drugs_count_by_day(tmp_path):
    canonical = read(tmp_path)
    assert set(found(canonical, "icd_")) == {"circulatory", "endocrine", "supplementary"}
    assert found(canonical, "drugs_") == {
        "cardiovascular_day1": 1,
        "cardiovascular_day2": 2,
        "anti_infective_day2": 1,
    }
    assert canonical.series("antibiotic")[0] == (30, 1)
    facts = canonical.rows("SELECT code FROM events WHERE variable ^@ 'admission_'")
    assert facts == [("asian",), ("medicare",)]
    assert canonical.labels() == {("7", 48): 1}


def test_the_papers_preset_lets_the_present_codes_in_and_says_so(tmp_path):
    canonical = read(tmp_path, ["preset=paper"], end=168)
    assert {"respiratory", "infectious"} < set(found(canonical, "icd_"))
    assert "assigned after discharge" in canonical.study.source.hindsight
    assert canonical.labels() == {("7", 48): 0}
    safe = load_study("mimic-iv-los", ["preset=paper", "source.present_codes=false"])
    assert not safe.source.hindsight and not load_study(safe).source.hindsight


@pytest.mark.parametrize(("charted", "labels"), [(30, {}), (100, {}), (170, {("7", 48): 1})])
def test_a_stay_that_goes_on_gets_no_day_or_label_beyond_its_record(tmp_path, charted, labels):
    canonical = read(tmp_path, end=None, charted=charted)
    assert ("cardiovascular_day2" in found(canonical, "drugs_")) == (charted > 48)
    assert canonical.labels() == labels


@pytest.mark.parametrize(
    ("study", "change", "message"),
    [
        ("mimic-iv-los", "outcome.days=2", "must end after the first prediction"),
        ("mimic-iv-los", "outcome.horizon=6", "no `horizon`"),
        ("mimic-iv-mortality", "outcome.days=3", "is for the outcomes long-stay"),
    ],
)
def test_days_that_make_no_sense_are_refused(study, change, message):
    with pytest.raises(InputError, match=message):
        load_study(study, [change])
