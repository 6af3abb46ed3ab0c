"""The two open demos: the community's reference tables, and the absence of look-ahead."""

import duckdb
import pytest

from glassward.commands.check import check
from glassward.commands.ingest import ingest
from glassward.sources.mimic.source import MimicIV
from glassward.sources.mimic.tables import MIMIC_III, MIMIC_IV
from glassward.sources.vocabulary import vocabulary

STUDIES = {"mimic-iv": "mimic-iv-sepsis", "mimic-iii": "mimic-iii-mortality"}


def rows(folder, table):
    return f"(FROM '{folder / table}/*.parquet')"


@pytest.fixture(scope="module")
def ingested(real_data, tmp_path_factory):
    out = tmp_path_factory.mktemp("ingested")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(MimicIV, "bucket_bytes", 4 << 20)
        ingest("mimic-iv-sepsis", real_data / "mimic-iv-demo", out)
    return out


@pytest.mark.parametrize(
    ("table", "count"), [("sofa", 12_254), ("suspicion_of_infection", 903), ("sepsis3", 62)]
)
def test_reproduces_the_reference_row_for_row(real_data, ingested, table, count):
    file = real_data / "mimic-iv-demo-reference" / f"{table}.csv.gz"
    reference = duckdb.sql(f"FROM read_csv('{file}', sample_size = -1) ORDER BY ALL")
    ours = duckdb.sql(f"FROM {rows(ingested, table)} ORDER BY ALL")
    assert ours.columns == reference.columns
    assert len(ours) == count
    for row, expected in zip(ours.fetchall(), reference.fetchall(), strict=True):
        assert row == tuple(pytest.approx(x) if isinstance(x, float) else x for x in expected)


def test_ages_match_the_reference(real_data, ingested):
    file = real_data / "mimic-iv-demo-reference" / "age.csv.gz"
    matches = duckdb.sql(
        f"""SELECT count(*) FROM {rows(ingested, "stays")} AS ours JOIN '{file}' AS reference
        ON ours.hadm_id::BIGINT = reference.hadm_id AND ours.age = reference.age"""
    )
    assert matches.fetchall() == [(140,)]


def test_reads_at_least_sixty_variables_of_the_vocabulary(ingested):
    names = duckdb.sql(f"SELECT DISTINCT variable FROM {rows(ingested, 'events')}").fetchall()
    assert len(names) >= 60
    assert {name for (name,) in names} <= set(vocabulary())


def write_as_of(data, out, tables, hour):
    """Each patient's tables as they stood `hour` hours into their first stay."""
    files = {file.name.split(".")[0].lower(): file for file in data.rglob("*.csv.gz")}
    db = duckdb.connect()

    def read(name):
        return f"""read_csv('{files[name]}', all_varchar = true, quote = '"')"""

    db.execute(
        f"""CREATE TABLE cuts AS SELECT subject_id, min(intime::TIMESTAMP) + to_hours({hour}) AS cut
        FROM {read("icustays")} GROUP BY 1"""
    )
    out.mkdir()
    for table in tables:
        db.execute(
            f"CREATE OR REPLACE TABLE t AS FROM {read(table.name)} JOIN cuts USING (subject_id)"
        )
        columns = set(db.table("t").columns)
        for time in columns & {"storetime", "charttime", "starttime", "intime", "admittime"}:
            db.execute(f"DELETE FROM t WHERE {time}::TIMESTAMP > cut")
        for date in columns & {"startdate", "chartdate"}:
            db.execute(f"DELETE FROM t WHERE {date}::TIMESTAMP > cut")
        unknown_until = {
            "endtime": {"amount", "totalamount", "statusdescription"},
            "dischtime": {"deathtime", "hospital_expire_flag"},
            **{end: set() for end in ("outtime", "stoptime", "enddate")},
        }
        if table.name == "inputevents_mv":
            db.execute("DELETE FROM t WHERE statusdescription = 'Rewritten'")
        for end in columns & set(unknown_until):
            blanks = ", ".join(f"{c} = NULL" for c in {end} | (unknown_until[end] & columns))
            db.execute(f"UPDATE t SET {blanks} WHERE {end}::TIMESTAMP > cut")
        db.table("t").write_parquet(str(out / f"{table.name}.parquet"))
    for name in ("d_items", "d_labitems"):
        (out / files[name].name).write_bytes(files[name].read_bytes())


@pytest.mark.slow
@pytest.mark.parametrize(("layout", "tables"), [("mimic-iv", MIMIC_IV), ("mimic-iii", MIMIC_III)])
def test_cutting_the_tables_changes_no_earlier_event(real_data, tmp_path, layout, tables):
    data, settings = (
        real_data / f"{layout}-demo",
        ["source.extra_items=300", "source.medications=true"],
    )
    ingest(STUDIES[layout], data, tmp_path / "whole", settings)
    for hour in (7, 30):
        out = tmp_path / f"cut-{hour}"
        write_as_of(data, tmp_path / f"data-{hour}", tables, hour)
        ingest(STUDIES[layout], tmp_path / f"data-{hour}", out, settings)
        # A stay that goes on has hourly events only as far as its record reaches.
        reach = f"""SELECT stay_id, least({hour}, max(known_hour)) AS reach
            FROM {rows(out, "events")} JOIN {rows(out, "stays")} USING (stay_id)
            WHERE stay_number = 1 GROUP BY 1"""
        whole, cut = (
            f"""FROM {rows(folder, "events")} JOIN ({reach}) USING (stay_id)
            WHERE known_hour <= reach"""
            for folder in (tmp_path / "whole", out)
        )
        assert len(duckdb.sql(cut)) > 10_000
        assert duckdb.sql(f"({whole}) EXCEPT ALL ({cut})").limit(5).fetchall() == []
        assert duckdb.sql(f"({cut}) EXCEPT ALL ({whole})").limit(5).fetchall() == []


@pytest.mark.slow
@pytest.mark.parametrize("study", ["mimic-iv-mortality", "mimic-iv-sepsis", "mimic-iii-mortality"])
def test_check_works_on_the_demo(real_data, study):
    result = check(study, real_data / f"{study.rpartition('-')[0]}-demo")
    assert result.intake.stays in (136, 140)
    assert result.cohort.flow.cohort.stays > 50
