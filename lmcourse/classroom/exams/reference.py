"""The back of a paper: statistical tables, and the formula sheet."""

import functools
import re
from pathlib import Path

import mistune

from lmcourse import materials, maths
from lmcourse.classroom.course import read_notebook
from lmcourse.exercises.drills import page, table
from lmcourse.exercises.drills.tables import chi2_point, f_point, t_point

_MATHS = re.compile(r"\$\$([^$]+)\$\$|\$([^$]+)\$")
_LINK = re.compile(r"\[([^\]]+)\]\([^)]+\)")
_GAP = r"\qquad"
_MARKDOWN = mistune.create_markdown(plugins=["table"])


@functools.cache
def full_table(name: str) -> str:
    """Whole, since the few rows that a drill shows would hint at the degrees of freedom."""
    head: list[float] = [0.1, 0.05, 0.025, 0.01, 0.005]
    if name == "t":
        title, corner = "<i>t</i>: the point with this area above it", "df"
        rows = [[f"{t_point(df, x):.3f}" for x in head] for df in range(1, 31)]
    elif name == "F":
        title, corner, head = "<i>F</i>: the point with 5% above it", "df₂ \\ df₁", [*range(1, 7)]
        rows = [[f"{f_point(int(x), df):.2f}" for x in head] for df in range(1, 31)]
    else:
        title, corner, head = "χ²: the point with this area above it", "df", head[:4]
        rows = [[f"{chi2_point(df, x):.2f}" for x in head] for df in range(1, 11)]
    cells = table([corner, *map(str, head)], *([str(df), *x] for df, x in enumerate(rows, 1)))
    return f"<div><h3>{title}</h3>{cells}</div>"


def formula_sheet(lectures: list[int], folder: Path = materials.NOTEBOOKS) -> str:
    """A paragraph belongs to the lectures that it links to, or else to those of the one before."""
    if not (path := folder / "formula-sheet.ipynb").exists():
        return ""
    notebook = read_notebook(path)
    notation, *sections = (x.source.split("\n\n") for x in notebook.cells)
    kept = []
    for heading, *paragraphs in sections:
        owners: list[int] = []
        wanted = []
        for paragraph in paragraphs:
            owners = [int(x) for x in re.findall(r"\]\((\d\d)-", paragraph)] or owners
            if set(owners) & set(lectures):
                wanted.append(paragraph)
        kept += [f"#{heading}", *wanted] if wanted else []
    if not kept:
        return ""
    start = ["## Formula sheet", *(x for x in notation[1:] if not _LINK.search(x))]
    return _html("\n\n".join(start + kept))


def _html(markdown: str) -> str:
    formulas = iter(_MATHS.findall(markdown))

    def typeset(_: re.Match[str]) -> str:
        block, inline = next(formulas)
        if inline:
            return maths.mathml(inline)
        # MathML does not wrap, so each formula of a row stands alone.
        return f'<span class="row">{"".join(map(page.mathml, block.split(_GAP)))}</span>'

    return re.sub(r"\$", typeset, str(_MARKDOWN(_LINK.sub(r"\1", _MATHS.sub("$", markdown)))))
