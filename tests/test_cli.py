import csv
import re
import zipfile
from pathlib import Path

import pytest
from typer.testing import CliRunner

from lmcourse.classroom import demo
from lmcourse.classroom.course import CourseError
from lmcourse.cli import app


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(*arguments, status=0):
    result = CliRunner().invoke(app, list(arguments), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


@pytest.mark.parametrize(
    ("arguments", "folder", "lecture", "options"),
    [
        ("", "lmcourse-workspace", "00", []),
        ("mine --lecture 2", "mine", "02", []),
        (
            "--no-browser --port 9000",
            "lmcourse-workspace",
            "00",
            ["--no-browser", "--port", "9000"],
        ),
        ("--lecture=2 mine --port=9000", "mine", "02", ["--port=9000"]),
    ],
)
def test_start_passes_other_options_to_jupyterlab(monkeypatch, arguments, folder, lecture, options):
    opened = []
    monkeypatch.setattr("lmcourse.study.workspace.open_lab", lambda *given: opened.extend(given))
    run("start", *arguments.split())
    assert (opened[0], opened[1][:2], opened[2]) == (Path(folder), lecture, options)
    assert (opened[0] / opened[1]).is_file()


def test_each_step_names_the_next_and_each_error_its_remedy(monkeypatch):
    monkeypatch.setenv("PATH", "")  # as when the environment is not activated
    assert "no lecture 99" in run("start", "--lecture", "99", status=1)
    assert "lmcourse init" in run("release", "hw01", status=1)
    Path("a-file").touch()
    assert "a-file" in run("init", "a-file", status=1)
    assert "lmcourse release hw01" in run("init", "course")
    monkeypatch.chdir("course")
    assert "no assignment '[/red]:smile:'" in run("release", "[/red]:smile:", status=1)
    assert "lmcourse release hw01" in run("grade", "hw01", status=1)
    assert "lmcourse collect hw01" in run("release", "hw01")
    assert "Nobody has handed in" in run("grade", "hw01", status=1)
    assert "lmcourse grade hw01" in run("feedback", "hw01", status=1)
    Path("submitted/[bold]x/hw01").mkdir(parents=True)
    assert re.search(r"\[bold\]x\W+not graded", run("grade", "hw01", status=1))
    Path("nbgrader_config.py").write_text("c = (", encoding="utf-8")
    assert "SyntaxError" in run("grade", "hw01", status=1)


@pytest.mark.slow
def test_demo_takes_a_made_up_class_from_canvas_and_back():
    printed = run("demo")
    with Path("lmcourse-demo/for-canvas.csv").open(encoding="utf-8") as file:
        scores = {row[3]: row[5] for row in csv.reader(file)}
    certain = {"all-right": "100", "a-day-late": "90", "blank": "0", "excused": "EX"}
    assert certain.items() <= scores.items()
    assert not {"not-marked-yet", "sent-a-pdf", "sent-nothing"} & scores.keys()
    for partly_right in ["mistaken", "sent-a-zip", "stopped-halfway"]:
        assert 0 < float(scores[partly_right]) < 100
    assert "The login" not in printed
    with zipfile.ZipFile("lmcourse-demo/hw01-feedback.zip") as packed:
        assert "madeupmistaken_1002_71002_hw01.html" in packed.namelist()

    with Path("lmcourse-demo/term.csv").open(encoding="utf-8-sig") as file:
        grades = {row["student"]: (row["percent"], row["letter"]) for row in csv.DictReader(file)}
    assert (grades["all-right"], grades["not-marked-yet"]) == (("100", "A"), ("", ""))
    assert "left-the-course" not in grades.keys() | scores.keys()
    assert all(Path(page).is_file() for page in re.findall(r"open (\S+\.html)", printed))
    assert "packets/hw01-ana.html in a browser" in printed.replace("\\", "/")

    page = Path(re.search(r"open (\S+\.html)", printed)[1]).read_text(encoding="utf-8")
    assert "This is σ̂², in square millimetres" in page
    for secret in ["HIDDEN", "mistakes=", "q.value", "Rubric", "Model answer"]:
        assert secret not in page


def test_the_demo_never_returns_to_a_folder_that_it_used():
    first = demo.unused_folder()
    demo.demo_course(first)
    assert (first.name, demo.unused_folder().name) == ("lmcourse-demo", "lmcourse-demo-2")
    with pytest.raises(CourseError, match="not empty"):
        demo.demo_course(first)
