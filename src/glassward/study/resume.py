"""Running stages, and reusing those whose inputs, settings and code have not changed."""

import inspect
import json
import shutil
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from typing import Any

from glassward.cluster.loop import Loop
from glassward.cluster.workers import Cluster
from glassward.hashing import hash_file
from glassward.progress import console
from glassward.resources import PACKAGE, SQL
from glassward.storage.mirror import prepared, push
from glassward.study import memory
from glassward.study.loading import Overrides, load_study
from glassward.study.schema import Study

_MANIFEST = "manifest.json"
_ALONE = {"analyses": "default", "evaluation.repeats": 1}


@dataclass(frozen=True)
class Stage:
    name: str
    work: Callable[[Run, Path], None]
    needs: tuple[Stage, ...]
    settings: tuple[str, ...]
    """The sections of the study that it reads, beyond those that the stages it needs have read."""
    code: tuple[str, ...]
    """The packages or modules whose source decides its result, likewise."""
    inputs: Callable[[Run], Any] = lambda run: None
    """Anything else that its result depends on, as plain data."""


@dataclass(frozen=True)
class Timing:
    stage: str
    seconds: float
    peak_mb: int
    reused: bool


@dataclass
class Run:
    study: Study
    data: Path
    root: Path
    """The folder that holds a folder for each stage."""
    workers: Loop
    folders: dict[str, Path] = field(default_factory=dict)
    timings: list[Timing] = field(default_factory=list)
    memo: dict[str, Any] = field(default_factory=dict)
    indent: str = ""
    """What a variant's lines of progress start with."""

    @property
    def cluster(self) -> Cluster:
        assert isinstance(self.workers, Cluster)
        return self.workers

    def __getitem__(self, stage: Stage) -> Path:
        """A finished stage's folder."""
        return self.folders[stage.name]

    def do(self, stage: Stage) -> Path:
        start = time.monotonic()
        with memory.watch() as peak:
            folder = self.folders[stage.name] = self._folder(stage)
            if not (reused := _is_whole(folder)):
                console.print(f"{self.indent}{stage.name} ...", style="bold")
                self._work(stage, folder)
            seconds = round(time.monotonic() - start, 2)
            self.timings.append(Timing(stage.name, seconds, round(peak()), reused))
        if not reused:
            console.print(f"{self.indent}  done in {seconds:.1f} s", style="dim")
        elif not self.indent:
            console.print(f"{stage.name}: reused", style="dim")
        return folder

    def finished(self, stage: Stage) -> Path | None:
        """Where an earlier run left what `do` would make now, if one did."""
        return folder if _is_whole(folder := self._folder(stage)) else None

    def variant(self, changes: Overrides, stage: Stage) -> Run:
        """A study with some settings changed, carried out as far as `stage`.

        It shares every stage that the changes do not reach.
        """
        study = load_study(load_study(self.study, _ALONE), changes)
        other = Run(study, self.data, self.root, self.workers, memo=self.memo, indent="    ")
        other._reach(stage)
        return other

    def _reach(self, stage: Stage) -> None:
        if stage.name not in self.folders:
            for earlier in stage.needs:
                self._reach(earlier)
            self.do(stage)

    def drop_unused(self) -> None:
        """Remove what earlier settings and variants left. Until a run has finished, all is kept."""
        for folder in set(self.root.glob(f"*-{'[0-9a-f]' * 16}")) - set(self.folders.values()):
            shutil.rmtree(folder)

    def _folder(self, stage: Stage) -> Path:
        parts = [
            [self[each].name for each in stage.needs],
            self.study.section(*stage.settings) if stage.settings else None,
            stage.inputs(self),
            version("glassward"),
            hash_file(Path(inspect.getfile(stage.work))),
            [_code_version(package) for package in stage.code],
        ]
        key = sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:16]
        return self.root / f"{stage.name}-{key}"

    def _work(self, stage: Stage, folder: Path) -> None:
        shutil.rmtree(folder, ignore_errors=True)
        push(folder)
        folder.mkdir(parents=True)
        try:
            stage.work(self, folder)
        except BaseException:
            shutil.rmtree(folder, ignore_errors=True)
            raise
        push(folder)
        # Written last: a stage counts only once this lists all that it made.
        (folder / _MANIFEST).write_text(json.dumps(_sizes(folder)), encoding="utf-8")
        push(folder)


def _sizes(folder: Path) -> dict[str, int]:
    files = (path for path in folder.rglob("*") if path.is_file() and path != folder / _MANIFEST)
    return {path.relative_to(folder).as_posix(): path.stat().st_size for path in files}


def _is_whole(folder: Path) -> bool:
    try:
        return (
            json.loads((prepared(folder) / _MANIFEST).read_bytes()).items()
            <= _sizes(folder).items()
        )
    except OSError, ValueError:
        return False


@cache
def _code_version(package: str) -> list[str]:
    place = SQL if package == "sql" else PACKAGE / package
    files = [place] if place.is_file() else place.rglob("*.*")
    return [hash_file(path) for path in sorted(files) if "__pycache__" not in path.parts]
