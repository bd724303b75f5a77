//! Spells what a template's expression uses as plain statements, such as `cart.total();`.
//!
//! The expression itself is not copied: it may be broken, or hold a function that would be outlined.

use std::collections::HashSet;
use std::time::Duration;

use tree_sitter::{Node, ParseOptions, ParseState, Parser};

use crate::outline::deadline::Deadline;

/// For all of one template's expressions, since error recovery can take quadratic time. The largest
/// real templates take a tenth of this.
const TIME_LIMIT: Duration = Duration::from_millis(500);
/// No name is longer, even with its receivers.
const MAX_CHAIN_BYTES: usize = 200;
/// Words that cannot start a statement as a name does.
#[rustfmt::skip]
const RESERVED: &[&str] = &[
    "abstract", "as", "async", "await", "break", "case", "catch", "class", "const", "continue",
    "debugger", "declare", "default", "delete", "do", "else", "enum", "export", "extends",
    "finally", "for", "function", "if", "import", "in", "instanceof", "interface", "let", "module",
    "namespace", "new", "return", "switch", "throw", "try", "typeof", "using", "var", "void",
    "while", "with", "yield",
];

/// Reads the expressions of one template.
pub struct Reader {
    parser: Parser,
    deadline: Deadline,
}

impl Reader {
    pub fn new() -> Self {
        let mut parser = Parser::new();
        // Without a language it parses nothing, and the scripts are still read.
        let _ = parser.set_language(&tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into());
        Self { parser, deadline: Deadline::after(TIME_LIMIT) }
    }

    /// A statement for each use in `source`, with the use's offset there.
    pub fn uses(&mut self, source: &str) -> Vec<(usize, String)> {
        let deadline = self.deadline;
        if is_chain(source) {
            return vec![(0, format!("{source};"))];
        } else if deadline.has_passed() {
            return Vec::new();
        }
        // As a statement, an object would be read as a block.
        let opening = if source.trim_start().starts_with(['{', '.']) { "[" } else { "" };
        let code = [opening, source, if opening.is_empty() { "" } else { "\n]" }].concat();
        let mut on_progress = |_: &ParseState| deadline.check();
        let options = ParseOptions::new().progress_callback(&mut on_progress);
        let mut rest = |offset: usize, _| code.as_bytes().get(offset..).unwrap_or_default();
        let tree = self.parser.parse_with_options(&mut rest, None, Some(options));
        let mut found = tree.map_or_else(Vec::new, |tree| uses_in(tree.root_node(), &code));
        found.iter_mut().for_each(|(offset, _)| *offset = offset.saturating_sub(opening.len()));
        found
    }
}

/// Whether `text` is a name, or names joined by dots, that can stand as a statement.
pub fn is_chain(text: &str) -> bool {
    text.len() <= MAX_CHAIN_BYTES
        && text.split('.').all(is_name)
        && text.split('.').next().is_some_and(|first| !RESERVED.contains(&first))
}

fn is_name(text: &str) -> bool {
    text.starts_with(|c: char| !c.is_numeric())
        && text.chars().all(|c| c.is_alphanumeric() || c == '_' || c == '$')
}

fn uses_in(root: Node, code: &str) -> Vec<(usize, String)> {
    let text = |node: Node| code.get(node.byte_range()).unwrap_or_default();
    let (mut found, mut parameters, mut cursor) = (Vec::new(), HashSet::new(), root.walk());
    let mut pending = vec![(root, false)];
    while let Some((node, is_called)) = pending.pop() {
        let field = |name| node.child_by_field_name(name);
        let end = if is_called { "();" } else { ";" };
        let mut callee = None;
        match node.kind() {
            "identifier" | "shorthand_property_identifier" | "type_identifier"
                if parameters.contains(text(node)) => {}
            "identifier"
            | "shorthand_property_identifier"
            | "type_identifier"
            | "member_expression"
                if is_chain(text(node)) =>
            {
                found.push((node.start_byte(), [text(node), end].concat()));
                continue;
            }
            // Its receiver has no name, or is on another line.
            "member_expression" => {
                let property = field("property").filter(|it| is_name(text(*it)));
                found.extend(property.map(|it| (it.start_byte(), ["[].", text(it), end].concat())));
            }
            "call_expression" if field("function").is_some_and(|it| it.kind() == "import") => {
                let path = field("arguments").and_then(|list| list.named_child(0));
                let path = path.filter(|it| it.kind() == "string" && !it.has_error()).map(text);
                let path = path.filter(|path| !path.contains('\n'));
                found.extend(path.map(|path| (node.start_byte(), format!("import({path});"))));
            }
            "call_expression" => callee = field("function"),
            "new_expression" => callee = field("constructor"),
            "arrow_function" => parameters.extend(field("parameter").map(text)),
            "required_parameter" | "optional_parameter" => {
                parameters.extend(field("pattern").map(text));
            }
            _ => {}
        }
        let first = pending.len();
        pending.extend(node.named_children(&mut cursor).map(|it| (it, Some(it) == callee)));
        pending[first..].reverse();
    }
    found
}
