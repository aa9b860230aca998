"""Where the book may write, and when it refuses. tests/browser/test_book.py reads the real one."""

import json
import re

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from typer.testing import CliRunner

from lmcourse.cli import app
from lmcourse.study.publish import book
from lmcourse.study.publish.folder import BookError, publish
from lmcourse.study.publish.formulas import Formulas


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    return folder


def read(folder):
    paths = [x for x in folder.rglob("*") if x.is_file() and x.name != ".lmcourse-book.json"]
    return {x.relative_to(folder).as_posix(): x.read_text(encoding="utf-8") for x in paths}


def test_a_new_edition_replaces_the_old_and_keeps_the_owners_files(tmp_path):
    site = write(tmp_path / "my site", {"CNAME": "mine", "_images/logo.png": "mine"})
    first = {"index.html": "1", "_images/old.png": "1", "dropped.html": "1"}
    publish(write(tmp_path / "first", first), site)
    write(site, {"dropped.html": "edited"})
    publish(write(tmp_path / "second", {"index.html": "2", "_images/new.png": "2"}), site)
    assert read(site) == {
        "CNAME": "mine",
        "_images/logo.png": "mine",
        "dropped.html": "edited",
        "index.html": "2",
        "_images/new.png": "2",
    }


@pytest.mark.parametrize("was_ours", [False, True])
def test_a_file_in_the_way_stops_everything(tmp_path, was_ours):
    site = tmp_path / "site"
    if was_ours:
        publish(write(tmp_path / "first", {"a.html": "1", "glossary.html": "1"}), site)
    before = read(write(site, {"glossary.html": "mine"}))
    with pytest.raises(BookError, match=r"glossary\.html, which is yours"):
        publish(write(tmp_path / "second", {"a.html": "2", "glossary.html": "2"}), site)
    assert read(site) == before


def test_the_record_gives_no_right_to_a_file_outside_the_folder(tmp_path):
    site, record = tmp_path / "site", tmp_path / "site/.lmcourse-book.json"
    publish(write(tmp_path / "built", {"index.html": "1"}), site)
    write(tmp_path, {"notes.txt": "1"})
    digests = json.loads(record.read_bytes())
    record.write_text(json.dumps({"../notes.txt": digests["index.html"]}), encoding="utf-8")
    publish(tmp_path / "built", site)
    assert (tmp_path / "notes.txt").exists()


@pytest.mark.parametrize(("name", "message"), [(".", "is yours"), ("index.html", "is a file")])
def test_a_taken_place_is_refused(tmp_path, name, message):
    write(tmp_path, {"index.html": "mine"})
    result = CliRunner().invoke(app, ["book", str(tmp_path / name)])
    assert result.exit_code == 1
    assert message in result.output
    assert read(tmp_path) == {"index.html": "mine"}


def test_a_missing_package_gives_the_pip_line(tmp_path, monkeypatch):
    monkeypatch.setattr(book, "find_spec", lambda name: name != "myst_nb")
    result = CliRunner().invoke(app, ["book", str(tmp_path / "site")])
    assert result.exit_code == 1
    assert 'pip install ".[book]"' in result.output


def refusal(tmp_path, files, listed=()):
    """Why a book of these files is not built."""
    folder = write(tmp_path / "pages", {"index.md": "# Book"} | files)
    with pytest.raises(BookError) as raised:
        book.build(tmp_path / "site", book.Contents("Book", folder, {"Part": list(listed)}, {}))
    assert not (tmp_path / "site").exists()
    return str(raised.value)


def notebook_of(*cells):
    return nbformat.writes(new_notebook(cells=list(cells)))


@pytest.mark.parametrize(
    ("tex", "reason"),
    [
        (r"\hatt\beta", r"the command \hatt is unknown"),
        (r"\frac{a}{b", "a { is never closed"),
        (r"x_{i}}", "a } has no {"),
        (r"\frac{a}", "a command lacks one of its parts"),
        (r"x^a^b", "double superscripts"),
        (r"\left( a", "extra left or missing right"),
        (r"\begin{alined} a \end{alined}", "the environment alined is unknown"),
        (r"\begin{pmatrix} a \end{bmatrix}", "missing end"),
        (r"\text{so \beta}", "its text holds a command or braces"),
        (r"a &= b", "an & is outside any table"),
    ],
)
@pytest.mark.parametrize("around", ["So ${}$.", "$$\n{}\n$$", "| a |\n| - |\n| ${}$ |"])
def test_bad_tex_is_refused_with_its_notebook_and_its_formula(tmp_path, tex, reason, around):
    text = notebook_of(new_markdown_cell(f"# One\n\n{around.format(tex)}"))
    message = refusal(tmp_path, {"01-one.ipynb": text})
    assert message.startswith(f"01-one.ipynb has a formula that cannot be typeset ({reason}).")
    assert message.endswith(tex)


@pytest.mark.parametrize(
    ("files", "listed", "message"),
    [
        ({"a.ipynb": '{"cells": ['}, [], "a.ipynb is not a whole notebook."),
        ({"a.ipynb": "[]"}, [], "a.ipynb is not a whole notebook."),
        ({"a.ipynb": notebook_of(), "A.md": ""}, [], "a.ipynb would be the same page as A.md."),
        ({"search.md": ""}, [], "search.md would be the same page as one of the book's own."),
        ({}, ["gone.md"], "The book is to have the page gone.md, but there is no such file."),
    ],
)
def test_a_real_fault_is_named(tmp_path, files, listed, message):
    assert refusal(tmp_path, files, listed).startswith(message)


@pytest.mark.slow
def test_a_cell_that_fails_is_named(tmp_path):
    text = notebook_of(new_code_cell("x = 1"), new_code_cell("open('gone.csv')"))
    message = refusal(tmp_path, {"01-one.ipynb": text})
    assert "01-one.ipynb: The cell that begins `open('gone.csv')` fails. FileNotFound" in message


def test_a_macro_serves_the_rest_of_its_page():
    formulas = Formulas("page")
    formulas.html(r"\newcommand{\E}[1]{\mathbb{E}[#1]} \DeclareMathOperator{\Var}{Var} z", False)
    assert re.sub("<.*?>", "", formulas.html(r"\E{x} + \Var y", False)) == "𝔼[x]+Vary"
    with pytest.raises(BookError, match="unknown"):
        Formulas("another page").html(r"\E{x}", False)


def test_a_formula_can_break_at_a_relation_but_not_at_one_in_brackets():
    pieces = Formulas("page").html(r"P(Y = 1)^2 = -p", False).split("<wbr>")
    assert [re.sub("<.*?>", "", piece) for piece in pieces] == ["P(Y=1)2=", "−p"]
