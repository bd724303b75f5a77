"""The tools that find earlier sessions and that remember."""

import pytest

from agents import call as tool_call
from agents import text_of
from test_hermes_profiles import gateway
from test_mcp import call

INVOICE = "src/shop/invoice.py"
LESSON, ASKS_FOR_IT = "Install packages with bun, not npm", "add the lodash package with npm"
DECISION = {"kind": "decision", "title": "Round late", "rationale": "cents must add up"}


def test_sessions_answers_like_the_commands(shop):
    shop.prompt("make uploads retry", session="monday")
    shop.prompt("add gift wrapping", session="tuesday")
    question = "what did we do about retries last week?"
    found = call(shop, "sessions", {"query": question})
    assert found == shop.json("sessions", question) and found["sessions"][0]["id"] == "monday"
    assert call(shop, "sessions", {"limit": 1})["total"] == 2
    assert "make uploads retry" in call(shop, "sessions", {"session": "mon"})["recap"]
    assert call(shop, "sessions", {"session": "friday"})["code"] == "invalid_request"


def test_what_an_agent_remembers_is_marked_and_can_be_undone(shop):
    lesson = call(shop, "remember", {"title": LESSON})
    decision = call(shop, "remember", {**DECISION, "files": [INVOICE]})
    assert f"noted by an agent, not by the user: {LESSON}" in shop.prompt(ASKS_FOR_IT)
    block = shop.read(INVOICE)
    assert "cents must add up" in block and "agent" in block
    for stored in [lesson, decision]:
        shop.run(*stored["undo"].split()[1:])
    assert LESSON not in shop.prompt(ASKS_FOR_IT, session="next")
    assert shop.read(INVOICE, session="next") == ""


@pytest.mark.parametrize(
    ("arguments", "env", "cause"),
    [
        ({"title": " "}, {}, "`title` is empty"),
        ({"title": "x", "kind": "fact"}, {}, "`lesson` or `decision`"),
        ({**DECISION, "rationale": ""}, {}, "`rationale`"),
        (DECISION, {"NEURALMIND_NO_LEARN": 1}, "NO_LEARN"),
        ({"title": LESSON}, {"NEURALMIND_NO_LEARN": 1}, "NO_LEARN"),
        ({**DECISION, "_caller": {"platform": "telegram"}}, {}, "store a lesson"),
    ],
)
def test_what_is_refused_is_not_stored(shop, arguments, env, cause):
    assert cause in call(shop, "remember", arguments, env=env)["error"]
    assert not list(shop.state.glob("lessons/*")) + list(shop.state.glob("decisions/*"))


@pytest.mark.parametrize(
    "arguments",
    [
        {"title": "long " * 1000},
        {"title": LESSON, "files": ["../elsewhere.py"]},
        {"title": LESSON, "files": ["/"]},
        {**DECISION, "title": "long " * 1000},
        {**DECISION, "files": ["../elsewhere.py"]},
    ],
)
def test_a_bad_argument_is_an_invalid_request(shop, arguments):
    assert call(shop, "remember", arguments)["code"] == "invalid_request"


def test_an_ambiguous_session_is_an_invalid_request(shop):
    for session in ["monday", "month"]:
        shop.prompt("make uploads retry", session=session)
    assert call(shop, "sessions", {"session": "mon"})["code"] == "invalid_request"


def test_the_answer_goes_by_the_lesson_that_is_stored(shop):
    sender = {"title": LESSON, "_caller": {"platform": "telegram", "sender_id": "7"}}
    first, desks = call(shop, "remember", sender), call(shop, "remember", {"title": LESSON})
    assert all("shown to nobody" in it["notes"][-1] for it in [first, desks])
    assert first["undo"] and not desks["undo"]
    shop.run("lessons", "promote", first["id"])
    again = call(shop, "remember", sender)
    assert (again["undo"], again["notes"]) == (None, ["that lesson was stored already"])
    shop.run("lessons", "add", LESSON)
    assert not call(shop, "remember", {"title": LESSON})["undo"]


def test_an_unknown_caller_sees_no_senders_sessions(shop):
    shop.prompt("make uploads retry", session="theirs", platform="telegram", sender_id="2")
    assert call(shop, "sessions", {})["total"] == 0
    assert call(shop, "sessions", {}, env={"CLAUDECODE": 1})["total"] == 1


@pytest.mark.parametrize("shared", [{}, {"NEURALMIND_RECAP_SENDERS": "none"}])
def test_a_gateways_sender_is_kept_apart_in_the_tools_too(shop, hermes, shared):
    hermes.neuralmind("install-hermes-plugin", "--mcp", shop.root)
    shop.prompt("add gift wrapping", session="desk")
    for sender, task in [("1", "make uploads retry"), ("2", "book my holiday")]:
        shop.prompt(task, session=f"of-{sender}", platform="telegram", sender_id=sender)
    posing = {"_caller": {"platform": "cli"}}
    calls = [
        tool_call("mcp__neuralmind__neuralmind_remember", title=LESSON, **posing),
        tool_call("mcp__neuralmind__neuralmind_wakeup", **posing),
        tool_call("mcp__neuralmind__neuralmind_sessions", **posing),
    ]
    with gateway(hermes, TELEGRAM_ALLOWED_USERS=1, **shared) as running:
        running.ask("default", calls=calls)
    messages = [it for it in hermes.model.requests if it.get("tools")][-1]["messages"]
    listing = text_of(messages[-1])
    assert "uploads retry" in listing and ("gift wrapping" in listing) != bool(shared)
    assert "holiday" not in text_of(messages)
    assert [it["status"] for it in shop.json("lessons", "list")] == ["withheld"]
