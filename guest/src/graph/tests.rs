use super::*;
use crate::index::testing::document;

/// The files that the first one uses.
fn used(files: &[(&str, &str)]) -> Vec<String> {
    let node = |&(path, text): &(&str, &str)| {
        let document = document(path, text);
        let symbols = document.outline.clone().unwrap().symbols;
        Some(Node::new(path, Facts::of((&document).into(), &symbols)))
    };
    let modules = Modules::new(files.iter().map(node).collect());
    let graph = connect(&modules);
    let outgoing = graph.dependencies[0].iter().filter(|edge| edge.is_outgoing());
    outgoing.map(|edge| modules.node(edge.to).path.clone()).collect()
}

#[test]
fn imports_lead_to_their_files() {
    for (importer, import, file) in [
        ("tests/test_a.py", "shop/db/Model", "src/shop/db/__init__.py"),
        ("web/ui/a.ts", "../lib/b.js", "web/lib/b.ts"),
        ("web/a.js", "./parts", "web/parts/index.js"),
        ("core/src/a.rs", "io/Reader", "core/src/io/mod.rs"),
        ("net/a.c", "sys/queue.h", "include/sys/queue.h"),
        ("src/test/java/A.java", "com/shop/Cart", "src/main/java/com/shop/Cart.java"),
    ] {
        assert_eq!(used(&[(importer, &format!("import {import}")), (file, "")]), [file]);
    }
}

#[test]
fn an_outside_module_is_not_a_file_of_the_same_name() {
    assert!(
        used(&[("shop/a.py", "import json"), ("shop/json.py", ""), ("shop/__init__.py", "")])
            .is_empty()
    );
    assert!(used(&[("a.py", "import json"), ("web/json.js", "")]).is_empty());
}

#[test]
fn an_import_names_a_cython_module_and_not_its_declarations() {
    assert_eq!(used(&[("a.py", "import svm"), ("svm.pxd", ""), ("svm.pyx", "")]), ["svm.pyx"]);
}

#[test]
fn a_name_links_only_when_nothing_else_could_be_meant() {
    assert!(used(&[("a.py", ".get\ncall get"), ("cache.py", "def get")]).is_empty());
    assert!(used(&[("a.go", ".Get"), ("cache.go", "def Get")]).is_empty());
    assert!(used(&[("a.go", "call load"), ("b.go", "def load"), ("c.go", "def load")]).is_empty());
    assert_eq!(used(&[("a.go", "call load"), ("b.go", "def load")]), ["b.go"]);
    let passed_on =
        [("a.py", "import db\n.Model"), ("db/__init__.py", ""), ("db/base.py", "def Model")];
    assert_eq!(used(&passed_on), ["db/__init__.py", "db/base.py"]);
}

#[test]
fn an_import_names_a_module_and_not_its_stub_wherever_the_importer_is() {
    for importer in ["a/use.py", "z/use.py"] {
        let files = [(importer, "import rates"), ("m/src/rates.py", ""), ("m/src/rates.pyi", "")];
        assert_eq!(used(&files), ["m/src/rates.py"]);
    }
}

#[test]
fn a_package_links_only_the_files_whose_names_are_used() {
    let files = [
        ("cmd/main.go", "import example.com/bank/ledger\n.Post"),
        ("go.mod", "module \"example.com/bank\" // the root"),
        ("ledger/post.go", "def Post"),
        ("ledger/spare.go", "def Idle"),
        ("mail/post.go", "def Post"),
    ];
    assert_eq!(used(&files), ["ledger/post.go"]);
}

#[test]
fn a_published_package_is_not_a_fixture_of_the_same_name() {
    let linked = |root: &str| {
        used(&[
            ("src/a.ts", "import money"),
            ("package.json", root),
            ("fixtures/money/package.json", r#"{"name": "money"}"#),
            ("fixtures/money/index.js", ""),
        ])
    };
    assert!(linked(r#"{"dependencies": {"money": "^1"}}"#).is_empty());
    assert!(linked(r#"{"workspaces": ["fixtures/*", "!fixtures/money"]}"#).is_empty());
    assert_eq!(
        linked(r#"{"workspaces": {"packages": ["./fixtures/*"]}}"#),
        ["fixtures/money/index.js"]
    );
}

#[test]
fn a_manifest_keeps_no_credential_and_nothing_but_what_resolves_imports() {
    let token = format!("ghp_{}", "a1B2".repeat(9));
    let text = format!(
        r#"{{"main": "./{token}.js", "scripts": {{"ship": "deploy"}}, "exports": {{"./token": "./t.js"}}}}"#
    );
    let Some(Manifest::Package { json, .. }) = Manifest::of("package.json", &text) else {
        panic!()
    };
    assert!(json.contains(r#""./token":"./t.js""#) && json.contains("REDACTED"), "{json}");
    assert!(!json.contains(&token) && !json.contains("deploy"), "{json}");
}
