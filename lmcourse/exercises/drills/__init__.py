"""Exam-style problems with fresh numbers. `widget.Drill` sets them in a notebook."""

from lmcourse.exercises.drills import (
    anova,
    choosing,
    diagnostics,
    effects,
    inference,
    lines,
    matrices,
)

_TOPICS = [lines, inference, matrices, anova, effects, diagnostics, choosing]

KINDS = {
    kind.name: kind
    for kind in sorted((x for topic in _TOPICS for x in topic.KINDS), key=lambda x: x.lecture)
}
