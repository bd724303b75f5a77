mod earlier;
mod outcome;

use std::cell::Cell;

use super::*;
use crate::clock::Clock;
use crate::store::{FileInfo, MemoryStore, OtherEntry, Reader, Writer};
use crate::time::DAY;
use crate::wit::recap::ShellRun;
use crate::wit::types::{Sender, Session, Settings, Timestamp};

const START: Timestamp = 1_800_000_000.0;

fn record_prompt(store: &dyn Store, request: &Request, prompt: &str) -> Result<()> {
    Asker::new(store, request).record_prompt(None, prompt)
}

fn opening(store: &dyn Store, request: &Request, kind: StartKind, room: usize) -> Option<String> {
    let opening = Asker::new(store, request).opening(Beginning::As(kind), Room::of(room));
    opening.unwrap().block.map(String::from)
}

fn prune(store: &dyn Store, request: &Request) -> Result<()> {
    Asker::new(store, request).prune(None).map(drop)
}

/// A project's records, and a clock that ticks with every request.
struct World {
    store: MemoryStore,
    settings: Settings,
}

impl World {
    fn new() -> Self {
        let settings = crate::testing::request("", START).settings;
        let world = Self { store: MemoryStore::default(), settings };
        world.wait(START);
        world
    }

    fn wait(&self, seconds: f64) {
        self.store.now.set(self.store.now.get() + seconds);
    }

    /// `who` is a session's id, or `id@sender` on a gateway.
    fn request(&self, who: &str) -> Request {
        self.wait(0.01);
        let (id, sender) = who.split_once('@').map_or((who, None), |(id, by)| (id, Some(by)));
        let session = Session { id: id.into(), sender: sender.map(telegram), branch: None };
        Request { session, now: self.store.now.get(), settings: self.settings.clone() }
    }

    fn say(&self, who: &str, prompts: &[&str]) {
        for prompt in prompts {
            record_prompt(&self.store, &self.request(who), prompt).unwrap();
        }
    }

    fn edit(&self, who: &str, path: &str) {
        let edit = Activity::Edit(path.into());
        Asker::new(&self.store, &self.request(who)).record_activity(&edit).unwrap();
    }

    fn start(&self, who: &str, kind: StartKind) -> String {
        opening(&self.store, &self.request(who), kind, 9_500).unwrap_or_default()
    }

    /// The prompts of the session that `who` would get a recap of.
    fn recapped(&self, who: &str) -> Vec<String> {
        Asker::new(&self.store, &self.request(who))
            .preview()
            .unwrap()
            .map_or(Vec::new(), |found| found.prompts)
    }

    fn put(&self, stem: &str, text: &str) {
        self.store.append(&format!("recaps/{stem}.jsonl"), text.as_bytes()).unwrap();
    }

    fn files(&self) -> Vec<String> {
        self.store.list("recaps").unwrap().into_iter().map(|file| file.name).collect()
    }

    /// Twelve sessions, `s00` first, that ended two days ago.
    fn with_old_sessions() -> Self {
        let world = Self::new();
        (0..12).for_each(|n| world.say(&format!("s{n:02}"), &[&format!("task {n:02}")]));
        for _ in 0..3 {
            world.wait(2.0 * DAY / 3.0);
            Clock::read(&world.store, world.store.now.get()).unwrap();
        }
        world
    }
}

fn telegram(id: &str) -> Sender {
    Sender { platform: "telegram".into(), id: id.into() }
}

#[test]
fn a_recap_has_the_goal_the_last_prompts_that_say_something_and_the_files() {
    let world = World::new();
    world.say("a", &["hi", "add retries", "step one", "step two", "step three", "step four"]);
    world.say("a", &["yes", "looks good", "continue"]);
    ["a.py", "b.py", "a.py"].iter().for_each(|path| world.edit("a", path));
    world.wait(3.5 * 3600.0);
    let block = world.start("b", StartKind::Fresh);
    let (heading, body) = block.split_once("\n\n").unwrap();
    assert!(heading.starts_with("NeuralMind session recap") && heading.contains("3 h ago"));
    assert_eq!(
        body,
        "It started with: \"add retries\"\nMost recent prompts (1 earlier not shown):\n\
         - \"step two\"\n- \"step three\"\n- \"step four\"\n\n\
         Files edited (2, most recent first): a.py, b.py"
    );
    let compacted = world.start("a", StartKind::Compacted);
    assert!(compacted.starts_with("NeuralMind pre-compaction record") && compacted.ends_with(body));
    assert_eq!(world.start("b", StartKind::Compacted), "");
    assert_eq!(world.start("b", StartKind::Resumed), "");
    assert_eq!(world.start("a", StartKind::Fresh), "");
}

