import unicodedata
import zipfile
from pathlib import Path

import pytest

from lmcourse.classroom.collect import archive
from lmcourse.classroom.collect.collect import collect
from lmcourse.classroom.course import CourseError
from lmcourse.classroom.gradebook import read_receipts
from lmcourse.classroom.results.packing import pack_feedback
from lmcourse.classroom.results.standings import standings
from lmcourse.classroom.results.status import unknown_times
from lmcourse.classroom.settings import read_settings
from tests.classroom.making import download, enrolled, held, quiz, set_terms, write, zipped

WORKSHEET = """\
Identifier,Full name,Email address,Grade,Maximum Grade,Last modified (submission)
Participant 71,Ann Lee,al1@x.test,,10.00,"Thursday, October 2, 2025, 12:30 AM"
Participant 72,Ann Lee,al2@x.test,,10.00,"Wednesday, 1 October 2025, 9:00 PM"
"""


def take(course, files, **options):
    return collect(course, "hw01", download(files), **options)


def packed(course):
    pages = {student: [write("hw01.html", "page")] for student in course.students("hw01")}
    with zipfile.ZipFile(pack_feedback(course, "hw01", pages).path) as file:
        return file.namelist()


def days(course):
    set_terms(course, "due = 2025-10-01 23:59:00")
    return {x.student: x.lateness.days for x in standings(course, "hw01") if x.status != "missing"}


def test_canvas_with_every_file_accounted_for(course):
    enrolled(course)
    accented = unicodedata.normalize("NFD", "données.csv")
    inner = zipped({"w/hw01.ipynb": "two", f"w/{accented}": "1", "__MACOSX/w/._hw01.ipynb": ""})
    files = {
        "all/leeann_11_801_hw01-2.ipynb": "one",
        "all/leeann_11_802_timestamp.txt": "2020-01-01",
        "all/leeann_LATE_12_803_work.zip": zipped({"again.zip": inner}),
        "all/núñezzoë_13_804_hw01_2_3.pdf": "%PDF",
        "all/newcomer_14_text.html": "<p>",
        "all/Ann Lee.ipynb": "whose?",
        "__MACOSX/all/._leeann_11_801_hw01-2.ipynb": "",
    }
    got = take(course, files)
    assert held(course) == {
        "al1/hw01/hw01.ipynb": "one",
        "al1/hw01/timestamp (2).txt": "2020-01-01",
        "al2/hw01/again/w/hw01.ipynb": "two",
        "al2/hw01/again/w/données.csv": "1",
        "zn3/hw01/hw01_2_3.pdf": "%PDF",
        "canvas-14/hw01/text.html": "<p>",
    }
    assert got.files == {"collected": 5, "naming no student": 1, "ignored as system files": 1}
    assert (got.strays, list(got.strangers)) == (["all/Ann Lee.ipynb"], ["canvas-14"])
    assert "No notebook" in got.notes["zn3"][0]
    assert packed(course)[:2] == ["leeann_11_801_hw01.html", "leeann_LATE_12_803_hw01.html"]
    assert days(course) == {"al1": 0, "al2": None, "zn3": 0, "canvas-14": 0}
    ((student, advice),) = unknown_times(standings(course, "hw01"), read_settings(course), "hw01")
    assert student == "al2"
    assert "[assignments.hw01.handed_in]" in advice


def test_collecting_again_adds_what_is_new_and_loses_nothing(course):
    enrolled(course)
    first = {"leeann_11_801_hw01.ipynb": "first", "leeann_12_802_hw01.ipynb": "broken"}
    take(course, first)
    write(course.root / "submitted/al2/hw01/hw01.ipynb", "mended by hand")
    second = {"leeann_11_900_hw01-1.ipynb": "second", "leeann_12_802_hw01.ipynb": "broken"}
    assert take(course, second).changes == {"al1": "replaced", "al2": "unchanged"}
    assert take(course, first).changes == {"al1": "older", "al2": "unchanged"}
    assert list(map(held(course).get, sorted(held(course)))) == ["second", "mended by hand"]
    assert held(course, "superseded") == {"al1/hw01/1/hw01.ipynb": "first"}
    take(course, first, force=True)
    assert held(course)["al1/hw01/hw01.ipynb"] == "first"
    assert {"second", "mended by hand"} <= set(held(course, "superseded").values())


def test_anonymous_work_finds_its_author_by_the_id_of_the_upload(course):
    enrolled(course)
    take(course, {"anon_aB3dE_801_hw01.ipynb": "1", "LATE_anon_ab3de_802_hw01.ipynb": "2"})
    assert days(course) == {"anon-ab3de": 0, "anon-ab3de-2": None}
    named = take(course, {"leeann_12_801_hw01.ipynb": "1", "leeann_11_802_hw01.ipynb": "2"})
    assert set(named.changes.values()) == {"unchanged"}
    assert named.joined == {"anon-ab3de": "al2", "anon-ab3de-2": "al1"}
    assert held(course) == {"al2/hw01/hw01.ipynb": "1", "al1/hw01/hw01.ipynb": "2"}


