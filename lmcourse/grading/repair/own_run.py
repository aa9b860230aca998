"""What the outputs saved in a notebook show of how it ran for the student."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from lmcourse.exercises.saved import kept_in
from lmcourse.exercises.work import Plain
from lmcourse.grading.notebook.cells import lines
from lmcourse.grading.repair.colab import AS_GIVEN
from lmcourse.grading.repair.schema import as_mapping, as_text


@dataclass(frozen=True)
class OwnRun:
    """A student can edit all of this, so it may hold a mark, but never gives one."""

    sound_cells: frozenset[tuple[str, ...]] = frozenset()  # the lines of those that had no error
    printed: str = ""  # with each error, and with no white space
    values: dict[str, Plain] = field(default_factory=dict)  # that the visible checks saw
    is_from_colab: bool = False

    def ran_soundly(self, code: str) -> bool:
        return tuple(lines(code)) in self.sound_cells

    def shows(self, text: str) -> bool:
        return "".join(text.split()) in self.printed


def own_run(saved: Mapping[str, Any]) -> OwnRun:
    """`saved` is the file's JSON, which may be far from nbformat's schema."""
    sound, printed = set(), []
    values: dict[str, Plain] = {}
    for cell in map(as_mapping, saved["cells"]):
        outputs = list(_outputs(cell))
        errors = [x for x in outputs if x.get("output_type") == "error"]
        # Colab drops the count, but not the outputs, of a cell that ran on an earlier day.
        if (outputs or cell.get("execution_count")) and not errors:
            sound.add(tuple(lines(as_text(cell.get("source")))))
        printed += [f"{x.get('ename')}: {x.get('evalue')}" for x in errors]
        for output in outputs:
            printed.append(as_text(output.get("text")))
            values |= kept_in(as_text(as_mapping(output.get("data")).get("text/html")))
    is_from_colab = not {"colab", AS_GIVEN}.isdisjoint(as_mapping(saved.get("metadata")))
    return OwnRun(frozenset(sound), "".join("".join(printed).split()), values, is_from_colab)


def _outputs(cell: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    outputs = cell.get("outputs")
    return map(as_mapping, outputs if isinstance(outputs, list) else [])
