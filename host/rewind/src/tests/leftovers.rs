//! What a kill leaves in the repository, planted there. The Python tests do the killing.

use std::time::{Duration, SystemTime};

use super::*;

const HASH: &str = "0123456789abcdef0123456789abcdef01234567";
const NOW: Duration = Duration::ZERO;
const AN_HOUR_AGO: Duration = Duration::from_secs(3600);

const TEMPORARY_FILES: &[&str] = &[
    "objects/pack/tmp_pack_a1B2c3",
    "objects/pack/tmp_idx_a1B2c3",
    "objects/pack/tmp_rev_a1B2c3",
    "objects/pack/tmp_bitmap_a1B2c3",
    "objects/ab/tmp_obj_a1B2c3",
    "objects/info/packs_a1B2c3",
    "info/refs_a1B2c3",
    "logs/HEAD.lock",
    "packed-refs.lock",
    "gc.pid",
];

fn home_with_a_version() -> Home {
    let home = Home::new();
    record(&home, "one");
    home
}

fn record(home: &Home, text: &str) {
    home.remember(&[text]);
    home.snapshot(text);
}

fn plant(home: &Home, name: &str, text: &str, age: Duration) -> PathBuf {
    let path = format!("{REPOSITORY}/{name}");
    home.write(&path, text);
    set_age(&home.path(&path), age);
    home.path(&path)
}

fn set_age(path: &Path, age: Duration) {
    let file = fs::File::options().write(true).open(path).unwrap();
    file.set_modified(SystemTime::now() - age).unwrap();
}

/// So many packs without an index that the next version compacts the history.
fn plant_packs(home: &Home, age: Duration) -> Vec<PathBuf> {
    (0..50).map(|n| plant(home, &format!("objects/pack/pack-{n:040}.pack"), "", age)).collect()
}

fn packs(home: &Home) -> Vec<String> {
    let files = home.files_under(&format!("{REPOSITORY}/objects/pack")).into_keys();
    files.filter(|path| path.ends_with(".pack")).collect()
}

#[track_caller]
fn assert_gone(paths: &[PathBuf]) {
    assert_eq!(paths.iter().find(|path| path.exists()), None);
}

#[test]
fn keep_files_crash_reports_and_brief_locks_go_however_new() {
    let home = home_with_a_version();
    let keep = format!("objects/pack/pack-{HASH}.keep");
    let planted =
        [&keep, "fast_import_crash_123", "refs/heads/main.lock", "HEAD.lock", "gc.pid.lock"]
            .map(|name| plant(&home, name, "", NOW));
    record(&home, "two");
    assert_gone(&planted);
    assert_eq!(home.subjects(), ["two", "one"]);
}

#[test]
fn temporary_files_go_once_nobody_can_be_using_them() {
    let home = home_with_a_version();
    let planted: Vec<_> = TEMPORARY_FILES.iter().map(|name| plant(&home, name, "", NOW)).collect();
    record(&home, "two");
    // Each must still be there to be aged.
    planted.iter().for_each(|path| set_age(path, AN_HOUR_AGO));
    home.start_turn();
    assert!(planted.iter().all(|path| path.exists()), "an unchanged state does no upkeep");

    record(&home, "three");
    assert_gone(&planted);
    assert_eq!(home.subjects(), ["three", "two", "one"]);
}

#[test]
fn no_leftover_stops_compaction() {
    for (name, text) in [("gc.pid", "1 another-host"), ("gc.pid.lock", ""), ("*.keep", "")] {
        let home = home_with_a_version();
        let pack = Path::new(&packs(&home)[0]).with_extension("");
        let pack = format!("objects/pack/{}", pack.file_name().unwrap().display());
        plant(&home, &name.replace('*', &pack), text, AN_HOUR_AGO);
        plant_packs(&home, AN_HOUR_AGO);
        record(&home, "two");
        assert_eq!(packs(&home).len(), 1, "{name}");
        assert_eq!(home.subjects(), ["two", "one"]);
    }
}

#[test]
fn compaction_removes_the_parts_of_old_incomplete_packs() {
    let home = home_with_a_version();
    let mut old = plant_packs(&home, AN_HOUR_AGO);
    for part in ["pack-*.rev", "pack-*.bitmap", "pack-*.mtimes", ".tmp-123-pack-*.pack"] {
        old.push(plant(
            &home,
            &format!("objects/pack/{}", part.replace('*', HASH)),
            "",
            AN_HOUR_AGO,
        ));
    }
    let awaiting_its_index = plant(&home, &format!("objects/pack/pack-{:040}.pack", 99), "", NOW);
    record(&home, "two");
    assert_gone(&old);
    assert!(awaiting_its_index.exists());
    home.git(&["fsck", "--strict"]);
}

#[test]
fn a_pack_that_lost_its_index_stays_while_a_version_needs_it() {
    let home = home_with_a_version();
    let needed = home.path(&packs(&home)[0]);
    home.write("commit", home.git(&["cat-file", "commit", "HEAD"]));
    record(&home, "two");
    let bytes = fs::read(&needed).unwrap();
    for part in ["pack", "idx"] {
        fs::remove_file(needed.with_extension(part)).unwrap();
    }
    fs::write(&needed, bytes).unwrap();
    set_age(&needed, AN_HOUR_AGO);
    // With only its files missing, recording goes on, and compaction is tried.
    home.git(&["hash-object", "-w", "-t", "commit", "commit"]);
    plant_packs(&home, AN_HOUR_AGO);
    record(&home, "three");

    home.git(&["index-pack", needed.to_str().unwrap()]);
    assert_eq!(home.subjects(), ["three", "two", "one"]);
}

#[test]
fn a_first_snapshot_killed_after_any_step_is_made_again() {
    let steps = [
        (".tmpA1b2C3.tmp", "[co"),
        ("config", "[core]\n\tbare = true\n"),
        ("HEAD", "ref: refs/heads/main\n"),
        ("objects/pack/tmp_pack_a1B2c3", "PACK"),
        ("refs/heads/main.lock", HASH),
    ];
    for done in 1..=steps.len() {
        let home = Home::new();
        for (name, text) in &steps[..done] {
            plant(&home, name, text, AN_HOUR_AGO);
        }
        assert!(home.subjects().is_empty());
        record(&home, "one");
        assert_eq!(home.subjects(), ["one"]);
        assert_gone(
            &[steps[0].0, steps[3].0, steps[4].0].map(|name| home.path(REPOSITORY).join(name)),
        );
    }
}

#[test]
fn our_own_half_written_files_are_replaced() {
    let home = home_with_a_version();
    let planted =
        ["neuralmind-v1/.tmpA1b2C3.tmp", "neuralmind-v1/staging/0", "neuralmind-v1/staging/7"]
            .map(|name| plant(&home, name, "half", NOW));
    home.remember(&["two"]);
    home.run(&["restore", "HEAD", "--yes"]);
    assert_eq!(home.read(MEMORY), "one");
    assert_gone(&planted);
}
