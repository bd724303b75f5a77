//! `neuralmind sessions`.

use std::num::NonZeroU32;
use std::path::PathBuf;

use anyhow::Result;
use neuralmind_common::figures::count;
use neuralmind_memory::sessions;
use neuralmind_runtime::settings;
use neuralmind_runtime::wit::sessions::{Digest, Found};

use super::output::{self, STRONG};
use super::reading;

/// How many of a session's files are listed, and how much of its last words.
const FILES: usize = 5;
const LAST_WORDS_CHARS: usize = 160;

/// List or search earlier sessions, of every agent and worktree
///
/// A search looks at prompts, last words, commits, files and branches. The best match comes first.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  neuralmind sessions
  neuralmind sessions upload retries
  neuralmind recap --session 3f9c2ab1")]
pub struct Args {
    /// Words to search for [default: the latest sessions]
    query: Vec<String>,
    /// A folder in the project
    #[arg(long, default_value = ".")]
    project_path: PathBuf,
    /// The most sessions to show
    #[arg(short, long, default_value = "10")]
    n: NonZeroU32,
    /// Print JSON
    #[arg(short, long)]
    json: bool,
}

pub fn run(args: Args) -> Result<()> {
    let (project, query) =
        (reading::restricted(&reading::open(&args.project_path)?), args.query.join(" "));
    let found = sessions::find(&project, &project.request("", None), &query, args.n.get())?;
    if args.json {
        return output::json(&sessions::list_to_json(&query, &found));
    }
    sessions::note(&query, &found).into_iter().for_each(output::note);
    let Found { sessions, total, .. } = found;
    if sessions.is_empty() {
        return output::line(match query.trim() {
            _ if !settings::get(settings::SESSION_RECAP) => {
                "No sessions: NEURALMIND_SESSION_RECAP turns them off."
            }
            "" => "No session is recorded in this project yet.",
            _ => "No session has those words; `neuralmind sessions` lists the latest.",
        });
    }
    let mut parts: Vec<_> = sessions.iter().map(describe).collect();
    let more = (total as usize).saturating_sub(sessions.len());
    parts.extend((more > 0).then(|| format!("{more} more; `--n` shows them.")));
    output::line(parts.join("\n\n"))
}

fn describe(session: &Digest) -> String {
    let worktree = session.worktree.as_ref().map(|name| format!("worktree {name}"));
    let prompts = Some(count(session.prompt_count as usize, "prompt"));
    let facts = [session.agent.clone(), session.branch.clone(), worktree, prompts];
    let facts: Vec<_> = facts.into_iter().flatten().collect();
    let date = sessions::local_time(session.last_active);
    let mut text = format!("{STRONG}{date}  {}{STRONG:#}  {}", session.id, facts.join(", "));

    let last_words = session.last_words.as_ref().map(|it| output::shortened(it, LAST_WORDS_CHARS));
    let commits = session.commits.iter().map(|it| format!("{} {}", it.id, it.subject));
    for (label, value) in [
        ("Asked", session.first_prompt.clone()),
        ("Later", session.matching_prompt.clone()),
        ("Ended", last_words),
        ("Commits", some_of(commits.take(1), session.commit_count)),
        ("Files", some_of(session.files.iter().take(FILES).cloned(), session.file_count)),
    ] {
        text.extend(value.map(|value| format!("\n  {label:8}{value}")));
    }
    text
}

fn some_of(shown: impl Iterator<Item = String>, total: u32) -> Option<String> {
    let mut parts: Vec<_> = shown.collect();
    let more = (total as usize).saturating_sub(parts.len());
    parts.extend((more > 0).then(|| format!("+{more} more")));
    (total > 0).then(|| parts.join(", "))
}
