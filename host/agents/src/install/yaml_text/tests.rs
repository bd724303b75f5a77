use fastrand::Rng;

use super::*;

const ENABLED: &[&str] = &["plugins", "enabled"];
const SERVER: &[&str] = &["servers", "ours"];

/// Each row is a text, and that text with `x` in `plugins.enabled`.
const PUSHES: &[(&str, &str)] = &[
    ("", "plugins:\n  enabled:\n    - x\n"),
    ("# c", "# c\nplugins:\n  enabled:\n    - x"),
    ("\u{feff}a: é\r\n", "\u{feff}a: é\r\nplugins:\r\n  enabled:\r\n    - x\r\n"),
    ("%YAML 1.1\n--- # c\n...\n", "%YAML 1.1\n--- # c\nplugins:\n  enabled:\n    - x\n...\n"),
    ("a:\n    b:\n    - c\n# d\n", "a:\n    b:\n    - c\n# d\nplugins:\n    enabled:\n    - x\n"),
    (
        "plugins:\n  enabled:\n  - a # c\n\nb: 1\n",
        "plugins:\n  enabled:\n  - a # c\n  - x\n\nb: 1\n",
    ),
    ("plugins:\n a:\n  # b\n# c\n", "plugins:\n a:\n  # b\n enabled:\n  - x\n# c\n"),
    ("'plugins':\n  \"enabled\": [é] # c\n", "'plugins':\n  \"enabled\": [é, x] # c\n"),
    ("plugins: {enabled: [\n  a, # c\n  ]}", "plugins: {enabled: [\n  a, x, # c\n  ]}"),
    ("{\"a\":'#'}\n", "{\"a\":'#', plugins: {enabled: [x]}}\n"),
    ("plugins: {a: 1}\nplugins: {b: 2}\n", "plugins: {a: 1}\nplugins: {b: 2, enabled: [x]}\n"),
    ("plugins:\n  a: |+\n   # é\n\nb:\n", "plugins:\n  a: |+\n   # é\n\n  enabled:\n    - x\nb:\n"),
    ("plugins: {a: }\n", "plugins: {a: , enabled: [x]}\n"),
    ("a: |\n  no final break", "plugins:\n  enabled:\n    - x\na: |\n  no final break"),
    ("a: &a !!str b\nplugins: {enabled: [*a]}", "a: &a !!str b\nplugins: {enabled: [*a, x]}"),
];

#[test]
fn an_item_is_added_in_the_file_s_own_style_and_removed_without_a_trace() {
    for (before, after) in PUSHES {
        assert_eq!(push(before, ENABLED, "x").unwrap(), *after);
        assert_eq!(push(after, ENABLED, "x").unwrap(), *after);
        assert_eq!(remove_item(after, ENABLED, "x").unwrap(), *before);
        assert_eq!(remove_item(before, ENABLED, "x").unwrap(), *before);
    }
}

#[test]
fn an_empty_or_null_container_is_filled() {
    for (before, after) in [
        ("plugins: # c\nb: 1\n", "plugins: # c\n  enabled:\n    - x\nb: 1\n"),
        ("plugins: {} # c\n", "plugins: # c\n  enabled:\n    - x\n"),
        ("plugins:\n  enabled: ~\n", "plugins:\n  enabled:\n    - x\n"),
        ("plugins:\n  enabled: [ # c\n    ]\n", "plugins:\n  enabled: [x # c\n    ]\n"),
        ("plugins: {enabled: }\n", "plugins: {enabled: [x]}\n"),
        ("plugins: {enabled}\n", "plugins: {enabled: [x]}\n"),
        ("{}\n", "{plugins: {enabled: [x]}}\n"),
        ("null\n", "\nplugins:\n  enabled:\n    - x\n"),
    ] {
        assert_eq!(push(before, ENABLED, "x").unwrap(), after);
    }
}

