mod recorded;

use super::*;
use crate::session::Session;
use crate::store::{Durability, MemoryStore};
use crate::testing::{commit, request, set_history, whole};
use crate::text::chars;
use crate::text::nfc;
use crate::wit::decisions::{Note, Status};
use crate::wit::history::{Commit, Difference, Unindexed};
use crate::{index, upkeep};

const CTX: &str = "src/web/ctx.py";

fn project(commits: Vec<Commit>) -> MemoryStore {
    let store = MemoryStore::default();
    index::testing::build(
        &store,
        &[
            (CTX, "def push_context"),
            ("src/web/config.py", "def from_file\ndef get"),
            ("src/web/app.py", "def app"),
            ("CHANGELOG.md", "Removed load_legacy"),
        ],
    );
    set_history(&store, commits);
    store
}

fn decided(message: &str) -> MemoryStore {
    project(vec![commit(1, message, &[CTX])])
}

fn prompt(store: &MemoryStore, message: &str) -> String {
    for_prompt(store, message, None, &Marks::default(), Room::of(9_500)).unwrap().text()
}

fn guard(store: &MemoryStore, path: &str) -> String {
    for_file(store, path, &Marks::default(), Room::of(9_500)).unwrap().text()
}

fn revert(number: u32, of: u32) -> Commit {
    Commit { reverts: vec![format!("{of:07x}")], ..commit(number, "Undo", &[CTX]) }
}

#[test]
fn a_prompt_shows_the_decisions_whose_subjects_it_mentions() {
    let cases = [
        (CTX, "edit ctx.py", true),
        (CTX, "see /home/me/web/src/web/ctx.py:12.", true),
        (CTX, "see src\\web\\ctx.py", true),
        (CTX, "修改ctx.py文件", true),
        (CTX, "edit other/ctx.py", false),
        (CTX, "edit the web page in src", false),
        ("src/web/", "tidy src/web", true),
        ("Config.from_file", "change from_file", true),
        ("Config.from_file", "read the config from a file", false),
        ("Config.get", "get me a coffee", false),
        ("Config.get", "why does config.get fail", true),
        ("app", "my app is slow", false),
        ("app", "why is `app` global", true),
        ("config", "the config looks wrong", false),
        ("jwt", "refresh the JWT", true),
        ("rate limits", "raise the rate limit", true),
        ("rate limits", "limit the output", false),
        ("上传器", "请修改上传器的重试", true),
        ("上传器", "请修改上传", false),
        ("锁", "这个锁有问题", true),
        ("Кэш", "очистка кэша", true),
        ("캐시", "캐시를 비워줘", true),
        ("größe", "ändere die Größe", true),
        ("gro\u{308}ße", "ändere die Größe", true),
        ("größe", "ändere die Gro\u{308}ße", true),
        (CTX, "ctx.py를 고쳐줘", true),
        (CTX, "请修改other/ctx.py的逻辑", false),
        ("src/web/", "src/webを整理して", true),
        ("push_context", "push_context를 고쳐줘", true),
        ("push_context", "แก้push_contextหน่อย", true),
        ("UserByID", "UserByIDを直して", true),
    ];
    for (subject, message, is_shown) in cases {
        let store = decided(&format!("Decision: so it is\nSubjects: {subject}"));
        assert_eq!(!prompt(&store, message).is_empty(), is_shown, "{subject}: {message}");
        assert_eq!(find(&store, subject, 5).unwrap().decisions.len(), 1, "{subject}");
    }
}

