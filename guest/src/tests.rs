//! What must hold for every stored format.

use crate::index::testing::{document, listing};
use crate::store::MemoryStore;
use crate::testing::{commit, index_files, request, set_history};
use crate::wit::capture::Exchange;
use crate::wit::decisions::{Note, Status};
use crate::wit::history::Commit;
use crate::wit::recap::ShellRun;
use crate::wit::synapses::{Layer, Link, Network};
use crate::{capture, decisions, index, links, recap};

/// Without `float_roundtrip`, serde_json reads the first one bit off.
pub fn times() -> impl Iterator<Item = f64> {
    let mut random = fastrand::Rng::with_seed(11);
    [1_798_219_319.338_923_5].into_iter().chain((0..200).map(move |_| 1.7e9 + 2e8 * random.f64()))
}

#[test]
fn a_sessions_times_are_read_back_exactly() {
    for time in times() {
        let (store, asked) = (MemoryStore::default(), request("s", time));
        let [command, stdout, stderr] = ["ls", "", ""].map(String::from);
        let run = ShellRun { command, exit_code: 0, stdout, stderr };
        recap::last_run::record(&store, &asked, &run, 100).unwrap();
        assert_eq!(recap::last_run::last(&store).unwrap().unwrap().time, time);

        recap::Asker::new(&store, &asked).record_prompt(None, "add retries").unwrap();
        let summary = recap::Asker::new(&store, &request("next", time)).preview().unwrap();
        assert_eq!(summary.unwrap().last_active, time);

        let [user, assistant, tail, source, agent, cwd] = ["hi"; 6].map(String::from);
        let exchange = Exchange { user, assistant, tail, source, agent, cwd };
        capture::store_turn(&store, &asked.session, &exchange, time).unwrap();
        assert_eq!(capture::pending(&store).unwrap()[0].queued, time);
    }
}

#[test]
fn a_projects_times_and_weights_are_read_back_exactly() {
    for time in times() {
        let (store, documents) = (MemoryStore::default(), [document("a", "")]);
        let batch = index::add(&store, &documents).unwrap();
        index::commit(&store, &[batch], listing(&documents), time).unwrap();
        assert_eq!(index::describe(&store).unwrap().committed, time);

        index_files(&store, &["a", "b"]);
        let [source, target] = ["a", "b"].map(String::from);
        let link = Link { source, target, weight: time / 2e9, count: 1, last_used: time };
        let network = Network { links: vec![link], transitions: Vec::new() };
        links::merge(&store, Layer::Personal, &network, &[], time).unwrap();
        assert_eq!(links::dump(&store, Layer::Personal, time).unwrap(), network);

        let [title, rationale, id] = ["Retry", "retry twice", ""].map(String::from);
        let (files, status) = (Vec::new(), Status::Active);
        decisions::keep(&store, &[Note { title, rationale, files, commit: id, time, status }])
            .unwrap();
        set_history(&store, vec![Commit { time, ..commit(1, "Decision: retry later", &["a"]) }]);
        let found = decisions::find(&store, "retry", 5).unwrap().decisions;
        assert_eq!(found.iter().map(|it| it.time).collect::<Vec<_>>(), [time; 2]);
    }
}
