//! Spells JavaScript that has Flow's types as TypeScript, nearly enough to find its definitions.
//!
//! Strings and comments are rewritten too. That does no harm, as no rule adds or drops a quote, a
//! comment's mark or a line's end.

use std::sync::LazyLock;

use regex::bytes::{Captures, Regex};

use super::pattern;

/// What is no JavaScript. Each starts a line, so that an example in a comment seldom counts.
static SIGNS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?x) ^ (?:
          [\ \t]* (?: // | /?\*+ ) [\ \t]* @(?:no)?flow\b
        | (?:import|export) \ type(?:of)? \ (?: [{*] | \w+ \ from \b )
        | (?:export\ )? (?:default\ )? (?:declare\ )? (?:
            (?:opaque\ )? type \ \w+ \ ? [<=:]
          | interface \ \w+ \ ? (?: [<{] | extends )
          | (?:const|let|var) \ \w+ :
          | class \ \w+ (?: \ extends \ [\w.]+ )? <
          | (?:component|hook) \ \w+ [(<] )
        | [\ \t]* (?:export\ )? (?:default\ )? (?:async\ )? (?:
            function \*? \ ? \w* (?: <\w | \( \s* \w+ \?? : | \( [\w,\ ]* \) : )
          | (?:const|let) \ \w+ \ = \ (?:async\ )? \( \s* \w+ \?? :
          | (?:static\ )? \w+ \( (?: \w+ \?? :\  | \) :\ [?\w][^\n]*\{$ ) )
        )",
    )
});

#[rustfmt::skip]
const RULES: &[(&str, &str)] = &[
    // Maybe types: `?Kiln`.
    (r"((?:[:<,(|&=\[]|=>)[ \t]*)\?([\w$({\[])", "$1$2"),
    // Exact and inexact objects, and types spread into them.
    (r"\{\|", "{"),
    (r"\|\}", "}"),
    (r"\.\.\.[,;]?(\s*\})", "$1"),
    (r"(\{\s*)\.\.\.([A-Z]\w*,)", "${1}_: $2"),
    (r"([:=(<|] ?)interface \{", "$1{"),
    // Variance: `+size: number`.
    (r"((?:^|[{,;]|static)[ \t]*)[+-]([A-Za-z_$][\w$]*\??:|\[\w+:)", "$1$2"),
    // An indexer with no name: `[string]: number`.
    (r"\[(string|number)\]:", "[_: $1]:"),
    (r"^import typeof\b", "import type"),
    (r"^((?:export |declare )*)opaque (type \w+)(?::[^=;\n'\x22`/]*)?", "$1$2"),
    (r"^declare export (?:default )?", "declare "),
    (r"^((?:export )?(?:default )?)(?:component|hook)( \w+[(<])", "${1}function$2"),
    // Casts: `((kiln: any): Oven)` and `(kiln: any)`.
    (r": any\): ([\w$.<>, |\[\]]+)\)", ") as $1)"),
    (r": any\)", ")"),
    (r"(for \((?:const|let) \w+): [\w.<>]+( of )", "$1$2"),
    // A function type's parameter needs no name, and an only one no brackets: `string => void`.
    (r"\((\w+(?:<[\w, ]+>| \| \w+)+\) =>)", "(_: $1"),
    (r"(: )(string|number|boolean|mixed|any|[A-Z]\w*)( => (?:void|mixed)\b)", "$1($2)$3"),
    (r"<\*?>([(;,)])", "$1"),
    (r"(?:(\)): | )%checks\b", "$1"),
];
static REWRITES: LazyLock<Vec<(Regex, &str)>> =
    LazyLock::new(|| RULES.iter().map(|&(from, to)| (pattern(from), to)).collect());

/// The start of a list of type parameters, and one parameter in it: `<+T: Kiln, U>`.
static PARAMETERS: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"<\s*[+-]?[A-Z]\w*(?:>|[,:][^<>(){}'\x22`;]*)"));
static PARAMETER: LazyLock<Regex> = LazyLock::new(|| pattern(r"([<,]\s*)[+-]?([A-Z]\w*)(:)?"));

/// Whether `text` has Flow's pragma or its types.
pub fn is_typed(text: &str) -> bool {
    SIGNS.is_match(text.as_bytes())
}

/// `text` as TSX's grammar reads it best, on the same lines.
pub fn as_typescript(text: &str) -> String {
    let bounded = |it: &Captures| {
        [&it[1], &it[2], if it.get(3).is_some() { b" extends " } else { b"" }].concat()
    };
    let list = |it: &Captures| PARAMETER.replace_all(&it[0], bounded).into_owned();
    let mut code = PARAMETERS.replace_all(text.as_bytes(), list).into_owned();
    for (from, to) in REWRITES.iter() {
        code = from.replace_all(&code, to.as_bytes()).into_owned();
    }
    String::from_utf8_lossy(&code).into_owned()
}
