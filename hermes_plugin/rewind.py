"""Forwards Hermes's events and commands to ``neuralmind rewind``.

Registers the hooks ``on_session_start``, ``pre_llm_call``, ``post_tool_call`` and
``on_session_end``, the command ``hermes memory-rewind`` and the slash command
``/memory-history``. Every hook returns ``None``, so nothing reaches a prompt.
"""

from __future__ import annotations

import argparse
import json
import logging
import subprocess
import sys
import threading
from typing import Any

from .host import NO_CONSOLE_WINDOW, Host, binary_of
from .profiles import Profile, is_enabled, may_be_routed
from .turns import remember

logger = logging.getLogger(__name__)

# A snapshot takes milliseconds, and waiting for it credits each change to the right call.
# One that takes longer is left to finish by itself, even after Hermes exits.
BASELINE_WAIT_SECONDS = 5.0
CHANGE_WAIT_SECONDS = 1.0
CHAT_TIMEOUT_SECONDS = 20.0

WRITING_TOOLS = ("memory", "skill_manage", "write_file", "patch")
NO_BINARY = "neuralmind was not found; run `neuralmind install-hermes-plugin --rewind` again."
OFF = "This profile keeps no history. `neuralmind install-hermes-plugin --rewind` starts one."
UNKNOWN_PROFILE = (
    "This gateway routes chats to several profiles, and does not say which this one is. "
    "Run `hermes -p PROFILE memory-rewind log` on the host."
)
OTHER_PLUGIN = "memory-rewind"


def register(ctx: Any, host: Host) -> None:
    """Add the history's hooks, and its commands unless the memory-rewind plugin provides them."""
    rewind = _Rewind(host)
    ctx.register_hook("on_session_start", rewind.on_session_start)
    ctx.register_hook("pre_llm_call", rewind.pre_llm_call)
    ctx.register_hook("post_tool_call", rewind.post_tool_call)
    ctx.register_hook("on_session_end", rewind.on_session_end)
    if is_enabled(OTHER_PLUGIN):
        return
    ctx.register_cli_command(
        "memory-rewind",
        "Browse and restore past versions of memory and skills",
        _accept_any_arguments,
        rewind.run_command,
    )
    ctx.register_command(
        "memory-history",
        rewind.answer_chat,
        description="Show past versions of memory and skills (read-only)",
        args_hint="[version] [target]",
    )


