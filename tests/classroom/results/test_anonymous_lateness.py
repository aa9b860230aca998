"""Work that is nameless, or mislaid, gets no second set of slip days, and loses no extension."""

import shutil

import pytest
from nbgrader.converters import GenerateAssignment

from lmcourse.classroom.collect.collect import collect
from lmcourse.classroom.grade.autograde import grade
from lmcourse.classroom.results.standings import standings
from tests.classroom.making import command, download, enrolled, held, quiz, set_terms, write
from tests.classroom.results.moodle_files import (
    COURSE,
    DUE,
    LATE,
    MODIFIED,
    each_alone,
    moodles_zip,
    work,
    worksheet,
)
from tests.grading.running import needs_sandbox

pytestmark = [needs_sandbox, pytest.mark.xdist_group("warm"), pytest.mark.usefixtures("warm")]


@pytest.fixture
def course(course):
    write(course.root / "source/hw02/hw01.ipynb", quiz())
    course.convert(GenerateAssignment, assignment_id="hw02")
    set_terms(course, f"{DUE}[assignments.hw02]\n{DUE}", "percent_per_day = 10\nslip_days = 3")
    return course


def on_hw02(course):
    grade(course, "hw02")
    everyone = standings(course, "hw02")
    return [x.status if x.score is None else x.score for x in everyone if x.status != "missing"]


@pytest.mark.parametrize("hidden", [["hw01"], ["hw02"], ["hw01", "hw02"]])
@pytest.mark.parametrize("was_late", [False, True])
def test_moodles_anonymous_work(course, hidden, was_late):
    enrolled(course, COURSE)
    for is_revealed in [False, True]:
        for name, tens in [("hw01", 2), ("hw02", 3)]:  # Moodle numbers each one afresh
            is_anonymous = name in hidden and not is_revealed
            is_late = was_late or name == "hw02"
            sheet = worksheet(is_anonymous, ana={MODIFIED: LATE} if is_late else {})
            text = sheet.read_text(encoding="utf-8")
            write(sheet, text.replace("Participant 2", f"Participant {tens}"))
            folders = each_alone(course, "Participant" if is_anonymous else None)
            folders = {x.replace("_2", f"_{tens}"): y for x, y in folders.items()}
            collect(course, name, moodles_zip(folders), sheet)
        ana = (0.5 if is_revealed else "time unknown") if was_late else 2
        assert on_hw02(course) == [ana, 2, 2, 2]
        if was_late and not is_revealed:
            assert "Reveal any anonymous names" in command(course, "status", "hw02")
            assert "`dropped`" not in command(course, "term")


@pytest.mark.parametrize("lost", ["submitted/ana/hw01", "logbook/hw01.jsonl"])
def test_slip_days_wait_for_earlier_work_that_is_in_doubt(course, lost):
    def hand_in(name):
        collect(course, name, moodles_zip(each_alone(course)), worksheet(ana={MODIFIED: LATE}))

    enrolled(course, COURSE)
    hand_in("hw01")
    hand_in("hw02")
    shutil.move(course.root / lost, "lost")
    assert on_hw02(course) == ["time unknown", 2, 2, 2]
    hand_in("hw01")
    assert on_hw02(course) == [0.5, 2, 2, 2]


def test_an_extension_that_was_given_by_name_is_not_lost(course):
    enrolled(course, COURSE)
    set_terms(course, f"[assignments.hw02]\n{DUE}extensions.ana = 2025-10-05 00:00:00")
    for is_anonymous, ana in [(True, "time unknown"), (False, 2)]:
        folders = each_alone(course, "Participant" if is_anonymous else None)
        collect(course, "hw02", moodles_zip(folders), worksheet(is_anonymous, ana={MODIFIED: LATE}))
        assert on_hw02(course) == [ana, 2, 2, 2]


def test_brightspace_work_that_is_not_linked_yet(course):
    enrolled(course, "Username,End-of-Line Indicator\n#al1,#\n")
    write(course.folder("submitted", "hw01", "al1") / "hw01.ipynb", work(course))
    write(course.folder("submitted", "hw01", "al1") / "timestamp.txt", "2025-10-04 19:00:00 UTC")
    grade(course, "hw01")
    late = {"41-9 - Ann Lee - Oct 4, 2025 300 PM - hw01.ipynb": work(course)}
    collect(course, "hw02", download(late))
    assert on_hw02(course) == ["time unknown"]
    command(course, "feedback", "hw02")
    assert "how many slip days you have left" in "".join(held(course, "feedback").values())
    enrolled(course, "Brightspace ID,Username\n41,al1")
    assert on_hw02(course) == [0.5]
