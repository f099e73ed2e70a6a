//! Checks brackets, quotes and nesting before pest runs, because pest recurses once per bracket
//! and reports an unclosed one far from its place.

use super::tokens::{Token, TokenKind, tokens};
use crate::context::MAX_NESTING;
use crate::error::{ErrorKind, Located, Result, Source};
use std::sync::Arc;

const PREFIX_OPERATORS: [&str; 5] = ["-", "+", "!", "~", "not"];

pub fn check(source: &Arc<Source>) -> Result<()> {
    let mut nesting = Nesting::default();
    for token in tokens(&source.text) {
        let span = token.span(source);
        nesting.advance(token, span.text()).at(&span)?;
    }
    if let Some(OpenBracket { token, closer }) = nesting.brackets.pop() {
        let error = error!("this bracket is never closed"; "add the missing `{closer}`");
        return Err(error.of_kind(ErrorKind::Incomplete).at(&token.span(source)));
    }
    Ok(())
}

struct OpenBracket {
    token: Token,
    closer: char,
}

#[derive(Default)]
struct Nesting {
    brackets: Vec<OpenBracket>,
    /// Signs in a row nest without brackets.
    prefixes_in_a_row: usize,
    /// So does a `repeat`, until its block opens.
    open_repeats: usize,
}

impl Nesting {
    fn advance(&mut self, token: Token, text: &str) -> Result<()> {
        if PREFIX_OPERATORS.contains(&text) {
            self.prefixes_in_a_row += 1;
        } else {
            self.prefixes_in_a_row = 0;
        }
        match token.kind {
            TokenKind::Quoted { quote, closed } if !closed => {
                if quote != '`' && text.contains(&format!("\\{quote}")) {
                    refuse!("this quote is never closed, since \\{quote} does not close it";
                        "end it with {quote} on the same line; end a folder's name with /");
                }
                refuse!("this quote is never closed"; "end it with {quote} on the same line");
            }
            TokenKind::Word if text == "repeat" => self.open_repeats += 1,
            TokenKind::Symbol('(') => self.open(token, ')'),
            TokenKind::Symbol('[') => self.open(token, ']'),
            TokenKind::Symbol('{') => {
                self.open_repeats = self.open_repeats.saturating_sub(1);
                self.open(token, '}');
            }
            TokenKind::Symbol(found @ (')' | ']' | '}')) => self.close(found)?,
            _ => {}
        }
        if self.brackets.len() + self.prefixes_in_a_row + self.open_repeats > MAX_NESTING {
            refuse!("this is nested more than {MAX_NESTING} deep"; "name some of the parts first");
        }
        Ok(())
    }

    fn open(&mut self, token: Token, closer: char) {
        self.brackets.push(OpenBracket { token, closer });
    }

    fn close(&mut self, found: char) -> Result<()> {
        let Some(OpenBracket { closer, .. }) = self.brackets.pop() else {
            refuse!("this `{found}` closes nothing"; "remove it, or add the opening bracket");
        };
        if closer != found {
            refuse!("expected `{closer}`, found `{found}`";
                "close brackets in the order they open");
        }
        Ok(())
    }
}
