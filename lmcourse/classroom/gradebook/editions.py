"""The tables of the editions that were released."""

import json
import zlib
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace

from nbformat import NotebookNode, from_dict

from lmcourse.classroom.gradebook.store import Gradebook
from lmcourse.files import digest


@dataclass(frozen=True)
class Edition:
    """What students were given by one release, and the tests that went with it."""

    number: int  # from 1, in the order of release
    digest: str
    notebooks: dict[str, NotebookNode]
    files: dict[str, str]  # the digest of each side file
    tests: dict[str, str]  # in full, by "notebook/cell"


def read_editions(gradebook: Gradebook, assignment: str) -> list[Edition]:
    query = "SELECT facts FROM lmcourse_edition WHERE assignment = ? ORDER BY number"
    rows = gradebook._run(query, [assignment])
    found = [Edition(**json.loads(zlib.decompress(facts))) for (facts,) in rows]
    return [replace(x, notebooks=from_dict(x.notebooks)) for x in found]


def read_file(gradebook: Gradebook, its_digest: str) -> bytes:
    query = "SELECT content FROM lmcourse_file WHERE digest = ?"
    return zlib.decompress(gradebook._one(query, its_digest))


def save_edition(
    gradebook: Gradebook, assignment: str, edition: Edition, files: Mapping[str, bytes]
) -> None:
    """A file that several editions share is kept once."""
    facts = zlib.compress(json.dumps(asdict(edition)).encode())
    gradebook._put("lmcourse_edition", assignment=assignment, number=edition.number, facts=facts)
    for content in files.values():
        row = [digest(content), zlib.compress(content)]
        gradebook._run("INSERT OR IGNORE INTO lmcourse_file VALUES (?, ?)", row)


def marked_on(gradebook: Gradebook, assignment: str) -> dict[str, list[str]]:
    """The students, by what they were last marked on. It is empty if nothing was corrected."""
    found = defaultdict(list)
    query = "SELECT student, facts FROM lmcourse_grading WHERE assignment = ? ORDER BY student"
    for student, facts in gradebook._run(query, [assignment]):
        if edition := json.loads(facts).get("marked_on"):
            found[edition].append(student)
    return dict(sorted(found.items()))
