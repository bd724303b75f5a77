//! Whole commands, run against real git in a temporary Hermes home.

mod browsing;
mod leftovers;
mod random_trees;
mod recording;
mod restoring;
mod sharing;

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, BufRead};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use clap::Parser;
use serde_json::{Value, json};

use crate::tracked::{MEMORY, USER};
use crate::{cli, platform};

const PLUGIN_CONFIG: &str = "plugins/neuralmind/config.json";
const REPOSITORY: &str = "plugin-data/memory-rewind/history.git";

/// Each file's bytes, and whether it is executable.
type Files = BTreeMap<String, (Vec<u8>, bool)>;

#[derive(Parser)]
struct CommandLine {
    #[command(flatten)]
    args: cli::Args,
}

struct Home(tempfile::TempDir);

impl Home {
    fn new() -> Self {
        let home = Self(tempfile::tempdir().unwrap());
        home.write(PLUGIN_CONFIG, r#"{"rewind": true}"#);
        home
    }

    fn path(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    fn write(&self, path: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), bytes).unwrap();
    }

    fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    fn remember(&self, entries: &[&str]) {
        self.write(MEMORY, entries.join("\n§\n"));
    }

    fn configure(&self, settings: &str) {
        self.write(
            "config.yaml",
            format!("plugins: {{entries: {{neuralmind: {{settings: {{{settings}}}}}}}}}"),
        );
    }

    fn execute(&self, arguments: &[&str], input: &mut dyn BufRead) -> Result<String> {
        let start = ["rewind", "--hermes-home", self.0.path().to_str().unwrap()];
        let mut out = Vec::new();
        cli::execute(
            CommandLine::try_parse_from(start.iter().chain(arguments))?.args,
            input,
            &mut out,
        )?;
        Ok(String::from_utf8_lossy(&out).into_owned())
    }

    #[track_caller]
    fn run(&self, arguments: &[&str]) -> String {
        self.execute(arguments, &mut io::empty()).unwrap()
    }

    #[track_caller]
    fn assert_fails(&self, arguments: &[&str], expected: &str) {
        assert_has(
            &format!("{:#}", self.execute(arguments, &mut io::empty()).unwrap_err()),
            expected,
        );
    }

    /// Runs the undo command that a restore printed.
    fn undo(&self, restore_output: &str) {
        let words = shlex::split(restore_output.rsplit_once("Undo with: ").unwrap().1).unwrap();
        let arguments = words.iter().map(String::as_str).skip_while(|word| *word != "restore");
        self.run(&arguments.chain(["--yes"]).collect::<Vec<_>>());
    }

    fn send(&self, event: &Value) {
        assert_eq!(self.execute(&["hook"], &mut event.to_string().as_bytes()).unwrap(), "");
    }

    fn start_turn(&self) {
        self.send(&json!({"event": "turn_start"}));
    }

    /// Returns the id of the version that holds the present state.
    fn snapshot(&self, message: &str) -> String {
        self.run(&["snapshot", "-m", message]);
        self.git(&["rev-parse", "HEAD"]).trim().to_owned()
    }

    fn subjects(&self) -> Vec<String> {
        let log: Vec<Value> =
            serde_json::from_str(&self.run(&["log", "--json", "-n", "1000"])).unwrap();
        log.iter().map(|version| version["subject"].as_str().unwrap().to_owned()).collect()
    }

    fn recorded(&self) -> Vec<String> {
        self.git(&["ls-tree", "-r", "-z", "--name-only", "HEAD"])
            .split_terminator('\0')
            .map(str::to_owned)
            .collect()
    }

    /// Plain git on the history, with the home as its work tree.
    #[track_caller]
    fn git(&self, arguments: &[&str]) -> String {
        let output = Command::new("git")
            .env_clear()
            .env("PATH", std::env::var_os("PATH").unwrap())
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .current_dir(self.0.path())
            .args([
                "-c",
                "user.name=test",
                "-c",
                "user.email=test@localhost",
                "--git-dir",
                REPOSITORY,
            ])
            .args(arguments)
            .output()
            .unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    fn files_under(&self, path: &str) -> Files {
        let Ok(entries) = fs::read_dir(self.path(path)) else {
            let file = fs::read(self.path(path))
                .and_then(|bytes| Ok((bytes, fs::metadata(self.path(path))?)));
            let file = file.map(|(bytes, metadata)| {
                (path.to_owned(), (bytes, platform::is_executable(&metadata)))
            });
            return file.into_iter().collect();
        };
        let child = |entry: fs::DirEntry| format!("{path}/{}", entry.file_name().to_str().unwrap());
        entries.flat_map(|entry| self.files_under(&child(entry.unwrap()))).collect()
    }

    fn knowledge(&self) -> Files {
        [MEMORY, USER, "SOUL.md", "skills"]
            .into_iter()
            .flat_map(|path| self.files_under(path))
            .collect()
    }
}

#[track_caller]
fn assert_has(text: &str, expected: &str) {
    assert!(text.contains(expected), "no {expected:?} in:\n{text}");
}

fn set_executable(path: &Path, executable: bool) {
    platform::set_permissions(path, &fs::metadata(path).unwrap().permissions(), executable)
        .unwrap();
}

/// Waits until the cache will trust what was just written.
fn let_the_clock_move_on() {
    std::thread::sleep(std::time::Duration::from_millis(150));
}