#[test]
fn a_value_is_replaced_and_the_comments_around_it_stay() {
    for (before, value, after) in [
        ("a:   old # c\n", json!("new"), "a:   new # c\n"),
        ("a: >\n  old\n  text\n# c\n", json!("new"), "a: new\n# c\n"),
        ("a: \"#\" # c\n", json!({"b": "c"}), "a: # c\n  b: c\n"),
        ("a: # c\n- old\nb:\n", json!("new"), "a: new # c\nb:\n"),
        ("a: # c\n- old\nb:\n", json!(["p", "q"]), "a: # c\n- p\n- q\nb:\n"),
        ("a: [old] # c\n", json!(["p", "q"]), "a: [p, q] # c\n"),
        ("a: [ # c\n  ]\n", json!(["p", "q"]), "a: [p, q # c\n  ]\n"),
        ("a: [ # c\n  ]\n", json!("new"), "a: new\n"),
        ("a:\n  b: 1 # c\n  d: 2\n", json!({"b": "p", "e": []}), "a:\n  b: p # c\n  e: []\n"),
        ("a: p\na: q\n", json!("r"), "a: p\na: r\n"),
    ] {
        assert_eq!(set(before, &["a"], &value).unwrap(), after);
    }
}

#[test]
fn removing_spares_other_comments_and_uncovers_no_earlier_copy() {
    for (before, after) in [
        ("plugins:\n  enabled: # c\n  - x\n", "plugins:\n  enabled: [] # c\n"),
        ("plugins:\n  # c\n  enabled: [x]\n", "plugins: {}\n  # c\n"),
        ("plugins:\n  enabled: [x] # c\n", "plugins:\n  enabled: [] # c\n"),
        ("plugins:\n  enabled:\n  - x # its own\n  - a\n", "plugins:\n  enabled:\n  - a\n"),
        ("plugins: {enabled: [x, a, 'x', b]}", "plugins: {enabled: [a, b]}"),
        ("plugins: {enabled: [x, # c\n  a]}", "plugins: {enabled: [ # c\n  a]}"),
        ("plugins: {enabled: [a, # c\n  x]}", "plugins: {enabled: [a, # c\n  ]}"),
        ("plugins: {a: 1}\nplugins:\n  enabled: [x]\n", "plugins: {a: 1}\nplugins: {}\n"),
        ("plugins: {enabled: [x]}\n...\n", "{}\n...\n"),
        ("a: |\n  text\nplugins: {enabled: [x]}", "a: |\n  text\n"),
    ] {
        assert_eq!(remove_item(before, ENABLED, "x").unwrap(), after);
    }
    assert_eq!(remove("servers:\n  ours: 1\n  ours: 2\na: 3\n", SERVER).unwrap(), "a: 3\n");
    assert_eq!(remove("servers: text\n", SERVER).unwrap(), "servers: text\n");
}

