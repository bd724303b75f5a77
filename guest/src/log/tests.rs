use super::*;
use crate::error::Error;
use crate::index::testing::build;
use crate::lessons::tests::{NOW, draft};
use crate::recall::Wanted;
use crate::recap::{Asker, Beginning};
use crate::store::{MemoryStore, Store};
use crate::testing::request;
use crate::time::DAY;
use crate::turn::Turn;
use crate::wit::log::{Figures, LoggedTurn, Report};
use crate::wit::recall::{Changes, Ranking, Source};
use crate::wit::turn::{Activity, StartKind};
use crate::wit::types::{Features, Request, Sender};
use crate::{journal, lessons};

const FILES: [(&str, &str); 3] = [
    ("uploader.py", "def retry_upload():\n  retry the upload with backoff"),
    ("invoice.py", "def invoice_total():\n  sum of the lines"),
    ("basket.py", "def apply_coupon():\n  discount the basket"),
];

fn project() -> MemoryStore {
    let store = MemoryStore::default();
    store.now.set(NOW);
    build(&store, &FILES);
    store
}

/// Serves a prompt as the host does, and gives its context.
fn ask_as(store: &MemoryStore, mut turn: Turn, message: &str) -> String {
    let changes = Changes { documents: Vec::new(), removed: Vec::new() };
    let ranking = turn.rank(store, message, &changes, &Wanted { limit: 8, roles: &[] });
    let sources = FILES.map(|(path, text)| Source { path: path.into(), text: text.into() });
    let reply =
        turn.prompt(store, message, ranking.unwrap_or_else(|_| Ranking::empty()), sources.into());
    assert_eq!(reply.faults, []);
    reply.text
}

fn turn() -> Turn {
    Turn::new(request("s", NOW))
}

fn ask(store: &MemoryStore, message: &str) -> String {
    ask_as(store, turn(), message)
}

/// A path after `!` is edited, and any other is read.
fn work(store: &MemoryStore, files: &[&str]) {
    for file in files {
        let edit = file.strip_prefix('!').map(|path| Activity::Edit(path.into()));
        let activity = edit.unwrap_or_else(|| Activity::Read((*file).into()));
        assert_eq!(turn().observe(store, &activity).faults, []);
    }
}

fn seen_by(store: &MemoryStore, request: &Request) -> Report {
    report(&Asker::new(store, request), None, usize::MAX).unwrap()
}

fn whole(store: &MemoryStore) -> Report {
    seen_by(store, &request("", store.now.get()))
}

fn last_turn(store: &MemoryStore) -> LoggedTurn {
    whole(store).sessions.remove(0).turns.pop().unwrap()
}

/// Useful of blocks, named of needed, and quiet of idle.
fn measures(it: Figures) -> [(u32, u32); 3] {
    [
        (it.useful_blocks, it.blocks),
        (it.turns_named_needed, it.turns_needing_file),
        (it.quiet_turns, it.idle_turns),
    ]
}

/// Runs the upkeep after so many days, twice, since a clock that has jumped is first doubted.
fn wait(store: &MemoryStore, days: f64) {
    for days in [days, 1.5] {
        store.now.set(store.now.get() + days * DAY);
        let mut turn = Turn::new(request("", store.now.get()));
        assert_eq!(turn.start(store, Beginning::As(StartKind::Resumed)).faults, []);
    }
}

