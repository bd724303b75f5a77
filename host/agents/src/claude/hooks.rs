//! Our hooks in Claude Code's settings files.

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use neuralmind_runtime::git;
use serde_json::Value;

use super::command::Hook;
use super::settings::{Registration, Settings};
use crate::install::{Journal, NAME, binary, is_this_binary, read, shell_word, write};

/// Which of Claude Code's settings files.
#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    /// The project's `settings.local.json`, which is this user's own.
    Local,
    /// The project's `settings.json`, which a team commits.
    Shared,
    /// The user's `settings.json`, for every project.
    Global,
}

impl Scope {
    pub const ALL: [Self; 3] = [Self::Local, Self::Shared, Self::Global];

    /// The shared file, unless its bare command would not start this binary.
    pub fn usual() -> Self {
        if is_this_binary(NAME) { Self::Shared } else { Self::Local }
    }

    pub fn file(self, project: &Path) -> Result<PathBuf> {
        Ok(match self {
            Self::Local => project.join(".claude/settings.local.json"),
            Self::Shared => project.join(".claude/settings.json"),
            Self::Global => config_dir()?.join("settings.json"),
        })
    }

    /// The settings in that file; empty ones if it does not exist.
    pub fn load(self, project: &Path) -> Result<Settings> {
        let file = self.file(project)?;
        Settings::parse(&read(&file)?.unwrap_or_default()).with_context(|| mend(&file))
    }

    /// Whether that file has hooks that start this binary.
    pub fn runs_this_binary(self, project: &Path) -> bool {
        self.registrations(project).iter().any(|entry| is_this_binary(&entry.command.program))
    }

    /// Our commands in that file; none if it cannot be read.
    fn registrations(self, project: &Path) -> Vec<Registration> {
        self.load(project).map(|settings| settings.registrations).unwrap_or_default()
    }
}

/// Whether Claude Code seems to be in use here.
pub fn is_present(project: &Path) -> bool {
    which::which("claude").is_ok()
        || project.join(".claude").is_dir()
        || config_dir().is_ok_and(|folder| folder.is_dir())
}

/// Whether our plugin is enabled, by the nearest scope that says.
pub fn has_plugin(project: &Path) -> bool {
    let choice = |settings: Settings| {
        let plugins = settings.value["enabledPlugins"].as_object()?.iter();
        let ours = plugins.filter(|(id, _)| is_our_plugin(id));
        ours.map(|(_, enabled)| *enabled == true).max()
    };
    Scope::ALL.iter().find_map(|scope| choice(scope.load(project).ok()?)).unwrap_or(false)
}

/// The id of our plugin, if Claude Code's copy of it is known to lack `hook`.
pub fn plugin_without(hook: &Hook) -> Option<String> {
    let list = read(&config_dir().ok()?.join("plugins/installed_plugins.json")).ok()??;
    let list: Value = serde_json::from_str(&list).ok()?;
    let (id, copies) = list["plugins"].as_object()?.iter().find(|(id, _)| is_our_plugin(id))?;
    let lacks_it = |copy: &Value| {
        let file = Path::new(copy["installPath"].as_str()?).join("hooks/hooks.json");
        let registrations = Settings::parse(&read(&file).ok()??).ok()?.registrations;
        Some(!registrations.iter().any(|entry| entry.serves(hook)))
    };
    copies.as_array()?.iter().filter_map(lacks_it).min()?.then(|| id.clone())
}

fn is_our_plugin(id: &str) -> bool {
    id.split('@').next() == Some(NAME)
}

/// How the settings spell this binary where they run it for `action`, nearest scope first.
pub fn programs_for(action: &str, project: &Path) -> Vec<String> {
    let registrations = Scope::ALL.iter().flat_map(|scope| scope.registrations(project));
    let commands = registrations.map(|entry| entry.command);
    let ours = commands.filter(|it| it.action == action && is_this_binary(&it.program));
    ours.map(|command| command.program).collect()
}

/// Hooks that run some other program, such as the Python NeuralMind or a binary that has moved:
/// what is wrong, and how to mend it.
pub fn stranger(project: &Path) -> Result<Option<(String, String)>> {
    for scope in Scope::ALL {
        let mut programs =
            scope.registrations(project).into_iter().map(|entry| entry.command.program);
        let Some(program) = programs.find(|program| !is_this_binary(program)) else { continue };
        let (file, folder) = (scope.file(project)?, shell_word(project));
        let install = match scope {
            Scope::Local => format!("run `{NAME} install-hooks {folder} --local`"),
            Scope::Global => format!("run `{NAME} install-hooks --global`"),
            Scope::Shared if is_this_binary(NAME) => format!("run `{NAME} install-hooks {folder}`"),
            Scope::Shared => "put this binary first on PATH, or delete those hooks".into(),
        };
        let problem = format!("{} runs `{program}`, which is not this binary", file.display());
        return Ok(Some((problem, install)));
    }
    Ok(None)
}

