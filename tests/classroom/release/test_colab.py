"""The kit for Colab, and its first cell. tests/colab runs it with Colab's own versions."""

import base64
import io
import json
import re
import subprocess
import sys
import tempfile
import urllib.error
import urllib.request
import zipfile
from pathlib import Path
from types import SimpleNamespace

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from nbgrader.api import Gradebook

from lmcourse.classroom.course import Course, CourseError
from lmcourse.classroom.demo import fill_in, reference_answers
from lmcourse.classroom.grade.paper import prepare
from lmcourse.classroom.grade.submission import grade_submission, start_runner
from lmcourse.classroom.release.colab import colab_files, write_colab_kit
from lmcourse.classroom.release.handout import Handout, handout
from lmcourse.classroom.release.kit import write_kit
from lmcourse.grading.notebook.login_cell import set_login
from lmcourse.grading.repair import repair
from lmcourse.grading.repair.colab import LINK
from lmcourse.study import colab
from tests.classroom.release.test_kit import course, released, unpacked  # noqa: F401

pytestmark = pytest.mark.xdist_group("colab")

PROSE = """See [lecture 02](../../02-least-squares.ipynb#Summary), [the data](my%20birds.csv) and \
[a book](https://example.org/a.ipynb). Let $f[x](y)$ be.
![A plot](plot.png) ![Pasted](attachment:image.png) <img src="plot.png" width="50">"""
LOCKED = {"nbgrader": {"grade_id": "intro", "locked": True}}


def small(data=b"3750", label="lmcourse-7", site=None):
    intro = new_markdown_cell(PROSE, metadata=LOCKED, id="intro")
    intro.attachments = {"image.png": {"image/png": "QUJD"}}
    notebook = nbformat.writes(new_notebook(cells=[intro, new_code_cell("x = 1", id="x")]))
    homework = {"hw/hw.ipynb": notebook.encode(), "hw/my birds.csv": data, "hw/plot.png": b"PNG"}
    return Handout(label, site, [], {}, homework, {}, [])


def read(content):
    return nbformat.reads(content.decode(), 4)


def saved_by_colab(notebook, minor):
    """Colab copies each id into the metadata, and has only that one in a file of format 4.0.

    With a `minor` of None, every cell has a new id, as in a notebook that was copied cell by cell.
    """
    saved = json.loads(nbformat.writes(notebook))
    for number, cell in enumerate(saved["cells"]):
        name = cell["id"] if minor == 5 else cell.pop("id")
        cell["metadata"]["id"] = f"new{number}" if minor is None else name
        if cell["cell_type"] == "code":
            about = {"base_uri": "https://localhost:8080/"}
            cell["metadata"] |= {"colab": about, "outputId": "346986a9"}
    saved["metadata"]["colab"] = {"provenance": []}
    saved["metadata"]["kernelspec"] = {"name": "python3", "display_name": "Python 3"}
    return saved | {"nbformat_minor": minor or 0}


def test_links_to_files_become_words_and_pictures_go_into_the_text():
    cell = read(colab_files(small())["homework/hw/hw.ipynb"]).cells[1]
    plot = f"data:image/png;base64,{base64.b64encode(b'PNG').decode()}"
    assert cell.source == (
        "See lecture 02, the data and [a book](https://example.org/a.ipynb). Let $f[x](y)$ be.\n"
        f'![A plot]({plot}) ![Pasted](data:image/png;base64,QUJD) <img src="{plot}" width="50">'
    )


@pytest.mark.parametrize("minor", [0, 5])
def test_what_the_kit_changed_needs_no_repair_but_what_a_student_typed_is_kept(minor):
    release = read(small().homework["hw/hw.ipynb"])
    work = read(colab_files(small())["homework/hw/hw.ipynb"])
    repaired = repair(saved_by_colab(work, minor), release)
    assert (repaired.repairs, repaired.doubts) == ([], [])
    assert repaired.notebook.cells == release.cells

    work.cells[0].source += "\nimport math"
    work.cells[1].source += "\nMy answer is 3."
    texts = [x.source for x in repair(saved_by_colab(work, minor), release).notebook.cells]
    assert texts[0].endswith("import math")
    assert any("My answer is 3." in text for text in texts)