def test_an_upload_that_two_students_share_never_moves_a_folder(course):
    enrolled(course)
    take(course, {"group_11_801_hw01.ipynb": "1"})
    assert take(course, {"group_12_801_hw01.ipynb": "1"}).changes == {"al2": "new"}


def test_work_collected_before_the_roster_stays_one_students(course):
    take(course, {"leeann_11_801_hw01.ipynb": "1"})
    enrolled(course)
    assert take(course, {"leeann_11_900_hw01.ipynb": "2"}).missing == ["al2", "zn3"]
    assert held(course) == {"al1/hw01/hw01.ipynb": "2"}


@pytest.mark.parametrize("joint", ["/", "_/", "_"])
def test_moodle_is_joined_on_its_worksheet(course, joint):
    files = {f"Ann Lee_{x}_assignsubmission_file{joint}hw01.ipynb": str(x) for x in [71, 72]}
    with pytest.raises(CourseError, match="--worksheet"):
        take(course, files)
    with pytest.raises(CourseError, match="has no row for"):
        take(course, files, worksheet=write("other.csv", WORKSHEET.replace(" 7", " 8")))
    worksheet = write("sheet.csv", WORKSHEET)
    take(course, files, worksheet=worksheet)
    assert held(course) == {"al1/hw01/hw01.ipynb": "71", "al2/hw01/hw01.ipynb": "72"}
    assert packed(course)[0] == "Ann Lee_71_assignsubmission_file_hw01.html"
    assert days(course) == {"al1": 1, "al2": 0}
    for _ in range(2):  # new work with an old worksheet
        take(course, dict.fromkeys(files, "71"), worksheet=worksheet)
        assert days(course) == {"al1": 1, "al2": None}


def test_blackboard_takes_the_latest_attempt_and_underscores_in_usernames(course):
    enrolled(course, "lee\na_lee\n")
    files = {
        "HW_1_a_lee_attempt_2025-10-03-08-00-00_hw01.ipynb": "new",
        "HW_1_a_lee_attempt_2025-10-01-20-30-10_hw01.ipynb": "old",
        "HW_1_lee_attempt_2025-10-01-23-59-40_my_1_2_hw.ipynb": "lee",
        "HW_1_lee_attempt_2025-10-01-23-59-40.txt": "note",
    }
    assert take(course, files).files == {"collected": 3, "set aside in superseded/": 1}
    take(course, files)
    assert held(course)["a_lee/hw01/hw01.ipynb"] == "new"
    assert held(course, "superseded") == {"a_lee/hw01/1/hw01.ipynb": "old"}
    assert days(course) == {"a_lee": 2, "lee": 0}
    with pytest.raises(CourseError, match="could be"):
        take(course, dict(list(files.items())[:1]))


def test_brightspace_ids_are_linked_by_the_instructor_and_never_by_name(course):
    enrolled(course, "Username,First Name,Last Name,End-of-Line Indicator\n#al1,Ann,Lee,#")
    files = {
        "41-9 - Ann Lee - Oct 2, 2025 1205 PM - hw01 - final.ipynb": "1",
        "42-9 - =Bo - Kim- 1 October 2025 830 PM/hw01.ipynb": "2",
        "42-9 - =Bo - Kim- 5 October 2025 830 PM/hw01.pdf": "an afterthought",
        "index.html": "",
    }
    got = take(course, files)
    assert (got.missing, got.strays) == (["al1"], [])
    links = got.links.read_text(encoding="utf-8-sig")
    assert links == "Brightspace ID,Name,Username\n41,Ann Lee,\n42,'=Bo - Kim,\n"
    enrolled(course, links.replace("Lee,", "Lee,al1"))
    assert [x.person.id for x in standings(course, "hw01")] == ["al1", "brightspace-42"]
    assert days(course) == {"al1": 1, "brightspace-42": 0}
    assert packed(course)[0] == "41-9 - Ann Lee - Oct 2, 2025 1205 PM - hw01.html"


def test_a_plain_folder_goes_by_login(course):
    enrolled(course)
    for name in ["AL1/hw01/hw01.ipynb", "al1/data_2025_10_01.csv", "al2_hw01.ipynb", "Zoë.ipynb"]:
        write(Path("in", name), "x")
    got = collect(course, "hw01", Path("in"))
    assert (got.lms, got.strays, got.missing) == ("plain", ["Zoë.ipynb"], ["zn3"])
    assert "al1/hw01/hw01.ipynb" in held(course)
    assert days(course) == {"al1": None, "al2": None}


