//! The one place that starts git, cut off from the user's own git setup.

use std::io::{self, BufWriter, Read, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;
use std::{env, thread};

use anyhow::{Context, Result, ensure};

use crate::lock::Lock;

const TIMEOUT: Duration = Duration::from_secs(60);

pub const AUTHOR: &str = "neuralmind";
pub const EMAIL: &str = "neuralmind@localhost";

/// These also override the repository's own configuration, which a backup may have replaced.
const CONFIGURATION: &[&str] = &[
    "core.hooksPath=/dev/null",
    "core.attributesFile=/dev/null",
    "core.fsmonitor=false",
    "commit.gpgSign=false",
    "log.showSignature=false",
    "log.showRoot=true",
    "log.follow=false",
    // Nothing is checked out, so no name is dangerous to git.
    "core.protectNTFS=false",
    "core.protectHFS=false",
    // A version is one pack, synced before the branch points to it.
    "fastimport.unpackLimit=0",
    "core.fsync=objects,pack-metadata,reference",
    // An imported backup replaces files by name: keep none that describes other objects.
    "gc.writeCommitGraph=false",
    "gc.packRefs=false",
    "gc.autoDetach=false",
];

/// Runs git commands in one repository.
pub struct Git<'a> {
    pub repository: &'a Path,
    /// Git and its children hold it too, so if we are killed the next writer waits for them.
    pub lock: Option<&'a Lock>,
}

impl Git<'_> {
    pub fn run(&self, arguments: &[&str]) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.feed(arguments, |_| Ok(()))?).into_owned())
    }

    /// Runs git with what `input` writes on its standard input, and returns its output.
    pub fn feed(
        &self,
        arguments: &[&str],
        input: impl FnOnce(&mut dyn Write) -> io::Result<()> + Send,
    ) -> Result<Vec<u8>> {
        let mut command = command(self.repository);
        if let Some(lock) = self.lock {
            lock.share_with(&mut command).context("cannot pass the history's lock to git")?;
        }
        let mut child = command
            .args(arguments)
            .spawn()
            .context("cannot run git; install it and put it on PATH")?;
        let pipes = child.stdin.take().zip(child.stdout.take()).zip(child.stderr.take());
        let ((stdin, stdout), stderr) = pipes.context("git has no pipes")?;
        let (output, complaint) = (drain(stdout), drain(stderr));
        let output = thread::scope(|scope| {
            // A write fails only when git has stopped, and its status then says why.
            scope.spawn(move || input(&mut BufWriter::with_capacity(1 << 16, stdin)));
            output.recv_timeout(TIMEOUT).inspect_err(|_| drop(child.kill()))
        });
        let status = child.wait()?;
        let name = arguments
            .iter()
            .find(|word| !word.starts_with('-') && !word.contains('='))
            .unwrap_or(&"");
        let output = output
            .with_context(|| format!("git {name} did not finish in {} s", TIMEOUT.as_secs()))??;
        ensure!(
            status.success(),
            "git {name} failed in {} ({status}): {}",
            self.repository.display(),
            String::from_utf8_lossy(&complaint.recv_timeout(TIMEOUT)??).trim()
        );
        Ok(output)
    }
}

fn command(repository: &Path) -> Command {
    let mut command = Command::new("git");
    for (name, _) in env::vars_os().filter(|(name, _)| name.as_encoded_bytes().starts_with(b"GIT_"))
    {
        command.env_remove(name);
    }
    command
        .env("GIT_DIR", repository)
        .envs([
            ("GIT_CONFIG_GLOBAL", "/dev/null"),
            ("GIT_CONFIG_NOSYSTEM", "1"),
            ("GIT_AUTHOR_NAME", AUTHOR),
            ("GIT_AUTHOR_EMAIL", EMAIL),
            ("GIT_COMMITTER_NAME", AUTHOR),
            ("GIT_COMMITTER_EMAIL", EMAIL),
            ("LC_ALL", "C"),
        ])
        .args(["--no-pager", "--literal-pathspecs", "--no-replace-objects"])
        .args(CONFIGURATION.iter().flat_map(|setting| ["-c", setting]))
        .current_dir(repository)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    command
}

fn drain(mut pipe: impl Read + Send + 'static) -> mpsc::Receiver<io::Result<Vec<u8>>> {
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        let mut bytes = Vec::new();
        sender.send(pipe.read_to_end(&mut bytes).map(|_| bytes))
    });
    receiver
}
