"""Turns Hermes's hook calls into the events that Claude Code would send."""

from __future__ import annotations

import json
import os
import re
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from .authors import is_review
from .host import REINSTALL, Host
from .profiles import Json, Profile, own_server_folder
from .turns import Turn, Turns, ids, remember, working_directory

MCP_TOOL_PREFIX = "mcp__neuralmind__"
# The files that a V4A patch deletes or moves away.
REMOVED = re.compile(r"^\*\*\*\s*(?:Delete\s+File:\s*(.+)|Move\s+File:\s*(.+?)\s*->)", re.MULTILINE)


class Events:
    def __init__(self, host: Host) -> None:
        self._host = host
        self._turns = Turns()
        self._notices: dict[tuple[Path, str], str] = {}
        self._terminal_session = ""
        self._lock = threading.Lock()

    def pre_llm_call(self, **call: Any) -> dict[str, str] | None:
        with self._harmless():
            message, profile = _text(call.get("user_message")), self._served()
            if not profile:
                return None
            turn, context = self._turns.begin(profile, call, message), ""
            if turn.is_users:
                is_first = bool(call.get("is_first_turn"))
                event: Json = {"prompt": message, "first_turn": is_first}
                if cleared := self._replaced_session(call):
                    ending = {"session_id": cleared, "reason": "clear"}
                    self._host.ask(profile, "session-end", _event(call, turn, ending))
                    event["source"] = "clear"
                context, notice = self._host.ask(
                    profile, "prompt-submit", _event(call, turn, event)
                )
                if notice:
                    self._keep_notice(profile, call, notice)
            elif turn.is_task:
                task = _event(call, turn, {"tool_input": {"prompt": message}})
                context = self._host.ask(profile, "subagent-task", task).context
            return {"context": context} if context else None
        return None

    def post_tool_call(self, **call: Any) -> None:
        with self._harmless():
            translate = TOOLS.get(call.get("tool_name", ""))
            if translate and (profile := self._served()):
                turn = self._turns.current(profile, call)
                if translate is _shell:
                    turn.terminal_cwd = working_directory(call)
                if turn.is_users and (translated := translate(call)):
                    action, event = translated
                    self._host.tell(profile, action, _event(call, turn, event))

    def transform_tool_result(self, **call: Any) -> str | None:
        """Adds the lessons and decisions about a file to the first result that touches it."""
        with self._harmless():
            translate, result = TOOLS.get(call.get("tool_name", "")), call.get("result")
            is_about_files = translate in (_read, _edit) and isinstance(result, str)
            if translate and is_about_files and (profile := self._served()):
                turn = self._turns.current(profile, call)
                if turn.is_users and (translated := translate(call)):
                    event = _event(call, turn, translated[1])
                    if context := self._host.ask(profile, "stale-guard", event).context:
                        return _with_context(str(result), context)
        return None

    def transform_llm_output(self, **call: Any) -> str | None:
        """Ends the answer with the turn's notice: a plugin has no other way to the user."""
        with self._harmless():
            if self._notices and not is_review() and (profile := self._served()):
                with self._lock:
                    notice = self._notices.pop((profile.home, ids(call)[0]), "")
                if notice:
                    return f"{_text(call.get('response_text'))}\n\n{notice}"
        return None

    def post_llm_call(self, **call: Any) -> None:
        with self._harmless():
            profile = self._served()
            if profile and (turn := self._turns.current(profile, call)).is_users:
                event = {
                    "last_user_message": _text(call.get("user_message")),
                    "last_assistant_message": _text(call.get("assistant_response")),
                }
                self._host.tell(profile, "stop", _event(call, turn, event))

    def tool_request(self, **call: Any) -> Json | None:
        """Tells our MCP server who calls, and from where: a process starts one server for all its
        profiles, senders and worktrees."""
        with self._harmless():
            if not _text(call.get("tool_name")).startswith(MCP_TOOL_PREFIX):
                return None
            args, cwd = _object(call.get("args")), working_directory(call)
            # Whatever the model has put there is replaced.
            args = args | {"_caller": self._caller(call, cwd)}
            if (folder := own_server_folder()) is not None:
                steps = [cwd, folder, _text(args.get("project_path"))]
                args["project_path"] = str(Path(*(Path(step).expanduser() for step in steps)))
            return {"args": args}
        return None

    def _caller(self, call: Json, cwd: str) -> Json:
        profile = self._host.profile()
        turn = self._turns.begun(profile, call) if profile else None
        if not (turn and turn.is_users):
            # A subagent, a job or a turn that we did not see begin may be any sender's.
            turn = Turn(is_users=False, cwd=cwd, platform="unattended")
        shared = (profile.environ if profile else os.environ).get("NEURALMIND_RECAP_SENDERS")
        who = {"platform": turn.platform, "sender_id": turn.sender_id, "shared_senders": shared}
        return {"cwd": cwd, **who}

    def _served(self) -> Profile | None:
        profile = self._host.profile()
        return profile if profile and not profile.is_bypassed else None

    def _replaced_session(self, call: Json) -> str:
        """A terminal has one session at a time, so a first turn after another's follows `/new`."""
        if call.get("platform") != "cli":
            return ""
        last, self._terminal_session = self._terminal_session, ids(call)[0]
        return last if call.get("is_first_turn") and last != self._terminal_session else ""

    def _keep_notice(self, profile: Profile, call: Json, notice: str) -> None:
        key = (profile.home, ids(call)[0])
        with self._lock:
            # An interrupted turn has no answer, so its notice waits for the next.
            waiting = self._notices.get(key, "")
            remember(self._notices, key, "\n".join(filter(None, [waiting, notice])))

    @contextmanager
    def _harmless(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # a hook never harms a turn
            self._host.warn("could not follow an event", REINSTALL, type(error).__name__)


def _event(call: Json, turn: Turn, fields: Json) -> Json:
    who = {"session_id": ids(call)[0], "platform": turn.platform, "sender_id": turn.sender_id}
    return {**who, "cwd": turn.cwd, "earlier_cwds": turn.earlier_cwds, **fields}


def _with_context(result: str, context: str) -> str:
    """Hermes parses a result again, so one that is a JSON object stays one."""
    try:
        parsed = json.loads(result)
    except ValueError:
        parsed = None
    if isinstance(parsed, dict):
        return json.dumps(parsed | {"neuralmind": context}, ensure_ascii=False)
    return f"{result}\n\n{context}"


def _edit(call: Json) -> tuple[str, Json] | None:
    if not _succeeded(call):
        return None
    args = _object(call.get("args"))
    files = _object(call.get("result")).get("files_modified") or [_named_file(call)]
    removed = {
        Path("".join(name).strip()).name for name in REMOVED.findall(_text(args.get("patch")))
    }
    files = [it for it in files if it and (Path(it).name not in removed or Path(it).exists())]
    return ("edit-activity", {"tool_input": {"file_paths": files}}) if files else None


def _read(call: Json) -> tuple[str, Json] | None:
    file = _named_file(call) if _succeeded(call) else None
    return ("read-activity", {"tool_input": {"file_path": file}}) if file else None


def _shell(call: Json) -> tuple[str, Json] | None:
    """A command that ran counts whatever its exit code: failures are what one looks back at."""
    result = _object(call.get("result"))
    if call.get("status") not in (None, "ok", "error") or not isinstance(result.get("output"), str):
        return None
    if result.get("error") and not result["output"]:
        return None
    # A command that goes on in the background is reported as a success, with its process.
    exit_code = None if "pid" in result else result.get("exit_code")
    return "compress-bash", {
        "tool_input": {"command": _text(_object(call.get("args")).get("command"))},
        "tool_response": {"stdout": result["output"], "exit_code": exit_code},
        "duration_ms": call.get("duration_ms"),
    }


TOOLS: dict[str, Callable[[Json], tuple[str, Json] | None]] = {
    "write_file": _edit,
    "patch": _edit,
    "read_file": _read,
    "terminal": _shell,
}


def _succeeded(call: Json) -> bool:
    return call.get("status") in (None, "ok") and not _object(call.get("result")).get("error")


def _named_file(call: Json) -> str | None:
    """The call's ``path``, which is relative to the agent's latest ``cd``."""
    path = _text(_object(call.get("args")).get("path"))
    if not path or path.startswith("~"):
        return path or None
    return str(Path(working_directory(call), path))


def _text(message: object) -> str:
    """A message is text, or a list of parts when it has an attachment."""
    if isinstance(message, list):
        return "\n".join(filter(None, map(_text, message)))
    if isinstance(message, dict):
        return _text(message.get("text"))
    return message if isinstance(message, str) else ""


def _object(value: object) -> Json:
    """A dict, or the JSON object at the start of a string: Hermes may append a hint to it."""
    try:
        value = json.JSONDecoder().raw_decode(value)[0] if isinstance(value, str) else value
    except ValueError:
        return {}
    return value if isinstance(value, dict) else {}
