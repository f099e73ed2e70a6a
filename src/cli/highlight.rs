//! Colours for statements, as typed and as echoed.

use crate::render::terminal::{BOLD, CODE, DIM};
use crate::session::Session;
use crate::syntax::tokens::{CONSTANTS, RESERVED, TokenKind, tokens};
use anstyle::{AnsiColor, Style};

pub fn highlighted(text: &str, session: &Session) -> String {
    let (mut painted, mut done) = (String::new(), 0);
    for token in tokens(text) {
        let (word, after) = (&text[token.range.clone()], &text[token.range.end..]);
        let is_option =
            after.trim_start().starts_with('=') && !after.trim_start().starts_with("==");
        let style = match token.kind {
            TokenKind::Comment => DIM,
            TokenKind::Number => AnsiColor::Magenta.on_default(),
            TokenKind::Quoted { quote: '`', .. } => CODE,
            TokenKind::Quoted { .. } => AnsiColor::Green.on_default(),
            TokenKind::Symbol('~') => BOLD,
            TokenKind::Word if CONSTANTS.contains(&word) => AnsiColor::Magenta.on_default(),
            TokenKind::Word if RESERVED.contains(&word) => BOLD,
            TokenKind::Word if is_option => Style::new(),
            TokenKind::Word
                if !after.starts_with('(')
                    && session
                        .state
                        .table
                        .as_ref()
                        .is_some_and(|table| table.has(word)) =>
            {
                CODE
            }
            TokenKind::Word if session.signatures().any(|signature| signature.name == word) => {
                AnsiColor::Blue.on_default().bold()
            }
            _ => Style::new(),
        };
        painted += &format!("{}{style}{word}{style:#}", &text[done..token.range.start]);
        done = token.range.end;
    }
    painted + &text[done..]
}
