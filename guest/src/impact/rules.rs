//! How languages differ in finding a name. Most rules hold for a whole family.

use neuralmind_common::languages::Family::{self, *};

use crate::graph::Node;
use crate::path;

// Names in a file

/// Whether a method can use its class's members by their bare names.
pub fn has_implicit_receiver(family: Family) -> bool {
    matches!(family, C | CSharp | Dart | Elixir | Jvm | Ruby | Swift)
}

/// Whether a variable and a function of one name are two things, of which only the second is called.
pub fn has_functions_apart(family: Family) -> bool {
    matches!(family, Jvm | Php | Rust | Shell)
}

/// Whether, for all that, a variable can be called and a function named without a call.
pub fn may_mean_either(file: &Node) -> bool {
    is_in(file, &["Kotlin", "Scala"])
}

/// Whether the nearest meaning holds whatever its kind, as a closure's does when it is called.
pub fn takes_nearest_meaning(family: Family) -> bool {
    family == Rust
}

/// Whether a call of a name in lower case means a method, though a variable has that name.
pub fn calls_past_variables(family: Family) -> bool {
    family == Ruby
}

/// Whether a variable is one for its whole scope, so that a second assignment declares no other.
pub fn has_hoisting(family: Family) -> bool {
    matches!(family, JavaScript | Php | Python | Ruby | Shell)
}

/// Whether that holds at least at a file's top level.
pub fn hoists_top_level(family: Family) -> bool {
    family != Lua
}

/// Whether a class's body is a scope of its own, which is read in order and hidden from its methods.
pub fn runs_class_bodies(family: Family) -> bool {
    family == Python
}

/// Whether an alias holds only for the lines after it, and is no member of its module.
pub fn has_lexical_aliases(family: Family) -> bool {
    family == Elixir
}

/// The ending that a type's name may go without: `[Audited]` is short for `AuditedAttribute`.
pub fn implied_suffix(family: Family) -> Option<&'static str> {
    (family == CSharp).then_some("Attribute")
}

// Names in other files

/// Whether a file can use what another defines without naming that file.
pub fn has_global_names(family: Family) -> bool {
    !matches!(family, JavaScript | Python | Rust)
}

/// Whether, of the files that define a global name, an imported one is meant. In C it may only be
/// the header.
pub fn prefers_imported_definer(family: Family) -> bool {
    matches!(family, Dart | Shell)
}

/// Whether any number of files may define one global name with a capital.
pub fn reopens_constants(family: Family) -> bool {
    family == Ruby
}

/// Whether a dotted name that starts with no known name may be a package's.
pub fn has_packages(family: Family) -> bool {
    matches!(family, C | CSharp | Elixir | Jvm | Php)
}

/// Whether that package is inside the file's own.
pub fn has_relative_packages(family: Family) -> bool {
    family == Php
}

/// Whether a package is a folder, whose members are the modules in it.
pub fn has_folder_packages(family: Family) -> bool {
    family == Python
}

/// Whether other files can add to a namespace.
pub fn has_open_namespaces(family: Family) -> bool {
    family == C
}

/// Whether `Shop.Cart` need not be written inside `Shop`.
pub fn has_detached_modules(family: Family) -> bool {
    family == Elixir
}

/// The packages whose names come before what `file` imports whole, nearest first.
pub fn packages_in_sight(file: &Node) -> impl Iterator<Item = &str> {
    let own = is_in(file, &["C#", "Java", "Kotlin"]).then(|| file.package());
    let outer = is_in(file, &["C#"]).then(|| path::folders_above(file.package()));
    own.into_iter().chain(outer.into_iter().flatten())
}

/// Whether an import names a package or something in one, and not a file.
pub fn imports_by_name(family: Family) -> bool {
    has_packages(family) && family != C
}

/// Whether an import of a module's path may end in a name in that module.
pub fn imports_from_modules(family: Family) -> bool {
    matches!(family, Python | Rust)
}

/// Whether a function that extends a class is imported by its name, as Kotlin's are.
pub fn imports_extensions(family: Family) -> bool {
    family == Jvm
}

/// Whether other files see only what a file exports.
pub fn needs_exports(family: Family) -> bool {
    family == JavaScript
}

/// Whether a file can give one value as a whole, as with `module.exports = …`.
pub fn has_file_values(family: Family) -> bool {
    matches!(family, JavaScript | Lua)
}

// Classes

/// Whether another file can add members to a class.
pub fn has_open_classes(family: Family) -> bool {
    matches!(family, C | CSharp | Dart | Go | Jvm | Lua | Ruby | Rust | Swift)
}

/// Whether that file must be in the class's own package.
pub fn extends_within_package(family: Family) -> bool {
    family == Go
}

/// Whether it can do so by declaring the class again.
pub fn reopens_classes(family: Family) -> bool {
    matches!(family, CSharp | Ruby)
}

/// Whether a method that is declared in its class may be defined elsewhere.
pub fn defines_methods_apart(family: Family) -> bool {
    family == C
}

/// Whether methods of one name are told apart by their parameters.
pub fn has_overloads(family: Family) -> bool {
    matches!(family, C | CSharp | Jvm | Swift)
}

/// Whether a method of this name is its class's constructor, in some language.
pub fn is_constructor(name: &str) -> bool {
    matches!(name, "__construct" | "__init__" | "constructor" | "init" | "initialize" | "this")
}

/// Whether a function with a capital may be a class.
pub fn has_constructor_functions(family: Family) -> bool {
    family == JavaScript
}

// Values

/// The method that a call of an object runs.
pub fn call_method(file: &Node) -> Option<&'static str> {
    is_in(file, &["Scala"]).then_some("apply")
}

/// Whether an element of a struct is that struct, since a pointer is indexed as an array is.
pub fn indexes_pointers(file: &Node) -> bool {
    is_in(file, &["C"])
}

/// Whether one value can be unpacked into itself and a flag, as in `value, ok := …`.
pub fn unpacks_with_flag(family: Family) -> bool {
    family == Go
}

/// Whether wrappers such as `Optional` have methods of their own, such as `map`.
pub fn has_wrapper_methods(family: Family) -> bool {
    family == Jvm
}

fn is_in(file: &Node, languages: &[&str]) -> bool {
    file.language.is_some_and(|it| languages.contains(&it.name))
}
