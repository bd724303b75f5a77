"""A correction travels from one real agent to the other."""

import json

import pytest

import standin_model
from agents import text_of

CAPTURE = {"NEURALMIND_CAPTURE": 1}
INSIGHT = "Install packages with bun, never with npm"


@pytest.fixture
def distilling(monkeypatch):
    """The model answers a request that offers it no tools, and no other, with a lesson."""
    reply = {"lessons": [{"title": "Use bun", "key_insight": INSIGHT, "tags": ["npm"]}]}
    monkeypatch.setattr(standin_model, "FALLBACK", json.dumps(reply))


def drain(agent, command):
    """Drains with our hooks live in the agent, and checks that they left no trace."""
    project = agent.project
    recaps = {file: file.read_bytes() for file in project.state.glob("recaps/*")}
    seen = len(agent.model.requests)
    live = CAPTURE | {"NEURALMIND_PROJECT": project.root, "TMPDIR": project.root}
    done = agent.neuralmind("lessons", "drain", "--command", command, "--json", env=live)

    requests = agent.model.requests[seen:]
    assert any("no, use bun not npm" in text_of(body["messages"]) for body in requests)
    assert not any(body.get("tools") for body in requests)
    assert not any("NeuralMind" in text_of(body["messages"]) for body in requests)
    assert recaps and recaps == {file: file.read_bytes() for file in project.state.glob("recaps/*")}
    assert not list(project.state.glob("transcripts/*"))
    [lesson] = json.loads(done.stdout)["lessons"]
    assert lesson["quarantined"]
    return lesson["id"]


def test_a_correction_in_hermes_reaches_claude_code(shop, hermes, claude, distilling):
    hermes.neuralmind("install-hermes-plugin")
    claude.neuralmind("install-hooks", "--global")
    hermes.ask("no, use bun not npm", env=CAPTURE)
    assert shop.json("fleet", "status")["pending_corrections"] == 1

    lesson = drain(claude, "claude -p")
    assert INSIGHT not in claude.ask("add the lodash package with npm").first_request
    shop.run("lessons", "promote", lesson)
    assert INSIGHT in claude.ask("add the lodash package with npm").first_request
    assert INSIGHT not in claude.ask("explain how the invoice total is rounded").first_request


def test_a_correction_in_claude_code_reaches_hermes(shop, hermes, claude, distilling):
    hermes.neuralmind("install-hermes-plugin")
    claude.neuralmind("install-hooks")
    turn = claude.ask("no, use bun not npm", answer="understood", env=CAPTURE)
    assert "understood" in (shop.state / f"transcripts/{turn.session}.jsonl").read_text()

    shop.run("lessons", "promote", drain(hermes, "hermes chat -q"))
    assert INSIGHT in hermes.ask("add the lodash package with npm").first_request
