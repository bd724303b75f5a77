//! Any earlier version of a random tree comes back exactly, and the restore can be undone.

use fastrand::Rng;

use super::*;
use crate::tree::{is_within, parents};

const SEEDS: u64 = 6;
const VERSIONS: usize = 5;

/// Few names, so that files and directories keep taking each other's place.
const NAMES: &[&str] = if cfg!(unix) {
    &["a", "b", "-rf", "na me", "é 日本", "q\"\\\n*", ":(glob)", ".gitattributes", ".gitignore"]
} else {
    &["a", "b", "-rf", "na me", "é 日本", ".gitattributes", ".gitignore"]
};

fn random_path(rng: &mut Rng) -> String {
    match rng.usize(..8) {
        root @ 0..3 => [MEMORY, USER, "SOUL.md"][root].to_owned(),
        _ => (0..rng.usize(1..4))
            .fold("skills".to_owned(), |path, _| format!("{path}/{}", rng.choice(NAMES).unwrap())),
    }
}

fn random_bytes(rng: &mut Rng) -> Vec<u8> {
    match rng.usize(..4) {
        0 => Vec::new(),
        1 => b"* text eol=lf ident\r\n$Id$\r\n*\n\xc2\xa7\ndone\n".to_vec(),
        _ => (0..rng.usize(..300)).map(|_| rng.u8(..)).collect(),
    }
}

fn change_something(home: &Home, rng: &mut Rng) {
    for _ in 0..rng.usize(3..12) {
        let path = random_path(rng);
        for obstacle in parents(&path).chain([path.as_str()]) {
            let _ = fs::remove_file(home.path(obstacle));
        }
        let _ = fs::remove_dir_all(home.path(&path));
        if rng.usize(..5) > 0 {
            home.write(&path, random_bytes(rng));
            set_executable(&home.path(&path), rng.bool());
        }
    }
}

#[test]
fn any_version_is_restored_exactly_and_undone() {
    // Most of the time goes to waiting for the disk, so the seeds run side by side.
    std::thread::scope(|scope| {
        for seed in 0..SEEDS {
            scope.spawn(move || restore_and_undo_every_version(seed));
        }
    });
}

fn restore_and_undo_every_version(seed: u64) {
    let (home, mut rng) = (Home::new(), Rng::with_seed(seed));
    home.write("skills/first", "");
    let mut versions = Vec::new();
    for _ in 0..VERSIONS {
        change_something(&home, &mut rng);
        versions.push((home.snapshot("random"), home.knowledge()));
    }
    rng.shuffle(&mut versions);
    for (version, then) in &versions {
        change_something(&home, &mut rng);
        let now = home.knowledge();
        let output = home.run(&["restore", version, "--yes"]);
        assert_eq!(&home.knowledge(), then, "seed {seed}");
        home.undo(&output);
        assert_eq!(home.knowledge(), now, "seed {seed}");

        // One skill, or one root file, comes back alone.
        let file = rng.choice(then.keys()).unwrap();
        let target = parents(file).nth(1).unwrap_or(file);
        let outside = now.iter().filter(|(path, _)| !is_within(path, target));
        let inside = then.iter().filter(|(path, _)| is_within(path, target));
        let expected: Files =
            outside.chain(inside).map(|(path, file)| (path.clone(), file.clone())).collect();
        home.run(&["restore", version, target, "--yes"]);
        assert_eq!(home.knowledge(), expected, "seed {seed}");
    }
    home.git(&["fsck", "--connectivity-only"]);
}
