//! Lessons about files.

use super::*;
use crate::session::{Marks, Session};
use crate::testing::{index_files, request};
use crate::text::Room;

fn shown(store: &MemoryStore, path: &str) -> String {
    let block = for_file(store, path, &Marks::default(), NOW, Room::of(9_500)).unwrap();
    block.text().unwrap_or_default().to_string()
}

fn written(text: &str) -> MemoryStore {
    let store = MemoryStore::default();
    put(&store, "a", text);
    resync(&store);
    store
}

#[test]
fn a_name_in_its_words_counts() {
    for (text, about, not_about) in [
        ("Never edit CHANGELOG.md by hand", "CHANGELOG.md", "OLD_CHANGELOG.md"),
        ("Leave changelog.md.", "web/CHANGELOG.md", "CHANGELOG.mdx"),
        ("Leave the CHANGELOG alone", "CHANGELOG.md", "changelog/a.py"),
        ("Mind **shop/config.py**", "src/shop/config.py", "src/workshop/config.py"),
        ("**Mind config.py** always", "config.py", "my_config.py"),
        ("See [this](./docs/a.md)", "docs/a.md", "a.md"),
        ("Mind `src\\app.py:12`", "src/app.py", "app.py"),
        ("All of migrations/ is frozen", "db/migrations/1/up.sql", "migrations.py"),
        ("Regenerate *.pb.go with buf", "api/shop.pb.go", "api/shop.go"),
        ("Tabs in the Makefile", "lib/Makefile", "make.py"),
        ("Keep .env.example in step", ".env.example", "env.example"),
        ("不要手动编辑CHANGELOG.md文件", "CHANGELOG.md", "README.md"),
        ("Mind re\u{301}sume\u{301}.md", "résumé.md", "resume.md"),
        ("Mind a.py\n```\ncat b.py\n```", "a.py", "b.py"),
        ("/home/ann/shop/lib/l.py is generated", "lib/l.py", "other/lib/l.py"),
        ("Mind C:\\shop\\lib\\l.py", "lib/l.py", "lib/m.py"),
        ("All of ~/shop/vendor/ is frozen", "vendor/a/b.py", "src/a.py"),
        ("Mind ./lib/l.py, as https://a.org/l.py says", "lib/l.py", "l.py"),
        ("Run the tests in a.py", "a.py", "tests/b.py"),
    ] {
        let store = written(text);
        assert_ne!(shown(&store, about), "", "{text}");
        assert_eq!(shown(&store, not_about), "", "{text}");
    }
}

#[test]
fn declared_files_are_read_as_people_type_them() {
    for (files, about, not_about) in [
        ("*.sql", "db/a.sql", "a.py"),
        ("[*.sql, a.py]", "a.py", "b.py"),
        ("\n  - *.sql\n  - \"a.py\"", "a.py", "b.py"),
        ("\n- a.py\n- db/**/up.*", "db/1/2/up.sql", "db/1/down.sql"),
        ("a.py, b.py", "b.py", "c.py"),
        ("src/*.{ts,tsx}", "src/a.tsx", "src/deep/a.ts"),
        ("[./a.py]", "a.py", "src/a.py"),
        ("[vendor]", "web/vendor/a.js", "vendors.js"),
        ("['*.py', '!test_*']", "a.py", "test_a.py"),
        ("['app/[id].tsx']", "app/[id].tsx", "app/other.tsx"),
        ("Dockerfile*", "Dockerfile.dev", "a.py"),
        ("[a/b/c/d/e.py, ../f.py]", "a/b/c/d/e.py", "f.py"),
    ] {
        let store = written(&format!("---\nfiles: {files}\n---\nAsk first"));
        assert!(shown(&store, about).ends_with("\n- Lesson: Ask first"), "{files}");
        assert_eq!(shown(&store, not_about), "", "{files}");
    }
}

#[test]
fn the_index_rules_out_no_file_that_a_lesson_matches() {
    let mut random = fastrand::Rng::with_seed(3);
    let mut join = |pieces: &[&str]| -> String {
        (0..random.usize(1..7)).map(|_| pieces[random.usize(..pieces.len())]).collect()
    };
    let mut matched = 0;
    for _ in 0..20_000 {
        let pattern = join(&["a", "B", ".c", "/", "/", "*", "**", "?", "[ab]", "{a,b}"]);
        let path = join(&["a", "b", ".c", "/a", "/b"]);
        let text = format!("---\nfiles: ['{pattern}']\n---\nMind {pattern}");
        let document = Document::parse(text).unwrap();
        if crate::path::is_valid(&path)
            && (subjects::declares(&document, &path) || subjects::is_named(document.body(), &path))
        {
            let keys = subjects::keys_of_path(&path);
            let is_found = subjects::keys_of_lesson(&document).iter().any(|key| keys.contains(key));
            assert!(is_found, "{pattern} and {path}");
            matched += 1;
        }
    }
    assert!(matched > 500, "{matched}");
}

#[test]
fn of_several_rules_the_one_about_the_file_is_shown() {
    let store = written(&too_long_to_show(
        "- Use bun\n- Never edit a.py\n\nIn c.py:\n\n- Sort\n- Lint\n\nRest\n\n## b.py\n\n- Ask Ann",
    ));
    assert!(shown(&store, "c.py").contains("- Lesson: In c.py: Sort … Lint (more in"));
    assert!(shown(&store, "a.py").contains("- Lesson: Never edit a.py (more in"));
    assert!(shown(&store, "b.py").contains("- Lesson: b.py: Ask Ann (more in"));
}

#[test]
fn the_file_as_it_is_now_decides() {
    let store = written("Never edit a.py");
    for text in ["Never edit b.py", "---\nquarantine: true\n---\nNever edit a.py"] {
        put(&store, "a", text);
        assert_eq!(shown(&store, "a.py"), "");
    }
    put(&store, "a", "Do edit a.py");
    assert!(shown(&store, "a.py").ends_with("Do edit a.py"));
}

#[test]
fn what_did_not_fit_comes_with_the_next_read() {
    let store = MemoryStore::default();
    (0..7).for_each(|number| put(&store, &format!("n{number}"), &format!("Rule {number} of a.py")));
    resync(&store);
    let session = Session::of(&store, &request("s", NOW));
    let counts = [(); 3].map(|()| {
        let known = session.marks().unwrap();
        let block = for_file(&store, "a.py", &known, NOW, Room::of(9_500)).unwrap();
        session.mark(&known, block.facts()).unwrap();
        block.facts().count()
    });
    assert_eq!(counts, [5, 2, 0]);
}

#[test]
fn a_prompt_that_names_the_file_gets_its_lesson() {
    let store = written("---\nfiles: db/*.sql\n---\nAsk first");
    index_files(&store, &["db/users.sql", "docs/sample.sql"]);
    for (prompt, is_shown) in [
        ("add a column in users.sql", true),
        ("see /home/me/shop/db/users.sql:3", true),
        ("write db/new.sql", true),
        ("add a column in sample.sql", false),
        ("add a column for users", false),
    ] {
        assert_eq!(advice(&store, prompt).contains("Ask first"), is_shown, "{prompt}");
    }
}
