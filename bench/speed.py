"""Times whole processes, each beside its peer. Needs ripgrep, git and GNU time."""

import json
import shutil
import statistics
import time
from collections.abc import Iterable, Sequence
from pathlib import Path

from bench import cases, peers
from bench.cases import Case
from bench.checkout import Checkout
from bench.harness import Context, Report, hook, percentile, timed

DJANGO = "pypi:django==3.2"
WITH_HISTORY = "sympy/sympy"
ROUNDS = 5
PEER_PROMPTS = 20
GIT = ["git", "-c", "user.name=Bench", "-c", "user.email=bench@example.com", "-c", "gc.auto=0"]


def run(context: Context) -> Report:
    every = cases.load(context)
    issues = [it for it in every if it.set == "swebench_lite" and "django" in it.corpus]
    django = cases.copy(context, DJANGO, context.scratch("speed"))
    report: Report = {"django_build": cold_build(context, django)}
    timed([*GIT, "init", "--quiet"], django)
    timed([*GIT, "add", "--all"], django)
    timed([*GIT, "commit", "--quiet", "--message", "Import"], django)
    report["django_unchanged_ms"] = unchanged_build(context, django)
    report["django_prompt"] = prompts(context, django, issues)
    report["django_other_hooks_ms"] = other_hooks(context, django)
    search = ["rg", "--files-with-matches", "get_queryset", "."]
    report["django_ripgrep_ms"] = median(timed(search, django).millis for _ in range(20))

    if context.clones:
        report["sympy_prompt"] = with_history(context)

    questions = [it for it in every if it.set == "questions"]
    projects = {spec: cases.built(context, spec) for spec in {it.corpus for it in questions}}
    asked = [(projects[case.corpus], case) for case in questions] * ROUNDS
    report["questions_ms"] = median(ask(context, *each, nth) for nth, each in enumerate(asked))
    if context.peer:
        peer = peers.PythonNeuralMind(context, context.peer)
        in_django = [Case(it.id, it.set, DJANGO, it.prompt, ()) for it in issues[:PEER_PROMPTS]]
        report["peer"] = {
            "django_build_seconds": round(peer.build(DJANGO)[1], 1),
            "django_prompt_ms": median(peer.ask(case, learn=True).millis for case in in_django),
            "questions_ms": median(peer.ask(case).millis for case in questions),
        }
    if context.kernel:
        report["kernel_build"] = cold_build(context, context.kernel)
        report["kernel_prompt"] = prompts(context, context.kernel, issues)
    return report


def with_history(context: Context) -> Report:
    """A large repository's issues, at the newest of their commits."""
    files = cases.folder_of(context).glob("history/*.jsonl")
    rows = [row for row in cases.rows(files) if row["repo"] == WITH_HISTORY]
    checkout = Checkout(context, WITH_HISTORY)
    checkout.move_to(max((row["commit"] for row in rows), key=checkout.time_of))
    timed([context.binary, "build"], checkout.root)
    issues = [Case(row["id"], row["set"], WITH_HISTORY, row["prompt"], ()) for row in rows]
    return prompts(context, checkout.root, issues)


def cold_build(context: Context, project: Path) -> Report:
    shutil.rmtree(project / ".neuralmind", ignore_errors=True)
    # Into the page cache, as a tree that someone works in is.
    timed(["rg", "--count", "--no-ignore", "--hidden", "e", "."], project)
    seconds, cpu, megabytes = usage(context, [context.binary, "build"], project)
    summary = json.loads(timed([context.binary, "build", "--json"], project).stdout)
    return {
        "files": summary["files"],
        "text_mb": round(summary["text_bytes"] / 1e6, 1),
        "seconds": seconds,
        "ms_per_mb": round(seconds * 1e9 / summary["text_bytes"], 1),
        "cpu_percent": cpu,
        "peak_mb": megabytes,
        "index_percent": round(100 * summary["index_bytes"] / summary["text_bytes"], 1),
    }


def unchanged_build(context: Context, project: Path) -> Report:
    pairs = [
        (timed([context.binary, "build"], project), timed(["git", "status"], project))
        for _ in range(20)
    ]
    return {
        "build": median(ours.millis for ours, _ in pairs),
        "git_status": median(git.millis for _, git in pairs),
    }


def prompts(context: Context, project: Path, issues: list[Case]) -> Report:
    """With recording on, and with whatever refreshes the prompts start."""
    times = [ask(context, project, case, nth) for nth, case in enumerate(issues * ROUNDS)]
    command: list[str | Path] = [context.binary, "_hook", "prompt-submit"]
    events = [{"cwd": str(project), "session_id": "peak", "prompt": it.prompt} for it in issues]
    peaks = [usage(context, command, project, json.dumps(event))[2] for event in events]
    return {"median_ms": median(times), "p99_ms": percentile(times, 0.99), "peak_mb": max(peaks)}


def ask(context: Context, project: Path, case: Case, nth: int) -> float:
    """In sessions of ten prompts."""
    fields = {"session_id": f"speed-{nth // 10}", "prompt": case.prompt}
    return hook(context.binary, project, "prompt-submit", fields).millis


def other_hooks(context: Context, project: Path) -> Report:
    files = sorted(project.glob("django/db/models/*.py"))
    report: Report = {}
    for action in ("compress-read", "stale-guard", "edit-activity", "session-start"):
        times = []
        for nth, file in enumerate(files):
            session = f"new-{nth}" if action == "session-start" else "work"
            event = {"session_id": session, "tool_input": {"file_path": str(file)}}
            times.append(
                hook(context.binary, project, action, event | {"source": "startup"}).millis
            )
            # An agent's next step comes after the refresh that this one started.
            time.sleep(0.3)
        report[action] = median(times)
    return report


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