def test_a_download_that_was_zipped_again_or_is_of_another_homework(course):
    write(course.root / "source/hw02/hw02.ipynb", quiz())
    with pytest.raises(CourseError, match="named for hw02"):
        take(course, {"leeann_11_801_hw02-1.ipynb": "1"})
    assert take(course, {"all.zip": zipped({"leeann_11_801_hw01.ipynb": "1"})}).lms == "Canvas"


def test_file_names_suit_windows_and_a_disk_that_ignores_case(course):
    names = ["hw01.ipynb", "HW01.ipynb", "aux.csv", "a?b. ", "d", "D/e", "x" * 300 + ".csv", "é"]
    inner = zipped(dict.fromkeys([*names[:-1], "QQ"], "")).replace(b"QQ", names[-1].encode())
    take(course, {"leeann_11_801_w.zip": inner})
    assert {x.removeprefix("canvas-11/hw01/") for x in held(course)} == {
        *["hw01.ipynb", "HW01 (2).ipynb", "_aux.csv", "a_b", "d", "D_/e", "x" * 80 + ".csv", "é"]
    }


def link():
    entry = zipfile.ZipInfo("leeann_12_802_hw01.ipynb")
    entry.external_attr = 0o120777 << 16
    return entry


@pytest.fixture
def small_limits(monkeypatch):
    monkeypatch.setattr(archive, "MAX_DOWNLOAD_MB", 3)
    monkeypatch.setattr(archive, "MAX_ATTEMPT_MB", 1)
    monkeypatch.setattr(archive, "MAX_STUDENT_MB", 2)


def nearly_too_large():
    return zipped({"hw01.ipynb": bytes(900_000)})


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ({"../out": ""}, "leads outside"),
        ({"a\\..\\..\\out": ""}, "leads outside"),
        ({"/out": ""}, "leads outside"),
        ({"C:/out": ""}, "leads outside"),
        ({"_" * 60_000: ""}, "more than 1,000 characters"),
        ({link(): "../source"}, "holds a link"),
        ({f"x_2{x}_90{x}_data": bytes(900_000) for x in range(4)}, "over the limit of 3 MB"),
        ({f"x_2{x}_90{x}_w.zip": nearly_too_large() for x in range(4)}, "over the limit of 3 MB"),
    ],
)
def test_a_bad_download_is_refused_with_nothing_written(course, small_limits, bad, cause):
    with pytest.raises(CourseError, match=cause):
        take(course, {"leeann_11_801_hw01.ipynb": "1"} | bad)
    assert not [*course.root.glob("submitted"), *course.scratch.glob("staging/*")]
    assert read_receipts(course, "hw01") == {}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("w.zip", nearly_too_large()),
        ("hw01.ipynb", bytes(900_000)),
        ("w.zip", zipped({"inner.zip": nearly_too_large()})),
    ],
    ids=["zipped", "plain", "zipped twice"],
)
def test_one_student_who_sent_too_much_is_refused_by_name(course, small_limits, name, content):
    enrolled(course, "al1\nal2\n")
    take(course, {"HW_al2_attempt_2025-09-30-20-30-00_hw01.ipynb": "early"})
    files = {f"HW_al2_attempt_2025-10-01-20-30-{x:02}_{name}": content for x in range(21)}
    got = take(course, files | {"HW_al1_attempt_2025-10-01-20-30-00_hw01.ipynb": "1"})
    assert got.notes["al2"][0].startswith("Nothing was unpacked: what they handed in is over")
    assert got.files == {"collected": 1, "too large": 21}
    assert held(course) == {"al1/hw01/hw01.ipynb": "1"}  # so their early work is not final
    assert held(course, "superseded") == {"al2/hw01/1/hw01.ipynb": "early"}


def test_a_download_that_is_cut_short_or_holds_a_link_is_refused(course):
    with pytest.raises(CourseError, match="cut short"):
        collect(course, "hw01", write("cut.zip", zipped({"a": "b"})[:-9]))
    write("in/leeann_11_801_hw01.ipynb", "1").with_name("link").symlink_to(course.root)
    with pytest.raises(CourseError, match="holds a link"):
        collect(course, "hw01", Path("in"))


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (zipped({"../hw01.ipynb": ""}), "leads outside"),
        (zipped({f"{x}.zip": nearly_too_large() for x in range(9)}), "over the limit of 1 MB"),
        (zipped({"a.zip": zipped({"b.zip": zipped({"c.zip": zipped({"d": ""})})})}), "3 deep"),
        (b"not a zip", "not a zip"),
    ],
    ids=range(4),
)
def test_one_students_bad_zip_is_kept_unopened(course, small_limits, bad, cause):
    got = take(course, {"leeann_11_801_hw01.ipynb": "1", "leeann_12_802_w.zip": bad})
    assert cause in got.notes["canvas-12"][0]
    assert set(held(course)) == {"canvas-11/hw01/hw01.ipynb", "canvas-12/hw01/w.zip"}
