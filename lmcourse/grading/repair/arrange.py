"""Choose one of the student's cells for each cell of the release, and keep the rest between."""

import ast
from collections import defaultdict
from dataclasses import dataclass, field, replace

from lmcourse.grading.notebook import names
from lmcourse.grading.notebook.cells import is_written, lines
from lmcourse.grading.repair.outline import NOTE, Log, Piece, Slot


@dataclass
class Layout:
    """The notebook in the release's order. `gaps[i]` has the student's cells above slot i."""

    slots: list[Slot]
    filled: dict[Slot, Piece]
    gaps: list[list[Piece]]
    # For a moved answer, the student's cells that stood directly above it.
    left_behind: dict[Piece, list[Piece]] = field(default_factory=dict)

    def pieces(self) -> list[Piece]:
        """Everything, from top to bottom."""
        result = list(self.gaps[0])
        for slot in self.slots:
            result += [self.filled[slot]] if slot in self.filled else []
            result += self.gaps[slot.index + 1]
        return result


def arrange(pieces: list[Piece], slots: list[Slot], log: Log) -> Layout:
    """Restore the given cells' text, resolve copies, and put what was moved back in place."""
    answered = {
        name
        for piece in pieces
        if piece.slot and piece.slot.is_solution and piece.slot.is_answered_by(piece.text)
        for name in piece.slot.asks_for & piece.defines
    }
    pieces = [part for piece in pieces for part in _take_out_additions(piece, answered, log)]
    return _lay_out(_resolve_copies(pieces, log), slots, log)


def join(pieces: list[Piece]) -> Piece:
    """Several pieces of prose as one, with all their attachments."""
    joined = replace(pieces[0], attachments={})
    texts = []
    for number, piece in enumerate(pieces):
        text = piece.text
        for name, bundle in piece.attachments.items():
            # Jupyter calls every pasted picture image.png.
            free = name if joined.attachments.get(name, bundle) == bundle else f"{number}-{name}"
            joined.attachments[free] = bundle
            text = text.replace(f"attachment:{name}", f"attachment:{free}")
        texts.append(text)
    joined.text = "\n\n".join(texts)
    return joined


def addition(piece: Piece, slot: Slot) -> Piece:
    """The lines of a piece that are not the slot's, as a cell of the student's own."""
    rows = [row for row in piece.text.split("\n") if row.strip() not in slot.line_set]
    text = "\n".join(rows).strip("\n")
    return replace(piece, text=text, slot=None, typed_in=slot, is_displaced=True)


def _take_out_additions(piece: Piece, answered: set[str], log: Log) -> list[Piece]:
    """A locked cell with the release's text, and beside it whatever the student typed there."""
    slot, host = piece.slot, piece.typed_in
    if not slot and host:
        log.repairs.append(f"Moved what was typed in {host.label} to a cell of its own.")
        is_code = piece.kind == host.kind == "code" and host.is_locked
        return _sift(piece, host, answered, log) if is_code else [piece]
    if not slot or not slot.is_locked or lines(piece.text) == slot.lines:
        return [piece]
    restored = Piece(piece.kind, slot.text, slot, piece.origin)
    if not slot.added(piece.text):
        log.repairs.append(f"Restored the text of {slot.label}.")
        return [restored]
    log.repairs.append(f"Restored the text of {slot.label}, and kept the changed lines beside it.")
    if slot.kind != "code":
        return [restored, addition(piece, slot)]
    own = _sift(replace(piece, kind="code", slot=None, is_displaced=True), slot, answered, log)
    return [*own, restored] if slot.is_test else [restored, *own]


def _sift(piece: Piece, host: Slot, answered: set[str], log: Log) -> list[Piece]:
    """Part code typed in a locked cell into what should run, and a note of the rest.

    An import or a definition runs. An edited check, or a change to given data or to an answer
    that has its own cell, does not.
    """
    tree = names.parse(piece.text)
    if tree is None:
        rest = addition(piece, host)
        if rest.text != piece.text and names.parse(rest.text):
            return _sift(rest, host, answered, log)
        if rest.defines or not host.is_test:
            log.doubts.append(f"What was typed in {host.label} is not valid code, and was not run.")
        return [replace(rest, kind=NOTE)]
    given = names.functions(host.text) if host.is_test else names.defines(host.text)
    rows, start = piece.text.split("\n"), 0
    run, held = [], []
    for statement in tree.body:
        end = len(rows) if statement is tree.body[-1] else statement.end_lineno or start
        text, start = "\n".join(rows[start:end]), end
        added = host.added(text)
        if not added:
            continue
        bound = names.bound_by(statement)
        is_import = isinstance(statement, ast.Import | ast.ImportFrom)
        clash = frozenset() if is_import else bound & answered or bound & given
        is_comment = all(line.startswith("#") for line in added)
        if clash and not is_comment and (clash & answered or not host.is_test):
            log.doubts.append(
                f"Code typed in {host.label} changes {', '.join(sorted(clash))}. It was not run."
            )
        if clash or is_comment or isinstance(statement, ast.Assert):
            held.append(text)
        else:
            run.append(text)
    if not tree.body:
        held.append(addition(piece, host).text)
    code = "\n".join(run).strip("\n")
    if host.is_test and not names.defines(code):  # only prints, or checks of another form
        held, code = [*run, *held], ""
    parts = [("code", code), (NOTE, "\n".join(held).strip("\n"))]
    return [replace(piece, kind=kind, text=text) for kind, text in parts if text.strip()]


