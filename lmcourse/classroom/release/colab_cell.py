# @title Run this cell first. It sets up the course in Google Colab.
def _set_up(
    course: str, wheel: str, made: str, address: str | None, notebook: str, edition: str
) -> None:
    import json
    import os
    import sys
    from collections.abc import Iterable
    from contextlib import suppress
    from io import BytesIO
    from pathlib import Path
    from subprocess import run
    from tempfile import mkdtemp
    from urllib.request import urlopen
    from zipfile import BadZipFile, ZipFile

    if "google.colab" not in sys.modules or "NBGRADER_EXECUTION" in os.environ:
        return
    from google.colab import files

    def newest(contents: Iterable[bytes]) -> tuple[str, str, bytes] | None:
        """A wheel fits if it came with this notebook, or is a later one of the same course."""
        fitting = []
        for content in contents:
            with suppress(BadZipFile, KeyError):
                its = json.loads(ZipFile(BytesIO(content)).read("lmcourse/colab.json"))
                if its["course"] == course and (its["wheel"] == wheel or its["made"] >= made):
                    fitting.append((its["made"], its["wheel"], content))
        return max(fitting, default=None)

    if "lmcourse" not in sys.modules:  # or else this cell has run already
        at_hand = [path.read_bytes() for path in Path().glob("*.whl")]
        if address:
            try:
                at_hand.append(urlopen(address, timeout=60).read())
            except OSError as error:
                print(f"{address} could not be downloaded ({error}).")
        if not (found := newest(at_hand)):
            print(f"Choose the file {course}.whl that came with this notebook, or a later one.")
            found = newest(files.upload().values())
        if not found:
            raise RuntimeError(
                "That file is missing, or is older than this notebook, or is from another course. "
                f"Run this cell again, and choose {course}.whl from your instructor's latest kit."
            )
        _, name, content = found
        (path := Path(mkdtemp(), name)).write_bytes(content)
        done = run([sys.executable, "-m", "pip", "install", path], capture_output=True, text=True)
        if done.returncode:
            raise RuntimeError(f"Installing failed. Run this cell again.\n{done.stderr}")
    from lmcourse.study.colab import set_up

    set_up(notebook, edition)
