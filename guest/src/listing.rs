//! A file's redacted lines, and its symbols as definitions.

use crate::path;
use crate::redact::redact;
use crate::text::{abridged, one_line};
use crate::wit::navigate::Definition;
use crate::wit::types::{Symbol, SymbolKind};

/// A line that is shown is cut here, which leaves room for about ten parameters.
const MAX_SHOWN_CHARS: usize = 200;
/// A declaration that is still open after this many lines is cut short.
const MAX_SIGNATURE_LINES: u32 = 16;
/// Generated code can put thousands of symbols on one line, each seemingly inside the last.
const MAX_NESTING: usize = 16;

pub struct Listing<'a> {
    path: &'a str,
    lines: Vec<String>,
    symbols: &'a [Symbol],
    parents: Vec<Option<usize>>,
}

impl<'a> Listing<'a> {
    pub fn new(path: &'a str, text: &str, symbols: &'a [Symbol]) -> Self {
        let lines = redact(text).lines().map(str::to_owned).collect();
        Self { path, lines, symbols, parents: parents(symbols) }
    }

    pub fn line_count(&self) -> usize {
        self.lines.len()
    }

    /// Empty if there is no such line.
    pub fn line(&self, number: u32) -> &str {
        self.lines.get((number as usize).wrapping_sub(1)).map_or("", String::as_str)
    }

    /// Every symbol that passes `filter`.
    pub fn definitions(&self, filter: impl Fn(&Symbol) -> bool) -> Vec<Definition> {
        let chosen = (0..self.symbols.len()).filter(|&at| filter(&self.symbols[at]));
        chosen.map(|at| self.definition(at)).collect()
    }

    /// The symbol at this position.
    pub fn definition(&self, at: usize) -> Definition {
        let name = |at: usize| shorten(&redact(&self.symbols[at].name));
        let outer = std::iter::successors(self.parents[at], |&outer| self.parents[outer]);
        let mut parents: Vec<_> = outer.map(name).collect();
        parents.reverse();
        let symbol = Symbol { name: name(at), ..self.symbols[at].clone() };
        Definition { path: self.path.into(), signature: self.signature(&symbol), symbol, parents }
    }

    fn signature(&self, symbol: &Symbol) -> String {
        if matches!(symbol.kind, SymbolKind::Heading | SymbolKind::Variable) {
            let line = self.line(symbol.line).trim_end();
            // A property's accessors are its body; a literal's brace is its value.
            let declaration = line.strip_suffix(" {").filter(|it| !it.contains('='));
            return shorten(declaration.unwrap_or(line));
        }
        let last = symbol.last_line.min(symbol.line.saturating_add(MAX_SIGNATURE_LINES));
        let lines: Vec<_> = (symbol.line..=last).map(|at| uncommented(self.line(at))).collect();
        let text = lines.join("\n");
        let name = text.find(&symbol.name).unwrap_or(0);
        let has_braced_body = !matches!(path::split_extension(self.path).1, "ex" | "exs");
        let length = declaration_len(&text[name..], has_braced_body);
        let declaration = one_line(&text[..name + length]);
        let declaration = declaration.replace("( ", "(").replace(", )", ")").replace(" )", ")");
        shorten(declaration.trim_end_matches([':', ';', '\\', ' ']).trim_end_matches(" ="))
    }
}

/// `Class.method`.
pub fn qualified(definition: &Definition) -> String {
    let names = definition.parents.iter().chain([&definition.symbol.name]);
    names.map(String::as_str).collect::<Vec<_>>().join(".")
}

/// `text` on one line of bounded length.
pub fn shorten(text: &str) -> String {
    abridged(&one_line(text), MAX_SHOWN_CHARS)
}

/// `line` without a comment at its end.
fn uncommented(line: &str) -> &str {
    // What is further on is never shown, and a minified line may be very long.
    let head = &line[..line.floor_char_boundary(4 * MAX_SHOWN_CHARS)];
    let starts = [" # ", " // "].into_iter().flat_map(|marker| head.match_indices(marker));
    let is_outside_quotes =
        |&at: &usize| ['"', '\''].iter().all(|&it| line[..at].matches(it).count() % 2 == 0);
    // Only after punctuation: Python also divides with `//`.
    let follows_code = |&at: &usize| {
        let code = line[..at].trim_end();
        code.is_empty() || code.ends_with([',', ':', ';', '(', ')'])
    };
    let start = starts.map(|(at, _)| at).filter(follows_code).filter(is_outside_quotes).min();
    &line[..start.unwrap_or(line.len())]
}

/// A declaration ends at the first brace or line end that is outside its brackets.
fn declaration_len(text: &str, has_braced_body: bool) -> usize {
    let mut depth = 0usize;
    let is_end = |c: char| {
        match c {
            '(' | '[' => depth += 1,
            ')' | ']' => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth == 0 && (c == '\n' || c == '{' && has_braced_body)
    };
    text.find(is_end).unwrap_or(text.len())
}

/// The position of the symbol directly around each one.
pub fn parents(symbols: &[Symbol]) -> Vec<Option<usize>> {
    let mut open: Vec<usize> = Vec::new();
    let parent = |(at, symbol): (usize, &Symbol)| {
        let holds = |outer: &Symbol| {
            // Two functions on one line are side by side.
            let is_beside = outer.kind == symbol.kind && outer.line == outer.last_line;
            symbol.last_line <= outer.last_line && outer.kind != SymbolKind::Variable && !is_beside
        };
        while open.pop_if(|outer| !holds(&symbols[*outer])).is_some() {}
        let parent = open.last().copied();
        if open.len() < MAX_NESTING {
            open.push(at);
        }
        parent
    };
    symbols.iter().enumerate().map(parent).collect()
}
