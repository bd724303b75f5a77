//! What a command does, by its program's name and its arguments.

use super::syntax::Word;

pub enum Effect<'a> {
    /// It prints these files, or else its input.
    Shows(Vec<&'a str>),
    /// It changes to this folder; to an unknown one if none.
    Enters(Option<&'a str>),
    /// It is a shell that runs this line.
    Runs(String),
    Other,
}

/// Programs that print the files that they are given, each with its options that take a value.
#[rustfmt::skip]
const VIEWERS: &[(&[&str], &[&str])] = &[
    (&["cat"], &[]),
    (&["head", "tail"], &["-n", "-c", "-s", "--lines", "--bytes", "--pid", "--sleep-interval"]),
    (&["nl"], &["-b", "-d", "-f", "-h", "-i", "-l", "-n", "-s", "-v", "-w"]),
    (&["less", "more"], &["-b", "-h", "-j", "-k", "-o", "-O", "-p", "-P", "-t", "-T", "-x", "-y", "-z"]),
    (&["bat", "batcat"], &[
        "-r", "-l", "-H", "-m", "--line-range", "--language", "--highlight-line", "--map-syntax",
        "--style", "--theme", "--color", "--paging", "--pager", "--tabs", "--wrap", "--decorations",
        "--file-name", "--terminal-width",
    ]),
];
/// Likewise for `Get-Content`, in small letters.
#[rustfmt::skip]
const CONTENT_OPTIONS: &[&str] = &[
    "-totalcount", "-head", "-first", "-tail", "-last", "-readcount", "-encoding", "-delimiter",
    "-filter", "-include", "-exclude", "-stream", "-erroraction",
];
/// These pass on their input's text, or a stretch of it.
const FILTERS: &[&str] =
    &["cut", "expand", "fold", "jq", "tee", "tr", "out-string", "select", "select-object"];
/// These stand before a command, and leave it as it is.
const PREFIXES: &[&str] = &["{", "then", "do", "time", "command", "builtin", "env", "sudo"];

pub fn effect(words: &[Word]) -> Effect<'_> {
    let is_prefix = |word: &&Word| {
        word.as_deref().is_some_and(|word| PREFIXES.contains(&word) || word.contains('='))
    };
    let words = &words[words.iter().take_while(is_prefix).count()..];
    let [Some(program), arguments @ ..] = words else { return Effect::Other };
    let program = program.rsplit(['/', '\\']).next().unwrap_or_default().to_ascii_lowercase();
    match program.trim_end_matches(".exe") {
        "cd" | "chdir" | "pushd" | "set-location" | "sl" | "push-location" => {
            Effect::Enters(operands(arguments, |_| false).first().copied().flatten())
        }
        "popd" | "pop-location" => Effect::Enters(None),
        "sh" | "bash" | "zsh" | "dash" | "ksh" => {
            let has_line =
                |it: &str| it.starts_with('-') && !it.starts_with("--") && it.contains('c');
            line_after(arguments, has_line, 1)
        }
        "pwsh" | "powershell" | "cmd" => {
            let has_line = |it: &str| matches!(&*it.to_ascii_lowercase(), "-c" | "-command" | "/c");
            line_after(arguments, has_line, usize::MAX)
        }
        "sed" | "gsed" => sed(arguments),
        "get-content" | "gc" => Effect::Shows(content(arguments).collect()),
        // In a POSIX shell it describes a command, whose name has no extension.
        "type" => Effect::Shows(content(arguments).filter(|it| it.contains('.')).collect()),
        name if FILTERS.contains(&name) => Effect::Shows(Vec::new()),
        name => match VIEWERS.iter().find(|(names, _)| names.contains(&name)) {
            Some((_, options)) => shows(&operands(arguments, |it| options.contains(&it))),
            None => Effect::Other,
        },
    }
}

fn shows<'a>(files: &[Option<&'a str>]) -> Effect<'a> {
    Effect::Shows(files.iter().copied().flatten().collect())
}

fn sed(arguments: &[Word]) -> Effect<'_> {
    let has = |letters: &[char], names: &[&str]| {
        arguments.iter().flatten().filter_map(|it| it.strip_prefix('-')).any(|option| {
            // What follows an `e` is a script.
            let cluster = option.split_inclusive('e').next().unwrap_or_default();
            match option.strip_prefix('-') {
                Some(long) => names.iter().any(|name| long.starts_with(name)),
                None => cluster.contains(letters),
            }
        })
    };
    if has(&['i', 'I'], &["in-place"]) {
        return Effect::Other;
    }
    let takes_value = |option: &str| {
        ["--expression", "--file", "--line-length"].contains(&option)
            || !option.starts_with("--") && option.ends_with(['e', 'f', 'l'])
    };
    let scripts = usize::from(!has(&['e', 'f'], &["expression", "file"]));
    shows(operands(arguments, takes_value).get(scripts..).unwrap_or_default())
}

fn content(arguments: &[Word]) -> impl Iterator<Item = &str> {
    let lists = operands(arguments, |it| CONTENT_OPTIONS.contains(&&*it.to_ascii_lowercase()));
    lists.into_iter().flatten().flat_map(|list| list.split(',')).filter(|it| !it.is_empty())
}

/// The line that up to `count` arguments make, after the option that announces it.
fn line_after(arguments: &[Word], announces: impl Fn(&str) -> bool, count: usize) -> Effect<'_> {
    let mut rest = arguments.iter().map(Option::as_deref);
    rest.find(|it| it.is_some_and(&announces));
    let words: Option<Vec<_>> = rest.take(count).collect();
    words.filter(|it| !it.is_empty()).map_or(Effect::Other, |it| Effect::Runs(it.join(" ")))
}

/// The arguments that are neither options nor their values.
fn operands(arguments: &[Word], takes_value: impl Fn(&str) -> bool) -> Vec<Option<&str>> {
    let (mut found, mut rest) = (Vec::new(), arguments.iter().map(Option::as_deref));
    while let Some(argument) = rest.next() {
        match argument {
            Some("--") => found.extend(&mut rest),
            Some(option) if option.starts_with('-') && takes_value(option) => _ = rest.next(),
            Some(option) if option.starts_with('-') => {}
            // `less +20`, but not `+page.svelte`.
            Some(option) if option.starts_with('+') && !option.contains('.') => {}
            operand => found.push(operand),
        }
    }
    found
}
