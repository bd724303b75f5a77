//! Why a prompt is given no file.

use super::evidence::Evidence;
use super::measure::Measured;
use super::need::Basis;
use super::notes::{self, note};
use crate::wit::recall::{Ranking, Signal};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Silence {
    NothingToGoOn,
    NoMatch,
    AlreadyOpen,
    Unlikely,
    Changed,
    NoRoom,
    Off,
    NoIndex,
    Fault,
    Scheduled,
    Untyped,
    Dictated,
}

/// Each one's code, which is stored, and its words.
#[rustfmt::skip]
const TABLE: [(Silence, &str, &str); 12] = [
    (Silence::NothingToGoOn, "nothing_to_go_on", "the prompt has nothing to go on"),
    (Silence::NoMatch, "no_match", "no file has the prompt's words"),
    (Silence::AlreadyOpen, "already_open", "the best matches were open already, and no other was likely"),
    (Silence::Unlikely, "unlikely", "no file was likely enough to be needed"),
    (Silence::Changed, "changed", "the likely files had changed too much since they were indexed"),
    (Silence::NoRoom, "no_room", "NEURALMIND_MAX_CHARS left no room"),
    (Silence::Off, "off", "NEURALMIND_SYNAPSE_INJECT turns recall off"),
    (Silence::NoIndex, "no_index", "there was no index yet"),
    (Silence::Fault, "fault", "recall failed; `neuralmind doctor` has the cause"),
    (Silence::Scheduled, "scheduled", "it was a scheduled prompt"),
    (Silence::Untyped, "untyped", "no words of yours began it, but a notice, a timer or another agent"),
    (Silence::Dictated, "dictated", "the prompt was a lesson to remember"),
];

impl Silence {
    pub fn code(self) -> &'static str {
        TABLE[self as usize].1
    }

    pub fn words(self) -> &'static str {
        TABLE[self as usize].2
    }

    pub fn from_code(code: &str) -> Option<Self> {
        TABLE.iter().find(|row| row.1 == code).map(|row| row.0)
    }

    /// What the first step has said of a ranking with no matches.
    pub fn noted_in(ranking: &Ranking) -> Option<Self> {
        notes::each(&ranking.signals, notes::SILENCE).find_map(|(code, _)| Self::from_code(code))
    }

    pub(super) fn note(self) -> Signal {
        note(format!("{}{}", notes::SILENCE, self.code()), 1.0)
    }

    /// When nothing in the message speaks for any file.
    pub(super) fn of_words(evidence: &Evidence) -> Self {
        let mut terms = evidence.terms.iter().map(|it| &it.query).chain(&evidence.unknown);
        if terms.all(|term| term.is_work) { Self::NothingToGoOn } else { Self::NoMatch }
    }

    /// When none of `files` is to be named. The agent has those that are `known`.
    pub(super) fn of_files(
        basis: Basis,
        evidence: &Evidence,
        files: &[Measured],
        known: &[Measured],
    ) -> Self {
        let best = |files: &[Measured]| files.iter().map(Measured::words).fold(0.0, f32::max);
        match basis {
            Basis::Nothing if evidence.terms.iter().all(|term| term.query.is_work) => {
                Self::of_words(evidence)
            }
            _ if best(known) > best(files) => Self::AlreadyOpen,
            Basis::Nothing => Self::NoMatch,
            Basis::Words | Basis::Experience => Self::Unlikely,
        }
    }
}

#[test]
fn each_reason_has_its_own_row() {
    for (silence, code, _) in TABLE {
        assert_eq!((silence.code(), Silence::from_code(code)), (code, Some(silence)));
    }
}
