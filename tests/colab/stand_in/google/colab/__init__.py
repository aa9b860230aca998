"""A stand-in for the four calls that the course makes to Colab. It is not Colab."""

import json
import os
import shutil
from pathlib import Path
from types import SimpleNamespace


def _upload():
    """The student chooses the file that CHOSEN_FILE names, or else cancels."""
    if not os.environ.get("CHOSEN_FILE"):
        return {}
    chosen = Path(os.environ["CHOSEN_FILE"])
    name = f"{chosen.stem} (1){chosen.suffix}" if Path(chosen.name).exists() else chosen.name
    Path(name).write_bytes(chosen.read_bytes())
    return {name: chosen.read_bytes()}


def _download(path):
    shutil.copy(path, Path(os.environ["OPEN_NOTEBOOK"]).with_name("downloaded.ipynb"))


def _request(request_type, request="", timeout_sec=5):
    assert request_type == "get_ipynb"
    return {"ipynb": json.loads(Path(os.environ["OPEN_NOTEBOOK"]).read_bytes())}


files = SimpleNamespace(upload=_upload, download=_download)
output = SimpleNamespace(enable_custom_widget_manager=lambda: None)
_message = SimpleNamespace(blocking_request=_request)
