//! Runs the command that a user chose for a drain: without tools, and unseen by our own hooks.

use std::fs::File;
use std::io::{Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};

/// Far more than five lessons take.
const MAX_OUTPUT_BYTES: u64 = 256 << 10;

/// What an agent needs on its command line to answer once, with nothing but text.
struct Agent {
    name: &'static str,
    /// The user may type these, and they are dropped, since `flags` has them in their place.
    implied: &'static [&'static str],
    /// These would give it tools.
    refused: &'static [&'static str],
    flags: &'static [&'static str],
    /// Whether the prompt is the last argument, and not standard input.
    takes_argument: bool,
}

const AGENTS: [Agent; 2] = [
    Agent {
        name: "claude",
        implied: &["-p", "--print"],
        refused: &["--tools", "--mcp-config", "--chrome"],
        flags: &[
            "--print",
            "--tools=",
            "--strict-mcp-config",
            "--disable-slash-commands",
            "--no-session-persistence",
        ],
        takes_argument: false,
    },
    Agent {
        name: "hermes",
        implied: &["chat", "-q", "--query", "-Q", "--quiet", "-z", "--oneshot"],
        refused: &["-t", "--toolsets"],
        // An empty list of toolsets means all of them; this one has no tools by default.
        flags: &[
            "--quiet",
            "--toolsets=context_engine",
            "--ignore-rules",
            "--source=tool",
            "--query",
        ],
        takes_argument: true,
    },
];

/// A command that turns a prompt into a reply.
pub struct Distiller {
    program: PathBuf,
    args: Vec<String>,
    agent: Option<&'static Agent>,
    timeout: Duration,
}

impl Distiller {
    /// Reads a command line as a shell would split it. No shell runs it.
    pub fn new(line: &str, timeout: Duration) -> Result<Self> {
        let words =
            shlex::split(line).with_context(|| format!("{line:?} has an unclosed quote"))?;
        let (name, args) =
            words.split_first().context("the command is empty; try \"claude -p\"")?;
        let program = which::which(name).ok().with_context(|| {
            format!("cannot find the program {name:?}; install it, or give its path")
        })?;
        let stem = Path::new(name).file_stem().unwrap_or_default();
        let agent = AGENTS.iter().find(|agent| stem == agent.name);
        let args = agent.map_or_else(|| Ok(args.to_vec()), |agent| agent.arguments(args))?;
        Ok(Self { program: std::path::absolute(program)?, args, agent, timeout })
    }

    /// Whether it is a program whose tools we know how to turn off.
    pub fn is_without_tools(&self) -> bool {
        self.agent.is_some()
    }

    /// Its standard output for `prompt`.
    pub fn ask(&self, prompt: &str) -> Result<String> {
        // Files, not pipes: a process that it leaves behind would hold a pipe open.
        let (stdout, stderr) = (tempfile::tempfile()?, tempfile::tempfile()?);
        let mut command = Command::new(&self.program);
        command.args(&self.args).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?);
        // Hermes adds its task board's tools to any toolset while that variable is set.
        command.env("NEURALMIND_BYPASS", "1").env_remove("HERMES_KANBAN_TASK");
        // An agent started in the project would load the project's instructions and hooks.
        let nowhere = self.agent.map(|_| tempfile::tempdir()).transpose()?;
        if let Some(folder) = &nowhere {
            command.current_dir(folder);
        }
        if self.agent.is_some_and(|agent| agent.takes_argument) {
            command.arg(prompt).stdin(Stdio::null());
        } else {
            let mut stdin = tempfile::tempfile()?;
            stdin.write_all(prompt.as_bytes())?;
            stdin.rewind()?;
            command.stdin(stdin);
        }
        let child =
            command.spawn().with_context(|| format!("cannot run {}", self.program.display()))?;
        let status = wait(child, self.timeout)?;
        let (reply, complaint) = (text(stdout)?, text(stderr)?);
        let last_words =
            reply.lines().chain(complaint.lines()).rfind(|line| !line.trim().is_empty());
        ensure!(
            status.success(),
            "the command ended with {status}: {}",
            last_words.unwrap_or("no output")
        );
        Ok(reply)
    }
}

impl Agent {
    fn arguments(&self, typed: &[String]) -> Result<Vec<String>> {
        let mut names = typed.iter().filter_map(|arg| arg.split('=').next());
        if let Some(flag) = names.find(|name| self.refused.contains(name)) {
            bail!("a drain runs {} without tools; leave out {flag}", self.name);
        }
        let subcommand = self.takes_argument.then_some("chat");
        let own = typed.iter().map(String::as_str).filter(|arg| !self.implied.contains(arg));
        Ok(subcommand
            .into_iter()
            .chain(own)
            .chain(self.flags.iter().copied())
            .map(str::to_owned)
            .collect())
    }
}

fn wait(mut child: Child, timeout: Duration) -> Result<ExitStatus> {
    let started = Instant::now();
    while started.elapsed() < timeout {
        if let Some(status) = child.try_wait()? {
            return Ok(status);
        }
        thread::sleep(Duration::from_millis(20));
    }
    child.kill()?;
    child.wait()?;
    bail!("the command gave no reply within {} s; raise --timeout", timeout.as_secs())
}

fn text(mut file: File) -> Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.take(MAX_OUTPUT_BYTES).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn arguments(agent: &Agent, typed: &str) -> Result<String> {
        Ok(agent.arguments(&shlex::split(typed).unwrap())?.join(" "))
    }

    #[test]
    fn the_users_options_are_kept_and_the_prompt_comes_last() {
        let line = arguments(&AGENTS[1], "-p work chat -q -m small").unwrap();
        assert!(line.starts_with("chat -p work -m small --quiet") && line.ends_with(" --query"));
    }

    #[test]
    fn options_that_give_tools_are_refused() {
        assert!(arguments(&AGENTS[0], "-p --tools=Bash").is_err());
        assert!(arguments(&AGENTS[1], "chat -t terminal -q").is_err());
    }
}
