//! What part a file plays in its project, going by the conventions of its path.

use neuralmind_common::languages::{Kind, Language};

use crate::path;
pub use crate::wit::recall::Role;

/// In the order of their stored codes.
pub const ROLES: [Role; 5] = [Role::Source, Role::Test, Role::Doc, Role::Example, Role::Other];

const PROSE_NAMES: &[&str] = &["changelog", "changes", "contributing", "history", "news", "readme"];
const TEST_FOLDERS: &[&str] = &[
    "__mocks__",
    "__tests__",
    "e2e",
    "fixtures",
    "mocks",
    "selftests",
    "spec",
    "testdata",
    "tests",
];
const DOC_FOLDERS: &[&str] = &["doc", "docs", "documentation"];
#[rustfmt::skip]
const EXAMPLE_FOLDERS: &[&str] = &[
    "_vendor", "bench", "benches", "benchmark", "benchmarks", "demo", "demos", "deprecated",
    "example", "examples", "extern", "external", "externals", "legacy", "samples", "third_party",
    "thirdparty", "tutorial", "tutorials", "vendor", "vendored",
];

pub fn of(file: &str) -> Role {
    let extension = path::split_extension(file).1.to_lowercase();
    in_language(file, Language::with_extension(&extension))
}

/// For a file whose extension may not tell its language.
pub fn in_language(file: &str, language: Option<&Language>) -> Role {
    let lower = file.to_lowercase();
    let (stem, extension) = path::split_extension(path::file_name(&lower));
    let folders: Vec<_> = path::folder(&lower).split('/').collect();
    let is_under = |names: &[&str]| folders.iter().any(|folder| names.contains(folder));
    let kind = language.map(|language| language.kind);
    let is_code = matches!(kind, Some(Kind::Code(_)));
    // Deeper down, `test` is as often a library for writing tests, and `example` a Java package.
    let in_test_root = matches!(folders[..], ["test" | "testing", ..])
        || folders.windows(2).any(|pair| pair == ["src", "test"]);
    let is_java_package = folders.windows(2).any(|pair| pair == ["src", "main"]);

    if in_test_root || is_under(TEST_FOLDERS) || is_code && is_test_name(file) {
        Role::Test
    } else if matches!(kind, Some(Kind::Prose(_)))
        || !is_code
            && matches!(extension, "" | "txt")
            && (is_under(DOC_FOLDERS) || PROSE_NAMES.contains(&stem))
    {
        Role::Doc
    } else if !is_code {
        Role::Other
    } else if !is_java_package && (is_under(EXAMPLE_FOLDERS) || is_under(DOC_FOLDERS))
        || file.ends_with(".d.ts")
        || folders[0] == "dist"
    {
        Role::Example
    } else {
        Role::Source
    }
}

/// Whether a name with this ending is surely a file's, and not a member's as in `point.r`.
pub fn is_known_extension(extension: &str) -> bool {
    let is_member = matches!(extension, "f" | "m" | "r" | "s" | "v" | "org");
    !is_member && Language::with_extension(extension).is_some()
}

fn is_test_name(file: &str) -> bool {
    let (stem, _) = path::split_extension(path::file_name(file));
    stem.starts_with("test_")
        || matches!(stem, "tests" | "conftest")
        || path::TEST_ENDINGS.iter().any(|end| stem.ends_with(end))
}

#[test]
fn conventions_give_the_role() {
    for (file, role) in [
        ("src/build/planner.py", Role::Source),
        ("web/test/client.py", Role::Source),
        ("src/main/java/com/example/App.java", Role::Source),
        ("ui/Cart.vue", Role::Source),
        ("shop/templates/cart.html", Role::Source),
        ("legacy/cart.py", Role::Example),
        ("src/test/java/Cart.java", Role::Test),
        ("pkg/cart_test.go", Role::Test),
        ("tests/data/README.md", Role::Test),
        ("docs/topics/db.txt", Role::Doc),
        ("CHANGELOG", Role::Doc),
        ("docs/conf.py", Role::Example),
        ("requirements.txt", Role::Other),
    ] {
        assert_eq!(of(file), role, "{file}");
    }
}
