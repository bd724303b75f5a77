//! Which session is recapped, and how the others are found.

use super::*;
use crate::store::{View, Worktree};

impl World {
    /// A session that edits a file, at `place`: a branch, or `branch@worktree`.
    fn work(&self, id: &str, place: &str) {
        self.at(id, place, |asker| {
            asker.record_prompt(Some("claude"), &format!("task {id}")).unwrap();
            asker.record_activity(&Activity::Edit(format!("{id}.py"))).unwrap();
        });
    }

    fn at<T>(&self, id: &str, place: &str, act: impl FnOnce(&Asker) -> T) -> T {
        let (branch, worktree) =
            place.split_once('@').map_or((place, None), |it| (it.0, Some(it.1)));
        let mut request = self.request(id);
        request.session.branch = Some(branch.into());
        let store = View::of(&self.store, worktree.map(|name| Worktree::named(name).unwrap()));
        act(&Asker::new(&store, &request))
    }

    fn goal_at(&self, place: &str) -> String {
        self.at("new", place, |asker| asker.preview().unwrap().unwrap().prompts.remove(0))
    }

    fn add_worktree(&self, name: &str) {
        self.store.append(&format!("worktrees/{name}/joined"), b"").unwrap();
    }

    fn clear(&self, id: &str, terminal: &str) {
        self.at(id, "main", |asker| asker.record_clearing(terminal).unwrap());
    }

    fn start_cleared(&self, id: &str, terminal: &str) -> String {
        let opening =
            self.at(id, "main", |it| it.opening(Beginning::Cleared(terminal), Room::of(9_500)));
        opening.unwrap().block.unwrap().into()
    }

    /// Lets days pass as the clock can be trusted, and ten idle sessions push the others out.
    pub(super) fn age(&self, days: usize) {
        for _ in 0..2 * days {
            self.wait(DAY / 2.0);
            Clock::read(&self.store, self.store.now.get()).unwrap();
        }
        (0..10).for_each(|n| self.say(&format!("idle{n}"), &["hi"]));
        Asker::new(&self.store, &self.request("new"))
            .prune(Some(Survey { files: self.store.list("recaps").unwrap(), recapped: None }))
            .unwrap();
    }

    pub(super) fn found(&self, who: &str, query: &str) -> Vec<String> {
        let found = Asker::new(&self.store, &self.request(who)).sessions(query, 10).unwrap();
        found.sessions.into_iter().map(|session| session.id).collect()
    }

    fn text_of(&self, id: &str) -> Result<Option<String>> {
        Ok(Asker::new(&self.store, &self.request("new")).recap(Some(id))?.map(|it| it.0.text))
    }
}

#[test]
fn a_side_question_is_mentioned_and_the_work_is_recapped() {
    let world = World::new();
    world.say("talk", &["compare queues", "and their cost?", "sketch the migration"]);
    world.say("aside", &["what does tee do?"]);
    let block = world.start("new", StartKind::Fresh);
    assert!(block.contains("It started with: \"compare queues\""), "{block}");
    assert!(block.ends_with("only asked: \"what does tee do?\""), "{block}");
    world.work("a", "main");
    assert!(!world.start("new", StartKind::Fresh).contains("tee"));
}

#[test]
fn this_worktree_comes_first_then_the_main_checkout() {
    let world = World::new();
    ["x", "y"].iter().for_each(|name| world.add_worktree(name));
    world.work("in-x", "bx@x");
    assert_eq!(world.goal_at("main"), "task in-x");
    world.work("in-main", "main");
    world.work("in-y", "by@y");
    let goals = ["main", "bx@x", "by@y", "bz@z"].map(|place| world.goal_at(place));
    assert_eq!(goals, ["task in-main", "task in-x", "task in-y", "task in-main"]);
    assert_eq!(world.goal_at("by@z"), "task in-y");
    world.age(2);
    assert_eq!(["main", "bx@x", "by@y", "bz@z"].map(|place| world.goal_at(place)), goals);
}

#[test]
fn the_work_of_a_worktree_that_is_gone_is_the_main_checkouts() {
    let world = World::new();
    world.work("in-main", "main");
    world.work("in-x", "bx@x");
    assert_eq!(world.goal_at("main"), "task in-x");
    world.work("later", "main");
    world.add_worktree("x");
    assert_eq!(world.goal_at("new-branch@x"), "task later");
}

#[test]
fn this_branch_comes_first_unless_it_is_days_behind() {
    for (days, goal) in [(2.0, "task a"), (4.0, "task b")] {
        let world = World::new();
        world.work("a", "main");
        world.wait(days * DAY);
        world.work("b", "retries");
        assert_eq!(world.goal_at("main"), goal);
    }
}

