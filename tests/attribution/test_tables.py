"""Tables as people save them, the columns that are left out, and what is refused."""

import numpy as np
import pandas as pd
import pytest

import glassward
from glassward import InputError
from glassward.attribution.background import gather
from glassward.attribution.preparing import graph_of, prepare
from glassward.attribution.screening import target_of
from glassward.attribution.settings import TableSettings
from glassward.attribution.sheet import frame_sheet, read_sheet


def clinic(rows=120):
    random = np.random.default_rng(0)
    reading, screens = random.integers(0, 20, (2, rows))
    return pd.DataFrame(
        {
            "record": random.permutation(rows) + 1000,
            "seen": pd.date_range("2024-01-01", periods=rows).strftime("%d/%m/%Y"),
            "lactate": np.where(random.random(rows) < 0.2, np.nan, random.random(rows).round(2)),
            "ward": random.choice(["Réa", "Surgery, day", "Médecine"], rows),
            "smoker": random.choice(["Yes", "No"], rows),
            "reading": reading,
            "screens": screens,
            "near work": 3 * reading + 2 * screens,
            "site": 1,
            "died": random.choice(["yes", "no"], rows),
        }
    )


def prepared(sheet, read_by_model=None, **settings):
    target = target_of(sheet, sheet.require("died", "--target"), None)
    return prepare(sheet, target, [], read_by_model, TableSettings(**settings))


def test_ids_dates_constants_and_sums_are_left_out():
    found = prepared(frame_sheet(clinic().assign(outcome=lambda t: (t["died"] == "yes") * 1)))
    assert found.inputs == ["lactate", "reading", "screens", "smoker", "ward"]
    assert found.left_out == {
        "record": "an identifier",
        "seen": "dates",
        "site": "constant",
        "near work": "computed from reading, screens",
        "outcome": "a copy of the target",
    }


def test_a_sum_that_the_model_reads_follows_its_parts():
    sheet = frame_sheet(clinic())
    found = prepared(sheet, ["near work", "reading", "screens"])
    arcs, _ = graph_of(found, gather(sheet, (), (), (), None, ()), 0.01)
    assert found.inputs[0] == "near work" and np.argwhere(arcs).tolist() == [[1, 0], [2, 0]]


def test_repeated_patients_and_a_target_that_is_arithmetic_are_warned_of():
    table = clinic().drop(columns="near work")
    table = table.assign(patient_id=table.index // 2, died=table["reading"] - table["screens"])
    repeats, arithmetic = prepared(frame_sheet(table)).warnings
    assert "patient_id repeats" in repeats and "from reading, screens" in arithmetic


SAVED = {
    "european": lambda t: t.to_csv(index=False, sep=";", decimal=",").encode("cp1252"),
    "titled": lambda t: f"Clinic export\n\n{t.to_csv(index=False, na_rep='NA')}\n,,\n".encode(),
    "utf-16": lambda t: t.to_csv(sep="\t", lineterminator="\r\n").encode("utf-16"),
    "reordered": lambda t: t.iloc[::-1, ::-1].rename(columns=str.upper).to_csv().encode(),
    "shouted": lambda t: (
        t.assign(ward=t["ward"].mask(t.index % 9 == 0, t["ward"].str.upper())).to_csv().encode()
    ),
}


@pytest.mark.parametrize("way", SAVED)
def test_a_table_saved_another_way_gives_the_same_sample(way, tmp_path):
    (tmp_path / "t.csv").write_bytes(SAVED[way](clinic()))
    ours = prepared(read_sheet(tmp_path / "t.csv", "died"), max_rows=100).columns
    clean = prepared(frame_sheet(clinic()), max_rows=100).columns
    assert [(c.name.lower(), c.labels) for c in ours] == [(c.name, c.labels) for c in clean]
    np.testing.assert_array_equal([c.values for c in ours], [c.values for c in clean])


def test_text_among_numbers_is_missing_and_counted():
    table = clinic().astype({"reading": str})
    table.loc[:2, "reading"] = "<0.1"
    found = prepared(frame_sheet(table))
    assert found.notes == ["reading: <10 cells are not numbers, and count as missing."]


def with_totals(table):
    totals = table.select_dtypes("number").sum().to_frame().T
    return pd.concat([table, totals.astype({"reading": int, "screens": int})])


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (with_totals, {}, "sums up the others"),
        (lambda t: t.assign(reading=t["reading"].astype(str) + " h"), {}, "line .*Move the unit"),
        (lambda t: t.assign(site=["(1.5)", *range(119)]), {}, "line 2.*leading minus"),
        (lambda t: t.assign(died=t["ward"]), {}, "3 categories"),
        (lambda t: t.assign(died=["?", *range(119)]), {}, "line 2.*not a number"),
        (lambda t: t.head(30), {}, "At least 50"),
        (lambda t: t[["record", "died"]], {}, "0 usable inputs.*record: an identifier"),
        (lambda t: t.rename(columns={"died": "dead"}), {}, "no column 'died'"),
        (None, {"drop": "smokr"}, "--drop.*Did you mean 'smoker'"),
        (None, {"required": ["ward->smoker", "smoker->ward"]}, "cycle: smoker -> ward -> smoker"),
        (None, {"required": ["ward->smoker"], "tiers": ["smoker", "ward"]}, "ruled out"),
        (None, {"expected": ["smoker"]}, "--expect: got 'smoker'"),
        (None, {"expected": {"ward": "+"}}, "no order"),
        (None, {"overrides": ["replicate=5"]}, "Did you mean 'replicates'"),
        (None, {"positive": "maybe"}, "never 'maybe'"),
        (None, {"encoding": "klingon"}, "--encoding"),
        (None, {"model": __file__}, "not an XGBoost model"),
    ],
)
def test_faults_are_refused_before_any_work(change, options, message, tmp_path):
    (change(clinic()) if change else clinic()).to_csv(tmp_path / "t.csv", index=False)
    with pytest.raises(InputError, match=message):
        glassward.attribute(tmp_path / "t.csv", "died", tmp_path / "out", **options)
    assert not (tmp_path / "out").exists()


def test_a_graph_file_may_leave_an_edge_undirected(tmp_path):
    (tmp_path / "g.csv").write_text("Cause;Effect;origin\nWARD;smoker;undirected\nward;lactate;\n")
    graph = gather(frame_sheet(clinic()), (), (), (), tmp_path / "g.csv", ()).graph
    assert sorted(graph) == [("smoker", "ward"), ("ward", "lactate"), ("ward", "smoker")]
