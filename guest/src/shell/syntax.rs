//! Splits a command line into pipelines and words, as far as a POSIX shell and PowerShell agree.
//!
//! Libraries either split words only, or are whole shells that refuse the other dialect.

use std::mem::take;

/// Bounds the recursion.
const MAX_DEPTH: usize = 16;

/// None if only the shell knows its text: it has a variable, a substitution or a wildcard.
pub type Word = Option<String>;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Condition {
    #[default]
    Always,
    /// `&&`
    IfSucceeded,
    /// `||`
    IfFailed,
}

#[derive(Default)]
pub struct Pipeline {
    /// On the pipeline before it.
    pub condition: Condition,
    pub commands: Vec<Command>,
}

#[derive(Default)]
pub struct Command {
    pub words: Vec<Word>,
    /// What it has in round brackets.
    pub group: Vec<Pipeline>,
    /// The file after `<`.
    pub input: Word,
    /// Its standard output goes to a file.
    pub is_redirected: bool,
}

/// None for a line that no shell would run, such as one with an open quote.
pub fn parse(line: &str) -> Option<Vec<Pipeline>> {
    Parser { rest: line, documents: Vec::new() }.pipelines(0)
}

struct Parser<'a> {
    rest: &'a str,
    /// The last lines of the here-documents that start after this line.
    documents: Vec<String>,
}

impl Parser<'_> {
    /// Up to the end or, at any `depth`, the closing bracket.
    fn pipelines(&mut self, depth: usize) -> Option<Vec<Pipeline>> {
        if depth > MAX_DEPTH {
            return None;
        }
        let (mut all, mut pipeline) = (Vec::new(), Pipeline::default());
        loop {
            let command = self.command(depth)?;
            let is_blank = command.words.is_empty() && command.group.is_empty();
            pipeline.commands.extend((!is_blank).then_some(command));
            let condition = match self.next() {
                Some('&') if self.eat("&") => Condition::IfSucceeded,
                Some('|') if self.eat("|") => Condition::IfFailed,
                Some('|') => {
                    self.eat("&");
                    continue;
                }
                Some('\n') => {
                    self.skip_documents();
                    // A line may end in an operator.
                    if is_blank {
                        continue;
                    }
                    Condition::Always
                }
                Some(';' | '&') => Condition::Always,
                end => {
                    all.extend((!pipeline.commands.is_empty()).then_some(pipeline));
                    return (end.is_some() == (depth > 0)).then_some(all);
                }
            };
            all.extend((!pipeline.commands.is_empty()).then(|| take(&mut pipeline)));
            pipeline.condition = condition;
        }
    }

    fn command(&mut self, depth: usize) -> Option<Command> {
        let mut command = Command::default();
        loop {
            self.skip_blanks();
            if self.eat("\\\n") || self.eat("\\\r\n") || self.redirection(&mut command, depth)? {
                continue;
            }
            match self.rest.chars().next() {
                None | Some('\n' | ';' | '&' | '|' | ')') => return Some(command),
                Some('#') => self.skip_to('\n'),
                Some('(') => {
                    self.next();
                    command.group = self.pipelines(depth + 1)?;
                }
                Some(_) => command.words.push(self.word(depth)?),
            }
        }
    }

    /// Says whether there was one.
    fn redirection(&mut self, command: &mut Command, depth: usize) -> Option<bool> {
        let stream = self.rest.chars().next().filter(|c| c.is_ascii_digit() || *c == '&');
        let rest = &self.rest[stream.map_or(0, char::len_utf8)..];
        let operators = ["<<<", "<<-", "<<", "<&", "<", ">>", ">&", ">|", ">"];
        let Some(operator) = operators.into_iter().find(|it| rest.starts_with(it)) else {
            return Some(false);
        };
        self.rest = &rest[operator.len()..];
        if self.eat("(") {
            self.pipelines(depth + 1)?;
            command.words.push(None);
            return Some(true);
        }
        self.skip_blanks();
        let target = self.word(depth)?;
        match operator {
            "<<" | "<<-" => self.documents.push(target?.replace('\\', "")),
            "<" => command.input = target,
            ">" | ">>" | ">|" => command.is_redirected |= matches!(stream, None | Some('1' | '&')),
            _ => {}
        }
        Some(true)
    }

    fn word(&mut self, depth: usize) -> Option<Word> {
        let (mut text, mut is_known, mut is_quoted) = (String::new(), true, false);
        while is_quoted || self.rest.starts_with(|c| !" \t\r\n;&|<>()".contains(c)) {
            match self.next()? {
                '"' => is_quoted = !is_quoted,
                '\'' if !is_quoted => text += self.through('\'')?,
                '\\' if self.eat("\n") => {}
                '\\' => {
                    // Before a letter, it is far more often a separator on Windows than an escape.
                    let escapes = |c: char| match is_quoted {
                        true => "\"\\$`".contains(c),
                        false => !c.is_alphanumeric() && !"._".contains(c),
                    };
                    text.push(if self.rest.starts_with(escapes) { self.next()? } else { '\\' });
                }
                opening @ ('$' | '`') => {
                    is_known = false;
                    self.skip_expansion(opening, depth)?;
                }
                '*' | '?' if !is_quoted => is_known = false,
                c => text.push(c),
            }
        }
        Some(is_known.then_some(text))
    }

    fn skip_expansion(&mut self, opening: char, depth: usize) -> Option<()> {
        match opening {
            '`' => self.through('`').map(drop),
            _ if self.eat("(") => self.pipelines(depth + 1).map(drop),
            _ if self.eat("{") => self.through('}').map(drop),
            _ => Some(()),
        }
    }

    fn skip_documents(&mut self) {
        for last_line in take(&mut self.documents) {
            while !self.rest.is_empty() {
                let (line, rest) = self.rest.split_once('\n').unwrap_or((self.rest, ""));
                self.rest = rest;
                if line.trim_matches(['\t', '\r']) == last_line {
                    break;
                }
            }
        }
    }

    fn skip_blanks(&mut self) {
        self.rest = self.rest.trim_start_matches([' ', '\t', '\r']);
    }

    fn skip_to(&mut self, end: char) {
        self.rest = &self.rest[self.rest.find(end).unwrap_or(self.rest.len())..];
    }

    /// Passes `end`, and gives what came before it.
    fn through(&mut self, end: char) -> Option<&str> {
        let (passed, rest) = self.rest.split_once(end)?;
        self.rest = rest;
        Some(passed)
    }

    fn eat(&mut self, start: &str) -> bool {
        self.rest.strip_prefix(start).map(|rest| self.rest = rest).is_some()
    }

    fn next(&mut self) -> Option<char> {
        let c = self.rest.chars().next()?;
        self.rest = &self.rest[c.len_utf8()..];
        Some(c)
    }
}
