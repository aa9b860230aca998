"""TeX as MathML, which a browser typesets with no script, font file or network."""

import contextlib
import functools
import html
import re
import unicodedata
from collections.abc import Callable
from xml.etree.ElementTree import Element, tostring

from latex2mathml.converter import convert_to_element

_LONGEST = 5000  # characters
_MACRO = re.compile(r"\\(def|let|(re)?new(command|environment)|DeclareMathOperator)")
_NEGATED = {"=": r"\neq ", "<": r"\nless ", ">": r"\ngtr ", r"\to": r"\nrightarrow "}
_MATRIX = r"([pbB]?matrix|cases)"
# TeX that the converter would get wrong, and TeX of the same meaning that it gets right.
_REWRITES: dict[str, str | Callable[[re.Match[str]], str]] = {
    r"\\(begin|end)\{(equation|displaymath)\*?\}|\\label\{[^{}]*\}|\\nonumber|\\notag": "",
    r"\\(begin|end)\{(aligned|align|eqnarray|split)\*?\}": r"\\\1{align*}",
    r"\\(begin|end)\{(gathered|gather|multline)\*?\}": r"\\\1{matrix}",
    r"\\begin\{vmatrix\}": r"\\left|\\begin{matrix}",
    r"\\end\{vmatrix\}": r"\\end{matrix}\\right|",
    r"\\begin\{Vmatrix\}": r"\\left\\|\\begin{matrix}",
    r"\\end\{Vmatrix\}": r"\\end{matrix}\\right\\|",
    rf"\\begin\{{{_MATRIX}\}}": r"{\g<0>",
    rf"\\end\{{{_MATRIX}\}}": r"\g<0>}",
    r"\\\\\[[\d.]+ ?[a-z]{2}\]": r"\\\\",
    r"\\not\s*([=<>]|\\to\b)": lambda found: _NEGATED[found[1]],
    r"\\text\{([^{}]*(?<!\\)\$[^{}]*)\}": lambda found: _text_with_maths(found[1]),
    r"\\tag\b": r"\\qquad\\tag",
    r"\\colon\b": r"{:}\\;",
    ":=": r"\\coloneqq ",
    r"\\sqrt\s*(\d)": r"\\sqrt{\1}",
    r"\\mathrm\{([a-zA-Z])\}": r"{\\mathrm \1}",
    r"\\arg(?![a-zA-Z])": r"\\operatorname{arg}",
}
_FUNCTIONS = {"ln", "log", "exp", "sin", "cos", "tan"}
_OPERATORS = {"~": "∼", **{sign: sign for sign in "±:;⟹⟺"}}
_STYLES = {
    "bold": "BOLD",
    "bold-italic": "BOLD ITALIC",
    "double-struck": "DOUBLE-STRUCK",
    "script": "SCRIPT",
}
_NARROW_ACCENTS = {"^": "ˆ", "~": "˜", "¯": "ˉ", "―": "ˉ"}
# A browser stretches only these. Any other would sit over the first letter alone.
_WIDE_ACCENTS = {"^": "\u0302", "¯": "‾", "―": "‾"}
_ESCAPED = re.compile(r"\\([%$&_#\xa0])")
_ROWS = {"math", "mrow", "mstyle", "mtd", "msqrt", "menclose"}
_SCRIPTS = {"msub", "msup", "msubsup", "munder", "munderover"}
_OPENING, _CLOSING, _BARS, _SIGNS = set("([{⟨⌊⌈"), set(")]}⟩⌋⌉!′…⋯"), set("|‖"), set("+−±∓")


@functools.lru_cache(maxsize=4096)
def mathml(tex: str, is_block: bool = False) -> str:
    """The formula typeset or, if it cannot be, as it was typed. It is not yet sanitised."""
    as_typed = f"<code>${html.escape(tex)}$</code>"
    if len(tex) > _LONGEST or _MACRO.search(tex):  # a macro can expand without end
        return as_typed
    try:
        return tostring(typeset(tex, is_block), encoding="unicode")
    except Exception:  # the converter has no one error for TeX that it cannot read
        return as_typed


def typeset(tex: str, is_block: bool) -> Element:
    """The `math` element of a formula from a trusted author. Bad TeX can raise any error."""
    for pattern, replacement in _REWRITES.items():
        tex = re.sub(pattern, replacement, tex)
    formula = convert_to_element(tex, display="block" if is_block else "inline")
    for element in formula.iter():
        element.text = element.text and html.unescape(element.text)
    for element in formula.iter():
        _mend(element)
    for element in formula.iter():
        if element.tag in _ROWS:
            _space(element)
    return formula