#[test]
fn only_what_is_text_to_every_parser_goes_unquoted() {
    for (text, written) in [
        ("/usr/bin/neuralmind-1.2", "/usr/bin/neuralmind-1.2"),
        ("No", r#""No""#),
        ("1:30", r#""1:30""#),
        ("", r#""""#),
        (r#"C:\a "é" #1"#, r#""C:\\a \"é\" #1""#),
        ("a\n\u{85}\u{2028}", r#""a\u000a\u0085\u2028""#),
    ] {
        assert_eq!(set("", &["a"], &text.into()).unwrap(), format!("a: {written}\n"));
    }
}

#[test]
fn what_cannot_be_edited_safely_is_refused_with_its_cause() {
    for (text, cause) in [
        ("plugins: &p\n  enabled: [a]\n", "plugins has an anchor"),
        ("a: &a [b]\nplugins:\n  enabled: *a\n", "plugins.enabled has an alias"),
        ("a: &a {enabled: [b]}\nplugins:\n  <<: *a\n", "plugins has a merge key"),
        ("plugins:\n  enabled: !!seq [a]\n", "plugins.enabled has a tag"),
        ("? plugins\n: enabled: [a]\n", "the top level has an explicit key"),
        ("plugins: [a]\n", "`plugins` is not a mapping"),
        ("plugins:\n  enabled: a\n", "`plugins.enabled` is not a list"),
        ("- a\n", "the document is not a mapping"),
        ("a: 1\n---\nb: 2\n", "more than one document"),
        ("a: 1\rb: 2\r", "carriage return"),
        ("a: [\n", "line 2"),
    ] {
        let error = format!("{:#}", push(text, ENABLED, "x").unwrap_err());
        assert!(error.contains(cause), "{text:?}: {error}");
    }
    let error = remove("servers:\n  ours: {a: &a 1}\nb: *a\n", SERVER).unwrap_err();
    assert!(format!("{error:#}").contains("ours has an anchor"), "{error:#}");
    assert!(set("", SERVER, &json!(true)).is_err());
}

#[test]
fn in_any_layout_an_addition_only_inserts_and_its_removal_restores_every_byte() {
    let odd_chars: Vec<_> = " #:'\"\\,[}\n\t\u{85}é😀*a1".chars().collect();
    for seed in 0..200 {
        let rng = &mut Rng::with_seed(seed);
        let text = random_document(rng);
        let odd: String = (0..6).filter_map(|_| rng.choice(&odd_chars)).collect();
        let server = json!({"command": odd, "args": ["mcp", odd], "env": {odd.clone(): "on"}});
        let mut expected = parse(&text).unwrap();

        let pushed = push(&text, ENABLED, &odd).expect(&text);
        let both = set(&pushed, SERVER, &server).expect(&pushed);
        let mut items = expected["plugins"]["enabled"].as_array().cloned().unwrap_or_default();
        items.push(odd.clone().into());
        (expected["plugins"]["enabled"], expected["servers"]["ours"]) = (items.into(), server);
        assert_eq!(parse(&both).unwrap(), expected, "{text:?}");
        let mut kept = both.chars();
        assert!(text.chars().all(|c| kept.any(|it| it == c)), "{text:?} became {both:?}");

        assert_eq!(remove(&both, SERVER).expect(&both), pushed);
        let unpushed = remove_item(&both, ENABLED, &odd).expect(&both);
        assert_eq!(remove(&unpushed, SERVER).expect(&unpushed), text);
    }
}

fn pick(rng: &mut Rng, choices: &[&'static str]) -> &'static str {
    choices[rng.usize(..choices.len())]
}

/// No collection on our paths is empty.
fn random_document(rng: &mut Rng) -> String {
    let start = pick(rng, &["", "", "\u{feff}", "---\n", "# é\n--- # c\n"]);
    let body = random_mapping(rng, &["plugins", "servers", "model"], 0);
    let text = format!("{start}{body}{}", pick(rng, &["", "", "...\n", "# end\n"]));
    let text = if rng.u8(..4) == 0 { text.trim_end_matches('\n') } else { &text };
    text.replace('\n', pick(rng, &["\n", "\n", "\r\n"]))
}

fn random_mapping(rng: &mut Rng, keys: &[&'static str], column: usize) -> String {
    let margin = " ".repeat(column);
    let count = rng.usize(1..5);
    let entry = |_| {
        let (key, quote) = (pick(rng, keys), pick(rng, &["", "", "'", "\""]));
        let (comment, step) = (pick(rng, &["", "", " # a: [é"]), rng.usize(1..5));
        let value = match (key, rng.u8(..3)) {
            ("plugins" | "servers", 0) => {
                pick(rng, &[" {a: b}\n", " { enabled: [a,], b: } # c\n", " {a: '}', # c\n@}\n"])
                    .into()
            }
            ("plugins" | "servers", _) => {
                format!("{comment}\n{}", random_mapping(rng, &["enabled", "other"], column + step))
            }
            ("enabled", 0) => {
                pick(rng, &[" [a]\n", " [ 'a', é ] # c\n", "\n@[a, # c\n@b,\n@]\n"]).into()
            }
            ("enabled", style) => {
                let dash = " ".repeat(column + if style == 1 { 0 } else { step });
                format!("{comment}\n{dash}- a{comment}\n# c\n{dash}-   \"b\"\n")
            }
            _ => pick(rng, OTHER_VALUES).into(),
        };
        let after = pick(rng, &["", "", "\n", "# c\n", "\n# c\n@# d\n\n"]);
        let text = format!("{margin}{quote}{key}{quote}:{value}{after}");
        text.replace('@', &" ".repeat(column + step))
    };
    (0..count).map(entry).collect()
}

/// `@` stands for an indent.
const OTHER_VALUES: &[&str] = &[
    "\n",
    " é#1 # c\n",
    " two\n@lines\n",
    " 'it''s\n@# text'\n",
    " \"a\\\"\n@# text\\\\\"\n",
    " |\n@é😀\n@# text\n",
    " >- # c\n@a\n\n@plugins: b\n",
    " |+\n@kept\n\n",
    " |-\n",
    " &anchor !!str a\n",
    " [a: b, {c}, []]\n",
    "\n@- a: 1\n@  b:\n@- - -1\n@-\n",
    "\n@? a\n@: b\n",
];
