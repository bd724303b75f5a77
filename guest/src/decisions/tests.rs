use super::*;
use crate::session::Session;
use crate::store::MemoryStore;
use crate::testing::{commit, request, set_history, whole};
use crate::wit::decisions::Note;
use crate::wit::history::{Commit, Difference};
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
    for_prompt(store, message, None, &Marks::default(), 9_500).unwrap().text()
}

fn guard(store: &MemoryStore, path: &str) -> String {
    for_file(store, path, &Marks::default(), 9_500).unwrap().text()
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
    ];
    for (subject, message, is_shown) in cases {
        let store = decided(&format!("Decision: so it is\nSubjects: {subject}"));
        assert_eq!(!prompt(&store, message).is_empty(), is_shown, "{subject}: {message}");
        assert_eq!(find(&store, subject, 5).unwrap().decisions.len(), 1, "{subject}");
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
    assert_ne!(for_prompt(&store, "fix it", Some(CTX), &Marks::default(), 999).unwrap().text(), "");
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
fn a_turn_gets_the_five_newest_once_and_within_its_room() {
    let message = |n| format!("Decision: rule {n}\nSubjects: push_context");
    let store = project((1..=7).map(|n| commit(n, &message(n), &[CTX])).collect());
    let block = for_prompt(&store, "push_context", None, &Marks::default(), 9_500).unwrap();
    assert_eq!(block.lines.len(), 5);
    assert!(block.lines[0].contains("rule 7"));
    let cut = for_prompt(&store, "push_context", None, &Marks::default(), 150).unwrap();
    assert!(cut.lines.len() == 2 && chars(&cut.text()) <= 150);

    let session = Session::of(&store, &request("s", 0.0));
    session.mark(&Marks::default(), block.facts()).unwrap();
    assert_eq!(for_file(&store, CTX, &session.marks().unwrap(), 9_500).unwrap().text(), "");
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
