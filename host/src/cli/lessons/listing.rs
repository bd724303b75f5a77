//! How `neuralmind lessons` prints a lesson.

use anyhow::Result;
use neuralmind_memory::lessons::{MAX_TITLE_CHARS, team};
use neuralmind_runtime::Project;
use neuralmind_runtime::wit::lessons::{Author, Details, Lesson, Standing};
use serde_json::{Value, json};

use crate::cli::output::{self, STRONG};

pub fn awaits_promotion(Details { lesson, author, .. }: &Details) -> bool {
    *author != Author::Team && matches!(lesson.standing, Standing::Quarantined | Standing::Withheld)
}

pub fn print(Details { lesson, author, files }: &Details) -> Result<()> {
    let label = match author {
        Author::User => "",
        Author::Agent => "[the agent's] ",
        Author::Team => "[the repository's] ",
    };
    let about = if files.is_empty() { String::new() } else { format!("  ({})", files.join(", ")) };
    let Lesson { id, title, .. } = lesson;
    let title = output::shortened(title, MAX_TITLE_CHARS);
    output::line(format!("{:<11}  {STRONG}{id}{STRONG:#}  {label}{title}{about}", standing(lesson)))
}

pub fn print_all(project: &Project, lessons: &[Details], json: bool) -> Result<()> {
    match json {
        true => output::json(&lessons.iter().map(|it| to_json(project, it)).collect::<Value>()),
        false => lessons.iter().try_for_each(print),
    }
}

pub fn to_json(project: &Project, details: &Details) -> Value {
    let Details { lesson, author, files } = details;
    let path = match team::path_of(&lesson.id) {
        Some(path) => project.root().join(path),
        None => project.state_dir().join("lessons").join(format!("{}.md", lesson.id)),
    };
    json!({
        "id": lesson.id,
        "title": lesson.title,
        "key_insight": lesson.key_insight,
        "category": lesson.category,
        "tags": lesson.tags,
        "files": files,
        "author": match author {
            Author::User => "user",
            Author::Agent => "agent",
            Author::Team => "repository",
        },
        "status": standing(lesson),
        "quarantined": awaits_promotion(details),
        "body": lesson.body,
        "path": path.to_string_lossy(),
    })
}

fn standing(lesson: &Lesson) -> &'static str {
    match lesson.standing {
        Standing::Active => "active",
        Standing::Quarantined => "quarantined",
        Standing::Withheld => "withheld",
        Standing::Retired => "retired",
    }
}
