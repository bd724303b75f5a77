//! The files that hooks append to: the links' log, a session's trail and marks, turns, recaps
//! and digests, and the log of turns.

use std::sync::LazyLock;

use super::Target;
use super::project::{self, NOW, SESSION, STORED, TRANSPORT, UPLOADER};
use crate::recap::Beginning;
use crate::session::Session;
use crate::testing::request;
use crate::turn::Turn;
use crate::wit::synapses::Layer;
use crate::wit::turn::{Activity, StartKind};
use crate::{journal, links, log, path, recap};

pub const TARGET: Target = Target {
    name: "journal",
    modules: "journal.rs links/log.rs precedents.rs session.rs recap/record.rs recap/digest.rs \
              log/entry.rs",
    seeds: || (0..).zip(&*JOURNALS).map(|(nth, file)| [&[nth][..], &file.1].concat()).collect(),
    check,
};

static JOURNALS: LazyLock<Vec<&(String, Vec<u8>)>> = LazyLock::new(|| {
    let starts = ["digests/", "log/", "recaps/", "sessions/", "synapses/log"];
    STORED.iter().filter(|(name, _)| starts.iter().any(|it| name.starts_with(it))).collect()
});

/// The first byte chooses a file, and the rest is its content.
fn check(input: &[u8]) {
    let Some((&nth, content)) = input.split_first() else { return };
    check_records(&String::from_utf8_lossy(content));
    let store = project::store();
    project::put(&store, &JOURNALS[usize::from(nth) % JOURNALS.len()].0, content);

    // Whatever the file holds, every event is served, and what is appended next is read.
    assert_eq!(
        Turn::new(request("next", NOW)).start(&store, Beginning::As(StartKind::Fresh)).faults,
        []
    );
    assert_eq!(project::ask(&store, "now retry that upload too", &[]).unwrap().1.faults, []);
    for path in [TRANSPORT, UPLOADER] {
        assert_eq!(project::turn().observe(&store, &Activity::Edit(path.into())).faults, []);
    }
    let trail = Session::of(&store, &request(SESSION, NOW)).trail().unwrap();
    assert_eq!(trail[0].path, UPLOADER);
    assert!(trail.iter().all(|visit| path::is_valid(&visit.path)));
    let next = request("next", NOW);
    recap::Asker::new(&store, &next).preview().unwrap();
    recap::Asker::new(&store, &next).sessions("retry the upload", 5).unwrap();
    let report = log::report(&recap::Asker::new(&store, &next), None, usize::MAX).unwrap();
    let mut turns = report.sessions.iter().flat_map(|session| &session.turns);
    assert!(turns.any(|turn| turn.prompt.as_deref() == Some("now retry that upload too")));

    // No event counts twice, and none is lost.
    let counts = || {
        let figures = links::describe(&store, NOW).unwrap();
        (figures.edited, figures.named)
    };
    let before = counts();
    links::compact(&store, true, NOW).unwrap();
    assert_eq!(counts(), before);
    let learned = links::dump(&store, Layer::Personal, NOW).unwrap();
    assert!(learned.links.iter().all(|link| (0.0..=1.0).contains(&link.weight)), "{learned:?}");
}

/// A record is read back as it was written, whatever stands on either side of it.
fn check_records(text: &str) {
    let fields: Vec<_> = text.split(char::is_control).collect();
    let around = || journal::records(text);
    let all = [text, &journal::record(&fields), text].concat();
    assert!(journal::records(&all).eq(around().chain([fields]).chain(around())));
}
