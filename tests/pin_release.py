"""Records a new release's answers: `python3 tests/pin_release.py BINARY FOLDER`.

It writes FOLDER/tools.txt, and the answers below the steps of FOLDER/scenario.txt.
"""

import re
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from harness import Project
from released import perform, signatures
from shapes import containers_of, spelled

TOOLS_HEADING = "# The MCP tools of release {}. An argument in brackets may be left out.\n\n"
MAX_KEYS_A_LINE = 8


def lines_of(answer):
    """Keys of one object that have the same types share a line."""
    if answer.exit_code:
        yield f"exit {answer.exit_code}"
    groups, implied = defaultdict(list), containers_of(answer.shape)
    for path, types in answer.shape.items():
        if types != implied.get(path):
            parent, _, key = path.rpartition(".")
            groups[parent, spelled(types)].append(key)
    for (parent, types), keys in groups.items():
        for at in range(0, len(keys), MAX_KEYS_A_LINE):
            some = ",".join(keys[at : at + MAX_KEYS_A_LINE])
            yield f"{parent}.{{{some}}} {types}" if "," in some else f"{parent}.{some} {types}"


def pin(project, release):
    def answered(step):
        answer = perform(step[1], project, release)
        return "\n    ".join([step[1], *lines_of(answer)])

    scenario = release / "scenario.txt"
    scenario.write_text(re.sub(r"(?m)^([$>] .*)(\n +.*)*", answered, scenario.read_text()))
    tools = "".join(f"{name} {' '.join(words)}\n" for name, words in signatures(project).items())
    (release / "tools.txt").write_text(TOOLS_HEADING.format(release.name) + tools)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    binary, release = (Path(arg).resolve() for arg in sys.argv[1:])
    if (release / "tools.txt").exists():
        sys.exit(f"{release.name} is pinned already; a later release gets a folder of its own")
    with tempfile.TemporaryDirectory() as root, tempfile.TemporaryDirectory() as home:
        pin(Project(binary, Path(root), Path(home)), release)
