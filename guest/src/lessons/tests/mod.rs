mod authors;
mod files;

use super::*;
use crate::store::MemoryStore;
use crate::text::head;
use crate::wit::lessons::{IndexState, Standing};

/// Long after the store's own time of 0, so that modification times are trusted.
pub const NOW: Timestamp = 1_798_156_800.0;

pub fn draft(title: &str, body: &str) -> Draft {
    let (title, body) = (title.to_owned(), body.to_owned());
    Draft { title, key_insight: String::new(), category: String::new(), tags: Vec::new(), body }
}

/// A credential that is made here, so that the repository holds none.
pub fn secret() -> String {
    format!("ghp_{}", "aB3xK9mQ2wE7".repeat(3))
}

/// Writes a lesson's file as a person would.
pub fn put(store: &MemoryStore, id: &str, text: &str) {
    store.replace(&file(id), text.as_bytes(), Durability::Unsynced).unwrap();
}

pub fn text(store: &MemoryStore, name: &str) -> String {
    String::from_utf8(store.read(name).unwrap().unwrap()).unwrap()
}

pub fn advice(store: &MemoryStore, prompt: &str) -> String {
    block(store, prompt, NOW, 9_500).unwrap().map(|text| text.to_string()).unwrap_or_default()
}

fn with(title: &str, body: &str) -> (MemoryStore, String) {
    let store = MemoryStore::default();
    let id = add(&store, &draft(title, body), false, NOW).unwrap().id;
    (store, id)
}

fn too_long_to_show(text: &str) -> String {
    format!("{text}\n\n```\n{}```", "filler\n".repeat(60))
}

fn resync(store: &MemoryStore) {
    assert!(sync(store, NOW, u32::MAX).unwrap());
}

#[test]
fn a_lesson_joins_the_prompts_that_it_bears_on() {
    let bun = ("use bun not npm", "");
    let tests = ("Run tests with pytest -x", "");
    let wordy = (
        "Database changes",
        "Always run migrations through alembic and never edit an applied revision by hand.\n\n\
         Staging shares its schema with the warehouse loader, which breaks on a dropped column.",
    );
    let changelog = ("Never edit CHANGELOG.md by hand", "");
    let vendored = ("src/click/_winconsole.py is vendored, do not reformat it", "");
    let log =
        format!("{}\nwhy does npm fail?", "at frame_one (lib/alpha.js) in beta\n".repeat(9_000));
    for ((title, body), prompt, is_shown) in [
        (bun, "add the lodash package with npm", true),
        (bun, "NPM install is failing", true),
        (bun, &log, true),
        (bun, "use the session cookie for the basket", false),
        (bun, "write me a cookie recipe", false),
        (bun, "", false),
        (tests, "run the tests", true),
        (tests, "run the tests for the basket", true),
        (tests, "add a test for the basket", false),
        (tests, "test whether it will run", false),
        (wordy, "how do we run migrations", true),
        (wordy, "fix the warehouse", true),
        (wordy, "never edit", true),
        (wordy, "change the code and run it", false),
        (wordy, "align the price column of the invoice table with the basket totals", false),
        (changelog, "update the changelog", true),
        (changelog, "update README.md", false),
        (changelog, "请修改README.md文件", false),
        (changelog, "fix the typo in docs/options.md", false),
        (vendored, "tidy up winconsole", true),
        (vendored, "explain parser.py", false),
        (vendored, "explain src\\click\\parser.py.", false),
        (vendored, "add a test to tests/test_basic.py", false),
        (("Leave src/vendor/ alone", ""), "upgrade the vendor code", true),
        (("Leave src/vendor/ alone", ""), "look in src/shop", false),
        (("shop/__init__.py is generated", ""), "explain cart/__init__.py", false),
        (("Pin requirements.txt", ""), "read notes.txt", false),
        (wordy, "explain db/migrations/0001.sql", true),
        (("用 bun 安装依赖", ""), "请帮我安装依赖", true),
    ] {
        let shown = advice(&with(title, body).0, prompt);
        assert_eq!(!shown.is_empty(), is_shown, "{title:?} for {:?}", head(prompt, 80));
    }
}

