"""Which items are read: the curated ones, and those that `extra_items` may add."""

import csv
import re
from functools import cache
from pathlib import Path

from glassward.reading.finding import require_table
from glassward.reading.table import open_table
from glassward.resources import SQL
from glassward.sources.database import connect

DICTIONARIES = {"chartevents": "d_items", "labevents": "d_labitems", "inputevents": "d_items"}

# Whole categories are let in by name, so one that a later release adds stays out. The charted
# copies of laboratory results stay out too, since they would only repeat them.
_CATEGORIES = {
    "chartevents": {
        *("routine vital signs", "hemodynamics", "cardiovascular", "cardiovascular (pulses)"),
        *("cardiovascular (pacer data)", "respiratory", "pulmonary", "neurological", "gi/gu"),
        *("pain/sedation", "skin - assessment", "dialysis", "toxicology", "alarms", "treatments"),
        *("iabp", "impella", "ecmo", "picco", "nicom", "restraint/support systems"),
        "",  # CareVue's bedside items have no category
    },
    "labevents": {"blood", "urine"},
    "inputevents": {
        *("medications", "fluids/intake", "blood products/colloids", "nutrition - enteral"),
        *("nutrition - parenteral", "nutrition - supplements", ""),
    },
}
_INFECTION = (
    r"antibiot|\babx|anti-?(fung|vir|microb)|cultur|\bcx\b|sepsis|septic|infect|isolat|precaut|"
    r"mycin|micin|cillin|\bcef|penem|floxacin|cycline|conazole|fungin|c[iy]clovir|\bvanc|\btobra|"
    r"\bgent|\bampho|colistin|xigris|drotrecogin|piggyback|trough|\bpeak\)|random|\blevel\)"
)
_LIMITS_OF_CARE = (
    r"code status|\bdn[ri]\b|resuscitat|comfort|\bcmo\b|palliat|hospice|withdraw|terminal|family|"
    r"meeting|goals? of care|proxy|directive|consent|chaplain|pastoral|spiritual|religio|"
    r"social|donor|donat|\bneob\b|morphine|hydromorphone|dilaudid|glycopyr|scopolamine|\brdos\b"
)
_OUTCOMES = (
    r"death|\bdead\b|\bdied\b|deceas|expired|autops|mortem|morgue|apnea test|discharg|dispos|"
    r"transfer|called out|length of stay|\blos\b|apache|\baps|\bsaps|\bsofa|\bmods\b|oasis|"
    r"predict|mortality|surviv|prognos|acuity|\brisk"
)


@cache
def item_rows(folders: tuple[str, ...], name: str) -> list[dict[str, str]]:
    """The rows of a list, such as `items.csv`, in each of these folders under `sql/`."""
    texts = ((SQL / folder / f"{name}.csv").read_text(encoding="utf-8") for folder in folders)
    return [row for text in texts for row in csv.DictReader(text.splitlines())]


def item_ids(folders: tuple[str, ...], name: str, table: str) -> set[int]:
    return {int(row["itemid"]) for row in item_rows(folders, name) if row["table"] == table}


@cache
def antibiotic_pattern() -> str:
    """Matches the name of every antibiotic of the Sepsis-3 definition, in lower case."""
    return "|".join((SQL / "mimic" / "antibiotics.txt").read_text(encoding="utf-8").splitlines())


def drug_classes() -> list[dict[str, str]]:
    """Each medication class, with a pattern that matches its drugs' names in lower case."""
    more = {"anti_infective": f"|{antibiotic_pattern()}"}
    return [
        row | {"pattern": row["pattern"] + more.get(row["class"], "")}
        for row in item_rows(("mimic",), "drug_classes")
    ]


def may_predict(table: str, label: str, category: str) -> bool:
    """Whether an item surely tells nothing of infection, limits of care or the outcome.

    >>> may_predict("chartevents", "Mean Airway Pressure", "Respiratory")
    True
    >>> may_predict("labevents", "Vancomycin", "Blood"), may_predict("chartevents", "CMO", "")
    (False, False)
    """
    banned = "|".join((_INFECTION, _LIMITS_OF_CARE, _OUTCOMES, antibiotic_pattern()))
    return (
        bool(label)
        and category.lower() in _CATEGORIES[table]
        and not re.search(banned, label.lower())
    )


def extra_items(data: Path, table: str) -> dict[int, str]:
    """The label of each item of `table` that may predict, from the release's own dictionary."""
    dictionary = open_table(require_table(data, DICTIONARIES[table]), "itemid")
    is_lab = table == "labevents"
    names = {"itemid": "itemid", "label": "label", "category": "fluid" if is_lab else "category"}
    columns = {alias: dictionary.require(name) for alias, name in names.items()}
    with connect() as db:
        dictionary.load(db, "dictionary", columns)
        rows = db.sql(
            """SELECT try_cast(itemid AS BIGINT) AS id, coalesce(label, ''), coalesce(category, '')
            FROM dictionary WHERE id IS NOT NULL"""
        ).fetchall()
    return {
        itemid: f"{label} in urine" if category.lower() == "urine" else label
        for itemid, label, category in rows
        if may_predict(table, label, category)
    }
