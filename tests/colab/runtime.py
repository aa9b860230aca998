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

PYTHON = os.environ["COLAB_PYTHON"]  # .ci/colab makes it
_STAND_IN = str(Path(__file__).with_name("stand_in"))
_START = f"import sys; sys.path.append({_STAND_IN!r}); import google.colab"


@dataclass
class Runtime:
    """Runtimes share one environment, so they share the record in `home` of what is installed."""

    folder: Path
    home: Path

    def environment(self, chosen=""):
        content = self.folder / "content"
        content.mkdir(parents=True, exist_ok=True)
        kernel = self.folder / "jupyter/kernels/python3/kernel.json"
        kernel.parent.mkdir(parents=True, exist_ok=True)
        command = [PYTHON, "-m", "ipykernel", "-f", "{connection_file}"]
        command.append(f"--IPKernelApp.exec_lines={_START}")
        settings = {
            "HOME": str(self.home),
            "CHOSEN_FILE": str(chosen),
            "OPEN_NOTEBOOK": str(self.folder / "open.json"),
        }
        spec = {"argv": command, "display_name": "Python 3", "language": "python", "env": settings}
        kernel.write_text(json.dumps(spec), encoding="utf-8")
        return {"JUPYTER_PATH": str(self.folder / "jupyter")}

    def run(self, notebook, *more, chosen=""):
        """Run a notebook and then more code, as Run all would. The student may choose a file."""
        self.environment(chosen)
        (self.folder / "open.json").write_text(nbformat.v4.writes(notebook), encoding="utf-8")
        notebook = nbformat.from_dict(notebook)
        notebook.cells += map(new_code_cell, more)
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
    return [x.get("text") or "\n".join(x.traceback) for x in bad]
