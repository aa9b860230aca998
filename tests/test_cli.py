import re
from pathlib import Path

import pytest
from typer.testing import CliRunner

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
    assert "lmcourse grade hw01" in run("release", "hw01")
    assert "Nobody has handed in" in run("grade", "hw01", status=1)
    assert "lmcourse grade hw01" in run("feedback", "hw01", status=1)
    Path("submitted/[bold]x/hw01").mkdir(parents=True)
    assert re.search(r"\[bold\]x\W+not graded", run("grade", "hw01", status=1))
    Path("nbgrader_config.py").write_text("c = (", encoding="utf-8")
    assert "SyntaxError" in run("grade", "hw01", status=1)


def test_demo_grades_a_made_up_class_and_writes_feedback():
    printed = run("demo")
    marks = {
        student: (int(earned), int(out_of))
        for student, earned, out_of in re.findall(r"([\w-]+)\W+(\d+) / (\d+)", printed)
    }
    full = marks["all-right"][1]
    assert marks["all-right"][0] == full
    assert marks["blank"][0] == 0
    assert 0 < marks["mistaken"][0] < full
    assert 0 < marks["stopped-halfway"][0] < full
    assert re.search(r"upload-cut-short\W+not graded", printed)

    page = Path(re.search(r"open (\S+\.html)", printed)[1]).read_text(encoding="utf-8")
    assert "This is σ̂², in grams squared" in page
    for secret in ["HIDDEN", "mistakes=", "q.value", "Rubric", "Model answer"]:
        assert secret not in page
