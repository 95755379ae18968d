"""The command line. Commands import the pipeline only when they run, so that `--help` is instant."""

import atexit
import gc
import sys

import typer

from headturn.app.cli import (
    benchmarking,
    cameras,
    checks,
    enrolling,
    evaluating,
    history,
    people,
    recognising,
    recordings,
    trusting,
    watching,
    window,
)
from headturn.app.cli.discreet import Discreet
from headturn.app.cli.terminal import reporting_errors

app = typer.Typer(
    name="headturn",
    cls=Discreet,
    help="Learn a face from one photo, and keep naming it however the head turns.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
app.command()(window.gui)
app.command()(window.demo)
app.command()(enrolling.enrol)
app.command("enroll", hidden=True)(enrolling.enrol)
app.command()(recognising.identify)
app.command()(recognising.replay)
app.command()(recordings.scan)
app.command()(recordings.hide)
app.command()(watching.watch)
app.add_typer(cameras.app, name="cameras")
app.add_typer(history.visits_app)
app.command()(history.history)
app.command()(people.people)
app.command()(people.photos)
app.command()(people.rename)
app.command()(people.move)
app.command()(people.merge)
app.command()(people.remove)
app.command()(people.export)
app.command("import")(people.import_)
app.command()(evaluating.evaluate)
app.command()(benchmarking.bench)
app.command()(checks.models)
app.command()(trusting.trust)
app.command()(checks.doctor)


@app.callback(invoke_without_command=True, epilog="Add --debug to any command to see an error's traceback.")
def open_window_by_default(context: typer.Context) -> None:
    if context.invoked_subcommand is None:
        window.gui()


def main(arguments: list[str] | None = None) -> None:
    atexit.register(gc.freeze)  # sweeping the libraries' objects at the exit takes a tenth of a second
    arguments = sys.argv[1:] if arguments is None else arguments
    with reporting_errors(debug="--debug" in arguments):
        app([argument for argument in arguments if argument != "--debug"], prog_name="headturn")
