"""Reading a page's source, and fitting it to a book, which has no kernel and no workspace."""

import html
import re
from pathlib import Path
from urllib.parse import quote

import nbformat
from markdown_it import MarkdownIt
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin
from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell, new_notebook, new_output

from lmcourse.plots.live import STAND_IN
from lmcourse.study.publish.folder import BookError
from lmcourse.study.publish.formulas import Formulas

_LIVE_WIDGET = "application/vnd.jupyter.widget-view+json"
_NEEDS_JUPYTER = '<p class="note">To use this widget, open the notebook in JupyterLab.</p>'
_MARKDOWN = (  # as in conf.py
    MarkdownIt()
    .enable("table")
    .use(dollarmath_plugin, allow_digits=False, double_inline=True)
    .use(amsmath_plugin)
)


def read(folder: Path, page: str) -> NotebookNode:
    """A notebook, or a Markdown file as a notebook of one cell. Its formulas are checked."""
    try:
        text = (folder / page).read_text(encoding="utf-8-sig")
        is_notebook = page.endswith(".ipynb")
        notebook: NotebookNode = nbformat.reads(text, 4) if is_notebook else _one_cell(text)
    except UnicodeDecodeError as error:
        raise BookError(f"{page} is not in UTF-8. Save it again in that encoding.") from error
    except (ValueError, AttributeError, nbformat.ValidationError) as error:
        raise BookError(f"{page} is not a whole notebook. Restore it, or move it away.") from error
    formulas = Formulas(page)
    for cell in notebook.cells:
        for block in _MARKDOWN.parse(cell.source) if cell.cell_type == "markdown" else []:
            for token in block.children or [block]:
                if "math" in token.type:
                    formulas.html(token.content, is_block=token.type != "math_inline")
    return notebook


def is_runnable(notebook: NotebookNode) -> bool:
    language = notebook.metadata.get("kernelspec", {}).get("language", "python")
    has_code = any(x.cell_type == "code" and x.source.strip() for x in notebook.cells)
    return has_code and language.lower() == "python"


def write(notebook: NotebookNode, path: Path) -> None:
    """Save the notebook for Sphinx, with nothing in it that only Jupyter can show."""
    cells = [cell for cell in notebook.cells if cell.cell_type != "raw"]
    for cell in cells:
        if cell.cell_type == "code":
            _adapt_code(cell)
        else:
            _embed_attachments(cell)
    language = notebook.metadata.get("kernelspec", {}).get("language", "python").lower()
    plain = new_notebook(metadata={"language_info": {"name": language}})
    plain.cells, plain.nbformat_minor = cells, notebook.nbformat_minor
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(nbformat.v4.writes(plain), encoding="utf-8")


def _one_cell(text: str) -> NotebookNode:
    notebook: NotebookNode = new_notebook(cells=[new_markdown_cell(text)])
    return notebook


def _embed_attachments(cell: NotebookNode) -> None:
    for name, bundle in cell.pop("attachments", {}).items():
        for kind, data in bundle.items():
            written = rf"attachment:({re.escape(name)}|{re.escape(quote(name))})(?=[)\"'\s])"
            cell.source = re.sub(
                written, f"data:{kind};base64,{''.join(data.split())}", cell.source
            )


def _adapt_code(cell: NotebookNode) -> None:
    tags = cell.metadata.setdefault("tags", [])
    if cell.metadata.get("jupyter", {}).get("source_hidden") and "hide-input" not in tags:
        tags.append("hide-input")
    saved, cell.outputs = [] if "exercise" in tags else cell.outputs, []  # "Not answered yet"
    for output in saved:
        data, about = output.get("data", {}), output.get("metadata", {})
        if STAND_IN in about:
            continue
        if data.pop(_LIVE_WIDGET, None) and set(data) <= {"text/plain"}:
            output.data = {"text/html": _NEEDS_JUPYTER}
        if (alt := about.get("image/png", {}).get("alt")) and "image/png" in data:
            is_widget = output.output_type == "execute_result"
            output = _picture(data["image/png"], alt, data["text/plain"] if is_widget else "")
        cell.outputs.append(output)


def _picture(png: str, alt: str, readout: str) -> NotebookNode:
    """A figure with its own alt text. A widget that was not run is a figure and a readout."""
    page = f'<img src="data:image/png;base64,{png}" alt="{html.escape(alt)}">'
    if readout:
        page += f'<p class="readout">{html.escape(readout)}</p>{_NEEDS_JUPYTER}'
    output: NotebookNode = new_output("display_data", {"text/html": page})
    return output
