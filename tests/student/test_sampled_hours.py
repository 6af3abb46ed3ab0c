import numpy as np
from scipy.special import expit

from glassward.cohort.splits import TRAIN, VALIDATION
from glassward.evaluation.recalibration import fit_line
from glassward.models.rows import Rows
from glassward.models.search import Point, Search
from glassward.models.settings import StudentSettings
from glassward.models.student.binning import bin_rows, fit_cuts
from glassward.models.student.boosting import TreeSettings
from glassward.study.stages.student import _finish


def test_trees_that_learn_from_a_sample_of_negatives_are_calibrated_on_all():
    rng = np.random.default_rng(0)
    everyone = rng.normal(size=(300_000, 8)).astype(np.float32)
    risk = expit(everyone[:, 0] + everyone[:, 1] - 5)
    label = (rng.random(len(risk)) < risk).astype(np.float32)
    kept = (label == 1) | (rng.random(len(risk)) < 0.02)
    x, y, keys = everyone[kept], label[kept], np.arange(kept.sum(), dtype=np.uint64)
    split = np.where(keys % 5 == 0, VALIDATION, TRAIN).astype(np.int8)
    rows = Rows(bin_rows(x, fit_cuts(x)), y, y, 50 - 49 * y, keys, keys, split)
    new = rng.normal(size=(30_000, 8))

    def error(calibrate):
        settings = StudentSettings(early_stopping=False, calibrate=calibrate)
        graph = np.full(8, -1), np.zeros(0), np.zeros(0)
        search = Search(rows.training, rows.validation, TreeSettings(150, 5, 0.1), settings, *graph)
        predicted = _finish(search, rows, Point(0))[0].forest.risk(new)
        true = expit(new[:, 0] + new[:, 1] - 5)
        slope, _ = fit_line(np.log(predicted / (1 - predicted)), true, np.ones(len(true)))
        return max(abs(slope - 1), abs(np.log(predicted.mean() / true.mean())))

    assert error(True) < 0.1 < 0.2 < error(False)
