"""Remembers whose each turn is and where its session works, which most hooks are not told."""

from __future__ import annotations

import os
import threading
from collections.abc import Hashable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .authors import SERVICE_PLATFORMS, Launcher, is_attended, is_review
from .profiles import Json, Profile, ask_hermes

# A gateway runs for months: remember only its latest turns.
MAX_REMEMBERED = 1024
# Each costs an event in no project one search for a project.
MAX_EARLIER_CWDS = 32


@dataclass
class Turn:
    is_users: bool
    cwd: str
    platform: str = ""
    sender_id: str = ""
    is_task: bool = False
    """A service or an integration asks, which gets recall but is not recorded."""
    earlier_cwds: tuple[str, ...] = ()
    """Where the session's earlier turns began, latest first."""
    terminal_cwd: str = ""
    """Where this turn's last command ended."""

    def trail_to(self, cwd: str) -> tuple[str, ...]:
        """The `earlier_cwds` of a next turn in `cwd`. Only a `cd` keeps the session's project: a
        user who gives the session another folder has left it."""
        if cwd != (self.terminal_cwd or self.cwd):
            return ()
        return tuple(it for it in (self.cwd, *self.earlier_cwds) if it != cwd)[:MAX_EARLIER_CWDS]


class Turns:
    def __init__(self) -> None:
        self._turns: dict[tuple[Path, str, str], Turn] = {}
        self._launcher = Launcher()
        self._lock = threading.Lock()

    def begin(self, profile: Profile, call: Json, message: str) -> Turn:
        session, task = ids(call)
        is_aside, cwd = is_review(message), working_directory(call)
        is_task = call.get("platform") in SERVICE_PLATFORMS or self._launcher.is_program(call)
        turn = Turn(
            is_users=not is_aside and is_attended(call) and not is_task,
            is_task=is_task and not is_aside,
            cwd=cwd,
            platform=str(call.get("platform") or ""),
            sender_id=str(call.get("sender_id") or ""),
        )
        # The review borrows the user's session id, and compression changes that id in mid-turn.
        keys = [(session, task)] if is_aside else [(session, task), (session, ""), ("", task)]
        with self._lock:
            # Never by its task, which another session may have too.
            if session and (last := self._turns.get((profile.home, session, ""))):
                turn.earlier_cwds = last.trail_to(cwd)
            for key in keys:
                remember(self._turns, (profile.home, *key), turn)
        return turn

    def current(self, profile: Profile, call: Json) -> Turn:
        return self.begun(profile, call) or Turn(is_users=True, cwd=working_directory(call))

    def begun(self, profile: Profile, call: Json) -> Turn | None:
        session, task = ids(call)
        if is_review() or not is_attended(call):
            return Turn(is_users=False, cwd="")
        choices = [(session, task), (session, ""), ("", task)]
        keys = [(profile.home, *key) for key in choices if any(key)]
        with self._lock:
            turn = next((self._turns[key] for key in keys if key in self._turns), None)
            # After compression, the next turn comes under the session's new id.
            if turn and session and (profile.home, session, "") not in self._turns:
                remember(self._turns, (profile.home, session, ""), turn)
            return turn


def working_directory(call: Json) -> str:
    """The first that is known, even if it is gone: the next could be another project's."""
    task = ids(call)[1]
    own = task and ask_hermes("tools.terminal_tool", "get_session_cwd", task)
    own = own or ask_hermes("agent.runtime_cwd", "_session_cwd_override")
    if own:
        return str(own)
    terminal = os.environ.get("TERMINAL_CWD", "").strip()
    resolved = ask_hermes("agent.runtime_cwd", "resolve_agent_cwd")
    # In place of a directory that is gone, Hermes resolves to the process's.
    if terminal and (not resolved or not Path(terminal).is_dir()):
        return terminal
    return str(resolved or Path.cwd())


def ids(call: Json) -> tuple[str, str]:
    """The call's session and task."""
    return str(call.get("session_id") or ""), str(call.get("task_id") or "")


def remember(latest: dict[Any, Any], key: Hashable, value: object) -> None:
    """Stores `value` as the newest entry, and forgets the oldest if there are too many."""
    latest.pop(key, None)
    latest[key] = value
    if len(latest) > MAX_REMEMBERED:
        del latest[next(iter(latest))]
