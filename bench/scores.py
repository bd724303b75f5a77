"""The measures of recall. docs/benchmarks.md explains them. Silence is a miss."""

import re
import statistics
from collections import defaultdict
from collections.abc import Iterable, Sequence

from bench.conversations import SESSIONS, Lines
from bench.harness import Report
from bench.play import Definition, Played

HEADING = "## NeuralMind associative recall"
FENCED = re.compile(r"(?ms)^(`{3,})[^\n]*\n.*?^\1$")
EXCERPT = re.compile(r"(?m)^From (.+), lines (\d+)-(\d+):$")
MAX_DEFINITION_LINES = 150


def by_set(every: Iterable[Played]) -> Report:
    sets = defaultdict(list)
    for it in every:
        sets[it.turn.set].append(it)
    return {name: score(some) for name, some in sorted(sets.items())}


def score(some: Sequence[Played]) -> dict[str, float]:
    marks = [of_real_turn(it) if it.turn.set == SESSIONS else of_case(it) for it in some]
    names = dict.fromkeys(name for row in marks for name in row)
    return {
        "cases": len(some),
        **{name: percent(row[name] for row in marks if name in row) for name in names},
        "mean_chars": round(statistics.mean(len(it.block) for it in some)),
        "median_ms": round(statistics.median(it.millis for it in some), 1),
    }


def of_case(it: Played) -> dict[str, bool]:
    files, lines = named_files(it.block), it.turn.lines
    marks = {"silent": not files}
    if it.needs.edited:
        marks |= {f"hit@{k}": bool(it.needs.edited & {*files[:k]}) for k in (1, 5)}
    if lines:
        shown = [(path, int(first), int(last)) for path, first, last in EXCERPT.findall(it.block)]
        marks["place@5"] = any(is_place(lines, one) for one in it.definitions[:5])
        marks["site"] = any(holds_change(lines, one) for one in shown)
    return marks


def of_real_turn(it: Played) -> dict[str, bool]:
    files = named_files(it.block)
    marks = {"silent": not files}
    if it.needs.edited:
        marks["unseen@5"] = bool(it.needs.edited & {*files[:5]})
    if files:
        marks["useful"] = bool(it.needs.opened & {*files})
    if it.needs.is_idle:
        marks["quiet"] = not files
    return marks


def is_place(lines: Lines, definition: Definition) -> bool:
    _, first, last = definition
    return last - first < MAX_DEFINITION_LINES and holds_change(lines, definition)


def holds_change(lines: Lines, part: Definition) -> bool:
    path, first, last = part
    return any(start <= last and first <= end for start, end in lines.get(path, []))


def named_files(context: str) -> list[str]:
    block = FENCED.sub("", context.partition(HEADING)[2])
    block = block.partition("\n## ")[0]
    docs = [doc for line in re.findall(r"(?m)^Docs: (.*)", block) for doc in line.split(", ")]
    return list(dict.fromkeys(re.findall(r"(?m)^- (.+?)(?::(?: |$)|$)", block) + docs))


def percent(outcomes: Iterable[bool]) -> float:
    return round(100 * statistics.fmean(outcomes), 1)
