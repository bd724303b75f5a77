//! The files that Claude Code's permission rules keep its `Read` tool from.
//!
//! Where a hook cannot tell which settings a session has loaded, it takes more rather than fewer.

mod arguments;
mod rule;

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result};
use jsonc_parser::JsonValue;
use neuralmind_memory::privacy::Rules;
use neuralmind_runtime::Project;

use self::arguments::Arguments;
use super::scope::{Scope, config_dir};
use crate::rule_files::{canonical, read, working_folders};

const MANAGED: &str = match env::consts::OS.as_bytes() {
    b"macos" => "/Library/Application Support/ClaudeCode",
    b"windows" => r"C:\Program Files\ClaudeCode",
    _ => "/etc/claude-code",
};

/// The rules of a session that was started in `launch_dir` and now works in `cwd`.
pub fn rules(project: &Project, launch_dir: &Path, cwd: &Path) -> Result<Vec<Rules>> {
    let [launch_dir, cwd] = [launch_dir, cwd].map(canonical);
    let folders = working_folders(project, &launch_dir, &cwd);
    let arguments = Arguments::of_session();
    let mut lists = rule::compile(&arguments.denied_tools, &[&launch_dir], &folders);
    let mut add = |settings: &str, anchors: &[&Path]| {
        for entries in refusals(settings)? {
            lists.extend(rule::compile(&entries, anchors, &folders));
        }
        anyhow::Ok(())
    };

    let (inline, named): (Vec<_>, Vec<_>) =
        arguments.settings.iter().partition(|it| it.trim_start().starts_with('{'));
    inline.iter().try_for_each(|settings| add(settings, &[&launch_dir]))?;
    let named = named.into_iter().map(|file| launch_dir.join(file));
    for (file, anchors) in files(project, &launch_dir, &folders, named) {
        let anchors: Vec<_> = anchors.iter().map(PathBuf::as_path).collect();
        read(&file)
            .and_then(|settings| add(&settings, &anchors))
            .with_context(|| format!("mend {}", file.display()))?;
    }
    Ok(lists)
}

/// Each settings file, with the folders that a rule such as `Read(/secrets)` in it starts from.
fn files(
    project: &Project,
    launch_dir: &Path,
    folders: &[&Path],
    named: impl Iterator<Item = PathBuf>,
) -> Vec<(PathBuf, Vec<PathBuf>)> {
    let mut files = Vec::new();
    let config = config_dir().ok();
    let sent_by_server = config.iter().map(|folder| folder.join("remote-settings.json"));
    for file in managed_files(Path::new(MANAGED)).into_iter().chain(sent_by_server).chain(named) {
        let anchors = vec![file.with_file_name(""), launch_dir.to_owned()];
        files.push((file, anchors));
    }
    files.extend(config.map(|folder| (folder.join("settings.json"), vec![folder])));
    for &folder in folders {
        files.extend(Scope::Shared.file(folder).map(|file| (file.path, vec![folder.to_owned()])));
        // A linked worktree has no copy of the file that git ignores.
        let in_main = project.checkout().and_then(|checkout| checkout.in_main_worktree(folder));
        for place in in_main.as_deref().into_iter().chain([folder]) {
            let anchors = vec![folder.to_owned(), launch_dir.to_owned()];
            files.extend(Scope::Local.file(place).map(|file| (file.path, anchors)));
        }
    }
    files
}

/// The settings that an administrator has put in `folder`.
fn managed_files(folder: &Path) -> Vec<PathBuf> {
    let parts = fs::read_dir(folder.join("managed-settings.d")).into_iter().flatten().flatten();
    let parts = parts.map(|entry| entry.path());
    let parts = parts.filter(|file| file.extension().is_some_and(|it| it == "json"));
    parts.chain([folder.join("managed-settings.json")]).collect()
}

/// The lists `deny` and `ask`: a hook cannot ask. Comments and trailing commas are forgiven, though
/// Claude Code drops such a file, since its author still meant the rules.
fn refusals(settings: &str) -> Result<Vec<Vec<String>>> {
    if !["\"deny\"", "\"ask\""].iter().any(|key| settings.contains(key)) {
        return Ok(Vec::new());
    }
    let parsed = jsonc_parser::parse_to_value(settings, &Default::default());
    let Some(JsonValue::Object(mut top)) = parsed.context("it is not valid JSON")? else {
        return Ok(Vec::new());
    };
    let Some(mut permissions) = top.take_object("permissions") else { return Ok(Vec::new()) };
    let text = |entry| if let JsonValue::String(text) = entry { Some(text.into()) } else { None };
    let list = |key| match permissions.take(key)? {
        JsonValue::Array(entries) => Some(entries.into_iter().filter_map(text).collect()),
        entry => Some(vec![text(entry)?]),
    };
    Ok(["deny", "ask"].into_iter().filter_map(list).collect())
}

#[test]
fn an_administrators_settings_may_come_in_parts() {
    let folder = tempfile::tempdir().unwrap();
    let parts = folder.path().join("managed-settings.d");
    fs::create_dir(&parts).unwrap();
    for name in ["10-files.json", "README"] {
        fs::write(parts.join(name), "").unwrap();
    }
    let expected = [parts.join("10-files.json"), folder.path().join("managed-settings.json")];
    assert_eq!(managed_files(folder.path()), expected);
}
