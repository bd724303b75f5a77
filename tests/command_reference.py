"""Writes docs/commands.md from the program's own help: `python3 tests/command_reference.py`."""

import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parent.parent
PAGE = REPOSITORY / "docs/commands.md"
INTRODUCTION = """\
# Commands

<!-- Made from `--help` by tests/command_reference.py. Change the help text, and run that. -->

Results go to standard output; notes and errors go to standard error. A command exits with 0 on
success, 1 on failure and 2 on wrong usage, unless its help says otherwise. Variables are in
[settings](settings.md).
"""


def helps(binary: Path, *words: str) -> Iterator[tuple[str, str]]:
    """The name and the help of a command, then those of each command under it."""
    text = subprocess.run(
        [binary, *words, "--help"], env={}, input="", capture_output=True, text=True, check=True
    ).stdout
    yield " ".join(["neuralmind", *words]), re.sub(r"(?m) +$", "", text).strip()
    listing = text.partition("\nCommands:\n")[2].partition("\n\n")[0]
    for name in re.findall(r"(?m)^  (\S+)", listing):
        if name != "help":
            yield from helps(binary, *words, name)


def page(binary: Path) -> str:
    sections = (
        f"\n{'###' if name.count(' ') > 1 else '##'} `{name}`\n\n```text\n{text}\n```\n"
        for name, text in helps(binary)
    )
    return INTRODUCTION + "".join(sections)


if __name__ == "__main__":
    program = Path(sys.argv[1]) if sys.argv[1:] else REPOSITORY / "target/release/neuralmind"
    PAGE.write_text(page(program), encoding="utf-8")
