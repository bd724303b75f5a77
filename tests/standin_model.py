"""A scripted stand-in for a model API, so that real agents can run offline.

Speaks Anthropic Messages, OpenAI's chat completions and Responses, and Gemini's format, streamed or
not, on 127.0.0.1 only. The script is a list of turns:

    {"when": "fix it", "calls": [{"name": "Read", "input": {...}}], "text": "done"}

A turn answers the newest user message that has a line starting with ``when``: one call per
reply, then ``text``. The position is counted from the request's own history, so retries,
resumed sessions and subagents need no state here. Requests that offer no tools (titles,
summaries) or match no turn get FALLBACK.

A turn's ``tokens`` is the prompt size that its first reply reports: a large one makes an agent
compact. In the Responses format, a call whose ``input`` is a string goes to a free-form tool.
"""

from __future__ import annotations

import json
import uuid
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

Json = dict[str, Any]

MODEL = "standin"
FALLBACK = "stand-in reply"


@dataclass(frozen=True)
class Reply:
    step: str | Json  # final text, or one tool call: {"name", "input"}
    tokens: int = 1


def prompt_lines(message: Json) -> list[str]:
    """The lines of a user prompt; none for tool results and other roles."""
    if message.get("type") == "agent_message":  # a Codex subagent's task
        texts = [block.get("encrypted_content", "") for block in message["content"]]
        return [line for text in texts for line in text.splitlines()]
    if message.get("role") != "user":
        return []
    content = message.get("content") or message.get("parts") or ""
    if isinstance(content, str):
        return content.splitlines()
    if any(block.get("type") == "tool_result" or "functionResponse" in block for block in content):
        return []
    return [line for block in content for line in block.get("text", "").splitlines()]


def is_reply(message: Json) -> bool:
    """Whether the model wrote it. In the Responses format a call is an item with no role."""
    calls = ("function_call", "custom_tool_call")
    return message.get("role") in ("assistant", "model") or message.get("type") in calls


def history(request: Json) -> list[Json]:
    items = request.get("messages") or request.get("input") or request.get("contents") or []
    return [{"role": "user", "content": items}] if isinstance(items, str) else items


def offers_tools(request: Json) -> bool:
    """Codex lists the tools of its newer models in an input item."""
    return any(holder.get("tools") for holder in (request, *history(request)))


def next_reply(turns: list[Json], request: Json) -> Reply:
    """What the script says next, given the conversation so far."""
    if not offers_tools(request):
        return Reply(FALLBACK)
    replies = 0
    for message in reversed(history(request)):
        replies += is_reply(message)
        lines = prompt_lines(message)
        for turn in turns:
            if any(line.startswith(turn.get("when", "")) for line in lines):
                steps = [*turn.get("calls", []), turn.get("text", "done")]
                if replies >= len(steps):
                    return Reply(FALLBACK)
                return Reply(steps[replies], turn.pop("tokens", 1))
    return Reply(FALLBACK)


def sse(data: Json, event: str = "") -> str:
    name = f"event: {event}\n" if event else ""
    return f"{name}data: {json.dumps(data)}\n\n"


def new_id(prefix: str) -> str:
    return f"{prefix}_{uuid.uuid4().hex[:24]}"


