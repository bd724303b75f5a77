use std::io::{BufReader, Read};
use std::thread;

use super::*;
use crate::lock::Lock;

/// A user who answers yes, after something else has happened.
struct YesAfter<F>(F);

impl<F: Fn()> Read for YesAfter<F> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0();
        b"y\n".as_slice().read(buffer)
    }
}

/// One entry was deleted and "d" added. Also returns the version from before that.
fn home_that_lost_an_entry() -> (Home, String) {
    let home = Home::new();
    home.remember(&["a", "Tests run with pytest.", "c"]);
    let version = home.snapshot("whole");
    home.remember(&["a", "c", "d"]);
    (home, version)
}

#[test]
fn the_plan_lists_entries_and_nothing_is_written_without_a_yes() {
    let (home, version) = home_that_lost_an_entry();
    let plan = home.run(&["restore", &version, "memory", "--dry-run"]);
    assert_has(
        &plan,
        "replace  memories/MEMORY.md\n    + brings back: Tests run with pytest.\n    - removes: d\n",
    );
    home.assert_fails(&["restore", &version, "memory"], "pass --yes");
    assert!(home.execute(&["restore", &version, "memory"], &mut b"n\n".as_slice()).is_err());
    assert_eq!(home.read(MEMORY), "a\n§\nc\n§\nd");
    assert_eq!(home.subjects(), ["whole"]);
}

#[test]
fn the_unrecorded_present_is_recorded_first_and_comes_back_on_undo() {
    let (home, version) = home_that_lost_an_entry();
    let output = home.execute(&["restore", "HEAD", "memory"], &mut b"Y\r\n".as_slice()).unwrap();
    assert_eq!(home.read(MEMORY), "a\n§\nTests run with pytest.\n§\nc");
    assert_eq!(
        home.subjects(),
        [&format!("restore {MEMORY} to {}", &version[..10]), "before restore", "whole"]
    );
    home.undo(&output);
    assert_eq!(home.read(MEMORY), "a\n§\nc\n§\nd");
}

#[test]
fn a_change_while_the_plan_is_read_stops_the_restore() {
    let (home, version) = home_that_lost_an_entry();
    home.write("skills/a/SKILL.md", "a");
    for (target, written) in [("memory", MEMORY), ("skills/a", "skills/a/new.md")] {
        let mut user = BufReader::new(YesAfter(|| home.write(written, "stored meanwhile")));
        let error = home.execute(&["restore", &version, target], &mut user).unwrap_err();
        assert_has(&error.to_string(), &format!("{written} changed after the plan was made"));
        assert_eq!(home.read(written), "stored meanwhile");
    }
    assert_eq!(home.read("skills/a/SKILL.md"), "a");
}

#[test]
fn a_restore_waits_for_the_memory_tool_and_respects_what_it_wrote() {
    let (home, version) = home_that_lost_an_entry();
    let (planned, plan_is_made) = std::sync::mpsc::channel();
    thread::scope(|scope| {
        let lock = Lock::acquire(&home.path("memories/MEMORY.md.lock")).unwrap();
        let restore = scope.spawn(|| {
            home.execute(
                &["restore", &version, "memory"],
                &mut BufReader::new(YesAfter(|| planned.send(()).unwrap())),
            )
        });
        plan_is_made.recv().unwrap();
        let_the_clock_move_on();
        assert_eq!(home.subjects(), ["whole"]);
        home.remember(&["written under the lock"]);
        drop(lock);
        assert_has(&restore.join().unwrap().unwrap_err().to_string(), "changed after the plan");
    });
    assert_eq!(home.read(MEMORY), "written under the lock");
}

#[test]
fn a_skill_is_restored_without_touching_its_neighbours_or_unrecorded_files() {
    let home = Home::new();
    home.write("skills/a/SKILL.md", "good");
    let version = home.snapshot("good");
    for path in ["a/SKILL.md", "a/extra/x.md", "a/.env", "ab/SKILL.md"] {
        home.write(&format!("skills/{path}"), "later");
    }
    home.run(&["restore", &version, "skills/a", "--yes"]);
    assert_eq!(home.read("skills/a/SKILL.md"), "good");
    assert_eq!([home.read("skills/a/.env"), home.read("skills/ab/SKILL.md")], ["later", "later"]);
    assert!(!home.path("skills/a/extra").exists());
    home.assert_fails(
        &["restore", &version, "skills/typo", "--yes"],
        "exists neither now nor in version",
    );
    home.assert_fails(&["restore", "skills/a", "--yes"], "name a version");
}