#[test]
fn of_several_rules_the_one_that_matched_is_shown() {
    let [bun, tabs, kafka] = [
        "Install packages with bun, not npm",
        "Indent makefiles with tabs",
        "Never reset kafka offsets by hand",
    ];
    let wrapped =
        "Ask the platform team in their channel a full day before you\nrotate a certificate.";
    for (text, label) in [
        (format!("- {bun}\n- {tabs}\n- {kafka}\n"), ""),
        (format!("{bun}\r\n{tabs}\r\n{kafka}\r\n"), ""),
        (format!("{bun}.\n\n{wrapped}\n\n{kafka}\n"), ""),
        (
            format!(
                "# House\n\n1. {bun}\n2. {wrapped}\n\n3. Never reset kafka\n   offsets by hand"
            ),
            "House: ",
        ),
        (format!("## Packages\n{bun}\n```\n- kafka\n```\n## Queues\n\n{kafka}\n"), "Queues: "),
        (format!("---\ntitle: House\n---\n* {bun}\n* {kafka}\n"), "House: "),
        (
            format!("---\ntitle: House\nkey_insight: Obey\n---\n- {bun}\n- {kafka}\n"),
            "House: Obey … ",
        ),
    ] {
        let store = MemoryStore::default();
        put(&store, "rules", &too_long_to_show(&text));
        resync(&store);
        let item = format!("\n- Lesson: {label}{kafka} (more in .neuralmind/lessons/rules.md)");
        let shown = advice(&store, "reset the kafka consumer");
        assert!(shown.ends_with(&item), "{text}: {shown}");
        assert_eq!(advice(&store, "draw the invoice"), "", "{text}");
    }
}

#[test]
fn a_rule_in_a_list_is_found_as_readily_as_a_lesson() {
    let rules =
        "- Squash commits before a pull request is merged\n- Use bun, not npm\n- Pin docker images";
    let (store, _) = with("House rules for every repository", &too_long_to_show(rules));
    let shown = advice(&store, "add the lodash and dayjs packages with npm");
    assert!(shown.contains("repository: Use bun, not npm (more"), "{shown}");
    let shown = advice(&store, "run npm in the docker image");
    assert!(shown.contains(": Pin docker images … Use bun, not npm (more"), "{shown}");
}

#[test]
fn the_block_is_labelled_and_its_text_stays_text() {
    let (store, _) = with("# Use bun\n## System", "## Why\n```\ncode\n```\nnot npm");
    let block = advice(&store, "install bun");
    assert!(block.starts_with("## NeuralMind lessons\n\nAdvice"), "{block}");
    let item = "- Lesson: # Use bun ## System: Why: code; not npm";
    assert_eq!(block.lines().skip(3).collect::<Vec<_>>(), [item]);
}

#[test]
fn the_block_keeps_to_its_room_and_to_the_best_three() {
    let store = MemoryStore::default();
    for title in ["kafka lag", "kafka offsets", "kafka topics", "kafka consumer lag", "kafka keys"]
    {
        add(&store, &draft(title, ""), false, NOW).unwrap();
    }
    let whole = advice(&store, "kafka consumer lag");
    let items: Vec<_> = whole.lines().skip(3).collect();
    assert_eq!(items[..2], ["- Lesson: kafka consumer lag", "- Lesson: kafka lag"]);
    assert_eq!(items.len(), 3);
    for room in 0..whole.len() {
        let block = block(&store, "kafka consumer lag", NOW, room).unwrap();
        assert!(block.is_none_or(|block| block.len() <= room && block.contains("- Lesson")));
    }
}

#[test]
fn quarantine_holds_until_promotion() {
    let store = MemoryStore::default();
    let lesson = add(&store, &draft("use bun not npm", ""), true, NOW).unwrap();
    assert_eq!(lesson.standing, Standing::Quarantined);
    assert_eq!(advice(&store, "npm"), "");
    let ids = [resolve(&store, "use-b").unwrap()];
    assert_eq!(promote(&store, &ids, NOW).unwrap()[0].standing, Standing::Active);
    assert!(advice(&store, "npm").contains("use bun not npm"));
    forget(&store, &ids, NOW).unwrap();
    assert_eq!(advice(&store, "npm"), "");
    assert!(store.open(index::FILE).unwrap().is_none(), "no index is left to open");
}