#[test]
fn files_are_limited_and_a_tight_budget_shortens_the_block() {
    let world = World::new();
    world.say("a", &["add retries"]);
    (0..15).for_each(|n| world.edit("a", &format!("src/module_{n}.py")));
    assert!(world.start("b", StartKind::Fresh).ends_with("src/module_3.py, +3 more"));
    let within = |room| opening(&world.store, &world.request("b"), StartKind::Fresh, room);
    assert!(within(400).unwrap().ends_with("src/module_11.py, +11 more"));
    assert_eq!(within(100), None);
}

#[test]
fn age_is_named_until_it_hides_the_recap() {
    for (seconds, age) in [
        (59.0, "just now"),
        (60.0, "1 min ago"),
        (47.9 * 3600.0, "47 h ago"),
        (2.0 * DAY, "2 days ago"),
    ] {
        let world = World::new();
        world.say("a", &["add retries"]);
        world.wait(seconds);
        assert!(world.start("b", StartKind::Fresh).contains(&format!("(last active {age})")));
        world.wait(14.0 * DAY);
        assert_eq!(world.start("b", StartKind::Fresh), "");
    }
}

#[test]
fn small_talk_does_not_hide_the_working_session_but_an_edit_does() {
    let world = World::new();
    world.say("a", &["add retries"]);
    world.say("b", &["hi"]);
    world.say("c", &["where were we?", "thanks"]);
    assert_eq!(world.recapped("d"), ["add retries"]);
    world.edit("b", "a.py");
    assert_eq!(world.recapped("d"), ["hi"]);
}

#[test]
fn no_sender_sees_another_even_in_a_shared_session() {
    let mut world = World::new();
    world.say("desk", &["desk task"]);
    world.say("group@1", &["first's task"]);
    world.say("group@2", &["second's task"]);
    world.edit("group", "second.py");
    assert_eq!(world.recapped("new@1"), ["first's task"]);
    assert!(!world.start("new@1", StartKind::Fresh).contains("second"));
    assert_eq!(world.recapped("new@3"), ["desk task"]);
    assert_eq!(world.recapped("new"), ["first's task", "second's task"]);

    world.settings.shared_senders = Some(vec![telegram("1")]);
    assert_eq!(world.recapped("new"), ["first's task"]);
    assert_eq!(world.recapped("new@2"), ["second's task"]);
    assert!(world.recapped("new@3").is_empty());
    world.say("later", &["later desk task"]);
    assert_eq!(world.recapped("new@1"), ["later desk task"]);
}

#[test]
fn senders_without_an_id_are_strangers_to_each_other() {
    let world = World::new();
    world.say("a@", &["private task"]);
    assert!(world.recapped("b@").is_empty());
}

#[test]
fn the_stored_format_stays_as_it_is() {
    let world = World::new();
    let mut request = world.request("a@42");
    (request.now, request.session.branch) = (START, Some("main".into()));
    record_prompt(&world.store, &request, "add retries").unwrap();
    let line = "{\"kind\":\"prompt\",\"text\":\"add retries\",\"ts\":1800000000.0,\
                \"branch\":\"main\",\"sender\":\"5b428a25481347ea6f8834b258175a4a\"}\n";
    assert_eq!(world.store.read("recaps/a.jsonl").unwrap().unwrap(), line.as_bytes());
}

#[test]
fn damage_costs_only_its_own_line() {
    let world = World::new();
    world.put("a", "\u{feff}{\"kind\": \"prompt\", \"text\": \"zero\"}\r\n[]\n\0\0\n");
    world.put("a", "{\"kind\": \"later\", \"text\": \"x\"}\n{\"kind\": \"prompt\", \"text\": 7}\n");
    world.put("a", "{\"kind\": \"prompt\", \"te{\"kind\": \"prompt\", \"text\": \"two\"}\n");
    world.put("a", "{\"kind\": \"prompt\", \"text\": \"tor");
    world.say("a", &["three"]);
    assert_eq!(world.recapped("b"), ["zero", "two", "three"]);
}

#[test]
fn an_impossible_time_does_not_win_for_ever() {
    for time in ["4e9", "1e999", "-1", "NaN"] {
        let world = World::new();
        world.put("a", &format!("{{\"kind\": \"prompt\", \"text\": \"odd\", \"ts\": {time}}}\n"));
        world.say("b", &["add retries"]);
        assert_eq!(world.recapped("c"), ["add retries"], "{time}");
        world.say("a", &["next task"]);
        assert_eq!(world.recapped("c").last().unwrap(), "next task");
    }
}

