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
