//! Reads a message: its terms, the names in it, and the files that it mentions.

use rustc_hash::FxHashMap;

use super::lines::{self, clip, is_prose};
use super::mentions::{self, Mention};
use super::quotes;
use crate::text::{Fences, Term, Tokenizer, is_compound};

/// Each of these is a look-up in the index.
const MAX_TERMS: usize = 112;
const MAX_NAMES: usize = 40;
/// A longer first line is a paragraph, and only its start says what the message is about.
const MAX_TITLE_WORDS: usize = 40;

/// English has a function word in at most this many.
const ENGLISH_ONE_IN: usize = 12;

/// Words for directing work on any project. Code has them too, but they hardly point at it.
const WORK_WORDS: &str = "add again ahead approach back best better branch bug change check clean \
    code commit continue create diff done error explain fail file finish first fix get give go \
    good hello help idea keep last let like look make merge need next ok one option plan pr \
    problem proceed pull push rebase revert review right run say second see show start step still \
    stop sure take tell test thanks thing think try undo update use wait want way work write \
    wrong yes";

/// What follows one of these is about the repository, as in "pull request" or "merge main".
const GIT_WORDS: [&str; 7] = ["commit", "merge", "pr", "pull", "push", "rebase", "review"];
/// A first word before one of these is a verb, which says what to do and not to what.
const ARTICLES: [&str; 3] = ["a", "an", "the"];
/// Those of the work words that also make names, as in "the error page".
const NAMING_WORDS: [&str; 3] = ["code", "error", "file"];
/// Of what is asked for, with its article.
const MAX_OBJECT_WORDS: usize = 3;

pub struct Query {
    /// Most telling first.
    pub terms: Vec<QueryTerm>,
    pub names: Vec<Name>,
    pub mentions: Vec<Mention>,
    /// The terms of each phrase that it quotes.
    pub phrases: Vec<Vec<Term>>,
    /// How many words it has, less those of a paste that only repeats itself.
    pub words: usize,
    /// Whether it has English's share of function words, or opens with an English verb.
    pub is_english: bool,
}

#[derive(Clone, Copy, Default)]
pub struct QueryTerm {
    pub term: Term,
    pub count: u16,
    /// How often it is outside code and output.
    pub in_prose: u16,
    pub in_title: bool,
    /// It stands for a whole identifier.
    pub is_compound: bool,
    pub has_underscore: bool,
    /// It is one of the words that direct work on any project.
    pub is_work: bool,
    /// It is somewhere other than in a file's path.
    pub is_free: bool,
}

/// A word that the project may define.
#[derive(Clone, Default)]
pub struct Name {
    pub text: String,
    /// It is written as code is: `snake_case`, `.member`, `call()` or in backticks.
    pub is_code: bool,
    /// It has a capital, and does not open the message.
    pub is_proper: bool,
    pub in_title: bool,
    pub in_prose: bool,
    /// The name before its dot, as an index into the query's names.
    pub owner: Option<usize>,
}

impl Query {
    pub fn parse(message: &str) -> Self {
        let text = clip(message);
        let lines: Vec<_> = text.lines().filter(|line| !line.trim().is_empty()).collect();
        let title = lines::title(&lines);

        let mut reader = Reader::default();
        // The weights were fitted to this reading of fences.
        let is_fence = |line: &str| line.trim_start().starts_with("```");
        let mut fences = Fences::loose(is_fence);
        let heading = lines.get(title).copied().unwrap_or_default();
        if !lines::opens_traceback(heading) {
            reader.read(heading, true, true);
        }
        for (at, line) in lines.iter().enumerate() {
            let in_fence = fences.cover(line);
            if !is_fence(line) && at != title {
                reader.read(line, false, !in_fence && is_prose(line));
            }
        }
        let phrases =
            quotes::phrases(&text).iter().map(|it| reader.tokenizer.collect(it)).collect();
        let mut query = reader.finish(mentions::find(&lines, title), phrases, &directing(heading));
        let naming: Vec<_> = Tokenizer::default().collect(&naming(heading));
        query.terms.iter_mut().for_each(|it| it.is_work &= !naming.contains(&it.term));
        query.is_english |= opens_in_english(heading);
        query
    }
}

