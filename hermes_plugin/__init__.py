"""NeuralMind for Hermes: translates Hermes's events, and leaves the rest to ``neuralmind``."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from .events import Events
from .host import Host
from .profiles import Profiles

FOLDER = Path(__file__).resolve().parent


def register(ctx: Any) -> None:
    profiles = Profiles(FOLDER)
    host = Host(profiles)
    events = Events(host)
    ctx.register_hook("pre_llm_call", events.pre_llm_call)
    ctx.register_hook("post_tool_call", events.post_tool_call)
    ctx.register_hook("post_llm_call", events.post_llm_call)
    ctx.register_hook("transform_tool_result", events.transform_tool_result)
    ctx.register_hook("transform_llm_output", events.transform_llm_output)
    if hasattr(ctx, "register_middleware"):
        ctx.register_middleware("tool_request", events.tool_request)

    # A plugin's skill is loaded on request, so it leaves the system prompt as it is.
    skill = FOLDER / "SKILL.md"
    if skill.exists() and hasattr(ctx, "register_skill"):
        ctx.register_skill("neuralmind", skill, "Find code in this project by meaning")

    if profiles.any_has_rewind():
        from . import rewind

        rewind.register(ctx, host)
