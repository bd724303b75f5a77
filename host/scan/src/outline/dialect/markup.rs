//! Splits a Vue or Svelte file into its scripts, its interpolations and its tags.
//!
//! Scripts and interpolations are not HTML, so they are cut out first, and an HTML tokenizer reads
//! the rest. No fault in a tag can therefore hide a script.

use std::ops::Range;
use std::sync::LazyLock;

use html5gum::emitters::callback::{CallbackEmitter, CallbackEvent};
use html5gum::{Span, Tokenizer};
use memchr::memmem;
use regex::bytes::Regex;

use super::pattern;

/// What starts a part that is not HTML. Vue's custom blocks, such as `<docs>`, are not indented.
static OPENER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"<!--|\{|<(script|style)[\s>/]|^<(docs|i18n|route|graphql|page-query|story)[\s>]")
});
/// Braces in JavaScript, and what hides them: strings, comments and regular expressions.
static BRACES: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?x) [{}] | "(?:[^"\\\n]|\\.)*"? | '(?:[^'\\\n]|\\.)*'? | `(?s:[^`\\]|\\.)*`?
        | //.* | /\*(?s:.*?)(?:\*/|\z) | [(,] \ ? / (?:[^/*\\\n]|\\.) (?:[^/\\\n]|\\.)* /?"#,
    )
});

#[derive(Clone, Copy, PartialEq)]
pub enum Framework {
    Svelte,
    Vue,
}

/// A component's parts. Every range is of bytes in its text.
#[derive(Default)]
pub struct Markup {
    /// Each `<script>` tag, with what it holds.
    pub scripts: Vec<(Tag, Range<usize>)>,
    /// What is between Vue's `{{ }}` or Svelte's `{ }`.
    pub interpolations: Vec<Range<usize>>,
    /// The other start tags.
    pub tags: Vec<Tag>,
}

#[derive(Default)]
pub struct Tag {
    pub name: Range<usize>,
    /// The name and the value of each.
    pub attributes: Vec<(Range<usize>, Option<Range<usize>>)>,
    /// Just past its `>`.
    end: usize,
    is_self_closing: bool,
}

impl Markup {
    pub fn of(text: &str, framework: Framework) -> Self {
        let (text, mut markup) = (text.as_bytes(), Self::default());
        let (mut html, mut at, mut fence) = (text.to_vec(), 0, 0);
        while let Some(opener) = OPENER.find_at(text, at) {
            let start = opener.start();
            if fence <= start {
                // An interpolation that is not closed must not take a script with it.
                fence = find(text, start, b"\n<script").unwrap_or(text.len());
            }
            at = match opener.as_bytes() {
                b"<!--" => find(text, start, b"-->").map_or(text.len(), |end| end + 3),
                b"{" if framework == Framework::Vue && !text[start..].starts_with(b"{{") => {
                    at = start + 1;
                    continue;
                }
                b"{" => markup.take_interpolation(&text[..fence], start, framework),
                _ if is_quoted(&text[..start]) => {
                    at = start + 1;
                    continue;
                }
                opening => markup.take_block(text, start, &opening[1..opening.len() - 1]),
            };
            html[start..at].fill(b'_');
        }
        markup.tags = tags(&html, 0).collect();
        markup
    }

    /// Takes the interpolation at `start`, and gives its end.
    fn take_interpolation(&mut self, text: &[u8], start: usize, framework: Framework) -> usize {
        let (width, close) = match framework {
            Framework::Vue => (2, find(text, start, b"}}")),
            Framework::Svelte => (1, closing_brace(text, start)),
        };
        self.interpolations.extend(close.map(|close| start + width..close));
        close.map_or(text.len(), |close| close + width)
    }

    /// Takes the element at `start`, whose content is not markup, and gives its end.
    fn take_block(&mut self, text: &[u8], start: usize, name: &[u8]) -> usize {
        let Some(tag) = tags(text, start).next() else { return text.len() };
        let close = match tag.is_self_closing {
            true => tag.end,
            false => find(text, tag.end, &[b"</", name].concat()).unwrap_or(text.len()),
        };
        if name == b"script" {
            let body = tag.end..close;
            self.scripts.push((tag, body));
        }
        close.max(start + 1)
    }
}

impl Tag {
    /// The value of the attribute `name`, in the component's `text`.
    pub fn value<'a>(&self, text: &'a str, name: &str) -> Option<&'a str> {
        let (_, value) = self.attributes.iter().find(|it| text.get(it.0.clone()) == Some(name))?;
        text.get(value.clone()?)
    }
}

/// Whether a `<script` after `before` is in some text or attribute, and so is no block of its own.
fn is_quoted(before: &[u8]) -> bool {
    let last = before.iter().rfind(|byte| !matches!(byte, b' ' | b'\t'));
    !matches!(last, None | Some(b'\n' | b'>' | b'}'))
}

fn find(text: &[u8], from: usize, needle: &[u8]) -> Option<usize> {
    memmem::find(text.get(from..)?, needle).map(|at| from + at)
}

fn closing_brace(text: &[u8], open: usize) -> Option<usize> {
    let mut depth = 0_usize;
    let closer = BRACES.find_iter(&text[open..]).find(|token| {
        match token.as_bytes() {
            b"{" => depth += 1,
            b"}" => depth -= 1,
            _ => {}
        }
        depth == 0
    });
    closer.map(|closer| open + closer.start())
}

/// The start tags in `html`, from the offset `from`.
fn tags(html: &[u8], from: usize) -> impl Iterator<Item = Tag> {
    let mut open: Option<Tag> = None;
    // The tokenizer gives names in lower case, so they are read from the text by their place.
    let emitter = CallbackEmitter::new(move |event: CallbackEvent<'_>, span: Span<usize>| {
        let (start, end) = (from + span.start, from + span.end);
        match event {
            CallbackEvent::OpenStartTag { name } => {
                open = Some(Tag { name: start + 1..start + 1 + name.len(), ..Tag::default() });
            }
            CallbackEvent::AttributeName { .. } => {
                open.as_mut()?.attributes.push((start..end, None));
            }
            CallbackEvent::AttributeValue { .. } => {
                open.as_mut()?.attributes.last_mut()?.1 = Some(start..end);
            }
            CallbackEvent::CloseStartTag { self_closing } => {
                return Some(Tag { end, is_self_closing: self_closing, ..open.take()? });
            }
            _ => {}
        }
        None
    });
    Tokenizer::new_with_emitter(&html[from..], emitter).flatten()
}