#[test]
fn what_no_version_could_bring_back_is_never_overwritten() {
    for (obstacle, why) in [
        ("skills/a/notes", "larger than max_file_kb"),
        ("skills/a/notes/.env", "does not record it"),
        ("skills/a/.git/HEAD", "a git repository"),
    ] {
        let home = Home::new();
        home.configure("max_file_kb: 1");
        home.write("skills/a/notes", "small");
        let version = home.snapshot("small");
        fs::remove_file(home.path("skills/a/notes")).unwrap();
        home.write(obstacle, [b'x'; 2000]);
        home.assert_fails(&["restore", &version, "skills/a", "--yes"], why);
        assert_eq!(home.read(obstacle).len(), 2000);
    }
}

#[cfg(unix)]
#[test]
fn nothing_is_written_through_a_link() {
    for link in ["skills", "skills/a", "skills/a/SKILL.md", "memories"] {
        let home = Home::new();
        home.write("skills/a/SKILL.md", "a");
        home.remember(&["a"]);
        let version = home.snapshot("before the link");
        fs::rename(home.path(link), home.path("moved")).unwrap();
        fs::create_dir(home.path("outside")).unwrap();
        std::os::unix::fs::symlink(home.path("outside"), home.path(link)).unwrap();
        home.assert_fails(&["restore", &version, "--yes"], &format!("{link} is in the way"));
        assert_eq!(fs::read_dir(home.path("outside")).unwrap().count(), 0);
    }
}

#[cfg(unix)]
#[test]
fn private_files_stay_private() {
    use std::os::unix::fs::PermissionsExt;
    let (home, _) = home_that_lost_an_entry();
    home.write("SOUL.md", "calm");
    let version = home.snapshot("calm");
    home.write("SOUL.md", "loud");
    fs::set_permissions(home.path("SOUL.md"), fs::Permissions::from_mode(0o640)).unwrap();
    fs::remove_dir_all(home.path("memories")).unwrap();
    home.run(&["restore", &version, "--yes"]);
    let modes = ["SOUL.md", MEMORY, REPOSITORY]
        .map(|path| fs::metadata(home.path(path)).unwrap().permissions().mode() & 0o777);
    assert_eq!(modes, [0o640, 0o600, 0o700]);
}

#[test]
fn one_entry_comes_back_in_its_place_and_later_ones_stay() {
    let (home, version) = home_that_lost_an_entry();
    for words in [&[][..], &["memory"], &[&version], &[&version, "memory"]] {
        let output = home.run(&[&["restore", "--entry", "PYTEST", "--yes"], words].concat());
        assert_eq!(home.read(MEMORY), "a\n§\nTests run with pytest.\n§\nc\n§\nd");
        home.undo(&output);
        assert_eq!(home.read(MEMORY), "a\n§\nc\n§\nd");
    }
    assert!(!home.git(&["log"]).to_lowercase().contains("pytest"));
}

#[test]
fn an_entry_has_to_be_deleted_and_unambiguous() {
    let home = Home::new();
    home.write(USER, "Likes tea\n§\nLikes tea cold\n§\nLives in Oslo");
    home.snapshot("whole");
    home.write(USER, "Lives in Oslo");
    home.assert_fails(&["restore", "--entry", "tea"], "2 deleted entries hold \"tea\"");
    home.assert_fails(&["restore", "--entry", "Oslo"], "no deleted entry");
    home.assert_fails(&["restore", "soul", "--entry", "tea"], "has no entries");
    home.assert_fails(&["restore", "--entry", " "], "the text is empty");
    home.write("config.yaml", "memory: {user_char_limit: 20}");
    assert_has(
        &home.run(&["restore", "--entry", "Likes tea", "--yes"]),
        "over Hermes's limit of 20",
    );
    assert_eq!(home.read(USER), "Likes tea\n§\nLives in Oslo");
}
