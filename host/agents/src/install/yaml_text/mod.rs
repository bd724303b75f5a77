//! Edits one value in a user's YAML text, and changes no other byte.
//!
//! Of a repeated key the last counts. A comment within a value goes when that value does. Each result
//! is parsed and compared with what was meant, so an edit is either right or an error.

mod layout;
#[cfg(test)]
mod tests;

use std::ops::Range;

use anyhow::{Context, Result, bail, ensure};
use neuralmind_scan::yaml::parse;
use serde_json::{Value, json};

use self::layout::{Document, Entry, Kind, Node};

/// Gives `path` this value, of strings, lists and mappings, and makes the mappings that lead to it.
pub fn set(text: &str, path: &[&str], value: &Value) -> Result<String> {
    let mut expected = parse(text)?;
    let old = slot(&mut expected, path)?;
    if old == value {
        return Ok(text.into());
    }
    // Key by key, to keep the comments on what stays.
    if let (Some(old), Some(new)) = (old.as_object(), value.as_object().filter(|it| !it.is_empty()))
        && !old.is_empty()
    {
        let below = |key| [path, &[key]].concat();
        let text = new.iter().try_fold(text.into(), |text: String, (key, value)| {
            set(&text, &below(key.as_str()), value)
        })?;
        let mut stale = old.keys().filter(|key| !new.contains_key(*key));
        return stale.try_fold(text, |text, key| remove(&text, &below(key.as_str())));
    }
    *old = value.clone();
    verified(put(text, path, value), path, |actual| actual == expected)
}

/// Adds `item` to the list at `path`, unless it is there. A missing or null list is made.
pub fn push(text: &str, path: &[&str], item: &str) -> Result<String> {
    let mut expected = parse(text)?;
    let edited = match slot(&mut expected, path)? {
        Value::Null => return set(text, path, &json!([item])),
        Value::Array(items) if items.is_empty() => return set(text, path, &json!([item])),
        Value::Array(items) if items.contains(&item.into()) => return Ok(text.into()),
        Value::Array(items) => {
            items.push(item.into());
            Document::read(text).and_then(|document| {
                let list = *document.follow(path)?.last().context("it is empty")?;
                Ok(document.with(vec![append(&document, list, &json!([item]))?]))
            })
        }
        _ => bail!("`{}` is not a list", path.join(".")),
    };
    verified(edited, path, |actual| actual == expected)
}

/// Removes `path`, and the mappings that this leaves empty, except those that hold a comment.
pub fn remove(text: &str, path: &[&str]) -> Result<String> {
    let (key, parent) = path.split_last().context("the path is empty")?;
    let mut expected = parse(text)?;
    match slot(&mut expected, parent).ok().and_then(|it| it.as_object_mut()?.remove(*key)) {
        None => Ok(text.into()),
        Some(_) => verified(take(text, parent, Kind::Mapping, key), path, |actual| {
            pruned(actual, parent) == pruned(expected, parent)
        }),
    }
}

/// Removes `item` from the list at `path`, and what that leaves empty, as [`remove`] does.
pub fn remove_item(text: &str, path: &[&str], item: &str) -> Result<String> {
    let mut expected = parse(text)?;
    match slot(&mut expected, path) {
        Ok(Value::Array(items)) if items.contains(&item.into()) => items.retain(|it| it != item),
        _ => return Ok(text.into()),
    }
    verified(take(text, path, Kind::List, item), path, |actual| {
        pruned(actual, path) == pruned(expected, path)
    })
}

fn slot<'a>(mut value: &'a mut Value, path: &[&str]) -> Result<&'a mut Value> {
    for (depth, key) in path.iter().enumerate() {
        let is_mapping = value.is_object() || value.is_null();
        ensure!(is_mapping || depth > 0, "the document is not a mapping");
        ensure!(is_mapping, "`{}` is not a mapping", path[..depth].join("."));
        value = &mut value[*key];
    }
    Ok(value)
}

/// `value` without the empty collections along `path`.
fn pruned(mut value: Value, path: &[&str]) -> Value {
    if let (Some(map), [key, rest @ ..]) = (value.as_object_mut(), path) {
        let inner = map.remove(*key).map(|inner| pruned(inner, rest));
        map.extend(inner.filter(|it| !it.is_null()).map(|it| (key.to_string(), it)));
    }
    if value == json!({}) || value == json!([]) { Value::Null } else { value }
}

