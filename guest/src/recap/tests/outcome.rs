//! How a session ended.

use super::*;
use crate::wit::sessions::ChangedFile;

const OLD: &str = "1111111111111111111111111111111111111111";
const NEW: &str = "abcdef0123456789abcdef0123456789abcdef01";

impl World {
    fn answer(&self, who: &str, text: &str) {
        Asker::new(&self.store, &self.request(who)).record_reply(text).unwrap();
    }

    /// A command of ten seconds, half-way through which git logged `moved`.
    fn run(
        &self,
        who: &str,
        command: &str,
        stdout: &str,
        moved: Option<(&str, &str)>,
    ) -> Timestamp {
        self.wait(30.0);
        let request = self.request(who);
        let time = request.now as u64 - 5;
        let line = |(old, message)| format!("{old} {NEW} A B <a@b> {time} +0100\t{message}\n");
        let earlier = format!("{OLD} {OLD} A <a@b> 5 +0000\tcommit: Long ago\n");
        let reflog = earlier + &moved.map(line).unwrap_or_default();
        let (command, stdout) = (command.into(), stdout.into());
        let run = ShellRun { command, exit_code: 0, stdout, stderr: String::new() };
        let effects = ShellEffects { seconds: Some(10.0), reflog, named_files: Vec::new() };
        Asker::new(&self.store, &request).record_effects(&run, &effects).unwrap();
        request.now
    }

    fn changed(&self, path: &str, modified: Timestamp) {
        attribute(&self.store, &[ChangedFile { path: path.into(), modified, digest: 0 }]).unwrap();
    }

    fn latest(&self) -> crate::wit::sessions::Digest {
        Asker::new(&self.store, &self.request("new")).sessions("", 1).unwrap().sessions.remove(0)
    }
}

#[test]
fn the_last_words_are_those_about_the_work() {
    let world = World::new();
    world.say("a", &["add retries"]);
    let filler = "And so on. ".repeat(100);
    let answer = format!("Added, with PASSWORD=hunter22\n```\ncode\n```\n{filler}\nShall I push?");
    world.answer("a", &answer);
    world.say("a", &["thanks"]);
    world.answer("a", "You are welcome.");
    let words = world.latest().last_words.unwrap();
    assert!(words.starts_with("Added, with PASSWORD=[REDACTED:generic-secret-assignment] And so"));
    assert!(words.ends_with("Shall I push?") && words.chars().count() <= 400, "{words}");
    assert!(world.start("b", StartKind::Fresh).ends_with("Shall I push?\""));
    world.say("a", &["now the invoices"]);
    assert_eq!(world.latest().last_words, None);
}

#[test]
fn a_commit_is_the_sessions_if_its_command_shows_it() {
    for (command, stdout, message, is_made) in [
        ("git commit -qm Retry", "", "commit: Retry", true),
        ("git ci --amend", "[main abcdef0] Retry", "commit (amend): Retry", true),
        ("git cherry-pick x", "", "cherry-pick: Retry", true),
        ("pytest", "", "commit: Retry", false),
        ("git log --oneline", "abcdef0 Retry", "commit: Retry", false),
        ("git pull && echo commit", "", "pull: Fast-forward", false),
    ] {
        let world = World::new();
        world.say("a", &["add retries"]);
        world.run("a", command, stdout, Some((OLD, message)));
        let block = world.start("b", StartKind::Fresh);
        let commits = block.split_once("Commits made ").map(|it| it.1);
        let expected = "(1, most recent first):\n- abcdef0 \"Retry\"";
        assert_eq!(commits, is_made.then_some(expected), "{command}");
    }
}

#[test]
fn a_changed_file_is_the_work_of_the_command_that_was_running() {
    let world = World::new();
    world.say("a", &["rename it everywhere"]);
    let end = world.run("a", "git switch -c x; codemod", "", Some((NEW, "checkout: moving")));
    world.changed("during.py", end - 6.0);
    world.changed("before.py", end - 20.0);
    world.changed("after.py", end + 1.0);
    let end = world.run("a", "git pull; codemod", "", Some((OLD, "pull: Fast-forward")));
    world.changed("pulled.py", end - 6.0);
    world.changed("after-pull.py", end - 1.0);
    assert_eq!(world.latest().files, ["after-pull.py", "during.py"]);
}

#[test]
fn a_formatter_does_not_hide_the_edits() {
    let world = World::new();
    world.edit("a", "real.py");
    let end = world.run("a", "format", "", None);
    (0..30).for_each(|n| world.changed(&format!("{n}.py"), end));
    let latest = world.latest();
    assert_eq!((&*latest.files[0], latest.file_count), ("real.py", 31));
}

#[test]
fn one_switch_hides_all_of_it() {
    let world = World::new();
    world.say("a", &["add retries"]);
    world.changed("shell.py", world.run("a", "git commit", "", Some((OLD, "commit: Retry"))));
    world.answer("a", "All done.");
    let request = world.request("b");
    for outcome in [true, false] {
        let choices = Choices { outcome, ..Choices::default() };
        let asker = Asker { store: &world.store, request: &request, choices };
        let text = asker.preview().unwrap().unwrap().text;
        assert_eq!(["shell.py", "Retry", "All done."].map(|it| text.contains(it)), [outcome; 3]);
    }
}