#[test]
fn a_turn_is_scored_by_the_files_that_were_not_open() {
    type Case = (&'static [&'static str], &'static str, &'static [&'static str], [(u32, u32); 3]);
    let cases: [Case; 9] = [
        (&[], "retry_upload", &["uploader.py", "!uploader.py"], [(1, 1), (1, 1), (0, 0)]),
        (&[], "retry_upload", &["uploader.py"], [(1, 1), (0, 0), (0, 0)]),
        (&[], "retry_upload", &["uploader.py", "!basket.py"], [(1, 1), (0, 1), (0, 0)]),
        (&[], "retry_upload", &["!new.py"], [(0, 1), (0, 0), (0, 0)]),
        (&[], "retry_upload", &[], [(0, 1), (0, 0), (0, 1)]),
        (&["uploader.py"], "retry_upload", &["!uploader.py"], [(0, 1), (0, 0), (0, 0)]),
        (&[], "thanks", &[], [(0, 0), (0, 0), (1, 1)]),
        (&[], "thanks", &["unindexed.lock", "!unindexed.lock"], [(0, 0), (0, 1), (0, 0)]),
        (&["basket.py"], "thanks", &["basket.py"], [(0, 0), (0, 0), (0, 0)]),
    ];
    for (before, prompt, after, expected) in cases {
        let store = project();
        work(&store, before);
        ask(&store, prompt);
        work(&store, after);
        let figures = whole(&store).figures;
        assert_eq!(
            (figures.turns, measures(figures)),
            (1, expected),
            "{before:?} {prompt} {after:?}"
        );
    }
}

#[test]
fn only_the_first_five_count_as_named_for_a_needed_file() {
    for (edited, named) in [("!4.py", 1), ("!5.py", 0)] {
        let (store, request) = (project(), request("s", NOW));
        let files = (0..6).map(|nth| Named::new(&format!("{nth}.py"), "match", false)).collect();
        let log = Log::of(Asker::new(&store, &request), "s").unwrap();
        log.block(Occasion::Prompt, &Given { chars: 1, files, ..Given::default() }).unwrap();
        work(&store, &[&edited[1..], edited]);
        assert_eq!(measures(whole(&store).figures), [(1, 1), (named, 1), (0, 0)]);
    }
}

#[test]
fn a_compaction_makes_a_file_worth_naming_again() {
    let store = project();
    work(&store, &["uploader.py"]);
    turn().start(&store, Beginning::As(StartKind::Compacted));
    ask(&store, "retry_upload");
    work(&store, &["uploader.py"]);
    assert_eq!(whole(&store).figures.useful_blocks, 1);
}

#[test]
fn a_touch_is_logged_only_when_it_is_news_in_its_turn() {
    let store = project();
    for _ in 0..2 {
        ask(&store, "thanks");
        work(&store, &["basket.py", "basket.py", "!basket.py", "!basket.py", "basket.py"]);
    }
    let text = String::from_utf8(store.read("log/s.v1").unwrap().unwrap()).unwrap();
    let kinds: Vec<_> = journal::records(&text).map(|fields| fields[0]).collect();
    assert_eq!(kinds, ["prompt", "read", "edit"].repeat(2));
}

#[test]
fn work_that_nobody_asked_for_is_listed_and_not_scored() {
    let store = project();
    turn().schedule(&store, &["check the build".into()]);
    ask(&store, "retry_upload");
    ask(&store, "<task-notification>done</task-notification>");
    work(&store, &["!uploader.py"]);
    turn().pass(&store, "check the build");
    let mut report = whole(&store);
    assert_eq!((report.figures.turns, measures(report.figures)), (1, [(0, 1), (0, 0), (0, 1)]));
    let told = |turn: LoggedTurn| (turn.prompt, turn.silence.map(|it| it.code), turn.missed.len());
    assert_eq!(
        report.sessions.remove(0).turns.into_iter().map(told).collect::<Vec<_>>(),
        [
            (Some("retry_upload".into()), None, 0),
            (None, Some("untyped".into()), 1),
            (None, Some("scheduled".into()), 0)
        ]
    );
}

#[test]
fn a_silence_has_its_true_reason() {
    let reason = |store: &MemoryStore, prompt: &str, change: &dyn Fn(&mut Request)| {
        let mut request = request("s", NOW);
        change(&mut request);
        ask_as(store, Turn::new(request), prompt);
        last_turn(store).silence.map(|it| it.code).unwrap_or_default()
    };
    let plainly = |prompt| reason(&project(), prompt, &|_| {});
    assert_eq!(plainly("retry_upload"), "");
    assert_eq!(plainly("yes, do it"), "nothing_to_go_on");
    assert_eq!(plainly("capital of Mongolia"), "no_match");
    let asked = |change: &dyn Fn(&mut Request)| reason(&project(), "retry_upload", change);
    assert_eq!(asked(&|it| it.settings.min_similarity = 1.1), "unlikely");
    assert_eq!(asked(&|it| it.settings.max_chars = 20), "no_room");
    assert_eq!(asked(&|it| it.settings.features &= !Features::RECALL), "off");
    assert_eq!(reason(&MemoryStore::default(), "retry_upload", &|_| {}), "no_index");

    let store = project();
    work(&store, &["uploader.py"]);
    assert_eq!(reason(&store, "use a longer backoff", &|_| {}), "already_open");
    turn().prompt(&store, "retry_upload", Ranking::empty(), Vec::new());
    assert_eq!(last_turn(&store).silence.unwrap().code, "fault");

    let changes = Changes { documents: Vec::new(), removed: Vec::new() };
    let ranking = turn().rank(&store, "apply_coupon", &changes, &Wanted { limit: 8, roles: &[] });
    turn().prompt(&store, "apply_coupon", ranking.unwrap(), Vec::new());
    assert_eq!(last_turn(&store).silence.unwrap().code, "changed");
}

#[test]
fn every_block_counts_in_its_turn_and_has_its_line() {
    let store = project();
    Asker::new(&store, &request("earlier", NOW)).record_prompt(None, "add retries").unwrap();
    lessons::add(&store, &draft("keep basket.py sorted", ""), false, NOW).unwrap();
    let showing = |session| {
        let mut turn = Turn::new(request(session, NOW));
        turn.set("SHOW_BLOCKS", "1".into()).unwrap();
        turn
    };
    let (mut start, mut guard, mut task) = (showing("s"), showing("s-sub"), turn());
    let recap = start.start(&store, Beginning::As(StartKind::Fresh)).text;
    assert_eq!(whole(&store).figures.tokens, 0, "no model has seen it yet");
    let block = ask(&store, "retry_upload");
    task.work_for("s".into());
    let delegated = ask_as(&store, task, "invoice_total");
    guard.work_for("s".into());
    guard.observe(&store, &Activity::Read("basket.py".into()));
    let lesson = guard.before_edit(&store, "basket.py").text;

    let sizes =
        [recap, block, delegated, lesson].map(|text| text.chars().count().div_ceil(4) as u32);
    let turn = last_turn(&store);
    let blocks: Vec<_> = turn.blocks.iter().map(|it| (&*it.occasion, it.tokens)).collect();
    assert!(blocks.into_iter().eq(["recap", "prompt", "task", "file"].into_iter().zip(sizes)));
    assert_eq!((whole(&store).figures.tokens, turn.missed), (sizes.iter().sum(), Vec::new()));
    assert_eq!(turn.blocks[2].files, ["invoice.py"]);
    assert_eq!(turn.blocks[3].lessons, ["keep basket.py sorted"]);
    assert_eq!(start.notices(), [format!("NeuralMind added a recap (about {} tokens).", sizes[0])]);
    let line = format!("NeuralMind added 1 lesson for basket.py (about {} tokens).", sizes[3]);
    assert_eq!(guard.notices(), [line]);
}

#[test]
fn a_line_lists_a_few_files_and_counts_the_rest() {
    let files = (0..5).map(|nth| Named::new(&format!("src/{nth}.py"), "match", false)).collect();
    let given = Given { chars: 401, files, decisions: vec![String::new()], ..Given::default() };
    assert_eq!(
        notice(Occasion::Task, &given).unwrap(),
        "NeuralMind added 0.py, 1.py, 2.py, 2 more files and 1 decision for a task (about 101 tokens)."
    );
    assert_eq!(notice(Occasion::Prompt, &Given::default()), None);
}

#[test]
fn a_limit_keeps_the_latest_turns_and_all_the_figures() {
    let store = project();
    for (nth, session) in (0..).zip(["ab", "abc", "ab", "abc", "ab"]) {
        let turn = Turn::new(request(session, NOW + f64::from(nth) * 600.0));
        ask_as(&store, turn, &format!("retry_upload {nth}"));
    }
    let asking = request("", NOW);
    let report = |session, limit| report(&Asker::new(&store, &asking), session, limit);
    let prompts = |report: &Report| -> Vec<_> {
        let turns = report.sessions.iter().flat_map(|session| &session.turns);
        turns.map(|turn| turn.prompt.as_ref().unwrap().replace("retry_upload ", "")).collect()
    };
    let latest = report(None, 3).unwrap();
    assert_eq!(prompts(&latest), ["2", "4", "3"]);
    assert_eq!(
        (latest.more_turns, latest.figures.turns, latest.sessions[0].figures.turns),
        (2, 5, 3)
    );
    assert!(latest.periods.iter().map(|it| (it.0 - NOW, it.1.turns)).eq([
        (0.0, 2),
        (900.0, 1),
        (1800.0, 2)
    ]));
    assert_eq!(prompts(&report(Some("ab"), 9).unwrap()), ["0", "2", "4"]);
    assert!(matches!(report(Some("a"), 9), Err(Error::InvalidInput(_))));
    for unknown in ["b", ""] {
        assert_eq!(report(Some(unknown), 9).unwrap().sessions, []);
    }
}

#[test]
fn figures_outlive_a_record_for_as_long_as_a_digest_and_count_once() {
    let store = project();
    ask(&store, "retry_upload");
    work(&store, &["!uploader.py"]);
    let (figures, log) = (whole(&store).figures, store.read("log/s.v1").unwrap().unwrap());
    wait(&store, 2.0);
    assert_eq!(whole(&store).sessions.len(), 1, "it still has its record");

    store.remove("recaps/s.jsonl").unwrap();
    assert_eq!((whole(&store).sessions, whole(&store).figures), (Vec::new(), figures));
    wait(&store, 2.0);
    assert!(store.stat("log/s.v1").unwrap().is_none());
    // As if the process had been killed before it deleted the log.
    store.append("log/s.v1", &log).unwrap();
    assert_eq!(whole(&store).figures, figures);
    wait(&store, 2.0);
    assert_eq!(whole(&store).figures, figures);

    wait(&store, 100.0);
    assert_eq!(whole(&store).figures, Figures::NONE);
    assert!(!store.all_files(&mut Vec::new()).iter().any(|name| name.starts_with("log/")));
}

#[test]
fn a_log_goes_with_its_record_and_one_that_has_none_yet_gets_a_day() {
    let store = project();
    ask(&store, "retry_upload");
    Turn::new(request("idle", NOW)).start(&store, Beginning::As(StartKind::Fresh));
    store.remove("recaps/s.jsonl").unwrap();
    let logs = || store.list("log").unwrap().into_iter().map(|it| it.name).collect::<Vec<_>>();
    Turn::new(request("other", NOW)).start(&store, Beginning::As(StartKind::Resumed));
    assert_eq!(logs(), ["idle.v1", "s.v1"], "a session's start has no time for it");
    Turn::new(request("", NOW)).start(&store, Beginning::As(StartKind::Resumed));
    assert_eq!((logs(), whole(&store).figures.turns), (vec!["idle.v1".into()], 1));
    wait(&store, 2.0);
    assert_eq!(logs(), [""; 0]);
}

#[test]
fn a_sender_sees_no_other_senders_turns_or_figures() {
    let store = project();
    let of = |id: &str| {
        let mut request = request("group", store.now.get());
        request.session.sender = Some(Sender { platform: "telegram".into(), id: id.into() });
        request
    };
    ask_as(&store, Turn::new(of("ann")), "retry_upload");
    ask_as(&store, Turn::new(of("bob")), "apply_coupon");
    let bobs = seen_by(&store, &of("bob"));
    let [turn] = &bobs.sessions[0].turns[..] else { panic!() };
    assert_eq!((turn.prompt.as_deref(), bobs.figures.turns), (Some("apply_coupon"), 1));

    store.remove("recaps/group.jsonl").unwrap();
    wait(&store, 2.0);
    assert_eq!(
        (seen_by(&store, &of("bob")).figures, whole(&store).figures.turns),
        (bobs.figures, 2)
    );
}

#[test]
fn clearing_leaves_no_log_and_no_figure() {
    let store = project();
    ask_as(&store, Turn::new(request("old", NOW)), "retry_upload");
    store.remove("recaps/old.jsonl").unwrap();
    wait(&store, 2.0);
    ask(&store, "retry_upload");
    assert_eq!(whole(&store).figures.turns, 2);
    clear(&store).unwrap();
    assert_eq!(whole(&store).figures, Figures::NONE);
}
