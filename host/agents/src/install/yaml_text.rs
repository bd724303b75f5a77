//! Edits one value in a user's YAML text, and changes no other byte.
//!
//! Of a repeated key the last counts. A comment within a value goes when that value does. Each result
//! is parsed and compared with what was meant, so an edit is either right or an error.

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

/// Where each value is in the text. The parser says what comes next, and a cursor finds its extent,
/// since the parser's own marks give no ends and drift after a non-ASCII block scalar.
mod layout {
    use std::ops::Range;

    use anyhow::{Result, bail, ensure};
    use yaml_rust2::parser::{Event, Parser};
    use yaml_rust2::scanner::TScalarStyle;

    const ANCHOR: &str = "an anchor";
    const BLANK: [char; 4] = [' ', '\t', '\r', '\n'];

    pub struct Document {
        /// Without a byte order mark, and with a final line break.
        pub text: String,
        pub newline: &'static str,
        /// Where a new top-level entry goes.
        pub end: usize,
        root: Node,
        byte_order_mark: String,
        lacks_final_newline: bool,
    }

    #[derive(Clone, Copy, Default, PartialEq)]
    pub enum Kind {
        #[default]
        Scalar,
        BlockScalar,
        List,
        Mapping,
    }

    #[derive(Default)]
    pub struct Node {
        pub span: Range<usize>,
        pub kind: Kind,
        pub is_flow: bool,
        pub entries: Vec<Entry>,
        scalar: Option<String>,
        /// Why it cannot be edited.
        obstacle: Option<&'static str>,
    }

    pub struct Entry {
        pub start: usize,
        /// Just after its `:` or `-`.
        pub indicator_end: usize,
        pub value: Node,
        /// Its key; in a list, its text.
        name: Option<String>,
    }

    impl Document {
        /// `whole` must have passed `yaml::parse`, which limits its depth.
        pub fn read(whole: &str) -> Result<Self> {
            let body = whole.trim_start_matches('\u{feff}');
            let is_lone = |(at, _): (usize, _)| !body[at + 1..].starts_with('\n');
            ensure!(
                !body.match_indices('\r').any(is_lone),
                "a line ends in a lone carriage return"
            );
            let is_crlf = body.split_once('\n').is_some_and(|(line, _)| line.ends_with('\r'));
            let newline = if is_crlf { "\r\n" } else { "\n" };
            let lacks_final_newline = !body.is_empty() && !body.ends_with('\n');
            let text = format!("{body}{}", if lacks_final_newline { newline } else { "" });
            let root = Cursor { parser: Parser::new_from_str(&text), text: &text, at: 0 }.root()?;
            let end = skip_comments(&text, root.span.end);
            let byte_order_mark = whole[..whole.len() - body.len()].into();
            Ok(Self { text, newline, end, root, byte_order_mark, lacks_final_newline })
        }

        /// The whole text after `edits`, which are in order.
        pub fn with(&self, edits: Vec<super::Edit>) -> String {
            let mut text = self.text.clone();
            edits.into_iter().rev().for_each(|(range, new)| text.replace_range(range, &new));
            // The line break after a block scalar is part of its value.
            let would_cut_scalar = || {
                !self.ends_in_block_scalar()
                    && super::parse(&text).is_ok()
                    && Self::read(&text).is_ok_and(|it| it.ends_in_block_scalar())
            };
            if self.lacks_final_newline && !would_cut_scalar() {
                text.truncate(
                    text.strip_suffix("\r\n").or(text.strip_suffix('\n')).map_or(0, str::len),
                );
            }
            format!("{}{text}", self.byte_order_mark)
        }

        /// The root, and the value of each key of `path` for as far as they exist.
        pub fn follow(&self, path: &[&str]) -> Result<Vec<&Node>> {
            self.root.ensure_plain("the top level")?;
            let mut nodes = vec![&self.root];
            for (depth, key) in path.iter().enumerate() {
                let Some(entry) = nodes[depth].entry(key) else { break };
                entry.value.ensure_plain(&path[..=depth].join("."))?;
                nodes.push(&entry.value);
            }
            Ok(nodes)
        }

        /// PyYAML refuses a `...` that nothing but comments comes before.
        pub fn cannot_be_blank(&self, node: &Node) -> bool {
            std::ptr::eq(node, &self.root)
                && !node.is_flow
                && skip_comments(&self.text, 0) == node.span.start
                && self.end < self.text.len()
        }

        /// For text between values, where a `#` can be nothing else.
        pub fn has_comment(&self, gap: Range<usize>) -> bool {
            self.text.get(gap).is_some_and(|gap| gap.contains('#'))
        }

        pub fn lines(&self, span: Range<usize>) -> Range<usize> {
            span.start - self.column(span.start)..line_end(&self.text, span.end)
        }

