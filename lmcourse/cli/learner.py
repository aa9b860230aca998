"""A learner's commands."""

from pathlib import Path
from typing import Annotated

import typer

from lmcourse.cli.errors import reporting
from lmcourse.terminal import console, count, say

app = typer.Typer()


@app.command(context_settings={"ignore_unknown_options": True})
def start(
    arguments: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[DIR] [JUPYTERLAB OPTIONS]",
            help="Your workspace (default: the one that you are in, your class's, or "
            "lmcourse-workspace), then options like --port=9000. In an instructor's course, the "
            "default is the course itself.",
        ),
    ] = None,
    lecture: Annotated[int, typer.Option(help="The lecture to open; 0 is the introduction.")] = 0,
) -> None:
    """Lay out a workspace, keeping all your work, and open it in JupyterLab."""
    from lmcourse.study import workspace

    options = list(arguments or [])
    has_folder = options and not options[0].startswith("-")
    named = Path(options.pop(0)) if has_folder else None
    course = workspace.course_to_edit(named)
    folder = course or workspace.locate(named)
    with reporting(workspace.WorkspaceError):
        notebook = workspace.lecture_file(lecture, course)
        if course:
            say(f"This is your course, {course}. What you save in its lectures is in the next kit.")
        else:
            _lay_out(folder)
        say(f"Opening {notebook} in JupyterLab. To stop it, press Ctrl+C twice here.")
        workspace.open_lab(folder, notebook, options)


def _lay_out(folder: Path) -> None:
    from lmcourse.study.workspace import lay_out

    changes = lay_out(folder)
    say(f"Your workspace is {folder.resolve()} ({count(len(changes.added), 'new file')}).")
    if changes.updated:
        say(f"Brought up to date: {', '.join(path.name for path in changes.updated)}.")
    for line in [*changes.remarks, *changes.notices]:
        say(line)
    if changes.notices:
        say("To put that right, use “Mend a notebook” on the start page.")


@app.command()
def check(
    notebook: Annotated[
        Path, typer.Argument(help="A notebook, or a homework's name such as hw01.")
    ],
    solution: Annotated[
        str | None, typer.Option(metavar="QUESTION", help="Show this question's solution instead.")
    ] = None,
    practice: Annotated[
        bool, typer.Option("--practice", help="Try your methods on practice data too.")
    ] = False,
    mend: Annotated[
        bool, typer.Option("--mend", help="First mend it, or bring it up to date. Close it first.")
    ] = False,
) -> None:
    """Rerun a notebook from a clean state; say what passes, and why the rest does not."""
    from lmcourse.exercises.journal import Journal
    from lmcourse.study import check as checking
    from lmcourse.study.checked import CheckError, describe
    from lmcourse.study.copies import mending
    from lmcourse.study.workspace import find_notebook

    notebook = find_notebook(notebook)
    journal = Journal(notebook.parent)
    with reporting(CheckError):
        if mend:
            say("\n".join([*mending.mend(notebook).report, ""]))
        if solution is not None:
            say(checking.solution(notebook, solution, journal))
        else:
            checked = checking.check(notebook, practice)
            checked.record(journal)
    if notice := journal.notice():
        say(notice, stderr=True)
    if solution is not None:
        return
    how = "Close it in JupyterLab, and run this command again with `--mend`"
    say("\n".join(describe(checked, min(console().width, 100), how)))
    if checked.has_keys and any(answer.status != "right" for answer in checked.answers):
        say("To see a solution or model answer, add `--solution NAME`.")
    raise typer.Exit(0 if checked.is_clean else 1)


@app.command()
def progress(
    folder: Annotated[
        Path | None, typer.Argument(metavar="[DIR]", help="Your workspace, if you are not in it.")
    ] = None,
) -> None:
    """Say what is done, which ideas are weak, and what to do next."""
    from lmcourse.exercises.journal import find_workspace
    from lmcourse.study.progress import Progress
    from lmcourse.study.workspace import locate

    workspace = find_workspace(locate(folder))
    if workspace is None:
        say(f"Error: {(folder or Path()).resolve()} is not in a workspace.", stderr=True)
        say("Run `lmcourse progress DIR` with yours, or `lmcourse start` for one.", stderr=True)
        raise typer.Exit(1)
    standing = Progress(workspace)
    say(repr(standing), stderr=bool(standing.trouble))
    raise typer.Exit(1 if standing.trouble else 0)
