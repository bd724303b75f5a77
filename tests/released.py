"""Reads and replays what fixtures/released/ keeps of each release. See docs/releases.md."""

import itertools
import json
import re
import subprocess
from contextlib import contextmanager
from dataclasses import dataclass, field

from harness import FIXTURES
from shapes import containers_of, shape_of

RELEASES = sorted(folder for folder in (FIXTURES / "released").iterdir() if folder.is_dir())


def entries(text):
    """The lines that are no comments, each with the indented ones that continue it."""
    return re.findall(r"(?m)^[^#\s].*(?:\n +.*)*", text)


def alternatives(word):
    """What a shell makes of a word with one `{A,B}`."""
    braces = re.fullmatch(r"(.*)\{(.*)\}(.*)", word)
    return [braces[1] + it + braces[3] for it in braces[2].split(",")] if braces else [word]


def command_lines(usage):
    """The shortest line, that line with each choice in turn, and a line with every option."""
    slots = [(word[0] == "[", alternatives(word.strip("[]"))) for word in usage.split()]
    shortest = [None if is_optional else choices[0] for is_optional, choices in slots]
    lines = [shortest, [choices[0] for _, choices in slots]]
    for at, (_, choices) in enumerate(slots):
        lines += [[*shortest[:at], choice, *shortest[at + 1 :]] for choice in choices]
    return list(dict.fromkeys(tuple(filter(None, line)) for line in lines))


@dataclass
class Answer:
    exit_code: int = 0
    shape: dict = field(default_factory=dict)
    complaint: str = ""


def steps(scenario):
    """Each step of a scenario, with the answer that is written below it."""
    for entry in entries(scenario):
        step, *lines = entry.splitlines()
        answer = Answer()
        for paths, types in (line.split(maxsplit=1) for line in lines):
            if paths == "exit":
                answer.exit_code = int(types)
            else:
                answer.shape |= {path: set(types.split("|")) for path in alternatives(paths)}
        answer.shape = containers_of(answer.shape) | answer.shape
        yield step, answer


def perform(step, project, release):
    """Runs one step. A tool's `isError` counts as exit code 1."""
    if step.startswith(">"):
        _, name, arguments = step.split(maxsplit=2)
        with mcp_server(project) as ask:
            result = ask("tools/call", name=name, arguments=json.loads(arguments))
        return Answer(int(result["isError"]), shape_of_text(result["content"][0]["text"]))
    done = subprocess.run(
        ["sh", "-c", step.removeprefix("$ ")],
        cwd=project.root,
        env=project.environment(RELEASE=release),
        input="",
        capture_output=True,
        text=True,
        timeout=120,
    )
    project.settle()
    return Answer(done.returncode, shape_of_text(done.stdout), done.stderr)


def shape_of_text(text):
    try:
        return shape_of(json.loads(text))
    except json.JSONDecodeError:
        return {}


def signatures(project):
    """Each tool's name, with the words that describe it in tools.txt."""
    with mcp_server(project) as ask:
        listed = [tool["name"] for tool in ask("tools/list")["tools"]]
    with mcp_server(project, NEURALMIND_MCP_TOOLS="all") as ask:
        tools = ask("tools/list")["tools"]

    def words(tool):
        yield from ["listed"] * (tool["name"] in listed)
        yield from ["read-only"] * tool["annotations"].get("readOnlyHint", False)
        for name, argument in tool["inputSchema"]["properties"].items():
            word = f"{name}:{argument['type']}"
            yield word if name in tool["inputSchema"].get("required", []) else f"[{word}]"

    return {tool["name"]: list(words(tool)) for tool in tools}


@contextmanager
def mcp_server(project, **env):
    """Gives a function that makes one request. It is by hand, so that no upgrade changes it."""
    numbers = itertools.count()

    def send(**message):
        print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)

    def ask(method, **params):
        send(id=next(numbers), method=method, params=params)
        return next(it for it in map(json.loads, server.stdout) if "id" in it)["result"]

    with subprocess.Popen(
        [project.binary, "mcp"],
        cwd=project.root,
        env=project.environment(**env),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as server:
        client = {"name": "released", "version": "1"}
        ask("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
        send(method="notifications/initialized")
        yield ask