#[test]
fn a_file_with_an_unusual_name_has_its_own_decisions() {
    // The name as it is stored, as the decision spells it, and as a prompt does.
    let cases = [
        ("notes.md", "notes.md", "fix the notes.md"),
        ("docs/release notes.md", "docs/release notes.md", "fix docs/release notes.md"),
        ("docs/meeting notes.md", "meeting notes.md", "fix \"meeting notes.md\"."),
        ("My Docs/plan.md", "My Docs/plan.md", "see /home/me/My\\ Docs/plan.md"),
        ("docs/plan (old).md", "docs/plan (old).md", "see plan (old).md"),
        ("docs/设计.md", "docs/设计.md", "请修改设计.md的内容"),
        ("docs/概要设计.md", "概要设计.md", "请修改docs/概要设计.md的内容"),
        ("docs/ที่อยู่.md", "docs/ที่อยู่.md", "แก้ที่อยู่.mdหน่อย"),
        ("Makefile", "Makefile", "请修改Makefile吧"),
        ("re\u{301}sume\u{301}.md", "résumé.md", "fix résumé.md"),
        ("docs/café.md", "cafe\u{301}.md", "fix docs/cafe\u{301}.md"),
        ("src/e\u{301}te\u{301}/a.py", "src/été/", "tidy src/été"),
    ];
    let store = MemoryStore::default();
    index::testing::build(&store, &cases.map(|(file, ..)| (file, "text")));
    let decide = |((_, subject, _), number): (&(_, &str, _), u32)| {
        commit(number, &format!("Decision: rule {number}.\nSubjects: {subject}"), &[])
    };
    set_history(&store, cases.iter().zip(1..).map(decide).collect());
    for ((file, _, message), number) in cases.iter().zip(1..) {
        for block in [prompt(&store, message), guard(&store, file), guard(&store, &nfc(file))] {
            assert!(block.contains(&format!("rule {number}.")), "{message}: {block}");
            assert!(block.lines().count() == 3 && !block.contains("STALE"), "{message}: {block}");
        }
    }
}

#[test]
fn a_table_of_the_previous_version_serves_until_it_is_made_again() {
    let store = decided("Decision: so it is\nSubjects: ctx.py");
    assert!(upkeep::position(&store).unwrap().is_some());
    let mut table = store.read(FORMAT.name).unwrap().unwrap();
    for version in [1, 2] {
        table[FORMAT.magic.len()] = version;
        store.replace(FORMAT.name, &table, Durability::Unsynced).unwrap();
        assert_ne!(prompt(&store, "edit ctx.py"), "");
        assert_eq!(upkeep::position(&store), Ok(None));
    }
}

#[test]
fn the_block_has_the_agreed_form() {
    let store = decided("Decision: `push_context()` never nests\nSubjects: ctx.py");
    assert_eq!(
        prompt(&store, "fix push_context"),
        "## NeuralMind decision provenance\n\n\
         - `ctx.py`, `push_context`: `push_context()` never nests (see commit 0000001)"
    );
}

#[test]
fn a_decision_without_subjects_is_found_by_its_files_and_words() {
    let store = decided("Decision: teardown handlers run in reverse order");
    assert!(prompt(&store, "open ctx.py").contains("- `src/web/ctx.py`: teardown"));
    assert_ne!(prompt(&store, "why is the teardown reversed"), "");
    assert_eq!(prompt(&store, "run the handlers in order"), "");
    assert_ne!(
        for_prompt(&store, "fix it", Some(CTX), &Marks::default(), Room::of(999)).unwrap().text(),
        ""
    );
    assert_ne!(guard(&store, CTX), "");
    for query in ["teardown", "ctx", CTX] {
        assert_ne!(find(&store, query, 5).unwrap().text, "", "{query}");
    }
    assert_eq!(find(&store, "invoices", 5).unwrap().text, "");
}

#[test]
fn a_question_after_a_huge_paste_is_still_matched() {
    let store = decided("Decision: so it is\nSubjects: push_context");
    assert_ne!(prompt(&store, &format!("{} why push_context?", "日志 line\n".repeat(99_999))), "");
}

#[test]
fn the_guard_knows_a_file_by_path_symbol_and_folder() {
    let store = decided("Decision: one\nSubjects: from_file\n\nDecision: two\nSubjects: src/web/");
    assert_eq!(guard(&store, "src/web/config.py").lines().count(), 4);
    assert!(guard(&store, CTX).ends_with("\n\n- `src/web/`: two (see commit 0000001)"));
    assert_eq!(guard(&store, "CHANGELOG.md"), "");
}