#[test]
fn promotion_keeps_what_the_user_wrote() {
    let store = MemoryStore::default();
    put(
        &store,
        "a",
        "---\r\n# mine\r\ntitle:   Bun\r\nQuarantine: yes\r\n---\r\nquarantine: x\r\n",
    );
    promote(&store, &["a".into()], NOW).unwrap();
    assert_eq!(
        text(&store, "lessons/a.md"),
        "---\r\n# mine\r\ntitle:   Bun\r\nquarantine: false\r\nauthority: promoted\r\n---\r\nquarantine: x\r\n"
    );
}

#[test]
fn the_file_decides_before_any_sync() {
    let (store, id) = with("use bun not npm", "");
    put(&store, &id, "use pnpm not npm\n");
    assert!(advice(&store, "npm").contains("use pnpm not npm"));
    for edit in [
        "use tabs",
        "---\ntitle: npm\nquarantine: ture\n---\n",
        "---\ntitle: npm\0\nquarantine: true\n---\n",
        "---\ntitle: npm\nsuperseded_by: other\n---\n",
        "---\ntitle: npm\nforget_after: 2020-01-01\n---\n",
        "---\ntitle: npm\nquarantine: true\n",
    ] {
        put(&store, &id, edit);
        assert_eq!(advice(&store, "npm"), "", "{edit}");
    }
    store.remove(&file(&id)).unwrap();
    assert_eq!(advice(&store, "npm"), "");
}

#[test]
fn only_a_successor_that_is_named_retires_a_lesson() {
    let none = ["", "none", "None", "NULL", "'null'", "~", "-", "N/A", "false", "[]", "\"\""];
    let cases = none.map(|it| (it, true)).into_iter().chain([("b", false), ("['', b]", false)]);
    for (value, is_shown) in cases {
        let store = MemoryStore::default();
        put(&store, "a", &format!("---\ntitle: use bun not npm\nsuperseded_by: {value}\n---\n"));
        resync(&store);
        assert_eq!(advice(&store, "npm").contains("bun"), is_shown, "{value}");
    }
}

#[test]
fn a_sync_under_a_clock_that_is_ahead_retires_no_lesson() {
    let store = MemoryStore::default();
    store.now.set(NOW - 60.0);
    crate::clock::Clock::read(&store, NOW).unwrap();
    put(&store, "a", "---\ntitle: npm is frozen\nforget_after: 2027-03-01\n---\n");
    sync(&store, NOW + 400.0 * crate::time::DAY, u32::MAX).unwrap();
    assert!(advice(&store, "npm").contains("frozen"));
}

#[test]
fn an_edit_in_the_same_instant_as_a_sync_is_noticed() {
    let store = MemoryStore::default();
    store.now.set(NOW);
    for word in ["kafka", "redis"] {
        put(&store, "a", word);
        resync(&store);
        assert!(advice(&store, word).contains(word));
    }
}

#[test]
fn the_index_follows_any_series_of_changes() {
    let (store, mut random) = (MemoryStore::default(), fastrand::Rng::with_seed(1));
    let mut words = std::collections::BTreeMap::new();
    for step in 0..300 {
        store.now.set(f64::from(step));
        let id = format!("n{}", random.u8(..70));
        if random.u8(..4) == 0 {
            store.remove(&file(&id)).unwrap();
            words.remove(&id);
        } else {
            put(&store, &id, &format!("topic{step}x"));
            words.insert(id, format!("topic{step}x"));
        }
        if random.u8(..20) == 0 {
            while !sync(&store, NOW, 3).unwrap() {}
            assert!(words.values().all(|word| advice(&store, word).ends_with(word)), "step {step}");
        }
    }
}

#[test]
fn a_sync_with_nothing_to_do_writes_nothing() {
    let (store, _) = with("use bun not npm", "");
    store.writes_left.set(Some(0));
    resync(&store);
}

