//! Spells a Vue or Svelte component as TypeScript: its scripts, and what its template uses.

use std::ops::Range;

use neuralmind_common::languages::pascal_case;

use super::expression::{Reader, is_chain};
use super::markup::{Framework, Markup, Tag};

/// Vue's own directives. Those that take an expression are read for it alone.
#[rustfmt::skip]
const VUE_DIRECTIVES: &[&str] = &[
    "bind", "cloak", "else", "else-if", "for", "html", "if", "memo", "model", "on", "once", "pre",
    "show", "slot", "text",
];
/// Vue's own components that are written with a hyphen.
const VUE_TAGS: &[&str] = &["keep-alive", "transition-group"];
/// Svelte's names that start with `$` and are no stores.
const RUNES: &[&str] = &["state", "derived", "effect", "props", "bindable", "inspect", "host"];

pub struct Component {
    /// On the file's own lines.
    pub code: String,
    /// Whether a script asks for JSX.
    pub has_jsx: bool,
}

pub fn read(text: &str, framework: Framework) -> Component {
    let markup = Markup::of(text, framework);
    let mut pieces = Pieces { text, framework, reader: Reader::new(), found: Vec::new() };
    let mut has_jsx = false;
    for (tag, body) in markup.scripts {
        has_jsx |= matches!(tag.value(text, "lang"), Some("tsx" | "jsx"));
        pieces.script(&tag, body);
    }
    for range in markup.interpolations {
        match framework {
            Framework::Vue => pieces.expression(range),
            Framework::Svelte => pieces.svelte_block(range),
        }
    }
    markup.tags.iter().for_each(|tag| pieces.tag(tag));
    Component { code: pieces.on_their_lines(), has_jsx }
}

/// Gathers pieces of code, each with the offset in `text` that it stands for.
struct Pieces<'a> {
    text: &'a str,
    framework: Framework,
    reader: Reader,
    found: Vec<(usize, String)>,
}

