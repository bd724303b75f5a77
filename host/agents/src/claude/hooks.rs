//! Our hooks in Claude Code's settings files.

use std::path::Path;
use std::{env, fs};

use anyhow::{Result, ensure};
use neuralmind_runtime::git::{self, Checkout};

use super::scope::{self, Scope};
use crate::install::hook_file::{self, may_be_wired};
use crate::install::hook_line::{Hook, Launch, Shell};
use crate::install::{
    Edits, NAME, Part, UserFile, binary, is_this_binary, runs_stranger, shell_word,
};

const EDITS: Option<&str> = Some("Edit|Write|NotebookEdit");
const SHELLS: Option<&str> = Some("Bash|PowerShell");

const SUBAGENTS: Hook =
    Hook { event: "PreToolUse", matcher: Some("Agent|Task"), action: "subagent-task" };
const CLEAR: Hook = Hook { event: "SessionEnd", matcher: Some("clear"), action: "session-end" };
const OUR_TOOLS: Hook =
    Hook { event: "PreToolUse", matcher: Some("^mcp__.*__neuralmind_"), action: "tool-call" };

/// An install from release 0.1.0 lacks these, and works without what they are for.
pub(super) const ADDED: [(Hook, &str); 3] =
    [(SUBAGENTS, "subagents"), (CLEAR, "/clear"), (OUR_TOOLS, "tools in worktrees")];

/// Every hook that does something. `claude_plugin/hooks/hooks.json` has the same.
pub(super) const HOOKS: [Hook; 11] = [
    Hook { event: "SessionStart", matcher: None, action: "session-start" },
    Hook { event: "UserPromptSubmit", matcher: None, action: "prompt-submit" },
    Hook { event: "PreToolUse", matcher: EDITS, action: "stale-guard" },
    SUBAGENTS,
    OUR_TOOLS,
    Hook { event: "PostToolUse", matcher: EDITS, action: "edit-activity" },
    Hook { event: "PostToolUse", matcher: Some("Read"), action: "compress-read" },
    Hook { event: "PostToolUse", matcher: SHELLS, action: "compress-bash" },
    Hook { event: "PostToolUseFailure", matcher: SHELLS, action: "compress-bash" },
    Hook { event: "Stop", matcher: None, action: "stop" },
    CLEAR,
];

const GIT_RULE: [&str; 2] = ["# Added by neuralmind", "**/.claude/settings.local.json"];
const GIT_RULE_NAME: &str = "the rule that keeps settings.local.json out of git";

/// Registers them in one file.
pub fn install(project: &Path, scope: Scope, edits: &mut Edits) -> Result<()> {
    register(project, scope, scope != Scope::Local && Scope::usual() == Scope::Shared, edits)?;
    note_stranger(project, edits)
}

/// Registers them in `scope`, and wherever else they must be to reach the whole project. Claude Code
/// runs a command that is in two files once.
pub(super) fn install_throughout(root: &Path, scope: Scope, edits: &mut Edits) -> Result<()> {
    let is_by_name = Scope::usual() == Scope::Shared;
    let (wide, folder) = scope::throughout(root);
    // A new local file would add nothing to the wide one.
    let is_wide = (scope, root) == (wide, &folder);
    if !is_wide && (scope != Scope::Local || !scope.registrations(root).is_empty()) {
        register(root, scope, is_by_name, edits)?;
    }
    if is_wide || scope != Scope::Global {
        register(&folder, wide, is_by_name, edits)?;
    }
    note_stranger(root, edits)
}

/// The scope in which the project at `root` already runs this binary.
pub(super) fn wired_scope(root: &Path) -> Option<Scope> {
    [Scope::Shared, Scope::Local, Scope::Global].into_iter().find(|it| it.runs_this_binary(root))
}

