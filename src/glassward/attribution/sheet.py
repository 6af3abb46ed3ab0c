"""A user's table, from a file or a data frame, as typed columns."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from glassward.attribution.columns import Column
from glassward.errors import InputError, suggest
from glassward.limits import masked
from glassward.reading.cells import Cells, DecimalMark, define_macros
from glassward.reading.table import Table, open_table
from glassward.reading.text import folded
from glassward.sources.database import Database, connect, run_sql

MOST_BYTES = 200 << 20
MOST_COLUMNS = 500
MOST_CELLS = 20_000_000
_MOSTLY = 0.8
_ACCOUNTED = re.compile(r"\([\d.,]*\d\)|[\d.,]*\d-")
_WITH_UNIT = re.compile(
    r"-?[$€£¥] ?-?[\d.,]*\d|[-+]?[\d.,]*\d ?[%$€£¥°]\w?|[-+]?[\d.,]*\d [^\W\d]\S*"
)
_SUMMARY = re.compile(r"(?i)(grand )?(totals?|sum|summe|mean|average):?")


@dataclass(frozen=True)
class Sheet:
    origin: str
    columns: dict[str, Column]
    """In the table's order."""
    stored: pd.DataFrame
    """The cells as a user's own model would expect them."""
    flags: frozenset[str]
    """The columns of yes and no, which are 1 and 0."""
    dates: frozenset[str]
    strays: dict[str, list[str]]
    """For a column of numbers, the cells that are something else, and so count as missing."""
    skipped: Counter[str] = field(default_factory=Counter)
    table: Table | None = None

    def find(self, name: str) -> str | None:
        """The table's own spelling of a column's name."""
        alike = (own for own in self.columns if folded(own) == folded(str(name)))
        return name if name in self.columns else next(alike, None)

    def require(self, name: str, role: str) -> str:
        if (found := self.find(name)) is None:
            raise InputError(
                f"{role}: {self.origin} has no column {name!r}. {suggest(str(name), self.columns)}"
            )
        return found

    def fault(self, name: str, cell: str, problem: str) -> InputError:
        if self.table:
            return self.table.fault([name], cell, problem)
        return InputError(f"{self.origin}, column {name!r}: {problem}")

    def take(self, rows: Any) -> Sheet:
        columns = {name: column.take(rows) for name, column in self.columns.items()}
        return replace(self, columns=columns, stored=self.stored.iloc[rows].reset_index(drop=True))

    def with_categories(self, names: Iterable[str]) -> Sheet:
        """These columns' numbers are codes, with no order."""
        columns = dict(self.columns)
        for column in (columns[name] for name in names if not columns[name].labels):
            codes = np.where(column.measured, np.searchsorted(column.levels, column.values), np.nan)
            columns[column.name] = Column(column.name, codes, (*map(column.show, column.levels),))
        return replace(self, columns=columns)

    def refuse_summary_rows(self) -> None:
        """A spreadsheet's row of totals would pass for a patient, and outweigh all the others."""
        fix = "this row sums up the others. Remove it."
        sums: dict[int, list[str]] = {}
        for name, column in self.columns.items():
            once = (
                [column.show(level) for level in column.levels[column.counts == 1]]
                if column.labels
                else []
            )
            odd = self.strays.get(name, once if len(once) == 1 or name in self.dates else [])
            if cell := next(filter(_SUMMARY.fullmatch, odd), None):
                raise self.fault(name, cell, fix)
            if not column.labels and np.count_nonzero(column.seen) >= 20 and column.seen[0] >= 0:
                top = int(np.nanargmax(column.values))
                if np.isclose(2 * column.values[top], column.seen.sum(), rtol=1e-4, atol=0):
                    sums.setdefault(top, []).append(name)
        for row, names in sums.items():
            if len(names) > 1:
                column = self.columns[names[0]]
                raise self.fault(column.name, column.show(column.values[row]), fix)

    def refuse_dressed_numbers(self, name: str) -> None:
        """Taking these for text or for gaps would lose a column, or all its negative values."""
        labels = self.columns[name].labels
        if cell := next(filter(_ACCOUNTED.fullmatch, self.strays.get(name, labels)), None):
            fix = "Write negative numbers with a leading minus"
        elif sum(bool(_WITH_UNIT.fullmatch(label)) for label in labels) > max(10, len(labels) / 2):
            cell, fix = next(filter(_WITH_UNIT.fullmatch, labels)), "Move the unit to the header"
        else:
            return
        raise self.fault(name, cell, f"{cell!r} is not a plain number. {fix}, or use --drop.")

    def notes(self, names: Iterable[str]) -> list[str]:
        """What reading skipped, and what it could not take for a number in these columns."""
        return [f"While reading: {count:,} {what}." for what, count in self.skipped.items()] + [
            f"{name}: {masked(len(cells))} cells are not numbers, and count as missing."
            for name in names
            if (cells := self.strays.get(name))
        ]


