"""`lmcourse collect`: an LMS's download into submitted/. Work that is replaced is kept.

Everything is unpacked in a staging folder first, so a download that is refused changes nothing.
"""

import contextlib
from dataclasses import replace
from datetime import datetime, tzinfo
from pathlib import Path

from lmcourse.classroom.collect import archive, grouping, worksheet_age
from lmcourse.classroom.collect.dating import dated
from lmcourse.classroom.collect.download import Download, notebook_names, sort_out, unpack_all
from lmcourse.classroom.collect.intake import Collection, Intake
from lmcourse.classroom.course import Course, CourseError
from lmcourse.classroom.gradebook import course_lock, open_gradebook, read_receipts, read_roster
from lmcourse.classroom.gradebook.staging import staging
from lmcourse.classroom.joining import join_work
from lmcourse.classroom.lms import moodle
from lmcourse.classroom.lms.sheet import Sheet, read_sheet
from lmcourse.classroom.lms.worksheet import about_times, read_rows, saved_at
from lmcourse.classroom.roster import merge
from lmcourse.classroom.settings import read_settings


def collect(
    course: Course,
    assignment: str,
    path: Path,
    worksheet: Path | None = None,
    force: bool = False,
    downloaded: datetime | None = None,
) -> Collection:
    """File each student's latest attempt; with `force`, even one older than what is there."""
    released = course.notebooks("release", assignment)
    if course.root.is_relative_to(path.resolve()):
        raise CourseError(f"{path} holds the course itself. Give the download's own zip or folder.")
    with course_lock(course), contextlib.ExitStack() as stack:
        folder = stack.enter_context(staging(course))
        join_work(course)
        roster, settings, rows = read_roster(course), read_settings(course), []
        try:
            download = sort_out(stack.enter_context(archive.opened(path)), roster, assignment)
            if not force:
                _check_assignment(course, assignment, download)
            if worksheet or download.lms == moodle.LMS.name:
                sheet, saved = _worksheet(download, worksheet, settings.zone)
                rows = read_rows(sheet, settings.overrides_after(assignment))
                roster = merge(course, roster, sheet)[0]
                download = grouping.by_worksheet(download, rows, sheet.name)
                download = replace(download, sheet_saved=saved)
                download = dated(download, path, rows, course, settings, downloaded)
                worksheet_age.check_file(download)
                age = worksheet_age.check_rows(download, rows, roster, settings, assignment)
                download = replace(download, sheet_age=about_times(sheet) or age)
            groups = settings.terms(assignment).groups
            receipts, present = read_receipts(course, assignment), course.students(assignment)
            filed = {student: receipts[student] for student in present if student in receipts}
            download = grouping.by_groups(download, groups, roster, filed)
            intake = Intake(course, assignment, roster, download, folder, force)
            for attempts, works in unpack_all(download, released):
                intake.stage(attempts, works)
        except archive.Refused as error:
            raise CourseError(
                f"{path.name} {error}. Nothing was collected. Download it again from the LMS, "
                "in parts if it is that large."
            ) from error
        if worksheet:
            with open_gradebook(course, writing=True) as gradebook:
                gradebook.save_roster(roster)
        return intake.commit(rows)


def _check_assignment(course: Course, assignment: str, download: Download) -> None:
    names = notebook_names(download)
    counts = {
        other: max(names[path.name] for path in course.folder("source", other).glob("*.ipynb"))
        for other in course.assignments()
    }
    likely = max(counts, key=lambda other: counts[other])
    if counts[likely] > max(counts[assignment], len(download.attempts) / 2):
        raise CourseError(
            f"Most of these notebooks are named for {likely}, not {assignment}. Nothing was "
            f"collected. If they are {assignment} after all, add --force."
        )


def _worksheet(download: Download, path: Path | None, zone: tzinfo) -> tuple[Sheet, datetime]:
    if download.lms != moodle.LMS.name:
        raise CourseError("--worksheet is for Moodle, and this download is not from there.")
    if path is None or (sheet := read_sheet(path)).lms is not moodle.LMS:
        raise CourseError(
            "Only the grading worksheet says whose each of Moodle's folders is. In the assignment, "
            "choose 'Download grading worksheet', and add `--worksheet FILE.csv`."
        )
    is_bare = sheet.index("status", "last modified (submission)") is None
    if is_bare and sheet.index("last modified (grade)") is not None:
        raise CourseError(
            f"{sheet.name} does not say when the work came, so it may be a file that `export` "
            "wrote. Nothing was collected. Give the worksheet as Moodle sent it."
        )
    return sheet, saved_at(path, zone)
