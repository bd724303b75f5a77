"""A scripted stand-in for a model API, so that real agents can run offline.

Speaks Anthropic Messages and OpenAI chat completions, streamed or not, on 127.0.0.1 only.
The script is a list of turns:

    {"when": "fix it", "calls": [{"name": "Read", "input": {...}}], "text": "done"}

A turn answers the newest user message that has a line starting with ``when``: one call per
reply, then ``text``. The position is counted from the request's own history, so retries,
resumed sessions and subagents need no state here. Requests that offer no tools (titles,
summaries) or match no turn get FALLBACK.
"""

from __future__ import annotations

import json
import uuid
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

Json = dict[str, Any]
Reply = str | Json  # final text, or one tool call: {"name", "input"}

MODEL = "standin"
FALLBACK = "stand-in reply"


def prompt_lines(message: Json) -> list[str]:
    """The lines of a user prompt; none for tool results and other roles."""
    if message.get("role") != "user":
        return []
    content = message.get("content") or ""
    if isinstance(content, str):
        return content.splitlines()
    if any(block.get("type") == "tool_result" for block in content):
        return []
    return [line for block in content for line in block.get("text", "").splitlines()]


def next_reply(turns: list[Json], request: Json) -> Reply:
    """What the script says next, given the conversation so far."""
    if not request.get("tools"):
        return FALLBACK
    replies = 0
    for message in reversed(request.get("messages", [])):
        replies += message.get("role") == "assistant"
        lines = prompt_lines(message)
        for turn in turns:
            if any(line.startswith(turn.get("when", "")) for line in lines):
                steps: list[Reply] = [*turn.get("calls", []), turn.get("text", "done")]
                return steps[replies] if replies < len(steps) else FALLBACK
    return FALLBACK


def new_id(prefix: str) -> str:
    return f"{prefix}_{uuid.uuid4().hex[:24]}"


def anthropic_message(reply: Reply, model: str) -> Json:
    if isinstance(reply, str):
        block, stop = {"type": "text", "text": reply}, "end_turn"
    else:
        block, stop = {"type": "tool_use", "id": new_id("toolu"), **reply}, "tool_use"
    return {
        "id": new_id("msg"),
        "type": "message",
        "role": "assistant",
        "model": model,
        "content": [block],
        "stop_reason": stop,
        "stop_sequence": None,
        "usage": {"input_tokens": 1, "output_tokens": 1},
    }


def anthropic_stream(message: Json, /) -> Iterator[str]:
    block = message["content"][0]
    if block["type"] == "text":
        empty = {**block, "text": ""}
        delta = {"type": "text_delta", "text": block["text"]}
    else:
        empty = {**block, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
    stop = {"stop_reason": message["stop_reason"], "stop_sequence": None}
    events: list[Json] = [
        {"type": "message_start", "message": {**message, "content": [], "stop_reason": None}},
        {"type": "content_block_start", "index": 0, "content_block": empty},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": stop, "usage": message["usage"]},
        {"type": "message_stop"},
    ]
    for event in events:
        yield f"event: {event['type']}\ndata: {json.dumps(event)}\n\n"


def openai_completion(reply: Reply, model: str) -> Json:
    message: Json = {"role": "assistant", "content": None}
    if isinstance(reply, str):
        message["content"], stop = reply, "stop"
    else:
        function = {"name": reply["name"], "arguments": json.dumps(reply["input"])}
        call = {"index": 0, "id": new_id("call"), "type": "function", "function": function}
        message["tool_calls"], stop = [call], "tool_calls"
    return {
        "id": new_id("chatcmpl"),
        "object": "chat.completion",
        "created": 0,
        "model": model,
        "choices": [{"index": 0, "message": message, "finish_reason": stop}],
        "usage": {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2},
    }


def openai_stream(completion: Json, /) -> Iterator[str]:
    choice = completion["choices"][0]
    for delta, stop in ((choice["message"], None), ({}, choice["finish_reason"])):
        choices: list[Json] = [{"index": 0, "delta": delta, "finish_reason": stop}]
        chunk = {**completion, "object": "chat.completion.chunk", "choices": choices}
        yield f"data: {json.dumps(chunk)}\n\n"
    yield "data: [DONE]\n\n"


class StandinServer(ThreadingHTTPServer):
    """Run ``serve_forever`` on a thread, and point an agent at ``url``."""

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        self.turns: list[Json] = []
        self.requests: list[Json] = []


class Handler(BaseHTTPRequestHandler):
    server: StandinServer

    def do_GET(self) -> None:
        if self.path.partition("?")[0].endswith("/v1/models"):
            model = {"id": MODEL, "object": "model", "context_length": 200_000}
            self.send_json({"object": "list", "data": [model]})
        else:
            self.send_error(404)

    def do_POST(self) -> None:
        path = self.path.partition("?")[0]
        try:
            request = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))))
        except ValueError:
            request = None
        if not isinstance(request, dict):
            self.send_error(400, "the body must be a JSON object")
            return
        if path.endswith("/messages/count_tokens"):
            self.send_json({"input_tokens": 1})
            return
        if path.endswith("/messages"):
            build, stream = anthropic_message, anthropic_stream
        elif path.endswith("/chat/completions"):
            build, stream = openai_completion, openai_stream
        else:
            self.send_error(404)
            return
        self.server.requests.append(request)
        response = build(next_reply(self.server.turns, request), request.get("model", MODEL))
        if request.get("stream"):
            self.send_body("text/event-stream", "".join(stream(response)))
        else:
            self.send_json(response)

    def send_json(self, body: Json) -> None:
        self.send_body("application/json", json.dumps(body))

    def send_body(self, content_type: str, text: str) -> None:
        data = text.encode()
        self.send_response(200)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, format: str, *args: Any) -> None:
        """Stay quiet: ``requests`` is the record."""
