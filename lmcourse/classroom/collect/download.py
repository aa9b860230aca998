"""Sorts the files of a download into students' attempts, and unpacks one."""

import dataclasses
import io
import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime

from lmcourse.classroom.collect import archive
from lmcourse.classroom.collect.archive import Allowance, Member, Refused
from lmcourse.classroom.collect.filenames import FileNames
from lmcourse.classroom.course import CourseError
from lmcourse.classroom.lms import SYSTEMS, canvas, plain
from lmcourse.classroom.lms.shapes import Upload
from lmcourse.classroom.people import Roster

_COPY = re.compile(r"(?:-\d+| \(\d+\))+(?=\.ipynb$)")  # hw01-1.ipynb, hw01 (2).ipynb

Attempt = list[tuple[Member, Upload]]


@dataclass(frozen=True)
class Download:
    lms: str
    attempts: dict[str, list[Attempt]]  # by the student's key, the latest last
    litter: list[str]  # what an operating system or the LMS added
    strays: list[str]  # files that name no student
    # These say how old Moodle's zip is. A `Receipt` describes and keeps the first four.
    zipped: str = ""
    downloaded: str = ""
    clock_offset: float | None = None
    is_real: bool = False
    sent: datetime | None = None  # the latest that it can have been downloaded, if it is real
    is_told: bool = False  # the instructor said when it was downloaded
    dating: str = ""  # what they should know of how it was dated
    sheet_saved: datetime = datetime(1970, 1, 1, tzinfo=UTC)  # when its worksheet was
    sheet_age: str = ""  # what they should know of how old that worksheet is


@dataclass
class Work:
    """One attempt, ready to be written."""

    files: dict[str, bytes] = field(default_factory=dict)
    left_out: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def has_notebook(self) -> bool:
        return any(".ipynb" in name.lower() for name in self.files)


def sort_out(items: list[Member], roster: Roster, assignment: str) -> Download:
    """Recognise the LMS from the names, and group the files."""
    real = [item for item in items if not item.is_litter]
    litter = [item.path for item in items if item.is_litter]
    paths = [item.path for item in real]
    readings = {lms.name: lms.uploads(paths, roster, assignment) for lms in SYSTEMS}
    # Canvas's pattern is the loosest: `ab123/data_2026_10_01.csv` fits it.
    order = sorted(readings, key=lambda name: (name == canvas.LMS.name) + 2 * (name == "plain"))
    lms = max(order, key=lambda name: len(readings[name]))
    is_by_chance = lms != plain.LMS.name and 2 * len(readings[lms]) < len(paths)
    uploads = {} if is_by_chance else readings[lms]
    if not uploads and len(real) == 1 and real[0].is_zip and len(litter) < len(items):
        allowance = Allowance(archive.MAX_DOWNLOAD_MB, archive.MAX_DOWNLOAD_FILES)
        allowance.spend(real[0].size, 1)
        inner = archive.zip_items(io.BytesIO(real[0].read()), allowance)
        if not all(item.is_zip for item in inner):  # the download itself, zipped again
            return sort_out(inner + [x for x in items if x.is_litter], roster, assignment)
    if not uploads:
        example = f"such as {paths[0]!r:.80}" if paths else "as there are no files"
        raise CourseError(
            f"No student's id is in the download's names, {example}. Give it as it came from the "
            "LMS. Without an LMS, run `lmcourse roster FILE`, and name each student's file or "
            "folder by their login."
        )

    grouped: dict[str, dict[str, Attempt]] = defaultdict(lambda: defaultdict(list))
    for item in real:
        if upload := uploads.get(item.path):
            grouped[upload.key][upload.attempt].append((item, upload))
    attempts = {own: _in_order(list(found.values())) for own, found in grouped.items()}
    strays = [path for path in paths if path not in uploads]
    index = [path for path in strays if lms != plain.LMS.name and path.endswith("index.html")]
    return Download(lms, attempts, litter + index, [x for x in strays if x not in index])


def _in_order(attempts: list[Attempt]) -> list[Attempt]:
    if len(attempts) > 1 and (odd := [x[0][0].path for x in attempts if not x[0][1].time]):
        raise CourseError(
            f"The date in {odd[0]!r} cannot be read, so neither can which attempt is the latest. "
            "Download again with the LMS set to English."
        )
    return sorted(attempts, key=lambda attempt: attempt[0][1].time)


def notebook_names(download: Download) -> Counter[str]:
    """How many students handed in a file of each name."""
    latest = [attempts[-1] for attempts in download.attempts.values()]
    return Counter(x for files in latest for x in {_COPY.sub("", up.file) for _, up in files})


def unpack_all(
    download: Download, released: Container[str]
) -> Iterator[tuple[list[Attempt], list[Work]]]:
    """Each student's attempts, unpacked. One who sent too much is refused, and nobody else is."""
    whole = Allowance(archive.MAX_DOWNLOAD_MB, archive.MAX_DOWNLOAD_FILES)
    sizes = {own: _size(attempts) for own, attempts in download.attempts.items()}
    most = archive.MAX_STUDENT_MB * archive.MEGABYTE
    whole.spend(sum(size for size in sizes.values() if size <= most), 0)  # before any is unpacked
    for own, attempts in download.attempts.items():
        allowance = Allowance(archive.MAX_STUDENT_MB, archive.MAX_DOWNLOAD_FILES)
        try:
            dataclasses.replace(allowance).spend(sizes[own], 0)
            works = [unpack(attempt, released, allowance) for attempt in attempts]
        except Refused as error:
            note = f"Nothing was unpacked: what they handed in {error}."
            paths = [item.path for attempt in attempts for item, _ in attempt]
            yield attempts[-1:], [Work(left_out=paths, notes=[note])]
            continue
        files = [content for work in works for content in work.files.values()]
        whole.spend(max(0, sum(map(len, files)) - sizes[own]), len(files))  # zips within zips
        yield attempts, works


def _size(attempts: list[Attempt]) -> int:
    """What unpacking them would take. It stops counting once that is too much."""
    total = 0
    for attempt in attempts:
        if total <= archive.MAX_STUDENT_MB * archive.MEGABYTE:
            size = sum(archive.unpacked_size(item) for item, _ in attempt)
            total += min(size, archive.MAX_ATTEMPT_MB * archive.MEGABYTE)
    return total


def unpack(attempt: Attempt, released: Container[str], whole: Allowance) -> Work:
    """One student's bad or huge file never stops the class: it is left unopened, with a note."""
    work, names = Work(), FileNames()
    own = Allowance(archive.MAX_ATTEMPT_MB, archive.MAX_ATTEMPT_FILES)
    given = {upload.file for _, upload in attempt}
    for item, upload in sorted(attempt, key=lambda pair: (pair[0].size, pair[1].file)):
        try:
            own.spend(item.size, 1)
        except Refused as error:
            work.left_out.append(item.path)
            work.notes.append(f"{upload.file} was left out: the attempt {error}.")
            continue
        name = upload.file or ".attempt.txt"  # Blackboard's note, with the student's comments
        if (original := _COPY.sub("", name)) in released and original not in given:
            name = original
        files = [(name, item.read())]
        if item.is_zip:
            try:
                trial = dataclasses.replace(own)
                inner = archive.unzipped(files[0][1], trial)
            except Refused as error:
                work.notes.append(f"{name} {error}, so it was not unpacked.")
            else:
                own = trial
                whole.spend(sum(len(content) for _, content in inner), len(inner))
                if any(path.lower().endswith(".ipynb") for path, _ in inner):  # else it is data
                    files = inner
        work.files |= {names.add(path): content for path, content in files}
    return work
