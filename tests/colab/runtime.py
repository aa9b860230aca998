"""A runtime like Colab's: its packages, an empty folder, and a stand-in for `google.colab`."""

import json
import os
from dataclasses import dataclass
from pathlib import Path

import nbformat
from jupyter_client import AsyncKernelManager
from jupyter_client.kernelspec import KernelSpecManager
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell

PYTHON = os.environ["COLAB_PYTHON"].format(worker=os.environ.get("PYTEST_XDIST_WORKER"))
_STAND_IN = str(Path(__file__).with_name("stand_in"))
_START = f"import sys; sys.path.append({_STAND_IN!r}); import google.colab"


@dataclass
class Runtime:
    """If it is asked for a file, the student chooses `chosen`, or cancels if that is None."""

    folder: Path
    chosen: Path | None

    def environment(self):
        content = self.folder / "content"
        content.mkdir(parents=True, exist_ok=True)
        kernel = self.folder / "jupyter/kernels/python3/kernel.json"
        kernel.parent.mkdir(parents=True, exist_ok=True)
        command = [PYTHON, "-m", "ipykernel", "-f", "{connection_file}"]
        command.append(f"--IPKernelApp.exec_lines={_START}")
        settings = {
            "HOME": str(self.folder),
            "CHOSEN_FILE": str(self.chosen or ""),
            "OPEN_NOTEBOOK": str(self.folder / "open.json"),
        }
        spec = {"argv": command, "display_name": "Python 3", "language": "python", "env": settings}
        kernel.write_text(json.dumps(spec), encoding="utf-8")
        return {"JUPYTER_PATH": str(self.folder / "jupyter")}

    def run(self, notebook, *more, opened=None):
        """Run a notebook, which may be a part of the `opened` one, and then more code."""
        self.environment()
        nbformat.write(opened or notebook, self.folder / "open.json")
        notebook = nbformat.from_dict(notebook)
        notebook.cells = [*notebook.cells, *map(new_code_cell, more)]
        kernels = KernelSpecManager(kernel_dirs=[str(self.folder / "jupyter/kernels")])
        NotebookClient(
            notebook,
            km=AsyncKernelManager(kernel_name="python3", kernel_spec_manager=kernels),
            allow_errors=True,
            coalesce_streams=True,
            skip_cells_with_tag="none",
        ).execute(cwd=str(self.folder / "content"), cleanup_kc=True)
        return notebook.cells


def said(cell):
    """All the text that a cell put out."""
    return "\n".join(
        x.get("text") or x.get("evalue") or x.get("data", {}).get("text/plain", "")
        for x in cell.get("outputs", [])
    )


def complaints(cells):
    outputs = (x for cell in cells for x in cell.get("outputs", []))
    bad = (x for x in outputs if x.output_type == "error" or x.get("name") == "stderr")
    return [x.get("text") or f"{x.ename}: {x.evalue}" for x in bad]
