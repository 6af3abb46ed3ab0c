"""The TRIPOD+AI checklist, answered as far as the run can."""

from pathlib import Path

import yaml
from jinja2 import StrictUndefined, Template

from glassward.limits import masked
from glassward.report import sentences, tables
from glassward.report.findings import Findings
from glassward.sources.vocabulary import describe


def checklist(found: Findings) -> tables.Table:
    items = yaml.safe_load(Path(__file__).with_suffix(".yaml").read_bytes())
    treatments = [v.label for v in map(describe, found.spec.variables) if v.system == "treatment"]
    facts = vars(found) | {"say": sentences, "tables": tables, "masked": masked}
    rows = [
        [
            str(number),
            item["topic"],
            Template(item.get("run", ""), undefined=StrictUndefined).render(
                facts, treatments=treatments
            ),
            item.get("author", ""),
        ]
        for number, item in items.items()
    ]
    return ["item", "topic", "from this run", "for the author"], rows