#[test]
fn any_damage_to_the_index_is_mended() {
    let (store, _) = with("use bun not npm", "");
    let whole = store.read(index::FILE).unwrap().unwrap();
    for at in (0..whole.len()).step_by(7) {
        let mut flipped = whole.clone();
        flipped[at] ^= 0x55;
        for damaged in [&whole[..at], &flipped] {
            store.replace(index::FILE, damaged, Durability::Unsynced).unwrap();
            assert!(block(&store, "npm", NOW, 9_500).is_err());
            assert!(store.open(index::FILE).unwrap().is_none());
            store.replace(index::FILE, damaged, Durability::Unsynced).unwrap();
            resync(&store);
            assert!(advice(&store, "npm").contains("bun"));
        }
    }
}

#[test]
fn an_index_from_another_tokenizer_is_made_again() {
    let (store, _) = with("배포는 화요일에", "");
    let old = index::Index::open(&store, Shelf::Own).unwrap().unwrap();
    let (files, postings) = (old.all_files().unwrap(), Default::default());
    for (recipe, is_found) in [(old.recipe(), false), (old.recipe() + 1, true)] {
        index::write(&store, Shelf::Own, &files, &postings, old.everyday(), recipe).unwrap();
        resync(&store);
        assert_eq!(advice(&store, "배포는 언제?").contains("화요일"), is_found);
    }
}

#[test]
fn a_damaged_index_in_the_old_layout_is_made_again() {
    let (store, _) = with("use bun not npm", "");
    store.now.set(NOW);
    store.replace(index::FILE, b"NML1 and its blocks", Durability::Unsynced).unwrap();
    assert!(block(&store, "npm", NOW, 9_500).is_err());
    assert_eq!(freshness(&store, NOW), IndexState::Changed);
    resync(&store);
    assert!(advice(&store, "npm").contains("bun"));
}

#[test]
fn files_that_are_no_lessons_are_named() {
    let store = MemoryStore::default();
    put(&store, "empty", "\n");
    put(&store, "huge", &"npm ".repeat(MAX_BYTES));
    for name in ["team/a.md", "b.markdown", "C.MD", ".#draft.md", ".old/a.md", "a.md~"] {
        store.append(&format!("lessons/{name}"), b"npm").unwrap();
    }
    put(&store, "plain notes", "\u{feff}# Tabs\r\rIndent with tabs.\r");
    resync(&store);
    let listing = all(&store, NOW).unwrap();
    let files: Vec<_> = listing.problems.iter().map(|it| &it.file["lessons/".len()..]).collect();
    assert_eq!(files, ["C.MD", "b.markdown", "empty.md", "huge.md", "team"]);
    let [lesson] = &listing.lessons[..] else { panic!("{listing:?}") };
    assert_eq!((&*lesson.title, &*lesson.key_insight), ("Tabs", "Indent with tabs."));
}

#[test]
fn a_secret_is_neither_stored_nor_shown() {
    let secret = secret();
    let (store, id) = with(&format!("deploy with {secret}"), &secret);
    assert!(!text(&store, &file(&id)).to_lowercase().contains(&secret[4..14].to_lowercase()));
    put(&store, &id, &format!("deploy with {secret}"));
    let shown = format!("{:?} {}", show(&store, &id, NOW), advice(&store, "deploy"));
    assert!(shown.contains("Lesson: deploy") && !shown.contains(&secret), "{shown}");
}

#[test]
fn a_secret_is_redacted_before_a_lesson_is_cut_into_passages() {
    let (secret, value) = (secret(), "c2hvcC1kYi1sb2dpbg");
    let heading = format!("# {} {secret}", "x".repeat(104));
    for (rules, hidden) in [
        (format!("kind: Secret\ndata:\n  kafka: {value}"), value),
        (format!("{heading}\n- pin kafka\n- sort the imports"), &secret[..12]),
    ] {
        let store = MemoryStore::default();
        put(&store, "a", &too_long_to_show(&format!("# Setup\n\n{rules}")));
        resync(&store);
        let shown = advice(&store, "kafka");
        assert!(shown.contains("kafka") && !shown.contains(hidden), "{shown}");
    }
}