        pub fn column(&self, at: usize) -> usize {
            at - self.text[..at].rfind('\n').map_or(0, |newline| newline + 1)
        }

        /// The text that belongs to an entry of `node`: in block style, whole lines.
        pub fn extent(&self, node: &Node, entry: &Entry) -> Range<usize> {
            let span = entry.start..entry.value.span.end;
            if node.is_flow { span } else { self.lines(span) }
        }

        /// Where a new entry of a block collection goes: below the comments that are within `last`.
        pub fn place_after(&self, node: &Node, last: &Entry) -> usize {
            let own = self.extent(node, last);
            let is_scalar_open = last.value.last_leaf().kind == Kind::BlockScalar;
            let rest = &self.text[own.end..skip_comments(&self.text, own.end)];
            let (mut place, mut at) = (own.end, own.end);
            // A line break after it would change that scalar.
            let is_last = own.end + rest.len() == self.text.len();
            if is_last && self.lacks_final_newline && self.ends_in_block_scalar() {
                return own.start;
            }
            if std::ptr::eq(node, &self.root) {
                return self.end;
            }
            for line in rest.split_inclusive('\n').filter(|line| line.ends_with('\n')) {
                at += line.len();
                match line.find('#') {
                    Some(column) if column <= self.column(last.start) => break,
                    None if !is_scalar_open => {}
                    _ => place = at,
                }
            }
            place
        }

        /// How far the document indents a list, or a mapping, below its key.
        pub fn indent(&self, of_list: bool) -> usize {
            let kind = if of_list { Kind::List } else { Kind::Mapping };
            let usual = || if of_list { self.indent(false) } else { 2 };
            self.first_indent(&self.root, kind).unwrap_or_else(usual)
        }

        fn first_indent(&self, node: &Node, kind: Kind) -> Option<usize> {
            let mut entries = node.entries.iter().filter(|it| !it.value.is_flow);
            entries.find_map(|Entry { start, value, .. }| match value.entries.first() {
                _ if node.kind != Kind::Mapping || node.is_flow => None,
                Some(first) if value.kind == kind => {
                    self.column(first.start).checked_sub(self.column(*start))
                }
                _ => self.first_indent(value, kind),
            })
        }

        fn ends_in_block_scalar(&self) -> bool {
            let leaf = self.root.last_leaf();
            leaf.kind == Kind::BlockScalar
                && self.text[leaf.span.end..].trim_matches(BLANK).is_empty()
        }
    }

    impl Node {
        pub fn entry(&self, name: &str) -> Option<&Entry> {
            self.entries.iter().rfind(|entry| entry.name.as_deref() == Some(name))
        }

        pub fn count(&self, name: &str) -> usize {
            self.entries.iter().filter(|entry| entry.name.as_deref() == Some(name)).count()
        }

        /// Fails if an alias elsewhere could depend on anything within it.
        pub fn ensure_unshared(&self, name: &str) -> Result<()> {
            ensure!(self.obstacle != Some(ANCHOR), "{name} has {ANCHOR}");
            self.entries.iter().try_for_each(|entry| entry.value.ensure_unshared(name))
        }

        fn ensure_plain(&self, name: &str) -> Result<()> {
            self.obstacle.map_or(Ok(()), |obstacle| bail!("{name} has {obstacle}"))
        }

        fn last_leaf(&self) -> &Self {
            self.entries.last().map_or(self, |entry| entry.value.last_leaf())
        }
    }

    /// The first place from `at` that is neither blank nor in a comment.
    pub fn skip_comments(text: &str, mut at: usize) -> usize {
        loop {
            at = text.len() - text[at..].trim_start_matches(BLANK).len();
            if !text[at..].starts_with('#') {
                return at;
            }
            at = line_end(text, at);
        }
    }

    fn line_end(text: &str, at: usize) -> usize {
        text[at..].find('\n').map_or(text.len(), |offset| at + offset + 1)
    }

