"""A process that outlives the driver for a moment, to end what an embedded Ray leaves behind.

Ray's agents survive a driver that is killed while they start, and its folder holds patient data.
"""

import re
import select
import shutil
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

_SECONDS = 1.0


@contextmanager
def watching(scratch: Path, private: Sequence[Path]) -> Iterator[None]:
    """`scratch` is Ray's own new folder. It and `private` are removed if this process dies."""
    words = [sys.executable, "-P", __file__, str(scratch), *map(str, private)]
    with subprocess.Popen(words, stdin=subprocess.PIPE, start_new_session=True) as watchdog:
        try:
            yield
        finally:
            watchdog.communicate(b"done")


def _look(scratch: str, found: set[psutil.Process]) -> None:
    """Ray's processes start with a session's files among their options, and later change titles."""
    running = {each.pid for each in found if each.is_running()}
    option = re.compile(rf"--[\w-]+={re.escape(scratch)}/session")
    for process in psutil.process_iter(["cmdline", "ppid"]):
        if process.info["ppid"] in running or any(map(option.match, process.info["cmdline"] or ())):
            found.add(process)


def _watch(scratch: str, *private: str) -> None:
    found: set[psutil.Process] = set()
    while not select.select([sys.stdin], [], [], _SECONDS)[0]:
        _look(scratch, found)
    driver_lives = sys.stdin.read()
    _look(scratch, found)
    for process in found:
        with suppress(psutil.Error):
            process.kill()
    for folder in () if driver_lives else (scratch, *private):
        psutil.wait_procs(found, timeout=_SECONDS)
        shutil.rmtree(folder, ignore_errors=True)


if __name__ == "__main__":
    _watch(*sys.argv[1:])
