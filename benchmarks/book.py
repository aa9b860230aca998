"""The book's size, the weight of each lecture, and the time to build it and to build it again.

    python benchmarks/book.py [DIR]

A lecture's weight is all that it loads when it is read to the end with no widget moved, before
any compression. The time is given in CPU seconds too, which a busy machine changes less.
"""

import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

TARGET_MB, TARGET_LECTURE_KB, TARGET_SECONDS = 150, 1000, 300


def build(folder: Path) -> tuple[float, float]:
    """The seconds on the clock, and the CPU seconds of the command and all that it starts."""
    start, before = time.monotonic(), os.times()
    subprocess.run([sys.executable, "-m", "lmcourse", "book", folder], check=True)
    after = os.times()
    used = after.children_user + after.children_system
    return time.monotonic() - start, used - before.children_user - before.children_system


def weight(page: Path) -> int:
    text = page.read_text(encoding="utf-8")
    names = re.findall(r'<(?:img|script|link)\b[^>]*\b(?:src|href)="(_[^"]+)"', text)
    return sum((page.parent / x).stat().st_size for x in {page.name, "_static/maths.woff", *names})


def main(folder: Path) -> int:
    clock, cpu = build(folder)
    print(f"first build: {clock:.0f} s on the clock, {cpu:.0f} CPU seconds", flush=True)
    sizes = [path.stat().st_size for path in folder.rglob("*") if path.is_file()]
    frames = sum(x.read_text().count('"iVBOR') for x in folder.glob("_frames/*/*.js"))
    widgets = len(list(folder.glob("_frames/*")))
    print(f"{sum(sizes) / 1e6:.0f} MB in {len(sizes)} files; {frames} frames of {widgets} widgets")
    weights = {page.stem: weight(page) // 1000 for page in sorted(folder.glob("[0-9]*.html"))}
    for name, kilobytes in weights.items():
        print(f"{name:45}{kilobytes:5} KB", flush=True)
    print("second build: {:.0f} s on the clock, {:.0f} CPU seconds".format(*build(folder)))
    is_light = sum(sizes) < TARGET_MB * 1e6 and max(weights.values()) < TARGET_LECTURE_KB
    return 0 if is_light and clock < TARGET_SECONDS else 1


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(main(Path(sys.argv[1] if sys.argv[1:] else scratch)))
