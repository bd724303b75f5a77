//! How the families of languages differ in finding a name.

use neuralmind_common::languages::Family::{self, *};

/// Whether a method can use its class's members by their bare names.
pub fn has_implicit_receiver(family: Family) -> bool {
    matches!(family, C | CSharp | Dart | Elixir | Jvm | Ruby | Swift)
}

/// Whether a variable and a function of one name are two things, of which only the second is called.
pub fn has_functions_apart(family: Family) -> bool {
    matches!(family, Jvm | Php | Rust | Shell)
}

/// Whether a file can use what another defines without naming that file.
pub fn has_global_names(family: Family) -> bool {
    !matches!(family, JavaScript | Python | Rust)
}

/// Whether a dotted name that starts with no known name may be a package's.
pub fn has_packages(family: Family) -> bool {
    matches!(family, C | CSharp | Elixir | Jvm | Php)
}

/// Whether a variable is one for its whole scope, so that a second assignment declares no other.
pub fn has_hoisting(family: Family) -> bool {
    matches!(family, JavaScript | Php | Python | Ruby | Shell)
}

/// Whether another file can add members to a class.
pub fn has_open_classes(family: Family) -> bool {
    matches!(family, C | CSharp | Dart | Go | Jvm | Lua | Ruby | Rust | Swift)
}

/// Whether methods of one name are told apart by their parameters.
pub fn has_overloads(family: Family) -> bool {
    matches!(family, C | CSharp | Jvm | Swift)
}

/// Whether a method of this name is its class's constructor, in some language.
pub fn is_constructor(name: &str) -> bool {
    matches!(name, "__construct" | "__init__" | "constructor" | "init" | "initialize" | "this")
}
