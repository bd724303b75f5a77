use std::collections::BTreeMap;

use super::log::LOG;
use super::*;
use crate::error::Error;
use crate::session::{Fact, Marks, Session};
use crate::store::{Durability, MemoryStore};
use crate::testing::{commit, index_files, request, set_history, whole};
use crate::time::DAY;
use crate::upkeep;
use crate::wit::history::{Difference, Rename};
use crate::wit::synapses::{Link, Network};
use crate::wit::turn::Activity;
use crate::wit::types::Features;

const NOW: f64 = 20_000.0 * DAY;

fn project() -> MemoryStore {
    let store = MemoryStore::default();
    store.now.set(NOW);
    index_files(&store, &["a", "b", "c", "d"]);
    store
}

fn edit(store: &dyn Store, session: &str, now: f64, paths: &[&str]) {
    for path in paths {
        observe(store, &request(session, now), &Activity::Edit((*path).into())).unwrap();
    }
}

fn paths(files: Result<Vec<Neighbour>>) -> Vec<String> {
    files.unwrap().into_iter().map(|file| file.path).collect()
}

fn linked(store: &dyn Store, path: &str, now: f64) -> Vec<String> {
    paths(neighbours(store, &[path.into()], 1, now))
}

fn link(source: &str, target: &str, weight: f64) -> Link {
    Link { source: source.into(), target: target.into(), weight, count: 2, last_used: NOW }
}

#[test]
fn three_edits_make_three_links_before_and_after_a_compaction() {
    let store = project();
    edit(&store, "s", NOW, &["a", "a", "b", "b", "b", "c"]);
    let before = dump(&store, Layer::Personal, NOW).unwrap();
    assert_eq!(before.links.iter().map(|link| link.count).collect::<Vec<_>>(), [1, 1, 1]);
    assert_eq!(linked(&store, "c", NOW), ["b", "a"]);
    compact(&store, true, NOW).unwrap();
    assert_eq!(dump(&store, Layer::Personal, NOW).unwrap(), before);
    assert_eq!(linked(&store, "c", NOW), ["b", "a"]);
}

#[test]
fn steps_stay_within_a_session_and_a_sitting() {
    let store = project();
    for (session, now, path) in
        [("one", NOW, "a"), ("two", NOW, "c"), ("one", NOW, "b"), ("two", NOW + DAY, "d")]
    {
        observe(&store, &request(session, now), &Activity::Read(path.into())).unwrap();
    }
    let learned = dump(&store, Layer::Personal, NOW + DAY).unwrap();
    assert_eq!((learned.links.len(), learned.transitions.len()), (0, 1));
    assert_eq!(next(&store, "a", None, NOW), Ok(vec![Neighbour { path: "b".into(), weight: 1.0 }]));
}

#[test]
fn nothing_is_written_without_the_right_to_learn_or_an_id() {
    let store = project();
    store.writes_left.set(Some(0));
    let mut forbidden = request("s", NOW);
    forbidden.settings.features &= !Features::LEARN;
    for request in [forbidden, request("", NOW)] {
        assert_eq!(observe(&store, &request, &Activity::Edit("a".into())), Ok(()));
    }
}

#[test]
fn a_habit_outlasts_a_coincidence() {
    let store = project();
    (0..6).for_each(|n| edit(&store, &format!("s{n}"), NOW, &["a", "b"]));
    edit(&store, "once", NOW, &["a", "c"]);
    compact(&store, true, NOW).unwrap();
    assert_eq!(linked(&store, "a", NOW + 30.0 * DAY), ["b", "c"]);
    assert_eq!(linked(&store, "a", NOW + 200.0 * DAY), ["b"]);
    assert_eq!(linked(&store, "a", NOW + 2000.0 * DAY), [""; 0]);
}

/// Each layer's links, with their weights in hundredths.
fn weights(store: &dyn Store, now: f64) -> Vec<(String, u32)> {
    let layers = [Layer::Personal, Layer::Shared].map(|layer| dump(store, layer, now).unwrap());
    let links = layers.into_iter().flat_map(|network| network.links);
    links.map(|it| (it.source + &it.target, (it.weight * 100.0).round() as u32)).collect()
}

fn with_own_and_shared_links() -> MemoryStore {
    let store = project();
    edit(&store, "s", NOW, &["a", "b"]);
    let network = Network { links: vec![link("c", "d", 0.5)], transitions: Vec::new() };
    merge(&store, Layer::Shared, &network, &[], NOW).unwrap();
    compact(&store, true, NOW).unwrap();
    store
}

