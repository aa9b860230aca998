"""Laying out a course's site. All of it comes from the handout, so it holds no solution."""

from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from lmcourse.classroom.course import STEPS, Course, CourseError
from lmcourse.classroom.release.colab import colab_files
from lmcourse.classroom.release.handout import Handout
from lmcourse.classroom.release.kit import kit_bytes
from lmcourse.classroom.settings import read_settings
from lmcourse.classroom.site.schedule import CALENDAR_FILE, calendar_file, has_dates, schedule
from lmcourse.classroom.site.syllabus import syllabus
from lmcourse.classroom.teaching.lectures import FOLDER
from lmcourse.classroom.teaching.links import as_text, link_to
from lmcourse.files import write_whole

_KIT = "kit.zip"


@dataclass(frozen=True)
class Site:
    title: str
    parts: dict[str, list[str]]  # the side bar's captions, each with its pages
    downloads: dict[str, bytes]


def check_place(course: Course, folder: Path) -> None:
    """The folder is to be published whole, and what is in these goes out or is private."""
    folder = folder.resolve()
    taken = [getattr(course.layout, f"{step}_directory") for step in STEPS]
    taken += [FOLDER, "exams", "superseded", "packets", "statements", "backups", "logbook"]
    if course.root.is_relative_to(folder) or any(
        folder.is_relative_to(course.root / x) for x in taken
    ):
        raise CourseError("The site needs a folder of its own, as in `lmcourse book site`.")


def lay_out(course: Course, handout: Handout, folder: Path) -> Site:
    """Write the pages' sources into an empty folder."""
    settings = read_settings(course)
    homework = {f"homework/{name}": content for name, content in handout.homework.items()}
    sheets = [name for name in homework if name.endswith(".ipynb")]
    first_pages = {name.split("/")[1]: quote(name) for name in reversed(sheets)}
    colab = {f"colab/{name}": content for name, content in colab_files(handout).items()}
    pages = {
        "index.md": _front_page(settings.title, handout),
        "syllabus.md": syllabus(course, settings, list(map(link_to, handout.lectures[1:]))),
        "schedule.md": schedule(settings, handout, first_pages),
        "downloads.md": _downloads_page(list(colab)),
    }
    files = handout.notebooks | homework | {name: text.encode() for name, text in pages.items()}
    for name, content in files.items():
        write_whole(folder / name, content)

    lectures = [lecture.path.name for lecture in handout.lectures]
    others = [x for x in handout.notebooks if x.endswith(".ipynb") and x not in lectures]
    refreshers = [name for name in others if name.startswith("refresher-")]
    parts = {
        "This course": ["syllabus.md", "schedule.md", "downloads.md"],
        "Lectures": lectures,
        "Homework": sheets,
        "Refreshers": refreshers,
        "Reference": [x for x in others if x not in [*refreshers, "drills.ipynb"]],
    }
    downloads = {_KIT: kit_bytes(handout), **colab}
    if has_dates(settings):
        downloads[CALENDAR_FILE] = calendar_file(settings, handout)
    return Site(settings.title, {x: listed for x, listed in parts.items() if listed}, downloads)


def _front_page(title: str, handout: Handout) -> str:
    return f"""# {as_text(title)}

Read the [syllabus](syllabus.md) first. The [schedule](schedule.md) gives each week's lecture, and
when each assignment opens and is due.

You can read the lectures here, move their widgets and answer their quizzes, on a phone too.
Begin with {link_to(handout.lectures[0])}. To run the code and to do the homework,
[get the notebooks](downloads.md).
"""


def _downloads_page(colab: list[str]) -> str:
    names = (name for name in colab if name.endswith(".ipynb"))
    links = "\n".join(f"- [{as_text(Path(name).name)}]({quote(name)})" for name in names)
    wheel = next(name for name in colab if name.endswith(".whl"))
    return f"""# Get the notebooks

## On your own computer

[Download the kit]({_KIT}), unpack it, and follow its README.txt. It holds the lectures and all the
homework that is open. When more homework opens, download the kit again: your work is kept.

## In Google Colab

With nothing to install, download a notebook from this list. In Colab, choose **File ▸ Upload
notebook**, and run its first cell. If that cell asks for a file, download
[{as_text(Path(wheel).name)}]({quote(wheel)}) and choose it.

{links}
"""
