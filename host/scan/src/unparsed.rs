//! Notices when much of a project's source is in languages that have no parser.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::path::Path;

use neuralmind_common::languages::{Kind, Language};
use neuralmind_common::path::split_extension;

use crate::language_map::LanguageMap;
use crate::notices::{Notice, a_few};
use crate::outline::{has_grammar, is_parsed};
use crate::read::read;
use crate::walk::Stat;

/// "Much" is one source file in this many.
const SHARE: usize = 5;
/// Beside parsed source, a script or two is not worth a note.
const MIN_FILES: usize = 3;
/// These bound what a build that has nothing else to do reads.
const MAX_SAMPLED_EXTENSIONS: usize = 8;
const SAMPLES: usize = 3;
const MAX_SAMPLE_BYTES: u64 = 64 << 10;
/// Styles, schemas and queries that the table counts as code, and files that only quote code.
#[rustfmt::skip]
const NOT_PROGRAMS: &[&str] = &[
    "css", "scss", "sql", "graphql", "proto", "wit", "snap", "patch", "diff", "log", "out",
    "stderr", "stdout", "golden", "expected", "po", "pot", "tex", "csv", "tsv", "svg", "lock",
];
/// Words that start a line in most programming languages, and seldom in anything else.
#[rustfmt::skip]
const KEYWORDS: &[&str] = &[
    "function", "def", "fn", "func", "fun", "proc", "procedure", "sub", "subroutine", "class",
    "module", "package", "import", "#include", "export", "const", "var", "let", "return", "public",
    "private", "begin", "end", "end;", "(defn", "(define", "(defun", "perform",
];

/// A remark for a project at `root` with these `files`, if much of its source has no parser.
pub fn unparsed_source<'a>(
    root: &Path,
    files: impl Iterator<Item = &'a Stat>,
    mapped: &LanguageMap,
) -> Option<Notice> {
    let (mut parsed, mut by_extension) = (0, HashMap::<_, Vec<_>>::new());
    for file in files {
        match mapped.language_of(&file.path) {
            Some(language) => parsed += usize::from(has_grammar(language)),
            None => by_extension.entry(split_extension(&file.path).1).or_default().push(file),
        }
    }
    let mut groups: Vec<_> = by_extension.into_iter().filter(|it| !it.0.is_empty()).collect();
    groups.sort_by_key(|(extension, files)| (Reverse(files.len()), *extension));
    let (mut unparsed, mut unknown) = (Vec::new(), Vec::new());
    for (extension, files) in &groups {
        match Language::of(&files[0].path) {
            Some(language) if has_grammar(language) => parsed += files.len(),
            _ if NOT_PROGRAMS.iter().any(|it| it.eq_ignore_ascii_case(extension)) => {}
            Some(Language { name: "templates and styles", .. }) => {}
            Some(Language { kind: Kind::Code(_), .. }) => unparsed.push((files.len(), *extension)),
            Some(_) => {}
            None => unknown.push((*extension, files)),
        }
    }
    let is_much = |count: usize, parsed: usize| {
        count * SHARE >= count + parsed && count >= if parsed == 0 { 1 } else { MIN_FILES }
    };
    let total = |groups: &[(usize, &str)]| groups.iter().map(|it| it.0).sum::<usize>();
    // Most projects end here, with no file read.
    if !is_much(total(&unparsed) + unknown.iter().map(|it| it.1.len()).sum::<usize>(), parsed) {
        return None;
    }
    for (extension, files) in unknown.into_iter().take(MAX_SAMPLED_EXTENSIONS) {
        let small = files.iter().filter(|file| file.size <= MAX_SAMPLE_BYTES).take(SAMPLES);
        let samples: Vec<_> =
            small.filter_map(|it| Some((it, read(root, it).ok()?.text))).collect();
        if samples.iter().any(|(file, text)| is_parsed(&file.path, text)) {
            parsed += files.len();
        } else if samples.iter().filter(|(_, text)| is_program(text)).count() * 2 > samples.len() {
            unparsed.push((files.len(), extension));
        }
    }
    unparsed.sort_by_key(|&(count, extension)| (Reverse(count), extension));
    let count = total(&unparsed);
    let shown = |(count, extension): &(usize, &str)| format!("{count} .{extension:.20}");
    is_much(count, parsed).then(|| Notice {
        is_remark: true,
        detail: format!(
            "there is no parser for {count} of {} source files ({}), so they are found by their \
             words but have no symbols or links",
            count + parsed,
            a_few(&unparsed.iter().map(shown).collect::<Vec<_>>()),
        ),
        fix: "if they are in a language that has one, say so under `languages` in .neuralmind.yaml"
            .into(),
    })
}

/// Whether one line in twenty starts as a line of code does.
fn is_program(text: &str) -> bool {
    let starts = || text.lines().filter_map(|line| line.split_whitespace().next());
    let is_keyword = |word: &&str| {
        // In capitals too, as in Fortran, but not as a sentence starts.
        KEYWORDS.contains(word)
            || !word.contains(char::is_lowercase)
                && KEYWORDS.iter().any(|it| it.eq_ignore_ascii_case(word))
    };
    starts().filter(is_keyword).count() * 20 > starts().count()
}