#[test]
fn a_build_under_a_wrong_clock_changes_no_link() {
    for days in [400.0, -400.0, 4000.0] {
        let store = with_own_and_shared_links();
        let all = || LAYERS.map(|layer| dump(&store, layer, NOW).unwrap());
        let before = (all(), overview(&store, NOW));
        compact(&store, true, NOW + days * DAY).unwrap();
        merge(&store, Layer::Shared, &before.0[2], &[], NOW + days * DAY).unwrap();
        assert_eq!((all(), overview(&store, NOW)), before, "{days}");
        assert_eq!(weights(&store, NOW), [("ab".into(), 30), ("cd".into(), 50)]);
    }
}

#[test]
fn work_under_a_wrong_clock_counts_and_fades_like_any_other() {
    for (days, is_folded) in [(400.0, true), (400.0, false), (-400.0, true), (-400.0, false)] {
        let (store, wrong) = (with_own_and_shared_links(), NOW + days * DAY);
        edit(&store, "one", wrong, &["a", "b"]);
        edit(&store, "two", wrong, &["a", "c"]);
        match is_folded {
            true => compact(&store, false, wrong).unwrap(),
            false => drop(crate::clock::Clock::read(&store, wrong)),
        }
        compact(&store, true, NOW).unwrap();
        assert_eq!(weights(&store, NOW)[..2], [("ab".into(), 51), ("ac".into(), 30)], "{days}");
        assert_eq!(linked(&store, "a", NOW + 100.0 * DAY), ["b", "c"]);
        assert_eq!(linked(&store, "a", NOW + 200.0 * DAY), [""; 0]);
    }
}

#[test]
fn after_months_away_new_links_count_at_once_and_faded_ones_go_a_day_later() {
    let (store, back) = (with_own_and_shared_links(), NOW + 200.0 * DAY);
    let is_stored = || snapshot::row(&format(Layer::Personal).open(&store).unwrap().unwrap(), "b");
    edit(&store, "back", back, &["a", "c"]);
    for (now, is_kept) in [(back, true), (back + 1.1 * DAY, false)] {
        compact(&store, false, now).unwrap();
        compact(&store, false, now + 0.5 * DAY).unwrap();
        assert_eq!(linked(&store, "a", now), ["c"]);
        assert_eq!(!is_stored().unwrap().links.is_empty(), is_kept);
    }
}

#[test]
fn a_file_keeps_a_bounded_number_of_links() {
    let store = project();
    (0..100).for_each(|n| edit(&store, &format!("s{n}"), NOW, &["a", &format!("f{n}")]));
    compact(&store, false, NOW).unwrap();
    assert_eq!(Links::open(&store, NOW).unwrap().linked("a").unwrap().len(), 16);
}

#[test]
fn links_follow_a_rename_and_come_back_with_the_old_branch() {
    let store = project();
    edit(&store, "s", NOW, &["a", "b"]);
    let renames = vec![Rename { old: "b".into(), new: "z".into() }];
    for (name, difference) in [("z", Difference { renames, ..whole(vec![]) }), ("b", whole(vec![]))]
    {
        index_files(&store, &["a", name]);
        upkeep::update(&store, &difference).unwrap();
        compact(&store, true, NOW).unwrap();
        assert_eq!(linked(&store, "a", NOW), [name]);
        assert_eq!(linked(&store, name, NOW), ["a"]);
        assert_eq!(paths(next(&store, "a", None, NOW)), [name]);
    }
}

#[test]
fn links_to_a_missing_file_wait_for_its_return() {
    let store = project();
    edit(&store, "s", NOW, &["a", "b"]);
    index_files(&store, &["a"]);
    compact(&store, true, NOW).unwrap();
    assert_eq!(linked(&store, "a", NOW), [""; 0]);
    assert!(!overview(&store, NOW).unwrap().contains("`b`"));
    index_files(&store, &["a", "b"]);
    assert_eq!(linked(&store, "a", NOW), ["b"]);
}

#[test]
fn history_links_files_under_their_present_names() {
    let store = project();
    let sweep: Vec<_> = (0..200).map(|n| format!("f{n}")).chain(["a".into(), "d".into()]).collect();
    let commits = vec![
        crate::wit::history::Commit { parents: 0, ..commit(1, "Start", &["a", "old", "c", "d"]) },
        commit(2, "", &["a", "old"]),
        commit(3, "", &["old>b"]),
        commit(4, "", &["a", "b", "c"]),
        commit(5, "Reformat", &sweep.iter().map(String::as_str).collect::<Vec<_>>()),
    ];
    set_history(&store, commits);
    assert_eq!(linked(&store, "a", NOW), ["b", "c"]);
    assert_eq!(paths(next(&store, "a", None, NOW)), ["b", "c"]);
    assert_eq!(paths(next(&store, "a", Some(Layer::Personal), NOW)), [""; 0]);

    let dropped = Some(vec![commit(4, "", &[]).id]);
    upkeep::update(&store, &Difference { dropped, ..whole(vec![commit(6, "", &["b", "d"])]) })
        .unwrap();
    assert_eq!(linked(&store, "a", NOW), ["b"]);
    assert_eq!(paths(neighbours(&store, &["a".into()], 2, NOW)), ["b", "d"]);
}