#[test]
fn a_reverted_decision_is_dropped_until_the_revert_is_reverted() {
    let first = commit(1, "Nest\n\nDecision: contexts nest", &[CTX]);
    let by_title = commit(2, "Revert \"Nest\" (#12)", &[CTX]);
    let histories = [
        (vec![first.clone(), revert(2, 1)], 0),
        (vec![first.clone(), by_title.clone()], 0),
        (vec![first.clone(), revert(2, 1), revert(3, 2)], 1),
        (vec![first.clone(), revert(2, 1), revert(3, 2), revert(4, 3)], 0),
        (vec![first.clone(), by_title, commit(3, &first.message, &[CTX])], 1),
        (vec![first.clone(), commit(2, &first.message, &[CTX])], 1),
    ];
    for (case, (commits, expected)) in histories.into_iter().enumerate() {
        assert_eq!(count(&project(commits)), Ok(expected), "case {case}");
    }
}

#[test]
fn a_revert_that_names_no_known_commit_goes_by_the_title() {
    let (revert, again) = ("Revert \"Nest\" (#13)", "Revert \"Revert \"Nest\"\" (#14)");
    let histories: [(&[&str], _); 7] = [
        (&[revert], 0),
        (&["Revert \"Nest (#12)\" (#13)"], 0),
        (&["It broke\n\nThis reverts commit abcdef0 (Nest (#12), 2026-01-05)."], 0),
        (&["Revert \"Nest deeper\" (#13)"], 1),
        (&[revert, again], 1),
        (&[revert, "Reapply \"Nest\" (#14)"], 1),
        (&[revert, "Reapply \"Nest\" (#14)", "Revert \"Reapply \"Nest\"\""], 0),
    ];
    for (later, expected) in histories {
        let messages = ["Nest (#12)\n\nDecision: contexts nest"].iter().chain(later);
        let commits = messages.zip(1..).map(|(message, number)| commit(number, message, &[CTX]));
        assert_eq!(count(&project(commits.collect())), Ok(expected), "{later:?}");
    }
}

#[test]
fn reverts_count_in_whatever_order_they_are_given() {
    let decided = commit(1, "Decision: contexts nest", &[CTX]);
    assert_eq!(count(&project(vec![revert(3, 2), decided.clone(), revert(2, 1)])), Ok(1));
    assert_eq!(count(&project(vec![revert(2, 1), decided])), Ok(0));
}

#[test]
fn a_commit_without_a_parent_does_not_single_out_its_files() {
    for (parents, is_attached) in [(1, true), (0, false)] {
        let first = commit(1, "Decision: teardown is reversed", &[CTX, "src/web/app.py"]);
        let store = project(vec![Commit { parents, ..first }]);
        assert_eq!(!guard(&store, CTX).is_empty(), is_attached);
        assert_eq!(find(&store, "teardown", 5).unwrap().decisions[0].status, Status::Active);
    }
}

#[test]
fn what_exists_outside_the_index_is_not_gone() {
    let moved = "lib/old.py>lib/far.py";
    for subject in ["", "lib/far.py", "far.py", "lib/old.py", "far_away"] {
        let message = format!("Decision: so it is\nSubjects: {subject}");
        let store =
            project(vec![commit(1, &message, &["lib/old.py"]), commit(2, "Move", &[moved])]);
        let is_stale = |store| entries(store, None).unwrap()[0].decision.status == Status::Stale;
        assert!(is_stale(&store) && is_outdated(&store).unwrap(), "{subject}");
        assert!(sought(&store).unwrap().unwrap().paths.iter().any(|it| it.ends_with("far.py")));
        for (paths, expected) in [(vec!["lib/far.py".into()], false), (Vec::new(), true)] {
            let found = Unindexed { paths, is_sparse: false, absent_symbols: Vec::new() };
            set_unindexed(&store, &found).unwrap();
            assert_eq!(is_stale(&store), expected, "{subject}");
            assert_eq!(guard(&store, "lib/far.py").is_empty(), expected, "{subject}");
            assert_eq!(is_outdated(&store), Ok(false));
        }
    }
}

