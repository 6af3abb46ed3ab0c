"""The shared variables, their units and their valid ranges, read from `vocabulary.yaml`."""

import unicodedata
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Literal

import yaml

Kind = Literal["level", "amount", "flag", "static", "category"]


def spelling(unit: str) -> str:
    """One spelling for the ways in which a unit is typed.

    >>> spelling("µmol / l") == spelling("umol/L")
    True
    """
    plain = unicodedata.normalize("NFKC", unit.replace("º", "°").replace("⁹", "^9"))
    return "".join(plain.replace("μ", "u").lower().split())


@dataclass(frozen=True)
class Variable:
    name: str
    label: str
    unit: str = ""
    valid: tuple[float, float] | None = None
    system: str = "other"
    kind: Kind = "level"
    units: dict[str, tuple[float, float]] = field(default_factory=dict)
    repair: tuple[float, float, str] | None = None
    inputs: tuple[str, ...] = ()
    harm: Literal["high", "low", "both"] | None = None

    def conversion(self, unit: str) -> tuple[float, float] | None:
        """The factor and offset that turn `unit` into this variable's own, if it is known.

        >>> vocabulary()["albumin"].conversion("g/l")
        (0.1, 0.0)
        """
        known = {spelling(name): rule for name, rule in self.units.items()}
        return (known | {spelling(self.unit): (1.0, 0.0)}).get(spelling(unit))


@cache
def vocabulary() -> dict[str, Variable]:
    text = Path(__file__).with_suffix(".yaml").read_text(encoding="utf-8")
    return {
        name: Variable(
            name=name,
            label=entry["label"],
            unit=entry.get("unit", ""),
            valid=tuple(entry["valid"]) if "valid" in entry else None,
            system=entry["system"],
            kind=entry.get("kind", "level"),
            units={
                unit: (rule[0], rule[1]) if isinstance(rule, list) else (float(rule), 0.0)
                for unit, rule in entry.get("units", {}).items()
            },
            repair=tuple(entry["repair"]) if "repair" in entry else None,
            inputs=tuple(entry.get("from", ())),
            harm=entry.get("harm"),
        )
        for name, entry in yaml.load(text, yaml.CSafeLoader).items()
    }


def describe(name: str) -> Variable:
    """The vocabulary's entry, or a plain one for a variable of the user's own."""
    return vocabulary().get(name) or Variable(name, name)


def with_dependents(names: set[str]) -> set[str]:
    """These variables and all that are computed from them.

    >>> sorted(with_dependents({"creatinine"}))
    ['creatinine', 'sofa', 'sofa_renal']
    """
    found = {entry.name for entry in vocabulary().values() if names & set(entry.inputs)}
    return names if found <= names else with_dependents(names | found)
