"""NeuralMind for Hermes: translates Hermes's events, and leaves the rest to ``neuralmind``."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from .events import Events
from .host import Host

FOLDER = Path(__file__).resolve().parent


def register(ctx: Any) -> None:
    host = Host(FOLDER / "config.json")
    events = Events(host)
    ctx.register_hook("pre_llm_call", events.pre_llm_call)
    ctx.register_hook("post_tool_call", events.post_tool_call)
    ctx.register_hook("post_llm_call", events.post_llm_call)

    # A plugin's skill is loaded on request, so it leaves the system prompt as it is.
    skill = FOLDER / "SKILL.md"
    if skill.exists() and hasattr(ctx, "register_skill"):
        ctx.register_skill("neuralmind", skill, "Find code in this project by meaning")

    if host.config().get("rewind") is True:
        from . import rewind

        rewind.register(ctx, host.binary)
