use std::collections::BTreeMap;

use super::*;
use crate::error::Error;
use crate::wit::decisions::{Change, Details, Draft, Source};

const REASON: &str = "teardown handlers rely on the order";

fn draft(title: &str, files: &[&str]) -> Draft {
    let [rejected, evidence, tags] = Default::default();
    Draft {
        title: title.into(),
        rationale: REASON.into(),
        files: files.iter().map(ToString::to_string).collect(),
        commit: String::new(),
        details: Details { kind: String::new(), confidence: 1.0, rejected, evidence, tags },
        by_agent: false,
    }
}

fn set(store: &MemoryStore, id: &str, status: Status, time: f64) -> Result<Entry> {
    set_status(store, id, &Change { status, reason: String::new(), commit: String::new(), time })
}

fn refresh(store: &MemoryStore) {
    upkeep::update(store, &Difference { dropped: Some(Vec::new()), ..whole(Vec::new()) }).unwrap();
}

fn statuses(store: &MemoryStore) -> Vec<Status> {
    entries(store, None).unwrap().iter().map(|entry| entry.decision.status).collect()
}

fn refusal(outcome: Result<Entry>) -> String {
    let Err(Error::InvalidInput(message)) = outcome else { panic!("{outcome:?}") };
    message
}

#[test]
fn a_decision_is_shown_alike_before_and_after_a_refresh() {
    let store = project(Vec::new());
    let id = add(&store, &draft("Contexts nest", &[CTX]), 1.0).unwrap().id;
    let block = format!("{HEADING}\n- `{CTX}`: Contexts nest: {REASON} (decision {id})");
    for _ in 0..2 {
        for shown in [guard(&store, CTX), prompt(&store, "edit ctx.py"), recent(&store, 5).unwrap()]
        {
            assert_eq!(shown, block);
        }
        assert_eq!(guard(&store, "src/web/app.py") + &prompt(&store, "tidy the app"), "");
        refresh(&store);
    }
}

/// Against a plain model, with refreshes at any point and a clock that jumps about.
#[test]
fn any_run_of_changes_holds_at_once() {
    for seed in 0..40 {
        let mut random = fastrand::Rng::with_seed(seed);
        let store = project(Vec::new());
        let (title, rationale, files) = (String::new(), "imported".into(), vec![CTX.into()]);
        let (commit_id, status) = (String::new(), Status::Active);
        keep(&store, &[Note { title, rationale, files, commit: commit_id, time: 0.0, status }])
            .unwrap();
        set_history(&store, vec![commit(1, "Decision: committed", &[CTX])]);
        let known = entries(&store, None).unwrap().into_iter();
        let mut model: BTreeMap<_, _> = known.map(|it| (it.id, (it.rationale, status))).collect();
        for _ in 0..25 {
            let time = random.f64() * 1e9;
            match random.u8(..5) {
                0 => refresh(&store),
                1 => {
                    let title = format!("rule {}", random.u8(..3));
                    let id = add(&store, &draft(&title, &[CTX]), time).unwrap().id;
                    model.insert(id, (title, Status::Active));
                }
                _ => {
                    let at = random.usize(..model.len());
                    let (id, (_, status)) = model.iter_mut().nth(at).unwrap();
                    *status =
                        [Status::Active, Status::Stale, Status::Invalidated][random.usize(..3)];
                    assert_eq!(
                        set(&store, &id[..6], *status, time).unwrap().decision.status,
                        *status
                    );
                }
            }
            let listed = entries(&store, None).unwrap();
            assert_eq!(listed.len(), model.len());
            assert!(listed.iter().all(|it| model[&it.id].1 == it.decision.status), "seed {seed}");
            let holding = model.values().filter(|it| it.1 != Status::Invalidated).count();
            assert_eq!(count(&store), Ok(holding as u32));
            for block in [guard(&store, CTX), prompt(&store, "edit ctx.py")] {
                for (words, status) in model.values() {
                    let line = block.lines().find(|line| line.contains(words));
                    let expected =
                        (*status != Status::Invalidated).then_some(*status == Status::Stale);
                    assert_eq!(line.map(|it| it.contains("STALE")), expected, "seed {seed}");
                }
            }
        }
    }
}

