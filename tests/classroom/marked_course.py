"""A small course with every kind of marked cell, and a made-up class that hands it in."""

import base64
import html
import re
import shutil

import nbformat
from nbformat.v4 import new_code_cell
from nbgrader.converters import GenerateAssignment

from lmcourse.classroom.adopt.create import create
from lmcourse.classroom.course import Course
from lmcourse.classroom.grade.autograde import grade
from lmcourse.grading.notebook.cells import grade_id
from lmcourse.grading.notebook.login_cell import set_login
from tests.grading.running import answer, cell, check, notebook

DOT = (  # one pixel
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJ"
    "AAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
)
PLAIN_TEST = """assert x > 0
### BEGIN HIDDEN TESTS
print("secret output")
assert x == 42, "secret message"
### END HIDDEN TESTS"""
KEYED_TEST = """from lmcourse.exercises import question
@question("y")
def check(q):
    q.is_number()
    ### BEGIN HIDDEN TESTS
    q.value(right=7, mistakes={"This is `y` squared.": 49, "secret, as nobody errs so": -7})
    ### END HIDDEN TESTS"""
RUBRIC = [
    "(2 points) Expands the square $(a + b)^2$.",
    "(1 point) Shows that the cross term vanishes.",
    "(-0.5 points) Divides by zero.",
]
TASK = "## 4. A task\n\nDraw.\n\n=== BEGIN MARK SCHEME ===\nsecret scheme\n=== END MARK SCHEME ==="


def unruly(address):
    """Markdown and code that would set `window.ran` or fetch from `address`, if allowed to."""
    run = "top.ran=1"
    svg = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9" onload="{run}">'
        f'<script>{run}</script><image href="{address}/svg"/></svg>'
    )
    tags = (
        f'<script>{run}</script><img src="{address}/img" onerror="{run}">{svg}'
        f'<iframe src="{address}/frame"></iframe><link rel="stylesheet" href="{address}/css">'
        f'<style>@import "{address}/import";</style><p style="background:url({address}/bg)">p</p>'
        f'<meta http-equiv="refresh" content="0;url={address}/refresh">'
        f'<a href="javascript:{run}">a</a><img srcset="{address}/set" src="/relative">'
        f'<math><mtext><table><mglyph><style><img src=x onerror="{run}">'
    )
    text = "\n\n".join(
        [
            f"[link](javascript:{run}) ![picture]({address}/markdown) <{address}/auto>",
            rf"$\text{{<img src=x onerror='{run}'>}}$ $\href{{javascript:{run}}}{{h}}$",
            rf"$\style{{background:url({address}/maths)}}{{s}}$",
            f"![svg](data:image/svg+xml;base64,{base64.b64encode(svg.encode()).decode()})",
            tags,
        ]
    )
    shown = {"text/html": tags, "image/svg+xml": svg, "application/javascript": run}
    shown |= {"text/markdown": text, "text/latex": text, "image/png": f'"><script>{run}</script>'}
    code = (
        f"for kind, it in {shown!r}.items():\n    display({{kind: it}}, raw=True)\nprint({tags!r})"
    )
    return text, f"{code}\nraise ValueError({tags!r})"


def source():
    def text(words, name, lecture=None):
        made = cell(words, name, "markdown", locked=True)
        made["metadata"]["tags"] = [f"lecture-{lecture}"] if lecture else []
        return made

    login = 'from lmcourse.exercises import Student\nthis_student = Student(login="", course=7)'
    return notebook(
        text("# Quiz\n\nThis goes with lectures 1 and 2.", "intro"),
        cell(f"{login}\nthis_student"),
        text("## 1. Numbers (2 points)\n\nSet $x$.", "q1", lecture=1),
        answer("x", "x = 42"),
        check("x", PLAIN_TEST),
        text("## 2. A slope (5 points)\n\n**(a)** Set $y = \\hat\\beta_1$.", "q2a", lecture=2),
        answer("y", "y = 7"),
        check("y", KEYED_TEST),
        text("**(b)** Say why it must be so.", "q2b"),
        cell(
            "The secret model answer is $a^2$.",
            "why",
            "markdown",
            grade=True,
            solution=True,
            points=3,
        ),
        text("## 3. Code to read", "q3"),
        cell("z = 'secret code'", "style", grade=True, solution=True, points=1),
        cell(TASK, "task", "markdown", task=True, locked=True, points=2),
    )


def make_course(folder, students):
    """`students` maps each login to its answers by cell id, and "extra" to a cell of its own."""
    create(folder)
    shutil.rmtree(folder / "source")
    (folder / "source/quiz").mkdir(parents=True)
    nbformat.write(source(), folder / "source/quiz/quiz.ipynb")
    course = Course(folder)
    course.convert(GenerateAssignment, assignment_id="quiz")
    for student, answers in students.items():
        hand_in(course, student, **answers)
    grade(course, "quiz", sandbox=False, jobs=1)
    return course


def hand_in(course, student, extra="", **answers):
    work = course.notebooks("release", "quiz")["quiz.ipynb"]
    set_login(work, student)
    for item in work.cells:
        item.source = answers.get(grade_id(item), item.source)
        if "attachment:" in item.source:
            item.attachments = {"my plot.png": {"image/png": DOT}}
    work.cells += [new_code_cell(extra)] if extra else []
    folder = course.folder("submitted", "quiz", student)
    folder.mkdir(parents=True, exist_ok=True)
    nbformat.write(work, folder / "quiz.ipynb")


def set_rubric(course, *items):
    """Give the question "why" these lines as its rubric."""
    made = course.notebooks("source", "quiz")["quiz.ipynb"]
    (why,) = (item for item in made.cells if grade_id(item) == "why")
    why.source = why.source.partition("\n")[0] + "\n\n**Rubric.** A secret hint.\n\n"
    why.source += "".join(f"- {item}\n" for item in items)
    nbformat.write(made, course.root / "source/quiz/quiz.ipynb")


def cards(desk, question=""):
    """Every card that the page can open, or those of one question."""
    listed = [x for x in desk.reply({})["answers"] if x["place"].endswith(question)]
    return [desk.reply({"open": x["ticket"]})["card"] for x in listed]


def card_with(desk, words, question="why"):
    (card,) = (x for x in cards(desk, question) if words in x["work"].partition("<details>")[0])
    return card


def enter(desk, card, mark, **typed):
    """Save as the page does, and give the refusal, if there is one."""
    sent = ["ticket", "version", "rubric", "comment", "ticks", "reason", "extra", "extra_reason"]
    edit = {name: card[name] for name in sent if name in card} | {"mark": mark, **typed}
    return desk.reply({"save": edit}).get("error")


def words(page):
    body = page.read_text(encoding="utf-8").partition("<body>")[2]
    return " ".join(html.unescape(re.sub(r"<[^>]*>", "", body)).split())


def in_gradebook(course, student, name):
    """The manual mark and comment, as nbgrader reads them."""
    with course.stock_gradebook() as gradebook:
        place = (name, "quiz", "quiz", student)
        comment = gradebook.find_comment(*place).manual_comment
        return gradebook.find_grade(*place).manual_score, comment