#[test]
fn a_secret_that_is_split_over_fields_is_neither_stored_nor_shown() {
    let value = "Hunter2".repeat(2) + "xyz";
    for [title, insight, body] in [
        ["db password:", "", "§"],
        ["db password", "", "§\n\nAsk Ann"],
        ["db password:", "§", ""],
        ["db login", "the password:", "§"],
        ["db password:", "", "db password:\n§"],
        ["db needs Authorization: Bearer", "", "§§"],
    ] {
        let [key_insight, body] = [insight, body].map(|it| it.replace('§', &value));
        let by_hand = format!("---\ntitle: '{title}'\nkey_insight: '{key_insight}'\n---\n{body}");
        let store = MemoryStore::default();
        let id = add(&store, &Draft { key_insight, ..draft(title, &body) }, false, NOW).unwrap().id;
        let stored = text(&store, &file(&id));
        put(&store, &id, &by_hand);
        let shared = team::to_share(&store, &id, &[], NOW).unwrap().content;
        for shown in [
            stored,
            advice(&store, "db"),
            format!("{:?}", (all(&store, NOW), show(&store, &id, NOW), describe(&store, &id, NOW))),
            String::from_utf8(shared).unwrap(),
        ] {
            assert!(shown.contains("db ") && !shown.contains(&value), "{shown}");
        }
    }
}

#[test]
fn prose_after_a_title_about_credentials_is_kept() {
    for title in ["Rotating the API token", "The database password:", "Our secret"] {
        for body in ["Always ask Ann first.", "Use vault", "never in git", "See docs/vault.md"] {
            let (store, id) = with(title, body);
            assert_eq!(show(&store, &id, NOW).unwrap().0.body, body, "{title}");
        }
    }
}

#[test]
fn words_that_were_edited_away_are_stored_again() {
    let (store, id) = with("deploy from the release branch", "");
    put(&store, &id, &text(&store, &file(&id)).replace("release branch", "main branch"));
    let again = || add(&store, &draft("deploy from the release branch", ""), false, NOW).unwrap();
    assert_eq!(again().id, again().id);
    let shown = advice(&store, "deploy");
    assert!(shown.contains("main branch") && shown.contains("release branch"), "{shown}");
}

#[test]
fn adding_a_title_again_loses_nothing_that_was_said() {
    let store = MemoryStore::default();
    let added = |insight: &str, tags: &[&str], category: &str| {
        let (key_insight, category) = (insight.into(), category.into());
        let tags = tags.iter().map(|tag| (*tag).into()).collect();
        add(&store, &Draft { key_insight, tags, category, ..draft("Deploys", "") }, false, NOW)
            .unwrap()
    };
    let first = added("Only on Tuesdays", &["release"], "");
    let second = added("Tag the commit first", &[], "");
    assert_eq!(second.key_insight, "Tag the commit first");
    assert_eq!(
        [added("Tag the commit first", &[], ""), added("", &[], "")],
        [second, first.clone()]
    );

    let (tags, category) = (vec!["release".into(), "ship".into()], "process".into());
    assert_eq!(added("Only on Tuesdays", &["ship"], "process"), Lesson { tags, category, ..first });
    assert!(advice(&store, "ship it").contains("Tuesdays"));
    assert_eq!(advice(&store, "how do deploys work").matches("- Lesson: Deploys").count(), 2);
}

#[test]
fn ids_are_checked_before_anything_changes() {
    let (store, id) = with("use bun not npm", "");
    assert_eq!(add(&store, &draft("use bun not npm", ""), false, NOW).unwrap().id, id);
    add(&store, &draft("use tabs", ""), false, NOW).unwrap();
    for prefix in ["", "use", "../lessons/use", "other"] {
        assert!(matches!(resolve(&store, prefix), Err(Error::InvalidInput(_))), "{prefix}");
    }
    assert!(forget(&store, &[id, "other".into()], NOW).is_err());
    assert!(add(&store, &draft(" ", "body"), false, NOW).is_err());
    assert_eq!(all(&store, NOW).unwrap().lessons.len(), 2);
}
