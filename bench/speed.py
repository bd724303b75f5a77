"""Times whole processes, taking turns with what they are compared to.

Needs ripgrep, git and GNU time.
"""

import itertools
import json
import os
import shutil
import statistics
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from bench import cases, peers
from bench.cases import Case
from bench.checkout import Checkout
from bench.harness import Context, Event, Report, hook, percentile, settle, timed

DJANGO = "pypi:django==3.2"
WITH_HISTORY = "sympy/sympy"
ROUNDS = 5
BUILDS = 5
PEER_PROMPTS = 20
PROMPTS_PER_SESSION = 10
GIT = ["git", "-c", "user.name=Bench", "-c", "user.email=bench@example.com", "-c", "gc.auto=0"]
OURS = "ours"


@dataclass(frozen=True)
class Seat:
    """A program, and a project that is its alone."""

    binary: Path
    project: Path
    env: Mapping[str, str] = field(default_factory=dict)


def run(context: Context) -> Report:
    every = cases.load(context)
    issues = [it for it in every if it.set == "swebench_lite" and "django" in it.corpus]
    programs = {OURS: context.binary} | ({"baseline": context.baseline} if context.baseline else {})
    for binary in programs.values():
        drop_from_page_cache(binary)
    django = {
        name: Seat(binary, repository(context, DJANGO, context.scratch(f"speed/{name}")))
        for name, binary in programs.items()
    }
    ours = django[OURS]
    report: Report = {"django_build": cold_builds(context, django, BUILDS)}
    report["django_unchanged_ms"] = unchanged_build(ours)
    asked = [*prompts(issues * ROUNDS)]
    report["django_prompt"] = take_turns((django, it) for it in asked)
    report["django_prompt_peak_mb"] = peak_megabytes(context, ours, issues)
    files = sorted(it.relative_to(ours.project) for it in ours.project.glob("django/db/**/*.py"))
    for name, event in OTHER_HOOKS.items():
        report[f"django_{name}"] = take_turns((django, event(*it)) for it in enumerate(files))
    search = ["rg", "--files-with-matches", "get_queryset", "."]
    report["django_ripgrep_ms"] = median(timed(search, ours.project).millis for _ in range(20))

    if context.clones:
        report["sympy_prompt"] = with_history(context)
    report["questions"] = questions(context, [it for it in every if it.set == "questions"])
    if context.peer:
        peer = peers.PythonNeuralMind(context, context.peer)
        project, seconds = peer.build(DJANGO)
        seats = {OURS: ours, "peer": Seat(peer.binary, project, peer.env)}
        report["peer_django_build_seconds"] = round(seconds, 1)
        report["peer_django_prompt"] = take_turns((seats, it) for it in asked[:PEER_PROMPTS])
    if context.kernel:
        kernel = Seat(context.binary, context.kernel)
        report["kernel_build"] = cold_builds(context, {OURS: kernel}, 1)
        report["kernel_prompt"] = take_turns(({OURS: kernel, "django": ours}, it) for it in asked)
        report["kernel_prompt_peak_mb"] = peak_megabytes(context, kernel, issues)
    return report


def drop_from_page_cache(binary: Path) -> None:
    """A program that was just written starts 5% quicker or slower than one read from the disk."""
    with binary.open("rb") as file:
        os.fsync(file)
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def repository(context: Context, spec: str, folder: Path) -> Path:
    """A corpus's copy, committed to git."""
    project = cases.copy(context, spec, folder)
    for command in "init --quiet", "add --all", "commit --quiet --message Import":
        timed([*GIT, *command.split()], project)
    return project


def with_history(context: Context) -> Report:
    """A large repository's issues, at the newest of their commits."""
    files = cases.folder_of(context).glob("history/*.jsonl")
    rows = [row for row in cases.rows(files) if row["repo"] == WITH_HISTORY]
    checkout = Checkout(context, WITH_HISTORY)
    checkout.move_to(max((row["commit"] for row in rows), key=checkout.time_of))
    timed([context.binary, "build"], checkout.root)
    issues = [Case(row["id"], row["set"], WITH_HISTORY, row["prompt"], ()) for row in rows]
    seat = Seat(context.binary, checkout.root)
    times = take_turns(({OURS: seat}, it) for it in prompts(issues * ROUNDS))
    return times | {"peak_mb": peak_megabytes(context, seat, issues)}


def questions(context: Context, asked: Sequence[Case]) -> Report:
    peer = context.peer and peers.PythonNeuralMind(context, context.peer)
    seats = {}
    for spec in {it.corpus for it in asked}:
        seats[spec] = {OURS: Seat(context.binary, cases.built(context, spec))}
        if peer:
            seats[spec]["peer"] = Seat(peer.binary, peer.build(spec)[0], peer.env)
    return take_turns(zip((seats[it.corpus] for it in asked), prompts(asked), strict=True))


