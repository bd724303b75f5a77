//! The files that OpenCode's permissions keep its `read` tool from, or that it does not search.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use neuralmind_memory::privacy::{self, Rules};
use neuralmind_runtime::{Project, settings};
use serde_json::Value;

use super::home;
use crate::install::Format;
use crate::rule_files::{canonical, ignore_files, settings_with, top, working_folders};

/// Its own rules, which the user's follow.
const DEFAULTS: [(&str, &str); 3] =
    [("*.env", "ask"), ("*.env.*", "ask"), ("*.env.example", "allow")];
/// Each `*` doubles the lines that a pattern takes.
const MAX_STARS: usize = 6;

pub fn rules(project: &Project, cwd: &Path) -> Result<Vec<Rules>> {
    let cwd = canonical(cwd);
    let mut lines: Vec<_> = DEFAULTS.iter().flat_map(|(it, action)| spelled(it, action)).collect();
    for permission in permissions(&working_folders(project, &cwd, &cwd))? {
        let tools = permission.as_object().into_iter().flatten();
        let reading = tools.filter(|(tool, _)| *tool == "read" || *tool == "*").map(|it| it.1);
        for rule in reading.chain(permission.is_string().then_some(&permission)) {
            let each = rule.as_object().into_iter().flatten().map(|(it, action)| (&**it, action));
            for (pattern, action) in each.chain(rule.is_string().then_some(("*", rule))) {
                lines.extend(spelled(pattern, action.as_str().unwrap_or_default()));
            }
        }
    }
    // Its rules are about files alone, so a later one can allow a file in any folder.
    lines.push("!*/".into());
    let mut lists = ignore_files(project, &cwd, &[".ignore", ".opencodeignore"])?;
    // Outside git its paths start at the file system's root.
    let bases =
        [top(project)].into_iter().chain(project.checkout().is_none().then_some(Path::new("/")));
    lists.extend(bases.map(|base| privacy::rules(base, lines.clone(), cfg!(windows))));
    Ok(lists)
}

/// The value of `permission` in each of its settings, the strongest last.
fn permissions(folders: &[&Path]) -> Result<Vec<Value>> {
    let in_folder = |folder: PathBuf| ["opencode.json", "opencode.jsonc"].map(|it| folder.join(it));
    let files = (home().into_iter().flat_map(in_folder))
        .chain(settings::variable("OPENCODE_CONFIG").map(PathBuf::from))
        .chain(folders.iter().map(PathBuf::from).flat_map(in_folder))
        .chain(folders.iter().map(|folder| folder.join(".opencode")).flat_map(in_folder))
        .chain(
            settings::variable("OPENCODE_CONFIG_DIR")
                .map(PathBuf::from)
                .into_iter()
                .flat_map(in_folder),
        );
    let mut all = Vec::new();
    for file in files {
        all.push(settings_with(&file, Format::Json, "\"permission\"")?["permission"].clone());
    }
    let inline = |name| {
        let text = settings::variable(name).unwrap_or_default();
        Format::Json.parse(&text).with_context(|| format!("mend {name}"))
    };
    all.extend([
        inline("OPENCODE_CONFIG_CONTENT")?["permission"].clone(),
        inline("OPENCODE_PERMISSION")?,
    ]);
    Ok(all)
}

/// The lines of a `.gitignore` for one rule. A hook cannot ask, so only `allow` shows a file. Its
/// patterns match a whole path from the repository's top, and their `*` matches `/` too.
fn spelled(pattern: &str, action: &str) -> Vec<String> {
    let mut pattern = pattern.replace('\\', "/").replace('[', "\\[");
    while pattern.contains("**") {
        pattern = pattern.replace("**", "*");
    }
    let mut parts = pattern.splitn(MAX_STARS + 1, '*');
    let negation = if action == "allow" { "!" } else { "" };
    let first = format!("{negation}/{}", parts.next().unwrap_or_default());
    parts.fold(vec![first], |starts, part| {
        let both = |start: &String| [format!("{start}*{part}"), format!("{start}*/**/*{part}")];
        starts.iter().flat_map(both).collect()
    })
}
