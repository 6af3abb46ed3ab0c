"""Reading for the challenge layouts, which keep each patient in a small file of their own."""

import os
import re
from collections.abc import Collection, Sequence
from pathlib import Path

from glassward.errors import InputError
from glassward.sources.base import Staging
from glassward.sources.database import Database
from glassward.storage.mirror import fetch_all

_DEEPEST = 5  # a mirror of PhysioNet nests the records this many folders down


def find_files(data: Path, pattern: str, stems: Collection[str] | None = None) -> list[Path]:
    """The files under `data` whose names match, in any letter case. `stems` limits them."""
    if not data.is_dir():
        raise InputError(f"{data} is not a folder. Give --data the folder that holds the records.")
    wanted, found = re.compile(pattern, re.IGNORECASE), []
    for folder, subfolders, names in os.walk(data, followlinks=True):
        deep = len(Path(folder).relative_to(data).parts) >= _DEEPEST
        subfolders[:] = [] if deep else [name for name in subfolders if name[0] not in "._"]
        names = [name for name in names if not stems or name.rpartition(".")[0] in stems]
        found += [Path(folder, name) for name in names if wanted.fullmatch(name)]
    return sorted(found, key=lambda path: (path.name, str(path)))


def find_records(
    data: Path, pattern: str, example: str, stays: Collection[str] | None = None
) -> list[Path]:
    records = find_files(data, pattern, stays)
    if stays and not records:
        raise InputError(f"{data} has no stay {min(stays)!r}. Ids are file names, as in {example}.")
    if not records:
        raise InputError(
            f"No record such as {example} is in {data} or its subfolders. "
            "Give --data the folder of the unpacked download."
        )
    seen: dict[str, Path] = {}
    for record in records:
        if (other := seen.setdefault(record.stem.lower(), record)) != record:
            raise InputError(f"{other} and {record} are the same stay. Remove one of them.")
    return records


def load_lines(db: Database, kind: str, files: Sequence[Path]) -> None:
    """Create `<kind>_files(file, path, folder, record)` and `<kind>_lines(file, line, text)`.

    `file` is a number. The lines are in lower case, and blank ones are left out.
    """
    fetch_all(files)
    db.execute(
        f"""CREATE TABLE {kind}_files AS SELECT
            generate_subscripts($paths::VARCHAR[], 1) AS file, unnest($paths::VARCHAR[]) AS path,
            unnest($folders::VARCHAR[]) AS folder, unnest($records::VARCHAR[]) AS record""",
        {
            "paths": [str(file) for file in files],
            "folders": [file.parent.name for file in files],
            "records": [file.stem for file in files],
        },
    )
    # Nearly every line starts with a digit or a letter, and testing for that costs far less.
    db.execute(
        f"""CREATE TABLE {kind}_lines AS
        WITH texts AS (SELECT unnest($texts::VARCHAR[]) AS text, unnest(range($count)) + 1 AS file),
        split AS (SELECT file, string_split(text, chr(10)) AS lines FROM texts)
        FROM (SELECT file, generate_subscripts(lines, 1) AS line, unnest(lines) AS text FROM split)
        WHERE text BETWEEN '0' AND 'z' OR regexp_matches(text, '[^ ,|]')""",
        {"texts": [_read(file) for file in files], "count": len(files)},
    )


def _read(file: Path) -> str:
    text = file.read_text(encoding="utf-8-sig", errors="replace")
    if not text.strip():
        raise InputError(f"{file} is empty. Download it again, or remove it.")
    return text.replace('"', "").lower()


def records_in_bucket(records: Sequence[Path], staging: Staging, bucket: int) -> Sequence[Path]:
    return records[bucket :: staging.buckets]


def refuse_faulty_lines(db: Database) -> None:
    """Raise `InputError` for the first row of the view `faults(path, line, fault)`."""
    if first := db.execute("SELECT path, line, fault FROM faults ORDER BY ALL LIMIT 1").fetchone():
        file, line, fault = first
        raise InputError(f"{file}, line {line}: {fault}. Download the file again, or correct it.")
