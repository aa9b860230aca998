"""The steps of docs/learners.md, as a student with a class's kit takes them in JupyterLab."""

import os
import shutil
from pathlib import Path

import nbformat
import pytest
from playwright.sync_api import expect

import lmcourse
from lmcourse import materials
from lmcourse.grading.notebook.cells import stamp
from tests.browser.lab import command, open_notebook, visit
from tests.study.kit import Kit, assert_work_is_whole, cell, sources

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("a learner's steps")]
expect.set_options(timeout=120_000)
HOMEWORK, START = "homework/quiz/quiz.ipynb", "00-start-here.ipynb"
UNSAVED = "typed_but_not_saved = 1"


@pytest.fixture(scope="module")
def kit(tmp_path_factory, serve):
    """`lmcourse start`, with no folder, in an installation like a kit's."""
    site, home = tmp_path_factory.mktemp("site"), tmp_path_factory.mktemp("home")
    package = shutil.copytree(Path(lmcourse.__file__).parent, site / "lmcourse")
    kit = Kit(package / "_materials", home)
    kit.teach(2)
    (kit.root / "notebooks/00-topic.ipynb").unlink()
    (kit.root / "notebooks/keys").mkdir()
    for name in [START, materials.keys_of(START), "drills.ipynb"]:
        shutil.copyfile(materials.NOTEBOOKS / name, kit.root / "notebooks" / name)
    kit.release("one")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", str(site))
        patch.setenv("HOME", str(home))
        patch.setenv("SHELL", shutil.which("bash"))
        kit.url = serve("start", cwd=tmp_path_factory.mktemp("unpacked"))
    kit.blank = kit.path.read_bytes()
    return kit


@pytest.fixture
def lab(kit, page, request):
    """A new window, and homework that is done."""
    kit.release("one")
    kit.path.write_bytes(kit.blank)
    kit.data.write_bytes(b"first")
    kit.work()
    visit(page, kit.url(f"lab/workspaces/{request.node.name[-20:]}"))
    return page


def select(page, text):
    page.evaluate(
        """(text) => {
            const { content } = jupyterapp.shell.currentWidget;
            const has = (cell) => cell.model.sharedModel.getSource().includes(text);
            content.activeCellIndex = content.widgets.findLastIndex(has);
            return content.scrollToItem(content.activeCellIndex);
        }""",
        text,
    )


def run(page, text):
    select(page, text)
    command(page, "notebook:run-cell")


def add_unsaved_cell(page, text=UNSAVED):
    command(page, "notebook:insert-cell-above")
    page.evaluate("(text) => panel.content.activeCell.model.sharedModel.setSource(text)", text)


def press(page, button, told):
    page.get_by_role("button", name=button).scroll_into_view_if_needed()
    page.get_by_role("button", name=button).click()
    dialog = page.get_by_role("dialog", name="Mending a notebook")
    expect(dialog).to_contain_text(told)
    expect(dialog).not_to_contain_text("`")
    dialog.get_by_role("button", name="Close").click()


def wait_for_text(page, path, text):
    for _ in range(600):
        if path.exists() and text in path.read_text(encoding="utf-8"):
            return
        page.wait_for_timeout(200)
    pytest.fail(f"{path} never held {text!r}.")


def assert_tab_and_file_agree(page, kit):
    """Saving would wait on the "File Changed" dialog, if the tab had not been reloaded."""
    page.evaluate("() => { window.saved = false; panel.context.save().then(() => saved = true); }")
    page.wait_for_function("saved || document.querySelector('.jp-Dialog')")
    expect(page.locator(".jp-Dialog")).to_have_count(0)
    assert_work_is_whole(kit.path)
    assert UNSAVED in sources(kit.path)


def test_the_start_page_links_the_homework_and_a_terminal_opens_in_the_workspace(lab, kit):
    expect(lab.get_by_role("menuitem", name="Kernel")).to_be_visible()
    expect(lab.get_by_role("menuitem", name="Nbgrader")).to_have_count(0)
    open_notebook(lab, START, live=False)
    select(lab, "## Your homework")
    lab.get_by_role("link", name="quiz", exact=True).click()
    lab.wait_for_function("(x) => jupyterapp.shell.currentWidget.context?.path === x", arg=HOMEWORK)

    command(lab, "terminal:create-new")
    lab.locator(".xterm").click()
    lab.keyboard.type(f"lmcourse check {HOMEWORK} > checked.txt\n")
    wait_for_text(lab, kit.home / "checked.txt", "quiz: 4 passing the visible checks")


