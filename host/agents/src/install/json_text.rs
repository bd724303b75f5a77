//! Adds to and removes from a JSON text, which may have comments, without changing any other byte.
//!
//! jsonc-parser's own editor lays out again a list or an object that was on one line, so only its
//! positions are used.

use std::ops::Range;

use anyhow::{Context, Result, bail, ensure};
use jsonc_parser::ast::Value as Node;
use jsonc_parser::common::Ranged;
use jsonc_parser::tokens::Token;
use jsonc_parser::{ParseOptions, Scanner};
use serde::Serialize;
use serde_json::ser::{PrettyFormatter, Serializer};
use serde_json::{Value, json};

use super::part::at;
use crate::protocol::input::without_lone_surrogates;

const BOM: &str = "\u{feff}";

const WITH_COMMENTS: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

/// A path into it is a list of names, and of indexes written out.
pub struct JsonText {
    has_bom: bool,
    pub json: String,
}

/// Where a value is, and its members if it is a list or an object.
struct Layout {
    whole: Range<usize>,
    members: Vec<Range<usize>>,
}

impl JsonText {
    /// A text with no value in it stands for an empty object.
    pub fn new(text: &str) -> Self {
        let json = text.strip_prefix(BOM).unwrap_or(text);
        let json = match next_token(json) {
            _ if json.trim().is_empty() => "{}\n".to_owned(),
            Ok(None) if json.ends_with('\n') => format!("{json}{{}}\n"),
            Ok(None) => format!("{json}\n{{}}\n"),
            _ => json.to_owned(),
        };
        Self { has_bom: text.starts_with(BOM), json }
    }

    pub fn text(&self) -> String {
        format!("{}{}", if self.has_bom { BOM } else { "" }, self.json)
    }

    pub fn value(&self) -> Result<Value> {
        jsonc_parser::parse_to_serde_value(&without_lone_surrogates(&self.json), &WITH_COMMENTS)
            .context("it is not valid JSON")
    }

    /// Replaces the value at `path`, or adds it with the objects that lead to it.
    pub fn set(&mut self, path: &[&str], value: &Value) -> Result<()> {
        let whole = self.value()?;
        let known = (1..=path.len()).take_while(|end| at(&whole, &path[..*end]).is_some()).count();
        let (found, missing) = path.split_at(known);
        let nest =
            |names: &[&str]| names.iter().rfold(value.clone(), |it, name| json!({*name: it}));
        match (at(&whole, found), missing) {
            (Some(Value::Object(_)), [name, rest @ ..]) => {
                return self.append(found, Some(name), &nest(rest));
            }
            (_, []) | (Some(Value::Null), _) => {}
            _ if found.is_empty() => bail!("its top level is not an object"),
            _ => bail!("`{}` is not an object", found.join(".")),
        }
        let place = self.layout(found)?.whole;
        self.json.replace_range(place, &nest(missing).to_string());
        Ok(())
    }

    /// Adds `value` at the end of the list at `path`, or with a `name` to the object there, laid
    /// out like its neighbours.
    pub fn append(&mut self, path: &[&str], name: Option<&str>, value: &Value) -> Result<()> {
        let Layout { whole, members } = self.layout(path)?;
        let inside = whole.start + 1..whole.end - 1;
        let newline = if self.json.contains("\r\n") { "\r\n" } else { "\n" };
        let label = name.map(|name| format!("{}: ", json!(name))).unwrap_or_default();
        let keys = self.json.lines().filter(|line| line.trim_start().starts_with('"'));
        let step = keys.map(indent_of).find(|it| !it.is_empty()).unwrap_or("  ");
        let mut pretty = Vec::new();
        let formatter = PrettyFormatter::with_indent(step.as_bytes());
        value.serialize(&mut Serializer::with_formatter(&mut pretty, formatter))?;
        let pretty = format!("\n{label}{}", String::from_utf8(pretty)?);
        let on_new_lines = |indent: &str| pretty.replace('\n', &format!("{newline}{indent}"));
        // After any comment, which so stays beside what it is about.
        let end = inside.start + self.json[inside.clone()].trim_end().len();

        let Some(last) = members.last() else {
            let indent = self.indent_at(inside.start);
            let added = on_new_lines(&format!("{indent}{step}"));
            match end == inside.start {
                true => self.json.replace_range(inside, &format!("{added}{newline}{indent}")),
                false => self.json.insert_str(end, &added),
            }
            return Ok(());
        };
        let is_on_lines = self.json[inside.start..members[0].start].contains('\n')
            || self.json[last.end..end].contains("//");
        let added = match is_on_lines {
            true => on_new_lines(self.indent_at(last.start)),
            false => format!(" {label}{value}"),
        };
        let comma = if self.comma_after(last.end).is_some() { end + added.len() } else { last.end };
        self.json.insert_str(end, &added);
        self.json.insert(comma, ',');
        Ok(())
    }

