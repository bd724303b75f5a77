//! Edge cases. The ordinary ones are among the fixtures of outlines.

use super::*;
use crate::Parser;

fn code(path: &str, text: &str) -> String {
    Dialect::of(path, text, None).unwrap().code.trim_end().to_owned()
}

fn grammar(path: &str, text: &str) -> Option<&'static str> {
    Dialect::of(path, text, None).map(|dialect| dialect.grammar.name)
}

fn symbols(path: &str, text: &str) -> Vec<(String, u32)> {
    let symbols = Parser::new().outline(path, text).unwrap().symbols;
    symbols.into_iter().map(|symbol| (symbol.name, symbol.line)).collect()
}

#[test]
fn a_template_is_spelled_as_the_names_that_it_uses() {
    for (path, template, statements) in [
        ("a.vue", r#"<a @click="save" :b="c.d" e="f" #g="h">i</a>"#, "save;c.d;"),
        ("a.vue", r#"<a v-for="b of c" v-focus :user-name :[d]="1">"#, "c;vFocus;userName;d;"),
        ("a.vue", r#"<a :b="{ c: d, e }" @f="g => h(g, $event)">"#, "d;e;h();$event;"),
        ("a.vue", "é{{ a?.b() }}\n{{ c as D }}<E-f/>", "a;[].b();\nc;D;EF();"),
        ("a.vue", r#"<a :b="class" @c="d = function e() {}" title="<script>">"#, "d;e;"),
        ("a.svelte", "{$a}{$a.b()}{$$props}{$state(c)}", "a;a.b();$$props;$state();c;"),
        ("a.svelte", "<a use:b class:c bind:d={e} on:f in:g|h {i}>", "b();c;e;g();i;"),
        ("a.svelte", "{#each a as b}{:else}{/each}{#await c then d}{:catch e}", "a;c;"),
        ("a.svelte", "{`}${a}`}{/* } */ b}<!-- {c} --><ui.d/>", "a;b;ui.d();"),
    ] {
        assert_eq!(code(path, template), statements, "{template}");
    }
}

#[test]
fn no_fault_in_a_template_spoils_a_script() {
    let faults =
        ["<a b=\"", "<a :b=\"`${(\">", "{{ a(", "{#if `", "{ /* ", "</", "<A.>{{}}{}", "{a(}"];
    for path in ["a.vue", "a.svelte"] {
        for fault in faults {
            let script = |name| format!("<script>\nconst {name} = () => a\n</script>\n");
            let text = format!("{}{fault}\n{}", script("before"), script("after"));
            assert_eq!(
                symbols(path, &text),
                [("before".into(), 2), ("after".into(), 6)],
                "{fault}"
            );
        }
    }
}

#[test]
fn no_cut_of_a_file_panics_or_adds_a_line() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/fixtures/outlines");
    for name in ["Cart.vue", "Cart.svelte", "flow.js", "kiln.h", "sales.ipynb"] {
        let text = std::fs::read_to_string(format!("{folder}/{name}.source")).unwrap();
        let text = text.replace('l', "ł").replace("tempłate", "template");
        for (at, _) in text.char_indices().step_by(3) {
            for part in [&text[..at], &text[at..]] {
                let Some(dialect) = Dialect::of(name, part, None) else { continue };
                assert!(dialect.code.trim_end().lines().count() <= part.lines().count(), "{part}");
            }
        }
    }
}

#[test]
fn a_file_s_content_can_choose_its_grammar() {
    for (path, text, expected) in [
        ("a.vue", "<script lang='tsx'></script>", Some("TSX")),
        ("a.vue", "<script lang='ts'></script>", Some("Vue")),
        ("a.js", "/**\n * @flow strict\n */", Some("TSX")),
        ("a.js", "function f(a: ?string) {}", Some("TSX")),
        ("a.js", "class A {\n  size(): number {\n  }\n}", Some("TSX")),
        ("a.js", "export const f = (a: A) => a", Some("TSX")),
        (
            "a.js",
            "import type from 'a'\n/** function f(a: A) */\ntype = a ? f(b) : c",
            Some("JavaScript"),
        ),
        ("a.h", "struct POTTERY_API Kiln { void fire(); };", Some("C++")),
        ("a.h", "struct Kiln : Oven {};", Some("C++")),
        ("a.h", "struct kiln { int hot : 1; }; // a: b", Some("C")),
        ("a.inc", "<?php\n", Some("PHP")),
        ("bin/console", "#!/usr/bin/env php\n<?php\n", Some("PHP")),
        ("a.inc", "mov ax, 1\n", None),
        ("a.html", "<?php\n", None),
        ("run", "#!/bin/sh\n", Some("Shell")),
        ("run", "#!/usr/bin/env luajit\n", Some("Lua")),
        ("run", "#!/usr/bin/env elixir\n", Some("Elixir")),
        ("a.ipynb", "not JSON", None),
    ] {
        assert_eq!(grammar(path, text), expected, "{text}");
    }
}

#[test]
fn another_kernel_s_cells_are_sections_and_no_more() {
    let notebook = |language: &str| {
        let metadata = serde_json::json!({"kernelspec": {"language": language}});
        serde_json::json!({"cells": [{"source": "a = 1"}], "metadata": metadata}).to_string()
    };
    assert_eq!(symbols("a.ipynb", &notebook("julia")), [("cell 1".into(), 1)]);
    assert_eq!(symbols("a.ipynb", &notebook("python")), [("cell 1".into(), 1), ("a".into(), 2)]);
}
