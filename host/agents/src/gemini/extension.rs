//! Our extension of Gemini CLI, which reaches every folder and touches no file of the user's.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::{Value, json};

use super::{ID, home};
use crate::finding::Finding;
use crate::install::hook_file::HookFile;
use crate::install::hook_line::{Command, Hook, Launch, Shell};
use crate::install::{
    Edits, Format, MARK, NAME, Part, UserFile, add_skill, binary, remove_skill, rewire, server,
};

const MANIFEST: (&str, &str) = ("gemini-extension.json", "the extension, with the MCP server,");
const HOOKS_FILE: (&str, &str) = ("hooks/hooks.json", "the hooks");

const EDITS: Option<&str> = Some("^(replace|write_file)$");

const HOOKS: [Hook; 10] = [
    Hook { event: "SessionStart", matcher: None, action: "session-start" },
    // It announces an automatic one before every request, whether or not it compresses.
    Hook { event: "PreCompress", matcher: Some("manual"), action: "session-start" },
    Hook { event: "BeforeAgent", matcher: None, action: "prompt-submit" },
    Hook { event: "BeforeTool", matcher: Some("^invoke_agent$"), action: "subagent-task" },
    // Nothing can be added before a tool runs.
    Hook { event: "AfterTool", matcher: EDITS, action: "stale-guard" },
    Hook { event: "AfterTool", matcher: EDITS, action: "edit-activity" },
    Hook { event: "AfterTool", matcher: Some("^read_file$"), action: "compress-read" },
    Hook { event: "AfterTool", matcher: Some("^run_shell_command$"), action: "compress-bash" },
    Hook { event: "AfterAgent", matcher: None, action: "stop" },
    Hook { event: "SessionEnd", matcher: Some("clear"), action: "session-end" },
];

pub fn install(edits: &mut Edits) -> Result<()> {
    let (folder, program, count) = (folder()?, binary()?, edits.changes.len());
    let manifest = json!({
        "name": NAME,
        "version": env!("CARGO_PKG_VERSION"),
        "description": format!("Code memory for coding agents. {MARK}."),
        "mcpServers": {NAME: server::entry(&program)?},
    });
    let mut hooks = HookFile::parse(&format!("{:#}\n", json!({"description": MARK})))?;
    let launch = Launch { program: &program, agent: ID, shell: Shell::NATIVE, per_second: 1000 };
    hooks.register(&HOOKS, &launch)?;

    edits.put(&folder.join(MANIFEST.0), MANIFEST.1, &format!("{manifest:#}\n"))?;
    edits.put(&folder.join(HOOKS_FILE.0), HOOKS_FILE.1, &hooks.text())?;
    add_skill(&folder, edits)?;
    if edits.changes.len() > count {
        edits
            .note("Gemini CLI runs hooks only in a folder that you trust, and asks you about that");
    }
    Ok(())
}

pub fn uninstall(edits: &mut Edits) -> Result<()> {
    let folder = folder()?;
    for (path, what) in [MANIFEST, HOOKS_FILE] {
        edits.take_out(&UserFile::own(folder.join(path)), &Part::Whole, what)?;
    }
    remove_skill(&folder, edits)
}

/// For a session that starts in `start`, in the project at `root`.
pub fn check(root: &Path, start: &Path) -> Result<Finding> {
    let (folder, init) = (folder()?, rewire(ID, root));
    let hooks = HookFile::load(&UserFile::own(folder.join(HOOKS_FILE.0)))?;
    let mut switched_off = None;
    for file in [home()?, start.join(".gemini")].map(|folder| folder.join("settings.json")) {
        let choices = &Format::Json.load(&file)?["hooksConfig"];
        let mut disabled = choices["disabled"].as_array().into_iter().flatten();
        if disabled.any(|line| Command::of(&json!({"command": line})).is_some()) {
            switched_off =
                Some(("one of the hooks", "our commands from `hooksConfig.disabled`", file));
            break;
        } else if let Some(is_on) = choices["enabled"].as_bool() {
            switched_off = (!is_on).then_some(("every hook", "`hooksConfig.enabled`", file));
        }
    }
    let shown = folder.display();

    Ok(if hooks.registrations.is_empty() || !folder.join(MANIFEST.0).exists() {
        Finding::warn("the extension is not installed", init)
    } else if is_disabled_in(start)? {
        Finding::warn("the extension is disabled", format!("run `gemini extensions enable {NAME}`"))
    } else if let Some((which, key, file)) = switched_off {
        Finding::warn(
            format!("{which} is turned off"),
            format!("remove {key} in {}", file.display()),
        )
    } else if is_distrusted(start)? {
        Finding::warn(
            "it runs no hooks in a folder that you do not trust",
            "start `gemini` here, and type /permissions",
        )
    } else if let Some(problem) = hooks.problem(&HOOKS, &shown) {
        Finding::warn(problem, init)
    } else {
        Finding::ok(format!("wired by {shown}"))
    })
}

/// Its rules are folders, such as `!/home/ann/*` for off in that one and below. The last wins.
fn is_disabled_in(start: &Path) -> Result<bool> {
    let choices = Format::Json.load(&folder()?.with_file_name("extension-enablement.json"))?;
    let rules = choices[NAME]["overrides"].as_array().into_iter().flatten();
    let fits = |rule: &&str| {
        let rule = rule.trim_start_matches('!');
        rule.strip_suffix('*').map_or(start == Path::new(rule), |above| start.starts_with(above))
    };
    Ok(rules.filter_map(Value::as_str).rfind(fits).is_some_and(|rule| rule.starts_with('!')))
}

/// By the nearest folder that the user has decided on. Of any other, Gemini CLI asks.
fn is_distrusted(start: &Path) -> Result<bool> {
    let choices = Format::Json.load(&home()?.join("trustedFolders.json"))?;
    let nearest = start.ancestors().find_map(|folder| choices.get(folder.to_str()?));
    Ok(nearest.is_some_and(|choice| choice == "DO_NOT_TRUST"))
}

fn folder() -> Result<PathBuf> {
    Ok(home()?.join("extensions").join(NAME))
}