def test_each_notebook_gains_one_cell_and_the_wheel_has_only_what_they_need(course):  # noqa: F811
    given = handout(course)
    files = colab_files(given)
    for name, content in given.notebooks.items():
        if name.endswith(".ipynb"):
            notebook = json.loads(files[name])
            left_out = {"00-start-here.ipynb": 4, "drills.ipynb": 1}.get(name, 0)
            assert len(notebook["cells"]) == len(json.loads(content)["cells"]) + 1 - left_out
            prose = "".join(x["source"] for x in notebook["cells"] if x["cell_type"] == "markdown")
            assert not [x[0] for x in LINK.finditer(prose) if "//" not in x["target"]]
            assert not re.search("Mend and update|Your progress|lmcourse mock", prose)
    nbformat.validate(read(files["homework/hw01/hw01.ipynb"]))
    inside = dict(unpacked(files[f"{given.label}.whl"]))
    assert "lmcourse/_materials/notebooks/keys/lecture02.py" in inside
    assert not [x for x in inside if "/classroom/" in x or "/source/" in x]
    assert not [x for x, y in inside.items() if x.endswith(".ipynb") and b"output_type" in y]


def test_one_kind_of_kit_does_not_replace_the_other(tmp_path):
    write_kit(small(), tmp_path / "kit.zip")
    with pytest.raises(CourseError, match="not a kit of this kind"):
        write_colab_kit(small(), tmp_path / "kit.zip")
    for _ in range(2):
        write_colab_kit(small(), tmp_path / "colab.zip")
    assert "lmcourse-colab/lmcourse-7.whl" in zipfile.ZipFile(tmp_path / "colab.zip").namelist()


@pytest.fixture
def runtime(tmp_path, monkeypatch):
    """Runs a kit's first cell, with stand-ins for Colab, pip and the site."""
    state = SimpleNamespace(chosen={}, served=None, asked=0, installed=[], ready=[], status=0)

    def upload():
        state.asked += 1
        return state.chosen

    def pip(command, **_):
        state.installed.append(Path(command[-1]).read_bytes())
        return SimpleNamespace(returncode=state.status, stderr="No network")

    def urlopen(address, timeout):
        assert address == "https://stats.invalid/colab/lmcourse-7.whl"
        if state.served is None:
            raise urllib.error.URLError("no such host")
        return io.BytesIO(state.served)

    def run(files, is_imported=False):
        code = read(files["homework/hw/hw.ipynb"]).cells[0].source
        with monkeypatch.context() as patch:
            patch.setitem(sys.modules, "google.colab", google)
            patch.setattr(subprocess, "run", pip)
            patch.setattr(urllib.request, "urlopen", urlopen)
            if not is_imported:
                patch.delitem(sys.modules, "lmcourse")
            exec(code, {})

    google, state.run = SimpleNamespace(files=SimpleNamespace(upload=upload)), run
    monkeypatch.setattr(colab, "set_up", lambda _, edition: state.ready.append(edition))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    return state


