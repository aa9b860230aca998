"""The value that a check saw, kept out of sight in its output, where the grader can find it."""

import contextlib
import html
import json
import re

from IPython.core.getipython import get_ipython
from IPython.display import display

from lmcourse.exercises.work import Plain

_TAG = '<span hidden data-lmcourse-answer="{}"></span>'
_KEPT = re.compile(_TAG.format('([^"]{1,1000000})'))


def keep(name: str, value: Plain) -> None:
    if get_ipython():
        tag = _TAG.format(html.escape(json.dumps({name: value})))
        display({"text/html": tag, "text/plain": ""}, raw=True)


def kept_in(output: str) -> dict[str, Plain]:
    """
    >>> kept_in('<span hidden data-lmcourse-answer="{&quot;x&quot;: 2.5}"></span>')
    {'x': 2.5}
    """
    found: dict[str, Plain] = {}
    for text in _KEPT.findall(output):
        with contextlib.suppress(ValueError, TypeError, RecursionError):
            found |= json.loads(html.unescape(text))
    return found
