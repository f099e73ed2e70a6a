//! Stata crosses terms with `#` and `##`. Read as a comment, `y ~ a##b` would fit `y ~ a`.

use super::tokens::{Token, TokenKind, tokens};
use crate::error::{Result, Source, Span};
use std::sync::Arc;

/// The length of the `#` or `##` that a comment starts with, if a name follows at once.
pub fn crossing_length(comment: &str) -> Option<usize> {
    let after = comment.trim_start_matches('#');
    let length = comment.len() - after.len();
    (length <= 2 && after.starts_with(char::is_alphabetic)).then_some(length)
}

/// Refuses a comment that touches a formula's term on one side and a name on the other.
pub(super) fn check(source: &Arc<Source>) -> Result<()> {
    let mut is_in_formula = false;
    let mut previous: Option<Token> = None;
    for token in tokens(&source.text) {
        let start = token.range.start;
        let operand = previous.as_ref().filter(|it| ends_an_operand(it));
        match token.kind {
            TokenKind::Symbol('~') => is_in_formula = true,
            TokenKind::Symbol(';') => is_in_formula = false,
            TokenKind::Newline if operand.is_some() => is_in_formula = false,
            TokenKind::Comment => {
                if is_in_formula
                    && operand.is_some_and(|it| it.range.end == start)
                    && let Some(length) = crossing_length(&source.text[token.range])
                {
                    let error = error!("`#` starts a comment, and does not cross terms";
                        "write a * b or a:b; before a comment, leave a blank");
                    return Err(error.at(&Span::new(source, start..start + length)));
                }
                continue;
            }
            _ => {}
        }
        previous = Some(token);
    }
    Ok(())
}

fn ends_an_operand(token: &Token) -> bool {
    match token.kind {
        TokenKind::Symbol(symbol) => ").]}".contains(symbol),
        TokenKind::Newline => false,
        _ => true,
    }
}
