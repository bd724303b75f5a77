use fastrand::Rng;

use super::*;

const ROUNDS: usize = 300;
/// These serve a whole turn for each input, which takes milliseconds without optimisation.
const SLOW: [&str; 6] = ["index", "journal", "long", "prompt", "source", "table"];
const SLOW_ROUNDS: usize = 100;

/// Changes a byte, drops a span, or adds a span of another seed.
fn mutate(random: &mut Rng, input: &mut Vec<u8>, seeds: &[Vec<u8>]) {
    let span = |random: &mut Rng, bytes: &[u8]| {
        let start = random.usize(..=bytes.len());
        start..bytes.len().min(start + random.usize(1..24))
    };
    let (place, other) = (span(random, input), random.choice(seeds).unwrap());
    match random.u8(..3) {
        0 => input[place].iter_mut().take(1).for_each(|byte| *byte = random.u8(..)),
        1 => drop(input.drain(place)),
        _ => drop(input.splice(place.start..place.start, other[span(random, other)].to_vec())),
    }
}

fn drive(target: &Target) {
    let (seeds, mut random) = ((target.seeds)(), Rng::with_seed(13));
    for round in 0..if SLOW.contains(&target.name) { SLOW_ROUNDS } else { ROUNDS } {
        let mut input = random.choice(&seeds).unwrap().clone();
        (0..round % 4).for_each(|_| mutate(&mut random, &mut input, &seeds));
        let outcome = std::panic::catch_unwind(|| (target.check)(&input));
        assert!(outcome.is_ok(), "{} failed on b\"{}\"", target.name, input.escape_ascii());
    }
}

#[test]
fn every_target_holds_for_its_seeds_and_their_mutations() {
    std::thread::scope(|scope| {
        for target in TARGETS {
            scope.spawn(|| drive(target));
        }
    });
}

/// `fuzz/run` would only go without the words of one that has moved.
#[test]
fn every_module_of_a_target_exists() {
    let source = std::path::Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/src"));
    for module in TARGETS.iter().flat_map(|target| target.modules.split_whitespace()) {
        assert!(source.join(module).exists(), "{module}");
    }
}

#[test]
fn the_project_has_something_of_each_kind_to_say() {
    let (findings, reply) = project::ask(&project::store(), project::QUESTION, &[]).unwrap();
    assert!(!findings.excerpts.is_empty(), "{}", findings.text);
    for part in ["use bun not npm", project::TRANSPORT, "backs off"] {
        assert!(reply.text.contains(part), "{part} is not in {}", reply.text);
    }
}

#[test]
fn mended_damage_gets_past_the_checksums() {
    use crate::error::Error;
    use damage::{Parts, Subject, shown};

    let subject = Subject::new(
        |name| name == "index/manifest",
        Parts::of_blocks,
        &[|store| shown(crate::index::files(store))],
    );
    // The fourth byte of the block before the footer starts the first path.
    let mended = subject.damage(&[0, 0, 1, 1, 3, 0, 0, 1]).unwrap();
    assert!(mended.answer.unwrap().contains("BHANGES.rst"));
    let raw = subject.damage(&[0, 0, 0, 0, 3, 0, 0xf0, 0]).unwrap();
    assert_eq!(raw.answer, Err(Error::Damaged("index/manifest".into())));
}
