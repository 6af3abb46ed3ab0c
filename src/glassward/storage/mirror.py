"""A local folder that stands for part of a store, so that all other code works on plain paths.

Every known object is there from the start, as an empty file of its size. Code that reads a file
of a user's data, or any Parquet file, calls `fetched` first. Other working files are small, and
are fetched for it. What is written stays local until `push`.
"""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir
from threading import Lock
from typing import Any
from uuid import uuid4

from filelock import FileLock

from glassward.errors import InputError, ServiceError
from glassward.storage import objects

_TRANSFERS = 16
_OPEN: list[Mirror] = []


@dataclass(frozen=True)
class Stored:
    size: int
    version: str
    """Names this content in a node's cache."""
    ours: bool = False
    """Only such an object is deleted from the store when its file goes."""
    ready: bool = False
    """Whether it is fetched without being asked for."""


class Mirror:
    def __init__(self, session: str, root: Path) -> None:
        self.session, self.root = session, root
        self._stored: dict[Path, Stored] = {}
        self._seen: dict[Path, tuple[int, int, int]] = {}
        self._empty: set[Path] = set()
        self._fetching = Lock()

    def key(self, path: Path) -> str:
        return path.relative_to(self.root).as_posix()

    def named(self, text: object) -> str:
        """A path or a message, with the URLs that the user knows."""
        return str(text).replace(f"{self.root}{os.sep}", objects.SCHEME)

    def attach(self, key: str) -> Path:
        if ".." in (parts := key.split("/")) or not all(parts):
            raise InputError(f"{objects.SCHEME}{key} is not of the form s3://bucket/folder.")
        found = objects.listing(key).items()
        self.outline(
            {k: Stored(n, uuid4().hex) for k, n in found if self.root / k not in self._stored}
        )
        return self.root / key

    def outline(self, stored: Mapping[str, Stored]) -> None:
        paths = {
            self.root / key: each for key, each in stored.items() if ".." not in key.split("/")
        }
        for folder in {path.parent for path in paths}:
            folder.mkdir(parents=True, exist_ok=True)
        for path, each in paths.items():
            path.unlink(missing_ok=True)
            with path.open("wb") as file:
                file.truncate(each.size)
            self._stored[path], self._seen[path] = each, _stamp(path)
        self._empty.update(paths)
        self.fetch(path for path, each in paths.items() if each.ready)

    def below(self, places: Iterable[Path]) -> dict[Path, Stored]:
        """What is known of these files, and of all in these folders."""
        wanted = set(places)
        folders = tuple(f"{path}{os.sep}" for path in wanted if path not in self._stored)
        paths = [p for p in self._stored if str(p).startswith(folders)] if folders else []
        return {path: self._stored[path] for path in (*paths, *wanted) if path in self._stored}

    def fetch(self, places: Iterable[Path]) -> None:
        with self._fetching:  # or one thread would replace a file that another is reading
            _at_once(self._fetch, self._empty.intersection(self.below(places)))

    def _fetch(self, path: Path) -> None:
        # Through the node's cache, so that its tasks download a file once between them.
        cached = cache_of(self.session) / self._stored[path].version
        with FileLock(f"{cached}.lock"):
            if not cached.exists():
                objects.download(self.key(path), draft := cached.with_suffix(".part"))
                draft.rename(cached)
        path.unlink()
        path.hardlink_to(cached)
        self._seen[path] = _stamp(path)
        self._empty.discard(path)

    def is_current(self, folder: Path, but: Path) -> bool:
        """Whether the store still holds the objects that were listed for this folder."""
        known = {self.key(path): each.size for path, each in self.below([folder]).items()}
        changed = known.items() ^ objects.listing(self.key(folder)).items()
        return all(key == self.key(but) for key, _ in changed)

    def own(self, folder: Path, but: Path) -> None:
        for path, each in self.below([folder]).items():
            self._stored[path] = replace(each, ours=path != but)

    def prepare(self, folder: Path) -> None:
        small = [path for path in self.below([folder]) if _is_small(path)]
        self._stored |= {path: replace(self._stored[path], ready=True) for path in small}
        self.fetch(small)

    def push(self, places: Iterable[Path]) -> dict[str, Stored]:
        """Upload what is new in these places, then delete what is gone. Returns the new objects."""
        wanted = set(places)
        files = {each for path in wanted for each in (path, *path.rglob("*")) if each.is_file()}
        new = [path for path in files if self._seen.get(path) != _stamp(path)]
        # An upload that is cut short then leaves files missing, and not a mix of two runs' files.
        _at_once(lambda path: objects.delete(self.key(path)), self._stored.keys() & new)
        _at_once(lambda path: objects.upload(path, self.key(path)), new)
        for path in new:
            self._stored[path] = Stored(path.stat().st_size, uuid4().hex, True, _is_small(path))
            self._seen[path] = _stamp(path)
        gone = [
            path for path, each in self.below(wanted).items() if each.ours and path not in files
        ]
        _at_once(lambda path: objects.delete(self.key(path)), gone)
        for path in gone:
            del self._stored[path], self._seen[path]
        self._empty.difference_update(new, gone)
        return {self.key(path): self._stored[path] for path in new}


def _is_small(path: Path) -> bool:
    """Patients' rows lie in Parquet files, of which a task reads only its own bucket's."""
    return path.suffix != ".parquet"


def _stamp(path: Path) -> tuple[int, int, int]:
    found = path.stat()
    return found.st_ino, found.st_size, found.st_mtime_ns


def _at_once(work: Callable[[Path], Any], paths: Iterable[Path]) -> None:
    with ThreadPoolExecutor(_TRANSFERS) as threads:
        list(threads.map(work, paths))


def cache_of(session: str) -> Path:
    """Where this node keeps one command's copies."""
    return Path(gettempdir()) / f"glassward-{session}"


@contextmanager
def opened(session: str) -> Iterator[Mirror]:
    """An empty mirror, for one command or one task."""
    cache_of(session).mkdir(mode=0o700, exist_ok=True)
    with TemporaryDirectory(dir=cache_of(session)) as root:
        _OPEN.append(mirror := Mirror(session, Path(root)))
        try:
            yield mirror
        except (InputError, ServiceError) as fault:
            raise type(fault)(mirror.named(fault)) from None
        finally:
            _OPEN.remove(mirror)


def sessions() -> set[str]:
    return {mirror.session for mirror in _OPEN}


def mirror_of(path: Path) -> Mirror | None:
    return next((mirror for mirror in _OPEN if path.is_relative_to(mirror.root)), None)


def fetched(path: Path) -> Path:
    """A file or folder, with its content if it stands for a store's."""
    fetch_all([path])
    return path


def fetch_all(paths: Iterable[Path]) -> None:
    """As `fetched` for each, several at a time."""
    listed = list(paths)
    for mirror in _OPEN:
        mirror.fetch(path for path in listed if path.is_relative_to(mirror.root))


def prepared(folder: Path) -> Path:
    """A folder of working files that an earlier command wrote, ready for this one and its tasks."""
    if mirror := mirror_of(folder):
        mirror.prepare(folder)
    return folder


def push(folder: Path) -> None:
    """Make the store match this folder, if it stands for a store's."""
    if mirror := mirror_of(folder):
        mirror.push([folder])
