"""Which files in a data folder hold a table."""

import os
import re
import struct
import unicodedata
import zlib
from collections.abc import Iterator
from pathlib import Path

from glassward.errors import InputError, suggest
from glassward.storage.mirror import fetched

_ENDING = re.compile(r"\.((csv|tsv|txt|psv)(\.gz)?|parquet)$", re.IGNORECASE)
_DEPTH = 4  # of subfolders: enough for MIMIC's icu/ from three folders too high
_CHECKSUM_BYTES = 64 << 20


def table_name(path: Path) -> str:
    """A file's name without its table ending.

    >>> table_name(Path("icu/ChartEvents.CSV.gz"))
    'ChartEvents'
    """
    return _ENDING.sub("", path.name)


def table_files(data: Path) -> list[Path]:
    """Every file in or a few folders below `data` that has a table's ending."""
    _check_folder(data)
    return [path for path, is_folder in _walk(data) if not is_folder]


def find_table(data: Path, name: str) -> list[Path]:
    """The file, or the parts in a folder, of the table `name`; empty if there is none.

    Letter case does not matter, and the ending may be left out. A table directly in `data` wins
    over those in subfolders. Rivals that may differ are refused.
    """
    _check_folder(data)
    if _ENDING.search(name) and (data / name).is_file():
        return [data / name]
    for depth in (0, _DEPTH):
        found = {
            path: parts
            for path, is_folder in _walk(data, depth)
            if _is_named(path, name) and (parts := _parts(path) if is_folder else [path])
        }
        tables = [
            path
            for path in found
            if not any(other in path.parents or _is_zipped(path, other) for other in found)
        ]
        if len(tables) > 1:
            rivals = ", ".join(str(path.relative_to(data)) for path in tables[:5])
            raise InputError(
                f"{data} holds the table {name!r} more than once: {rivals}. "
                "Keep one of them, or give a folder that holds only one."
            )
        if tables:
            return found[tables[0]]
    return []


def require_table(data: Path, name: str) -> list[Path]:
    """As `find_table`, but a missing table is an `InputError`."""
    if files := find_table(data, name):
        return files
    present = {table_name(path): path for path in table_files(data)}
    if not present:
        raise InputError(
            f"{data} has no table {name!r}, nor any other CSV or Parquet file. "
            "Check the folder, unpack any archive, and save workbooks as CSV."
        )
    hint = suggest(table_name(Path(name)), present)
    for stem, path in present.items():
        if hint.endswith(f" {stem!r}?"):
            hint = f"The nearest file is {path.relative_to(data)}."
            break
    raise InputError(f"{data} has no table {name!r}, as CSV or Parquet. {hint}")


def _check_folder(data: Path) -> None:
    if not data.is_dir():
        fault = "is a file" if data.exists() else "does not exist"
        raise InputError(f"{data} {fault}. Give the folder that holds the tables.")


def _walk(folder: Path, depth: int = _DEPTH) -> Iterator[tuple[Path, bool]]:
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
    except OSError:  # a folder that we may not read, such as lost+found, holds no table of ours
        return
    for entry in entries:
        if entry.name.startswith((".", "_", "~$")):  # left by macOS, Spark and Excel
            continue
        if entry.is_dir():
            yield Path(entry.path), True
            if depth:
                yield from _walk(Path(entry.path), depth - 1)
        elif _ENDING.search(entry.name):
            yield Path(entry.path), False


def _is_named(path: Path, name: str) -> bool:
    # macOS stores accents apart from their letters.
    actual, wanted = (
        unicodedata.normalize("NFC", text).casefold()
        for text in (path.as_posix(), "/" + Path(name).as_posix().lstrip("/"))
    )
    return any(
        text.endswith(wanted)
        for text in (actual, actual.removesuffix(".gz"), _ENDING.sub("", actual))
    )


def _parts(folder: Path) -> list[Path]:
    files = table_files(folder)
    # Beside real parts, a .txt file is a licence or a list of checksums.
    return [path for path in files if path.suffix.lower() != ".txt"] or files


def _is_zipped(packed: Path, plain: Path) -> bool:
    """Whether `packed` is the gzip of `plain`, going by the checksum and size at its end."""
    if str(packed).lower() != f"{plain}.gz".lower() or not plain.is_file():
        return False
    with fetched(packed).open("rb") as file:
        file.seek(max(0, packed.stat().st_size - 8))
        checksum, size = struct.unpack("<II", file.read().rjust(8, b"\0"))
    actual = plain.stat().st_size
    return size == actual % 2**32 and (
        actual > _CHECKSUM_BYTES or checksum == zlib.crc32(fetched(plain).read_bytes())
    )