pub fn uninstall(project: &Path, scopes: &[Scope], edits: &mut Edits) -> Result<()> {
    for &scope in scopes {
        let (file, count) = (scope.file(project)?, edits.changes.len());
        let is_listed = edits.has_added(&file, &Part::Hooks);
        hook_file::uninstall(&file, edits)?;
        if let Some(list) = exclude_list(project).filter(|_| scope == Scope::Local) {
            edits.take_out(&list, &git_rule(), GIT_RULE_NAME)?;
        }
        let was_unlisted = !is_listed && edits.changes.len() > count;
        if was_unlisted && scope != Scope::Global && !edits.is_rehearsal() {
            // This fails, as it should, if `.claude/` holds anything else.
            let _ = fs::remove_dir(project.join(".claude"));
        }
    }
    Ok(())
}

/// Removes those in a project that the receipt does not list, unless they may be a teammate's.
pub(super) fn uninstall_unlisted(root: &Path, edits: &mut Edits) -> Result<()> {
    let (shared, local) = (Scope::Shared.file(root)?, Scope::Local.file(root)?);
    let has_hooks = edits.read(&shared).is_ok_and(|text| text.is_some_and(|it| may_be_wired(&it)));
    let committed = || git::output(root, &["show", "HEAD:./.claude/settings.json"]);
    if has_hooks && committed().is_some_and(|text| may_be_wired(&String::from_utf8_lossy(&text))) {
        let (file, command) = (shared.path.display(), command_for(Scope::Shared, root));
        edits.note(format!(
            "the hooks in {file} are committed, and stay; `{command} --uninstall` removes them"
        ));
    } else {
        uninstall_if_there(root, Scope::Shared, edits)?;
    }
    uninstall_if_there(root, Scope::Local, edits)?;
    let is_unignored = edits.changes.iter().any(|change| change.what == GIT_RULE_NAME);
    if is_unignored && edits.read(&local)?.is_some() {
        let file = local.path.display();
        edits.note(format!("{file} has settings of yours and stays; check that git ignores it"));
    }
    Ok(())
}

/// A file that has nothing of ours need not be valid.
pub(super) fn uninstall_if_there(project: &Path, scope: Scope, edits: &mut Edits) -> Result<()> {
    match edits.read(&scope.file(project)?) {
        Ok(Some(text)) if may_be_wired(&text) => uninstall(project, &[scope], edits),
        _ => Ok(()),
    }
}

/// Says so if a wider file than those just cleaned still gives `project` the hooks.
pub fn note_if_still_wired(project: &Path, edits: &mut Edits) -> Result<()> {
    let (_, top) = scope::throughout(project);
    let wider = [(Scope::Local, &*top), (Scope::Global, project)];
    let mut wider = wider.into_iter().filter(|it| *it != (Scope::Local, project));
    if let Some((scope, folder)) = wider.find(|(scope, folder)| scope.runs_this_binary(folder)) {
        let (file, command) = (scope.file(folder)?.path, command_for(scope, folder));
        edits.note(format!(
            "{} has them too; `{command} --uninstall` removes those",
            file.display()
        ));
    }
    Ok(())
}

/// Hooks that run some other program, such as the Python NeuralMind or a binary that has moved:
/// what is wrong, and how to mend it.
pub(super) fn stranger(project: &Path) -> Result<Option<(String, String)>> {
    for (scope, folder) in scope::loaded_in(project) {
        let mut programs = scope.registrations(&folder).into_iter().map(|it| it.command.program);
        let Some(program) = programs.find(|program| !is_this_binary(program)) else { continue };
        let fix = match scope {
            // Another registration serves, and this one does nothing.
            Scope::Shared if cfg!(windows) && which::which(&program).is_err() => continue,
            Scope::Shared if !is_this_binary(NAME) => {
                "put this binary first on PATH, or delete those hooks".into()
            }
            _ => format!("run `{}`", command_for(scope, &folder)),
        };
        let file = scope.file(&folder)?.path;
        return Ok(Some((runs_stranger(file.display(), &program), fix)));
    }
    Ok(None)
}

