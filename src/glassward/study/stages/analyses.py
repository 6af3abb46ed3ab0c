"""The further analyses that apply to a study, each as a table."""

from pathlib import Path

import pyarrow as pa

from glassward import records
from glassward.evaluation.analysis import Analyses, Analysis
from glassward.output import write_table
from glassward.study.analyses import graphs, interactions, lengths, reruns, trees
from glassward.study.resume import Run, Stage
from glassward.study.stages.evaluation import EVALUATION

_ALL = (
    interactions.explanations,
    lengths.lengths,
    reruns.repeats,
    trees.learning_curve,
    reruns.without_scores,
    reruns.horizons,
    graphs.stability,
    trees.sensitivity,
    graphs.alignment,
)


def result(run: Run) -> list[Analysis]:
    return records.load(run[ANALYSES] / "analyses.json", Analyses).tables


def _work(run: Run, out: Path) -> None:
    tables = [table for analyse in _ALL for table in analyse(run)]
    records.save(out / "analyses.json", Analyses(tables))
    (folder := out / "public" / "analyses").mkdir(parents=True)
    for table in tables:
        if table.rows:
            write_table(folder / f"{table.name}.csv", pa.Table.from_pylist(table.rows).to_reader())


ANALYSES = Stage("analyses", _work, (EVALUATION,), (), ("study/analyses", "explaining"))
