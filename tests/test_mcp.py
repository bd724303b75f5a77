"""The MCP server, through the official Python client."""

import asyncio
import json

import pytest
from mcp import ClientSession, McpError, StdioServerParameters
from mcp.client.stdio import stdio_client

LISTED = ["query", "wakeup", "skeleton", "search", "impact", "query_decisions"]
LISTED += ["sessions", "remember"]
WRITING = ["neuralmind_remember", "neuralmind_build"]
UNLISTED = ["next_likely", "synaptic_neighbors", "build", "stats"]


def connect(project, work, *, command=("neuralmind", "mcp"), cwd=None, env=None):
    """Runs `work(session)` against a server of its own."""
    server = StdioServerParameters(
        command=str(project.binary.with_name(command[0])),
        args=[str(arg) for arg in command[1:]],
        cwd=cwd or project.root,
        env=project.environment(**(env or {})),
    )

    async def run():
        async with stdio_client(server) as streams, ClientSession(*streams) as session:
            assert (await session.initialize()).serverInfo.name == "neuralmind"
            return await work(session)

    return asyncio.run(asyncio.wait_for(run(), 120))


async def ask(session, tool, /, **arguments):
    result = await session.call_tool(f"neuralmind_{tool}", arguments)
    [item] = result.content
    answer = json.loads(item.text)
    assert result.isError == ("error" in answer), answer
    return answer


def call(project, tool, arguments, **options):
    return connect(project, lambda session: ask(session, tool, **arguments), **options)


def tools(project, **options):
    return connect(project, lambda session: session.list_tools(), **options).tools


def test_eight_tools_are_listed_unless_all_are_asked_for(project):
    assert [tool.name for tool in tools(project)] == [f"neuralmind_{name}" for name in LISTED]
    every = tools(project, command=["neuralmind-mcp"], env={"NEURALMIND_MCP_TOOLS": "all"})
    assert [tool.name for tool in every] == [f"neuralmind_{name}" for name in LISTED + UNLISTED]
    for tool in every:
        assert tool.description
        assert "project_path" in tool.inputSchema["properties"]
        assert "project_path" not in tool.inputSchema["required"]
        assert bool(tool.annotations.readOnlyHint) == (tool.name not in WRITING)


def test_every_tool_answers(shop):
    uploader, config = "src/shop/uploader.py", "src/shop/config.py"
    shop.commit("Keep retrying\n\nDecision: `upload_with_retry` backs off, as the host throttles")
    for session in ["one", "two"]:
        for file in [uploader, config]:
            shop.edited(file, session=session)
    shop.settle()

    async def work(session):
        found = await ask(session, "query", question="how is an upload retried", learn=False)
        assert "def upload_with_retry" in found["context"]
        assert "src/shop/" in (await ask(session, "wakeup"))["context"]
        found = await ask(session, "skeleton", file_path=uploader, project_path=str(shop.root))
        assert found == shop.json("skeleton", uploader)
        found = await ask(session, "search", query="RetryPolicy", n=2, project_path=None)
        assert found == shop.json("search", "RetryPolicy", "--n", "2")
        found = await ask(session, "impact", symbol="backoff_settings")
        assert found == shop.json("impact", "backoff_settings")
        shop.write("NOTES.md", "See upload_with_retry.\n")
        found = await ask(session, "impact", symbol="upload_with_retry", text=True)
        assert found == shop.json("impact", "upload_with_retry", "--text")
        assert found["text_matches"]
        found = await ask(session, "query_decisions", query="upload_with_retry", mode="hybrid")
        assert "the host throttles" in found["decisions"][0]["rationale"]
        found = await ask(session, "next_likely", from_node=uploader)
        assert found["next"][0]["to_node"] == config
        found = await ask(session, "synaptic_neighbors", query=uploader)
        assert found["neighbors"][0]["node_id"] == config
        nodes = (await ask(session, "build", force=True))["nodes_total"]
        assert (await ask(session, "stats"))["total_nodes"] == nodes > 0

    connect(shop, work)


