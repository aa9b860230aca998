"""Real Chromium, and real JupyterLab on loopback."""

import os
import secrets
import shutil
import socket
import subprocess
import sys
import time
import urllib.request

import pytest
from playwright.sync_api import sync_playwright

QUIET = [
    "--disable-background-networking",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


@pytest.fixture(scope="module")
def browser():
    program = next(filter(None, map(shutil.which, ["chromium", "chromium-browser"])), None)
    if program is None:
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop("The browser tests need `chromium` on the PATH.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET)


@pytest.fixture
def page(browser):
    page = browser.new_page(viewport={"width": 1280, "height": 1000})
    page.set_default_timeout(120_000)
    yield page
    page.close()


@pytest.fixture(scope="module")
def serve(tmp_path_factory):
    """Start an lmcourse command that opens JupyterLab; give a function from a path to its URL."""
    servers = []

    def start(*command, cwd=None, module="lmcourse"):
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            port = probe.getsockname()[1]
        token, settings = secrets.token_hex(), tmp_path_factory.mktemp("jupyter")
        options = [
            "--no-browser",
            "--ip=127.0.0.1",
            f"--port={port}",
            f"--IdentityProvider.token={token}",
            "--LabApp.expose_app_in_browser=True",
            "--LabApp.news_url=None",
            "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
            "--LabApp.extension_manager=readonly",
        ]
        private = {f"JUPYTER_{kind}_DIR": str(settings / kind) for kind in ["CONFIG", "DATA"]}
        server = subprocess.Popen(
            [sys.executable, "-m", module, *map(str, command), *options],
            cwd=cwd,
            env=os.environ | private,
        )

        def url(path):
            return f"http://127.0.0.1:{port}/{path}{'&' if '?' in path else '?'}token={token}"

        servers.append((server, url))
        while server.poll() is None:
            try:
                urllib.request.urlopen(url("api/status")).close()
                return url
            except OSError:
                time.sleep(0.2)
        pytest.fail("JupyterLab stopped before it answered.")

    yield start
    for server, url in servers:
        if server.poll() is None:
            urllib.request.urlopen(url("api/shutdown"), data=b"").close()
            server.wait(60)
