import re

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from glassward.features.portrait import portray


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.integers(0, 10**6), st.integers(100, 3000))
def test_table_one_adds_up_and_neither_shows_nor_implies_a_small_count(seed, stays):
    rng = np.random.default_rng(seed)
    case, held = rng.random((2, stays)) < 0.3
    groups = {"development": ~held, "test": held, "without": ~case, "with": case}
    trait = rng.choice(list("abcdef"), stays, p=rng.dirichlet(np.ones(6)))
    value = np.where(np.arange(stays) < 3, np.nan, rng.normal(50, 5, stays))
    totals, *levels, numbers = portray(groups, {"unit": trait}, {"age": value}).rows

    def counts(row):
        return [int(re.match(r"[\d,]+", cell)[0].replace(",", "")) for cell in row[1:5]]

    assert counts(totals) == [group.sum() for group in groups.values()]
    if levels:
        shown = np.array([counts(row) for row in levels])
        assert shown.sum(0).tolist() == counts(totals)
        assert not ((shown > 0) & (shown < 10)).any()
    assert numbers[-1] == "<10"
    assert numbers[4].startswith(f"{np.nanmedian(value[case]):.3g} (")
