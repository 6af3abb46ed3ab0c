"""The command line: arguments in, one call out."""

import atexit
import gc
import io
import sys
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

import glassward
from glassward.errors import InputError, ServiceError

app = typer.Typer(
    help="Auditable ICU risk models. Research software, not a medical device.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # its tracebacks print local variables, which hold patient data
    rich_markup_mode=None,
)

StudyName = Annotated[str, typer.Argument(metavar="STUDY", help="A YAML file or a built-in study.")]
RunFolder = Annotated[str, typer.Argument(metavar="RUN", help="The folder of a finished run.")]
Data = Annotated[str, typer.Option(metavar="DIR", help="The folder of raw tables.")]
Out = Annotated[str, typer.Option(metavar="DIR", help="The folder to write.")]
Model = Annotated[str, typer.Option(help="Which of the run's models.")]
OtherStudy = Annotated[str | None, typer.Option(help="How to read data of another layout.")]
Overrides = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="Change a setting, such as preset=quick."),
]


def _stays(count: int) -> str:
    return f"{count:,} stay{'s' * (count != 1)}"


@app.command()
def demo(out: Out = "runs/demo") -> None:
    """Simulate a cohort and run a study on it."""
    from glassward.terminal import show_run

    show_run(glassward.demo(out))


@app.command()
def simulate(
    stays: Annotated[int, typer.Option(help="How many ICU stays.")],
    out: Out,
    seed: Annotated[int, typer.Option(help="Fixes every random draw.")] = 0,
    layout: Annotated[str, typer.Option(help="The shape: tables or mimic-iv.")] = "tables",
    clutter: Annotated[float, typer.Option(help="Multiplies mimic-iv's irrelevant rows.")] = 1,
) -> None:
    """Write a synthetic cohort, with its true graph in truth.json."""
    folder = glassward.simulate(stays, Path(out), seed, layout, clutter)
    print(f"Wrote {_stays(stays)} to {folder}")


@app.command()
def fetch(
    name: Annotated[
        str, typer.Argument(help="physionet2012, physionet2019, mimic-iv-demo or mimic-iii-demo.")
    ],
    to: Out,
    mirror: Annotated[
        str | None, typer.Option(metavar="URL", help="In place of https://physionet.org/files.")
    ] = None,
) -> None:
    """Download an open PhysioNet data set. Running it again gets only what is missing."""
    print(glassward.fetch(name, to, mirror))


@app.command()
def init(
    name: Annotated[str | None, typer.Argument(help="A built-in study.")] = None,
    data: Annotated[str | None, typer.Option(metavar="DIR", help="Your own tables.")] = None,
) -> None:
    """Print a commented study file to start from."""
    sys.stdout.buffer.write(glassward.init(name, data).encode())


@app.command()
def check(study: StudyName, data: Data, overrides: Overrides = None) -> None:
    """Read the data and train nothing: cohort flow, coverage, units, problems."""
    from glassward.terminal import show_check

    show_check(glassward.check(study, data, overrides or ()))


@app.command()
def ingest(study: StudyName, data: Data, out: Out, overrides: Overrides = None) -> None:
    """Write the canonical stays and events, as Parquet."""
    intake = glassward.ingest(study, data, out, overrides or ())
    print(f"Wrote the events of {_stays(intake.stays)} to {out}")


@app.command()
def run(study: StudyName, data: Data, out: Out, overrides: Overrides = None) -> None:
    """Train, evaluate and report. Running it again redoes only what changed."""
    from glassward.terminal import show_run

    show_run(glassward.run(study, data, out, overrides or ()))


@app.command()
def predict(
    run: RunFolder,
    data: Data,
    out: Annotated[str, typer.Option(metavar="FILE", help="A .csv or .parquet file to write.")],
    model: Model = "student",
    study: OtherStudy = None,
) -> None:
    """Write the risks of new stays. No outcomes are needed."""
    result = glassward.predict(run, data, out, model, study)
    for note in result.notes:
        print(note, file=sys.stderr)
    others = f"; {result.unscored:,} could not be scored, see `reason`" if result.unscored else ""
    print(f"Wrote the risks of {_stays(result.scored)} to {out}{others}")