#[test]
fn a_decision_whose_subject_is_gone_is_marked() {
    let cases = [
        ("load_legacy", true),
        ("src/web/legacy.py", true),
        ("legacy.py", true),
        ("push_context", false),
        ("performance", false),
        ("src/web/old_ctx.py", false),
        ("HTTP/1.1", false),
    ];
    for (subject, is_gone) in cases {
        let message = format!("Decision: so it is\nSubjects: {subject}");
        let store = project(vec![
            commit(1, &message, &["src/web/legacy.py", "src/web/old_ctx.py"]),
            commit(2, "Move", &["src/web/old_ctx.py>src/web/ctx.py"]),
        ]);
        let text = find(&store, subject, 5).unwrap().text;
        assert!(text.contains("so it is"), "{subject}");
        assert_eq!(text.contains(&format!("no longer has `{subject}`")), is_gone, "{subject}");
    }
}

#[test]
fn a_package_has_only_the_decisions_that_touch_it() {
    let store = project(Vec::new());
    let commits = vec![
        commit(1, "Decision: ours by file", &[CTX]),
        commit(2, "Decision: theirs\nSubjects: push_context", &[]),
        commit(3, "Decision: ours by name\nSubjects: pkg/src/web/ctx.py", &[]),
    ];
    upkeep::update(&store, &Difference { prefix: "pkg/".into(), ..whole(commits) }).unwrap();
    assert_eq!(guard(&store, CTX).matches("ours").count(), 2);
    assert_eq!(count(&store), Ok(2));
}

#[test]
fn a_turn_gets_the_five_newest_that_are_new_to_it_and_within_its_room() {
    let message = |n| format!("Decision: rule {n}\nSubjects: push_context");
    let store = project((1..=7).map(|n| commit(n, &message(n), &[CTX])).collect());
    let block =
        for_prompt(&store, "push_context", None, &Marks::default(), Room::of(9_500)).unwrap();
    assert_eq!(block.lines.len(), 5);
    assert!(block.lines[0].contains("rule 7"));
    let cut = for_prompt(&store, "push_context", None, &Marks::default(), Room::of(150)).unwrap();
    assert!(cut.lines.len() == 2 && chars(&cut.text()) <= 150);

    let session = Session::of(&store, &request("s", 0.0));
    session.mark(&Marks::default(), block.facts()).unwrap();
    let known = session.marks().unwrap();
    let rest = for_file(&store, CTX, &known, Room::of(9_500)).unwrap();
    assert!(rest.lines.len() == 2 && rest.lines[1].contains("rule 1"));
    assert_eq!(
        for_prompt(&store, "push_context", None, &known, Room::of(9_500)).unwrap().lines,
        rest.lines
    );
    session.mark(&known, rest.facts()).unwrap();
    assert_eq!(
        for_file(&store, CTX, &session.marks().unwrap(), Room::of(9_500)).unwrap().text(),
        ""
    );
}

#[test]
fn a_token_in_a_trailer_is_neither_stored_nor_shown() {
    let token = format!("ghp_{}", "aB3x".repeat(9));
    let store = decided(&format!("Decision: call with `{token}`\nSubjects: ctx.py, {token}"));
    assert!(prompt(&store, "ctx.py").contains("- `ctx.py`: call with `[REDACTED:"));
    for name in ["history/commits", "history/decisions"] {
        assert!(!String::from_utf8_lossy(&store.read(name).unwrap().unwrap()).contains(&token));
    }
}

#[test]
fn notes_keep_their_status_and_lend_it_to_trailers() {
    let store = project(Vec::new());
    let note = |rationale: &str, status| Note {
        title: "Title".into(),
        rationale: rationale.into(),
        files: vec![CTX.into(), "../outside".into()],
        commit: String::new(),
        time: 0.0,
        status,
    };
    let notes = [note("doubted\n## x", Status::Stale), note("Taken  back", Status::Invalidated)];
    (0..2).for_each(|_| keep(&store, &notes).unwrap());
    set_history(&store, vec![commit(1, "Decision: taken back", &[CTX])]);
    assert_eq!(
        guard(&store, CTX),
        format!("{HEADING}\n- `{CTX}`: Title: doubted ## x [STALE: check that it still holds]")
    );
}