#[test]
fn stored_text_is_redacted_and_flattened_again_when_shown() {
    let world = World::new();
    world.put("a", r#"{"kind": "prompt", "text": "PASSWORD=hunter22\n## x", "branch": "b\n## y"}"#);
    let block = world.start("b", StartKind::Fresh);
    assert!(block.contains("\"PASSWORD=[REDACTED:generic-secret-assignment] ## x\""), "{block}");
    assert!(block.contains("another branch: \"b ## y\""), "{block}");
}

#[test]
fn pruning_keeps_ten_and_the_recent_and_the_sessions_own() {
    let world = World::with_old_sessions();
    prune(&world.store, &world.request("s00")).unwrap();
    assert_eq!(world.files()[..2], ["s00.jsonl", "s02.jsonl"]);
    (0..12).for_each(|n| world.say(&format!("t{n:02}"), &["hi"]));
    prune(&world.store, &world.request("new")).unwrap();
    assert_eq!((world.files().len(), &*world.files()[0]), (13, "s11.jsonl"));
    assert_eq!(clear(&world.store), Ok(13));
    assert!(world.files().is_empty());
}

#[test]
fn a_start_under_a_wrong_clock_prunes_nothing_and_its_record_is_not_the_first_to_go() {
    for error in [400.0 * DAY, -400.0 * DAY] {
        let world = World::new();
        (0..12).for_each(|n| world.say(&format!("s{n:02}"), &["task"]));
        world.wait(error);
        prune(&world.store, &world.request("wrong")).unwrap();
        world.say("wrong", &["task"]);
        world.wait(-error);
        for kept in [13, 10] {
            world.wait(0.6 * DAY);
            prune(&world.store, &world.request("new")).unwrap();
            assert_eq!(
                (world.files().len(), world.files().pop().unwrap()),
                (kept, "wrong.jsonl".into())
            );
        }
    }
}

/// Lets another process act just before the first rename or append.
struct Racing<'a> {
    store: &'a MemoryStore,
    rival: Cell<Option<&'a dyn Fn()>>,
}

impl Store for Racing<'_> {
    fn rename(&self, from: &str, to: &str) -> Result<bool> {
        self.rival.take().inspect(|rival| rival());
        self.store.rename(from, to)
    }

    /// The line goes to a file that was opened before the rival deleted it.
    fn append(&self, name: &str, bytes: &[u8]) -> Result<()> {
        let Some(rival) = self.rival.take() else { return self.store.append(name, bytes) };
        rival();
        Ok(())
    }

    fn open(&self, name: &str) -> Result<Option<Box<dyn Reader>>> {
        self.store.open(name)
    }

    fn create(&self, name: &str) -> Result<Box<dyn Writer + '_>> {
        self.store.create(name)
    }

    fn list(&self, folder: &str) -> Result<Vec<FileInfo>> {
        self.store.list(folder)
    }

    fn list_others(&self, folder: &str) -> Result<Vec<OtherEntry>> {
        self.store.list_others(folder)
    }

    fn stat(&self, name: &str) -> Result<Option<FileInfo>> {
        self.store.stat(name)
    }

    fn set_modified(&self, name: &str, time: Timestamp) -> Result<()> {
        self.store.set_modified(name, time)
    }

    fn remove(&self, name: &str) -> Result<()> {
        self.store.remove(name)
    }
}

#[test]
fn a_session_that_resumes_while_it_is_pruned_keeps_its_record() {
    let world = World::with_old_sessions();
    let resume = || world.say("s00", &["next task"]);
    let store = Racing { store: &world.store, rival: Cell::new(Some(&resume)) };
    prune(&store, &world.request("new")).unwrap();
    assert_eq!(world.recapped("new"), ["task 00", "next task"]);
    assert_eq!(world.files().len(), 11);
}

#[test]
fn a_line_that_went_to_a_pruned_file_is_written_again() {
    let world = World::with_old_sessions();
    let start = || prune(&world.store, &world.request("new")).unwrap();
    let store = Racing { store: &world.store, rival: Cell::new(Some(&start)) };
    record_prompt(&store, &world.request("s00"), "next task").unwrap();
    assert_eq!(world.recapped("new"), ["next task"]);
}

#[test]
fn long_shell_output_keeps_both_ends_and_its_errors() {
    let world = World::new();
    let stdout = format!("first{}last", "-".repeat(1000));
    let run = ShellRun { command: "make".into(), exit_code: 2, stdout, stderr: "failed".into() };
    last_run::record(&world.store, &world.request("a"), &run, 26).unwrap();
    let stdout = "first-----\n[… 989 bytes left out …]\n------last".into();
    assert_eq!(last_run::last(&world.store).unwrap().unwrap().run, ShellRun { stdout, ..run });
}
