//! Where each value is in the text. The parser says what comes next, and a cursor finds its extent,
//! since the parser's own marks give no ends and drift after a non-ASCII block scalar.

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
        ensure!(!body.match_indices('\r').any(is_lone), "a line ends in a lone carriage return");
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
        leaf.kind == Kind::BlockScalar && self.text[leaf.span.end..].trim_matches(BLANK).is_empty()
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
