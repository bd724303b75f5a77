//! The one table of languages: how a file's language is known, and what follows from it.

/// Hands the table's rows to the macro `$read`.
///
/// The table is a macro because the component cannot link a grammar: it reads all of a row but the
/// part after `=>`, which is for `neuralmind-scan`. That part names a grammar, its query's files, and
/// the function that spells its imports as paths.
#[macro_export]
#[rustfmt::skip]
macro_rules! with_languages {
    ($read:ident) => { $read! {
        "C": Code(C), ["c", "h"], [] => (tree_sitter_c::LANGUAGE, ["c"], verbatim);
        "C++": Code(C), ["cc", "cpp", "cxx", "hh", "hpp", "hxx", "ipp", "cu", "cuh"], []
            => (tree_sitter_cpp::LANGUAGE, ["c", "cpp"], verbatim);
        "C#": Code(CSharp), ["cs"], [] => (tree_sitter_c_sharp::LANGUAGE, ["c_sharp"], dotted);
        "Dart": Code(Dart), ["dart"], [] => (tree_sitter_dart::LANGUAGE, ["dart"], verbatim);
        "Elixir": Code(Elixir), ["ex", "exs"], ["elixir"]
            => (tree_sitter_elixir::LANGUAGE, ["elixir"], dotted);
        "Go": Code(Go), ["go"], [] => (tree_sitter_go::LANGUAGE, ["go"], verbatim);
        "Java": Code(Jvm), ["java"], [] => (tree_sitter_java::LANGUAGE, ["java"], dotted);
        "JavaScript": Code(JavaScript), ["js", "jsx", "mjs", "cjs"], ["node", "nodejs"]
            => (tree_sitter_javascript::LANGUAGE, ["ecmascript", "javascript", "jsx"], verbatim);
        "Jupyter": Code(Python), ["ipynb"], [] => (tree_sitter_python::LANGUAGE, ["python"], python);
        "Kotlin": Code(Jvm), ["kt", "kts"], []
            => (tree_sitter_kotlin_sg::LANGUAGE, ["kotlin"], dotted);
        "Lua": Code(Lua), ["lua"], ["lua", "luajit"] => (tree_sitter_lua::LANGUAGE, ["lua"], dotted);
        "PHP": Code(Php), ["php"], ["php"] => (tree_sitter_php::LANGUAGE_PHP, ["php"], php);
        "Python": Code(Python), ["py", "pyi", "pyw"], ["python", "pythonw"]
            => (tree_sitter_python::LANGUAGE, ["python"], python);
        "Ruby": Code(Ruby), ["rb", "rake", "gemspec", "Rakefile"], ["ruby"]
            => (tree_sitter_ruby::LANGUAGE, ["ruby"], ruby);
        "Rust": Code(Rust), ["rs"], [] => (tree_sitter_rust::LANGUAGE, ["rust"], rust);
        "Scala": Code(Jvm), ["scala", "sc"], [] => (tree_sitter_scala::LANGUAGE, ["scala"], dotted);
        "Shell": Code(Shell), ["sh", "bash", "zsh", "bats"], ["ash", "bash", "dash", "ksh", "sh", "zsh"]
            => (tree_sitter_bash::LANGUAGE, ["shell"], verbatim);
        "Svelte": Code(JavaScript), ["svelte"], []
            => (tree_sitter_typescript::LANGUAGE_TYPESCRIPT, ["ecmascript", "typescript"], verbatim);
        "Swift": Code(Swift), ["swift"], [] => (tree_sitter_swift::LANGUAGE, ["swift"], dotted);
        "TSX": Code(JavaScript), ["tsx"], []
            => (tree_sitter_typescript::LANGUAGE_TSX, ["ecmascript", "typescript", "jsx"], verbatim);
        "TypeScript": Code(JavaScript), ["ts", "mts", "cts"], []
            => (tree_sitter_typescript::LANGUAGE_TYPESCRIPT, ["ecmascript", "typescript"], verbatim);
        "Vue": Code(JavaScript), ["vue"], []
            => (tree_sitter_typescript::LANGUAGE_TYPESCRIPT, ["ecmascript", "typescript"], verbatim);

        "Cython": Code(Python), ["pyx"], [];
        "other code": Code(Unknown), [
            "asm", "astro", "bat", "clj", "cljs", "cr", "css", "el", "elm", "erl", "f", "f90",
            "fish", "fs", "gd", "glsl", "graphql", "groovy", "hs", "jl", "lisp", "m", "ml", "mm",
            "nim", "nix", "pl", "pm", "proto", "ps1", "pxd", "r", "s", "scss", "sol", "sql", "sv",
            "tcl", "tf", "v", "vb", "vim", "wit", "zig"
        ], [];
        "templates and styles": Code(Unknown), [
            "cshtml", "ejs", "erb", "gohtml", "haml", "hbs", "heex", "htm", "html", "j2", "jinja",
            "jinja2", "jsp", "less", "liquid", "mustache", "njk", "pug", "razor", "sass", "templ",
            "tmpl", "twig", "xaml"
        ], [];

        "Markdown": Prose(Markdown), ["md", "markdown", "mdx"], [];
        "reStructuredText": Prose(Underlined), ["rst"], [];
        "other prose": Prose(Unmarked), ["adoc", "org", "rdoc"], [];
        "plain text": PlainText, ["txt"], [];
        "data": Data, ["cfg", "ini", "json", "toml", "xml", "yaml", "yml"], [];
    } };
}

