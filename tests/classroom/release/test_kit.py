"""The kit, unpacked and started as a student would."""

import io
import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

import nbformat
import pytest

from lmcourse.classroom.adopt.create import create
from lmcourse.classroom.course import Course, CourseError, read_notebook
from lmcourse.classroom.demo import fill_in, reference_answers
from lmcourse.classroom.release.authoring import course_seed
from lmcourse.classroom.release.colab import write_colab_kit
from lmcourse.classroom.release.handout import handout
from lmcourse.classroom.release.kit import write_kit
from lmcourse.grading.notebook.cells import grade_id, lines
from lmcourse.grading.notebook.login_cell import seed_of, set_login
from lmcourse.grading.notebook.stripping import students_version

pytestmark = pytest.mark.xdist_group("kit")

WITHOUT_THE_INSTRUCTORS = "import sys; sys.modules.update(nbgrader=None, nh3=None, tomlkit=None)"


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    folder = tmp_path_factory.mktemp("released")
    create(folder)
    course = Course(folder)
    (folder / "release/hw01").mkdir(parents=True)
    source = course.notebooks("source", "hw01")["hw01.ipynb"]
    # What `release` writes, without the seconds that proving it and a gradebook take.
    nbformat.write(students_version(source), folder / "release/hw01/hw01.ipynb")
    return folder


@pytest.fixture
def course(released, tmp_path):
    return Course(shutil.copytree(released, tmp_path / "Stats 101"))


def unpacked(archive):
    """Every file, those in nested archives too."""
    with zipfile.ZipFile(io.BytesIO(archive)) as opened:
        for name in opened.namelist():
            content = opened.read(name)
            is_archive = zipfile.is_zipfile(io.BytesIO(content))
            yield from unpacked(content) if is_archive else [(name, content)]


def text_of(name, content):
    if name.endswith(".ipynb"):
        return "\n".join("".join(cell["source"]) for cell in json.loads(content)["cells"])
    return content.decode(errors="ignore")


@pytest.mark.parametrize("write", [write_kit, write_colab_kit])
def test_a_kit_holds_no_solution_key_or_rubric_of_any_homework(write, course, tmp_path):
    write(handout(course), tmp_path / "kit.zip")
    files = {x: text_of(x, content) for x, content in unpacked((tmp_path / "kit.zip").read_bytes())}
    assert [x for x in files if "/assignments/" in x] == [
        "lmcourse/_materials/assignments/release/hw01/hw01.ipynb"
    ]
    assert not [x for x in files if x.endswith((".pyc", ".db"))]
    for name, text in files.items():
        if not name.endswith(".py"):  # the code that removes the regions has to name them
            assert not [x for x in ["BEGIN SOLUTION", "HIDDEN TESTS", "**Rubric"] if x in text], (
                name
            )

    # A line of a solution may well be in a lecture too. Most of one, in one file, may not.
    present = {name: set(lines(text)) for name, text in files.items()}
    regions = 0
    for assignment in course.assignments():
        for source in course.notebooks("source", assignment).values():
            for full, blank in zip(source.cells, students_version(source).cells, strict=True):
                hidden = set(lines(full.source)) - set(lines(blank.source))
                hidden = {line for line in hidden if len(line) > 20 and "###" not in line}
                regions += bool(hidden)
                for name, found in present.items():
                    assert len(hidden & found) <= max(1, len(hidden) / 2), (grade_id(full), name)
    assert regions > 20


@pytest.mark.slow
def test_a_student_does_hw01_from_a_kit_and_keeps_it_through_the_next(course, tmp_path):
    home, downloads = tmp_path / "Zoë's home", tmp_path / "Down loads"
    label = f"lmcourse-{course_seed(course)}"
    # Made beforehand, to borrow the dependencies and pip. It does not see their lmcourse.
    environment = home / ".lmcourse" / f"{label}-py3{sys.version_info.minor}"
    venv.create(environment, symlinks=os.name != "nt")
    packages = Path(sysconfig.get_path("purelib", "venv", vars={"base": str(environment)}))
    borrowed = f"{sysconfig.get_path('purelib')}\n{WITHOUT_THE_INSTRUCTORS}"
    (packages / "borrowed.pth").write_text(borrowed, encoding="utf-8")
    settings = {
        "HOME": str(home),
        "USERPROFILE": str(home),
        "PIP_NO_INDEX": "1",
        "PYTHONPATH": "",
        "PIP_COMPILE": "0",
    }

    def start(*arguments):
        command = [sys.executable, downloads / "lmcourse-kit/start.py", *arguments]
        done = subprocess.run(
            command, cwd=home, env=os.environ | settings, capture_output=True, encoding="utf-8"
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def hand_out():
        write_kit(handout(course), tmp_path / "kit.zip")
        shutil.unpack_archive(tmp_path / "kit.zip", downloads)
        return start("--version")  # JupyterLab says its version, and stops

    assert "Installing" in hand_out()
    assert (home / label / "02-least-squares.ipynb").is_file()
    assert [x.name for x in (home / label / "homework").iterdir()] == ["hw01"]
    path = home / label / "homework/hw01/hw01.ipynb"
    blank = read_notebook(path)
    assert seed_of(blank) == course_seed(course)

    work = fill_in(blank, reference_answers(course.notebooks("source", "hw01")["hw01.ipynb"]))
    set_login(work, "zoe")
    whence = f"import lmcourse\nassert lmcourse.__file__.startswith({str(environment)!r})"
    work.cells[1].source = f"{whence}\n{work.cells[1].source}"
    nbformat.write(work, path)
    saved, checked = path.read_bytes(), start("check", path)
    assert "Installing" not in checked
    assert "Only the visible checks" in checked
    assert "hw01" in start("progress")
    assert "paper.html" in start("mock", "--lectures", "1-2")

    shutil.copytree(course.folder("source", "hw01"), course.folder("source", "later"))
    shutil.copytree(course.folder("release", "hw01"), course.folder("release", "later"))
    opens = 'format = 1\ntimezone = "UTC"\nassignments.later.opens = 2020-01-01 00:00:00'
    (course.root / "course.toml").write_text(opens, encoding="utf-8")
    assert "Requirement already satisfied" not in hand_out()
    assert (home / label / "homework/later/hw01.ipynb").is_file()
    assert [x.read_bytes() for x in path.parent.iterdir()] == [saved]


def test_a_kit_asks_for_no_package_of_the_instructors(course, tmp_path):
    write_kit(handout(course), tmp_path / "kit.zip")
    files = unpacked((tmp_path / "kit.zip").read_bytes())
    (metadata,) = (content.decode() for name, content in files if name.endswith("/METADATA"))
    asked = set(re.findall(r"Requires-Dist: ([\w-]+)", metadata))
    assert {"jupyterlab", "statsmodels"} <= asked
    assert not asked & {"nbgrader", "nh3", "tomlkit"}


def test_a_source_that_was_copied_into_the_release_is_refused(course, tmp_path):
    shutil.copy(course.folder("source", "hw01") / "hw01.ipynb", course.folder("release", "hw01"))
    with pytest.raises(CourseError, match="may give answers away"):
        write_kit(handout(course), tmp_path / "kit.zip")
    assert not (tmp_path / "kit.zip").exists()


def test_a_kit_replaces_no_other_file(course, tmp_path):
    download = tmp_path / "submissions.zip"
    zipfile.ZipFile(download, "w").close()
    with pytest.raises(CourseError, match="is not a kit"):
        write_kit(handout(course), download)
