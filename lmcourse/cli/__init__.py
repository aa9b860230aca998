"""The `lmcourse` command: its arguments, and what it prints.

Each command imports what it needs, so that none waits for nbgrader or numpy without cause.
"""

import sys
from typing import Annotated

import typer

from lmcourse.cli import course, demo, exam, instructor, learner, term
from lmcourse.terminal import print_in_utf8

app = typer.Typer(
    help="A one-term course on linear regression. To learn, run `start`. To teach, try `demo`.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)

app.add_typer(learner.app)
app.add_typer(course.app)
app.add_typer(instructor.app)
app.add_typer(exam.app)
app.add_typer(term.app)
app.add_typer(demo.app)


def _show_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        typer.echo(f"lmcourse {version('lmcourse')}")
        raise typer.Exit


@app.callback()
def _before_any_command(
    _version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version, and exit.")
    ] = False,
) -> None:
    print_in_utf8()
    # jsonschema, which nbformat loads, would spend over a second on this optional parser of IRIs.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
