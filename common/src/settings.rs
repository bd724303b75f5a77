//! The one table of settings. A row gives the code its typed setting, the manual its line, and
//! `doctor` its check.

/// What a setting's variable starts with.
pub const PREFIX: &str = "NEURALMIND_";

/// A setting whose values are `T`.
#[derive(Clone, Copy)]
pub struct Setting<T> {
    /// Its variable's name, without [`PREFIX`].
    pub name: &'static str,
    /// Its value when it is unset, or set to something that makes no sense.
    pub default: T,
}

impl<T: Value> Setting<T> {
    /// Its value, when the user has written `text` for it.
    pub fn read(self, text: Option<&str>) -> T {
        text.and_then(T::parse).unwrap_or(self.default)
    }
}

/// A setting of any type, as the manual and `doctor` see it.
pub struct Row {
    /// As in [`Setting::name`].
    pub name: &'static str,
    /// Its heading in the manual.
    pub topic: &'static str,
    /// What it does, in Markdown.
    pub effect: &'static str,
    /// Its default, in Markdown.
    pub default: fn() -> String,
    /// What a value must be, unless the text is one.
    pub objection: fn(&str) -> Option<&'static str>,
    /// What else is true of it.
    pub marks: &'static [Mark],
}

/// Something that is true of a few settings.
#[derive(PartialEq)]
pub enum Mark {
    /// Turned from its default, this switch silences a main part of the memory, so `doctor` warns.
    Silencing,
    /// The component reads it: the host passes it on as an option of each turn.
    ForGuest,
}

impl Row {
    /// The row of the setting called `name`.
    pub fn named(name: &str) -> Option<&'static Self> {
        ROWS.iter().find(|row| row.name == name)
    }
}

