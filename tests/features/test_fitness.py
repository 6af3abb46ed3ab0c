from collections import Counter

import pytest
from builders import channel, spec_of

from glassward import InputError
from glassward.features.fitness import Usage, judge_fitness
from glassward.sources.intake import Intake, Tally


def judged(outside, importance):
    intake = Intake(500, (Tally("troponin_i", "troponin_i", "", "kept", 100, 50),), {})
    usage = Usage(500, Counter(troponin_i=100), Counter(troponin_i=outside))
    spec = spec_of([channel("troponin_i", low=0.3, high=49)])
    return judge_fitness(usage, intake, spec, {"troponin_i": importance})


def test_a_finer_assay_of_a_minor_variable_is_noted_and_not_refused():
    assert judged(40, 0.2) == []
    [note] = judged(65, 0.002)
    assert "'troponin_i' lie outside 0.3 to 49" in note


@pytest.mark.parametrize(("outside", "importance"), [(65, 0.05), (95, 0.002)])
def test_another_unit_or_a_shift_that_matters_is_refused(outside, importance):
    with pytest.raises(InputError, match="another unit"):
        judged(outside, importance)
