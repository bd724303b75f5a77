//! Serves an event once when our hooks are registered twice, as by the plugin and in settings.
//!
//! The agent then starts a process for each registration, with the same bytes on stdin. Each
//! notes the event and its own registration, and steps back if another has noted it more often.

use std::env;
use std::io::{self, Read, Seek, SeekFrom, Write};

use neuralmind_runtime::{Project, clock, platform, settings};
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// A ring of notes. It is rewritten in place, since truncating a file makes ext4 flush it.
const NOTES: &str = "hook-events.v1.lock";
/// Enough for every hook of a burst of parallel tool calls.
const CAPACITY: usize = 128;
/// Twins start together; a note older than a hook's time-out is of an earlier event.
const WINDOW_MS: u64 = 10_000;

/// The event's hash, the registration's hash and the time in milliseconds.
type Note = [u64; 3];
const NOTE_BYTES: usize = size_of::<Note>();

/// Whether another registration has this event. If that cannot be told, twice beats never.
pub fn is_served_by_another(project: &Project, agent: &str, action: &str, digest: u64) -> bool {
    if settings::get(settings::NO_LEARN) {
        return false;
    }
    let event = xxh3_64_with_seed([agent, action].concat().as_bytes(), digest);
    note(project, [event, registration(), (clock::now() * 1e3) as u64]).unwrap_or(false)
}

/// Agents run a command that two files have only once, so twins differ in one of these.
fn registration() -> u64 {
    let parts = env::args_os().chain(env::var_os("CLAUDE_PLUGIN_ROOT"));
    parts.fold(0, |seed, part| xxh3_64_with_seed(part.as_encoded_bytes(), seed))
}

/// Adds a note, and tells whether it is a twin's.
fn note(project: &Project, new: Note) -> io::Result<bool> {
    let path = project.state_dir().join(NOTES);
    let mut file = platform::no_follow().read(true).write(true).create(true).open(path)?;
    file.lock()?;
    let mut bytes = [0; CAPACITY * NOTE_BYTES];
    // What a short read leaves as zeros counts as unused.
    let _filled = file.read(&mut bytes)?;
    let numbers: Vec<_> = bytes.as_chunks().0.iter().copied().map(u64::from_le_bytes).collect();
    let notes: &[Note] = numbers.as_chunks().0;

    let [event, ours, now] = new;
    let age = |slot: &usize| notes[*slot][2].abs_diff(now);
    let stalest = (0..CAPACITY).rev().max_by_key(age).unwrap_or_default();
    file.seek(SeekFrom::Start((stalest * NOTE_BYTES) as u64))?;
    file.write_all(new.map(u64::to_le_bytes).as_flattened())?;

    let same = (0..CAPACITY).filter(|slot| notes[*slot][0] == event && age(slot) < WINDOW_MS);
    let seen_by: Vec<_> = same.map(|slot| notes[slot][1]).collect();
    let count = |registration| seen_by.iter().filter(|other| **other == registration).count();
    Ok(seen_by.iter().any(|other| count(*other) > count(ours)))
}

#[cfg(test)]
mod tests {
    use super::*;

    const NOW: u64 = 1_800_000_000_000;

    /// Which of `notes` are served.
    fn served(notes: impl IntoIterator<Item = Note>) -> Vec<bool> {
        let root = tempfile::tempdir().unwrap();
        let (project, _) = Project::claim(root.path(), false).unwrap();
        notes.into_iter().map(|new| !note(&project, new).unwrap()).collect()
    }

    #[test]
    fn each_sending_is_served_once_in_any_order() {
        let by = |registrations: &[u64]| served(registrations.iter().map(|by| [7, *by, NOW]));
        assert_eq!(by(&[1, 1, 1]), [true, true, true]);
        assert_eq!(by(&[1, 2, 3]), [true, false, false]);
        assert_eq!(by(&[1, 2, 2, 1]), [true, false, true, false]);
        assert_eq!(by(&[1, 1, 2, 2]), [true, true, false, false]);
    }

    #[test]
    fn other_and_earlier_events_are_no_twins() {
        assert_eq!(served([[7, 1, NOW], [8, 2, NOW], [7, 2, NOW + WINDOW_MS]]), [true; 3]);
    }

    #[test]
    fn a_full_ring_gives_up_its_oldest_note() {
        let firsts = (0..300).map(|event| [event, 1, NOW + event]);
        let twins = (250..300).map(|event| [event, 2, NOW + 300]);
        assert_eq!(served(firsts.chain(twins))[300..], [false; 50]);
    }
}
