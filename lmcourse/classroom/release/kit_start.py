"""Starts the course: `python start.py [FOLDER] [JUPYTERLAB OPTIONS]`. See README.txt.

Any other lmcourse command works too, as in `python start.py check hw01.ipynb`.
"""

# This file is the kit's start.py. It must get as far as its message on an old Python.
import contextlib
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

OLDEST = (3, 11)
COMMANDS = ["start", "check", "progress", "mock"]


def main() -> int:
    if sys.version_info < OLDEST:
        sys.exit("This course needs Python 3.11 or later. Get it from python.org, and try again.")
    here = Path(__file__).resolve().parent
    if not (here / "kit.json").is_file():
        sys.exit("Unpack the whole zip first, and run start.py in the folder that it makes.")
    kit = json.loads((here / "kit.json").read_text(encoding="utf-8"))

    # Neither is in the kit's folder: macOS empties a folder when it replaces it with a newer one.
    workspace = Path.home() / kit["course"]
    environment = Path.home() / ".lmcourse" / f"{kit['course']}-py3{sys.version_info.minor}"
    python = environment / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    install(here / kit["wheel"], kit["made"], environment, python)

    arguments = sys.argv[1:]
    command = arguments.pop(0) if arguments and arguments[0] in COMMANDS else "start"
    if command not in ("check", "mock") and (not arguments or arguments[0].startswith("-")):
        arguments.insert(0, str(workspace))
    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl+C is for JupyterLab, which asks first
    return subprocess.call([str(python), "-P", "-m", "lmcourse", command, *arguments])


def install(wheel: Path, made: str, environment: Path, python: Path) -> None:
    """Install this kit, unless it or a later one is installed already."""
    stamp = environment / "kit-made.txt"
    with contextlib.suppress(FileNotFoundError):
        if python.exists() and stamp.read_text(encoding="utf-8") >= made:
            return
    print("Installing. The first time, this needs the internet and a few minutes.", flush=True)
    pip = [str(python), "-m", "pip", "--disable-pip-version-check"]
    if not python.exists() or subprocess.run([*pip, "--version"], capture_output=True).returncode:
        run(
            [sys.executable, "-m", "venv", "--clear", str(environment)],
            "Python could not make an environment. On Debian or Ubuntu, install python3-venv.",
        )
    # Every kit has the same version number, so pip must be told to replace the last one.
    for options in [["--force-reinstall", "--no-deps"], []]:
        run(
            [*pip, "install", "--quiet", *options, str(wheel)],
            "Installing failed. Close JupyterLab, check your connection, and try again.",
        )
    stamp.write_text(made, encoding="utf-8")


def run(command: "list[str]", advice: str) -> None:
    if subprocess.call(command):
        sys.exit(advice)


if __name__ == "__main__":
    sys.exit(main())
