"""A real installation from a course's site, over the wheel of an earlier kit."""

import dataclasses
import functools
import http.server
import threading

import pytest

from lmcourse.classroom.release.colab import colab_files
from lmcourse.classroom.release.handout import handout
from tests.colab.conftest import unpack
from tests.colab.runtime import said


@pytest.fixture
def site(tmp_path):
    files = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path / "site")
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), files) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


def test_a_later_kit_replaces_the_wheel_and_the_data(course, kit, runtime, site, tmp_path):
    def run(kit, **choice):
        notebook = kit.read("homework/hw01/hw01")
        del notebook.cells[1:]
        return list(map(said, runtime.run(notebook, "print(open('birds.csv').read())", **choice)))

    assert "3750" in run(kit)[1]
    given = handout(course)
    corrected = given.homework | {"hw01/birds.csv": b"mass\n3800\n"}
    given = dataclasses.replace(given, homework=corrected)
    by_upload = unpack(colab_files(given), tmp_path / "upload")
    assert "is older than this notebook" in run(by_upload, chosen=kit.wheel)[0]

    later = unpack(colab_files(dataclasses.replace(given, site=site)), tmp_path / "site/colab")
    told, data = run(later)
    assert (told, data.split()) == ("The course is ready.\n", ["mass", "3800"])
