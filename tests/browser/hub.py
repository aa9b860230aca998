"""A real JupyterHub, laid out as docs/jupyterhub.md says, with made-up system users.

Its two environments borrow this one's packages. Other users may be unable to reach those, or able
to read the checkout's solutions, so the hub runs in a mount namespace of its own. There the
packages and Python show read-only and the checkout does not. No permission changes outside.
"""

import contextlib
import os
import secrets
import shutil
import socket
import subprocess
import sys
import sysconfig
import tempfile
import time
import urllib.request
import venv
import zipfile
from dataclasses import dataclass
from pathlib import Path

import psutil

CHECKOUT = Path(__file__).resolve().parents[2]
PACKAGES = Path(sysconfig.get_path("purelib"))
PROGRAMS = ["alembic", "configurable-http-proxy", "jupyterhub", "jupyterhub-singleuser", "lmcourse"]


@dataclass(frozen=True)
class User:
    name: str
    password: str
    home: Path


@dataclass(frozen=True)
class Hub:
    folder: Path
    url: str
    users: list[User]  # the instructor first


@contextlib.contextmanager
def running_hub(kit, students):
    """`kit` is the zip that the students' environment is installed from."""
    with contextlib.ExitStack() as stack:
        top = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="hub-", dir="/tmp")))
        stack.callback(os.umask, os.umask(0o022))
        top.chmod(0o755)
        folder = top / f"lm{secrets.token_hex(4)}"
        subprocess.run(["/usr/sbin/groupadd", folder.name], check=True)
        stack.callback(subprocess.run, ["/usr/sbin/groupdel", folder.name], check=True)
        users = [stack.enter_context(_user(top, folder.name, x)) for x in ["prof", *students]]
        _install(folder, kit, users[0])
        yield Hub(folder, stack.enter_context(_serving(folder)), users)


@contextlib.contextmanager
def _user(top, group, role):
    user = User(f"{group}-{role}", secrets.token_hex(), top / role)
    options = ["-m", "-d", user.home, "-G", group, "-s", "/bin/bash"]
    subprocess.run(["/usr/sbin/useradd", *options, user.name], check=True)
    try:
        user.home.chmod(0o755)  # as many systems make it: the hub must close it
        subprocess.run(
            ["/usr/sbin/chpasswd"], input=f"{user.name}:{user.password}".encode(), check=True
        )
        yield user
    finally:
        _end([x for x in psutil.process_iter(["username"]) if x.info["username"] == user.name])
        subprocess.run(["/usr/sbin/userdel", "--force", user.name], check=True)


def _install(folder, kit, instructor):
    for name in ["students", "instructor"]:
        environment = folder / name
        venv.create(environment, symlinks=True)
        (_packages(environment) / "borrowed.pth").write_text(
            str(environment / "lib/borrowed"), encoding="utf-8"
        )
        shutil.copytree(Path(sys.prefix, "etc/jupyter"), environment / "etc/jupyter")
        for program in PROGRAMS:
            code = Path(sysconfig.get_path("scripts"), program).read_bytes().partition(b"\n")[2]
            (environment / "bin" / program).write_bytes(
                f"#!{environment}/bin/python\n".encode() + code
            )
            (environment / "bin" / program).chmod(0o755)

    with zipfile.ZipFile(kit) as outer:
        wheel = outer.open(next(x for x in outer.namelist() if x.endswith(".whl")))
        zipfile.ZipFile(wheel).extractall(_packages(folder / "students"))
    full = shutil.copytree(CHECKOUT / "lmcourse", _packages(folder / "instructor") / "lmcourse")
    shutil.copytree(CHECKOUT / "assignments", full / "_materials/assignments")
    for path in [folder / "instructor", full, *full.rglob("*")]:
        shutil.chown(path, instructor.name)

    shutil.copyfile(CHECKOUT / "docs/hub/jupyterhub_config.py", folder / "jupyterhub_config.py")
    settings = folder / "students/etc/jupyter/nbgrader_config.py"
    shutil.copyfile(CHECKOUT / "docs/hub/nbgrader_config.py", settings)
    for name, mode in [("instructor", 0o700), ("state", 0o700), ("exchange", 0o1777)]:
        (folder / name).mkdir(exist_ok=True)
        (folder / name).chmod(mode)


def _packages(environment):
    return next(environment.glob("lib/python*/site-packages"))


def _namespace(folder):
    python = Path(sys.base_prefix).resolve()
    closed = [x for x in reversed(python.parents) if not x.stat().st_mode & 0o001]
    command = ["bwrap", "--dev-bind", "/", "/"]
    for place in [CHECKOUT, *closed[:1]]:
        command += ["--tmpfs", place]
    shown = {python: python, Path(sys.base_prefix): python}
    for environment in [folder / "students", folder / "instructor"]:
        shown[environment / "lib/borrowed"] = PACKAGES
        shown[environment / "share"] = Path(sys.prefix, "share")
    for place, source in shown.items():
        command += ["--perms", "0755", "--dir", place, "--ro-bind", source, place]
        if (source / "lmcourse").is_dir():  # a full installation
            command += ["--tmpfs", place / "lmcourse"]
    return command


@contextlib.contextmanager
def _serving(folder):
    with contextlib.ExitStack() as stack:
        probes = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(3)]
        public, inner, proxy = (probe.getsockname()[1] for probe in probes)
    command = [
        *_namespace(folder),
        folder / "students/bin/jupyterhub",
        f"--config={folder}/jupyterhub_config.py",
        f"--JupyterHub.port={public}",
        f"--JupyterHub.hub_port={inner}",
        f"--ConfigurableHTTPProxy.api_url=http://127.0.0.1:{proxy}",
    ]
    path = f"{folder}/students/bin:{os.defpath}"
    environment = {"PATH": path, "LANG": "C.UTF-8", "HOME": str(folder / "state")}
    process = psutil.Popen(command, cwd=folder / "state", env=environment)
    url = f"http://127.0.0.1:{public}"
    try:
        wait_until(lambda: process.poll() is not None or _answers(f"{url}/hub/health"))
        assert process.poll() is None, "JupyterHub stopped before it answered."
        yield url
    finally:
        if process.poll() is None:
            _end([process, *process.children(recursive=True)])


def _answers(url):
    with contextlib.suppress(OSError), urllib.request.urlopen(url, timeout=30):
        return True
    return False


def _end(processes):
    for process in processes:
        with contextlib.suppress(psutil.NoSuchProcess):
            process.kill()
    psutil.wait_procs(processes, timeout=10)


def wait_until(condition, seconds=300):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, f"Still waiting after {seconds} seconds."
        time.sleep(0.5)
