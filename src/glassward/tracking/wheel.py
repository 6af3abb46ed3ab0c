"""The running Glassward as a wheel, so that a recorded model brings the code that scores it."""

from base64 import urlsafe_b64encode
from hashlib import sha256
from importlib.metadata import distribution, version
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from glassward.resources import JOBS, PACKAGE, SQL

_TAG = "py3-none-any"
# Whatever else lies in a checkout is the user's, and stays on the machine.
_CONTENTS = (
    (PACKAGE, "glassward", ("**/*.py", "**/*.yaml", "**/*.html", "**/*.css", "py.typed")),
    (SQL, "glassward/sql", ("*/*.sql", "*/*.csv", "*/*.txt")),
    (JOBS, "glassward/jobs", ("*.yaml",)),
)


def pinned_dependencies() -> list[str]:
    """Glassward's own requirements, at the versions that are installed."""
    from packaging.requirements import Requirement
    from packaging.version import Version

    pins = []
    for needed in map(Requirement, distribution("glassward").requires or ()):
        if needed.marker is None or needed.marker.evaluate({"extra": ""}):
            # No index has a local version such as `+cpu`.
            pin = f"{needed.name}=={Version(version(needed.name)).public}"
            pins.append(f"{pin}; {needed.marker}" if needed.marker else pin)
    return pins


def write_wheel(folder: Path) -> Path:
    """From the installed files, since an installed package has no project to build."""
    installed = distribution("glassward")
    stem = f"glassward-{installed.version}"
    files = {
        f"{home}/{path.relative_to(root).as_posix()}": path.read_bytes()
        for root, home, patterns in _CONTENTS
        for pattern in patterns
        for path in sorted(root.glob(pattern))
    }
    about = {name: installed.read_text(name) or "" for name in ("METADATA", "entry_points.txt")}
    about["WHEEL"] = (
        f"Wheel-Version: 1.0\nGenerator: glassward\nRoot-Is-Purelib: true\nTag: {_TAG}\n"
    )
    about["licenses/LICENSE"] = installed.read_text("licenses/LICENSE") or ""
    files |= {f"{stem}.dist-info/{name}": text.encode() for name, text in about.items()}
    record = f"{stem}.dist-info/RECORD"
    lines = [f"{name},sha256={_digest(data)},{len(data)}\n" for name, data in files.items()]
    files[record] = "".join([*lines, f"{record},,\n"]).encode()
    with ZipFile(path := folder / f"{stem}-{_TAG}.whl", "w") as wheel:
        for name, data in files.items():
            wheel.writestr(ZipInfo(name), data, ZIP_DEFLATED)
    return path


def _digest(data: bytes) -> str:
    return urlsafe_b64encode(sha256(data).digest()).decode().rstrip("=")
