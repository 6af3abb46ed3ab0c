"""The manual's pages, and the samples in them."""

import re
import shlex
from dataclasses import dataclass

from servers import ROOT

PAGES = [
    "README.md",
    *sorted(f"docs/{path.name}" for path in ROOT.glob("docs/*.md")),
    "mlflow/README.md",
]
_BLOCK = re.compile(
    r"(?:^`(?P<file>[^`\s]+)`:\n\n)?^ *(?P<fence>```+|~~~+)(?P<language>[^\n]*)\n"
    r"(?P<text>.*?)^ *(?P=fence)$",
    re.MULTILINE | re.DOTALL,
)


@dataclass(frozen=True)
class Block:
    language: str
    text: str
    file: str | None
    """Set if the paragraph above it is just a file's name and a colon."""

    @property
    def commands(self):
        lines = self.text.replace("\\\n", " ").splitlines()
        return [line.strip() for line in lines if words(line)] if self.language == "sh" else []


def words(command):
    return shlex.split(command, comments=True)


def read(page):
    return (ROOT / page).read_text(encoding="utf-8")


def blocks(page):
    return [Block(m["language"], m["text"], m["file"]) for m in _BLOCK.finditer(read(page))]


def prose(page):
    return _BLOCK.sub("", read(page))


def spans(page):
    """The code within sentences and tables."""
    return [" ".join(span.split()) for span in re.findall(r"`([^`]+)`", prose(page))]
