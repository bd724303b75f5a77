"""Only what a person typed is recorded, captured or remembered as the user's."""

import json

import pytest

CAPTURING = {"NEURALMIND_CAPTURE": 1}
CORRECTION = "no, use bun not npm in the uploader"
UNTYPED = [
    '<agent-message from="a1">\n{}\n</agent-message>',
    'Another Claude session sent a message:\n<teammate-message id="t">{}</teammate-message>',
    "<cross-session-message>a</cross-session-message>\n{}\n</cross-session-message>",
    '<channel source="chat">{}</channel>',
    "[SCHEDULED TASK - AUTOMATED FIRING OF A CONFIGURED PROMPT]\n{}",
    "<subagent_notification>{}</subagent_notification>",
    '<hook_prompt hook_run_id="stop:1">{}</hook_prompt>',
    "<system_instruction>{}</system_instruction>",
    "work kanban task t_4f2a9c1e",
]
WRAPPED = [
    "<system_instruction>\nForeign words.\n</system_instruction>\n\n{}",
    "{}\n\n<system-instruction>Foreign words.</system-instruction>",
    "<system_instruction>Foreign</system_instruction>{}\n<system_instruction>b</system_instruction>",
    "<hook_context>Foreign words.</hook_context>\n\n{}\n--- Content from referenced files ---\n"
    "Content from @a.py:\nForeign words.\n--- End of content ---",
    "# Context from my IDE setup:\n\nForeign words.\n\n## My request for Codex:\n{}\n",
]


def stored(project, folder):
    return "".join(file.read_text() for file in project.state.glob(f"{folder}/*.jsonl"))


def by_prompt(project, message):
    project.prompt(message, env=CAPTURING)


def by_stop(project, message):
    project.hook("stop", last_user_message=message, last_assistant_message="ok", env=CAPTURING)


def by_fleet(project, message):
    envelope = {"last_user_msg": message, "last_assistant_msg": "ok", "session_id": "s1"}
    project.run("fleet", "capture", stdin=json.dumps(envelope))


def by_fleet_tail(project, message):
    project.run("fleet", "capture", stdin=json.dumps({"transcript_tail": message}))


each_way = pytest.mark.parametrize("send", [by_prompt, by_stop, by_fleet, by_fleet_tail])


def test_what_nobody_typed_gets_no_recap_and_makes_no_lesson(shop):
    for form in UNTYPED:
        assert shop.prompt(form.format("remember: upload_with_retry must back off")) == ""
    assert shop.start(session="s2") == "" and shop.json("lessons", "list") == []
    mention = "<agent-message> shows up in upload_with_retry"
    assert "uploader.py" in shop.prompt(mention)
    assert "shows up in upload_with_retry" in shop.start(session="s3")


@each_way
def test_what_nobody_typed_is_not_captured(shop, send):
    for form in UNTYPED:
        send(shop, form.format(CORRECTION))
    assert stored(shop, "transcripts") == ""
    send(shop, CORRECTION)
    assert CORRECTION in stored(shop, "transcripts")


@each_way
def test_only_the_typed_words_are_captured(shop, send):
    for nth, form in enumerate(WRAPPED):
        send(shop, form.format(f"{CORRECTION} {nth}"))
        assert f'"{CORRECTION} {nth}"' in stored(shop, "transcripts")
    assert "Foreign" not in stored(shop, "transcripts") + stored(shop, "recaps")


@pytest.mark.parametrize("form", WRAPPED)
def test_only_the_typed_words_are_recapped_and_remembered(shop, form):
    shop.prompt(form.format("remember: uploads back off"))
    assert 'It started with: "remember: uploads back off"' in shop.start(session="s2")
    [lesson] = shop.state.glob("lessons/*.md")
    assert "uploads back off" in lesson.read_text() and "Foreign" not in lesson.read_text()