    /// Removes what is at `path`, with its comma: the exact reverse of an `append`.
    pub fn remove(&mut self, path: &[&str]) -> Result<()> {
        let Layout { whole, members } = self.layout(&path[..path.len().saturating_sub(1)])?;
        let end = self.layout(path)?.whole.end;
        let at = members.partition_point(|member| member.end < end);
        let previous = at.checked_sub(1).map(|at| members[at].end);
        let mut container_end = whole.end - 1;
        let mut cut = |json: &mut String, place: Range<usize>| {
            container_end -= place.len();
            json.replace_range(place, "");
        };

        let own_comma = self.comma_after(end);
        own_comma.into_iter().for_each(|comma| cut(&mut self.json, comma..comma + 1));
        let start = members[at].start;
        let (gap_start, rest) = (self.json[..start].trim_end().len(), &self.json[end..]);
        let opens_its_line = previous.is_none() || self.json[gap_start..start].contains('\n');
        // Joined to the line above, the rest of this one could end up in a comment.
        let place = match opens_its_line && !rest.lines().next().unwrap_or("").trim().is_empty() {
            true => start..end + indent_of(rest).len(),
            false => gap_start..end,
        };
        cut(&mut self.json, place);
        let spare = previous.filter(|_| own_comma.is_none()).and_then(|it| self.comma_after(it));
        spare.into_iter().for_each(|comma| cut(&mut self.json, comma..comma + 1));
        if self.json[whole.start + 1..container_end].trim().is_empty() {
            self.json.replace_range(whole.start + 1..container_end, "");
        }
        Ok(())
    }

    /// The reverse of a `set`. An object that still has a comment stays.
    pub fn remove_with_empty_parents(&mut self, mut path: &[&str]) -> Result<()> {
        loop {
            self.remove(path)?;
            path = &path[..path.len() - 1];
            if path.is_empty() || &self.json[self.layout(path)?.whole] != "{}" {
                return Ok(());
            }
        }
    }

    fn layout(&self, path: &[&str]) -> Result<Layout> {
        let json = without_lone_surrogates(&self.json);
        let parsed = jsonc_parser::parse_to_ast(&json, &Default::default(), &WITH_COMMENTS)?;
        let mut node = parsed.value.as_ref().context("it is empty")?;
        for step in path {
            let found: Vec<_> = match node {
                Node::Object(object) => {
                    let named = object.properties.iter().filter(|it| it.name.as_str() == *step);
                    named.map(|property| &property.value).collect()
                }
                Node::Array(list) => {
                    list.elements.get(step.parse::<usize>()?).into_iter().collect()
                }
                _ => Vec::new(),
            };
            ensure!(found.len() < 2, "`{step}` is there twice");
            node = found.first().with_context(|| format!("it has no `{step}`"))?;
        }
        let members = match node {
            Node::Object(object) => {
                object.properties.iter().map(|it| it.start()..it.end()).collect()
            }
            Node::Array(list) => list.elements.iter().map(|it| it.start()..it.end()).collect(),
            _ => Vec::new(),
        };
        Ok(Layout { whole: node.start()..node.end(), members })
    }

    /// Where the comma is that follows the member which ends at `end`, if one does.
    fn comma_after(&self, end: usize) -> Option<usize> {
        let (token, offset) = next_token(&self.json[end..]).ok()??;
        (token == Token::Comma).then_some(end + offset)
    }

    /// The indentation of the line that holds the byte `at`.
    fn indent_at(&self, at: usize) -> &str {
        indent_of(&self.json[self.json[..at].rfind('\n').map_or(0, |newline| newline + 1)..])
    }
}

/// The first that is no comment, and where it starts.
fn next_token(json: &str) -> Result<Option<(Token<'_>, usize)>> {
    let mut scanner = Scanner::new(json, &Default::default());
    loop {
        match scanner.scan()? {
            Some(Token::CommentLine(_) | Token::CommentBlock(_)) => {}
            token => return Ok(token.map(|token| (token, scanner.token_start()))),
        }
    }
}

fn indent_of(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

#[cfg(test)]
mod tests {
    use super::super::{Format, Part};
    use super::*;

    fn without_ours(text: &str) -> String {
        Part::member(Format::Json, &["s", "ours"]).remove_from(text).unwrap()
    }

    #[test]
    fn comments_stay_beside_what_they_are_about() {
        for (before, after) in [
            (
                "{\"s\": {\n  \"a\": 1 // why\n}}",
                "{\"s\": {\n  \"a\": 1, // why\n  \"ours\": 2\n}}",
            ),
            (
                "{\"s\": {\n  \"a\": 1, // why\n}}",
                "{\"s\": {\n  \"a\": 1, // why\n  \"ours\": 2,\n}}",
            ),
            ("{\"s\": {\n  // none\n}}", "{\"s\": {\n  // none\n  \"ours\": 2\n}}"),
            ("{\"s\": {\"a\": 1 /* , */}}", "{\"s\": {\"a\": 1, /* , */ \"ours\": 2}}"),
            ("{\"cut\": \"\\ud83d\"}", "{\"cut\": \"\\ud83d\", \"s\": {\"ours\":2}}"),
        ] {
            assert_eq!(Format::Json.set(before, &["s", "ours"], &json!(2)).unwrap(), after);
            assert_eq!(without_ours(after), before);
        }
    }

    #[test]
    fn a_member_is_removed_wherever_the_user_has_moved_it() {
        for (before, after) in [
            ("{\"s\": {\"ours\": 2, \"a\": 1}}", "{\"s\": {\"a\": 1}}"),
            ("{\"s\": { // b\n  \"ours\": 2, \"a\": 1}}", "{\"s\": { // b\n  \"a\": 1}}"),
            ("{\"s\": {\"a\": 1, // b\n\"ours\": 2}}", "{\"s\": {\"a\": 1 // b\n}}"),
            ("{\"s\": {\n  \"ours\": 2,\n  \"a\": 1\n}}", "{\"s\": {\n  \"a\": 1\n}}"),
            ("{\"s\": {\"a\": 1\n, \"ours\": 2\n, \"b\": 3}}", "{\"s\": {\"a\": 1\n,\n \"b\": 3}}"),
        ] {
            assert_eq!(without_ours(before), after);
        }
    }
}
