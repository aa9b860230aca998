"""Packets, and merging what they save. tests/browser has the page itself."""

import dataclasses
import json
import sqlite3
from contextlib import closing
from itertools import pairwise

import pytest

from lmcourse.classroom.gradebook import open_gradebook
from lmcourse.classroom.mark.marking import Given, Marking, save_mark
from lmcourse.classroom.mark.names import Names
from lmcourse.classroom.mark.packets import _cuts, marks_file, write_packets
from lmcourse.classroom.people import Person
from lmcourse.classroom.results.standings import standings
from tests.classroom.making import command, filed, write
from tests.classroom.marked_course import RUBRIC, in_gradebook, set_rubric
from tests.grading.running import needs_sandbox

pytestmark = pytest.mark.xdist_group("warm")

GOOD = Given(2, "Good.", [0])


def saved(course, marker="ana", given=GOOD):
    """The file of one marker, who has marked every answer to "why" alike."""
    (packet,) = write_packets(course, "quiz", [marker])
    return marks_file(packet, lambda answer: given if answer.pile.name == "why" else None)


def edited(path, name="edited.json", **changes):
    content = json.loads(path.read_bytes())
    for entry in content["marks"].values():
        entry |= {"time": entry["time"] + 1} | changes
    return write(path.with_name(name), json.dumps(content))


def merge(course, *arguments, status=0):
    return command(course, "mark", "quiz", "--merge", *map(str, arguments), status=status)


def marks(course):
    return [x.marks["quiz/why"] for x in standings(course, "quiz")]


def dump(course):
    with closing(sqlite3.connect(course.root / "gradebook.db")) as connection:
        return list(connection.iterdump())


def test_each_waiting_answer_is_in_one_packet_and_comes_back_with_its_marker(course):
    told = command(course, "mark", "quiz", "--pack", "ana, ben")
    assert "3 answers to “2. A slope (b)”. packets" in told
    packets = write_packets(course, "quiz", ["ana", "ben"])
    assert [{x.pile.name for x in packet.answers} for packet in packets] == [{"why"}, {"task"}]
    files = [marks_file(packet, lambda answer: Given(2, "Fine.")) for packet in packets]
    assert "from ben: 3 merged. Next: run `lmcourse feedback quiz`" in merge(course, *files)
    assert [x.score for x in standings(course, "quiz")] == [8, 4, 6]
    given = filed(course, "quiz", "bo2").marks
    assert [given[f"quiz/{x}"].note.marker for x in ["why", "task"]] == ["ana", "ben"]
    assert in_gradebook(course, "bo2", "why") == (2, "Fine.")
    assert "nothing to mark" in command(course, "mark", "quiz", "--pack", "ana", status=1)
    test = next(x.mark for x in Marking(course, "quiz").answers_of("bo2") if x.pile.is_test)
    with open_gradebook(course, writing=True) as gradebook:
        gradebook.save_mark(dataclasses.replace(test, is_doubted=True, is_flagged=True))
    assert "Only doubts about tests" in command(course, "mark", "quiz", "--pack", "ana", status=1)


@pytest.mark.parametrize("sizes", [[1], [0, 3, 0], [120] * 7, [1, 50, 2, 2], [117, 120]])
@pytest.mark.parametrize("markers", [1, 2, 3, 7, 20])
def test_shares_leave_nothing_out_and_are_near_even(sizes, markers):
    cuts = _cuts(sizes, markers)
    shares = [end - start for start, end in pairwise(cuts)]
    assert (cuts[0], cuts[-1], len(shares)) == (0, sum(sizes), markers)
    assert 0 <= min(shares) <= max(shares) <= 1.3 * sum(sizes) / markers + 1


@pytest.mark.parametrize("names", ["", "ana,,ben", "ana,Ana", "../ana", "a b"])
def test_a_markers_name_must_be_plain_and_their_own(course, names):
    assert "a different name" in command(course, "mark", "quiz", "--pack", names, status=1)


@needs_sandbox
def test_a_packet_names_nobody(course, resubmit):
    save_mark(course, "quiz", "bo2", "why", 1, "Ben, see me.")
    folder = course.folder("submitted", "quiz", "bo2")
    write(folder / "oseiben_12_notes.txt", "By Ben Osei, 700502.")
    with (folder / "oseiben_12_scan.pdf").open("wb") as file:
        file.truncate(26 * 10**6)
    code = 'this_student = Student(login="bo2", course=7)\nprint(this_student, "/home/bo2_old")'
    resubmit("bo2", why="Osei here. I asked Carmen Díaz and ada_king (700501).", style=code)
    (packet,) = write_packets(course, "quiz", ["ana"])
    text = packet.path.read_text(encoding="utf-8")
    assert "[name] here. I asked [name] and [name] ([name])." in text
    assert "Leave this answer to the instructor" in text
    for name in ["aking", "bo2", "cdiaz", "osei", "ben,", "carmen", "díaz", "70050", "Stats 101"]:
        assert name.lower() not in text.lower()
    tickets = [x.mark.ticket for x in packet.answers if x.pile.name == "why"]
    assert tickets == sorted(tickets)  # nbgrader's random ids
    merge(course, marks_file(packet, lambda answer: Given(1, "[name], see me.")))
    assert in_gradebook(course, "bo2", "why") == (1, "Ben, see me.")


def test_hiding_names_leaves_ordinary_words_alone():
    will, other = Person("mean", "Will", "Long"), Person("slope", "Al", "Bo")
    hide = Names([will, other], "Find the mean.").hider([will], ["x1", "2024"])
    text = "The mean slope will be long, and x1 is 2024."
    assert hide(f"{text} Will") == f"{text} [name]"


