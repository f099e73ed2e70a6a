//! Colours for statements, as typed and as echoed.

use crate::render::terminal::{BOLD, CODE, DIM};
use crate::session::Session;
use crate::syntax::tokens::{CONSTANTS, RESERVED, TokenKind, tokens};
use anstyle::{AnsiColor, Style};

const PLAIN: Style = Style::new();
const CONSTANT: Style = AnsiColor::Magenta.on_default();
const TEXT: Style = AnsiColor::Green.on_default();
const COLUMN: Style = CODE;
const CALLABLE: Style = AnsiColor::Blue.on_default().bold();

pub fn highlighted(text: &str, session: &Session) -> String {
    let mut painted = String::new();
    let mut done = 0;
    for token in tokens(text) {
        let space = &text[done..token.range.start];
        let word = &text[token.range.clone()];
        let after = &text[token.range.end..];
        let style = match token.kind {
            TokenKind::Comment => DIM,
            TokenKind::Number => CONSTANT,
            TokenKind::Quoted { quote: '`', .. } => COLUMN,
            TokenKind::Quoted { .. } => TEXT,
            TokenKind::Symbol('~') => BOLD,
            TokenKind::Word => word_style(word, after, session),
            _ => PLAIN,
        };
        painted += &format!("{space}{style}{word}{style:#}");
        done = token.range.end;
    }
    painted + &text[done..]
}

fn word_style(word: &str, after: &str, session: &Session) -> Style {
    let next = after.trim_start();
    let is_given_a_value = next.starts_with('=') && !next.starts_with("==");
    let is_called = after.starts_with('(');
    let table = session.state.table.as_ref();
    if CONSTANTS.contains(&word) {
        CONSTANT
    } else if RESERVED.contains(&word) || starts_statement(word, after) {
        BOLD
    } else if is_given_a_value {
        PLAIN
    } else if !is_called && table.is_some_and(|table| table.has(word)) {
        COLUMN
    } else if session.callable_names().contains(&word) {
        CALLABLE
    } else {
        PLAIN
    }
}

/// Anywhere else these words are names like any other.
fn starts_statement(word: &str, after: &str) -> bool {
    let mut kinds = tokens(after).map(|token| token.kind);
    matches!(
        (word, kinds.next(), kinds.next()),
        (
            "function",
            Some(TokenKind::Word),
            Some(TokenKind::Symbol('('))
        ) | (
            "exercise",
            Some(TokenKind::Quoted { .. }),
            Some(TokenKind::Symbol('{'))
        ) | ("solution", Some(TokenKind::Symbol('{')), _)
    )
}