fn verified(
    edited: Result<String>,
    path: &[&str],
    is_meant: impl FnOnce(Value) -> bool,
) -> Result<String> {
    let checked = edited.and_then(|text| {
        ensure!(parse(&text).is_ok_and(is_meant), "the edit would change other values");
        Ok(text)
    });
    checked.with_context(|| format!("cannot edit `{}`", path.join(".")))
}

/// A range of a document's text, and what takes its place.
type Edit = (Range<usize>, String);

fn put(text: &str, path: &[&str], value: &Value) -> Result<String> {
    let document = Document::read(text)?;
    let nodes = document.follow(path)?;
    let (found, missing) = path.split_at(nodes.len() - 1);
    let value = missing.iter().rev().fold(value.clone(), |value, key| json!({*key: value}));
    let node = nodes[found.len()];
    let kind = if value.is_array() { Kind::List } else { Kind::Mapping };
    let is_extended = match node.entries.is_empty() {
        true => node.kind == kind && is_block(&value) && document.has_comment(node.span.clone()),
        false => !missing.is_empty(),
    };
    let parent = found.last().map(|key| (nodes[found.len() - 1], key));
    let edits = match parent {
        _ if is_extended => vec![append(&document, node, &value)?],
        Some((parent, key)) => {
            replace(&document, parent, parent.entry(key).context("it is missing")?, &value)?
        }
        None if node.is_flow => vec![append(&document, node, &value)?],
        None => {
            let end = document.end..document.end;
            vec![(node.span.clone(), String::new()), (end, block(&document, &value, 0)?)]
        }
    };
    Ok(document.with(edits))
}

/// Adds the entries of `addition` to `node`, a collection of the same kind.
fn append(document: &Document, node: &Node, addition: &Value) -> Result<Edit> {
    let (at, text) = match node.entries.last() {
        Some(last) if !node.is_flow => {
            let column = document.column(last.start);
            (document.place_after(node, last), block(document, addition, column)?)
        }
        last => {
            let text = flow(addition)?;
            let inner = &text[1..text.len() - 1];
            let after = |last: &Entry| (last.value.span.end, format!(", {inner}"));
            last.map_or((node.span.start + 1, inner.into()), after)
        }
    };
    Ok((at..at, text))
}

fn replace(document: &Document, parent: &Node, entry: &Entry, value: &Value) -> Result<Vec<Edit>> {
    let (old, colon) = (&entry.value, entry.indicator_end);
    old.ensure_unshared("its value")?;
    let is_inline = parent.is_flow || (old.is_flow && !old.entries.is_empty()) || !is_block(value);
    let lines = document.lines(old.span.clone());
    let is_below = lines.start > colon && !parent.is_flow;
    if is_inline && !is_below && old.span.end > colon {
        return Ok(vec![(old.span.clone(), flow(value)?)]);
    }
    let cut = (if is_below { lines.clone() } else { colon..old.span.end }, String::new());
    if is_inline {
        // In `{key}` there is no colon yet.
        let lead = if document.text[..colon].ends_with(':') { " " } else { ": " };
        return Ok(vec![(colon..colon, format!("{lead}{}", flow(value)?)), cut]);
    }
    let column = document.column(entry.start) + document.indent(value.is_array());
    Ok(vec![cut, (lines.end..lines.end, block(document, value, column)?)])
}