macro_rules! settings {
    ($($topic:literal { $($(#[doc = $effect:literal])+ $name:ident: $type:ty = $default:expr $(, $mark:ident)*;)* })*) => {
        $($(
            $(#[doc = $effect])+
            pub const $name: Setting<$type> = Setting { name: stringify!($name), default: $default };
        )*)*

        /// Every setting, in the manual's order.
        pub static ROWS: &[Row] = &[$($(Row {
            name: stringify!($name),
            topic: $topic,
            effect: concat!($($effect),+).trim_ascii(),
            default: || $name.default.markdown(),
            objection: |text| <$type>::parse(text).is_none().then_some(<$type>::EXPECTED),
            marks: &[$(Mark::$mark),*],
        }),*),*];
    };
}

settings! {
    "Everything" {
        /// Hooks do nothing, and nor do a [fleet](fleet.md)'s scripts.
        BYPASS: bool = false, Silencing;
        /// Nothing of a session is recorded, and the team's links are not imported. What is stored
        /// is still used, and code and decisions may be shown twice.
        NO_LEARN: bool = false, Silencing;
        /// The most characters that one hook adds, all blocks together. It can only be lowered:
        /// most agents move text of over 10,000 to a file.
        MAX_CHARS: u32 = 9_500;
        /// You are shown [one line for each block](log.md#a-line-for-each-block), which the model
        /// does not get.
        SHOW_BLOCKS: bool = false, ForGuest;
        /// Seconds after which a hook gives up, and logs why. Keep it under the agent's own limit.
        HOOK_TIMEOUT: f64 = 4.0;
        /// Hooks and commands say what they do, on standard error and in
        /// [`.neuralmind/debug.log`](doctor.md#the-debug-log).
        DEBUG: bool = false;
        /// The project for Hermes, the fleet shims and the MCP server, wherever they run. Other
        /// agents' hooks do not read it.
        PROJECT: Option<String> = None;
    }
    "[Recall](recall.md)" {
        /// Recall: prompts get the files that they are about.
        SYNAPSE_INJECT: bool = true, Silencing;
        /// Recall also shows code: the likeliest definitions, and the lines that hold the prompt's
        /// words.
        RECALL_EXCERPT: bool = true;
        /// How sure recall must be that the agent will need a file, up to 1. With `0` it answers
        /// whenever anything matches.
        RECALL_MIN_SIMILARITY: f64 = 0.35;
        /// Subagents get recall, lessons and decisions for their task.
        SUBAGENT_RECALL: bool = true;
    }
    "[Recap](recap.md)" {
        /// Prompts, edits and [the log](log.md) are recorded, and a new session gets the recap.
        SESSION_RECAP: bool = true, Silencing;
        /// A session that is older than this many days gives no recap.
        SESSION_RECAP_MAX_AGE_DAYS: f64 = 14.0;
        /// A recap also has how its session ended: the agent's last words, its commits, and the
        /// files that its shell commands changed.
        RECAP_OUTCOME: bool = true, ForGuest;
        /// How long `neuralmind sessions` can find a session whose record is gone, and `stats`
        /// counts it. `0` keeps no digests.
        SESSION_DIGEST_DAYS: f64 = 90.0, ForGuest;
        /// The [gateway senders](recap.md#gateways) who share a recap with your own sessions, as
        /// `telegram:123,discord:456`, or `none`. Unset, all of them do.
        RECAP_SENDERS: Option<String> = None;
        /// Bytes of shell output kept for `neuralmind last`, from both ends. `0` keeps none.
        OUTPUT_CACHE_MAX: u32 = 2 << 20, ForGuest;
    }
    "[Decisions](decisions.md)" {
        /// Prompts get the decisions that are related to them.
        PROVENANCE_INJECT: bool = true;
        /// A file's decisions and lessons are shown when the agent first reads or edits it.
        STALE_GUARD: bool = true;
        /// `decisions scan --quiet`, which is for git hooks, marks decisions as stale.
        DECISION_SCAN: bool = true;
    }
    "[Learning](learning.md)" {
        /// Files that a session edits together are linked. The order in which it opens files is
        /// recorded either way.
        REUSE_FEEDBACK: bool = true;
        /// The team's links are imported from `.neuralmind-team-memory.json`.
        TEAM_MEMORY: bool = true;
        /// A [summary of the links](learning.md#synapse_memorymd) is written when a session starts.
        SYNAPSE_EXPORT: bool = true;
    }
    "[Lessons](lessons.md)" {
        /// Prompts and files get the lessons that bear on them, and `remember:` stores one.
        LESSONS_INJECT: bool = true;
        /// Each turn's prompt and answer are kept, redacted, for `neuralmind lessons drain`.
        CAPTURE: bool = false;
        /// Days after its last turn for which a captured session is kept, unless it is drained.
        TRANSCRIPT_DAYS: f64 = 30.0;
    }
    "[Benchmarks](benchmarks.md#fitting)" {
        /// Each prompt writes all that recall measured to `.neuralmind/recall-trace.jsonl`.
        RECALL_TRACE: bool = false, ForGuest;
        /// Weights to use in place of recall's own, as the text of a `weights.txt`.
        RECALL_WEIGHTS: Option<String> = None, ForGuest;
    }
    "[MCP](mcp.md)" {
        /// `all` lists every tool.
        MCP_TOOLS: Option<String> = None;
    }
    "[Hermes](hermes.md)" {
        /// Seconds that a turn may wait. Keep it under Hermes's `plugins.hook_callback_timeout`.
        HERMES_TIMEOUT: f64 = 8.0;
    }
}

/// A type that settings can have.
pub trait Value: Sized {
    /// Ends the sentence "it is not…".
    const EXPECTED: &str;

    /// None if `text` is no such value.
    fn parse(text: &str) -> Option<Self>;

    /// As the manual shows it.
    fn markdown(&self) -> String;
}

impl Value for bool {
    const EXPECTED: &str = "0 or 1";

    fn parse(text: &str) -> Option<Self> {
        match text.to_lowercase().as_str() {
            "1" | "true" | "yes" | "on" => Some(true),
            "0" | "false" | "no" | "off" => Some(false),
            _ => None,
        }
    }

    fn markdown(&self) -> String {
        if *self { "on" } else { "off" }.into()
    }
}

impl Value for u32 {
    const EXPECTED: &str = "a whole number, such as 1500";

    fn parse(text: &str) -> Option<Self> {
        text.parse().ok()
    }

    fn markdown(&self) -> String {
        format!("`{self}`")
    }
}

impl Value for f64 {
    const EXPECTED: &str = "a number, such as 0.5";

    fn parse(text: &str) -> Option<Self> {
        text.parse().ok().filter(|amount| *amount >= 0.0)
    }

    fn markdown(&self) -> String {
        format!("`{self}`")
    }
}

impl Value for Option<String> {
    const EXPECTED: &str = "text";

    fn parse(text: &str) -> Option<Self> {
        Some(Some(text.to_owned()))
    }

    fn markdown(&self) -> String {
        self.as_ref().map(|text| format!("`{text}`")).unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use std::{env, fs};

    use super::*;

    const HEADER: &str = "| Setting | Default | Effect |\n| --- | --- | --- |\n";

    fn table() -> String {
        let mut table = HEADER.to_owned();
        for rows in ROWS.chunk_by(|a, b| a.topic == b.topic) {
            table += &format!("| **{}** | | |\n", rows[0].topic);
            for Row { name, effect, default, marks, .. } in rows {
                let option = marks.contains(&Mark::ForGuest);
                let option = if option { " An [option](embedding.md#options)." } else { "" };
                table += &format!("| `{PREFIX}{name}` | {} | {effect}{option} |\n", default());
            }
        }
        table
    }

    #[test]
    fn the_manual_has_this_table() {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/settings.md");
        let page = fs::read_to_string(path).unwrap();
        let (before, rest) = page.split_once(HEADER).unwrap();
        let expected = format!("{before}{}\n{}", table(), rest.split_once("\n\n").unwrap().1);
        if env::var_os("UPDATE_DOCS").is_some() {
            return fs::write(path, expected).unwrap();
        }
        assert_eq!(page, expected, "run UPDATE_DOCS=1 cargo test -p neuralmind-common");
    }

    #[test]
    fn a_value_that_makes_no_sense_counts_as_unset() {
        assert_eq!(["12", "-1", "1.5"].map(|text| MAX_CHARS.read(Some(text))), [12, 9_500, 9_500]);
        assert_eq!(["0.5", "-1", "NaN"].map(|text| HOOK_TIMEOUT.read(Some(text))), [0.5, 4.0, 4.0]);
        assert_eq!(["Yes", "2"].map(|text| BYPASS.read(Some(text))), [true, false]);
    }
}