/// The command that installs them in one file.
pub(super) fn command_for(scope: Scope, project: &Path) -> String {
    match scope {
        Scope::Local => format!("{NAME} install-hooks {} --local", shell_word(project)),
        Scope::Shared => format!("{NAME} install-hooks {}", shell_word(project)),
        Scope::Global => format!("{NAME} install-hooks --global"),
    }
}

/// For when no note of an event may be written: the registration in the nearest file serves it.
pub(super) fn is_outranked(action: &str, launch_dir: &Path) -> bool {
    let files = scope::loaded_in(launch_dir).into_iter();
    let commands = files.flat_map(|(scope, it)| scope.registrations(&it)).map(|it| it.command);
    let ours = commands.filter(|it| it.action == action && is_this_binary(&it.program));
    let programs: Vec<_> = ours.map(|command| command.program).collect();
    if env::var_os("CLAUDE_PLUGIN_ROOT").is_some() {
        return !programs.is_empty();
    }
    let own = env::args_os().next().unwrap_or_default();
    programs.iter().position(|program| own == **program).is_some_and(|rank| rank > 0)
}

fn register(project: &Path, scope: Scope, is_by_name: bool, edits: &mut Edits) -> Result<()> {
    let is_shared = scope == Scope::Shared;
    let program = if is_by_name || is_shared { NAME.to_owned() } else { binary()? };
    // Without Git Bash, a line would go to PowerShell.
    let shell = if cfg!(windows) && !is_shared { Shell::None } else { Shell::Posix };
    hook_file::install(&scope.file(project)?, &HOOKS, &launch(&program, shell), edits)?;
    if scope == Scope::Local {
        keep_out_of_git(project, edits);
    }
    Ok(())
}

fn launch(program: &str, shell: Shell) -> Launch<'_> {
    Launch { program, agent: "claude", shell, per_second: 1 }
}

fn note_stranger(project: &Path, edits: &mut Edits) -> Result<()> {
    // A rehearsal would find the very hooks that are about to be replaced.
    if !edits.is_rehearsal()
        && let Some((problem, fix)) = stranger(project)?
    {
        edits.note(format!("{problem}; {fix}"));
    }
    Ok(())
}

/// The local file names this machine's paths, so `git add -A` must not take it.
fn keep_out_of_git(project: &Path, edits: &mut Edits) {
    const FILE: &str = ".claude/settings.local.json";
    let checked = git::start(project, &["check-ignore", "-q", "--no-index", FILE])
        .and_then(|(child, _listed)| Ok(child.wait_with_output()?.status));
    // Any other code means that it is ignored, or that this is no repository.
    if !checked.is_ok_and(|status| status.code() == Some(1)) {
        return;
    }
    let add = |rules: &str| {
        // Already listed, it is a `.gitignore` that overrules it.
        ensure!(!rules.lines().any(|rule| rule == GIT_RULE[1]), "it is overruled");
        let gap = if rules.is_empty() || rules.ends_with('\n') { "" } else { "\n" };
        Ok(format!("{rules}{gap}{}\n", GIT_RULE.join("\n")))
    };
    let added = exclude_list(project).map(|list| edits.add(&list, git_rule(), GIT_RULE_NAME, add));
    if added.is_none_or(|outcome| outcome.is_err()) {
        edits.note(format!("add {} to .gitignore", shell_word(project.join(FILE))));
    }
}

fn exclude_list(project: &Path) -> Option<UserFile> {
    Some(UserFile::own(Checkout::around(project)?.common_dir()?.join("info/exclude")))
}

fn git_rule() -> Part {
    Part::Lines(GIT_RULE.map(str::to_owned).to_vec())
}

#[test]
fn the_plugin_registers_the_same_hooks() {
    let mut file = hook_file::HookFile::parse("").unwrap();
    file.register(&HOOKS, &launch(NAME, Shell::Posix)).unwrap();
    assert_eq!(neuralmind_claude_plugin::HOOKS, file.text());
}
