//! Reads `.neuralmindignore`, which holds even for files that git tracks.
//!
//! A rule there that fails shows a private file to a model. So where git would take a common slip
//! literally, the line stands both for what it says and for what its writer meant.

use std::ops::Range;
use std::path::Path;

use anyhow::{Context, Result};

use crate::rule_file;

pub const FILE: &str = ".neuralmindignore";

/// The project's own rules, in gitignore's syntax; none if it has no such file.
///
/// # Errors
/// If the file is there but cannot be used. Nothing may then be shown.
pub fn exclusions(root: &Path) -> Result<Vec<String>> {
    ignore_rules(&root.join(FILE))
}

/// The same for another file of that kind, such as an agent's own.
pub fn ignore_rules(file: &Path) -> Result<Vec<String>> {
    Ok(numbered_in(file)?.into_iter().map(|(_, rule)| rule).collect())
}

/// Each rule with its line's number.
pub fn numbered(root: &Path) -> Result<Vec<(usize, String)>> {
    numbered_in(&root.join(FILE))
}

fn numbered_in(path: &Path) -> Result<Vec<(usize, String)>> {
    let text = rule_file::text(path)?.unwrap_or_default();
    plain_rules(text.lines()).with_context(|| format!("cannot use {}", path.display()))
}

/// The rules that `lines` stand for, each with its line's number.
pub fn plain_rules<'a>(lines: impl Iterator<Item = &'a str>) -> Result<Vec<(usize, String)>> {
    let (mut rules, mut room) = (Vec::new(), rule_file::MAX_BYTES);
    for (number, line) in (1..).zip(lines) {
        if line.trim().is_empty() || line.trim_start().starts_with('#') {
            continue;
        }
        rules.push((number, line.to_owned()));
        let meant = alternatives(mended(line), &mut room).with_context(|| {
            format!("the braces of rule {number} stand for too many rules; use `*` instead")
        })?;
        rules.extend(meant.into_iter().filter(|rule| rule != line).map(|rule| (number, rule)));
    }
    Ok(rules)
}

/// Whether git would take `line` literally, where its writer can hardly have meant that.
pub fn is_a_slip(line: &str) -> bool {
    let rule = line.strip_prefix('!').unwrap_or(line);
    !line.trim_start().starts_with('#')
        && (rule.starts_with("./") || without_comment(rule) != rule || choice_in(rule).is_some())
}

/// `line` without an indent, a comment, a leading `./` or Windows's separators.
fn mended(line: &str) -> String {
    let line = without_comment(line.trim_start());
    let line = if line.ends_with("\\ ") { line } else { line.trim_end() };
    let (negation, rule) = line.split_at(usize::from(line.starts_with('!')));
    let separates = |at: usize| {
        at > 0 && !rule[at + 1..].starts_with([' ', '#', '!', '?', '[', ']', '{', '}', '\\'])
    };
    let slashed = |(at, c)| if c == '\\' && separates(at) { '/' } else { c };
    let rule: String = rule.char_indices().map(slashed).collect();
    [negation, if rule.starts_with("./") { &rule[1..] } else { &rule }].concat()
}

/// `Track #1.wav` is a name, and `src/ #1`, `a  #1` and `a # one` end in comments.
fn without_comment(line: &str) -> &str {
    let mut cuts = line.match_indices('#').map(|(at, _)| (&line[..at], &line[at + 1..]));
    let cut = cuts.find(|(before, after)| {
        ["  ", "\t", "/ "].iter().any(|gap| before.ends_with(gap))
            || (before.ends_with(' ') && after.chars().next().is_none_or(char::is_whitespace))
    });
    cut.map_or(line, |(before, _)| before.trim_end())
}

/// `*.{py,js}` as `*.py` and `*.js`; none if that takes more bytes than there is `room` for.
fn alternatives(rule: String, room: &mut usize) -> Option<Vec<String>> {
    let (mut pending, mut plain) = (vec![rule], Vec::new());
    while let Some(rule) = pending.pop() {
        let Some(braces) = choice_in(&rule) else {
            plain.push(rule);
            continue;
        };
        for choice in rule[braces.start + 1..braces.end - 1].rsplit(',') {
            *room = room.checked_sub(rule.len())?;
            pending.push([&rule[..braces.start], choice.trim(), &rule[braces.end..]].concat());
        }
    }
    Some(plain)
}

/// The innermost braces that hold a comma. Those of a template's `{{name}}` do not.
fn choice_in(rule: &str) -> Option<Range<usize>> {
    let (mut opened, mut last_comma) = (Vec::new(), None);
    let mut bytes = rule.bytes().enumerate();
    while let Some((at, byte)) = bytes.next() {
        match byte {
            b'\\' => drop(bytes.next()),
            b'{' => opened.push(at),
            b',' => last_comma = Some(at),
            b'}' => match opened.pop() {
                Some(start) if last_comma > Some(start) => return Some(start..at + 1),
                _ => {}
            },
            _ => {}
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slip_stands_for_what_was_meant_as_well() {
        for (line, meant) in [
            ("./src/", &["/src/"][..]),
            ("!./src/a.py", &["!/src/a.py"]),
            ("src/  # note", &["src/"]),
            ("src/ #note", &["src/"]),
            ("*.csv # é", &["*.csv"]),
            ("  src/\t", &["src/"]),
            (".\\src\\private\\", &["/src/private/"]),
            ("src\\*.csv", &["src/*.csv"]),
            ("*.{py, js}", &["*.py", "*.js"]),
            ("{a,b}/{{name}}", &["a/{{name}}", "b/{{name}}"]),
            ("Track #1.wav", &[]),
            ("\\#notes\\ ", &[]),
            ("\\{a,b\\}", &[]),
            ("src/**/[a-c]?.py", &[]),
        ] {
            let rules = plain_rules(["", " # Private", line].into_iter()).unwrap();
            let expected = [line].into_iter().chain(meant.iter().copied());
            assert_eq!(rules, expected.map(|rule| (3, rule.to_owned())).collect::<Vec<_>>());
        }
    }

    #[test]
    fn braces_cannot_multiply_without_end() {
        let error = plain_rules([&*"{a,b}".repeat(60)].into_iter()).unwrap_err();
        assert!(error.to_string().contains("rule 1 stand for too many"));
    }
}
