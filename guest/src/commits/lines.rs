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
/// Labels that people put before a sentence of their own.
const REMARKS: [&str; 8] =
    ["note", "reason", "rationale", "rejected", "tested", "tests", "todo", "why"];
/// Words that a sentence hardly ends with.
const LEADING_ON: &str = "a an and are as at because between but by for from in into is not of on or \
    over than the to under use uses using via with without";
const ABBREVIATIONS: [&str; 4] = ["approx", "cf", "incl", "vs"];
/// How many lines apart two items of a list may be.
const MAX_ITEM_LINES: usize = 10;

/// Whether the line at `at` goes on with the sentence that `so_far` ends in. It is not indented further.
pub fn goes_on(so_far: &str, lines: &[&str], at: usize) -> bool {
    let line = lines[at].trim_start();
    let so_far = so_far.trim_end().trim_end_matches([')', '"', '\'', '”']);
    let last = so_far.rsplit([' ', '(']).next().unwrap_or_default();
    if last.ends_with(['.', '!', '?', '。', '！', '？']) && !is_abbreviation(last) {
        return line.starts_with(char::is_lowercase) && is_prose(line);
    }
    let leads_on = LEADING_ON.split(' ').any(|word| word == last);
    if let Some(number) = item_number(line) {
        let near = lines.iter().take(at + MAX_ITEM_LINES).skip(at.saturating_sub(MAX_ITEM_LINES));
        let is_listed = near.filter_map(|it| item_number(it)).any(|it| it.abs_diff(number) == 1);
        return !is_listed && (leads_on || number > 2);
    }
    is_prose(line) || leads_on && is_name_and_clause(line)
}

/// `U.S.` or `vs.`
fn is_abbreviation(word: &str) -> bool {
    word.strip_suffix('.').is_some_and(|word| {
        let is_letter = |part: &str| part.len() == 1 && !is_number(part);
        word.contains('.') && word.split('.').all(is_letter) || ABBREVIATIONS.contains(&word)
    })
}

/// `Postgres: it expires keys`, which only looks like a trailer.
fn is_name_and_clause(line: &str) -> bool {
    let Some((name, clause)) = line.split_once(": ") else { return false };
    let is_known = SMALL_LABELS.iter().chain(&REMARKS).any(|it| name.eq_ignore_ascii_case(it));
    let is_clause = clause.starts_with(char::is_lowercase) && clause.trim_end().contains(' ');
    name.chars().all(char::is_alphanumeric) && !is_known && is_clause && !is_formality(line)
}

/// The 2 of `2. item` or `2) item`.
fn item_number(line: &str) -> Option<u8> {
    let number = line.split_whitespace().next()?.strip_suffix(['.', ')'])?;
    number.parse().ok().filter(|_| number.len() <= 2 && is_number(number))
}

/// Whether `line`, seen alone, may go on with a sentence of the line above. It has no indentation.
pub fn is_prose(line: &str) -> bool {
    let first = line.split_whitespace().next().unwrap_or_default();
    let is_bullet = matches!(first, "*" | "-" | "+" | "•") || item_number(line).is_some();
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
