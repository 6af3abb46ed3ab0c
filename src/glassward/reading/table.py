"""A user's table, of one or several CSV or Parquet files, streamed into DuckDB as text."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb

from glassward.errors import InputError, suggest
from glassward.reading.faults import blaming, check_file, literal_path
from glassward.reading.parquet import ParquetFile, open_parquet
from glassward.reading.text import BLANK_ROWS, TextFile, folded, is_gzip, open_text
from glassward.sources.database import Database, quoted
from glassward.storage.mirror import fetch_all

Columns = Mapping[str, str | None]
"""Names to use in SQL, each with the table's column that it stands for, or None for all null."""

Part = TextFile | ParquetFile


@dataclass(frozen=True)
class Table:
    """Cells arrive as trimmed text, null where empty; `reading.cells` gives them their meaning."""

    parts: tuple[Part, ...]

    @property
    def path(self) -> Path:
        """The file, or the folder of parts."""
        return self.parts[0].path if len(self.parts) == 1 else self.parts[0].path.parent

    @property
    def columns(self) -> list[str]:
        """The header's names, without those of row numbers and empty columns."""
        return [name for name in self.parts[0].columns if _is_named(name)]

    def find(self, name: str | None) -> str | None:
        """The header's own spelling of a column, if the table has it."""
        index = None if name is None else _index(self.parts[0], name)
        return None if index is None else self.parts[0].columns[index]

    def require(self, name: str, fix: str = "") -> str:
        """As `find`, but a missing column is an `InputError`, which ends with `fix`."""
        if found := self.find(name):
            return found
        message = f"{self.path} has no column {name!r}. {suggest(name, self.columns)} {fix}"
        raise InputError(message.strip())

    def stream(self, db: Database, columns: Columns, use: Callable[[int], object]) -> Counter[str]:
        """Call `use` with each part's number while the view `cells` shows that part.

        `use` is called again for a part that turns out to need tidying, so it must be safe to
        repeat after a failure. The view may have rows that are all null. Returns counts of what
        was skipped.
        """
        notes: Counter[str] = Counter()
        for number, part in enumerate(self.parts):
            if isinstance(part, ParquetFile):
                with blaming(part.path):
                    _show(db, part, columns, part.path, part.scan())
                    use(number)
                continue
            if part.regular:
                try:
                    with ThreadPoolExecutor(1) as pool:
                        checksum = pool.submit(part.verify)
                        scan = _scan(part, part.separator, is_gzip(part.path), header=True)
                        _show(db, part, columns, part.path, scan)
                        use(number)
                    checksum.result()
                    continue
                except duckdb.InvalidInputException, duckdb.IOException:
                    pass  # tidying either mends the file or says exactly what is wrong with it
            with TemporaryDirectory(prefix="glassward-tidy-") as folder, blaming(part.path):
                tidied = Path(folder) / "rows.csv"
                notes += part.tidy(tidied)
                _show(db, part, columns, tidied, _scan(part, ",", False, header=False))
                use(number)
        return notes

    def load(self, db: Database, name: str, columns: Columns) -> Counter[str]:
        """Create the table `name`, without blank rows. Returns counts of what was skipped."""
        types = ", ".join(f"{quoted(alias)} VARCHAR" for alias in columns)
        db.execute(f"CREATE OR REPLACE TABLE {name} ({types})")
        notes = self.stream(db, columns, lambda _: db.execute(f"INSERT INTO {name} FROM cells"))
        cells = ", ".join(map(quoted, columns))
        [(blank,)] = db.execute(f"DELETE FROM {name} WHERE coalesce({cells}) IS NULL").fetchall()
        return notes + Counter({BLANK_ROWS: blank})

    def fault(
        self, columns: Sequence[str | None], cell: str | None, problem: str, nth: int = 1
    ) -> InputError:
        """An error at the `nth` place where one of `columns` holds `cell` (None: is empty)."""
        for part in self.parts:
            indexes = [at for name in columns if name and (at := _index(part, name)) is not None]
            word = "line" if isinstance(part, TextFile) else "row"
            for line, row in part.rows():
                for at in indexes:
                    if (
                        any(row)
                        and at < len(row)
                        and row[at] == (cell or "")
                        and not (nth := nth - 1)
                    ):
                        place = f"{part.path}, {word} {line}, column {part.columns[at]!r}"
                        return InputError(f"{place}: {problem}")
        return InputError(f"{self.path}: {problem}")


def open_table(files: Sequence[Path], key: str | None = None, encoding: str | None = None) -> Table:
    """Read the header of each file. Naming a `key` column helps to tell a header from a title."""
    parts: list[Part] = []
    fetch_all(files)
    for path in files:
        check_file(path)
        is_parquet = path.suffix.lower() == ".parquet"
        parts.append(open_parquet(path) if is_parquet else open_text(path, key, encoding))
    first, *others = ({folded(name) for name in part.columns if _is_named(name)} for part in parts)
    for path, names in zip(files[1:], others, strict=True):
        if names != first:
            raise InputError(
                f"{path} and {files[0].name} are parts of one table, but only one of them has the "
                f"column {min(names ^ first)!r}. Move files of other tables out of the folder."
            )
    return Table(tuple(parts))


def _is_named(column: str) -> bool:
    return bool(column) and not column.startswith(("Unnamed: ", "__index_level_"))  # from pandas


def _index(part: Part, name: str) -> int | None:
    matches = [at for at, column in enumerate(part.columns) if column == name] or [
        at for at, column in enumerate(part.columns) if folded(column) == folded(name)
    ]
    if len(matches) > 1:
        raise InputError(
            f"{part.path} has the column {name!r} twice, as columns {matches[0] + 1} and "
            f"{matches[1] + 1}. Rename or remove one."
        )
    return matches[0] if matches else None


def _scan(part: TextFile, separator: str, packed: bool, header: bool) -> str:
    types = ", ".join(f"c{at}: 'VARCHAR'" for at in range(len(part.columns)))
    return f"""read_csv(
        getvariable('file'), columns = {{{types}}}, header = {header}, delim = '{separator}',
        quote = '"', escape = '"', compression = '{"gzip" if packed else "none"}',
        auto_detect = false, hive_partitioning = false, buffer_size = 4194304)"""


def _cleaned(cell: str) -> str:
    # Nearly all cells have nothing to trim, and testing for that costs far less.
    return f"""CASE
        WHEN {cell} >= '!' AND {cell} < chr(128) AND NOT contains({cell}, chr(13))
            AND NOT (suffix({cell}, ' ') OR suffix({cell}, chr(9)) OR suffix({cell}, chr(160)))
            THEN nfc_normalize({cell})
        ELSE nullif(nfc_normalize(trim(
            replace({cell}, chr(13) || chr(10), chr(10)), ' ' || chr(9) || chr(160)
        )), '')
    END"""


def _show(db: Database, part: Part, columns: Columns, path: Path, scan: str) -> None:
    cells = []
    for alias, name in columns.items():
        at = None if name is None else _index(part, name)
        cell = "NULL" if at is None else _cleaned(f"c{at}")
        cells.append(f"{cell}::VARCHAR AS {quoted(alias)}")
    db.execute("SET VARIABLE file = ?", [literal_path(path)])
    db.execute(f"CREATE OR REPLACE TEMP VIEW cells AS SELECT {', '.join(cells)} FROM {scan}")
