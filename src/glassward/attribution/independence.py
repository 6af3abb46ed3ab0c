"""The degenerate Gaussian test of conditional independence, for causal-learn."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from causallearn.utils.cit import CIT_Base, register_ci_test
from scipy.special import chdtrc

from glassward.attribution.columns import Column, Floats

NAME = "degenerate_gaussian"
_RIDGE = 1e-7  # a category that repeats another's would make the covariance singular


class DegenerateGaussian(CIT_Base):
    """A likelihood ratio on one-hot categories: n (ln|S_XZ| + ln|S_YZ| − ln|S_Z| − ln|S_XYZ|).

    Conditions enter as splines, so that a curved common cause leaves no false edge. A test uses
    the rows that have all of its columns: filling the gaps would fake dependence.
    """

    method = NAME

    def __init__(self, data: Floats, columns: Sequence[Column], **options: Any) -> None:
        super().__init__(data, **options)
        blocks = [c.tamed(c.filled) for c in columns] + [c.curved(c.filled) for c in columns]
        ends = np.cumsum([block.shape[1] for block in blocks]).tolist()
        places = [list(range(*span)) for span in zip([0, *ends], ends, strict=False)]
        self._tested, self._held = places[: len(columns)], places[len(columns) :]
        self._terms = np.ascontiguousarray(np.hstack(blocks).T)  # (term, row)
        self._covariance = np.cov(self._terms)
        self._gaps = {at: c.measured for at, c in enumerate(columns) if not c.measured.all()}
        self._p = lru_cache(1 << 18)(self._test)

    def __call__(self, x: int, y: int, given: Iterable[int] | None = None) -> float:
        return self._p(min(x, y), max(x, y), tuple(sorted(() if given is None else given)))

    def _test(self, x: int, y: int, given: tuple[int, ...]) -> float:
        held = [term for node in given for term in self._held[node]]
        of_x, of_y = self._tested[x], self._tested[y]
        terms, rows = held + of_x + of_y, self.sample_size
        if gaps := [self._gaps[node] for node in (x, y, *given) if node in self._gaps]:
            whole = self._terms[terms].compress(np.logical_and.reduce(gaps), axis=1)
            rows = whole.shape[1]
            if rows < len(terms) + 10:
                return 0.0 if given else 1.0  # too few rows to remove an edge, or to show one
            whole -= whole.mean(axis=1, keepdims=True)
            covariance = whole @ whole.T / rows
        else:
            covariance = self._covariance[terms][:, terms]
        covariance.flat[:: len(terms) + 1] += _RIDGE
        # Y's rows of the Cholesky factor hold its covariance given Z and X, and given Z alone.
        factor = np.linalg.cholesky(covariance)[-len(of_y) :, len(held) :]
        after = 2 * np.log(factor[:, len(of_x) :].diagonal()).sum()
        before = np.linalg.slogdet(factor @ factor.T)[1]
        # Bartlett's count in place of n keeps the level in small tables.
        count = rows - 1 - len(held) - (len(of_x) + len(of_y) + 1) / 2
        return float(chdtrc(len(of_x) * len(of_y), max(count * (before - after), 0)))


register_ci_test(NAME, DegenerateGaussian)
