//! Histories that someone else wrote, replaced or left half-way.

use super::*;

/// Writes a history the way the memory-rewind plugin does, with git's index and loose objects.
fn commit_with_git(home: &Home, paths: &[&str], message: &str) {
    if !home.path(REPOSITORY).exists() {
        fs::create_dir_all(home.path(REPOSITORY)).unwrap();
        home.git(&["init", "--bare", "--initial-branch=main"]);
    }
    home.git(&[&["--work-tree=.", "add", "--"], paths].concat());
    home.git(&["--work-tree=.", "commit", "-m", message]);
}

/// What `hermes backup` keeps: files, and no empty directory.
fn back_up(home: &Home) -> Files {
    home.files_under("plugin-data").into_iter().chain(home.knowledge()).collect()
}

/// What `hermes import` does: it overwrites, and deletes nothing.
fn import(home: &Home, backup: &Files) {
    for (path, (bytes, _)) in backup {
        let _ = fs::remove_file(home.path(path));
        home.write(path, bytes);
    }
}

#[test]
fn the_memory_rewind_plugins_history_opens_and_continues() {
    let home = Home::new();
    home.remember(&["one"]);
    commit_with_git(&home, &[MEMORY], "Some other tool's subject\n\nIts body.");
    home.remember(&["two"]);
    commit_with_git(
        &home,
        &[MEMORY],
        "after memory\n\ncall: memory: add (memory)\nsession: s1 (cli)\nsession: s2, s3",
    );
    home.git(&["gc", "--quiet"]);
    home.start_turn();
    home.remember(&["three"]);
    home.start_turn();
    home.remember(&["four"]);
    commit_with_git(&home, &[MEMORY], "the plugin again");
    home.remember(&["three"]);
    home.start_turn();

    assert_eq!(
        home.subjects(),
        [
            "turn start",
            "the plugin again",
            "turn start",
            "after memory",
            "Some other tool's subject"
        ]
    );
    let log = home.run(&["log"]);
    assert_has(
        &log,
        "via   memory: add (memory)\n    from  cli, session s1\n    from  session s2\n    from  session s3\n",
    );
    assert!(!log.contains("Its body"));
    home.run(&["restore", "HEAD~4", "memory", "--yes"]);
    assert_eq!(home.read(MEMORY), "one");
    home.git(&["fsck", "--strict"]);
}

#[test]
fn files_that_an_old_version_should_not_hold_are_never_restored() {
    let home = Home::new();
    let strays =
        ["skills/.locks/a.lock", "skills/.hub/quarantine/x", "skills/a/.env", "config.json"];
    for path in strays.iter().chain(&["skills/a/SKILL.md"]) {
        home.write(path, "old");
    }
    commit_with_git(&home, &["skills", "config.json"], "first release");
    home.start_turn();
    assert_has(&home.run(&["log"]), "D  skills/.locks/a.lock");
    assert_eq!(home.read("skills/.locks/a.lock"), "old");

    fs::remove_dir_all(home.path("skills")).unwrap();
    fs::remove_file(home.path("config.json")).unwrap();
    assert_has(&home.run(&["restore", "HEAD~1", "--yes"]), "skip     skills/.locks/a.lock");
    assert_eq!(home.read("skills/a/SKILL.md"), "old");
    assert!(strays.iter().all(|path| !home.path(path).exists()));
}

#[test]
fn importing_a_backup_loses_no_later_version_and_can_be_undone() {
    let home = Home::new();
    home.remember(&["old"]);
    home.snapshot("in the backup");
    let backup = back_up(&home);
    home.remember(&["old", "new"]);
    home.snapshot("after the backup");

    import(&home, &backup);
    home.start_turn();
    home.git(&["gc", "--quiet", "--prune=now"]);
    assert_eq!(home.subjects(), ["turn start", "after the backup", "in the backup"]);
    home.run(&["restore", "HEAD~1", "--yes"]);
    assert_eq!(home.read(MEMORY), "old\n§\nnew");
}

#[test]
fn importing_another_machines_backup_keeps_both_histories() {
    let (home, other) = (Home::new(), Home::new());
    home.remember(&["mine"]);
    home.snapshot("here");
    other.remember(&["theirs"]);
    other.snapshot("there");

    import(&home, &back_up(&other));
    home.start_turn();
    let mut subjects = home.subjects();
    subjects.sort();
    assert_eq!(subjects, ["here", "there", "turn start"]);
    assert_has(&home.run(&["log", "memory"]), "there");
    home.run(&["restore", "HEAD~1", "--yes"]);
    assert_eq!(home.read(MEMORY), "mine");
}

#[test]
fn a_packed_history_opens_after_an_import_into_a_new_home() {
    let (old, new) = (Home::new(), Home::new());
    old.remember(&["one"]);
    old.snapshot("one");
    old.git(&["gc", "--quiet"]);
    import(&new, &back_up(&old));
    assert_eq!(new.subjects(), ["one"]);
}

#[test]
fn what_a_crash_leaves_behind_does_not_stop_the_history() {
    for (leftover, bytes) in [("refs/heads/main", ""), ("neuralmind-v1/cache", "junk")] {
        let home = Home::new();
        home.remember(&["one"]);
        home.snapshot("one");
        home.write(&format!("{REPOSITORY}/{leftover}"), bytes);
        home.remember(&["two"]);
        home.snapshot("two");
        assert_eq!(home.subjects(), ["two", "one"]);
    }
}

/// The marker's place is a stored format: a later release has to find it there.
#[test]
fn the_newest_version_is_marked_in_a_versioned_directory() {
    let home = Home::new();
    home.remember(&["one"]);
    let id = home.snapshot("one");
    assert_eq!(home.read(&format!("{REPOSITORY}/neuralmind-v1/heads/{id}")), "");
}
