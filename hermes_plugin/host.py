"""Runs ``neuralmind _hook``. A failure costs only our context, and one warning."""

from __future__ import annotations

import json
import logging
import shutil
import subprocess
import threading
from pathlib import Path
from typing import NamedTuple

from .profiles import Json, Profile, Profiles, Unreadable

logger = logging.getLogger(__name__)

DEFAULT_TIMEOUT_SECONDS = 8.0
# An unbounded wait would overflow the clock.
MAX_TIMEOUT_SECONDS = 3600.0
# Fits in a pipe on every platform, so that writing it never waits for the reader.
SMALL_EVENT_BYTES = 4096
NO_CONSOLE_WINDOW: int = getattr(subprocess, "CREATE_NO_WINDOW", 0)

REINSTALL = "run `neuralmind install-hermes-plugin` again"
DIAGNOSE = "run `neuralmind doctor` in the project"


class Answer(NamedTuple):
    context: str = ""
    """For the model."""
    notice: str = ""
    """For the user."""


class Host:
    def __init__(self, profiles: Profiles) -> None:
        self._profiles = profiles
        self._warned: set[str] = set()

    def profile(self) -> Profile | None:
        """The caller's profile, if it uses the plugin."""
        try:
            return self._profiles.current()
        except Unreadable as error:
            # Without its pin or its switches, an event could land where it must not.
            fix = (
                f"delete it and {REINSTALL}"
                if error.file.suffix == ".json"
                else "let Hermes read it"
            )
            self.warn(f"cannot read {error.file}", fix, error)
            return None

    def ask(self, profile: Profile, action: str, event: Json) -> Answer:
        """Hands an event over, and waits for what there is to say."""
        started = self._start(profile, action, event, subprocess.PIPE)
        reply = self._finish(profile, *started) if started else b""
        if not reply.strip():
            return Answer()
        try:
            parsed = json.loads(reply)
            context = parsed["hookSpecificOutput"]["additionalContext"]
            return Answer(str(context), str(parsed.get("systemMessage", "")))
        except (ValueError, LookupError, TypeError):
            self.warn("gave an answer that is not a hook's", REINSTALL)
            return Answer()

    def tell(self, profile: Profile, action: str, event: Json) -> None:
        """Hands an event over without waiting. Its process goes on even if Hermes exits."""
        started = self._start(profile, action, event, subprocess.DEVNULL)
        if started is None:
            return
        process, unsent = started
        if process.stdin and len(unsent) <= SMALL_EVENT_BYTES:
            try:
                with process.stdin as stdin:
                    stdin.write(unsent)
            except OSError:
                logger.debug("neuralmind ended before it read the event")
            process.stdin, unsent = None, b""
        # With something left to send, the thread keeps Hermes alive until it is sent.
        arguments = (profile, process, unsent)
        threading.Thread(target=self._finish, args=arguments, daemon=not unsent).start()

    def warn(self, problem: str, fix: str, detail: object = None) -> None:
        """Logs each kind of problem once, since it would recur on every turn."""
        if problem not in self._warned:
            self._warned.add(problem)
            logger.warning("neuralmind %s%s; %s", problem, f" ({detail})" if detail else "", fix)

    def _start(
        self, profile: Profile, action: str, event: Json, stdout: int
    ) -> tuple[subprocess.Popen[bytes], bytes] | None:
        binary = binary_of(profile)
        if binary is None:
            self.warn("was not found", f"put it on Hermes's PATH, or {REINSTALL}")
            return None
        pin = profile.config.get("project")
        payload = json.dumps({**event, "agent": "hermes", "pin": pin}).encode()
        try:
            process = subprocess.Popen(
                [binary, "_hook", action],
                stdin=subprocess.PIPE,
                stdout=stdout,
                stderr=subprocess.PIPE,
                env=profile.environ,
                start_new_session=True,  # Ctrl-C interrupts the turn, not a record
                creationflags=NO_CONSOLE_WINDOW,
            )
        except OSError as error:
            self.warn("cannot be started", REINSTALL, error)
            return None
        return process, payload

    def _finish(self, profile: Profile, process: subprocess.Popen[bytes], payload: bytes) -> bytes:
        try:
            reply, complaint = process.communicate(payload or None, _timeout(profile))
        except subprocess.TimeoutExpired:
            process.kill()
            # Reaped aside, since a stuck disk can outlast a kill.
            threading.Thread(target=process.communicate, daemon=True).start()
            self.warn("timed out", f"raise NEURALMIND_HERMES_TIMEOUT, or {DIAGNOSE}")
            return b""
        if process.returncode != 0:
            self.warn("failed", REINSTALL, f"exit code {process.returncode}")
            return b""
        if complaint.strip():
            cause = complaint.decode(errors="replace").strip().splitlines()[0]
            self.warn("left something out", DIAGNOSE, cause)
        return reply or b""


def binary_of(profile: Profile) -> str | None:
    """The configured command, or else the one on PATH."""
    configured = profile.config.get("binary")
    found = shutil.which(configured) if isinstance(configured, str) else None
    return found or _on_path()


def _on_path() -> str | None:
    """Never a relative match, which would be a program that came with the project."""
    found = shutil.which("neuralmind")
    return found if found and Path(found).is_absolute() else None


def _timeout(profile: Profile) -> float:
    try:
        seconds = float(profile.environ.get("NEURALMIND_HERMES_TIMEOUT", ""))
    except ValueError:
        return DEFAULT_TIMEOUT_SECONDS
    return min(seconds, MAX_TIMEOUT_SECONDS) if seconds > 0 else DEFAULT_TIMEOUT_SECONDS
