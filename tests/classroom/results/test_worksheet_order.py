"""An old worksheet that was never used may turn up after a newer one."""

import pytest

from lmcourse.classroom.collect.collect import collect
from tests.classroom.making import set_terms
from tests.classroom.results.moodle_files import (
    DUE,
    EXTENDED,
    LATE,
    MODIFIED,
    all_but_di,
    imported,
    moodle,
    moodles_zip,
    no_work,
    results,
    saved_at,
    worksheet,
)
from tests.grading.running import needs_sandbox

pytestmark = needs_sandbox
HELD = "date disputed"


def sheet(at, status=None, is_copy=False):
    """Ana's work is three days late. A copy has today's date."""
    ana = {MODIFIED: LATE} | ({"Status": status} if status else {})
    path = worksheet(ana=ana, di=no_work(at))
    return path if is_copy else saved_at(at, path)


def download(course, at, path):
    moodle(course, all_but_di(course), path, made=at, saved=at)
    return results(course)["ana"]


def exported(course, path):
    imported(course, path, "Grade", "Grade")
    return results(course)["ana"]


@pytest.fixture
def course(course):
    set_terms(course, DUE)
    assert download(course, "2025-10-10 09:00", sheet("2025-10-10 09:00:30")) == 0.5
    return course


@pytest.mark.parametrize("is_copy", [False, True])
def test_a_download_from_before_an_extension_does_not_cancel_it(course, is_copy):
    assert exported(course, sheet("2025-10-13 09:00", EXTENDED)) == 2
    assert download(course, "2025-10-11 09:00", sheet("2025-10-11 09:00", None, is_copy)) == HELD


def test_a_download_from_before_a_draft_does_not_release_it(course):
    assert exported(course, sheet("2025-10-13 09:00", "Draft (not submitted) -  - ")) == "draft"
    assert download(course, "2025-10-11 09:00", sheet("2025-10-11 09:00")) == "draft"
    assert download(course, "2025-10-14 09:00", sheet("2025-10-14 09:00")) == 0.5


@pytest.mark.parametrize("old, new, score", [(None, EXTENDED, 2), (EXTENDED, None, 0.5)])
def test_a_new_zip_does_not_vouch_for_a_worksheet_that_was_replaced(course, old, new, score):
    assert download(course, "2025-10-11 09:00", sheet("2025-10-11 09:00:30", new)) == score
    path = moodles_zip(all_but_di(course), "2025-10-11 09:01", "2025-10-11 09:01")
    collect(course, "hw01", path, sheet("2025-10-11 08:59:50", old))
    assert results(course)["ana"] == HELD
    assert download(course, "2025-10-11 09:02", sheet("2025-10-11 09:02:10", new)) == score


@pytest.mark.parametrize("at, is_copy", [("2025-10-10 08:59", False), ("2025-10-09 09:00", True)])
def test_an_older_worksheet_does_not_bring_back_an_extension(course, at, is_copy):
    assert exported(course, sheet(at, EXTENDED, is_copy)) == HELD


def test_a_file_from_a_fast_clock_does_not_hold_later_worksheets_back(course):
    exported(course, saved_at("2100-01-01", sheet("2025-10-11 09:00")))
    assert exported(course, saved_at("2099-01-01", sheet("2025-10-12 09:00", EXTENDED))) == 2
