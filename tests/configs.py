"""Makes settings files as people keep them: any layout, with comments where those are allowed."""

import json

HOOK = {"type": "command", "command": "./notify.sh 'é' \"$1\""}
SERVER = {"command": "npx", "args": ["-y", "other"], "env": {"TOKEN": "hunter2-hunter2"}}


def saved(text, random):
    """`text` as one editor or another would save it."""
    text = random.choice([text, text + "\n", text + "\n", text + "\n\n"])
    text = text.replace("\n", random.choice(["\n", "\n", "\r\n"]))
    return (random.choice(["", "", "", "\ufeff"]) + text).encode()


def shuffled(members, random):
    chosen = random.sample(sorted(members), random.randint(0, len(members)))
    return {name: members[name] for name in chosen}


def spelled(value, random, has_comments):
    """JSON in a layout of its own."""
    step, trailing = random.choice(["  ", "    ", "\t", None]), random.random() < 0.3

    def spell(value, indent):
        if not isinstance(value, dict | list):
            return json.dumps(value, ensure_ascii=random.random() < 0.5)
        opening, closing = "{}" if isinstance(value, dict) else "[]"
        is_flat = step is None or random.random() < 0.15
        inner = indent if is_flat else indent + step
        if isinstance(value, dict):
            members = [f"{json.dumps(name)}: {spell(it, inner)}" for name, it in value.items()]
        else:
            members = [spell(it, inner) for it in value]
        if is_flat:
            return opening + random.choice([", ", ","]).join(members) + closing
        text = opening
        for number, member in enumerate(members, 1):
            comma = "," if number < len(members) or (trailing and has_comments) else ""
            text += f"\n{inner}{member}{comma}{comment()}"
        if not members:
            text += comment()
        return f"{text}\n{indent}{closing}"

    def comment():
        options = ["", "", "", ' // why, "this" }', " /* , ] */"]
        return random.choice(options) if has_comments else ""

    return spell(value, "")


def with_hooks(random):
    groups = [[], [{"hooks": [HOOK]}], [{"matcher": "Bash", "hooks": [HOOK, HOOK]}, {"hooks": []}]]
    events = {name: random.choice(groups) for name in ["Stop", "PostToolUse", "Notification"]}
    members = {"model": "opus", "hooks": shuffled(events, random), "env": {"WHO": "José"}}
    return saved(spelled(shuffled(members, random), random, has_comments=False), random)


def with_servers(table, has_comments=True):
    def make(random):
        servers = shuffled({"other": SERVER, "third": {"url": "http://localhost/a//b"}}, random)
        members = {"theme": "dark", table: servers, "recent": [1, 2.50, None]}
        return saved(spelled(shuffled(members, random), random, has_comments), random)

    return make


def codex_config(random):
    top = ['model = "gpt" # fast', "a.x = 1", "b = 2", "a.y = 3", "# A remark", ""]
    tables = ["[features]\nplugins = false", "[projects.'/a b']\n  trust_level = \"trusted\"\n"]
    tables += ['[notes]\ntext = """\n[mcp_servers.neuralmind]\n"""', "# [mcp_servers.old]"]
    top, tables = (random.sample(it, random.randint(0, len(it))) for it in (top, tables))
    inline = [
        "mcp_servers = {}",
        "mcp_servers = { a = { command = 'x' } }",
        "mcp_servers.a.url = ''",
    ]
    headed = [
        "[mcp_servers]",
        '[mcp_servers.a] # mine\ncommand = "x"\n[mcp_servers.a.env]\nK = "v"',
    ]
    servers = random.choice([*inline, *headed, ""])
    lines = top if servers in inline else tables
    lines.insert(random.randint(0, len(lines)), servers)
    return saved("\n".join(top + tables), random)


def hermes_config(random):
    plugins = ["plugins:", "plugins: {}", "plugins:\n  enabled: []  # none yet", ""]
    plugins += [
        "plugins:\n  enabled:\n  - other # mine\n  disabled: [x]",
        "plugins: {enabled: [a]}",
    ]
    servers = ["mcp_servers:", "mcp_servers: {}", "mcp_servers:\n    a:\n        command: x", ""]
    parts = ["# My Hermes", "model:\n  default: small  # cheap", "prompt: |\n  plugins:\n  é"]
    parts += [random.choice(plugins), random.choice(servers)]
    return saved("\n".join(random.sample(parts, len(parts))), random)


def git_excludes(random):
    return saved("\n".join(random.sample(["# Mine", "*.log", "/notes"], 2)), random)


VS_CODE = ".config/Code/User"
CLINE = f"{VS_CODE}/globalStorage/saoudrizwan.claude-dev/settings/cline_mcp_settings.json"
IN_HOME = {
    ".claude/settings.json": with_hooks,
    ".claude.json": with_servers("mcpServers", has_comments=False),
    ".codex/hooks.json": with_hooks,
    ".codex/config.toml": codex_config,
    ".gemini/settings.json": with_servers("mcpServers"),
    ".config/opencode/opencode.json": with_servers("mcp"),
    ".hermes/config.yaml": hermes_config,
    ".config/Claude/claude_desktop_config.json": with_servers("mcpServers"),
    f"{VS_CODE}/mcp.json": with_servers("servers"),
    CLINE: with_servers("mcpServers"),
}
IN_PROJECT = {
    ".claude/settings.json": with_hooks,
    ".claude/settings.local.json": with_hooks,
    ".mcp.json": with_servers("mcpServers", has_comments=False),
    ".cursor/mcp.json": with_servers("mcpServers"),
    ".git/info/exclude": git_excludes,
}