#[test]
fn each_terminal_gets_back_what_it_cleared() {
    let world = World::new();
    world.say("a", &["task a"]);
    world.work("b", "main");
    world.work("c", "main");
    [("a", "1"), ("b", "2")].iter().for_each(|(id, terminal)| world.clear(id, terminal));
    assert!(world.start_cleared("a2", "1").contains("task a"));
    assert!(world.start_cleared("b2", "unknown").contains("task b"));
    world.clear("a2", "1");
    assert!(world.start_cleared("a3", "1").contains("task a"));
    assert!(world.start_cleared("never-cleared", "1").contains("task c"));
}

#[test]
fn a_digest_gives_the_same_recap_and_is_found_by_any_prompt_until_it_expires() {
    let world = World::new();
    let prompts: Vec<_> = (0..20).map(|n| format!("step {n} of the upload")).collect();
    world.say("long", &["rework the uploader", "it should be retried twice"]);
    world.say("long", &prompts.iter().map(String::as_str).collect::<Vec<_>>());
    (0..15).for_each(|n| world.edit("long", &format!("src/m{n}.py")));
    world.say("other", &["round the invoice last"]);
    let body = || world.text_of("lo").unwrap().map(|it| it.split_once('\n').unwrap().1.to_owned());
    let before = body().unwrap();

    world.age(80);
    assert!(!world.files().contains(&"long.jsonl".into()));
    assert_eq!(body(), Some(before));
    assert_eq!(world.found("new", "what did we do about retries last week?"), ["long"]);
    assert_eq!(world.found("new", ""), ["other", "long"]);
    assert!(world.found("new", "kubernetes").is_empty());
    world.age(11);
    assert_eq!((body(), world.found("new", "").len()), (None, 0));
    world.age(7);
    prune(&world.store, &world.request("")).unwrap();
    assert!(world.store.list("digests").unwrap().is_empty());
}

#[test]
fn a_session_that_resumes_after_it_was_digested_is_still_one() {
    let world = World::new();
    world.work("a", "main");
    world.age(2);
    world.say("a", &["now test it"]);
    assert_eq!(world.found("new", ""), ["a"]);
    let block = world.start("a", StartKind::Compacted);
    assert!(block.contains("with: \"task a\"\nMost recent prompts:\n- \"now test it\""), "{block}");
}

#[test]
fn a_digest_keeps_senders_apart() {
    let mut world = World::new();
    world.say("group@1", &["first's retries"]);
    world.say("group@2", &["second's invoices"]);
    world.age(2);
    assert_eq!(world.found("new@1", "retries"), ["group"]);
    assert!(world.found("new@1", "invoices").is_empty());
    assert_eq!(world.found("new", "invoices"), ["group"]);
    world.settings.shared_senders = Some(Vec::new());
    assert!(world.found("new", "").is_empty());
}

#[test]
fn a_crowd_of_sessions_is_digested_at_once_unless_digests_are_off() {
    let world = World::new();
    (0..100).for_each(|n| world.work(&format!("s{n}"), "main"));
    let request = world.request("new");
    let choices = Choices { digest_days: 0.0, ..Choices::default() };
    Asker { store: &world.store, request: &request, choices }.prune(None).unwrap();
    assert_eq!(world.files().len(), 100);
    let asker = Asker::new(&world.store, &request);
    asker.prune(None).unwrap();
    assert_eq!((world.files().len(), asker.sessions("", 1).unwrap().total), (20, 100));
    assert!(matches!(world.text_of("s"), Err(crate::error::Error::InvalidInput(_))));
    assert!(world.text_of("s1").unwrap().unwrap().contains("task s1\""));
    clear(&world.store).unwrap();
    assert!(world.found("new", "").is_empty());
}

#[test]
fn damage_among_many_digests_costs_only_its_own() {
    let world = World::new();
    for n in 0..400 {
        world.work(&format!("s{n}"), "main");
        prune(&world.store, &world.request("new")).unwrap();
        if n % 100 == 50 {
            let week = format!("digests/{}", world.store.list("digests").unwrap()[0].name);
            world
                .store
                .append(&week, &b"\x1e1\ttorn \xff".repeat(if n < 100 { 9_000 } else { 1 }))
                .unwrap();
        }
    }
    let found = Asker::new(&world.store, &world.request("new")).sessions("task", 400).unwrap();
    assert_eq!(found.sessions.len(), 400);
}

#[test]
fn a_prune_that_is_cut_short_loses_no_session_and_doubles_none() {
    for writes in 0..6 {
        let world = World::with_old_sessions();
        world.store.writes_left.set(Some(writes));
        let _ = prune(&world.store, &world.request("new"));
        world.store.writes_left.set(None);
        prune(&world.store, &world.request("new")).unwrap();
        let found = Asker::new(&world.store, &world.request("new")).sessions("", 99).unwrap();
        assert_eq!(found.sessions.iter().map(|it| it.prompt_count).collect::<Vec<_>>(), [1; 12]);
    }
}
