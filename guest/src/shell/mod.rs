//! Tells which files a shell command has shown to the agent.

mod place;
mod programs;
mod syntax;
#[cfg(test)]
mod tests;

use neuralmind_common::UNKNOWN_EXIT_CODE;

use self::place::Place;
use self::programs::{Effect, effect};
use self::syntax::{Command, Condition, Pipeline};
use crate::lists::distinct;
use crate::wit::conversation::ShellReads;

/// A command that shows more is a sweep. This also bounds a hook's work.
const MAX_FILES: usize = 16;
/// How many shells may run one another.
const MAX_SHELLS: usize = 3;
/// A longer word is not worth taking for a path.
const MAX_PATH_BYTES: usize = 1024;

/// What `line` has read, given that it either started or ended in `folder`.
pub fn reads(line: &str, exit_code: i32, folder: &str) -> ShellReads {
    let mut walk = Walk { folder: Some(Place::default()), files: Vec::new(), shells: 0 };
    let pipelines = syntax::parse(line).unwrap_or_default();
    walk.follow(&pipelines, ![0, UNKNOWN_EXIT_CODE].contains(&exit_code));
    let Walk { folder: end, files, .. } = walk;

    let spelled = |files: &[Place]| {
        let paths: Vec<_> = files.iter().map(Place::spelled).collect();
        distinct(paths.iter()).cloned().collect()
    };
    let from_end: Vec<_> = files.iter().filter_map(|it| it.seen_from(end.as_ref())).collect();
    ShellReads {
        if_started: spelled(&files),
        if_ended: end.is_none_or(|end| end.may_be(folder)).then(|| spelled(&from_end)),
    }
}

struct Walk {
    /// Where the shell is, if that is known.
    folder: Option<Place>,
    files: Vec<Place>,
    shells: usize,
}

impl Walk {
    fn follow(&mut self, pipelines: &[Pipeline], has_failed: bool) {
        // A failure is somewhere in the last chain of `&&` and `||`, and what follows it never ran.
        let chain = pipelines.iter().rposition(|it| it.condition == Condition::Always);
        for (nth, pipeline) in pipelines.iter().enumerate() {
            let is_suspect = has_failed && chain.is_none_or(|start| nth >= start);
            let is_last = nth + 1 == pipelines.len();
            let Some((first, filters)) = pipeline.commands.split_first() else { continue };
            let (effect, known) = (effect(&first.words), self.files.len());
            let is_plain = matches!(effect, Effect::Shows(_) | Effect::Enters(_));
            let is_shown = filters.iter().all(passes_on) && !first.is_redirected;
            let may_have_failed = is_suspect && (is_last || !is_plain);
            match (pipeline.condition, effect) {
                (Condition::IfFailed, Effect::Enters(_)) => self.folder = None,
                (Condition::IfFailed, _) => {}
                (_, effect) => self.apply(first, effect, may_have_failed),
            }
            if !is_shown {
                self.files.truncate(known);
            }
            if may_have_failed {
                return;
            }
        }
    }

    fn apply(&mut self, command: &Command, effect: Effect, may_have_failed: bool) {
        match effect {
            Effect::Shows(_) | Effect::Enters(_) if may_have_failed => {}
            Effect::Shows(files) => {
                let input = command.input.as_deref().filter(|_| files.is_empty());
                for file in files.into_iter().chain(input).take(MAX_FILES - self.files.len()) {
                    self.files.extend(self.reach(file));
                }
            }
            Effect::Enters(folder) => self.folder = folder.and_then(|it| self.reach(it)),
            Effect::Runs(line) if self.shells < MAX_SHELLS => {
                self.shells += 1;
                self.apart(&syntax::parse(&line).unwrap_or_default(), may_have_failed);
                self.shells -= 1;
            }
            // Brackets elsewhere hold arguments, or follow a function's name.
            _ if command.words.iter().flatten().all(|word| word.starts_with(['[', '.'])) => {
                self.apart(&command.group, may_have_failed);
            }
            Effect::Runs(_) | Effect::Other => {}
        }
    }

    /// Follows a shell of its own, whose `cd` ends with it.
    fn apart(&mut self, pipelines: &[Pipeline], has_failed: bool) {
        let folder = self.folder.clone();
        self.follow(pipelines, has_failed);
        self.folder = folder;
    }

    fn reach(&self, path: &str) -> Option<Place> {
        (path.len() <= MAX_PATH_BYTES).then(|| Place::reach(self.folder.as_ref(), path))?
    }
}

/// Whether the agent sees the text that is piped to `command`, and not a count or a search's result.
fn passes_on(command: &Command) -> bool {
    let is_filter = matches!(effect(&command.words), Effect::Shows(files) if files.is_empty());
    is_filter && !command.is_redirected
}
