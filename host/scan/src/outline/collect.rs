//! Turns a query's captures into an outline. `queries/README.md` lists the captures.

use std::collections::{HashMap, HashSet};
use std::ops;

use neuralmind_runtime::wit::types::{Outline, Reference, ReferenceKind, Symbol, SymbolKind};
use tree_sitter::{
    Node, Point, QueryCursor, QueryCursorOptions, QueryCursorState, Range, StreamingIterator, Tree,
};

use super::deadline::Deadline;
use super::grammar::{Detail, Grammar};
use super::imports::Imports;
use super::names::{self, Name};
use super::structure::Marks;

/// Nothing worth finding is nested deeper, and matching slows with depth.
const MAX_DEPTH: u32 = 200;
/// Bounds the matches in progress, which a wide node could multiply.
const MAX_OPEN_MATCHES: u32 = 256;

pub struct Collector<'a> {
    grammar: &'static Grammar,
    text: &'a str,
    deadline: Deadline,
    symbols: Vec<Symbol>,
    references: Vec<Reference>,
    imports: Imports<'a>,
    /// The first line of each comment or decorator, by its last line.
    leads: HashMap<u32, u32>,
    /// The names, with their lines, that only look like uses.
    labels: HashSet<(u32, &'a str)>,
    /// The package that the file declares.
    pub package: Option<String>,
    /// None if only the outline is wanted.
    pub marks: Option<Marks<'a>>,
}

/// What is kept only if it turns out to be outside every function.
enum Candidate {
    Variable(Symbol),
    MacroBody(Range),
}

impl<'a> Collector<'a> {
    pub fn new(
        grammar: &'static Grammar,
        path: &'a str,
        text: &'a str,
        deadline: Deadline,
        detail: Detail,
    ) -> Self {
        let imports = Imports::new(path, text);
        let marks = (detail == Detail::Structure).then(|| Marks::new(path, text));
        let (symbols, references, leads, labels, package) = Default::default();
        Self {
            grammar,
            text,
            deadline,
            symbols,
            references,
            imports,
            leads,
            labels,
            package,
            marks,
        }
    }

    /// Takes in `tree`, and gives the macro bodies in it that may hold more items.
    pub fn collect(&mut self, tree: &Tree) -> Vec<Range> {
        let detail = if self.marks.is_some() { Detail::Structure } else { Detail::Outline };
        let (query, deadline) = (self.grammar.query(detail), self.deadline);
        let mut cursor = QueryCursor::new();
        cursor.set_max_start_depth(Some(MAX_DEPTH)).set_match_limit(MAX_OPEN_MATCHES);
        let mut on_progress = |_: &QueryCursorState| deadline.check();
        let options = QueryCursorOptions::new().progress_callback(&mut on_progress);
        let mut matches =
            cursor.matches_with_options(query, tree.root_node(), self.text.as_bytes(), options);

        let (mut functions, mut candidates) = (Vec::new(), Vec::new());
        let mut wrappers = HashSet::new();
        let role = |index: u32| query.capture_names()[index as usize];
        while let Some(found) = matches.next() {
            let named = found.captures().iter().find(|capture| role(capture.index) == "name");
            let name = named.and_then(|capture| names::name(capture.node, self.text));
            if let Some(marks) = &mut self.marks {
                marks.take(self.grammar, query, found, name.as_ref());
            }
            for capture in found.captures() {
                let node = capture.node;
                match (role(capture.index), &name) {
                    ("function", Some(name)) => {
                        functions.push(node.byte_range());
                        self.symbols.push(symbol(node, name, SymbolKind::Function));
                    }
                    ("class", Some(name)) => {
                        self.symbols.push(symbol(node, name, SymbolKind::Class));
                    }
                    ("scope", Some(name)) => {
                        self.symbols.push(symbol(node, name, SymbolKind::Scope));
                    }
                    ("variable", Some(name)) => {
                        let kind = match name.is_function {
                            true => SymbolKind::Function,
                            false => SymbolKind::Variable,
                        };
                        let declared = Candidate::Variable(symbol(node, name, kind));
                        candidates.push((node.start_byte(), declared));
                    }
                    ("local" | "function", _) => functions.push(node.byte_range()),
                    ("wrapper", _) => wrappers.extend([node.byte_range()]),
                    ("items", _) => {
                        candidates.push((node.start_byte(), Candidate::MacroBody(inside(node))));
                    }
                    (role, _) => self.note(role, node),
                }
            }
        }

        let is_small = |(_, it): &(_, Candidate)| matches!(it, Candidate::Variable(it) if it.line == it.last_line);
        let (small, large) = candidates.into_iter().partition(is_small);
        let small = outside(functions.clone(), small);
        functions.retain(|function| !wrappers.contains(function));
        let mut macro_bodies = Vec::new();
        for candidate in small.into_iter().chain(outside(functions, large)) {
            match candidate {
                Candidate::Variable(symbol) => self.symbols.push(symbol),
                Candidate::MacroBody(body) => macro_bodies.push(body),
            }
        }
        macro_bodies
    }

