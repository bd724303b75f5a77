//! Finds the plain name in a node that qualifies or decorates it. Doing this here keeps the queries
//! shallow, and so quick to compile.

use tree_sitter::Node;

/// Longer names are generated.
const MAX_NAME_BYTES: usize = 200;
/// More layers than `*const ns::Outer<T>::name` could sensibly have.
const MAX_LAYERS: usize = 16;
/// The fields that lead from a compound node towards its last name.
const INWARD: &[&str] =
    &["declarator", "name", "attribute", "property", "field", "function", "type", "value"];

/// The last part of a possibly qualified name.
pub struct Name<'a> {
    pub text: &'a str,
    pub line: u32,
    pub offset: usize,
    /// A receiver, module or type comes before it.
    pub is_qualified: bool,
    /// In C, what is declared is a function and not a pointer to one.
    pub is_function: bool,
}

/// None if `node` is an expression or pattern that ends in no single name.
pub fn name<'a>(mut node: Node, source: &'a str) -> Option<Name<'a>> {
    let (mut is_qualified, mut is_function) = (false, false);
    for _ in 0..MAX_LAYERS {
        let kind = node.kind();
        if node.named_child_count() == 0 || matches!(kind, "destructor_name" | "operator_name") {
            let text = text(node, source).trim_start_matches(':');
            let is_operator = matches!(kind, "operator_identifier" | "custom_operator")
                || !node.is_named()
                    && node.parent().is_some_and(|it| it.kind() == "function_declaration");
            let is_name = (1..=MAX_NAME_BYTES).contains(&text.len())
                && (is_operator
                    || text.starts_with(|c: char| c.is_alphabetic() || "_$#~@".contains(c)))
                && !text.contains(char::is_control)
                && text != "_";
            let line = node.start_position().row as u32 + 1;
            let offset = node.end_byte() - text.len();
            return is_name.then_some(Name { text, line, offset, is_qualified, is_function });
        }
        match kind {
            "function_declarator" => is_function = true,
            "pointer_declarator" => is_function = false,
            _ => is_qualified |= qualifies(kind),
        }
        node = inner(node)?;
    }
    None
}

/// Whether `text` is one name, in any of the languages.
pub fn is_name(text: &str) -> bool {
    text.len() <= MAX_NAME_BYTES
        && text.starts_with(|c: char| c.is_alphabetic() || "_$#~@".contains(c))
        && text.chars().all(|c| c.is_alphanumeric() || !c.is_ascii() || "_$#~@?!-".contains(c))
}

/// The source of `node`.
pub fn text<'a>(node: Node, source: &'a str) -> &'a str {
    source.get(node.byte_range()).unwrap_or_default()
}

/// The named children of `node`, without comments.
pub fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.named_children(&mut node.walk()).filter(|child| !child.is_extra()).collect()
}

fn qualifies(kind: &str) -> bool {
    let prefixes = [
        "attribute",
        "member_",
        "field_expr",
        "selector_",
        "scope",
        "qualified_",
        "null_aware_member",
        "stable_",
    ];
    prefixes.iter().any(|prefix| kind.starts_with(prefix))
}

fn inner(node: Node<'_>) -> Option<Node<'_>> {
    match node.kind() {
        "generic_type" | "generic_name" | "setter" | "primary_constructor_base_type" => {
            node.named_child(0)
        }
        "pointer_type"
        | "scoped_type_identifier"
        | "stable_type_identifier"
        | "qualified_name"
        | "variable_name"
        | "reference_declarator"
        | "parenthesized_declarator" => children(node).pop(),
        // Kotlin, Swift and Dart write a dotted type flat, with its arguments last.
        "user_type" | "type" if node.child_by_field_name("name").is_none() => {
            children(node).into_iter().rfind(|it| it.kind().ends_with("identifier"))
        }
        "attributed_declarator" => node.named_child(0),
        // The result of a call has no name of its own, and nor has a function written in place.
        "call" | "call_expression" | "invocation_expression" | "function_expression" => None,
        _ => INWARD.iter().find_map(|field| node.child_by_field_name(field)),
    }
}