#[test]
fn any_damage_to_a_history_file_asks_for_the_whole_history() {
    let store = project();
    set_history(&store, vec![commit(1, "Decision: keep it", &["a", "b"])]);
    crate::commits::uncommitted::set(&store, &["a".into()]).unwrap();
    for file in ["commits", "links", "decisions", "messages", "uncommitted"] {
        let name = &format!("history/{file}");
        let whole = store.read(name).unwrap().unwrap();
        for at in 0..whole.len() {
            let mut flipped = whole.clone();
            flipped[at] ^= 0x10;
            for damaged in [&whole[..at], &flipped] {
                store.replace(name, damaged, Durability::Unsynced).unwrap();
                assert_eq!(upkeep::position(&store), Ok(None), "{name} {at}");
            }
        }
        store.replace(name, &whole, Durability::Unsynced).unwrap();
        assert_eq!(upkeep::position(&store), Ok(Some("head".into())));
    }
}

#[test]
fn merging_is_idempotent_and_links_only_the_projects_files() {
    let store = project();
    let links = vec![link("a", "b", 7.0), link("a", "absent", 0.5), link("a", "c", f64::NAN)];
    let network = Network { links, transitions: vec![link("b", "a", 2.0)] };
    for _ in 0..2 {
        merge(&store, Layer::Shared, &network, &[], NOW).unwrap();
        let expected = Network { links: vec![link("a", "b", 1.0)], ..network.clone() };
        assert_eq!(dump(&store, Layer::Shared, NOW), Ok(expected));
    }
    merge(&store, Layer::Shared, &network, &[("b".into(), "a".into())], NOW).unwrap();
    assert_eq!(linked(&store, "a", NOW), [""; 0]);
}

#[test]
fn an_edit_counts_for_recall_once_and_only_if_it_could_have_been_named() {
    let store = project();
    edit(&store, "without a prompt", NOW, &["d"]);
    let session = Session::of(&store, &request("s", NOW));
    session.mark(&Marks::default(), [Fact::Prompted, Fact::Named("a")]).unwrap();
    edit(&store, "s", NOW, &["a", "b", "a", "new"]);
    for _ in 0..2 {
        let figures = describe(&store, NOW).unwrap();
        assert_eq!((figures.edited, figures.named), (2, 1));
        compact(&store, true, NOW).unwrap();
    }
}

#[test]
fn the_overview_shows_stored_and_logged_work() {
    let store = project();
    edit(&store, "one", NOW, &["a", "b"]);
    compact(&store, true, NOW).unwrap();
    edit(&store, "two", NOW, &["a", "b"]);
    edit(&store, "three", NOW, &["a", "c"]);
    let expected = "# NeuralMind Synapse Memory\n\n\
        - From your sessions: links 2, transitions 2\n\
        - From your team: links 0, transitions 0\n\
        - From git history: links 0, transitions 0\n\n\
        ## Strongest associations\n\n\
        - `a` ↔ `b` — weight 0.51, fired 2×\n- `a` ↔ `c` — weight 0.30, fired 1×\n\n\
        ## Hub nodes (most connected)\n\n- `a` — 2 linked\n- `b` — 1 linked\n- `c` — 1 linked\n\n\
        ## What typically comes next\n\n- `a` → `b` — 67%\n- `a` → `c` — 33%\n";
    assert_eq!(overview(&store, NOW).unwrap(), expected);
}

#[test]
fn a_full_overview_takes_from_the_log_what_a_compaction_would_list() {
    let store = MemoryStore::default();
    store.now.set(NOW);
    let names: Vec<_> = (0..66).map(|nth| format!("f{nth:02}")).collect();
    let names: Vec<_> = names.iter().map(String::as_str).collect();
    index_files(&store, &names);
    let mut sessions = (0..).map(|nth| format!("s{nth}"));
    let mut work = |paths: &[&str], times| {
        sessions.by_ref().take(times).for_each(|session| edit(&store, &session, NOW, paths));
    };
    names[..60].chunks(2).for_each(|pair| work(pair, 2));
    compact(&store, true, NOW).unwrap();
    work(&["f00", "f01"], 2);
    work(&["f00", "f60"], 1);
    work(&["f62", "f63"], 3);
    work(&["f64", "f65"], 1);
    work(&["f61", "gone"], 3);

    let pairs = || {
        let text = overview(&store, NOW).unwrap();
        text.lines().filter(|line| line.contains(['↔', '→'])).map(str::to_owned).collect::<Vec<_>>()
    };
    let logged = pairs();
    for line in ["- `f62` ↔ `f63` — weight 0.66, fired 3×", "- `f00` → `f01` — 80%"] {
        assert!(logged.iter().any(|it| it == line), "{logged:#?}");
    }
    compact(&store, true, NOW).unwrap();
    assert_eq!(logged, pairs());
}

