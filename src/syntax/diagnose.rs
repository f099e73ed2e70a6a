//! Syntax errors in the user's terms.

use super::tokens::{RESERVED, Token, TokenKind, tokens};
use crate::context::MAX_NESTING;
use crate::error::{Error, ErrorKind, Result, Source, Span};
use std::sync::Arc;

fn span_of(source: &Arc<Source>, token: &Token) -> Span {
    Span {
        source: source.clone(),
        range: token.range.clone(),
    }
}

/// Runs before pest, which recurses once per bracket and reports an unclosed one far from its place.
pub fn check_brackets(source: &Arc<Source>) -> Result<()> {
    let mut open: Vec<(Token, char)> = Vec::new();
    // Signs in a row nest without brackets, and so does a `repeat` until its block opens.
    let (mut operators_in_a_row, mut open_repeats) = (0, 0usize);
    for token in tokens(&source.text) {
        let fail = |error: Error| Err(error.at(&span_of(source, &token)));
        let word = &source.text[token.range.clone()];
        operators_in_a_row = if ["-", "+", "!", "~", "not"].contains(&word) {
            operators_in_a_row + 1
        } else {
            0
        };
        open_repeats =
            (open_repeats + usize::from(word == "repeat")).saturating_sub(usize::from(word == "{"));
        match token.kind {
            TokenKind::Quoted {
                quote,
                closed: false,
            } => {
                return fail(
                    error!("this quote is never closed"; "end it with {quote} on the same line"),
                );
            }
            TokenKind::Symbol('(') => open.push((token.clone(), ')')),
            TokenKind::Symbol('[') => open.push((token.clone(), ']')),
            TokenKind::Symbol('{') => open.push((token.clone(), '}')),
            TokenKind::Symbol(found @ (')' | ']' | '}')) => match open.pop() {
                Some((_, expected)) if expected == found => {}
                Some((_, expected)) => {
                    return fail(
                        error!("expected `{expected}`, found `{found}`"; "close brackets in the order they open"),
                    );
                }
                None => {
                    return fail(
                        error!("this `{found}` closes nothing"; "remove it, or add the opening bracket"),
                    );
                }
            },
            _ => {}
        }
        if open.len() + operators_in_a_row + open_repeats > MAX_NESTING {
            return fail(
                error!("this is nested more than {MAX_NESTING} deep"; "name some of the parts first"),
            );
        }
    }
    match open.pop() {
        None => Ok(()),
        Some((token, close)) => Err(
            error!("this bracket is never closed"; "add the missing `{close}`")
                .of_kind(ErrorKind::Incomplete)
                .at(&span_of(source, &token)),
        ),
    }
}

/// R's `m <- y ~ x` would otherwise be read as `m < -y ~ x`.
pub fn check_arrow(statement: &Span) -> Result<()> {
    let text = statement.text();
    match &tokens(text).take(2).collect::<Vec<_>>()[..] {
        [name, arrow]
            if name.kind == TokenKind::Word && text[arrow.range.start..].starts_with("<-") =>
        {
            let start = statement.range.start + arrow.range.start;
            let span = Span {
                source: statement.source.clone(),
                range: start..start + 2,
            };
            Err(
                error!("`<-` does not assign in rgs"; "write {} = …", &text[name.range.clone()])
                    .at(&span),
            )
        }
        _ => Ok(()),
    }
}

/// Words the failure that pest met at byte `at`.
pub fn explain(source: &Arc<Source>, at: usize) -> Error {
    let (before, after): (Vec<_>, Vec<_>) = tokens(&source.text)
        .filter(|token| token.kind != TokenKind::Comment)
        .partition(|token| token.range.end <= at);
    let is_code = |token: &&Token| token.kind != TokenKind::Newline;
    let previous = before.iter().rfind(is_code);
    let Some(found) = after.iter().find(is_code) else {
        let error = error!("the statement is not finished"; "something must follow here")
            .of_kind(ErrorKind::Incomplete);
        return match previous {
            Some(token) => error.at(&span_of(source, token)),
            None => error,
        };
    };
    let span = span_of(source, found);
    let word = span.text();
    let follows_a_value = previous.is_some_and(|token| {
        !matches!(token.kind, TokenKind::Symbol(symbol) if !")]".contains(symbol))
            && !RESERVED.contains(&&source.text[token.range.clone()])
    });
    let hint = match found.kind {
        TokenKind::Symbol('=') => {
            "`==` compares; `=` follows only a plain name, to assign it or to set an option"
        }
        TokenKind::Symbol('$') => {
            "a table's column is t.name; a name with odd characters goes in `backticks`"
        }
        TokenKind::Symbol('“' | '”' | '‘' | '’') => "use straight quotes: \"text\"",
        TokenKind::Symbol('−' | '–') => "use the keyboard's minus sign: -",
        TokenKind::Symbol('/' | '.' | '\\') if !follows_a_value => {
            "a file's name goes in quotes: \"data/sales.csv\""
        }
        TokenKind::Symbol(',') if follows_a_value => {
            "commas separate a call's arguments; a list is written [1, 2]"
        }
        TokenKind::Number if word.parse::<f64>().is_err() => {
            "write 2 * x for a product; a name that starts with a digit goes in `backticks`"
        }
        TokenKind::Word if RESERVED.contains(&word) => {
            "this word is reserved; a column of that name goes in `backticks`"
        }
        TokenKind::Symbol(_) if !follows_a_value => "a name, a number or text belongs here",
        TokenKind::Symbol(symbol) if !"([{".contains(symbol) => {
            "a name with odd characters goes in `backticks`"
        }
        _ => {
            "an operator or a comma may be missing; an inner call needs its parentheses, and a name with blanks goes \
             in `backticks`"
        }
    };
    error!("unexpected `{word}`"; "{hint}").at(&span)
}
