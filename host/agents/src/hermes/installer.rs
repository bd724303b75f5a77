//! Our plugin and MCP server in a Hermes home.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use neuralmind_runtime::Project;
use neuralmind_scan::build_command;

use super::home::Home;
use super::{profiles, server};
use crate::install::{
    Edits, Format, Journal, NAME, Part, Verb, binary, remove_skill, shell_word, utf8, yaml_text,
};

/// The kind of place that a home is in the receipt.
pub(super) const HOMES: &str = "hermes";
const ENABLED: [&str; 2] = ["plugins", "enabled"];
const LISTING: &str = "the plugin's entry";

/// What to install. Whatever is `None` stays as it is.
#[derive(Default)]
pub struct Options {
    /// The project for every session, or none to follow each session's directory.
    pub pin: Option<Option<PathBuf>>,
    pub rewind: Option<bool>,
    pub no_enable: bool,
    pub mcp: bool,
}

pub fn install(home: &Home, options: &Options, edits: &mut Edits) -> Result<()> {
    require(home)?;
    let plugin = home.plugin();
    let folder = plugin.folder.display();
    ensure!(
        !plugin.folder.is_symlink(),
        "{folder} is a symbolic link; remove it with `neuralmind install-hermes-plugin --uninstall`"
    );
    // All that can be refused is read before anything is written.
    let (wiring, old) = (home.wiring()?, plugin.config()?);
    let mut config = old.clone();
    config.binary = Some(binary()?);
    config.rewind = options.rewind.unwrap_or(config.rewind);
    if let Some(pin) = &options.pin {
        config.project = pin.as_deref().map(utf8).transpose()?.map(str::to_owned);
    }
    // A server that the user has removed since stays removed.
    config.mcp = options.mcp || (config.mcp && wiring.has_server);
    let (pin, rewind, mcp) = (config.project.clone(), config.rewind, config.mcp);

    let is_hermess = plugin.belongs_to_hermes();
    if config != old || !is_hermess && !plugin.is_current() {
        let what = if is_hermess { "only config.json" } else { "the plugin" };
        edits.act(Verb::Install, what, &plugin.folder, || {
            if !is_hermess {
                plugin.copy_files()?;
            }
            plugin.configure(config)
        })?;
    }
    edits.list_place(HOMES, &home.path, true);
    if is_hermess && !plugin.is_ours() {
        edits.note(format!(
            "{folder} is the Python NeuralMind's plugin; to replace it, run `{}` and install again",
            home.command_line(&["plugins", "remove", NAME])
        ));
    }
    edits.journal.steps.extend(home.profile().map(|name| format!("That is the profile {name}")));
    describe_pin(pin.as_deref(), &mut edits.journal);
    if rewind {
        edits.journal.steps.push("It keeps a history of Hermes's memory and skills".into());
    }

    let enable = home.command_line(&["plugins", "enable", NAME]);
    if wiring.is_disabled {
        edits.note(format!("the plugin is disabled, and stays so until you run `{enable}`"));
    } else if !home.is_set_up() {
        edits.note(format!("Hermes is not set up there yet; once it is, run `{enable}`"));
    } else if !wiring.is_enabled && options.no_enable {
        edits.note(format!("the plugin is not enabled yet; run `{enable}`"));
    } else if !wiring.is_enabled {
        note_unlisted_plugins(home, edits)?;
        let add = |text: &str| yaml_text::push(text, &ENABLED, NAME);
        edits.add(&home.config_file(), Part::item(&ENABLED, NAME), LISTING, add)?;
        edits.journal.steps.push("New sessions get it; restart a gateway that is running".into());
    }
    note_multiplexer(home, &mut edits.journal);
    match mcp {
        true if home.is_set_up() => server::register(home, pin.as_deref(), edits)?,
        true => edits.note("run this again once Hermes is set up, to register the MCP server"),
        false => {}
    }
    Ok(())
}

pub fn uninstall(home: &Home, edits: &mut Edits) -> Result<()> {
    require(home)?;
    let (plugin, config) = (home.plugin(), home.config_file());
    if plugin.config().is_ok_and(|config| config.mcp) {
        server::entry(home, None)?.remove(edits)?;
    }
    // Hermes's own `plugins remove` leaves these, and a later install would then stay disabled.
    for part in [
        Part::member(Format::Yaml, &["plugins", "entries", NAME]),
        Part::item(&["plugins", "disabled"], NAME),
        Part::item(&ENABLED, NAME),
    ] {
        edits.take_out(&config, &part, LISTING)?;
    }
    remove_skill(&home.path, edits)?;
    if plugin.folder.symlink_metadata().is_ok() {
        // Hermes keeps records of what it installed, but would follow a link.
        let is_hermess = plugin.belongs_to_hermes() && !plugin.folder.is_symlink();
        edits.act(Verb::Remove, "the plugin", &plugin.folder, || {
            match is_hermess && home.can_run() {
                true => home.run(&["plugins", "remove", NAME]).map(drop),
                false => plugin.remove(),
            }
        })?;
    }
    edits.list_place(HOMES, &home.path, false);
    Ok(())
}

fn require(home: &Home) -> Result<()> {
    ensure!(
        home.path.is_dir(),
        "there is no Hermes home at {}; run `hermes setup`, or pass --hermes-home",
        home.path.display()
    );
    Ok(())
}

/// Hermes enables the plugins of a home from before it had the list, unless that is there by then.
fn note_unlisted_plugins(home: &Home, edits: &mut Edits) -> Result<()> {
    let has_list = Format::Yaml.load(&home.config_file().path)?[ENABLED[0]][ENABLED[1]].is_array();
    let mut plugins = fs::read_dir(home.path.join("plugins")).into_iter().flatten().flatten();
    if !has_list && plugins.any(|it| it.file_name() != NAME && it.path().is_dir()) {
        let list = home.command_line(&["plugins", "list"]);
        edits.note(format!(
            "Hermes loads only the plugins that are enabled; check yours with `{list}`"
        ));
    }
    Ok(())
}

fn note_multiplexer(home: &Home, journal: &mut Journal) {
    let Some(root) = profiles::multiplexer(&home.path) else { return };
    let gateway = Home { path: root.to_owned() };
    let is_enabled = gateway.wiring().is_ok_and(|it| it.is_enabled && !it.is_disabled);
    if !is_enabled || !gateway.plugin().exists() {
        journal.notes.push(format!(
            "the gateway that serves every profile loads only its own profile's plugins; also run \
             `neuralmind install-hermes-plugin --hermes-home {}`, and to keep that profile out, \
             put NEURALMIND_BYPASS=1 in its .env",
            shell_word(root)
        ));
    }
}

fn describe_pin(pin: Option<&str>, journal: &mut Journal) {
    let Some(pin) = pin else {
        return journal.steps.push("It serves the built project that a session works in".into());
    };
    journal.steps.push(format!("It is pinned to {pin}, for every session (--unpin undoes that)"));
    if Project::open(Path::new(pin)).is_err() {
        let build = build_command(Path::new(pin), "");
        journal.notes.push(format!("that project is not built yet; run {build}"));
    }
}