/// The work words of a title that are the first half of a name.
fn naming(title: &str) -> String {
    let words: Vec<_> = title.split_whitespace().take(MAX_TITLE_WORDS).collect();
    let is_name = |three: &&[&str]| {
        ARTICLES.contains(&three[0])
            && NAMING_WORDS.contains(&three[1])
            && !Tokenizer::default().parts(three[2]).is_empty()
    };
    let named = words.windows(3).filter(is_name);
    named.map(|three| three[1]).collect::<Vec<_>>().join(" ")
}

/// A short order may have no function word at all. Other languages borrow git's verbs.
fn opens_in_english(title: &str) -> bool {
    let first = title.split_whitespace().next().unwrap_or_default().to_ascii_lowercase();
    title.is_ascii() && WORK_WORDS.split(' ').any(|it| it == first) && !GIT_WORDS.contains(&&*first)
}

/// The words of a title that direct work by where they stand.
fn directing(title: &str) -> String {
    let words: Vec<_> = title.split_whitespace().take(MAX_TITLE_WORDS).collect();
    let is_among = |list: &[&str], word: &str| list.iter().any(|it| it.eq_ignore_ascii_case(word));
    let verb = words.first().filter(|_| words.get(1).is_some_and(|it| is_among(&ARTICLES, it)));
    let objects =
        words.windows(2).filter(|pair| is_among(&GIT_WORDS, pair[0])).map(|pair| &pair[1]);
    // "A summary I can post" is for the user to use, and is no part of the project.
    let for_user = words.windows(2).position(|pair| pair[0] == "I" && pair[1] == "can");
    let for_user = for_user.and_then(|at| {
        let object = at.saturating_sub(MAX_OBJECT_WORDS)..at;
        let article = object.rev().find(|&it| is_among(&ARTICLES, words[it]))?;
        (!words[article..at].contains(&"so")).then(|| &words[article..])
    });
    let all = verb.into_iter().chain(objects).chain(for_user.into_iter().flatten());
    let plain = all.filter(|word| !is_compound(word) && !word.contains('`'));
    plain.copied().collect::<Vec<_>>().join(" ")
}

#[derive(Default)]
struct Reader<'a> {
    tokenizer: Tokenizer,
    terms: Vec<QueryTerm>,
    term_at: FxHashMap<Term, usize>,
    names: Vec<Name>,
    name_at: FxHashMap<&'a str, usize>,
    words: usize,
    function_words: usize,
}

impl<'a> Reader<'a> {
    fn read(&mut self, line: &'a str, is_title: bool, in_prose: bool) {
        for chunk in line.split_whitespace() {
            let is_free = !mentions::is_path(chunk);
            let mut owner = None;
            for word in crate::text::words(chunk) {
                self.words += 1;
                let in_title = is_title && self.words <= MAX_TITLE_WORDS;
                let sighting = QueryTerm {
                    count: 1,
                    in_prose: in_prose.into(),
                    in_title,
                    is_free,
                    ..QueryTerm::default()
                };
                let has_terms = self.add_word(word, sighting);
                // Shorter ones are words in other languages too.
                self.function_words += usize::from(
                    !has_terms && word.len() > 2 && word.bytes().all(|it| it.is_ascii_alphabetic()),
                );

                let start = word.as_ptr() as usize - chunk.as_ptr() as usize;
                let (before, after) = (&chunk[..start], &chunk[start + word.len()..]);
                let is_member = before.ends_with(['.', '#']) || before.ends_with("::");
                let is_owner = after.starts_with("::")
                    || after.strip_prefix('.').is_some_and(|rest| {
                        rest.starts_with(|c: char| c.is_alphabetic() || c == '_')
                    });
                let is_code = is_member
                    || is_owner
                    || word.contains('_')
                    || is_compound(word)
                    || before.ends_with('`')
                    || after.starts_with(['(', '`', '!']) && after != "!";
                let is_capital = word.starts_with(char::is_uppercase) && has_terms;
                if is_free && word.len() > 1 && (is_code || is_capital || in_title && has_terms) {
                    let name = Name {
                        text: String::new(),
                        is_code,
                        is_proper: is_capital && self.words > 1,
                        in_title,
                        in_prose,
                        owner: owner.filter(|_| is_member),
                    };
                    owner = Some(self.add_name(word, name));
                } else {
                    owner = None;
                }
            }
        }
    }

