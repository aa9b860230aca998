"""The book's mathematics: MathML that wraps on a phone, its font, and the refusal of bad TeX."""

import functools
import re
import unicodedata
from importlib.util import find_spec
from pathlib import Path
from xml.etree.ElementTree import Element, tostring

from fontTools import subset

from lmcourse import maths
from lmcourse.study.publish.folder import BookError

_DEFINITION = re.compile(r"\\(def|(re)?newcommand|DeclareMathOperator)\b")
_ENVIRONMENT = re.compile(r"\\begin\{([^{}]*?)\*?\}")
_ENVIRONMENTS = re.compile(
    r"([pbBvV]|small)?matrix|array|cases|align(ed)?|gather(ed)?|eqnarray|split|multline|equation"
    r"|displaymath"
)
_PARTS = dict.fromkeys(["mfrac", "mroot", "msub", "msup", "munder", "mover"], 2)
_PARTS |= dict.fromkeys(["msubsup", "munderover"], 3)
_RELATIONS = set("=<>≤≥≠≈∼")
_LONG = 12  # symbols, after which a line may also break at a sign or a comma


class Formulas:
    """Typesets one page's formulas in order, so that a macro serves those after it."""

    def __init__(self, page: str) -> None:
        self._page, self._macros = page, ""

    def html(self, tex: str, is_block: bool) -> str:
        try:
            found = _pieces(self._macros + tex, is_block)
        except Exception as error:  # the converter has no one error for TeX that it cannot read
            reason = str(error) if type(error) is ValueError else _in_words(type(error).__name__)
            raise BookError(
                f"{self._page} has a formula that cannot be typeset ({reason}). Mend it:\n"
                f"    {tex.strip()}"
            ) from error
        self._macros += "".join(_definitions(tex))
        return found


def write_font(text: str, path: Path) -> None:
    """Write the part of STIX Two Math that `text` needs. Few phones have a font for maths."""
    package = find_spec("ziamath")
    assert package and package.origin
    options = subset.Options(flavor="woff", hinting=False, layout_features=["ssty", "dtls"])
    options.name_IDs = ["*"]  # these hold its copyright and its licence
    font = subset.load_font(Path(package.origin).parent / "fonts/STIXTwoMath-Regular.ttf", options)
    letters = set(text)
    # A browser sets a letter in italics by taking it from Unicode's mathematical alphabets.
    italics = (chr(x) for x in [*range(0x1D434, 0x1D468), *range(0x1D6E2, 0x1D71C), ord("ℎ")])
    plain = {unicodedata.normalize("NFKC", letter) for letter in letters}
    letters |= {x for x in italics if unicodedata.normalize("NFKC", x) in plain} | set("√ x")
    cutter = subset.Subsetter(options)
    cutter.populate(text="".join(letters))
    cutter.subset(font)
    subset.save_font(font, path, options)


@functools.lru_cache(maxsize=20_000)
def _pieces(tex: str, is_block: bool) -> str:
    """A formula as several `math` elements, because a browser never breaks one across lines."""
    _check_source(tex)
    formula = maths.typeset(tex, is_block)
    _check_result(formula)
    for braced in formula.findall(".//munder[mo='⏟']"):  # Chromium draws a long brace too short
        braced.tag, braced[:], braced.attrib = "mrow", braced[:1], {"class": "underbrace"}
    row = formula[0] if len(formula) == 1 and formula[0].tag == "mrow" else formula
    clauses: list[list[Element]] = [[]]
    for element in row:
        if is_block and element.tag == "mspace" and element.get("width") in ("1em", "2em"):
            clauses.append([])  # the style sheet sets the gap
        else:
            clauses[-1].append(element)
    return "".join(f"<span>{_breakable(x, is_block)}</span>" for x in clauses if x)


def _breakable(row: list[Element], is_block: bool) -> str:
    """End a piece at each relation outside brackets, and a long piece at a sign or a comma."""
    style = {"displaystyle": "true"} if is_block else {}
    pieces, depth = [Element("math", style)], 0
    stretches = any(x.get("fence") == "true" for x in row)  # to the height of its own piece
    for element in row:
        pieces[-1].append(element)
        core = maths.core(element)
        mark = core.text if core.tag == "mo" else None
        depth += (mark in set("([{")) - (mark in set(")]}"))
        is_long = len("".join(pieces[-1].itertext())) > _LONG and "lspace" not in core.attrib
        may_end = (mark in _RELATIONS and not depth) or (mark in set("+−×,") and is_long)
        if may_end and len(pieces[-1]) > 1 and not stretches:
            core.set("form", "infix")
            pieces.append(Element("math", style))
    return "<wbr>".join(
        tostring(x, encoding="unicode", short_empty_elements=False) for x in pieces if len(x)
    )


def _check_source(tex: str) -> None:
    """Refuse what the converter would pass over in silence."""
    depth = 0
    for token in re.findall(r"\\.|[{}]", tex):
        depth += (token == "{") - (token == "}")
        if depth < 0:
            raise ValueError("a } has no {")
    if depth:
        raise ValueError("a { is never closed")
    for name in _ENVIRONMENT.findall(tex):
        if not _ENVIRONMENTS.fullmatch(name):
            raise ValueError(f"the environment {name} is unknown")


def _check_result(formula: Element) -> None:
    for element in formula.iter():
        text = element.text or ""
        if element.tag == "mtext" and re.search(r"[{\\]", text):
            raise ValueError("its text holds a command or braces")
        if re.match(r"\\.", text):
            raise ValueError(f"the command {text} is unknown")
        if element.tag == "mi" and text == "&":
            raise ValueError("an & is outside any table")
        if len(element) != _PARTS.get(element.tag, len(element)):
            raise ValueError("a command lacks one of its parts")


def _definitions(tex: str) -> list[str]:
    """Each macro's definition, with its name, its count of arguments and its body."""
    found = []
    for start in _DEFINITION.finditer(tex):
        name = re.match(r"\*?\s*(\{\s*\\\w+\s*\}|\\[a-zA-Z]+)[^{]*", tex[start.end() :])
        end, depth = start.end() + (name.end() if name else 0), 0
        for token in re.finditer(r"\\.|[{}]", tex[end:]):
            depth += (token[0] == "{") - (token[0] == "}")
            if not depth:
                found.append(tex[start.start() : end + token.end()] + " ")
                break
    return found


def _in_words(error_name: str) -> str:
    """
    >>> _in_words("DoubleSuperscriptsError")
    'double superscripts'
    """
    return " ".join(re.findall("[A-Z][a-z]*", error_name.removesuffix("Error"))).lower()