def prompts(asked: Iterable[Case]) -> Iterable[Event]:
    for nth, case in enumerate(asked):
        yield "prompt-submit", {"session": nth // PROMPTS_PER_SESSION, "prompt": case.prompt}


def using(action: str, tool: str) -> Callable[[int, Path], Event]:
    return lambda _, file: (action, {"tool_name": tool, "tool_input": {"file_path": str(file)}})


def shell(_: int, file: Path) -> Event:
    ran = {"tool_input": {"command": f"pytest {file}"}, "tool_response": {"stdout": "ok\n" * 40}}
    return "compress-bash", {"tool_name": "Bash", **ran}


OTHER_HOOKS: Mapping[str, Callable[[int, Path], Event]] = {
    "read": using("compress-read", "Read"),
    "shell": shell,
    "before_edit": using("stale-guard", "Edit"),
    "edit": using("edit-activity", "Edit"),
    "start": lambda nth, _: ("session-start", {"session": nth, "source": "startup"}),
}


def take_turns(events: Iterable[tuple[Mapping[str, Seat], Event]]) -> Report:
    """Gives each event to each of its seats, with recording on.

    A refresh that a hook starts ends before the next hook, as it does between an agent's steps.
    """
    times, series = defaultdict(list), time.time_ns()
    for nth, (seats, (action, fields)) in enumerate(events):
        fields = fields | {"session_id": f"{series}-{fields.get('session')}"}
        for name, seat in sorted(seats.items(), reverse=nth % 2 == 1):
            times[name].append(hook(seat.binary, seat.project, action, fields, seat.env).millis)
            settle(seat.project)
    figures = {
        name: {"median_ms": median(own), "p99_ms": percentile(own, 0.99)}
        for name, own in times.items()
    }
    return with_ratios(figures, "median_ms")


def cold_builds(context: Context, seats: Mapping[str, Seat], rounds: int) -> Report:
    """Each seat's median build."""
    builds = defaultdict(list)
    for _, (name, seat) in itertools.product(range(rounds), seats.items()):
        builds[name].append(cold_build(context, seat))
    middle = {
        name: sorted(own, key=lambda it: it["seconds"])[rounds // 2] for name, own in builds.items()
    }
    return with_ratios(middle, "seconds")


def with_ratios(figures: Mapping[str, Mapping[str, float]], key: str) -> Report:
    others = [name for name in figures if name != OURS]
    ratios = {f"of_{it}": float(f"{figures[OURS][key] / figures[it][key]:.3g}") for it in others}
    return {**figures, **ratios}


def cold_build(context: Context, seat: Seat) -> dict[str, float]:
    shutil.rmtree(seat.project / ".neuralmind", ignore_errors=True)
    # Into the page cache, as a tree that someone works in is.
    timed(["rg", "--count", "--no-ignore", "--hidden", "e", "."], seat.project)
    seconds, cpu, megabytes = usage(context, [seat.binary, "build"], seat.project)
    summary = json.loads(timed([seat.binary, "build", "--json"], seat.project).stdout)
    return {
        "files": summary["files"],
        "text_mb": round(summary["text_bytes"] / 1e6, 1),
        "seconds": seconds,
        "ms_per_mb": round(seconds * 1e9 / summary["text_bytes"], 1),
        "cpu_percent": cpu,
        "peak_mb": megabytes,
        "index_percent": round(100 * summary["index_bytes"] / summary["text_bytes"], 1),
    }


def unchanged_build(seat: Seat) -> Report:
    pairs = [
        (timed([seat.binary, "build"], seat.project), timed(["git", "status"], seat.project))
        for _ in range(20)
    ]
    return {
        "build": median(ours.millis for ours, _ in pairs),
        "git_status": median(git.millis for _, git in pairs),
    }


def peak_megabytes(context: Context, seat: Seat, issues: Iterable[Case]) -> int:
    command: list[str | Path] = [seat.binary, "_hook", "prompt-submit"]
    events = [
        {"cwd": str(seat.project), "session_id": "peak", "prompt": it.prompt} for it in issues
    ]
    return max(usage(context, command, seat.project, json.dumps(it))[2] for it in events)


def usage(
    context: Context, command: Sequence[str | Path], cwd: Path, stdin: str = ""
) -> tuple[float, int, int]:
    """Seconds, percent of one core, and peak megabytes. Our own children would count Python's."""
    figures = context.work / "usage.txt"
    timed(["time", "--format=%e %P %M", f"--output={figures}", *command], cwd, stdin)
    seconds, cpu, kilobytes = figures.read_text().split()
    return float(seconds), int(cpu.strip("%?") or 0), round(int(kilobytes) * 1024 / 1e6)


def median(values: Iterable[float]) -> float:
    return round(statistics.median(values), 2)
