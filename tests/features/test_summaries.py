import numpy as np
from builders import random_batch
from hypothesis import given, settings
from hypothesis import strategies as st

from glassward.features.batch import Batch


def slow_summaries(window, adds_up):
    hours = np.flatnonzero(~np.isnan(window))
    values = window[hours].astype(float)
    recent = values[hours >= len(window) - 6]
    found = {"missing": np.isnan(window).mean()}
    if len(values):
        found |= {"last": values[-1], "first": values[0], "min": values.min(), "max": values.max()}
        found["mean"] = values.sum() / (len(window) if adds_up else len(values))
        found["since"] = len(window) - 1 - hours[-1]
    if len(recent):
        found["recent"] = recent.sum() / (min(6, len(window)) if adds_up else len(recent))
    if len(values) > 1:
        found |= {"slope": np.polyfit(hours, values, 1)[0], "spread": values.std()}
        found["change"] = values[-1] - values[-2]
    return found


@settings(max_examples=20, deadline=None, derandomize=True)
@given(st.integers(0, 99), st.lists(st.integers(1, 25), min_size=1, max_size=3), st.integers(2, 14))
def test_summaries_equal_their_definitions(seed, lengths, window):
    batch = random_batch(seed, lengths, window)
    for row, stay, hour in zip(batch.features, batch.stay, batch.hour, strict=True):
        history = batch.grid.values[batch.grid.offsets[stay] :][:hour][-window:]
        expected = {"age": batch.grid.statics[stay, 0], "hours_in_icu": hour}
        for column, channel in enumerate(batch.spec.series):
            found = slow_summaries(history[:, column], channel.adds_up)
            expected |= {f"{channel.name}:{name}": value for name, value in found.items()}
        wanted = [expected.get(name, np.nan) for name in batch.spec.feature_names]
        np.testing.assert_allclose(row, wanted, rtol=1e-5, atol=1e-5)


def test_later_hours_change_no_earlier_row():
    batch = random_batch(0, [30])
    cut = Batch(batch.grid.take(np.array([0])), batch.stay, batch.hour, batch.spec)
    cut.grid.values[20:] = 1e6
    np.testing.assert_array_equal(batch.features[:20], cut.features[:20])
    assert not np.array_equal(batch.features[20], cut.features[20], equal_nan=True)


@settings(max_examples=30, deadline=None, derandomize=True)
@given(st.lists(st.integers(0, 109), min_size=1, max_size=40), st.integers(2, 14), st.booleans())
def test_a_row_is_the_same_whichever_rows_come_before_it(rows, window, in_order):
    batch, rows = random_batch(1, [70, 1, 39], window), sorted(rows) if in_order else rows
    assert batch.take(rows).features.tobytes() == batch.features[rows].tobytes()