def test_a_name_is_hidden_however_its_accents_and_apostrophes_are_typed():
    erin, carla = Person("e1", "Érin", "O'Brien"), Person("c2", "Carla", "Díaz")
    hide = Names([erin, carla]).hider([erin, carla])
    text = "σ̂ by Erin O’Brien; O’Brien, Carla Diaz (DÍAZ), Di\u0301az. Café"
    assert hide(text) == "σ̂ by [name]; [name], [name] ([name]), [name]. Café"


def test_a_comment_with_no_mark_is_for_the_instructor_and_never_for_the_student(course):
    file = saved(course, given=Given(None, "Is this copied?"))
    assert "3 left to you" in (told := merge(course, file))
    assert "ana left this to you: “Is this copied?”" in told
    assert "3 merged before" in merge(course, file)
    assert not in_gradebook(course, "bo2", "why")[1]
    assert "Is this copied?" in filed(course, "quiz", "bo2").marks["quiz/why"].note.history[0]
    (packet,) = write_packets(course, "quiz", ["ben"])
    assert "Is this copied?" not in packet.path.read_text(encoding="utf-8")


def test_a_conflict_is_told_in_the_rubrics_present_values(course):
    file = saved(course)
    set_rubric(course, RUBRIC[0].replace("2 points", "1.5 points"), *RUBRIC[1:])
    save_mark(course, "quiz", "bo2", "why", 3)
    assert "ana gives 1.5 (“Good.”)" in merge(course, file, status=1)


def test_merging_twice_changes_nothing_even_after_a_regrade(course):
    file = saved(course)
    assert "3 merged before" in merge(course, file, file)
    save_mark(course, "quiz", "bo2", "why", 3)
    before = dump(course)
    assert "3 merged before" in merge(course, file, "--force")
    assert dump(course) == before


def test_a_markers_later_file_replaces_their_marks_and_an_earlier_one_does_not(course):
    first = saved(course)
    second, third = edited(first, mark=1, ticks=[1]), edited(edited(first, "2"), "3", mark=0.5)
    merge(course, first)
    save_mark(course, "quiz", "bo2", "why", 3)
    told = merge(course, third, second, status=1)
    assert "aking, “2. A slope (b)”: ana gives 0.5 (“Good.”), in place of ana's 2" in told
    assert marks(course) == [0.5, 3, 0.5]


def test_a_conflict_is_listed_and_kept_out_unless_it_is_forced(course):
    anas, bens = saved(course), saved(course, "ben", Given(1, "", [1]))
    told = merge(course, anas, bens, status=1)
    assert "bo2, “2. A slope (b)”: ben gives 1, but ana's 2 (“Good.”) is kept." in told
    assert marks(course) == [2, 2, 2]
    assert "3 replaced" in merge(course, bens, "--force")
    assert marks(course) == [1, 1, 1]
    history = filed(course, "quiz", "bo2").marks["quiz/why"].note.history
    assert "ben changed ana's mark from 2 to 1" in history[0]


def test_two_markers_who_agree_are_in_no_conflict(course):
    assert "3 there already" in merge(course, saved(course), saved(course, "ben"))


@needs_sandbox
def test_a_mark_for_an_answer_that_changed_is_left_out_even_by_force(course, resubmit):
    file = saved(course)
    resubmit("bo2", why="Rewritten.")
    resubmit("cdiaz", x_answer="x = 6 * 7")
    told = merge(course, file, "--force", status=1)
    assert "bo2, “2. A slope (b)”: ana gives 2 (“Good.”), but the answer or its points" in told
    assert marks(course) == [2, None, 2]


def test_ticks_follow_a_rubric_that_changed_while_the_packet_was_out(course):
    file = saved(course)
    set_rubric(course, RUBRIC[1], RUBRIC[0].replace("2 points", "1.5 points"), "(1 point) New.")
    assert "--accept-rubric" in merge(course, file)
    assert marks(course) == [None] * 3
    command(course, "mark", "quiz", "--accept-rubric")
    assert marks(course) == [1.5] * 3


@pytest.mark.parametrize(
    "change",
    [
        {"mark": 3.5},
        {"mark": -1},
        {"mark": float("nan")},
        {"mark": 10**400},
        {"mark": "2"},
        {"mark": True},
        {"ticks": [3]},
        {"ticks": [-1]},
        {"ticks": [0.0]},
        {"comment": None},
        {"time": "now"},
    ],
    ids=lambda change: str(change)[:20],
)
def test_one_unsound_file_stops_the_whole_merge(course, change):
    good, bad = saved(course), edited(saved(course, "ben"), **change)
    before = dump(course)
    assert "Nothing was merged" in merge(course, good, bad, status=1)
    assert dump(course) == before


def test_a_wrong_file_is_named(course):
    file = saved(course)
    text = file.read_text(encoding="utf-8")
    for content, told in [
        (text[:-20], "is not a file of marks"),
        ("[" * 10**5, "is not a file of marks"),
        (b"\xff\x00\xfe", "is not a file of marks"),
        (file.with_name("quiz-ana.html").read_bytes(), "press “Save the marks”"),
        (text.replace('"quiz"', '"hw02"'), "has marks for 'hw02'"),
        (text.replace('"lmcourse_marks": 1', '"lmcourse_marks": 2'), "a later lmcourse"),
        (text.replace('": {"version', 'x": {"version'), "no answer of this course"),
    ]:
        assert told in merge(course, write(file, content), status=1)
    assert "Check that path" in merge(course, "nowhere.json", status=1)
    assert marks(course) == [None] * 3


@pytest.mark.parametrize(
    "options", [["--merge"], ["--force"], ["--pack", "a", "b"], ["--pack", "a", "--student", "bo2"]]
)
def test_options_that_do_not_go_together_are_refused(course, options):
    command(course, "mark", "quiz", *options, status=2)
    assert not (course.root / "packets").exists()