def test_the_last_cell_mends_the_open_notebook_and_later_brings_its_answers_across(lab, kit):
    open_notebook(lab, HOMEWORK)
    select(lab, "new_units = ")
    command(lab, "notebook:duplicate-below")
    command(lab, "docmanager:save")
    run(lab, "check_notebook(")
    expect(lab.get_by_text("The cell for your answer to `new_units`")).to_be_attached()
    add_unsaved_cell(lab)
    press(lab, "Mend this notebook", "is mended, and your answers are kept")
    expect(lab.get_by_role("heading", name="ASSIGNMENT")).to_be_in_viewport()
    assert_tab_and_file_agree(lab, kit)
    assert sum("new_units = " in text for text in sources(kit.path)) == 1

    kit.release("two", b"second")
    run(lab, "check_notebook(")
    expect(lab.get_by_text("quiz.ipynb is out of date")).to_be_attached()
    assert kit.data.read_bytes() == b"first"
    press(lab, "Bring my answers across", "as the course hands them out: data.csv")
    assert_tab_and_file_agree(lab, kit)
    assert stamp(nbformat.read(kit.path, 4))["edition"] == "two"
    assert kit.data.read_bytes() == b"second"


def test_the_start_page_mends_what_has_no_last_cell_or_will_not_open(lab, kit):
    notebook = nbformat.read(kit.path, 4)
    notebook.cells.remove(cell(notebook, "practice"))
    nbformat.write(notebook, kit.path)
    open_notebook(lab, HOMEWORK)
    add_unsaved_cell(lab)
    lab.evaluate(  # in a second tab, while the homework stays open
        """async (path) => {
            const { sessionContext } = await jupyterapp.commands.execute("docmanager:open", {path});
            await until(() => sessionContext.session?.kernel?.connectionStatus === "connected");
            await until(() => jupyterapp.shell.currentWidget.context.path === path);
        }""",
        START,
    )
    run(lab, "Progress()")
    expect(lab.get_by_text("Assignments done: ")).to_be_attached()
    run(lab, "mend_notebook()")
    lab.get_by_role("combobox", name="Notebook").select_option(label=HOMEWORK)
    press(lab, "Mend and update", "is missing")
    assert_tab_and_file_agree(lab, kit)
    assert "check_notebook(" in sources(kit.path)[-1]

    lab.evaluate("() => panel.dispose()")
    kit.path.write_bytes(kit.path.read_bytes()[:-400])
    press(lab, "Mend and update", "Its file was broken")
    assert_work_is_whole(kit.path)

    lab.get_by_role("button", name="Start it again").click()
    expect(lab.get_by_text("Press again to do so.")).to_be_visible()
    press(lab, "Start it again", "is now a fresh copy")
    assert kit.path.read_bytes() == kit.blank

    earlier = max(kit.home.glob("earlier-copies/*/quiz-earlier.ipynb"), key=os.path.getmtime)
    open_notebook(lab, earlier.relative_to(kit.home).as_posix())
    lab.get_by_role("menuitem", name="File", exact=True).click()
    lab.get_by_role("menuitem", name="Save Notebook As").click()
    lab.locator(".jp-Dialog input").fill(HOMEWORK)
    lab.get_by_role("button", name="Save", exact=True).click()
    lab.get_by_role("button", name="Overwrite").click()
    wait_for_text(lab, kit.path, UNSAVED)
    assert_work_is_whole(kit.path)


def test_a_mock_exam_is_made_from_a_cell_and_opens_in_a_tab(lab):
    open_notebook(lab, "drills.ipynb")
    add_unsaved_cell(lab, "!lmcourse mock --lectures 1-7")
    command(lab, "notebook:run-cell")
    expect(lab.get_by_text("Then mark your work")).to_be_attached()
    command(lab, "filebrowser:refresh")
    files = lab.locator(".jp-DirListing-item")
    files.filter(has_text="mock-1").dblclick()
    files.filter(has_text="paper.html").click(button="right")
    with lab.context.expect_page() as tab:
        lab.get_by_role("menu").get_by_text("Open in New Browser Tab").click()
    expect(tab.value.get_by_role("heading", name="Mock exam 1").first).to_be_visible()