/// Removes each entry called `name` from the collection at `path`.
fn take(text: &str, path: &[&str], kind: Kind, name: &str) -> Result<String> {
    let mut text = text.to_owned();
    loop {
        let document = Document::read(&text)?;
        let mut nodes = document.follow(path)?;
        let mut node = nodes.pop().filter(|it| it.kind == kind).context("it is missing")?;
        let mut entry = node.entry(name).context("it is given by an alias")?;
        entry.value.ensure_unshared(name)?;
        // An earlier copy would take the place of the last.
        let is_repeated = node.count(name) > 1;
        let mut edits = Vec::new();
        for (parent, key) in nodes.into_iter().zip(path).rev() {
            let Some(owner) = parent.entry(key).filter(|_| node.entries.len() == 1) else { break };
            let (inner, outer) = (document.extent(node, entry), document.extent(parent, owner));
            let around = [outer.start..inner.start, inner.end..outer.end];
            if parent.count(key) > 1 || around.into_iter().any(|gap| document.has_comment(gap)) {
                // With nothing below its key, a collection would become null.
                let empty = if node.kind == Kind::List { " []" } else { " {}" };
                let colon = owner.indicator_end;
                edits.extend((!node.is_flow).then(|| (colon..colon, empty.into())));
                break;
            }
            (node, entry) = (parent, owner);
        }
        edits.extend(cuts(&document, node, entry).into_iter().map(|cut| (cut, String::new())));
        if node.entries.len() == 1 && document.cannot_be_blank(node) {
            edits.push((document.end..document.end, format!("{{}}{}", document.newline)));
        }
        text = document.with(edits);
        if !is_repeated {
            return Ok(text);
        }
    }
}

/// What must go to remove `entry` from `node`: in flow style, also one comma.
fn cuts(document: &Document, node: &Node, entry: &Entry) -> Vec<Range<usize>> {
    let (own, text) = (document.extent(node, entry), &document.text);
    if !node.is_flow {
        return vec![own];
    }
    let previous = node.entries.iter().map(|it| it.value.span.end).rfind(|end| *end <= own.start);
    let next = layout::skip_comments(text, own.end);
    match previous.filter(|end| !document.has_comment(*end..own.start)) {
        Some(end) => vec![end..own.start, own],
        None if text[next..].starts_with(',') => {
            let rest = text[next + 1..].trim_start_matches(' ');
            // A comment needs the space before it.
            vec![own, next..if rest.starts_with('#') { next + 1 } else { text.len() - rest.len() }]
        }
        None => vec![own],
    }
}

fn is_block(value: &Value) -> bool {
    value.as_object().is_some_and(|it| !it.is_empty())
        || value.as_array().is_some_and(|it| !it.is_empty())
}

/// The lines of a list or mapping, indented as the document's own are.
fn block(document: &Document, value: &Value, column: usize) -> Result<String> {
    let line = |text: String| format!("{:column$}{text}{}", "", document.newline);
    let pair = |(key, value): (&String, &Value)| {
        if !is_block(value) {
            return Ok(line(format!("{}: {}", scalar(key), flow(value)?)));
        }
        let below = block(document, value, column + document.indent(value.is_array()))?;
        Ok(line(format!("{}:", scalar(key))) + &below)
    };
    match value {
        Value::Array(items) => {
            items.iter().map(|it| Ok(line(format!("- {}", flow(it)?)))).collect()
        }
        _ => value.as_object().context("a document must be a mapping")?.iter().map(pair).collect(),
    }
}

fn flow(value: &Value) -> Result<String> {
    let pair = |(key, value): (&String, _)| Ok(format!("{}: {}", scalar(key), flow(value)?));
    Ok(match value {
        Value::String(text) => scalar(text),
        Value::Array(items) => {
            format!("[{}]", items.iter().map(flow).collect::<Result<Vec<_>>>()?.join(", "))
        }
        Value::Object(map) => {
            format!("{{{}}}", map.iter().map(pair).collect::<Result<Vec<_>>>()?.join(", "))
        }
        _ => bail!("{value} is not a string, a list or a mapping"),
    })
}

/// Quoted, unless it is text under both YAML 1.2 and the 1.1 that PyYAML reads.
fn scalar(text: &str) -> String {
    const KEYWORDS: [&str; 9] = ["y", "n", "yes", "no", "on", "off", "true", "false", "null"];
    if text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '/')
        && text.chars().all(|c| c.is_ascii_alphanumeric() || "/._-".contains(c))
        && !KEYWORDS.contains(&&*text.to_ascii_lowercase())
    {
        return text.into();
    }
    // PyYAML takes these for line breaks, or refuses them.
    let is_special =
        |c: char| c.is_control() || "\u{2028}\u{2029}\u{feff}\u{fffe}\u{ffff}".contains(c);
    let escaped = text.chars().map(|c| match c {
        '"' | '\\' => format!("\\{c}"),
        c if is_special(c) => format!("\\u{:04x}", u32::from(c)),
        c => c.into(),
    });
    format!("\"{}\"", escaped.collect::<String>())
}
