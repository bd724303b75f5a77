"""`impact`: what depends on a symbol or a file, in each language."""

import re

import pytest

from harness import REPOSITORY

CASES = sorted((REPOSITORY / "tests/fixtures/impact").glob("*.txt"))


def listed(project, target):
    """Each dependent as `PATH:LINE RELATION`, with `?` if it is not certain."""
    return [
        f"{it['path']}{':' + str(it['line']) if it['line'] else ''} {it['relation']}"
        + ("" if it["certain"] else "?")
        for it in project.json("impact", ".", target)["dependents"]
    ]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.stem)
def test_each_case_gives_exactly_its_dependents(project, case):
    """A case has a heading, files after `-- PATH --`, and answers after `== TARGET ==`."""
    parts = re.split(r"(?m)^(--|==) (\S+) \1\n", case.read_text())[1:]
    sections = list(zip(parts[::3], parts[1::3], parts[2::3], strict=True))
    for mark, path, text in sections:
        if mark == "--":
            project.write(path, text)
    project.run("build")
    expected = {it: text.strip().splitlines() for mark, it, text in sections if mark == "=="}
    assert any(expected.values())
    assert {target: listed(project, target) for target in expected} == expected
