import ast
import re
import subprocess
import sys
import tomllib
import zipfile
from importlib.metadata import packages_distributions
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_the_wheel_carries_the_materials_and_works_outside_the_checkout(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True)
    (path,) = tmp_path.glob("*.whl")
    with zipfile.ZipFile(path) as wheel:
        names = set(wheel.namelist())
        wheel.extractall(tmp_path / "site")
    for pattern in ["notebooks/*.ipynb", "assignments/source/*/*.ipynb", "assignments/*.py"]:
        wanted = {
            f"lmcourse/_materials/{p.relative_to(ROOT).as_posix()}" for p in ROOT.glob(pattern)
        }
        assert wanted
        assert wanted <= names
    for pattern in ["lmcourse/**/*.csv", "lmcourse/**/*.j2", "lmcourse/**/*.js"]:
        assert {p.relative_to(ROOT).as_posix() for p in ROOT.glob(pattern)} <= names

    # Only the unpacked copy has this file, so finding it shows which copy was read.
    (tmp_path / "site/lmcourse/_materials/assignments/source/hw01/from-wheel.txt").touch()
    init = [sys.executable, "-m", "lmcourse", "init", tmp_path / "course"]
    subprocess.run(init, cwd=tmp_path / "site", check=True)
    made = {p.name for p in (tmp_path / "course/source/hw01").iterdir()}
    assert made == {"hw01.ipynb", "from-wheel.txt"}


def test_the_conda_environment_has_every_dependency_at_the_same_bound():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    environment = (ROOT / "environment.yml").read_text(encoding="utf-8")
    pip_names = environment.replace("matplotlib-base", "matplotlib").replace("python-tz", "tz")
    listed = re.findall(r"^  - (\S+)$", pip_names, re.MULTILINE)
    assert set(project["dependencies"]) <= set(listed)


def names(requirements):
    return {line.partition(">=")[0] for line in requirements}


def packages_imported_by(paths):
    modules = set()
    for node in (node for path in paths for node in ast.walk(ast.parse(path.read_bytes()))):
        if isinstance(node, ast.Import):
            modules |= {alias.name.partition(".")[0] for alias in node.names}
        elif isinstance(node, ast.ImportFrom) and not node.level:
            modules.add(node.module.partition(".")[0])
    modules -= {"lmcourse", "google", *sys.stdlib_module_names}  # google.colab is Colab's own
    providers = packages_distributions()
    return {providers.get(x, [x])[0].lower().replace("_", "-") for x in modules}


def test_every_package_that_is_imported_is_declared():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    always, extra = names(project["dependencies"]), names(project["optional-dependencies"]["book"])
    book = {
        *ROOT.glob("lmcourse/study/publish/**/*.py"),
        *ROOT.glob("lmcourse/classroom/site/*.py"),
    }
    imported = packages_imported_by(set(ROOT.glob("lmcourse/**/*.py")) - book)
    assert {"numpy", "pyzmq"} <= imported  # zmq is imported only inside a function
    assert imported - always == set()
    # Sphinx imports the first, and the book takes a font from the second.
    assert packages_imported_by(book) - always == extra - {"myst-nb", "ziamath"}
