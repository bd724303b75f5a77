//! Adds to and removes from a TOML text without changing any other byte.
//!
//! toml_edit regroups dotted keys and rewrites line ends, so only a parser's positions are used.

use std::ops::Range;

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::part::at;

pub fn parse(text: &str) -> Result<Value> {
    toml::from_str(text).map_err(|cause| {
        // The parser's own message quotes the line, which may hold a credential.
        let start = cause.span().map_or(0, |place| place.start.min(text.len()));
        let line = 1 + text.as_bytes()[..start].iter().filter(|byte| **byte == b'\n').count();
        anyhow::anyhow!("it is not valid TOML: {} at line {line}", cause.message())
    })
}

/// Replaces the plain value at `path`, or adds the table `value` there. The names are bare keys.
pub fn set(text: &str, path: &[&str], value: &Value) -> Result<String> {
    parse(text)?;
    let top = DeTable::parse(text)?.into_inner();
    let (name, parent) = path.split_last().context("the path is empty")?;
    let mut edited = text.to_owned();
    if let Some((_, old)) = find(&top, path) {
        edited.replace_range(old.span(), &spelled(value)?);
    } else if let Some(table) = inline_table(text, &top, parent) {
        let members = table.get_ref().as_table().into_iter().flat_map(DeTable::values);
        let (place, gap) = match members.map(end_of).max() {
            Some(end) => (end, ", "),
            None => (table.span().start + 1, ""),
        };
        edited.insert_str(place, &format!("{gap}{name} = {}", spelled(value)?));
    } else {
        let mut lines = vec![format!("[{}]", path.join("."))];
        for (key, value) in value.as_object().context("only a table can be added")? {
            lines.push(format!("{key} = {}", spelled(value)?));
        }
        let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
        let unended = !text.is_empty() && !text.ends_with('\n');
        edited += &newline.repeat(usize::from(unended) + usize::from(!text.is_empty()));
        edited += &(lines.join(newline) + newline);
    }
    let is_set = parse(&edited).is_ok_and(|now| at(&now, path) == Some(value));
    ensure!(is_set, "`{}` is not a table that can be added to", parent.join("."));
    Ok(edited)
}

/// Removes the value at `path`, with the tables below it. Comments on lines of their own stay.
pub fn remove(text: &str, path: &[&str]) -> Result<String> {
    let top = DeTable::parse(text)?.into_inner();
    let Some((key, value)) = find(&top, path) else { return Ok(text.to_owned()) };
    let mut places = Vec::new();
    if inline_table(text, &top, &path[..path.len() - 1]).is_some() {
        places.push(with_comma(text, key.start..end_of(value)));
    } else {
        lines_of(text, key, value, &mut places);
    }
    places.sort_unstable_by_key(|place| place.start);
    let (mut edited, mut done) = (String::new(), 0);
    for place in places {
        edited += &text[done..place.start.max(done)];
        done = done.max(place.end);
    }
    edited += &text[done..];
    let is_gone = parse(&edited).is_ok_and(|now| at(&now, path).is_none());
    ensure!(is_gone, "`{}` is written in a way that cannot be removed safely", path.join("."));
    Ok(edited)
}

/// The value at `path`, and where its key is.
fn find<'a>(
    top: &'a DeTable<'a>,
    path: &[&str],
) -> Option<(Range<usize>, &'a Spanned<DeValue<'a>>)> {
    let (name, rest) = path.split_first()?;
    let (key, value) = top.iter().find(|(key, _)| key.get_ref() == name)?;
    if rest.is_empty() {
        Some((key.span(), value))
    } else {
        find(value.get_ref().as_table()?, rest)
    }
}

fn inline_table<'a>(
    text: &str,
    top: &'a DeTable<'a>,
    path: &[&str],
) -> Option<&'a Spanned<DeValue<'a>>> {
    Some(find(top, path)?.1).filter(|value| text[value.span()].starts_with('{'))
}

/// A table that dotted keys make is placed at its name, and ends with its last value.
fn end_of(value: &Spanned<DeValue>) -> usize {
    let members = value.get_ref().as_table().into_iter().flat_map(DeTable::values);
    members.map(end_of).fold(value.span().end, usize::max)
}

/// Adds the lines that define `value`, and the empty line before a table's header.
fn lines_of(text: &str, key: Range<usize>, value: &Spanned<DeValue>, all: &mut Vec<Range<usize>>) {
    let line_start = |at: usize| text[..at].rfind('\n').map_or(0, |newline| newline + 1);
    let end = key.end.max(value.span().end);
    let end = text[end..].find('\n').map_or(text.len(), |newline| end + newline + 1);
    let mut start = line_start(key.start);
    if let Some(table) = value.get_ref().as_table() {
        let above = line_start(start.saturating_sub(1));
        if text[start..].trim_start().starts_with('[') && text[above..start].trim().is_empty() {
            start = above;
        }
        table.iter().for_each(|(key, value)| lines_of(text, key.span(), value, all));
    }
    let mark = if start == 0 && text.starts_with('\u{feff}') { '\u{feff}'.len_utf8() } else { 0 };
    all.push(start + mark..end);
}

/// A `member` of an inline table, with the comma before it or else the one after.
fn with_comma(text: &str, member: Range<usize>) -> Range<usize> {
    let (before, after) = (text[..member.start].trim_end_matches(' '), &text[member.end..]);
    match (before.strip_suffix(','), after.trim_start_matches(' ').strip_prefix(',')) {
        (Some(kept), _) => kept.len()..member.end,
        (None, Some(kept)) => member.start..text.len() - kept.trim_start_matches(' ').len(),
        (None, None) => member,
    }
}

fn spelled(value: &Value) -> Result<String> {
    Ok(toml::Value::try_from(value)?.to_string())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    const PATH: [&str; 2] = ["servers", "ours"];

    #[test]
    fn a_table_is_added_however_its_parent_is_written() {
        let entry = json!({"command": "C:\\it's \"x\"\n", "args": ["mcp"]});
        for text in [
            "",
            "\u{feff}a.x = 1 # why\r\nb = 2\r\na.y = 3\r\n",
            "[servers.theirs]\ncommand = '''\n[servers.ours]\n'''\n\n[other]\n# the end\n",
            "servers.theirs = { command = 'x' }\n",
            "servers = { theirs.command = 'x' } # why\n",
            "servers = {}\nwhen = 1979-05-27\n",
            "[servers]\n",
        ] {
            let added = set(text, &PATH, &entry).unwrap();
            assert_eq!(parse(&added).unwrap()["servers"]["ours"], entry);
            assert_eq!(remove(&added, &PATH).unwrap(), text);
        }
        assert!(set("servers = 1", &PATH, &entry).unwrap_err().to_string().contains("`servers`"));
    }

    #[test]
    fn tables_below_ours_go_with_it() {
        let text = "a = 1\n\n[servers.ours]\nargs = [\n  'mcp',\n]\nenv.A = '1'\n\n# Mine.\n[b]\n\n\
            [servers.ours.tools.query]\napproval = 'auto'\n";
        assert_eq!(remove(text, &PATH).unwrap(), "a = 1\n\n# Mine.\n[b]\n");
    }

    #[test]
    fn an_error_names_its_line_and_does_not_quote_it() {
        let error = parse("a = 1\ntoken = hunter2\n").unwrap_err().to_string();
        assert!(error.contains("line 2") && !error.contains("hunter2"), "{error}");
    }
}
