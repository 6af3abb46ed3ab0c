"""diagnoses_icd. As in a hospital, codes are chosen with the whole admission in view."""

from collections.abc import Iterator

import numpy as np

from glassward.simulator.admissions import DAY
from glassward.simulator.layouts.mimic_iv.group import Group
from glassward.simulator.layouts.mimic_iv.rows import Rows, pick, rows


def diagnoses(group: Group) -> Iterator[Rows]:
    def chronic(name: str, share: float) -> np.ndarray:
        return group.chance(name)[group.first_stay] < share

    # Each condition's ICD-9 and ICD-10 code, and who has it.
    conditions = {
        ("0389", "A419"): group.septic,
        ("51881", "J9600"): group.chance("failure") < np.where(group.length > 5 * DAY, 0.8, 0.15),
        ("4019", "I10"): chronic("hypertension", 0.5),
        ("25000", "E119"): chronic("diabetes", 0.25),
        ("V667", "Z515"): group.died & (group.chance("palliative") < 0.5),
    }
    newer = group.chance("coding") < 0.5
    for order, (codes, has) in enumerate(conditions.items(), 1):
        stay = group.stay[has]
        yield rows(
            "hosp/diagnoses_icd",
            stay,
            np.full_like(stay, order),
            **group.ids(stay),
            seq_num=np.full_like(stay, order),
            icd_code=pick(codes, newer[stay]),
            icd_version=9 + newer[stay],
        )
