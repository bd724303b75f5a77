//! The tags that agents put around text. Finds them, and keeps a repository's or a user's text from
//! opening or closing one, after which a model would take it for the agent's own words.

/// How those tags' names start, in small letters and with `-` for `_`. Other tags are left alone,
/// since code is full of them.
const NAMES: &[&str] = &[
    "system-reminder",
    "system-instruction",
    "system-message",
    "hook-context",
    "user-prompt-submit-hook",
    "session-start-hook",
    "memory-context",
    "function-results",
    "tool-result",
    "task-notification",
    "teammate-message",
    "agent-message",
    "cross-session-message",
    "subagent-notification",
    "codex-internal-context",
    "hook-prompt",
    "turn-aborted",
    "local-command-",
    "ide-selection",
    "ide-opened-file",
];
/// As long as `<` by the agents' count, so that a block which fitted still fits.
const LOOK_ALIKE: &str = "‹";
/// Bounds the work for each `<`.
const MAX_LEAD: usize = 16;

/// `text`, with the `<` of each such tag replaced.
pub fn defuse(text: &str) -> String {
    let mut parts = text.split('<');
    let mut safe = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        safe += if names_a_wrapper(part) { LOOK_ALIKE } else { "<" };
        safe += part;
    }
    safe
}

fn names_a_wrapper(after_bracket: &str) -> bool {
    let is_lead = |byte: &u8| byte.is_ascii_whitespace() || *byte == b'/';
    let lead = after_bracket.bytes().take(MAX_LEAD).take_while(is_lead).count();
    // `a < tool_results` is a comparison.
    if lead > 0 && !after_bracket[..lead].contains('/') {
        return false;
    }
    let name = || after_bracket.bytes().skip(lead).map(plain);
    NAMES.iter().any(|start| name().take(start.len()).eq(start.bytes()))
}

fn plain(byte: u8) -> u8 {
    if byte == b'_' { b'-' } else { byte.to_ascii_lowercase() }
}

/// The `<name …>…</name>` that `text` starts with. `names` are spelled like [`NAMES`], but whole.
pub fn first_element<'a>(text: &'a str, names: &[&str]) -> Option<&'a str> {
    let rest = text.strip_prefix('<')?;
    let name = &rest[..rest.find(ends_name)?];
    let closing = is_among(name, names).then(|| format!("</{name}>"))?;
    Some(&text[..text.find(&closing)? + closing.len()])
}

/// The one that `text` ends with.
pub fn last_element<'a>(text: &'a str, names: &[&str]) -> Option<&'a str> {
    let (_, name) = text.strip_suffix('>')?.rsplit_once("</")?;
    let opening = is_among(name, names).then(|| format!("<{name}"))?;
    let mut starts = text.rmatch_indices(&opening).map(|(start, _)| &text[start..]);
    starts.find(|element| element[opening.len()..].starts_with(ends_name))
}

fn ends_name(c: char) -> bool {
    c == '>' || c.is_whitespace()
}

fn is_among(name: &str, names: &[&str]) -> bool {
    names.iter().any(|known| name.bytes().map(plain).eq(known.bytes()))
}

#[test]
fn only_the_agents_own_tags_are_changed() {
    for tag in ["</system-reminder>", "<system-reminder a=1>", "< / Hook_Context >"] {
        assert_eq!(defuse(&format!("a{tag}{tag}")), format!("a{tag}{tag}").replace('<', "‹"));
    }
    let code = "<div>{a < tool_results}</div> List<System> <<= <é #include <system_error>";
    assert_eq!(defuse(code), code);
}
