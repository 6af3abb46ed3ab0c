"""`glassward fetch`."""

import shlex
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from glassward.errors import InputError, suggest
from glassward.fetching.catalogue import DATA_SETS, PHYSIONET, DataSet
from glassward.fetching.folder import in_the_way, publish, unpack
from glassward.fetching.listing import Wanted, list_files
from glassward.fetching.server import Server
from glassward.hashing import hash_file
from glassward.output import claim
from glassward.progress import bar
from glassward.storage.places import destination

CONNECTIONS = 8
# Files wait here until all have come, since part of a cohort would pass for a whole one.
WORKSHOP = ".fetching"


@dataclass(frozen=True)
class Fetched:
    folder: Path
    data_set: DataSet
    files: int
    without_checksum: int

    def __str__(self) -> str:
        checked = "checksums match"
        if self.without_checksum:
            checked = f"{self.without_checksum:,} have no published checksum"
        return (
            f"{self.files:,} files are in {self.folder} ({checked}).\n"
            f"Credit: {self.data_set.credit}. Licence: {self.data_set.licence}.\n"
            f"Next: glassward check {self.data_set.study} --data {shlex.quote(str(self.folder))}"
        )


def fetch(name: str, to: str | Path, mirror: str | None = None) -> Fetched:
    """Download an open PhysioNet data set into `to`. A second call gets only what is missing.

    `mirror` takes the place of `https://physionet.org/files`.
    """
    if name not in DATA_SETS:
        raise InputError(f"There is no open data set {name!r}. {suggest(str(name), DATA_SETS)}")
    root = PHYSIONET if mirror is None else mirror.rstrip("/")
    if not root.lower().startswith(("http://", "https://")):
        raise InputError(f"--mirror must begin with https:// or http://, not {mirror!r}.")
    data_set, folder = DATA_SETS[name], destination(to)
    with claim(folder, f"fetch {name}"):
        try:
            wanted = _fill(folder, data_set, f"{root}/{data_set.folder}")
        except OSError as error:
            raise InputError(f"Cannot write to the folder {folder}: {error.strerror}.") from None
    return Fetched(folder, data_set, len(wanted), sum(not file.sha256 for file in wanted))


def _fill(folder: Path, data_set: DataSet, url: str) -> list[Wanted]:
    draft, scratch = folder / WORKSHOP / "draft", folder / WORKSHOP / "scratch"
    for each in (draft, scratch):
        each.mkdir(parents=True, exist_ok=True)
    server = Server(url, scratch)
    wanted = list_files(data_set, server)
    with bar("downloading", len(wanted)) as advance, ExitStack() as stack:
        pool = ThreadPoolExecutor(CONNECTIONS)
        stack.callback(pool.shutdown, cancel_futures=True)
        for _ in pool.map(partial(_obtain, server, draft, folder), wanted):
            advance(1)
    for name in data_set.files:
        if name.endswith(".tar.gz"):
            unpack(draft / name if (draft / name).exists() else folder / name, draft)
    publish(draft, folder)
    shutil.rmtree(folder / WORKSHOP)
    return wanted


def _obtain(server: Server, draft: Path, folder: Path, file: Wanted) -> None:
    def sound(path: Path) -> bool:
        return path.is_file() and file.sha256 in (None, hash_file(path))

    if (folder / file.name).exists():
        if not sound(folder / file.name):
            raise in_the_way(folder / file.name)
    elif not sound(draft / file.name):
        server.save(file.name, file.sha256, file.opening, draft / file.name)
