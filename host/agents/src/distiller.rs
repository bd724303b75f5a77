//! Runs the command that a user chose for a drain: without tools, and unseen by our own hooks.

mod words;

use std::fs::File;
use std::io::{Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};

use crate::agent::OneShot;
use crate::list::AGENTS;

/// Far more than five lessons take.
const MAX_OUTPUT_BYTES: u64 = 256 << 10;

/// A command that turns a prompt into a reply.
pub struct Distiller {
    program: PathBuf,
    args: Vec<String>,
    agent: Option<&'static OneShot>,
    timeout: Duration,
}

impl Distiller {
    /// Reads a command line as this system would split it. No shell runs it.
    pub fn new(line: &str, timeout: Duration) -> Result<Self> {
        let words =
            words::split(line).with_context(|| format!("{line:?} has an unclosed quote"))?;
        let (name, args) =
            words.split_first().context("the command is empty; try \"claude -p\"")?;
        let program = which::which(name).ok().with_context(|| {
            format!("cannot find the program {name:?}; install it, or give its path")
        })?;
        let stem = Path::new(name).file_stem().unwrap_or_default().to_string_lossy();
        // On Windows and macOS, `Claude` starts `claude`, whose tools must be turned off all the same.
        let agent = AGENTS.iter().find(|it| stem.eq_ignore_ascii_case(it.names().id));
        let agent = agent.and_then(|it| it.one_shot());
        let args =
            agent.map_or_else(|| Ok(args.to_vec()), |agent| arguments(&stem, agent, args))?;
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
        command.env("NEURALMIND_BYPASS", "1");
        for name in AGENTS.iter().filter_map(|it| it.one_shot()).flat_map(|it| it.refused_variables)
        {
            command.env_remove(name);
        }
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

/// The arguments that make the agent called `name` answer once, with the user's `typed` ones.
fn arguments(name: &str, agent: &OneShot, typed: &[String]) -> Result<Vec<String>> {
    let mut flags = typed.iter().filter_map(|arg| arg.split('=').next());
    if let Some(flag) = flags.find(|flag| agent.refused.contains(flag)) {
        bail!("a drain runs {name} without tools; leave out {flag}");
    }
    let own = typed.iter().map(String::as_str).filter(|arg| !agent.implied.contains(arg));
    let all = agent.subcommand.into_iter().chain(own).chain(agent.flags.iter().copied());
    Ok(all.map(str::to_owned).collect())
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
    use crate::agent::Agent;
    use crate::claude::Claude;
    use crate::hermes::Hermes;

    fn line(agent: &dyn Agent, typed: &str) -> Result<String> {
        Ok(arguments("it", agent.one_shot().unwrap(), &shlex::split(typed).unwrap())?.join(" "))
    }

    #[test]
    fn the_users_options_are_kept_and_the_prompt_comes_last() {
        let line = line(&Hermes, "-p work chat -q -m small").unwrap();
        assert!(line.starts_with("chat -p work -m small --quiet") && line.ends_with(" --query"));
    }

    #[test]
    fn options_that_give_tools_are_refused() {
        assert!(line(&Claude, "-p --tools=Bash").is_err());
        assert!(line(&Hermes, "chat -t terminal -q").is_err());
    }
}