    pub fn finish(self) -> Outline {
        let Self { mut symbols, mut references, imports, leads, labels, .. } = self;
        // `const f = () => {}` is captured as a function and as a variable.
        symbols.sort_by_key(|symbol| symbol.kind == SymbolKind::Variable);
        let mut seen = HashSet::new();
        symbols.retain(|symbol| seen.insert((symbol.line, symbol.name.clone())));
        let mut extended = HashMap::new();
        for symbol in &mut symbols {
            symbol.first_line = *extended.entry(symbol.first_line).or_insert_with(|| {
                let above = |line: &u32| leads.get(&(line - 1)).copied();
                std::iter::successors(Some(symbol.first_line), above).last().unwrap_or(1)
            });
        }
        symbols.sort_by_key(|symbol| {
            (symbol.first_line, u32::MAX - symbol.last_line, symbol.kind == SymbolKind::Function)
        });

        let (imports, imported_names) = imports.finish();
        references.extend(imported_names);
        references.retain(|it| !labels.contains(&(it.line, &it.name)));
        references
            .sort_by(|a, b| (a.line, &a.name, a.kind as u8).cmp(&(b.line, &b.name, b.kind as u8)));
        references.dedup_by(|a, b| (a.line, &a.name, a.kind) == (b.line, &b.name, b.kind));
        Outline { symbols, imports, references }
    }

    fn note(&mut self, role: &str, node: Node) {
        let kind = match role {
            "lead" => return self.note_lead(node),
            "label" if self.marks.is_none() => {
                let line = node.start_position().row as u32 + 1;
                return self.labels.extend([(line, names::text(node, self.text))]);
            }
            "package" => return self.note_package(node),
            "module" => return (self.grammar.add_import)(&mut self.imports, node),
            "call" => ReferenceKind::Call,
            "component" if !names::text(node, self.text).starts_with(char::is_lowercase) => {
                ReferenceKind::Call
            }
            "member" | "qualified" => ReferenceKind::MemberCall,
            "inherit" => ReferenceKind::Inherit,
            "import" => ReferenceKind::Import,
            "token" => match self.call_among_tokens(node) {
                Some(kind) => kind,
                None => return,
            },
            _ => return,
        };
        let Some(name) = names::name(node, self.text) else { return };
        let is_member = kind == ReferenceKind::Call && name.is_qualified;
        let kind = if is_member { ReferenceKind::MemberCall } else { kind };
        self.references.push(Reference { name: name.text.to_owned(), kind, line: name.line });
    }

    /// Of several, the first counts. In Scala, each is inside the last.
    fn note_package(&mut self, node: Node) {
        let parts = names::text(node, self.text).split(['.', '\\']).map(str::trim);
        let declared = parts.collect::<Vec<_>>().join("/");
        match &mut self.package {
            Some(outer) if self.grammar.name == "Scala" => outer.extend(["/", &declared]),
            Some(_) => {}
            None => self.package = Some(declared),
        }
    }

    /// A comment or decorator belongs to the next line only if no code shares its own.
    fn note_lead(&mut self, node: Node) {
        let Some((before, after)) = self.around(node) else { return };
        let (before, after) = (before.trim_end_matches(BLANK), after.trim_start_matches(BLANK));
        let opens_line = !node.is_extra() || before.is_empty() || before.ends_with('\n');
        let closes_line = node.end_position().column == 0
            || after.starts_with(['\n', '#'])
            || after.starts_with("//");
        if opens_line && closes_line {
            self.leads.insert(last_line(node), node.start_position().row as u32 + 1);
        }
    }

    /// The arguments of a Rust macro are not parsed, so a call there is a name before a `(`.
    fn call_among_tokens(&self, node: Node) -> Option<ReferenceKind> {
        let (before, after) = self.around(node)?;
        let is_member = before.ends_with('.') || before.ends_with("::");
        let is_call = after.starts_with('(') && !before.ends_with("fn ");
        is_call.then_some(if is_member { ReferenceKind::MemberCall } else { ReferenceKind::Call })
    }

    fn around(&self, node: Node) -> Option<(&'a str, &'a str)> {
        self.text.get(..node.start_byte()).zip(self.text.get(node.end_byte()..))
    }
}

const BLANK: [char; 2] = [' ', '\t'];

fn symbol(node: Node, name: &Name, kind: SymbolKind) -> Symbol {
    Symbol {
        name: name.text.to_owned(),
        kind,
        first_line: name.line.min(node.start_position().row as u32 + 1),
        line: name.line,
        last_line: name.line.max(last_line(node)),
    }
}

/// Some nodes take in the newline that ends them.
fn last_line(node: Node) -> u32 {
    let (start, end) = (node.start_position(), node.end_position());
    end.row as u32 + u32::from(end.column > 0 || end.row == start.row)
}

/// What is between a node's brackets.
fn inside(node: Node) -> Range {
    let (start, end) = (node.start_position(), node.end_position());
    Range {
        start_byte: node.start_byte() + 1,
        end_byte: node.end_byte().saturating_sub(1).max(node.start_byte() + 1),
        start_point: Point::new(start.row, start.column + 1),
        end_point: Point::new(end.row, end.column.saturating_sub(1)),
    }
}

/// The items whose offset is in none of `ranges`.
fn outside<T>(mut ranges: Vec<ops::Range<usize>>, mut items: Vec<(usize, T)>) -> Vec<T> {
    ranges.sort_by_key(|range| range.start);
    items.sort_by_key(|(offset, _)| *offset);
    let (mut ranges, mut covered_to) = (ranges.into_iter().peekable(), 0);
    items.retain(|(offset, _)| {
        while let Some(range) = ranges.next_if(|range| range.start <= *offset) {
            covered_to = covered_to.max(range.end);
        }
        *offset >= covered_to
    });
    items.into_iter().map(|(_, item)| item).collect()
}
