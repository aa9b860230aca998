"""The course grade, against a calculation that tries every way of dropping scores."""

import itertools
import random
from decimal import ROUND_HALF_UP, Decimal

import pytest

from lmcourse.classroom.settings import Category
from lmcourse.classroom.term.arithmetic import add_up
from tests.classroom.making import command, write
from tests.classroom.term.made_up_term import DAY, EARNED, POINTS, settle, table

LETTERS = {"A": 90, "B+": 86.5, "B": 80, "C": 60, "F": 0}


def by_brute_force(categories, scores):
    """The best percentage over all choices, rounded. It shares no code with lmcourse."""
    choices, results = [], []
    for category in categories:
        own = [[Decimal(str(y)) for y in scores[x]] for x in category["assignments"] if x in scores]
        kept = max(1, len(own) - category["drop_lowest"])
        choices.append(list(itertools.combinations(own, kept)) or [()])
    for choice in itertools.product(*choices):
        top = bottom = Decimal(0)
        for category, kept in zip(categories, choice, strict=True):
            earned, possible = sum(x for x, _ in kept), sum(x for _, x in kept)
            if "weight" not in category:
                top, bottom = top + earned, bottom + possible
            elif kept:
                mean = sum(x / y for x, y in kept) / len(kept)
                top += category["weight"] * (
                    mean if category["count_equally"] else earned / possible
                )
                bottom += category["weight"]
        results += [round(100 * top / bottom, 15)] if bottom else []
    return max(results).quantize(Decimal("0.01"), ROUND_HALF_UP) if results else None


def letter_for(percent):
    return "" if percent is None else next(x for x, lowest in LETTERS.items() if percent >= lowest)


def random_categories(draw, lists):
    cuts = [0, *sorted(draw.randint(0, 100) for _ in lists[1:]), 100]
    is_weighted, categories = draw.random() < 0.7, []
    for names, (start, end) in zip(lists, itertools.pairwise(cuts), strict=True):
        own = {"assignments": names, "drop_lowest": draw.randrange(len(names))}
        weight = {"weight": end - start, "count_equally": draw.random() < 0.3}
        categories.append(own | weight if is_weighted else own)
    return categories


def test_random_scores_give_the_grade_that_brute_force_does():
    for seed in range(1000):
        draw = random.Random(seed)
        lists = [
            [f"{x}{at}" for at in range(draw.randint(1, 5))] for x in "abc"[: draw.randint(1, 3)]
        ]
        categories, scores = random_categories(draw, lists), {}
        for name in (x for names in lists for x in names if draw.random() < 0.8):
            points = draw.choice([1, 7.5, 10, 44, 100, 250])
            share = draw.choice([0, 1, 1.1, draw.random(), draw.random(), draw.random()])
            scores[name] = round(share * points, 2), points
        total = add_up({str(at): Category(**x) for at, x in enumerate(categories)}, scores)
        expected = by_brute_force(categories, scores)
        assert total.percent == expected, seed
        assert total.letter(LETTERS) == letter_for(expected), seed


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(12))
def test_a_random_term_gives_the_scores_and_grades_of_an_independent_calculation(course, seed):
    draw = random.Random(seed)
    rate, slip_days, last_day = draw.choice([5, 12.5, 100]), draw.randint(0, 4), draw.randint(0, 6)
    late = {(x, y): draw.choice([0, 0, 1, 2, 3, 6]) for x in POINTS for y in EARNED}
    extended = {key: draw.randint(1, 2) for key in late if draw.random() < 0.2}
    excused = {x: [y for y in EARNED if draw.random() < 0.15] for x in [*POINTS, "exam"]}
    dropped, exam = (
        draw.sample(list(EARNED), seed % 2),
        {x: draw.randint(0, 120) / 2 for x in EARNED},
    )
    categories = random_categories(draw, [list(POINTS), ["exam"]])
    settle(
        course,
        f"dropped = {dropped}",
        f"late = {{ percent_per_day = {rate}, slip_days = {slip_days}, last_day = {last_day} }}",
        "assignments.exam.entered_points = 60",
        *(f'letters."{x}" = {lowest}' for x, lowest in LETTERS.items()),
        *(f"assignments.{x}.excused = {names}" for x, names in excused.items()),
        *(
            f"assignments.{x}.extensions.{y} = 2025-10-{DAY[x] + days:02} 23:59:00"
            for (x, y), days in extended.items()
        ),
        *(
            f"categories.c{at}.{key} = {str(x).lower()}"
            for at, own in enumerate(categories)
            for key, x in own.items()
        ),
        late=late,
    )
    write(course.root / "exam.csv", "login,exam\n" + "".join(f"{x},{y}\n" for x, y in exam.items()))
    command(course, "enter", "exam", "exam.csv")
    grades, exports = table(course, "term"), {x: table(course, "export", x) for x in POINTS}

    assert list(grades) == list(exports["hw01"]) == [x for x in EARNED if x not in dropped]
    for student, row in grades.items():
        left, scores = (
            slip_days,
            {} if student in excused["exam"] else {"exam": (exam[student], 60)},
        )
        for name in (x for x in DAY if student not in excused[x]):
            days, score = max(0, late[name, student] - extended.get((name, student), 0)), 0
            if name in EARNED[student] and days <= last_day:
                free = min(days, left)
                left -= free
                score = max(0, EARNED[student][name] - (days - free) * rate * POINTS[name] / 100)
            scores[name] = score, POINTS[name]
            shown = row[f"{name} (out of {POINTS[name]})"]
            assert float(shown) == pytest.approx(score)
            assert exports[name][student]["score"] == (shown if name in EARNED[student] else "")
        expected = by_brute_force(categories, scores)
        assert (row["status"], int(row["slip_days_used"])) == ("final", slip_days - left)
        assert (Decimal(row["percent"]) if row["percent"] else None) == expected
        assert row["letter"] == letter_for(expected)


def test_the_score_to_drop_is_not_always_the_lowest_percentage():
    scores = {"small": (1, 10), "large": (50, 100), "good": (100, 100)}
    total = add_up({"hw": Category(assignments=list(scores), drop_lowest=1)}, scores)
    assert (total.parts["hw"].dropped, float(total.percent)) == (["large"], 91.82)  # and not 75


@pytest.mark.parametrize(
    ("score", "percent", "letter"),
    [
        (89.995, 90, "A"),
        (89.994999, 89.99, "B+"),
        (89.5, 89.5, "B+"),
        (86.495, 86.5, "B+"),
        (0, 0, "F"),
        (104, 104, "A"),
    ],
)
def test_a_letter_goes_by_the_percentage_to_two_decimals(score, percent, letter):
    total = add_up({"": Category(assignments=["a"])}, {"a": (score, 100)})
    assert (float(total.percent), total.letter(LETTERS)) == (percent, letter)