def _text_with_maths(text: str) -> str:
    pieces = re.split(r"(?<!\\)\$", text)
    return "".join(f"{{{x}}}" if i % 2 else rf"\text{{{x}}}" for i, x in enumerate(pieces) if x)


def _mend(element: Element) -> None:
    """Bring the converter's output to what browsers draw well."""
    text = element.text or ""
    if element.tag == "mover" and len(element) == 2 and element[1].tag == "mo":
        element.set("accent", "true")
        base, accent = element
        if accent.text in _WIDE_ACCENTS and len("".join(base.itertext())) > 1:
            accent.text, accent.attrib["stretchy"] = _WIDE_ACCENTS[accent.text], "true"
        elif accent.text in _NARROW_ACCENTS:
            accent.text, accent.attrib["stretchy"] = _NARROW_ACCENTS[accent.text], "false"
    elif element.tag == "munder" and len(element) == 2 and element[1].text == "―":
        element[1].text, element[1].attrib["stretchy"] = "_", "true"
    elif element.get("linebreak") == "newline":  # or the two lines would run together
        element.attrib = {"width": "2em"}
    elif element.tag == "mtext" and "\\" in text:
        element.text = _ESCAPED.sub(r"\1", re.sub(r"\\[,;]", "\xa0", text))
    elif text == "∞":
        element.tag = "mi"
    elif element.tag in ("msup", "msubsup") and "".join(element[-1].itertext())[:1] in set("′″"):
        _lower_prime(element)
    elif element.tag == "mi" and text in _OPERATORS:  # or it would have no space around it
        element.tag, element.text = "mo", _OPERATORS[text]
    elif element.tag == "mi" and text in _FUNCTIONS:
        element.tag = "mo"
    elif text and (style := _STYLES.get(element.get("mathvariant", ""))):
        element.text = "".join(_styled(letter, style) for letter in text)
    elif element.tag == "mi" and len(text) == 1 and "Α" <= text <= "Ω":
        element.set("mathvariant", "normal")


def _lower_prime(script: Element) -> None:
    """A prime is raised already, so it joins the base."""
    raised = list(script[-1]) if script[-1].tag == "mrow" else [script[-1]]
    base, rest = Element("mrow"), Element("mrow")
    base.extend([script[0], raised[0]])
    rest.extend(raised[1:])
    if script.tag == "msubsup" and not len(rest):  # the subscript goes under the prime
        script.tag = "mrow"
        lowered = Element("msub")
        lowered.extend([script[0], script[1]])
        script[:] = [lowered, raised[0]]
    elif len(rest):
        script[0], script[-1] = base, rest
    else:
        script.tag = "mrow"


def _space(row: Element) -> None:
    """Space a row's operators as TeX does. A browser goes only by their place in the row."""
    atoms = [core(x) for x in row if x.tag != "mspace"]
    marks = [x.text or "" if x.tag == "mo" else "" for x in atoms]
    follows_value, open_bars = False, set[str]()
    for atom, mark, following in zip(atoms, marks, [*marks[1:], "("], strict=False):
        if mark in _BARS:
            open_bars ^= {mark}
            atom.attrib.setdefault("stretchy", "true" if "minsize" in atom.attrib else "false")
        if mark.isalpha() and mark.isascii():  # the name of a function
            before, after = follows_value, following not in _OPENING
            atom.attrib.update(
                lspace="0.17em" if before else "0", rspace="0.17em" if after else "0"
            )
        elif (
            mark in {*_BARS, "/", "."}
            or (mark in _SIGNS and not follows_value)
            or (mark and row.tag == "mrow" and len(atoms) == 1)  # as in 1{,}000
        ):
            atom.attrib.update(lspace="0", rspace="0")
        follows_value = not mark or mark in _CLOSING or mark in _BARS - open_bars


def core(element: Element) -> Element:
    """What an element's subscripts and superscripts are attached to."""
    return core(element[0]) if element.tag in _SCRIPTS and len(element) else element


def _styled(letter: str, style: str) -> str:
    """Chromium ignores `mathvariant`, but Unicode has the letters.

    >>> _styled("β", "BOLD") + _styled("R", "DOUBLE-STRUCK") + _styled("+", "BOLD")
    '𝛃ℝ+'
    """
    name = re.sub(r"^(LATIN|GREEK) | LETTER", "", unicodedata.name(letter, ""))
    for styled in [f"MATHEMATICAL {style} {name}", f"{style} {name}"]:
        with contextlib.suppress(KeyError):
            return unicodedata.lookup(styled)
    return letter
