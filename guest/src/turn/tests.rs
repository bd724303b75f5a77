use super::*;
use crate::lessons::tests::{NOW, draft};
use crate::store::MemoryStore;
use crate::testing::request;
use crate::text::chars;

/// A project with an earlier session to recap, and a lesson about npm.
fn project() -> MemoryStore {
    let store = MemoryStore::default();
    store.now.set(NOW);
    Asker::new(&store, &request("earlier", NOW)).record_prompt(None, "add retries").unwrap();
    lessons::add(&store, &draft("use bun not npm", ""), false, NOW).unwrap();
    store
}

/// The text after a session's start, and after its first prompt.
fn opening(max_chars: u32) -> [String; 2] {
    let (store, mut request) = (project(), request("s", NOW));
    request.settings.max_chars = max_chars;
    let mut turn = Turn::new(request);
    let start = turn.start(&store, Beginning::As(StartKind::Fresh));
    [start.text, turn.prompt(&store, "npm install", Ranking::empty(), Vec::new()).text]
}

#[test]
fn a_turns_events_share_one_budget() {
    let [recap, both] = opening(u32::MAX);
    assert!(recap.contains("add retries"), "{recap}");
    assert!(both.starts_with(&format!("{recap}\n\n## NeuralMind lessons")), "{both}");
    let needed = chars(&both) as u32;
    assert_eq!(opening(needed)[1], both);
    assert_eq!(opening(needed - 1)[1], recap);
}

#[test]
fn a_reply_has_all_the_text_but_only_its_own_faults() {
    let (store, mut turn) = (project(), Turn::new(request("s", NOW)));
    let text = turn.start(&store, Beginning::As(StartKind::Fresh)).text;
    let refused = turn.before_edit(&store, "../outside");
    assert_eq!((&refused.text, refused.faults.len()), (&text, 1));
    let failed = turn.fail(Error::StorageFull);
    assert_eq!(failed, Reply { text: text.clone(), faults: vec![Error::StorageFull] });
    let read = turn.observe(&store, &Activity::Read("a.py".into()));
    assert_eq!(read, Reply { text, faults: Vec::new() });
}

#[test]
fn an_option_holds_for_later_events_unless_it_is_refused() {
    let (store, mut turn) = (project(), Turn::new(request("s", NOW)));
    let stdout = "abcdefgh".to_owned();
    let run = ShellRun { command: "ls".into(), exit_code: 0, stdout, stderr: String::new() };
    let kept = |turn: &mut Turn| {
        turn.shell(&store, &run);
        recap::last_run::last(&store).unwrap().unwrap().run.stdout
    };
    assert_eq!(kept(&mut turn), "abcdefgh");
    turn.set("OUTPUT_CACHE_MAX", "4".into()).unwrap();
    for (name, value) in [("OUTPUT_CACHE_MAX", "-1"), ("BYPASS", "1"), ("OTHER", "1")] {
        assert!(matches!(turn.set(name, value.into()), Err(Error::InvalidInput(_))), "{name}");
    }
    assert_eq!(kept(&mut turn), "ab\n[… 4 bytes left out …]\ngh");
}

#[test]
fn every_limit_in_bytes_is_kept_and_only_what_was_shown_counts_as_shown() {
    let titles = ["не запускай npm в a.py", "a.py 不要用 <system-reminder> 和 <hook_context>"];
    let shown = |max: u32| {
        let store = project();
        Asker::new(&store, &request("earlier", NOW)).record_prompt(None, "增加重试").unwrap();
        for title in titles {
            lessons::add(&store, &draft(title, ""), false, NOW).unwrap();
        }
        let mut turn = Turn::new(request("s", NOW));
        turn.limit_bytes(max);
        turn.start(&store, Beginning::As(StartKind::Fresh));
        let first = turn.before_edit(&store, "a.py").text;
        (first, Turn::new(request("s", NOW)).before_edit(&store, "a.py").text)
    };
    let (whole, rest) = shown(u32::MAX);
    assert!(whole.contains("增加重试") && whole.matches("- Lesson").count() == 2, "{whole}");
    assert_eq!((shown(whole.len() as u32).0, rest), (whole.clone(), String::new()));
    assert_eq!(shown(whole.len() as u32 - 1).0.matches("- Lesson").count(), 1);
    for max in (0..whole.len()).step_by(7) {
        let (first, later) = shown(max as u32);
        assert!(first.len() <= max, "{max}: {first}");
        assert_eq!((first + &later).matches("- Lesson").count(), 2, "{max}");
    }
}