def test_answers_are_fresh_and_within_the_budget(shop):
    async def work(session):
        assert await ask(session, "search", query="zeppelin") == []
        shop.write("src/shop/air.py", "def zeppelin():\n" + "    fly()\n" * 30)
        found = await ask(session, "query", question="zeppelin", max_tokens=60)
        assert "src/shop/air.py" in found["context"]
        assert found["tokens"] <= 60

    connect(shop, work)


def test_calls_may_overlap(shop):
    def work(session):
        return asyncio.gather(*[ask(session, "search", query="RetryPolicy") for _ in range(6)])

    assert {hits[0]["label"] for hits in connect(shop, work)} == {"RetryPolicy"}


@pytest.mark.parametrize(
    ("tool", "arguments", "code", "advice"),
    [
        ("query", {}, "invalid_request", "`question`"),
        ("query", {"question": " "}, "invalid_request", "`question` is empty"),
        ("search", {"query": "a", "n": 0}, "invalid_request", "n: "),
        ("search", {"query": "a", "n": 1.5}, "invalid_request", "n: "),
        ("search", {"query": "a", "n": -1.0}, "invalid_request", "n: "),
        ("search", {"query": "a", "n": 1e30}, "invalid_request", "n: "),
        ("wakeup", {"project_path": "../home"}, "project_not_found", "neuralmind build"),
        ("wakeup", {"project_path": "nowhere"}, "project_not_found", "does not exist"),
        ("skeleton", {"file_path": "../home/a.py"}, "failed", "is not a file in"),
    ],
)
def test_a_failure_names_its_fix(shop, tool, arguments, code, advice):
    (shop.home / "a.py").write_text("def outside(): ...\n")
    answer = call(shop, tool, arguments)
    assert answer["code"] == code
    assert advice in answer["error"]


def test_an_unknown_tool_is_a_protocol_error_that_names_the_tools(project):
    async def work(session):
        with pytest.raises(McpError, match="neuralmind_query, ") as refusal:
            await ask(session, "dream")
        assert refusal.value.error.code == -32602
        assert (await session.list_tools()).tools

    connect(project, work)


def test_a_whole_number_may_be_written_as_a_float_in_every_tool(shop):
    async def work(session):
        tried = 0
        for tool in (await session.list_tools()).tools:
            name, schema = tool.name.removeprefix("neuralmind_"), tool.inputSchema
            texts = dict.fromkeys(schema["required"], "src/shop/uploader.py")
            counts = [key for key, it in schema["properties"].items() if it["type"] == "integer"]
            if counts:
                answer = await ask(session, name, **texts, **dict.fromkeys(counts, 1.0))
                assert "error" not in answer
                assert answer == await ask(session, name, **texts, **dict.fromkeys(counts, 1))
                tried += 1
        assert tried >= 6

    connect(shop, work, env={"NEURALMIND_MCP_TOOLS": "all"})


def test_only_the_servers_own_project_is_built(project, tmp_path):
    project.write("a.py", "def alpha(): ...\n")
    other = tmp_path / "other"
    other.mkdir()
    (project.root / "link").symlink_to(other)

    async def work(session):
        assert (await ask(session, "search", query="alpha"))["code"] == "project_not_found"
        assert not project.state.exists()
        for path in [str(other), "../other", "link"]:
            assert (await ask(session, "build", project_path=path))["code"] == "invalid_request"
        await ask(session, "build")
        assert (await ask(session, "search", query="alpha"))[0]["id"] == "a.py:alpha"

    connect(project, work)
    assert list(other.iterdir()) == []


def test_a_server_in_the_home_folder_builds_nothing_but_serves_built_projects(shop):
    assert call(shop, "build", {}, cwd=shop.home)["code"] == "invalid_request"
    assert call(shop, "stats", {"project_path": str(shop.root)}, cwd=shop.home)["built"]


def test_the_project_can_be_named_when_the_server_starts(shop):
    for options in [
        {"command": ["neuralmind-mcp", shop.root]},
        {"env": {"NEURALMIND_PROJECT": shop.root}},
        {"env": {"CLAUDE_PROJECT_DIR": shop.root / "src"}},
    ]:
        assert call(shop, "stats", {}, cwd=shop.home, **options)["built"]


def test_a_client_that_leaves_at_once_is_no_error(project):
    assert project.run("mcp").stdout == ""
    assert tools(project)