@app.command()
def explain(
    run: RunFolder,
    data: Data,
    stay: Annotated[str, typer.Option(metavar="ID", help="The stay's id in the data.")],
    out: Annotated[str, typer.Option(metavar="FILE", help="An .html or .json file to write.")],
    hour: Annotated[int | None, typer.Option(help="If not the stay's last prediction.")] = None,
    model: Model = "student",
    study: OtherStudy = None,
) -> None:
    """Show why one stay got its risk."""
    found = glassward.explain(run, data, stay, out, hour, model, study)
    print(f"Risk {found.risk:.1%} at hour {found.hour}{', an alert' * found.alert}. Wrote {out}")


@app.command()
def validate(
    run: RunFolder,
    data: Data,
    out: Out,
    study: OtherStudy = None,
    recalibrate: Annotated[
        bool, typer.Option("--recalibrate", help="Also fit the student's risks to this data.")
    ] = False,
) -> None:
    """Judge the run's models, frozen, on another hospital's or period's stays."""
    from glassward.terminal import show_run

    show_run(glassward.validate(run, data, out, study, recalibrate))


@app.command()
def drift(run: RunFolder, data: Data, out: Out, study: OtherStudy = None) -> None:
    """Update the causal graph on new stays, and say whether to retrain."""
    from glassward.terminal import show_drift

    show_drift(glassward.drift(run, data, out, study))


def _repeated(name: str, metavar: str, meaning: str) -> Any:
    return typer.Option(name, metavar=metavar, help=f"{meaning} May be repeated.")


@app.command()
def attribute(
    table: Annotated[str, typer.Argument(metavar="TABLE", help="A CSV or Parquet file.")],
    target: Annotated[str, typer.Option(metavar="COLUMN", help="The outcome: binary or a number.")],
    out: Out,
    model: Annotated[
        str | None, typer.Option(metavar="FILE", help="An XGBoost model, in place of the network.")
    ] = None,
    drop: Annotated[list[str] | None, _repeated("--drop", "A,B", "Columns to leave out.")] = None,
    categorical: Annotated[
        list[str] | None, _repeated("--categorical", "A,B", "Columns whose numbers are codes.")
    ] = None,
    tiers: Annotated[
        list[str] | None, _repeated("--tier", "A,B", "Columns that no later tier can cause.")
    ] = None,
    required: Annotated[
        list[str] | None, _repeated("--require", "'A->B'", "An edge that the graph must hold.")
    ] = None,
    forbidden: Annotated[
        list[str] | None, _repeated("--forbid", "'A->B'", "An edge that it may not hold.")
    ] = None,
    graph: Annotated[
        str | None, typer.Option(metavar="FILE", help="Your own graph: a table of cause, effect.")
    ] = None,
    expected: Annotated[
        list[str] | None, _repeated("--expect", "A=+", "An effect's expected direction, + or -.")
    ] = None,
    positive: Annotated[
        str | None, typer.Option(metavar="VALUE", help="The binary target's event.")
    ] = None,
    decimal: Annotated[
        Literal["point", "comma"] | None, typer.Option(help="If the numbers leave it open.")
    ] = None,
    encoding: Annotated[str | None, typer.Option(help="If not Unicode or Windows-1252.")] = None,
    overrides: Annotated[
        list[str] | None, _repeated("--set", "KEY=VALUE", "A setting, such as replicates=200.")
    ] = None,
) -> None:
    """Estimate what each input causes in a model's output, and try to refute it."""
    from glassward.terminal import show_attribution

    result = glassward.attribute(
        table,
        target,
        out,
        model,
        drop=drop or (),
        categorical=categorical or (),
        tiers=tiers or (),
        required=required or (),
        forbidden=forbidden or (),
        graph=graph,
        expected=expected or (),
        positive=positive,
        decimal=decimal,
        encoding=encoding,
        overrides=overrides or (),
    )
    show_attribution(result)


@app.command()
def ui(port: Annotated[int, typer.Option(help="The port on 127.0.0.1.")] = 5000) -> None:
    """Open the MLflow UI on the runs recorded from this folder."""
    glassward.ui(port)


def main(*command: str) -> None:
    """`command` goes before the process's own arguments."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # other encodings lack arrows, or users' names
    # Collecting garbage among the libraries' own objects would take a third of a short command.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    try:
        app([*command, *sys.argv[1:]], prog_name="glassward")
    except (InputError, ServiceError) as fault:
        print(f"Error: {fault}", file=sys.stderr)
        sys.exit(2 if isinstance(fault, InputError) else 1)