def read_sheet(
    path: Path, target: str, decimal: DecimalMark | None = None, encoding: str | None = None
) -> Sheet:
    if path.is_file() and path.stat().st_size > MOST_BYTES:
        raise InputError(f"{path} is over {MOST_BYTES >> 20} MB, the limit. Give a sample of it.")
    table = open_table([path], target, encoding)
    table.require(target, "Name the outcome with --target.")
    _check_size(str(path), len(table.columns), 0)
    aliases = {f"c{at}": name for at, name in enumerate(table.columns)}
    with connect() as db:
        define_macros(db)
        skipped = table.load(db, "sheet", aliases)
        _check_size(
            str(path), len(aliases), db.execute("SELECT count(*) FROM sheet").fetchall()[0][0]
        )
        mark = Cells(db, "sheet", table, aliases).settle(list(aliases), decimal=decimal).decimal
        texts = db.execute("FROM sheet").df().set_axis(table.columns, axis=1)
        sheet = _typed(db, str(path), texts, mark)
    return replace(sheet, skipped=skipped, table=table)


def frame_sheet(frame: pd.DataFrame) -> Sheet:
    origin = "The data frame"
    _check_size(origin, frame.shape[1], len(frame))
    frame = frame.rename(columns=str).reset_index(drop=True)
    if twice := frame.columns[frame.columns.duplicated()].tolist():
        raise InputError(f"{origin} has the column {twice[0]!r} twice. Rename or remove one.")
    # Through float64, since the shortest text of a float32 is another number.
    exact = frame.astype(dict.fromkeys(frame.select_dtypes("floating"), float))
    with connect() as db:
        define_macros(db)
        sheet = _typed(db, origin, exact.astype("str"), "point")
    return replace(sheet, stored=frame).with_categories(frame.select_dtypes("category"))


def _check_size(origin: str, columns: int, rows: int) -> None:
    if columns > MOST_COLUMNS or rows * columns > MOST_CELLS:
        raise InputError(
            f"{origin} is past the limit of {MOST_COLUMNS} columns and {MOST_CELLS:,} cells. "
            "Give fewer columns, or a sample of the rows."
        )


def _typed(db: Database, origin: str, texts: pd.DataFrame, mark: DecimalMark) -> Sheet:
    columns, stored, flags, dates, strays = {}, {}, set(), set(), {}
    factors = [pd.factorize(texts[name].astype("str").fillna("")) for name in texts]
    distinct = [cell for _, own in factors for cell in own.tolist()]
    db.register("distinct_cells", pa.table({"cell": pa.array(distinct, pa.string())}))
    meanings, start = run_sql(db, "tables/meanings", mark=mark).df(), 0
    for name, (codes, own) in zip(texts, factors, strict=True):
        cells = meanings.iloc[start + codes].reset_index(drop=True)
        start += len(own)
        present = cells[cells["text"].notna()]
        stored[name] = cells["text"]
        # A few numbers among other words are codes, but many are measurements with gaps.
        least = 0.5 if present["number"].nunique() > 10 else _MOSTLY
        if present["number"].notna().sum() >= least * len(present):
            stored[name] = cells["number"]
            strays[name] = present["text"][present["number"].isna()].tolist()
            columns[name] = Column(name, cells["number"].to_numpy(float))
        elif present["flag"].notna().all():
            flags.add(name)
            columns[name] = Column(name, cells["flag"].to_numpy(float), ("no", "yes"))
        else:
            dates |= {name} if present["is_date"].mean() >= _MOSTLY else set()
            columns[name] = _categories(name, cells["text"])
    return Sheet(origin, columns, pd.DataFrame(stored), frozenset(flags), frozenset(dates), strays)


def _spelling(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold().removesuffix(".")


def _categories(name: str, texts: pd.Series) -> Column:
    """Spellings such as `Male` and `male.` are one category, under the commonest of them."""
    labels: dict[str, str] = {}
    for text, _ in sorted(texts.value_counts().items(), key=lambda each: (-each[1], each[0])):
        labels.setdefault(_spelling(text), text)
    keys: Sequence[str] = sorted(labels)
    codes = texts.map(_spelling, na_action="ignore").map({k: at for at, k in enumerate(keys)})
    return Column(name, codes.to_numpy(float), tuple(labels[key] for key in keys))