#[test]
fn a_prompt_reads_only_the_files_that_are_newer_than_its_catalogue() {
    let store = project(Vec::new());
    let old = add(&store, &draft("Old", &[CTX]), 1.0).unwrap().id;
    refresh(&store);
    add(&store, &draft("New", &[CTX]), 2.0).unwrap();
    let name = format!("decisions/{old}.json");
    let edited =
        String::from_utf8(store.read(&name).unwrap().unwrap()).unwrap().replace("Old", "Edited");
    store.replace(&name, edited.as_bytes(), Durability::Unsynced).unwrap();
    assert!(["Old", "New"].iter().all(|title| guard(&store, CTX).contains(title)));
    refresh(&store);
    assert!(guard(&store, CTX).contains("Edited"));
}

#[test]
fn a_checkout_without_a_catalogue_has_the_recorded_decisions() {
    let store = project(Vec::new());
    add(&store, &draft("Contexts nest", &["src/web/"]), 1.0).unwrap();
    store.remove(FORMAT.name).unwrap();
    assert!(guard(&store, CTX).contains("Contexts nest"));
}

#[test]
fn an_agents_decision_is_marked_and_overrules_nobody() {
    let (store, own) = (project(Vec::new()), draft("Contexts nest", &[CTX]));
    let agents = Draft { by_agent: true, ..own.clone() };
    let id = add(&store, &agents, 1.0).unwrap().id;
    assert!(guard(&store, CTX).ends_with("recorded by an agent)"));
    set(&store, &id, Status::Invalidated, 2.0).unwrap();
    assert!(refusal(add(&store, &agents, 3.0)).contains("was invalidated"));
    assert_eq!(add(&store, &own, 4.0).unwrap().id, id);
    assert_eq!(add(&store, &agents, 5.0).unwrap().source, Source::User);
    assert!(guard(&store, CTX).ends_with(&format!("(decision {id})")));
}

#[test]
fn a_damaged_file_costs_only_itself() {
    let store = project(Vec::new());
    let ids = ["One", "Two", "Three"].map(|it| add(&store, &draft(it, &[CTX]), 1.0).unwrap().id);
    let damage = [
        (format!("decisions/{}.json", ids[0]), "{\"version\": 1, \"tit"),
        (format!("decisions/{}.json", ids[1]), "{\"version\": 2}"),
        (format!("decisions/{}.1.json", ids[2]), ""),
        ("decisions/notes.json".into(), "{}"),
        ("decisions.json".into(), "["),
    ];
    for (name, text) in &damage {
        store.replace(name, text.as_bytes(), Durability::Unsynced).unwrap();
    }
    refresh(&store);
    let faults = faults(&store).unwrap();
    assert!(damage.iter().all(|(name, _)| faults.iter().any(|fault| fault.starts_with(name))));
    assert_eq!(statuses(&store), [Status::Active]);
    set(&store, &ids[2], Status::Invalidated, 2.0).unwrap();
    assert_eq!(statuses(&store), [Status::Invalidated]);
    assert_eq!(store.read(&damage[2].0), Ok(Some(Vec::new())));
}

#[test]
fn a_full_disk_loses_nothing_that_was_stored() {
    for writes in 0..2 {
        let store = project(Vec::new());
        add(&store, &draft("One", &[CTX]), 1.0).unwrap();
        store.writes_left.set(Some(writes));
        assert_eq!(add(&store, &draft("Two", &[CTX]), 2.0), Err(Error::StorageFull));
        store.writes_left.set(None);
        assert!(guard(&store, CTX).contains("One") && is_outdated(&store).unwrap());
        refresh(&store);
        assert_eq!(count(&store), Ok(1 + writes as u32));
    }
}

#[test]
fn a_file_is_stale_only_where_it_once_was() {
    let store = project(Vec::new());
    let id = add(&store, &draft("Go slow", &["src/new.py"]), 1.0).unwrap().id;
    refresh(&store);
    assert!(guard(&store, "src/new.py").ends_with("[not in this checkout: `src/new.py`]"));
    assert_eq!(statuses(&store), [Status::Active]);
    set_history(&store, vec![commit(1, "Remove it", &["src/new.py"])]);
    assert_eq!(statuses(&store), [Status::Stale]);
    assert_eq!(set(&store, &id, Status::Active, 2.0).unwrap().decision.status, Status::Active);
}

#[test]
fn a_name_that_the_code_never_had_does_not_make_a_decision_stale() {
    let store = project(Vec::new());
    add(&store, &draft("Call `push_context`, never `thread_local`", &[]), 1.0).unwrap();
    refresh(&store);
    assert_eq!(statuses(&store), [Status::Active]);
    index::testing::build(&store, &[(CTX, "def other")]);
    assert_eq!(entries(&store, None).unwrap()[0].decision.gone, ["push_context"]);
}