impl<'a> Pieces<'a> {
    fn at(&self, range: &Range<usize>) -> &'a str {
        self.text.get(range.clone()).unwrap_or_default()
    }

    fn script(&mut self, tag: &Tag, body: Range<usize>) {
        let value = |name| tag.value(self.text, name);
        let is_script =
            |kind: &str| ["module", "script", "babel"].iter().any(|it| kind.ends_with(it));
        let languages = ["js", "jsx", "ts", "tsx", "javascript", "typescript", "babel"];
        // Such as JSON-LD, or CoffeeScript.
        if !value("type").is_none_or(is_script)
            || !value("lang").is_none_or(|lang| languages.contains(&lang))
        {
            return;
        }
        if let Some(path) = value("src").filter(|path| !path.contains(['"', '\\', '\n', '{'])) {
            self.found.push((tag.name.start, format!("import \"{path}\";")));
        }
        self.found.push((body.start, self.at(&body).to_owned()));
        // Its last statement may have no `;`, and would then run on into the template's.
        self.found.extend((body.end < self.text.len()).then(|| (body.end, ";".into())));
    }

    fn tag(&mut self, tag: &Tag) {
        let name = self.at(&tag.name);
        let is_vue = self.framework == Framework::Vue;
        if is_vue && name.contains('-') && !VUE_TAGS.contains(&name) {
            self.call(tag.name.start, &pascal_case(name.split('-')));
        } else if name.starts_with(char::is_uppercase) || name.contains('.') {
            self.call(tag.name.start, name);
        }
        for (name, value) in &tag.attributes {
            match self.framework {
                Framework::Vue => self.vue_attribute(name, value.clone()),
                Framework::Svelte => self.svelte_attribute(name, value.is_some()),
            }
        }
    }

    fn vue_attribute(&mut self, place: &Range<usize>, value: Option<Range<usize>>) {
        let name = self.at(place);
        let (directive, argument) = match name.split_at_checked(1) {
            Some((":" | ".", argument)) => ("bind", argument),
            Some(("@", argument)) => ("on", argument),
            Some(("#", argument)) => ("slot", argument),
            _ => match name.strip_prefix("v-") {
                Some(rest) => rest.split_once([':', '.']).unwrap_or((rest, "")),
                None => return,
            },
        };
        if !VUE_DIRECTIVES.contains(&directive) {
            // `v-click-outside` is a script's `vClickOutside`.
            self.name(place.start, &format!("v{}", pascal_case(directive.split('-'))));
        }
        if let Some((dynamic, _)) = argument.strip_prefix('[').and_then(|it| it.split_once(']')) {
            self.name(place.start, dynamic);
        }
        match (directive, value) {
            // Its value declares names.
            ("slot", _) => {}
            ("for", Some(value)) => {
                let mut words = self.at(&value).as_bytes().windows(4);
                let is_gap = |byte: u8| byte.is_ascii_whitespace() || byte == b')';
                let is_joint = |it: &[u8]| {
                    is_gap(it[0]) && matches!(&it[1..3], b"in" | b"of") && is_gap(it[3])
                };
                let source = words.position(is_joint).map_or(0, |at| at + 4);
                self.expression(value.start + source..value.end);
            }
            (_, Some(value)) => self.expression(value),
            // `:user-name` is short for `:user-name="userName"`.
            ("bind", None) => {
                let (first, rest) = argument.split_once('-').unwrap_or((argument, ""));
                self.name(place.start, &[first, &pascal_case(rest.split('-'))].concat());
            }
            (_, None) => {}
        }
    }

    /// A value's expressions are among the interpolations, so this reads the name alone.
    fn svelte_attribute(&mut self, place: &Range<usize>, has_value: bool) {
        let Some((directive, rest)) = self.at(place).split_once(':') else { return };
        let name = rest.split('|').next().unwrap_or(rest);
        match directive {
            "use" | "transition" | "in" | "out" | "animate" => self.call(place.start, name),
            "bind" | "class" | "style" if !has_value => self.name(place.start, name),
            _ => {}
        }
    }

    /// Takes what is between braces: an expression, or a block's tag such as `#each items as item`.
    fn svelte_block(&mut self, range: Range<usize>) {
        let source = self.at(&range).trim_start();
        if !source.starts_with(['#', ':', '@', '/'])
            || source.starts_with("/*")
            || source.starts_with("//")
        {
            return self.expression(range);
        }
        let (keyword, rest) = source.split_once(char::is_whitespace).unwrap_or((source, ""));
        // Where `word` starts and ends in `rest`.
        let around = |word: &str| {
            let is_alone = |&(at, _): &(usize, &str)| {
                rest[..at].ends_with(char::is_whitespace)
                    && rest[at + word.len()..].chars().next().is_none_or(char::is_whitespace)
            };
            rest.rmatch_indices(word).find(is_alone).map(|(at, _)| (at, at + word.len()))
        };
        let (start, end) = (range.end - rest.len(), range.end);
        match keyword {
            "#each" => {
                let (before, after) = around("as").unwrap_or((rest.len(), rest.len()));
                self.expression(start..start + before);
                // The key, after the names that it declares.
                if let Some(key) = rest[after..].find('(') {
                    self.expression(start + after + key..end);
                }
            }
            "#await" => {
                let result = around("then").or_else(|| around("catch"));
                self.expression(start..result.map_or(end, |(before, _)| start + before));
            }
            ":else" => self.expression(rest.find("if").map_or(end, |at| start + at + 2)..end),
            "@const" => self.expression(rest.find('=').map_or(end, |at| start + at + 1)..end),
            "#if" | "#key" | "@html" | "@render" | "@debug" | "@attach" => {
                self.expression(start..end);
            }
            // The others close a block, or declare names.
            _ => {}
        }
    }

    fn expression(&mut self, range: Range<usize>) {
        let source = self.at(&range).trim_start();
        let start = range.end - source.len();
        if !source.is_empty() {
            for (offset, statement) in self.reader.uses(source.trim_end()) {
                self.statement((start + offset).min(range.end), statement);
            }
        }
    }

    fn call(&mut self, offset: usize, name: &str) {
        if is_chain(name) {
            self.statement(offset, format!("{name}();"));
        }
    }

    fn name(&mut self, offset: usize, name: &str) {
        if is_chain(name) {
            self.statement(offset, format!("{name};"));
        }
    }

    fn statement(&mut self, offset: usize, statement: String) {
        let is_store = |rest: &&str| {
            let name = rest.split(['.', '(', ';']).next().unwrap_or(rest);
            is_chain(name) && !name.starts_with('$') && !RUNES.contains(&name)
        };
        let store = statement.strip_prefix('$').filter(|_| self.framework == Framework::Svelte);
        let store = store.filter(is_store).map(str::to_owned);
        self.found.push((offset, store.unwrap_or(statement)));
    }

    fn on_their_lines(mut self) -> String {
        self.found.sort_by_key(|(offset, _)| *offset);
        let newlines = |bytes: &[u8]| memchr::memchr_iter(b'\n', bytes).count();
        let (mut code, mut passed, mut line, mut written) = (String::new(), 0, 0, 0);
        for (offset, piece) in self.found {
            line += newlines(self.text.as_bytes().get(passed..offset).unwrap_or_default());
            code.extend((written..line).map(|_| '\n'));
            code += &piece;
            (passed, written) = (offset, written.max(line) + newlines(piece.as_bytes()));
        }
        code + "\n"
    }
}