/// A row of the table.
#[derive(Debug, PartialEq)]
pub struct Language {
    /// As people write it. No two rows share one.
    pub name: &'static str,
    /// What its files hold.
    pub kind: Kind,
    /// Its extensions in lower case and, with a capital, the names of files that have none.
    pub extensions: &'static [&'static str],
    /// The programs that the `#!` line of its scripts names, without a version.
    pub interpreters: &'static [&'static str],
}

/// What a language's files hold.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// Program source.
    Code(Family),
    /// Documentation.
    Prose(Headings),
    /// Text that is as often a list, such as `requirements.txt`, as a document.
    PlainText,
    /// Configuration and data.
    Data,
}

/// Languages whose files can import each other, and which find a name by the same rules.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Family {
    /// C and C++.
    C,
    /// C#.
    CSharp,
    /// Dart.
    Dart,
    /// Elixir.
    Elixir,
    /// Go.
    Go,
    /// JavaScript, and what compiles to it.
    JavaScript,
    /// Java, Kotlin and Scala.
    Jvm,
    /// Lua.
    Lua,
    /// PHP.
    Php,
    /// Python, Cython and notebooks.
    Python,
    /// Ruby.
    Ruby,
    /// Rust.
    Rust,
    /// Shell scripts.
    Shell,
    /// Swift.
    Swift,
    /// Files with the same extension, since the row stands for several languages.
    Unknown,
}

/// How a document marks its headings.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Headings {
    /// As Markdown does.
    Markdown,
    /// As reStructuredText does.
    Underlined,
    /// In no way that is read.
    Unmarked,
}

macro_rules! rows {
    ($($name:literal: $kind:ident $(($detail:ident))?, $extensions:tt, $interpreters:tt $(=> $parser:tt)?;)*) => {{
        use self::{Family::*, Headings::*};
        &[$(Language {
            name: $name,
            kind: Kind::$kind $(($detail))?,
            extensions: &$extensions,
            interpreters: &$interpreters,
        }),*]
    }};
}

/// Every language.
pub static LANGUAGES: &[Language] = with_languages!(rows);

impl Language {
    /// The language of the file at `path`, by its extension in any case, or else by its name.
    pub fn of(path: &str) -> Option<&'static Self> {
        let name = crate::path::file_name(path);
        let (ending, is_name) = name.rsplit_once('.').map_or((name, true), |(_, end)| (end, false));
        let matches = |known: &&str| {
            known.eq_ignore_ascii_case(ending) && known.starts_with(char::is_uppercase) == is_name
        };
        LANGUAGES.iter().find(|language| language.extensions.iter().any(matches))
    }

    /// The language whose extension is exactly `extension`.
    pub fn with_extension(extension: &str) -> Option<&'static Self> {
        LANGUAGES.iter().find(|language| language.extensions.contains(&extension))
    }

    /// The language that is called `name`, in any case.
    pub fn named(name: &str) -> Option<&'static Self> {
        LANGUAGES.iter().find(|language| language.name.eq_ignore_ascii_case(name))
    }

    /// The name under which the file at `path` is used as a tag, if each of this language's files
    /// is one component: `UserCard` for `user-card.vue` and for `UserCard/index.vue`.
    pub fn component_name(&self, path: &str) -> Option<String> {
        matches!(self.name, "Svelte" | "Vue").then(|| {
            let stem = crate::path::split_extension(path).0;
            let name = crate::path::file_name(stem.strip_suffix("/index").unwrap_or(stem));
            pascal_case(name.split(|c: char| !c.is_alphanumeric()))
        })
    }

    /// The language that the `#!` line of `text` asks for.
    pub fn of_script(text: &str) -> Option<&'static Self> {
        let words = text.strip_prefix("#!")?.lines().next()?.split_whitespace();
        let programs = words.filter(|it| !it.starts_with('-') && !it.contains('='));
        let program = programs.map(crate::path::file_name).find(|it| *it != "env")?;
        let program = program.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
        LANGUAGES.iter().find(|language| language.interpreters.contains(&program))
    }
}

/// `user` and `card` as `UserCard`. A component's file and its tag must agree on this.
pub fn pascal_case<'a>(words: impl Iterator<Item = &'a str>) -> String {
    let capitalised = |word: &'a str| {
        let mut letters = word.chars();
        letters.next().into_iter().flat_map(char::to_uppercase).chain(letters)
    };
    words.flat_map(capitalised).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_name_or_extension_is_in_two_rows() {
        for language in LANGUAGES {
            assert_eq!(LANGUAGES.iter().find(|it| it.name == language.name), Some(language));
            for extension in language.extensions {
                assert_eq!(Language::with_extension(extension), Some(language));
            }
        }
    }

    #[test]
    fn a_script_is_known_by_its_program_alone() {
        for (line, language) in [
            ("#!/usr/bin/env -S LANG=C python3.12 -u", Some("Python")),
            ("#!/home/node/venv/bin/python", Some("Python")),
            ("#! /bin/dash -e", Some("Shell")),
            ("#!/home/shane/bin/perl", None),
            ("#![no_std]", None),
        ] {
            assert_eq!(Language::of_script(line).map(|it| it.name), language, "{line}");
        }
    }

    #[test]
    fn a_file_is_known_by_its_extension_or_else_its_name() {
        let name = |path| Language::of(path).map(|language| language.name);
        assert_eq!(name("kernels/Sum.CUH"), Some("C++"));
        assert_eq!(name("tasks/Rakefile"), Some("Ruby"));
        assert_eq!(["bin/go", "a.py/notes", "a.rakefile"].map(name), [None; 3]);
    }
}
