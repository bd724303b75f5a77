"""What was written for a release still works: command lines, variables, hooks, JSON and MCP tools.

Never change a folder of fixtures/released/: a later release adds its own. test_component.py checks
their WIT, test_embedding.py their examples, and released_api.rs their Rust items.
"""

import re
from dataclasses import replace

import pytest

from released import RELEASES, command_lines, entries, perform, signatures, steps
from shapes import departures, shape_of

each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)

# Success, failure, and `build --strict`. Wrong usage is 2.
UNDERSTOOD = {0, 1, 3}


def refused(project, usages):
    """The command lines that are wrong usage. Each is run, so that a new requirement shows too."""
    lines = []
    for number, usage in enumerate(usages):
        # What one command builds or installs would give the next ones work to do.
        folder = project.root / str(number)
        apart = replace(project, root=folder / "project", home=folder / "home")
        apart.root.mkdir(parents=True)
        apart.home.mkdir()
        for program, *args in command_lines(usage):
            done = replace(apart, binary=project.binary.with_name(program)).run(*args, code=None)
            if done.returncode not in UNDERSTOOD:
                lines.append(" ".join([program, *args]))
    return lines


@each_release
def test_its_command_lines_are_accepted(project, release):
    usages, control = entries((release / "commands.txt").read_text()), "neuralmind dream"
    assert refused(project, [*usages, control]) == [control]


@pytest.mark.parametrize(
    ("usage", "line"),
    [
        ("neuralmind {stats,dream}", "neuralmind dream"),
        ("neuralmind stats [{-j,-z}]", "neuralmind stats -z"),
        ("neuralmind completions {zsh,csh}", "neuralmind completions csh"),
        ("neuralmind stats [--json=yes]", "neuralmind stats --json=yes"),
        ("neuralmind stats . [extra]", "neuralmind stats . extra"),
        ("neuralmind skeleton [a.py]", "neuralmind skeleton"),
        (
            "neuralmind install-hooks [--global] [--local]",
            "neuralmind install-hooks --global --local",
        ),
    ],
)
def test_the_check_notices_a_line_that_is_refused(project, usage, line):
    assert refused(project, [usage]) == [line]


def unheeded(project, assignments):
    env = dict(assignment.split("=", 1) for assignment in assignments)
    printed = project.run("doctor", code=None, env=env).stdout
    return re.findall(r"(NEURALMIND_\w+) (?:has no effect|is ignored)", printed)


@each_release
def test_its_variables_are_heeded(project, release):
    assignments = entries((release / "variables.txt").read_text())
    assert unheeded(project, [*assignments, "NEURALMIND_DREAM=1"]) == ["NEURALMIND_DREAM"]


def test_the_check_notices_an_unknown_variable_and_a_refused_value(project):
    assignments = ["NEURALMIND_CAPTURE=1", "NEURALMIND_DREAM=1", "NEURALMIND_MAX_CHARS=many"]
    assert unheeded(project, assignments) == ["NEURALMIND_DREAM", "NEURALMIND_MAX_CHARS"]


def changed_answers(project, scenario, release=""):
    changes = []
    for step, promised in steps(scenario):
        answer = perform(step, project, release)
        if answer.exit_code != promised.exit_code:
            changes.append(f"{step}: exit {answer.exit_code} {answer.complaint}".strip())
        changes += [f"{step}: {it}" for it in departures(promised.shape, answer.shape)]
    return changes


@each_release
def test_its_hooks_commands_and_tools_answer_in_the_same_shape(project, release):
    changes = changed_answers(project, (release / "scenario.txt").read_text(), release)
    assert not changes, "\n".join(changes)


def test_the_check_notices_a_changed_answer(project):
    scenario = [
        "$ neuralmind stats --json",
        "    .{project,built,dream} string",
        "> neuralmind_stats {}",
        '    .code "failed"',
    ]
    assert changed_answers(project, "\n".join(scenario)) == [
        "$ neuralmind stats --json: .built was string, and is boolean",
        "$ neuralmind stats --json: .dream was string, and is gone",
        "> neuralmind_stats {}: exit 1",
        '> neuralmind_stats {}: .code was "failed", and is "project_not_found"',
    ]


@pytest.mark.parametrize(
    ("promised", "later", "holds"),
    [
        ({"a": [{"b": 1}]}, {"a": [{"b": 2, "new": 1}], "new": 1}, True),
        ({"a": [{"b": 1}]}, {"a": [{"renamed": 1}]}, False),
        ({"a": [{"b": 1}]}, {"a": []}, False),
        ([{"a": 1}], [{"a": 1}, {}], False),
        ([{"a": 1}], [{"a": 1}, {"a": None}], False),
        ([{"a": 1}, {"a": None}, {}], [{"a": 1}], True),
        ([{"a": 1}, {"a": None}], [{"a": None}], False),
        ({"a": None}, {}, False),
        (0.5, 1, True),
        (1, 0.5, False),
        (1, True, False),
        ({"signals": {"a": {"points": 1}}}, {"signals": {"b": {"points": 1}}}, True),
        ({"signals": {"a": {"points": 1}}}, {"signals": {"a": 1}}, False),
        ([{"kind": "class"}], [{"kind": "class"}, {"kind": "new"}], True),
        ([{"kind": "class"}], [{"kind": "Class"}], False),
    ],
)
def test_a_shape_may_only_grow(promised, later, holds):
    assert (departures(shape_of(promised), shape_of(later)) == []) == holds


def changed_tools(project, promised):
    tools, changes = signatures(project), []
    for name, *words in map(str.split, promised):
        now = tools.get(name, [])
        changes += [f"{name} lost {it}" for it in words if it not in now and f"[{it}]" not in now]
        required = [it for it in now if ":" in it and not it.startswith("[")]
        changes += [f"{name} requires {it}" for it in required if it not in words]
    return changes


@each_release
def test_its_tools_take_the_same_arguments(project, release):
    assert changed_tools(project, entries((release / "tools.txt").read_text())) == []


def test_the_check_notices_a_changed_tool(project):
    promised = [
        "neuralmind_dream [project_path:string]",
        "neuralmind_build listed",
        "neuralmind_search [n:string]",
        "neuralmind_impact symbol:string depth:integer",
    ]
    assert changed_tools(project, promised) == [
        "neuralmind_dream lost [project_path:string]",
        "neuralmind_build lost listed",
        "neuralmind_search lost [n:string]",
        "neuralmind_search requires query:string",
    ]
