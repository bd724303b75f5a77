//! The host's part in lessons: their locks, indexing hand edits in time, and running a drain.

mod drain;
pub mod team;

use std::path::Path;
use std::time::Duration;

use anyhow::{Result, ensure};
use neuralmind_runtime::locks::{Guard, Lessons, Queue};
use neuralmind_runtime::wit::capture::{Exchange, Receipt};
use neuralmind_runtime::wit::lessons::{Details, Draft, IndexState, Origin};
use neuralmind_runtime::wit::types::{Error, Features, Request};
use neuralmind_runtime::{Failure, Limits, Project, Sandbox, clock, platform, settings};

pub use self::drain::{Answer, Drain};
use crate::{background, safekeeping};

/// As much of a title as is listed, and as an agent's tool may store.
pub const MAX_TITLE_CHARS: usize = 200;
/// As many files as a prompt can wait for.
const MAX_READS_IN_A_HOOK: u32 = 200;
/// How long an agent's call waits for the lock.
const PATIENCE: Duration = Duration::from_secs(5);

/// Indexes what has changed before a prompt is searched, and leaves a large change to a refresh.
pub fn catch_up(project: &Project, sandbox: &mut Sandbox, request: &Request) -> Result<()> {
    if !request.settings.features.contains(Features::LEARN) {
        return Ok(());
    }
    let needs_refresh = match sandbox.lessons().freshness(clock::now())? {
        IndexState::Current => false,
        IndexState::Unchecked => true,
        IndexState::Changed => match project.try_hold::<Lessons>()? {
            Some(lock) => !sandbox.lessons().sync(&lock, clock::now(), MAX_READS_IN_A_HOOK)?,
            None => false,
        },
    };
    team::catch_up(project, sandbox)?;
    if needs_refresh { background::refresh(project) } else { Ok(()) }
}

/// Indexes every lesson that has changed, the team's too, and asks git about those that were shared.
pub fn sync(project: &Project, sandbox: &mut Sandbox) -> Result<()> {
    let lock = project.hold()?;
    sync_holding(project, sandbox, &lock)?;
    team::hand_over(project, sandbox, &lock)
}

/// Like [`sync`], without git, for a caller that has the lock.
pub fn sync_holding(project: &Project, sandbox: &mut Sandbox, lock: &Guard<Lessons>) -> Result<()> {
    sandbox.lessons().sync(lock, clock::now(), u32::MAX)?;
    team::sync(project, sandbox, lock)
}

/// Deletes lessons for good, with their copies in git's folder.
pub fn forget(
    project: &Project,
    sandbox: &mut Sandbox,
    lock: &Guard<Lessons>,
    ids: &[String],
) -> Result<()> {
    safekeeping::deleting(project, || sandbox.lessons().forget(lock, ids, clock::now()))
}

/// A lesson that an agent wants to keep.
#[derive(Default)]
pub struct AgentsLesson {
    /// The lesson in a line.
    pub title: String,
    /// More about it; may be empty.
    pub body: String,
    /// The files that it is about: absolute paths, or paths and globs from the project's root.
    pub files: Vec<String>,
    /// Other words to find it by.
    pub tags: Vec<String>,
    /// Whether the agent is talking to a gateway's sender, which withholds it until it is promoted.
    pub from_gateway: bool,
}

/// Stores a lesson that blocks and listings label as an agent's.
///
/// # Errors
/// If lessons or learning are switched off, with a message that says so.
pub fn remember(project: &Project, lesson: AgentsLesson) -> Result<Details> {
    let AgentsLesson { title, body, files, tags, from_gateway } = lesson;
    ensure!(!settings::get(settings::NO_LEARN), "nothing was stored: NEURALMIND_NO_LEARN is set");
    ensure!(
        settings::get(settings::LESSONS_INJECT),
        "nothing was stored: NEURALMIND_LESSONS_INJECT has switched lessons off"
    );
    let why = format!("the title is over {MAX_TITLE_CHARS} characters; keep it to one short line");
    ensure!(title.trim().chars().count() <= MAX_TITLE_CHARS, Failure(Error::InvalidInput(why)));
    let draft = Draft { title, key_insight: String::new(), category: String::new(), tags, body };
    let files = patterns(project, project.root(), &files)?;
    let origin = if from_gateway { Origin::AGENT | Origin::GATEWAY } else { Origin::AGENT };
    platform::keep_new_files_private();
    let lock = project.hold_within::<Lessons>(PATIENCE)?;
    project.sandbox(Limits::COMMAND)?.lessons().put(&lock, &draft, &files, origin, clock::now())
}

/// `files` as a lesson declares them. A path that exists from `cwd` stands for that file alone;
/// anything else is a pattern from the project's root. Commas may part several.
pub fn patterns(project: &Project, cwd: &Path, files: &[String]) -> Result<Vec<String>> {
    let pattern = |file: &str| {
        let path = cwd.join(file);
        let exists = !file.is_empty() && path.exists();
        match project.relative(&path) {
            Some(inside) if exists || Path::new(file).is_absolute() => {
                // A bare name would match in every folder.
                Ok(if inside.contains('/') { inside } else { format!("/{inside}") })
            }
            _ => {
                let why = format!("{file} is no file or folder in the project; give one that is");
                ensure!(!exists, Failure(Error::InvalidInput(why)));
                Ok(file.to_owned())
            }
        }
    };
    let items = files.iter().flat_map(|list| {
        let is_one = list.contains('{') || cwd.join(list).exists();
        list.trim_end_matches(',').split(move |c| c == ',' && !is_one).map(str::trim)
    });
    items.map(pattern).collect()
}

/// How long a transcript is kept after its last turn, unless it is drained sooner.
pub fn retention_days() -> f64 {
    let days = Some(settings::get(settings::TRANSCRIPT_DAYS)).filter(|days| *days > 0.0);
    days.unwrap_or(settings::TRANSCRIPT_DAYS.default)
}

/// Stores a turn for a later drain; none if it is empty, or if nothing may be stored.
pub fn capture(
    project: &Project,
    sandbox: &mut Sandbox,
    request: &Request,
    exchange: &Exchange,
) -> Result<Option<Receipt>> {
    if !request.settings.features.contains(Features::LEARN) {
        return Ok(None);
    }
    let lock = project.hold::<Queue>()?;
    sandbox.capture().store_turn(&lock, &request.session, exchange, request.now)
}

/// Deletes the transcripts that are past their retention, and counts them.
pub fn expire(project: &Project, sandbox: &mut Sandbox) -> Result<u32> {
    let lock = project.hold::<Queue>()?;
    sandbox.capture().keep_for(&lock, retention_days(), clock::now())
}

#[test]
fn an_agents_lesson_is_stored_as_the_agents() {
    use neuralmind_runtime::wit::lessons::{Author, Standing};

    let root = tempfile::tempdir().unwrap();
    let (project, _) = Project::claim(root.path(), false).unwrap();
    let files = vec![project.root().join("src/a.py").display().to_string(), "*.sql".into()];
    let lesson = |title: &str| AgentsLesson { title: title.into(), ..AgentsLesson::default() };

    let stored = remember(&project, AgentsLesson { files, ..lesson("use bun") }).unwrap();
    assert_eq!((stored.author, stored.lesson.standing), (Author::Agent, Standing::Active));
    assert_eq!(stored.files, ["src/a.py", "*.sql"]);
    let senders = remember(&project, AgentsLesson { from_gateway: true, ..lesson("use npm") });
    assert_eq!(senders.unwrap().lesson.standing, Standing::Withheld);
    assert!(remember(&project, lesson(" ")).is_err());
}
