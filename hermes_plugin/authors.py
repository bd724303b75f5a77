"""Tells the user's turns from those of a scheduler, another agent or Hermes itself."""

from __future__ import annotations

import os
import re

from .profiles import Json, ask_hermes

# Gateway platforms whose messages are a service's events, or another agent's.
SERVICE_PLATFORMS = ("webhook", "msgraph_webhook", "homeassistant", "raft", "a2a")
UNATTENDED_PLATFORMS = ("subagent", "cron", "curator", "kanban", *SERVICE_PLATFORMS)
# A subagent, and the agent that the desktop app starts to bring a preview's server back.
UNATTENDED_TASKS = ("sa-", "preview_")
REVIEW_OPENING = re.compile(r"Review the conversation above and (consider saving|update t)")


class Launcher:
    """Who started this process."""

    def __init__(self) -> None:
        # Taken now, since Hermes then sets it for its own session.
        self._outer_session = os.environ.get("HERMES_SESSION_ID", "")

    def is_program(self, call: Json) -> bool:
        """Whether a turn is of a run by the task board, an integration or another Hermes."""
        if call.get("session_id") == self._outer_session:
            self._outer_session = ""
        # A gateway or a terminal that an agent started has its variables, but serves people.
        return call.get("platform") == "cli" and bool(
            os.environ.get("HERMES_KANBAN_TASK")
            or os.environ.get("HERMES_SESSION_SOURCE") == "tool"
            or (self._outer_session and not os.isatty(0))
        )


def is_attended(call: Json) -> bool:
    """Whether nothing in a hook's arguments says that a program began its turn."""
    return not (
        call.get("platform") in UNATTENDED_PLATFORMS
        or call.get("parent_session_id")
        or str(call.get("session_id")).startswith("cron_")
        or str(call.get("task_id")).startswith(UNATTENDED_TASKS)
    )


def is_review(message: str = "") -> bool:
    """Whether the caller is the background review of memory and skills."""
    is_marked = ask_hermes("tools.skill_provenance", "is_background_review")
    return bool(is_marked or REVIEW_OPENING.match(message))
