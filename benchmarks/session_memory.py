"""Memory of one student's session on a hub: their server, and a kernel that has run a lecture.

    python benchmarks/session_memory.py [NOTEBOOK ...]

Each lecture runs in a new kernel of one JupyterLab server, and the heaviest gives the figure. The
peer is a kernel that has run nothing. Linux only. RSS counts every page that a process uses. PSS
divides a shared page among its users, so it falls as more sessions load the same libraries.
"""

import contextlib
import json
import os
import secrets
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import nbformat
import psutil
from jupyter_client import BlockingKernelClient

from lmcourse.materials import NOTEBOOKS

Api = Callable[..., Any]


@contextlib.contextmanager
def serving(folder: Path) -> Iterator[tuple[psutil.Process, Api]]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port, token = probe.getsockname()[1], secrets.token_hex()

    def api(path: str, method: str = "GET") -> Any:
        url = f"http://127.0.0.1:{port}/api/{path}?token={token}"
        with urllib.request.urlopen(urllib.request.Request(url, method=method)) as reply:
            return json.loads(reply.read() or "null")

    # A hub's server is JupyterLab with the hub's own module loaded.
    code = "import jupyterhub.singleuser.extension, jupyterlab.labapp as lab; lab.main()"
    options = ["--no-browser", "--allow-root", "--ip=127.0.0.1", f"--port={port}"]
    private = {f"JUPYTER_{x}_DIR": str(folder) for x in ["CONFIG", "DATA", "RUNTIME"]}
    server = psutil.Popen(
        [sys.executable, "-c", code, *options, "--LabApp.extension_manager=readonly"],
        cwd=folder,
        env=os.environ | private | {"JUPYTER_TOKEN": token},
        stderr=subprocess.DEVNULL,
    )
    try:
        while True:
            if server.poll() is not None:
                sys.exit("The server stopped. Is lmcourse installed with its `hub` extra?")
            with contextlib.suppress(OSError):
                api("status")
                break
            time.sleep(0.2)
        yield server, api
    finally:
        if server.poll() is None:
            server.terminate()
            server.wait()


def megabytes(process: psutil.Process) -> tuple[float, float]:
    memory = process.memory_full_info()
    return memory.pss / 1e6, memory.rss / 1e6


def peak(process: psutil.Process) -> float:
    status = Path(f"/proc/{process.pid}/status").read_text(encoding="utf-8")
    return int(status.partition("VmHWM:")[2].split()[0]) * 1024 / 1e6


def kernel_after(
    cells: list[str], server: psutil.Process, api: Api, folder: Path
) -> tuple[float, float, float]:
    """The PSS, the RSS and the peak RSS of a new kernel that has run these cells."""
    name = api("kernels", "POST")["id"]
    client = BlockingKernelClient(connection_file=str(folder / f"kernel-{name}.json"))
    client.load_connection_file()
    client.start_channels(hb=False)  # a slow start is not a death
    client.wait_for_ready()
    for cell in cells:
        reply = client.execute_interactive(cell, output_hook=lambda _: None)["content"]
        if reply["status"] != "ok":
            sys.exit(f"A cell failed: {reply.get('evalue')}")
    (kernel,) = (x for x in server.children() if name in " ".join(x.cmdline()))
    sizes = (*megabytes(kernel), peak(kernel))
    client.stop_channels()
    api(f"kernels/{name}", "DELETE")
    return sizes


def show(label: str, *sizes: float) -> None:
    print(f"{label:45}", *(f"{size:8.0f}" for size in sizes), flush=True)


def main() -> None:
    paths = [Path(x) for x in sys.argv[1:]] or sorted(NOTEBOOKS.glob("[0-9][0-9]-*.ipynb"))
    print(f"{'MB':45}", *(f"{x:>8}" for x in ["PSS", "RSS", "peak RSS"]))
    with tempfile.TemporaryDirectory() as folder, serving(Path(folder)) as (server, api):
        show("an empty kernel", *(empty := kernel_after([], server, api, Path(folder))))
        kernels = {}
        for path in paths:
            cells = [x.source for x in nbformat.read(path, 4).cells if x.cell_type == "code"]
            kernels[path.stem] = kernel_after(cells, server, api, Path(folder))
            show(path.stem, *kernels[path.stem])
        show("the server", *(own := (*megabytes(server), peak(server))))
    heaviest = max(kernels, key=lambda name: kernels[name][1])
    session = [x + y for x, y in zip(own, kernels[heaviest], strict=True)]
    show(f"session: {heaviest}", *session)
    print(f"Its RSS is {session[1] / (own[1] + empty[1]):.1f} times that with an empty kernel.")


if __name__ == "__main__":
    main()