#[test]
fn damage_to_the_snapshot_costs_only_the_rows_that_it_hits() {
    let store = project();
    edit(&store, "one", NOW, &["a", "b"]);
    edit(&store, "two", NOW, &["c", "d"]);
    (0..2).for_each(|day| compact(&store, true, NOW + f64::from(day) * DAY).unwrap());
    let bytes = store.read("synapses/personal").unwrap().unwrap();
    store.replace("synapses/personal", &bytes[..bytes.len() - 1], Durability::Unsynced).unwrap();
    compact(&store, false, NOW + DAY).unwrap();
    assert!(!dump(&store, Layer::Personal, NOW + DAY).unwrap().links.is_empty());
    assert_eq!(format(Layer::Personal).open(&store).unwrap().unwrap().is_whole(), Ok(true));
}

/// Compactions stop at every possible write, and hooks append to logs that were sealed under them.
#[test]
fn no_acknowledged_step_is_lost_or_counted_twice() {
    for seed in 0..30 {
        let (store, mut random) = (project(), fastrand::Rng::with_seed(seed));
        let (mut now, mut expected) = (NOW, BTreeMap::new());
        for _ in 0..60 {
            now += f64::from(random.u32(..2000));
            let (from, to) = (["a", "b"][random.usize(..2)], ["c", "d"][random.usize(..2)]);
            let record = crate::journal::record(&["step", &now.to_string(), from, to]);
            let had_opened = store.open(LOG).unwrap().is_some();
            let names = || store.list("synapses").unwrap().into_iter().map(|file| file.name);
            let before: Vec<_> = names().collect();

            store.writes_left.set(random.bool().then(|| random.usize(..3)));
            let outcome = compact(&store, random.bool(), now);
            assert!(matches!(outcome, Ok(()) | Err(Error::StorageFull)));
            store.writes_left.set(None);

            let sealed = names().find(|name| name.starts_with("log.") && !before.contains(name));
            let log = sealed.filter(|_| had_opened && random.bool()).unwrap_or("log".into());
            let torn = &record[..random.usize(..record.len())];
            store.append(&format!("synapses/{log}"), [torn, &record].concat().as_bytes()).unwrap();
            *expected.entry((from.to_owned(), to.to_owned())).or_insert(0) += 1;
        }
        (1..3).for_each(|day| compact(&store, false, now + f64::from(day) * 1.5 * DAY).unwrap());
        let steps = dump(&store, Layer::Personal, now).unwrap().transitions.into_iter();
        let counts: BTreeMap<_, _> = steps.map(|it| ((it.source, it.target), it.count)).collect();
        assert_eq!(counts, expected, "seed {seed}");
        assert_eq!(store.list("synapses").unwrap().len(), 1, "seed {seed}");
    }
}

#[test]
fn a_reset_erases_one_layer_wherever_it_is_stored() {
    let store = project();
    let team = Network { links: vec![link("a", "d", 0.5)], transitions: Vec::new() };
    merge(&store, Layer::Shared, &team, &[], NOW).unwrap();
    let prompted = request("s", NOW);
    Session::of(&store, &prompted).mark(&Marks::default(), [Fact::Prompted]).unwrap();
    edit(&store, "s", NOW, &["a", "b"]);
    compact(&store, true, NOW).unwrap();
    edit(&store, "t", NOW, &["a", "c"]);

    assert!(matches!(reset(&store, Layer::History, NOW), Err(Error::InvalidInput(_))));
    let erased = reset(&store, Layer::Personal, NOW).unwrap();
    assert_eq!((erased.links, erased.transitions), (2, 2));
    assert_eq!(linked(&store, "a", NOW), ["d"]);
    edit(&store, "u", NOW, &["b", "c"]);
    compact(&store, true, NOW).unwrap();
    assert_eq!(linked(&store, "b", NOW), ["c"]);
    assert_eq!(describe(&store, NOW).unwrap().edited, 2);

    assert_eq!(reset(&store, Layer::Shared, NOW).unwrap().links, 1);
    assert!(linked(&store, "a", NOW).is_empty() && linked(&store, "b", NOW) == ["c"]);
}