def _resolve_copies(pieces: list[Piece], log: Log) -> list[Piece]:
    """Leave one piece with each slot. The others are dropped, or become the student's own."""
    claims = defaultdict(list)
    for piece in pieces:
        if piece.slot:
            claims[piece.slot].append(piece)
    in_order = _in_order(pieces)
    place = {piece: i for i, piece in enumerate(pieces)}
    dropped = set()
    for slot, copies in claims.items():
        if len(copies) == 1:
            continue
        # Of copies that say the same, the one in the right place stands.
        distinct: dict[tuple[str, ...], Piece] = {}
        for copy in sorted(
            copies, key=lambda piece: (piece.kind != slot.kind, piece not in in_order)
        ):
            distinct.setdefault(tuple(lines(copy.text)), copy)
        versions = sorted(distinct.values(), key=place.__getitem__)
        worked = [copy for copy in versions if slot.added(copy.text)]
        if not slot.is_solution or len(worked) < 2:
            kept = (worked or versions)[0]
        elif slot.kind != "code":
            kept = worked[0]
            joined = join(worked)
            kept.text, kept.attachments, worked = joined.text, joined.attachments, [kept]
            log.doubts.append(f"Several cells held text for {slot.label}. It now has all of it.")
        else:
            tests = [place[piece] for test in slot.tests for piece in claims.get(test, [])]
            first = place[worked[0]]
            limit = min((i for i in tests if i > first), default=len(pieces))
            kept = _choose_code(slot, worked, {p for p in worked if place[p] < limit}, log)
        for copy in worked:
            if copy is not kept:
                copy.slot = None
                if slot.is_solution and not slot.is_answered_by(copy.text):
                    copy.kind = NOTE  # run, the stub would replace the answer
        dropped |= set(copies) - {kept, *worked}
        log.repairs.append(f"{len(copies)} cells stood for {slot.label}. One now does.")
    return [piece for piece in pieces if piece not in dropped]


def _choose_code(slot: Slot, versions: list[Piece], above_test: set[Piece], log: Log) -> Piece:
    """The version that the student's own run of the test would have seen."""
    answers = [piece for piece in versions if slot.is_answered_by(piece.text)] or versions
    defined = {piece: slot.asks_for & names.defines(piece.text) for piece in answers}
    rivals = [piece for piece in answers if defined[piece]] or answers
    are_parts = sum(map(len, defined.values())) == len(frozenset().union(*defined.values())) > 0
    is_retyped = any(piece.kind != "code" for piece in answers)
    if (len(rivals) > 1 and not are_parts) or is_retyped or is_written(slot.cell):
        log.doubts.append(
            f"There are {len(versions)} different versions of {slot.label}. "
            "The last one above its test was taken, and the others were kept."
        )
    return max(reversed(rivals), key=lambda piece: (piece.kind == "code", piece in above_test))


def _in_order(pieces: list[Piece]) -> set[Piece]:
    """The most pieces that already stand in the release's order. An answer counts for more."""
    claimed = [(piece, piece.slot) for piece in pieces if piece.slot]
    # A Fenwick tree of (weight, last piece) for the best chain that ends below each slot.
    best = [(0, -1)] * (max((slot.index for _, slot in claimed), default=0) + 2)
    previous = []
    for number, (_, slot) in enumerate(claimed):
        chain, i = (0, -1), slot.index
        while i:
            chain, i = max(chain, best[i]), i & (i - 1)
        previous.append(chain[1])
        chain, i = (chain[0] + 2 + slot.is_solution, number), slot.index + 1
        while i < len(best):
            best[i], i = max(best[i], chain), i + (i & -i)
    result, number = set(), max(best)[1]
    while number >= 0:
        result.add(claimed[number][0])
        number = previous[number]
    return result


def _lay_out(pieces: list[Piece], slots: list[Slot], log: Log) -> Layout:
    in_order = _in_order(pieces)
    filled = {piece.slot: piece for piece in pieces if piece.slot}
    layout = Layout(slots, filled, [[] for _ in range(len(slots) + 1)])
    own: list[Piece] = []
    settled = previous = -1  # the last slot that was in order, and the last slot of all

    def put(after: int) -> None:
        gap = after + 1
        # Given code that is put back runs before the student's cells, which may need it.
        while own and gap < len(slots) and filled.get(slots[gap]) not in in_order:
            if slots[gap].kind != "code" or slots[gap].is_solution or slots[gap].is_test:
                break
            gap += 1
        layout.gaps[gap] += own

    for piece in pieces:
        if not (slot := piece.slot):
            own.append(piece)
            continue
        is_moved = piece not in in_order
        moved_together = is_moved and slot.index == previous + 1
        put(previous if moved_together else settled)
        if is_moved:
            piece.is_displaced = True
            log.repairs.append(f"Moved {slot.label} back to its place.")
            if slot.is_solution and not moved_together:
                layout.left_behind[piece] = own
        else:
            settled = slot.index
        own, previous = [], slot.index
    put(settled)
    return layout
