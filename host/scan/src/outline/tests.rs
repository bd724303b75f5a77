//! Each file in `tests/fixtures/outlines/` has its expected outline beside it. To rewrite those
//! after a change, run the tests with `UPDATE_OUTLINES=1` and review the diff.

use std::fmt::Write;
use std::path::Path;
use std::{env, fs};

use super::grammar::Grammar;
use super::*;

fn describe(outline: &Outline) -> String {
    let mut text = String::new();
    let case = |debug: String| debug.rsplit(':').next().unwrap().to_lowercase();
    for symbol in &outline.symbols {
        let (kind, name) = (case(format!("{:?}", symbol.kind)), &symbol.name);
        let (first, line, last) = (symbol.first_line, symbol.line, symbol.last_line);
        writeln!(text, "{kind} {name} L{line} ({first}-{last})").unwrap();
    }
    for path in &outline.imports {
        writeln!(text, "-> {path}").unwrap();
    }
    for used in &outline.references {
        writeln!(text, "L{} {} {}", used.line, case(format!("{:?}", used.kind)), used.name)
            .unwrap();
    }
    text
}

#[test]
fn every_language_gives_its_expected_outline() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/fixtures/outlines");
    let (mut parser, mut checked) = (Parser::new(), Vec::new());
    for entry in fs::read_dir(&folder).unwrap() {
        let name = entry.unwrap().file_name().into_string().unwrap();
        let Some(name) = name.strip_suffix(".source") else { continue };
        let source = fs::read_to_string(folder.join(format!("{name}.source"))).unwrap();
        let found = describe(&parser.outline(&format!("src/shop/{name}"), &source).unwrap());
        let expected = folder.join(format!("{name}.outline"));
        if env::var_os("UPDATE_OUTLINES").is_some() {
            fs::write(&expected, &found).unwrap();
        }
        assert_eq!(found, fs::read_to_string(expected).unwrap(), "{name}");
        checked.extend(Dialect::of(name, &source, None).map(|it| std::ptr::from_ref(it.grammar)));
    }
    let untested = Grammar::all().iter().position(|it| !checked.contains(&std::ptr::from_ref(it)));
    assert_eq!(untested, None, "this row of the table of languages has no fixture");
}

#[test]
fn no_query_has_more_captures_on_a_node_than_tree_sitter_keeps() {
    let four = regex::Regex::new(r"(@\w+\s+){3}@\w+").unwrap();
    assert!(four.is_match("(name) @use @value\n @alias @export"));
    for entry in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("queries")).unwrap() {
        let text = fs::read_to_string(entry.unwrap().path()).unwrap();
        assert_eq!(four.find(&text).map(|found| found.as_str()), None);
    }
    Grammar::all().iter().for_each(|it| assert!(it.query(Detail::Structure).pattern_count() > 0));
}

#[test]
fn only_known_languages_have_an_outline() {
    let mut parser = Parser::new();
    assert!(parser.outline("run.pl", "sub f { 1 }\n").is_none());
    assert!(parser.outline("notes.txt", "no titles here\n").is_none());
    let script = parser.outline("bin/run", "#!/usr/bin/env python3\n\ndef main(): ...\n");
    assert_eq!(describe(&script.unwrap()), "function main L3 (3-3)\n");
}

#[test]
fn broken_and_deeply_nested_source_keeps_what_came_before() {
    let nested = |open: &str, close: &str| open.repeat(5000) + &close.repeat(5000);
    for (path, text) in [
        ("a.py", "def first(): ...\ndef broken(:\n".to_owned()),
        ("a.js", format!("function first() {{}}\nx = {};", nested("f([", "])"))),
        ("a.rs", format!("fn first() {{}}\n{}", nested("m! {", "}"))),
        ("a.rs", format!("fn first() {{}}\nuse {};", nested("a::{", "}"))),
    ] {
        assert_eq!(Parser::new().outline(path, &text).unwrap().symbols[0].name, "first");
    }
}

#[test]
fn a_parse_that_runs_out_of_time_does_not_spoil_the_next() {
    let mut parser = Parser::new();
    parser.parser.set_language(&tree_sitter_python::LANGUAGE.into()).unwrap();
    assert!(parser.parse(&"x = 1\n".repeat(1000), &[], Deadline::after(Duration::ZERO)).is_none());
    assert_eq!(describe(&parser.outline("a.py", "y = 2").unwrap()), "variable y L1 (1-1)\n");
}

#[test]
fn time_in_which_the_parser_does_not_run_is_not_counted() {
    let mut parser = Parser::new();
    parser.parser.set_language(&tree_sitter_python::LANGUAGE.into()).unwrap();
    let deadline = Deadline::after(Duration::from_millis(200));
    std::thread::sleep(Duration::from_millis(250));
    assert!(parser.parse(&"x = 1\n".repeat(100), &[], deadline).is_some());
}

#[test]
fn a_spent_allowance_leaves_the_text_and_says_so() {
    let text = || Text { text: "def f(): ...\n".repeat(1000), digest: 0 };
    for (allowance, is_enough) in [(Duration::ZERO, false), (TIME_LIMIT, true)] {
        let mut parser = Parser::with_allowance(allowance);
        let document = parser.document("a.py", text());
        assert_eq!((document.outline.is_some(), parser.ran_out_of_time()), (is_enough, !is_enough));
        assert_eq!(document.text, text().text);
    }
}

#[test]
fn a_long_run_of_python_comments_hides_nothing_around_it() {
    let run = "    # total += price  # é\n    #\n    # \"\"\"Adds.\"\"\"\n".repeat(10_000);
    for (text, expected) in [
        (
            format!("def first():\n    x = 1\n{run}    return x\n# Last.\ndef last(): ...\n"),
            "function first L1 (1-30003)\nfunction last L30005 (30004-30005)\n",
        ),
        // These lines only look like comments, and one of them ends the string.
        (
            format!("A = '''\n{run}# '''\n{run}B = 1\n\ndef last(): ...\n"),
            "variable A L1 (1-30002)\nvariable B L60003 (59903-60003)\n\
             function last L60005 (60005-60005)\n",
        ),
    ] {
        assert_eq!(describe(&Parser::new().outline("a.py", &text).unwrap()), expected);
    }
}
