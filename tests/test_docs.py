"""The manual's links lead somewhere, and the commands, variables and JSON that it shows exist."""

import re
import subprocess

import pytest

import command_reference
from harness import REPOSITORY
from test_mcp import call, tools

PAGES = [REPOSITORY / "README.md", *sorted((REPOSITORY / "docs").glob("*.md"))]
# It names other programs' commands and variables.
SWITCHING = REPOSITORY / "docs/switching.md"
FENCE = re.compile(r"(?ms)^ *(`{3,})(\w*)\n(.*?)^ *\1$")
SPAN = re.compile(r"`([^`]+)`")
VARIABLE = re.compile(r"\bNEURALMIND_(?!TEST_)[A-Z_]+")


def anchors(page):
    """As GitHub makes them from headings."""
    headings = re.findall(r"(?m)^#+ (.*)", FENCE.sub("", page.read_text()))
    return {re.sub(r"[^\w\- ]", "", heading).lower().replace(" ", "-") for heading in headings}


def broken_links(page):
    prose = SPAN.sub("", FENCE.sub("", page.read_text()))
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", prose):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            yield link


def command_lines(text, commands):
    """The words after `neuralmind` in examples and in prose, where it may be left out."""
    examples = [body for _, kind, body in FENCE.findall(text) if kind in ("sh", "console")]
    lines = "".join(examples).replace("\\\n", " ").splitlines()
    for span in SPAN.findall(FENCE.sub("", text)):
        is_bare = f"neuralmind {span.partition(' ')[0]}" in commands
        lines.append(f"neuralmind {span}" if is_bare else span)
    for line in lines:
        line = re.sub(r"'[^']*'|\"[^\"]*\"", "TEXT", line.replace("\n", " "))
        for words in re.findall(r"(?:^|\$ |\| |=\S+ )neuralmind ([^#|>;]+)", line.strip()):
            yield words.split()


def unknown_words(text, binary, helps):
    for words in command_lines(text, helps):
        command = "neuralmind"
        while words and "\nCommands:\n" in helps[command] and words[0][0].islower():
            command += f" {words.pop(0)}"
            if command not in helps:
                yield command
                words = []
        for flag in re.findall(r"(?<![\w-])--[\w-]+", " ".join(words)):
            # The program is asked, since its help leaves some flags out.
            line = [binary, *command.split()[1:], flag, "--help"]
            is_hook = words[0] == "_hook"
            if not is_hook and b"unexpected" in subprocess.run(line, capture_output=True).stderr:
                yield f"{command} {flag}"


@pytest.fixture(scope="module")
def helps(binary):
    return dict(command_reference.helps(binary))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    assert list(broken_links(page)) == []


def test_the_readme_links_to_every_page():
    readme = PAGES[0].read_text()
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_command_and_flag_exists(page, binary, helps):
    unknown = set(unknown_words(page.read_text(), binary, helps))
    gone = {"memory inspect", "decisions export", "decisions amend"} if page == SWITCHING else ()
    assert unknown == {f"neuralmind {command}" for command in gone}


def test_every_variable_exists(project):
    names = {
        name for page in PAGES if page != SWITCHING for name in VARIABLE.findall(page.read_text())
    }
    printed = project.run("doctor", code=1, env=dict.fromkeys(names, 1)).stdout
    # The benchmarks pass this one to the program that they compare with.
    assert re.findall(r"NEURALMIND_\w+(?= has no effect)", printed) == ["NEURALMIND_ONNX_MODEL_DIR"]


def test_mistakes_are_noticed(tmp_path, binary, helps):
    page = tmp_path / "page.md"
    page.write_text(
        "# `A`, b\n[x](#a-b) [x](#c) [x](page.md#a-b) [x](gone.md)\n"
        "`neuralmind biuld`, `lessons froget`, `build --force --froce`\n"
        "```sh\nA=1 neuralmind why '--x' \\\n  --jsno  # --y\n```\n"
    )
    assert list(broken_links(page)) == ["#c", "gone.md"]
    found = {
        it.removeprefix("neuralmind ") for it in unknown_words(page.read_text(), binary, helps)
    }
    assert found == {"biuld", "lessons froget", "build --froce", "why --jsno"}


def test_tools_and_commands_differ_only_as_the_manual_says(shop):
    uploader = "src/shop/uploader.py"
    shop.commit("Keep retrying\n\nDecision: `upload_with_retry` backs off, as the host throttles")
    shop.prompt("make uploads retry")
    for file in [uploader, "src/shop/config.py"]:
        shop.edited(file)
    shop.settle()
    shop.run("build")
    arguments = {
        "skeleton": {"file_path": uploader},
        "search": {"query": "retry"},
        "impact": {"symbol": "RetryPolicy"},
        "sessions": {"query": "uploads"},
        "query": {"question": "how is an upload retried"},
        "query_decisions": {"query": "upload_with_retry"},
        "next_likely": {"from_node": uploader},
    }
    timed = {"built_at", "build_started_at", "duration_seconds", "age_seconds"}

    def untimed(value, without=frozenset()):
        if not isinstance(value, dict):
            return value
        return {key: untimed(it) for key, it in value.items() if key not in timed | without}

    text = (REPOSITORY / "docs/mcp.md").read_text().partition("### Tools and commands")[2]
    rows = re.findall(r"(?m)^\| `(\w+)` \| `(\w+)` \|(.*)\|(.*)\|$", text)
    every = {tool.name for tool in tools(shop, env={"NEURALMIND_MCP_TOOLS": "all"})}
    without_command = every - {f"neuralmind_{row[0]}" for row in rows}
    assert without_command == {"neuralmind_remember", "neuralmind_synaptic_neighbors"}
    for tool, command, *cells in rows:
        given = arguments.get(tool, {})
        answer, printed = call(shop, tool, given), shop.json(command, *given.values())
        only_answered, only_printed = (set(SPAN.findall(cell)) for cell in cells)
        assert all(key in answer and key not in printed for key in only_answered), tool
        assert all(key in printed and key not in answer for key in only_printed), tool
        assert answer and untimed(answer, only_answered) == untimed(printed, only_printed), tool
