# @title Run this cell first. It sets up the course in Google Colab.
def _set_up(course: str, edition: str, made: str, address: str | None, notebook: str) -> None:
    import json
    import os
    import sys
    from collections.abc import Iterable
    from contextlib import suppress
    from io import BytesIO
    from pathlib import Path
    from subprocess import run
    from urllib.request import urlopen
    from zipfile import BadZipFile, ZipFile

    if "google.colab" not in sys.modules or "NBGRADER_EXECUTION" in os.environ:
        return
    from google.colab import files

    def newest(wheels: Iterable[bytes]) -> tuple[str, str, bytes] | None:
        """A wheel fits if it is this course's, and is not older than this notebook."""
        fitting = []
        for wheel in wheels:
            with suppress(BadZipFile, KeyError):
                its = json.loads(ZipFile(BytesIO(wheel)).read("lmcourse/colab.json"))
                if its["course"] == course and (its["edition"] == edition or its["made"] >= made):
                    fitting.append((its["made"], its["name"], wheel))
        return max(fitting, default=None)

    installed = Path.home() / ".lmcourse" / "installed.whl"
    at_hand = [path.read_bytes() for path in [installed, *Path().glob("*.whl")] if path.is_file()]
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
    _, name, wheel = found
    if not installed.is_file() or installed.read_bytes() != wheel:
        if "lmcourse" in sys.modules:
            raise RuntimeError(
                "Another version of the course is running. Choose Runtime > Restart session, "
                "and run this cell again. Your answers will stay in the notebook."
            )
        installed.parent.mkdir(exist_ok=True)
        installed.unlink(missing_ok=True)
        installed.with_name(name).write_bytes(wheel)
        for options in [["--force-reinstall", "--no-deps"], []]:
            pip = [sys.executable, "-m", "pip", "install", *options, str(installed.with_name(name))]
            if (done := run(pip, capture_output=True, text=True)).returncode:
                raise RuntimeError(f"Installing failed. Run this cell again.\n{done.stderr}")
        installed.with_name(name).rename(installed)
    from lmcourse.study.colab import set_up

    set_up(notebook)