pub fn install(project: &Path, scope: Scope, journal: &mut Journal) -> Result<()> {
    let is_bare = scope == Scope::Shared || (scope == Scope::Global && is_this_binary(NAME));
    register(project, scope, &if is_bare { NAME.to_owned() } else { binary()? }, journal)?;
    journal.notes.extend(stranger(project)?.map(|(problem, fix)| format!("{problem}; {fix}")));
    Ok(())
}

/// A new worktree lacks the shared file until that is committed, but Claude Code reads the main
/// checkout's local one there. It runs a command that is in both once.
pub fn repeat_locally(project: &Path, journal: &mut Journal) -> Result<()> {
    register(project, Scope::Local, NAME, journal)
}

fn register(project: &Path, scope: Scope, program: &str, journal: &mut Journal) -> Result<()> {
    let (file, target) = (scope.file(project)?, target(project, scope)?);
    let mut settings = scope.load(project)?;
    let before = settings.text();
    settings.register(program).with_context(|| mend(&file))?;
    if settings.text() == before {
        journal.steps.push(format!("The hooks in {} are up to date", file.display()));
    } else {
        write(&target, &settings.text())?;
        journal.steps.push(format!("Installed the hooks in {}", file.display()));
    }
    if scope == Scope::Local {
        keep_out_of_git(project, &file, journal);
    }
    Ok(())
}

pub fn uninstall(project: &Path, scopes: &[Scope], journal: &mut Journal) -> Result<()> {
    // Every file is checked before one is changed.
    let loaded: Vec<_> = scopes.iter().map(|scope| scope.load(project)).collect::<Result<_>>()?;
    for (scope, mut settings) in scopes.iter().zip(loaded) {
        let (file, before) = (scope.file(project)?, settings.text());
        settings.unregister().with_context(|| mend(&file))?;
        if settings.text() != before {
            let target = target(project, *scope)?;
            if settings.is_empty() && !file.is_symlink() {
                fs::remove_file(&target)
                    .with_context(|| format!("cannot remove {}", file.display()))?;
                // This fails, as it should, if `.claude/` holds anything else.
                let _ = (*scope != Scope::Global).then(|| fs::remove_dir(project.join(".claude")));
            } else {
                write(&target, &settings.text())?;
            }
            journal.steps.push(format!("Removed the hooks from {}", file.display()));
        }
        if !settings.registrations.is_empty() {
            let file = file.display();
            journal.notes.push(format!("{file} still runs neuralmind in a command that you wrote"));
        }
    }
    if journal.steps.is_empty() {
        journal.steps.push("There were no hooks to remove".into());
    }
    Ok(())
}

fn mend(file: &Path) -> String {
    format!("mend {} first", file.display())
}

pub fn config_dir() -> Result<PathBuf> {
    let configured = env::var_os("CLAUDE_CONFIG_DIR").filter(|folder| !folder.is_empty());
    configured
        .map(PathBuf::from)
        .or_else(|| Some(env::home_dir()?.join(".claude")))
        .context("cannot find your home directory; set CLAUDE_CONFIG_DIR")
}

/// The file to replace. The user's own links are followed, but a clone's may not leave the project.
fn target(project: &Path, scope: Scope) -> Result<PathBuf> {
    let file = scope.file(project)?;
    let existing = file.ancestors().find(|path| path.symlink_metadata().is_ok());
    let Some(existing) = existing else { return Ok(file) };
    let mut target = dunce::canonicalize(existing)
        .with_context(|| format!("{} is a broken link; remove it", existing.display()))?;
    target.extend(file.strip_prefix(existing)?);
    ensure!(
        scope == Scope::Global || target.starts_with(project),
        "{} is linked to {}, outside the project; remove the link, or use --global",
        file.display(),
        target.display()
    );
    Ok(target)
}

/// The local file names this machine's paths, so `git add -A` must not take it.
fn keep_out_of_git(project: &Path, file: &Path, journal: &mut Journal) {
    const RULE: &str = "**/.claude/settings.local.json";
    let inside = file.strip_prefix(project).unwrap_or(file).to_string_lossy();
    let checked = git::start(project, &["check-ignore", "-q", "--no-index", &inside])
        .and_then(|(child, _listed)| Ok(child.wait_with_output()?.status));
    // Any other code means that it is ignored, or that this is no repository.
    if !checked.is_ok_and(|status| status.code() == Some(1)) {
        return;
    }
    let exclude = || {
        let found = git::output(project, &["rev-parse", "--git-path", "info/exclude"])?;
        let list = project.join(String::from_utf8(found).ok()?.trim_end_matches('\n'));
        let rules = read(&list).ok()?.unwrap_or_default();
        // Already listed, it is a `.gitignore` that overrules it.
        (!rules.lines().any(|rule| rule == RULE)).then_some(())?;
        let gap = if rules.is_empty() || rules.ends_with('\n') { "" } else { "\n" };
        write(&list, &format!("{rules}{gap}{RULE}\n")).ok().map(|()| list)
    };
    match exclude() {
        Some(list) => journal.steps.push(format!("Listed that file in {}", list.display())),
        None => journal.notes.push(format!("add {} to .gitignore", shell_word(file))),
    }
}
