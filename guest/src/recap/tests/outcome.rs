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
    for go_ahead in ["yes", "thanks, push it"] {
        world.say("a", &[go_ahead]);
        world.answer("a", &format!("Pushed after {go_ahead}"));
        assert_eq!(world.latest().last_words.unwrap(), format!("Pushed after {go_ahead}"));
    }
    world.say("a", &["now the invoices"]);
    assert_eq!(world.latest().last_words, None);
}

#[test]
fn a_commit_is_the_sessions_if_its_command_shows_it() {
    for (command, stdout, message, is_made) in [
        ("git commit -qm Retry", "", "commit: Retry", true),
        ("git ci --amend", "[main abcdef0] Retry", "commit (amend): Retry", true),
        ("git cherry-pick x", "", "cherry-pick: Retry", true),
        ("cd lib; git commit", "[main abcdef0] Retry", "", true),
        ("pre-commit run", "", "commit: Retry", false),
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
fn an_amended_or_reset_commit_is_no_longer_listed() {
    for (last, expected) in [
        ("c d commit: Same", "dcba"),
        ("c d commit (amend): Reworded", "dba"),
        ("c b reset: moving to HEAD~1", "ba"),
        ("c 0 reset: moving to origin/main", ""),
        ("c c reset: moving to HEAD", "cba"),
    ] {
        let world = World::new();
        world.say("a", &["add retries"]);
        let request = world.request("a");
        let line = |text: &str| {
            let (old, new) = (text[..1].repeat(40), text[2..3].repeat(40));
            format!("{old} {new} A <a@b> {} +0000\t{}\n", request.now as u64, &text[4..])
        };
        let moves = ["0 a commit: Same", "a b commit: Same", "b c commit: Same", last];
        let reflog = moves.map(line).concat();
        let [command, stdout, stderr] = ["git commit", "", ""].map(String::from);
        let run = ShellRun { command, exit_code: 0, stdout, stderr };
        let effects = ShellEffects { seconds: Some(1.0), reflog, named_files: Vec::new() };
        Asker::new(&world.store, &request).record_effects(&run, &effects).unwrap();
        let ids: String = world.latest().commits.iter().map(|it| &it.id[..1]).collect();
        assert_eq!(ids, expected, "{last}");
    }
}

#[test]
fn a_sender_is_not_told_what_the_agent_told_the_desk() {
    let world = World::new();
    world.say("desk", &["what did the others ask?"]);
    world.answer("desk", "Ann asked about her landlord.");
    for days in [0, 2] {
        world.age(days);
        assert!(world.start("new", StartKind::Fresh).contains("landlord"));
        let senders = world.start("new@2", StartKind::Fresh);
        assert!(senders.contains("the others") && !senders.contains("landlord"), "{senders}");
    }
}

#[test]
fn a_search_finds_commit_ids_and_earlier_answers_and_says_when_it_has_no_words() {
    let world = World::new();
    world.say("a", &["rework the sessions"]);
    world.answer("a", "I would use a backoff.");
    world.say("a", &["write it then"]);
    world.run("a", "git commit", "", Some((OLD, "commit: Retry")));
    world.answer("a", "Written.");
    world.say("b", &["round the invoice"]);
    for query in ["backoff", "abcdef0", NEW, "what did we do about sessions last week"] {
        assert_eq!(world.found("new", query), ["a"], "{query}");
    }
    let found = Asker::new(&world.store, &world.request("new")).sessions("what did we do", 9);
    assert!(found.is_ok_and(|found| !found.searched && found.total == 2));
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
    for (command, path) in [("git reset --hard", "reset.py"), ("codemod; git reset", "unstaged.py")]
    {
        world.changed(path, world.run("a", command, "", Some((NEW, "reset: moving"))) - 6.0);
    }
    assert_eq!(world.latest().files, ["unstaged.py", "after-pull.py", "during.py"]);
}

#[test]
fn a_file_that_is_found_while_its_command_still_runs_is_not_lost() {
    let world = World::new();
    world.say("a", &["rename it everywhere"]);
    let now = world.request("a").now;
    world.changed("before.py", now + 5.0);
    world.changed("during.py", now + 28.0);
    world.run("a", "codemod && pytest", "", None);
    assert_eq!(world.latest().files, ["during.py"]);
}

#[test]
fn an_edit_in_the_second_in_which_git_made_the_worktree_is_the_sessions() {
    for (command, expected) in [("codemod", &["edited.py"][..]), ("git switch x", &[])] {
        let world = World::new();
        world.say("a", &["rename it everywhere"]);
        let mut request = world.request("a");
        let heard = world.latest().last_active;
        request.now = heard + 0.5;
        let reflog = format!("{NEW} {NEW} A <a@b> {} +0000\treset: moving\n", heard as u64);
        let [command, stdout, stderr] = [command, "", ""].map(String::from);
        let run = ShellRun { command, exit_code: 0, stdout, stderr };
        let effects = ShellEffects { seconds: Some(0.1), reflog, named_files: Vec::new() };
        Asker::new(&world.store, &request).record_effects(&run, &effects).unwrap();
        world.changed("checked-out.py", heard - 0.1);
        world.changed("edited.py", heard + 0.3);
        assert_eq!(world.latest().files, expected);
    }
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
