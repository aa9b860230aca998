"""axe-core, which `.ci/run` installs from npm into the virtual environment."""

import os
import sys
from pathlib import Path

import pytest

_SCRIPT = Path(sys.prefix, "node_modules/axe-core/axe.min.js")
_RUN = """async (within) => {
    const options = { iframes: false, resultTypes: ["violations"] };
    const { violations } = await axe.run(within ?? document, options);
    return violations.flatMap(({ id, nodes }) => nodes
        .filter((node) => ["serious", "critical"].includes(node.impact))
        .map((node) => `${id}: ${node.html.slice(0, 150)}`));
}"""


def serious_findings(page, within=None):
    """What axe-core calls serious or critical on the page, or in the part that is `within`."""
    if not _SCRIPT.is_file():
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop(f"This test needs `npm install --no-save --prefix {sys.prefix} axe-core`.")
    page.evaluate(_SCRIPT.read_text(encoding="utf-8"))
    return page.evaluate(_RUN, within)
