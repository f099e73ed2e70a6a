//! Finds every syntax error of a script, and the statements that can be read in spite of them.
//!
//! The script is cut into statements by its tokens, and each is parsed alone. One that fails is
//! blanked out of a copy, in which all the others therefore keep their places.

use super::ast::Statement;
use super::tokens::{RESERVED, Token, TokenKind, tokens};
use crate::context::MAX_NESTING;
use crate::error::{Error, Result, Source, Span};
use std::ops::Range;
use std::sync::Arc;

/// A line that ends in one of these goes on.
pub const TRAILING_SYMBOLS: &str = "+-*/%^~|&<>=,:!";

/// Stands in for an assert that does not parse. It is the shortest one, so that it fits in its place.
const ASSERT: &str = "assert 0";

pub type Parser<'a> = &'a dyn Fn(&Arc<Source>) -> Result<Vec<Statement>>;

pub struct Recovered {
    /// Their spans are in `copy`.
    pub statements: Vec<Statement>,
    pub copy: Arc<Source>,
    pub errors: Vec<Error>,
    /// The statements that could not be read.
    pub unread: Vec<Span>,
}

pub fn recover(source: &Arc<Source>, parse: Parser) -> Recovered {
    let first_error = match parse(source) {
        Ok(statements) => {
            return Recovered {
                statements,
                copy: source.clone(),
                errors: Vec::new(),
                unread: Vec::new(),
            };
        }
        Err(error) => error,
    };
    let mut mender = Mender::new(source, parse);
    mender.mend(0..mender.tokens.len(), 0, false);
    if mender.errors.is_empty() {
        mender.errors.push(first_error);
    }
    let copy = Source::new(&source.name, mender.text);
    Recovered {
        // Should the copy not parse either, its faults are reported all the same.
        statements: parse(&copy).unwrap_or_default(),
        copy,
        errors: mender.errors,
        unread: mender.unread,
    }
}

/// Positions in the list of tokens.
type Tokens = Range<usize>;

struct Mender<'a> {
    source: &'a Arc<Source>,
    parse: Parser<'a>,
    /// Without the comments.
    tokens: Vec<Token>,
    /// For each token, the last of the group that it opens, or else itself.
    group_ends: Vec<usize>,
    text: String,
    errors: Vec<Error>,
    unread: Vec<Span>,
}

impl<'a> Mender<'a> {
    fn new(source: &'a Arc<Source>, parse: Parser<'a>) -> Self {
        let code = tokens(&source.text).filter(|token| token.kind != TokenKind::Comment);
        let tokens: Vec<Token> = code.collect();
        Self {
            source,
            parse,
            group_ends: group_ends(&tokens),
            tokens,
            text: source.text.clone(),
            errors: Vec::new(),
            unread: Vec::new(),
        }
    }

    fn mend(&mut self, within: Tokens, depth: usize, is_in_exercise: bool) {
        for statement in self.statements(within) {
            let blocks = self.blocks(&statement);
            let opening = self.word(statement.start);
            if depth < MAX_NESTING {
                for block in &blocks {
                    self.mend(block.clone(), depth + 1, opening == "exercise");
                }
            }
            // Alone it would not parse, so it is left to its exercise.
            if is_in_exercise && opening == "solution" && !blocks.is_empty() {
                continue;
            }
            let bytes = self.bytes(&statement);
            let alone = Source::new(&self.source.name, &self.text[bytes.clone()]);
            let Err(mut error) = (self.parse)(&alone) else {
                continue;
            };
            let place = error.span.map_or(0..0, |span| span.range);
            let [start, end] = [place.start, place.end]
                .map(|at| self.source.text.floor_char_boundary(bytes.start + at));
            error.span = Some(Span::new(self.source, start..end));
            self.errors.push(error);
            self.unread.push(Span::new(self.source, bytes));
            self.set_aside(&statement, if depth < MAX_NESTING { &blocks } else { &[] });
        }
    }

    /// Blanks a statement out, and leaves what is in its blocks as statements of their own.
    fn set_aside(&mut self, statement: &Tokens, blocks: &[Tokens]) {
        let bytes = self.bytes(statement);
        let opening = self.word(statement.start);
        let mut from = bytes.start;
        for block in blocks {
            self.blank(from..self.tokens[block.start - 1].range.end);
            let closer = self.tokens.get(block.end);
            from = closer.map_or(bytes.end, |it| it.range.start.min(bytes.end));
            if opening == "exercise" {
                self.set_aside_parts_of_exercise(block.clone());
            }
        }
        self.blank(from..bytes.end);
        // So that no block becomes empty, and no exercise loses its assert.
        let is_assert = opening == "assert" && bytes.len() >= ASSERT.len();
        let filler = if is_assert { ASSERT } else { "0" };
        if opening != "{" && (blocks.is_empty() || !is_assert) {
            let place = bytes.start..bytes.start + filler.len();
            self.text.replace_range(place, filler);
        }
    }

    fn set_aside_parts_of_exercise(&mut self, block: Tokens) {
        for part in self.statements(block) {
            if matches!(self.word(part.start), "hint" | "solution") {
                self.set_aside(&part, &self.blocks(&part));
            }
        }
    }

    /// A brace still divides statements, and lines stay as they are.
    fn blank(&mut self, bytes: Range<usize>) {
        let blanks = self.text[bytes.clone()].bytes().map(|byte| match byte {
            b'\n' | b'\r' => char::from(byte),
            b'{' | b'}' => ';',
            _ => ' ',
        });
        let blanks: String = blanks.collect();
        self.text.replace_range(bytes, &blanks);
    }