    fn add_word(&mut self, word: &str, sighting: QueryTerm) -> bool {
        let terms = self.tokenizer.word(word);
        for (nth, &term) in terms.iter().enumerate() {
            let at = *self.term_at.entry(term).or_insert(self.terms.len());
            if at == self.terms.len() {
                self.terms.push(QueryTerm { term, ..QueryTerm::default() });
            }
            let known = &mut self.terms[at];
            known.count = known.count.saturating_add(1);
            known.in_prose = known.in_prose.saturating_add(sighting.in_prose);
            known.in_title |= sighting.in_title;
            known.has_underscore |= word.contains('_');
            known.is_free |= sighting.is_free;
            known.is_compound |= nth > 0 && nth == terms.len() - 1;
        }
        !terms.is_empty()
    }

    fn add_name(&mut self, word: &'a str, sighting: Name) -> usize {
        let at = *self.name_at.entry(word).or_insert(self.names.len());
        if at == self.names.len() {
            self.names.push(Name { text: word.to_owned(), ..Name::default() });
        }
        let known = &mut self.names[at];
        known.is_code |= sighting.is_code;
        known.is_proper |= sighting.is_proper;
        known.in_title |= sighting.in_title;
        known.in_prose |= sighting.in_prose;
        known.owner = known.owner.or(sighting.owner);
        at
    }

    fn finish(mut self, mentions: Vec<Mention>, phrases: Vec<Vec<Term>>, directing: &str) -> Query {
        let priority = |it: &QueryTerm| {
            (it.in_title, it.count.min(3) + 2 * it.in_prose.min(2) + 2 * u16::from(it.is_compound))
        };
        self.terms.sort_by_key(|term| std::cmp::Reverse(priority(term)));
        self.terms.truncate(MAX_TERMS);
        let work_words: Vec<_> = self.tokenizer.collect(WORK_WORDS);
        let directing: Vec<_> = self.tokenizer.collect(directing);
        for it in &mut self.terms {
            it.is_work =
                work_words.contains(&it.term) || it.count == 1 && directing.contains(&it.term);
        }

        let mut order: Vec<_> = (0..self.names.len()).collect();
        order.sort_by_key(|&at| {
            let name = &self.names[at];
            std::cmp::Reverse((name.in_title, name.is_code, name.in_prose, is_compound(&name.text)))
        });
        order.truncate(MAX_NAMES);
        let renumber = |old| order.iter().position(|&at| at == old);
        let names = order.iter().map(|&at| Name {
            owner: self.names[at].owner.and_then(renumber),
            ..self.names[at].clone()
        });
        let names = names.collect();
        let words = self.words.min(4 * self.terms.len() + 8);
        let is_english = self.function_words * ENGLISH_ONE_IN > words;
        Query { terms: self.terms, names, mentions, phrases, words, is_english }
    }
}

#[test]
fn some_words_direct_work_by_where_they_stand() {
    for (title, expected) in [
        ("open a pull request", "open request"),
        ("merge main into it", "main"),
        ("I need a short note I can send to support", "a short note I can send to support"),
        ("add a flag so I can list users", "add"),
        ("review UploadQueue", ""),
        ("uploads hang", ""),
    ] {
        assert_eq!(directing(title), expected, "{title}");
    }
}

#[test]
fn a_work_word_that_starts_a_name_is_telling() {
    assert_eq!(naming("restyle the error page"), "error");
    assert_eq!(["fix the error", "fix the error in it"].map(naming), ["", ""]);
}