def anthropic_message(reply: Reply, model: str) -> Json:
    if isinstance(step := reply.step, str):
        block, stop = {"type": "text", "text": step}, "end_turn"
    else:
        block, stop = {"type": "tool_use", "id": new_id("toolu"), **step}, "tool_use"
    return {
        "id": new_id("msg"),
        "type": "message",
        "role": "assistant",
        "model": model,
        "content": [block],
        "stop_reason": stop,
        "stop_sequence": None,
        "usage": {"input_tokens": reply.tokens, "output_tokens": 1},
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
        yield sse(event, event["type"])


def openai_completion(reply: Reply, model: str) -> Json:
    message: Json = {"role": "assistant", "content": None}
    if isinstance(step := reply.step, str):
        message["content"], stop = step, "stop"
    else:
        function = {"name": step["name"], "arguments": json.dumps(step["input"])}
        call = {"index": 0, "id": new_id("call"), "type": "function", "function": function}
        message["tool_calls"], stop = [call], "tool_calls"
    return {
        "id": new_id("chatcmpl"),
        "object": "chat.completion",
        "created": 0,
        "model": model,
        "choices": [{"index": 0, "message": message, "finish_reason": stop}],
        "usage": {
            "prompt_tokens": reply.tokens,
            "completion_tokens": 1,
            "total_tokens": reply.tokens + 1,
        },
    }


def openai_stream(completion: Json, /) -> Iterator[str]:
    choice = completion["choices"][0]
    for delta, stop in ((choice["message"], None), ({}, choice["finish_reason"])):
        choices: list[Json] = [{"index": 0, "delta": delta, "finish_reason": stop}]
        yield sse({**completion, "object": "chat.completion.chunk", "choices": choices})
    yield "data: [DONE]\n\n"


def responses_item(step: str | Json) -> Json:
    if isinstance(step, str):
        content = [{"type": "output_text", "text": step, "annotations": []}]
        return {"type": "message", "id": new_id("msg"), "role": "assistant", "content": content}
    call = {**step, "call_id": new_id("call")}
    if isinstance(call["input"], str):
        return {"type": "custom_tool_call", "id": new_id("ctc"), **call}
    arguments = json.dumps(call.pop("input"))
    return {"type": "function_call", "id": new_id("fc"), "arguments": arguments, **call}


def responses_response(reply: Reply, model: str) -> Json:
    return {
        "id": new_id("resp"),
        "object": "response",
        "created_at": 0,
        "status": "completed",
        "model": model,
        "output": [responses_item(reply.step)],
        "usage": {
            "input_tokens": reply.tokens,
            "output_tokens": 1,
            "total_tokens": reply.tokens + 1,
        },
    }


def responses_stream(response: Json, /) -> Iterator[str]:
    item = response["output"][0]
    opened = {**response, "status": "in_progress", "output": []}
    events: list[Json] = [
        {"type": "response.created", "response": opened},
        {"type": "response.output_item.done", "output_index": 0, "item": item},
        {"type": "response.completed", "response": response},
    ]
    for event in events:
        yield sse(event, event["type"])


def gemini_content(reply: Reply, model: str) -> Json:
    part: Json
    if isinstance(step := reply.step, str):
        part = {"text": step}
    else:
        part = {"functionCall": {"name": step["name"], "args": step["input"]}}
    content = {"role": "model", "parts": [part]}
    return {
        "responseId": new_id("resp"),
        "modelVersion": model,
        "candidates": [{"index": 0, "content": content, "finishReason": "STOP"}],
        "usageMetadata": {
            "promptTokenCount": reply.tokens,
            "candidatesTokenCount": 1,
            "totalTokenCount": reply.tokens + 1,
        },
    }


def gemini_stream(content: Json, /) -> Iterator[str]:
    yield sse(content)


@dataclass(frozen=True)
class Wire:
    build: Callable[[Reply, str], Json]
    stream: Callable[[Json], Iterator[str]]
    always_streams: bool = False


# Both tables go by how the request's path ends.
WIRES = {
    "/messages": Wire(anthropic_message, anthropic_stream),
    "/chat/completions": Wire(openai_completion, openai_stream),
    "/responses": Wire(responses_response, responses_stream),
    ":generateContent": Wire(gemini_content, gemini_stream),
    ":streamGenerateContent": Wire(gemini_content, gemini_stream, always_streams=True),
}
TOKEN_COUNTS: dict[str, Json] = {
    "/messages/count_tokens": {"input_tokens": 1},
    ":countTokens": {"totalTokens": 1},
}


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
        for ending, count in TOKEN_COUNTS.items():
            if path.endswith(ending):
                self.send_json(count)
                return
        wire = next((wire for ending, wire in WIRES.items() if path.endswith(ending)), None)
        if wire is None:
            self.send_error(404)
            return
        self.server.requests.append(request)
        response = wire.build(next_reply(self.server.turns, request), request.get("model", MODEL))
        if wire.always_streams or request.get("stream"):
            self.send_body("text/event-stream", "".join(wire.stream(response)))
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
