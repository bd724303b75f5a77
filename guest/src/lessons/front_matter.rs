//! The YAML at the top of a lesson: read leniently, since people edit it, and written strictly.

use std::fmt::{self, Display, Write};

use yaml_rust2::parser::{Event, Parser};
use yaml_rust2::scanner::TScalarStyle;

/// A value to write.
#[derive(Clone, Copy)]
pub enum Field<'a> {
    Text(&'a str),
    List(&'a [String]),
    Flag(bool),
    Count(u32),
}

impl Display for Field<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Flag(flag) => write!(out, "{flag}"),
            Self::Count(count) => write!(out, "{count}"),
            Self::Text(text) if is_plain(text) => out.write_str(text),
            Self::Text(text) => quote(text, out),
            Self::List(items) => {
                let items: Vec<_> = items.iter().map(|item| Self::Text(item).to_string()).collect();
                write!(out, "[{}]", items.join(", "))
            }
        }
    }
}

/// Whether YAML 1.1 and 1.2 both read `text`, unquoted, as that string.
fn is_plain(text: &str) -> bool {
    const KEYWORDS: [&str; 9] = ["y", "n", "yes", "no", "on", "off", "true", "false", "null"];
    text.starts_with(char::is_alphabetic)
        && !text.ends_with(' ')
        && text.chars().all(|c| c.is_alphanumeric() || " -_./()'".contains(c))
        && !KEYWORDS.iter().any(|keyword| keyword.eq_ignore_ascii_case(text))
}

fn quote(text: &str, out: &mut fmt::Formatter<'_>) -> fmt::Result {
    out.write_char('"')?;
    for c in text.chars() {
        let is_unprintable = c.is_control()
            || matches!(c, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}');
        match c {
            '"' | '\\' => write!(out, "\\{c}")?,
            _ if is_unprintable => write!(out, "\\u{:04x}", u32::from(c))?,
            _ => out.write_char(c)?,
        }
    }
    out.write_char('"')
}

/// Every scalar, under its lower-case key. A nested one is under `outer.inner`; a list repeats its key.
pub fn parse(yaml: &str) -> Vec<(String, String)> {
    scalars(yaml).unwrap_or_else(|| {
        // One slip, such as a second colon in the title, must not cost the other fields.
        let as_typed = |entry: &str| {
            let (key, value) = entry.split_once(':')?;
            Some(vec![(key.trim().to_lowercase(), value.trim().to_owned())])
        };
        entries(yaml)
            .filter_map(|entry| scalars(entry).or_else(|| as_typed(entry)))
            .flatten()
            .collect()
    })
}

/// `yaml` with `key` set. Every other line is kept as it was written.
pub fn set(yaml: &str, key: &str, value: Field, line_end: &str) -> String {
    let mut line = Some(format!("{key}: {value}{line_end}"));
    let mut changed = String::new();
    for entry in entries(yaml) {
        let name =
            entry.split_once(':').map_or("", |(name, _)| name.trim_matches([' ', '"', '\'']));
        match name.eq_ignore_ascii_case(key) {
            true => changed.extend(line.take()),
            false => changed.push_str(entry),
        }
    }
    changed.extend(line);
    changed
}

/// Splits `yaml` before each line that starts at the margin, unless it is a list's item.
fn entries(mut yaml: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let mut lines = yaml.split_inclusive('\n');
        let first = lines.next()?;
        let rest = lines.take_while(|line| line.starts_with([' ', '\t', '-', '\r', '\n']));
        let entry;
        (entry, yaml) = yaml.split_at(first.len() + rest.map(str::len).sum::<usize>());
        Some(entry)
    })
}

/// None unless `yaml` is a valid mapping. Events are read, not a tree, so no alias is ever expanded.
fn scalars(yaml: &str) -> Option<Vec<(String, String)>> {
    enum Level {
        List,
        /// With the key whose value comes next.
        Map(Option<String>),
    }
    /// Deeper than any field that means something; it bounds the length of a key.
    const MAX_DEPTH: usize = 8;

    // The parser takes a NUL for the end, and would miss a `quarantine` after it.
    let mut parser = Parser::new(yaml.chars().filter(|c| *c != '\0'));
    let mut levels = Vec::new();
    let mut found = Vec::new();
    loop {
        let mut has_value_ended = false;
        match (parser.next_token().ok()?.0, levels.last_mut()) {
            (Event::StreamEnd, _) => return Some(found),
            (Event::Scalar(..) | Event::SequenceStart(..), None) => return None,
            (Event::Scalar(key, ..), Some(Level::Map(awaited @ None))) => {
                *awaited = Some(key.to_lowercase());
            }
            (Event::Scalar(value, style, ..), _) => {
                let keys = levels.iter().filter_map(|level| match level {
                    Level::Map(key) => key.as_deref(),
                    Level::List => None,
                });
                if style != TScalarStyle::Plain || !matches!(&*value, "~" | "null") {
                    found.push((keys.collect::<Vec<_>>().join("."), value));
                }
                has_value_ended = true;
            }
            (Event::MappingStart(..), _) => levels.push(Level::Map(None)),
            (Event::SequenceStart(..), _) => levels.push(Level::List),
            (Event::MappingEnd | Event::SequenceEnd, _) => has_value_ended = levels.pop().is_some(),
            (Event::Alias(_), _) => has_value_ended = true,
            _ => {}
        }
        if levels.len() > MAX_DEPTH {
            return None;
        }
        if let (true, Some(Level::Map(key))) = (has_value_ended, levels.last_mut()) {
            *key = None;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pairs(yaml: &str) -> Vec<String> {
        parse(yaml).into_iter().map(|(key, value)| format!("{key}={value}")).collect()
    }

    #[test]
    fn lists_nested_keys_and_folded_text_are_read() {
        let yaml =
            "Title: 'a\n  b'\ntags:\n- x\n- y\nfix: null\nprovenance: {source_path: p}\nid: 7\n";
        assert_eq!(
            pairs(yaml),
            ["title=a b", "tags=x", "tags=y", "provenance.source_path=p", "id=7"]
        );
    }

    #[test]
    fn a_slip_costs_no_other_field() {
        let yaml = "title: Rule: `bun`\ntags: [a, b]\nquarantine:true\n";
        assert_eq!(pairs(yaml), ["title=Rule: `bun`", "tags=a", "tags=b", "quarantine=true"]);
    }

    #[test]
    fn setting_a_key_leaves_the_rest_as_written() {
        let yaml = "a:   1\r\nB:\r\n  - x\r\n# mine\r\nb: 2\r\n";
        assert_eq!(set(yaml, "b", Field::Count(3), "\r\n"), "a:   1\r\nb: 3\r\n# mine\r\n");
        assert_eq!(set("a: 1\n", "c", Field::Flag(true), "\n"), "a: 1\nc: true\n");
    }

    #[test]
    fn any_text_is_read_back_as_it_was_written() {
        let pieces =
            ["a", "no", " ", ": ", "#", "\n", "---", "\"", "'", "\\", "é", "\u{85}", "[", ",", "*"];
        let mut random = fastrand::Rng::with_seed(7);
        for _ in 0..2_000 {
            let text: String =
                (0..random.usize(1..7)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            let list = Field::List(std::slice::from_ref(&text));
            let yaml = format!("a: {}\nb: {list}\n", Field::Text(&text));
            assert_eq!(
                scalars(&yaml),
                Some(vec![("a".into(), text.clone()), ("b".into(), text.clone())])
            );
        }
    }
}
