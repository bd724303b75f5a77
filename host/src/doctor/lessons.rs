//! Checks of the lessons, their queue, and the fleet shims.

use anyhow::Result;
use neuralmind_agents::fleet::{self, Installation, Search};
use neuralmind_common::figures::count;
use neuralmind_runtime::project::Project;
use neuralmind_runtime::wit::lessons::Standing;
use neuralmind_runtime::{Limits, clock};

use super::project::is_recent;
use super::{Finding, ago};

pub fn lessons(project: &Project) -> Result<Option<Finding>> {
    let mut sandbox = project.sandbox(Limits::COMMAND)?;
    let listing = sandbox.lessons().survey(clock::now())?;
    if let Some(problem) = listing.problems.first() {
        return Ok(Some(Finding::warn(
            format!("{} is left out: {}", problem.file, problem.reason),
            "mend or delete it; `neuralmind lessons list` names every such file",
        )));
    }
    let queue = sandbox.capture().pending()?;
    if let Some(entry) = queue.iter().find(|entry| entry.set_aside) {
        let reason = entry.last_failure.as_deref().unwrap_or_default();
        return Ok(Some(Finding::warn(
            format!("session {} is set aside: {reason}", entry.key),
            "mend that cause, and run `neuralmind lessons drain --retry`",
        )));
    }
    let active = listing.lessons.iter().filter(|it| it.lesson.standing == Standing::Active).count();
    let (lessons, sessions) =
        (count(listing.lessons.len(), "lesson"), count(queue.len(), "session"));
    let is_used = !listing.lessons.is_empty() || !queue.is_empty();
    Ok(is_used.then(|| Finding::ok(format!("{lessons}, {active} active; {sessions} to drain"))))
}

/// None unless the shims are installed, or a variable says that a fleet calls this program.
pub fn fleet() -> Option<Finding> {
    if !Installation::at(None).is_ok_and(|shims| shims.exists()) && !fleet::has_backend() {
        return None;
    }
    let search = Search::new(None, None);
    let Ok(project) = search.project() else {
        let places = search.passed_over().join(" or ");
        return Some(Finding::fail(
            format!("the shims have no project: none is built at {places}"),
            "run `neuralmind build` in one, and pin it with `neuralmind fleet install PATH`",
        ));
    };
    let serving = format!("the shims serve {}", project.root().display());
    let failure = fleet::last_event(None, Some(&project));
    Some(match (search.passed_over().first(), failure) {
        (Some(place), _) => Finding::warn(
            format!("{place} is not built, so {serving}"),
            "run `neuralmind build` there",
        ),
        (None, Some(event)) if is_recent(event.ts) => Finding::warn(
            format!("`{}` failed {}: {}", event.hook, ago(event.ts), event.detail),
            "mend that cause; this clears after a day",
        ),
        _ => Finding::ok(format!("{serving} in {} mode", fleet::mode())),
    })
}
