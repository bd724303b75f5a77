"""Plays conversations through the real hooks, and keeps what each prompt got."""

import json
import os
import shutil
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bench import cases
from bench.checkout import Checkout
from bench.conversations import Conversation, Turn, Work
from bench.harness import Context, hook, timed, without_refresh

Settings = Callable[[Conversation], Mapping[str, str]]
"""The variables to play a conversation with."""
Definition = tuple[str, int, int]
"""A file, and a definition's first and last line."""

TRACE = "NEURALMIND_RECALL_TRACE"


@dataclass(frozen=True)
class Needs:
    """What a turn called for, among the files that its session had not opened."""

    edited: frozenset[str]
    opened: frozenset[str]
    """Read or edited."""
    is_idle: bool
    """It called for no file at all, opened or not."""

    @classmethod
    def of(cls, turn: Turn, project: Path, seen: set[str]) -> "Needs":
        if turn.gold is not None:
            return cls(frozenset(turn.gold), frozenset(turn.gold), not turn.gold)
        work = turn.work
        read, edited = (frozenset(present(project, it)) - seen for it in (work.read, work.edited))
        return cls(edited, read | edited, not (work.read or work.edited or work.created))


@dataclass(frozen=True)
class Played:
    project: str
    turn: Turn
    needs: Needs
    block: str
    millis: float
    definitions: Sequence[Definition] = ()
    """Those of `query`, in order, if the turn's changed lines are known."""
    trace: Sequence[Any] = ()


def play(context: Context, every: Sequence[Conversation], settings: Settings) -> list[Played]:
    """Each scored turn, with as many places at once as there are processors."""
    by_place = defaultdict(list)
    for conversation in every:
        by_place[conversation.place].append(conversation)

    def play_place(some: list[Conversation]) -> list[Played]:
        played: list[Played] = []
        for project, it in (in_repository if some[0].commit else in_release)(context, some):
            played += Player(context.binary, project, it, settings(it)).play()
        return played

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return [it for some in pool.map(play_place, by_place.values()) for it in some]


def in_repository(
    context: Context, some: Sequence[Conversation]
) -> Iterator[tuple[Path, Conversation]]:
    """Oldest first, so that a session learns from the earlier ones, and from no later one."""
    checkout = Checkout(context, some[0].place)
    for conversation in sorted(some, key=lambda it: (checkout.time_of(it.commit), it.commit)):
        checkout.move_to(conversation.commit)
        timed([context.binary, "build", checkout.root], checkout.root)
        yield checkout.root, conversation
    shutil.rmtree(checkout.root)


def in_release(
    context: Context, some: Sequence[Conversation]
) -> Iterator[tuple[Path, Conversation]]:
    """Each with nothing learned from the others."""
    project = cases.built(context, some[0].place)
    state = project / ".neuralmind"
    for conversation in some:
        for folder in ("sessions", "recaps", "log"):
            shutil.rmtree(state / folder, ignore_errors=True)
        for file in ("synapses/log", "synapses/personal", "edited"):
            (state / file).unlink(missing_ok=True)
        yield project, conversation


def present(project: Path, paths: Sequence[str]) -> list[str]:
    return [path for path in paths if (project / path).is_file()]


@dataclass(frozen=True)
class Player:
    binary: Path
    project: Path
    conversation: Conversation
    env: Mapping[str, str]

    def play(self) -> Iterator[Played]:
        seen: set[str] = set()
        with without_refresh(self.project):
            for turn in self.conversation.turns:
                seen |= self.do(turn.before)
                played = self.ask(turn, Needs.of(turn, self.project, seen))
                if turn.set:
                    yield played
                seen |= self.do(turn.work)

    def do(self, work: Work) -> set[str]:
        touched = set()
        for action, paths in (("compress-read", work.read), ("edit-activity", work.edited)):
            for path in present(self.project, paths):
                fields = {"session_id": self.conversation.id, "tool_input": {"file_path": path}}
                hook(self.binary, self.project, action, fields)
                touched.add(path)
        # No file has really changed, so there is nothing for a prompt to read again.
        (self.project / ".neuralmind/edited").unlink(missing_ok=True)
        return touched

    def ask(self, turn: Turn, needs: Needs) -> Played:
        traced = self.project / ".neuralmind/recall-trace.jsonl"
        traced.unlink(missing_ok=True)
        env = {**self.env, "NEURALMIND_NO_LEARN": str(int(turn.gold is not None))}
        fields = {"session_id": self.conversation.id, "prompt": turn.prompt}
        run = hook(self.binary, self.project, "prompt-submit", fields, env)
        lines = traced.read_bytes().splitlines() if traced.exists() else []
        definitions = self.definitions(turn.prompt) if turn.lines and TRACE not in env else []
        trace = [json.loads(line) for line in lines]
        project = self.conversation.project
        return Played(project, turn, needs, run.stdout, run.millis, definitions, trace)

    def definitions(self, prompt: str) -> list[Definition]:
        query: list[str | Path] = [self.binary, "query", "--json", "--", self.project, prompt]
        files = json.loads(timed(query, self.project, env=self.env).stdout)["files"]
        return [
            (it["path"], one["line"], one["last_line"]) for it in files for one in it["symbols"]
        ]
