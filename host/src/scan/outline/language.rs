//! The languages that are parsed: how each is recognised, its grammar and its query.

use std::sync::OnceLock;

use tree_sitter::Query;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    C,
    Cpp,
    CSharp,
    Go,
    Java,
    JavaScript,
    Php,
    Python,
    Ruby,
    Rust,
    Tsx,
    TypeScript,
}

impl Language {
    /// `extension` is in lower case, and is the whole name of a file that has none.
    pub fn of(extension: &str, text: &str) -> Option<Self> {
        Some(match extension {
            "h" if is_cpp_header(text) => Self::Cpp,
            "c" | "h" => Self::C,
            "cc" | "cpp" | "cxx" | "hh" | "hpp" | "hxx" | "ipp" | "cu" | "cuh" => Self::Cpp,
            "cs" => Self::CSharp,
            "go" => Self::Go,
            "java" => Self::Java,
            "js" | "jsx" | "mjs" | "cjs" => Self::JavaScript,
            "php" => Self::Php,
            "py" | "pyi" | "pyw" => Self::Python,
            "rb" | "rake" | "gemspec" | "rakefile" => Self::Ruby,
            "rs" => Self::Rust,
            "tsx" => Self::Tsx,
            // Qt keeps its translations, which are XML, under the same extension.
            "ts" | "mts" | "cts" if !text.starts_with("<?xml") => Self::TypeScript,
            _ => return Self::of_script(text),
        })
    }

    fn of_script(text: &str) -> Option<Self> {
        let interpreter = text.strip_prefix("#!")?.lines().next()?;
        let known = [("python", Self::Python), ("node", Self::JavaScript), ("ruby", Self::Ruby)];
        known.into_iter().find(|(name, _)| interpreter.contains(name)).map(|(_, language)| language)
    }

    pub fn grammar(self) -> tree_sitter::Language {
        tree_sitter::Language::new(match self {
            Self::C => tree_sitter_c::LANGUAGE,
            Self::Cpp => tree_sitter_cpp::LANGUAGE,
            Self::CSharp => tree_sitter_c_sharp::LANGUAGE,
            Self::Go => tree_sitter_go::LANGUAGE,
            Self::Java => tree_sitter_java::LANGUAGE,
            Self::JavaScript => tree_sitter_javascript::LANGUAGE,
            Self::Php => tree_sitter_php::LANGUAGE_PHP,
            Self::Python => tree_sitter_python::LANGUAGE,
            Self::Ruby => tree_sitter_ruby::LANGUAGE,
            Self::Rust => tree_sitter_rust::LANGUAGE,
            Self::Tsx => tree_sitter_typescript::LANGUAGE_TSX,
            Self::TypeScript => tree_sitter_typescript::LANGUAGE_TYPESCRIPT,
        })
    }

    /// Compiled on first use, once for all threads.
    pub fn query(self) -> &'static Query {
        macro_rules! compiled {
            ($($file:literal),+) => {{
                static QUERY: OnceLock<Query> = OnceLock::new();
                let source = concat!($(include_str!(concat!("../../../queries/", $file, ".scm"))),+);
                QUERY.get_or_init(|| {
                    Query::new(&self.grammar(), source).expect("the tests compile every query")
                })
            }};
        }
        match self {
            Self::C => compiled!("c"),
            Self::Cpp => compiled!("c", "cpp"),
            Self::CSharp => compiled!("c_sharp"),
            Self::Go => compiled!("go"),
            Self::Java => compiled!("java"),
            Self::JavaScript => compiled!("ecmascript", "javascript", "jsx"),
            Self::Php => compiled!("php"),
            Self::Python => compiled!("python"),
            Self::Ruby => compiled!("ruby"),
            Self::Rust => compiled!("rust"),
            Self::Tsx => compiled!("ecmascript", "typescript", "jsx"),
            Self::TypeScript => compiled!("ecmascript", "typescript"),
        }
    }
}

fn is_cpp_header(text: &str) -> bool {
    let openings = ["class ", "namespace ", "template <", "template<", "public:", "using "];
    text.lines().any(|line| openings.iter().any(|word| line.trim_start().starts_with(word)))
}