    fn statements(&self, within: Tokens) -> Vec<Tokens> {
        let mut statements: Vec<Tokens> = Vec::new();
        let (mut is_open, mut follows_a_break) = (false, false);
        for group in self.groups(within) {
            match self.tokens[group.start].kind {
                TokenKind::Symbol(';') => is_open = false,
                TokenKind::Newline => follows_a_break = true,
                _ => {
                    let goes_on = |last: &&mut Tokens| {
                        is_open && (!follows_a_break || self.joins(last.end - 1, group.start))
                    };
                    match statements.last_mut().filter(goes_on) {
                        Some(last) => last.end = group.end,
                        None => statements.push(group),
                    }
                    (is_open, follows_a_break) = (true, false);
                }
            }
        }
        statements
    }

    /// Whether the tokens on either side of a line break are in one statement.
    fn joins(&self, before: usize, after: usize) -> bool {
        let is_unfinished = match self.tokens[before].kind {
            TokenKind::Symbol(symbol) => TRAILING_SYMBOLS.contains(symbol),
            // `help for` is whole.
            _ => RESERVED.contains(&self.word(before)) && !self.follows(before, "help"),
        };
        is_unfinished || matches!(self.word(after), "else" | "{")
    }

    fn follows(&self, index: usize, word: &str) -> bool {
        index > 0 && self.word(index - 1) == word
    }

    /// Single tokens, and brackets with all that they hold.
    fn groups(&self, within: Tokens) -> impl Iterator<Item = Tokens> {
        let mut start = within.start;
        std::iter::from_fn(move || {
            (start < within.end).then(|| {
                let group = start..(self.group_ends[start] + 1).min(within.end);
                start = group.end;
                group
            })
        })
    }

    /// What stands between each outermost pair of braces.
    fn blocks(&self, statement: &Tokens) -> Vec<Tokens> {
        let mut blocks = Vec::new();
        let mut index = statement.start;
        while index < statement.end {
            if self.word(index) == "{" {
                blocks.push(index + 1..self.group_ends[index].min(statement.end));
                index = self.group_ends[index];
            }
            index += 1;
        }
        blocks
    }

    fn word(&self, index: usize) -> &'a str {
        &self.source.text[self.tokens[index].range.clone()]
    }

    fn bytes(&self, tokens: &Tokens) -> Range<usize> {
        self.tokens[tokens.start].range.start..self.tokens[tokens.end - 1].range.end
    }
}

/// A brace that is never closed holds the rest of the script. Any other such bracket holds nothing,
/// so that it costs only its own statement.
fn group_ends(tokens: &[Token]) -> Vec<usize> {
    let mut ends: Vec<usize> = (0..tokens.len()).collect();
    let mut braces: Vec<usize> = Vec::new();
    let mut brackets: Vec<usize> = Vec::new();
    for (index, token) in tokens.iter().enumerate() {
        match token.kind {
            TokenKind::Symbol('(' | '[') => brackets.push(index),
            TokenKind::Symbol(')' | ']') => {
                let is_in_this_block =
                    |open: &mut usize| braces.last().is_none_or(|brace| brace < open);
                if let Some(open) = brackets.pop_if(is_in_this_block) {
                    ends[open] = index;
                }
            }
            TokenKind::Symbol('{') => {
                braces.push(index);
                ends[index] = tokens.len();
            }
            TokenKind::Symbol('}') => {
                if let Some(open) = braces.pop() {
                    ends[open] = index;
                    brackets.truncate(brackets.partition_point(|&bracket| bracket < open));
                }
            }
            _ => {}
        }
    }
    ends
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::parse;

    /// The lines that have errors, and the text of the last statement.
    fn outcome(text: &str) -> (Vec<usize>, String) {
        let recovered = recover(&Source::new("test", text), &parse);
        let starts = recovered.errors.iter().flat_map(|it| &it.span);
        let line = |span: &Span| text[..span.range.start].matches('\n').count() + 1;
        let mut lines: Vec<usize> = starts.map(line).collect();
        lines.sort();
        let last = recovered.statements.last().expect(text);
        (lines, last.span.text().to_owned())
    }

    #[test]
    fn a_bad_statement_costs_only_itself() {
        for bad in [
            "x = (1",
            "x = 1)",
            "é <- 1",
            "f('a)",
            "}",
            "1 2",
            "f(1]",
            "if a b { c }",
            "{ a }; b",
        ] {
            let text = format!("y ~ a +\n b;\n{bad}\nif a {{ b }}\nelse {{ c }};\n{bad}\nlast");
            assert_eq!(outcome(&text), (vec![3, 6], "last".into()), "{bad}");
        }
    }

    #[test]
    fn a_block_has_errors_of_its_own() {
        for (text, lines) in [
            ("function f(x) {\n 1 2\n}\nlast", &[2][..]),
            ("for k v {\n 1 2\n a\n 3 4\n}\nlast", &[1, 2, 4]),
            ("function f(x) {\n 1 2\nlast", &[1, 2]),
            ("print(repeat 2 {\n 1 2\n (\n})\nlast", &[2, 3]),
            (
                "exercise 'q' {\n solution {\n 1 2 }\n assert (\n}\nlast",
                &[3, 4],
            ),
            (
                "exercise 'q' {\n hint 'h'\n solution { a }\n assert a\nlast",
                &[1],
            ),
        ] {
            assert_eq!(outcome(text), (lines.to_vec(), "last".into()), "{text}");
        }
    }
}
