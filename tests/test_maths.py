"""TeX that the converter alone would set wrongly."""

from xml.etree.ElementTree import tostring

import pytest

from lmcourse.maths import typeset


def shape(element):
    """The formula's structure, without the rows that only group."""
    inner = " ".join(filter(None, map(shape, element))) or element.text or ""
    return inner if element.tag in ("math", "mrow", "mi", "mn", "mo") else f"{element.tag}({inner})"


@pytest.mark.parametrize(
    ("tex", "expected"),
    [
        (r"\begin{pmatrix}1\end{pmatrix}^2", "msup(( mtable(mtr(mtd(1))) ) 2)"),
        (r"\begin{gather}a\\[2pt]b\end{gather}", "mtable(mtr(mtd(a)) mtr(mtd(b)))"),
        (r"\text{if$x_i$}", "mtext(if) msub(x i)"),
        (r"X'X \label{gram}", "X ′ X"),
        (r"x_i'", "msub(x i) ′"),
        (r"x'^2", "msup(x ′ 2)"),
        (r"\overline{xy} - \overline{x}", "mover(x y ‾) − mover(x ˉ)"),
        (r"\widetilde{xy}", "mover(x y ˜)"),
        (r"\sqrt 23", "msqrt(2) 3"),
        (r"\arg\min", "arg min"),
        (r"a \not\to b", "a ↛ b"),
        (r"\text{5\%\&}", "mtext(5%&)"),
    ],
)
def test_structure(tex, expected):
    formula = typeset(tex, is_block=True)
    assert shape(formula) == expected
    assert all(len(x) == 2 for x in formula.iter() if x.tag in ("msup", "msub"))


def test_a_sign_is_spaced_only_between_two_values():
    signs = [x for x in typeset("a = -b - |-c| - d", False).iter("mo") if x.text == "−"]
    assert [x.get("rspace") for x in signs] == ["0", None, "0", None]


def test_a_bar_keeps_its_size_beside_a_fraction():
    written = tostring(typeset(r"\lvert x \rvert \frac{a}{b}", True), encoding="unicode")
    assert written.count('stretchy="false"') == 2


def test_the_bars_of_a_determinant_grow_with_it():
    bars = typeset(r"\begin{vmatrix}a\\b\end{vmatrix}", True).iter("mo")
    assert [(x.text, x.get("stretchy")) for x in bars] == [("|", "true")] * 2


def test_two_lines_do_not_run_together():
    assert typeset(r"a = b \\ c = d", True).find(".//mspace").attrib == {"width": "2em"}