#[test]
fn no_part_of_a_record_keeps_a_token() {
    let (store, token) = (project(Vec::new()), format!("ghp_{}", "aB3x".repeat(9)));
    let [rejected, evidence, tags] = [(); 3].map(|()| vec![token.clone()]);
    let details = Details { kind: token.clone(), confidence: 1.0, rejected, evidence, tags };
    let leaky = Draft { rationale: token.clone(), details, ..draft(&token, &[CTX]) };
    let id = add(&store, &leaky, 1.0).unwrap().id;
    let (status, reason, commit) = (Status::Stale, token.clone(), token.clone());
    set_status(&store, &id, &Change { status, reason, commit, time: 2.0 }).unwrap();
    for name in [format!("decisions/{id}.json"), format!("decisions/{id}.1.json")] {
        let text = String::from_utf8(store.read(&name).unwrap().unwrap()).unwrap();
        assert!(text.contains("[REDACTED:") && !text.contains(&token));
    }
}

#[test]
fn bad_input_is_refused_with_its_cause() {
    let store = project(Vec::new());
    for (bad, cause) in [
        (draft(" \n", &[]), "needs a title"),
        (draft(&"x".repeat(201), &[]), "limit is 200"),
        (draft("A", &["../x"]), "../x"),
        (draft("A", &[CTX; 101]), "at most 100"),
    ] {
        assert!(refusal(add(&store, &bad, 1.0)).contains(cause), "{cause}");
    }
    let id = add(&store, &draft("A", &[]), 1.0).unwrap().id;
    for unknown in ["", &id[..3], "../../x"] {
        assert!(refusal(set(&store, unknown, Status::Stale, 2.0)).contains("no decision has"));
    }
    assert_eq!(statuses(&store), [Status::Active]);
}

#[test]
fn a_note_of_a_wrapped_trailers_first_line_is_that_trailer() {
    let store = project(Vec::new());
    let wrapped = commit(1, "Decision: contexts nest, so that\nteardown is simple", &[CTX]);
    let (title, rationale) = (String::new(), "contexts nest, so that".into());
    let (commit, status) = (wrapped.id.clone(), Status::Stale);
    let note = Note { title, rationale, files: Vec::new(), commit, time: 0.0, status };
    keep(&store, std::slice::from_ref(&note)).unwrap();
    set_history(&store, vec![wrapped]);
    assert_eq!(statuses(&store), [Status::Stale]);
    assert_eq!(id_of(&store, &note), Ok(Some(entries(&store, None).unwrap().remove(0).id)));
}

#[test]
fn a_credential_that_its_title_announces_is_neither_stored_nor_listed() {
    const SECRET: &str = "Hunter2Hunter2xyz";
    for title in ["Staging password", "Staging password:", "Set DB_PASSWORD ="] {
        let store = project(Vec::new());
        let leaky = Draft { rationale: SECRET.into(), ..draft(title, &[CTX]) };
        let name = format!("decisions/{}.json", add(&store, &leaky, 1.0).unwrap().id);
        let Draft { title, rationale, files, commit, .. } = leaky;
        let note = Note { title, rationale, files, commit, time: 0.0, status: Status::Active };
        keep(&store, &[note]).unwrap();
        for name in [&*name, "decisions.json"] {
            let text = String::from_utf8(store.read(name).unwrap().unwrap()).unwrap();
            assert!(!text.contains(SECRET), "{text}");
            let in_clear = text.replace("[REDACTED:generic-secret-assignment]", SECRET);
            assert_ne!(in_clear, text);
            store.replace(name, in_clear.as_bytes(), Durability::Unsynced).unwrap();
        }
        refresh(&store);
        let listed = entries(&store, None).unwrap();
        assert!(listed.len() == 2 && !format!("{listed:?}").contains(SECRET), "{listed:?}");
    }
}

#[test]
fn a_file_that_is_yet_to_come_is_not_taken_for_its_namesake() {
    const NEW: &str = "tests/web/ctx.py";
    for new in [draft("Go slow", &[NEW]), draft(&format!("Go slow in `{NEW}`"), &[])] {
        let store = project(Vec::new());
        assert_eq!(add(&store, &new, 1.0).unwrap().decision.files, [NEW]);
        refresh(&store);
        assert!(guard(&store, NEW).ends_with(&format!("[not in this checkout: `{NEW}`]")));
        assert_eq!(guard(&store, CTX), "");
    }
}