class _Rewind:
    def __init__(self, host: Host) -> None:
        self._host = host
        # post_tool_call does not report the platform, so it is remembered from the other hooks.
        self._platforms: dict[str, str] = {}
        self._platforms_lock = threading.Lock()

    def on_session_start(
        self, session_id: object = None, platform: object = None, **_: object
    ) -> None:
        self._session(session_id, platform)
        self._send({"event": "session_start"}, BASELINE_WAIT_SECONDS)

    def pre_llm_call(self, session_id: object = None, platform: object = None, **_: object) -> None:
        self._session(session_id, platform)
        self._send({"event": "turn_start"}, BASELINE_WAIT_SECONDS)

    def post_tool_call(
        self,
        tool_name: object = None,
        args: object = None,
        result: object = None,
        status: object = None,
        session_id: object = None,
        **_: object,
    ) -> None:
        if tool_name not in WRITING_TOOLS:
            return
        call = {"tool": tool_name, "status": _text(status), **_names(args)}
        event = {
            "event": "tool_call",
            "call": call,
            "files": _files(args, result),
            "session": self._session(session_id),
        }
        self._send(event, CHANGE_WAIT_SECONDS)

    def on_session_end(
        self, session_id: object = None, platform: object = None, **_: object
    ) -> None:
        event = {"event": "turn_end", "session": self._session(session_id, platform)}
        self._send(event, CHANGE_WAIT_SECONDS)

    def run_command(self, namespace: argparse.Namespace) -> None:
        # Hermes ignores a handler's result, so the exit status has to be raised.
        profile = self._host.profile()
        if profile is None:
            sys.exit(OFF)
        try:
            command = _command(profile, *namespace.rewind_arguments)
            sys.exit(subprocess.run(command, check=False).returncode)
        except OSError as error:
            sys.exit(f"memory-rewind: {error}")

    def answer_chat(self, raw_args: str = "") -> str:
        if may_be_routed():
            return UNKNOWN_PROFILE
        profile = self._host.profile()
        if profile is None or not profile.has_rewind:
            return OFF
        try:
            return subprocess.run(
                _command(profile, "chat", "--", raw_args),
                env=profile.environ,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                timeout=CHAT_TIMEOUT_SECONDS,
                creationflags=NO_CONSOLE_WINDOW,
                check=True,
            ).stdout.rstrip()
        except (OSError, ValueError, subprocess.SubprocessError) as error:
            # The cause names host paths, and a chat may be a group's.
            logger.warning("/memory-history failed: %s", error)
            return "The history could not be read. Run `hermes memory-rewind status` on the host."

    def _session(self, session_id: object, platform: object = None) -> dict[str, str | None] | None:
        if not isinstance(session_id, str) or not session_id:
            return None
        with self._platforms_lock:
            latest = _text(platform) or self._platforms.get(session_id)
            if latest:
                remember(self._platforms, session_id, latest)
        return {"id": session_id, "platform": latest}

    def _send(self, event: object, wait_seconds: float) -> None:
        try:
            profile = self._host.profile()
            if not profile or not profile.has_rewind or profile.is_bypassed:
                return
            if is_enabled(OTHER_PLUGIN):
                return
            arguments = (profile, _command(profile, "hook"), event)
            sender = threading.Thread(target=_deliver, args=arguments, daemon=True)
            sender.start()
            sender.join(wait_seconds)
        except Exception:  # a hook never harms a turn
            logger.exception("no version was recorded")


def _command(profile: Profile, *arguments: str) -> list[str]:
    binary = binary_of(profile)
    if binary is None:
        raise FileNotFoundError(NO_BINARY)
    return [binary, "rewind", f"--hermes-home={profile.home}", "--from-hermes", *arguments]


def _deliver(profile: Profile, command: list[str], event: object) -> None:
    try:
        finished = subprocess.run(
            command,
            env=profile.environ,
            input=json.dumps(event).encode(),
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            start_new_session=True,  # Ctrl-C interrupts the turn, not the snapshot
            creationflags=NO_CONSOLE_WINDOW,
            check=False,
        )
    except OSError as error:
        logger.warning("no version was recorded: %s", error)
        return
    if finished.stderr:
        logger.warning("%s", finished.stderr.decode(errors="replace").strip())


def _text(value: object) -> str | None:
    # Half of a surrogate pair, which a model can send, is not valid JSON for the host.
    return value.encode(errors="replace").decode() if isinstance(value, str) else None


def _names(args: object) -> dict[str, object]:
    """The arguments that say what a call did, without the content that it wrote."""
    if not isinstance(args, dict):
        return {}
    names: dict[str, object] = {key: _text(args.get(key)) for key in ("action", "target", "name")}
    if isinstance(args.get("operations"), list):
        names["operations"] = [_names(operation) for operation in args["operations"]]
    return names


def _files(args: object, result: object) -> list[str]:
    """The paths that a call named or reported as written."""
    paths = [args.get("path")] if isinstance(args, dict) else []
    try:
        paths += json.loads(result)["files_modified"] if isinstance(result, str) else []
    except (ValueError, LookupError, TypeError):
        logger.debug("the call reported no written files")
    return [text for text in map(_text, paths) if text]


def _accept_any_arguments(parser: argparse.ArgumentParser) -> None:
    # With no dash among the prefixes, argparse passes every flag on, --help included.
    parser.prefix_chars = "\0"
    parser.add_argument("rewind_arguments", nargs=argparse.REMAINDER)
