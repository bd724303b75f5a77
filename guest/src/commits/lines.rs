//! Tells the prose of a commit's message from the lines that tools and conventions add.

/// How the lines start that git and forges write.
const STOCK_PHRASES: [&str; 5] =
    ["(cherry picked from", "This reverts ", "See merge request ", "git-svn-id:", "🤖"];
/// Labels in small letters that are no part of a sentence, such as a conventional commit's type.
const SMALL_LABELS: [&str; 16] = [
    "build", "cc", "chore", "ci", "closes", "docs", "feat", "fix", "fixes", "perf", "refactor",
    "refs", "resolves", "revert", "style", "test",
];
/// A line that says no more than one of these and then cites an issue is a trailer.
const CITING: [&str; 13] = [
    "close", "closed", "closes", "fix", "fixed", "fixes", "ref", "refs", "resolve", "resolved",
    "resolves", "reverts", "see",
];

/// Whether `line` may go on with a sentence of the line above. It has no indentation.
pub fn is_prose(line: &str) -> bool {
    let first = line.split_whitespace().next().unwrap_or_default();
    let is_bullet = matches!(first, "*" | "-" | "+" | "•")
        || first.strip_suffix(['.', ')']).is_some_and(|it| it.len() <= 2 && is_number(it));
    let is_markup = line.starts_with(['>', '|'])
        || line.starts_with("```")
        || first.bytes().all(|byte| byte == b'#');
    !is_bullet && !is_markup && label(line).is_none() && !is_formality(line)
}

/// Whether `line` says nothing about the change: a sign-off, a bare reference or a rule.
pub fn is_formality(line: &str) -> bool {
    let is_reference = |word: &str| {
        let number = word.trim_end_matches(['.', ',']).rsplit_once(['#', '!']);
        word.starts_with("http") || number.is_some_and(|(_, number)| is_number(number))
    };
    let mut words = line.split_whitespace();
    let verb = words.next().unwrap_or_default().trim_end_matches(':');
    let cites = CITING.iter().any(|it| verb.eq_ignore_ascii_case(it))
        && words.next().is_some_and(is_reference)
        && words.all(is_reference);
    cites
        || label(line).is_some_and(|label| label.contains('-') || label.eq_ignore_ascii_case("cc"))
        || STOCK_PHRASES.iter().any(|phrase| line.starts_with(phrase))
        || line.len() >= 3 && line.bytes().all(|byte| b"-=_* ".contains(&byte))
}

/// The `Label` of `Label: value`.
fn label(line: &str) -> Option<&str> {
    let (label, value) = line.split_once(':')?;
    let label = label.trim_end_matches('!');
    let label = label.split_once('(').filter(|_| label.ends_with(')')).map_or(label, |it| it.0);
    let is_token = label.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
    let is_label = label.starts_with(char::is_uppercase)
        || label.ends_with("-by")
        || SMALL_LABELS.contains(&label);
    let is_spaced = value.is_empty() || value.starts_with(char::is_whitespace);
    ((is_token && is_label || label == "BREAKING CHANGE") && is_spaced).then_some(label)
}

pub fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}