def test_the_first_cell_does_nothing_outside_colab(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    exec(read(colab_files(small())["homework/hw/hw.ipynb"]).cells[0].source, {})
    assert (capsys.readouterr(), list(tmp_path.iterdir())) == (("", ""), [])


def test_the_cell_that_mends_does_nothing_when_it_is_graded(monkeypatch, capsys):
    colab.mend()
    assert capsys.readouterr().out.startswith("Run this notebook's first cell")
    monkeypatch.setenv("NBGRADER_EXECUTION", "autograde")
    colab.mend()
    assert capsys.readouterr().out == ""


def test_a_wheel_serves_the_notebooks_that_came_with_it_and_earlier_ones(runtime):
    earlier, later = colab_files(small()), colab_files(small(b"3800"))
    runtime.chosen = {"lmcourse-7 (1).whl": later["lmcourse-7.whl"]}
    runtime.run(earlier)
    runtime.run(later)
    runtime.run(colab_files(small(b"3800")))  # made again, with no change
    assert runtime.installed == [later["lmcourse-7.whl"]] * 3
    runtime.run(later, is_imported=True)
    assert (runtime.asked, len(runtime.installed), len(runtime.ready)) == (3, 3, 4)
    assert runtime.ready[0] != runtime.ready[1] == runtime.ready[2]


def test_an_earlier_wheel_or_another_courses_is_never_used(runtime):
    earlier, later = colab_files(small()), colab_files(small(b"3800"))
    Path("lmcourse-7.whl").write_bytes(earlier["lmcourse-7.whl"])
    other = colab_files(small(b"3800", label="lmcourse-8"))["lmcourse-8.whl"]
    for chosen in [{}, {"a": earlier["lmcourse-7.whl"]}, {"a": other}, {"a": b"not a zip"}]:
        runtime.chosen = chosen
        with pytest.raises(RuntimeError, match=r"choose lmcourse-7\.whl from your instructor's"):
            runtime.run(later)

    Path("lmcourse-7 (1).whl").write_bytes(later["lmcourse-7.whl"])
    runtime.run(later)
    assert (runtime.asked, runtime.installed) == (4, [later["lmcourse-7.whl"]])


def test_the_site_is_tried_first_and_a_failed_installation_is_tried_again(runtime, capsys):
    files = colab_files(small(site="https://stats.invalid/"))
    with pytest.raises(RuntimeError, match="That file is missing"):
        runtime.run(files)
    assert "could not be downloaded" in capsys.readouterr().out
    runtime.served, runtime.status = files["lmcourse-7.whl"], 1
    with pytest.raises(RuntimeError, match="No network"):
        runtime.run(files)
    runtime.status = 0
    runtime.run(files)
    assert (runtime.asked, len(runtime.installed), len(runtime.ready)) == (1, 2, 1)


@pytest.mark.slow
def test_both_graders_give_full_marks_to_a_notebook_saved_by_colab(tmp_path):
    def run(*command):
        done = subprocess.run([sys.executable, "-m", *command], cwd=tmp_path, capture_output=True)
        assert done.returncode == 0, done.stdout + done.stderr

    run("lmcourse", "init", ".")
    run("lmcourse", "release", "hw01")
    own = Course(tmp_path)
    answers = reference_answers(own.notebooks("source", "hw01")["hw01.ipynb"])
    for login, minor in [("ana", 5), ("ben", 0), ("cy", None)]:
        work = fill_in(read(colab_files(handout(own))["homework/hw01/hw01.ipynb"]), answers)
        set_login(work, login)
        (folder := own.folder("submitted", "hw01", login)).mkdir(parents=True)
        (folder / "hw01.ipynb").write_text(json.dumps(saved_by_colab(work, minor)), "utf-8")

    paper, _ = prepare(own, "hw01", before_change=lambda: None)
    with start_runner(paper, sandbox=False) as runner:
        for login in ["ana", "ben", "cy"]:
            graded = grade_submission(own.folder("submitted", "hw01", login), paper, runner)
            assert (graded.repairs, graded.remarks) == ([], [])
            points = paper.keys["hw01.ipynb"].points
            marked = {x.partition("/")[2]: y for x, y in graded.scores.items() if y is not None}
            assert marked and marked == {name: points[name] for name in marked}

    run("nbgrader", "autograde", "hw01")
    with Gradebook(f"sqlite:///{tmp_path / 'gradebook.db'}") as gradebook:
        scores = [x.code_score for x in gradebook.assignment_submissions("hw01")]
    assert scores == [sum(marked.values())] * 3
