//! What the languages' own libraries do with the project's types, going by their usual names.

use std::rc::Rc;

use neuralmind_common::languages::Family;

use super::{Doubt, Meaning, Value};

/// What a generic type does with its arguments.
pub enum Wrapper {
    /// It has its first argument's members, or soon gives it.
    Transparent,
    Union,
    Tuple,
    /// It holds values of its arguments.
    Collection,
}

#[rustfmt::skip]
const TRANSPARENT: &[&str] = &[
    "Annotated", "Arc", "Awaitable", "Awaited", "Box", "ClassVar", "Cow", "Final", "Future",
    "InstanceType", "Mutex", "NonNullable", "Omit", "Option", "Optional", "Partial", "Pick", "Pin",
    "Promise", "PromiseLike", "Rc", "Readonly", "RefCell", "Required", "Result", "RwLock", "Task",
    "Type", "shared_ptr", "type", "unique_ptr",
];
#[rustfmt::skip]
const COLLECTIONS: &[&str] = &[
    "array", "collection", "deque", "dict", "dictionary", "enumerable", "iterable", "iterator", "list",
    "map", "mapping", "queue", "record", "seq", "sequence", "set", "vec", "vector",
];
/// A collection's methods that give one of its items, and those that give some of them.
#[rustfmt::skip]
const GIVES_ITEM: &[&str] = &[
    "at", "find", "first", "get", "get_mut", "last", "next", "pop", "popleft", "setdefault", "shift",
];
#[rustfmt::skip]
const GIVES_ITEMS: &[&str] = &[
    "clone", "concat", "copy", "filter", "into_iter", "iter", "iter_mut", "rev", "reverse", "slice",
    "sort", "values",
];
/// The methods by which Rust gets through a [`Wrapper::Transparent`], or that it derives.
#[rustfmt::skip]
const RUST_GIVES_ITSELF: &[&str] = &[
    "as_deref", "as_mut", "as_ref", "borrow", "borrow_mut", "clone", "context", "default", "expect",
    "lock", "map_err", "ok_or", "ok_or_else", "unwrap", "unwrap_or_default", "with_context",
];

/// Methods of the languages' own strings, lists, maps and promises.
#[rustfmt::skip]
const EVERYDAY: &[&str] = &[
    "add", "append", "apply", "bind", "call", "catch", "clear", "clone", "close", "concat", "contains",
    "copy", "count", "decode", "delete", "encode", "entries", "error", "extend", "filter", "find",
    "foreach", "format", "get", "has", "includes", "index", "insert", "items", "iter", "join", "keys",
    "len", "length", "map", "match", "name", "new", "next", "pop", "push", "read", "remove", "replace",
    "set", "size", "slice", "sort", "split", "string", "test", "then", "to_s", "to_string", "tostring",
    "type", "update", "value", "values", "write",
];

pub fn is_everyday(name: &str) -> bool {
    EVERYDAY.contains(&&*name.to_lowercase())
}

pub fn wrapper(name: &str) -> Option<Wrapper> {
    let lower = name.to_ascii_lowercase();
    match &*lower {
        _ if TRANSPARENT.contains(&name) => Some(Wrapper::Transparent),
        "union" => Some(Wrapper::Union),
        "tuple" => Some(Wrapper::Tuple),
        _ => COLLECTIONS.iter().any(|it| lower.ends_with(it)).then_some(Wrapper::Collection),
    }
}

/// Whether a class that does not define `name` still has it, as itself or a way to get itself.
pub fn gives_itself(name: &str, family: Family) -> bool {
    match family {
        Family::JavaScript => name == "prototype",
        Family::Ruby => name == "new",
        Family::Rust => RUST_GIVES_ITSELF.contains(&name),
        _ => false,
    }
}

/// A call of a type's value gives that value, so a method stands for its result.
pub fn of_collection(items: &Rc<[Value]>, name: &str) -> Meaning {
    let values = match name {
        _ if GIVES_ITEM.contains(&name) => items.to_vec(),
        _ if GIVES_ITEMS.contains(&name) => vec![Value::Collection(Rc::clone(items))],
        _ => vec![Value::Unknown],
    };
    Meaning { bindings: Vec::new(), values, doubt: Doubt::None }
}