    struct Cursor<'a> {
        parser: Parser<std::str::Chars<'a>>,
        text: &'a str,
        /// The end of what has been matched with an event.
        at: usize,
    }

    impl Cursor<'_> {
        fn root(mut self) -> Result<Node> {
            let mut root = None;
            loop {
                match self.parser.next_token()?.0 {
                    Event::StreamEnd => return Ok(root.unwrap_or_default()),
                    Event::StreamStart | Event::DocumentEnd => {}
                    Event::DocumentStart => {
                        ensure!(root.is_none(), "the file has more than one document");
                        while self.eat("%") {
                            self.at = line_end(self.text, self.at);
                        }
                        self.eat_word("---");
                    }
                    event => root = Some(self.node(event)?),
                }
            }
        }

        fn node(&mut self, event: Event) -> Result<Node> {
            let mut node = Node::default();
            if let Event::Scalar(_, _, anchor, tag)
            | Event::SequenceStart(anchor, tag)
            | Event::MappingStart(anchor, tag) = &event
            {
                for (is_there, name) in [(tag.is_some(), "a tag"), (*anchor != 0, ANCHOR)] {
                    if is_there {
                        self.skip_name();
                        node.obstacle = Some(name);
                    }
                }
            }
            let is_absent =
                matches!(&event, Event::Scalar(text, TScalarStyle::Plain, ..) if text.is_empty());
            let start = if is_absent { self.at } else { self.next() };
            self.at = start;
            match event {
                Event::Scalar(text, style, ..) => {
                    node.kind = self.skip_scalar(&text, style);
                    node.scalar = Some(text);
                }
                Event::SequenceStart(..) => self.entries(&mut node, Kind::List, "[", "]")?,
                Event::MappingStart(..) => self.entries(&mut node, Kind::Mapping, "{", "}")?,
                _ => {
                    self.skip_name();
                    node.obstacle = Some("an alias");
                }
            }
            Ok(Node { span: start..self.at, ..node })
        }

        fn entries(&mut self, node: &mut Node, kind: Kind, open: &str, close: &str) -> Result<()> {
            (node.kind, node.is_flow) = (kind, self.eat(open));
            loop {
                let mut event = self.parser.next_token()?.0;
                if node.is_flow {
                    self.eat(",");
                }
                if matches!(event, Event::SequenceEnd | Event::MappingEnd) {
                    ensure!(!node.is_flow || self.eat(close), "its layout is not understood");
                    return Ok(());
                }
                let (start, mut key) = (self.next(), None);
                if kind == Kind::Mapping {
                    if self.eat_word("?") {
                        node.obstacle = Some("an explicit key (`?`)");
                    }
                    key = self.node(event)?.scalar;
                    if key.as_deref() == Some("<<") {
                        node.obstacle = Some("a merge key (`<<`)");
                    }
                    self.eat(":");
                    event = self.parser.next_token()?.0;
                } else if !node.is_flow {
                    self.eat("-");
                }
                let indicator_end = self.at;
                // An absent value lies after the blanks, since PyYAML refuses `key:,` and `key:}`.
                if node.is_flow && self.text[..self.at].ends_with(':') {
                    self.at = self.next();
                }
                let value = self.node(event)?;
                let name = if kind == Kind::Mapping { key } else { value.scalar.clone() };
                node.entries.push(Entry { start, indicator_end, value, name });
            }
        }

        fn skip_scalar(&mut self, value: &str, style: TScalarStyle) -> Kind {
            let rest = &self.text[self.at..];
            let is_block = matches!(style, TScalarStyle::Literal | TScalarStyle::Folded);
            self.at += if is_block || style == TScalarStyle::Plain {
                // Folding and indentation change only the blanks, so the rest can be counted off.
                let header = if is_block { line_end(rest, 0) } else { 0 };
                let marks = rest[header..].match_indices(|c| !BLANK.contains(&c));
                let last = marks.take(value.matches(|c| !BLANK.contains(&c)).count()).last();
                last.map_or(rest[..header].trim_end().len(), |(at, c)| header + at + c.len())
            } else {
                quoted_length(rest)
            };
            if is_block { Kind::BlockScalar } else { Kind::Scalar }
        }

        /// Passes an anchor, an alias or a tag.
        fn skip_name(&mut self) {
            self.at = self.next();
            let rest = &self.text[self.at..];
            let verbatim = if rest.starts_with("!<") { rest.find('>').unwrap_or(0) } else { 0 };
            let length = rest[verbatim..].find(|c| BLANK.contains(&c) || ",[]{}".contains(c));
            self.at += length.map_or(rest.len(), |length| verbatim + length);
        }

        fn next(&self) -> usize {
            skip_comments(self.text, self.at)
        }

        fn eat(&mut self, mark: &str) -> bool {
            let is_next = self.text[self.next()..].starts_with(mark);
            if is_next {
                self.at = self.next() + mark.len();
            }
            is_next
        }

        /// For a mark that could also begin a plain scalar.
        fn eat_word(&mut self, mark: &str) -> bool {
            self.text[self.next()..].split(BLANK).next() == Some(mark) && self.eat(mark)
        }
    }

    fn quoted_length(text: &str) -> usize {
        let mut chars = text.char_indices().peekable();
        let quote = chars.next().map(|(_, c)| c);
        while let Some((at, c)) = chars.next() {
            match c {
                '\\' if quote == Some('"') => drop(chars.next()),
                '\'' if quote == Some(c) && chars.next_if(|it| it.1 == c).is_some() => {}
                _ if quote == Some(c) => return at + c.len_utf8(),
                _ => {}
            }
        }
        text.len()
    }
}

#[cfg(test)]
mod tests;
