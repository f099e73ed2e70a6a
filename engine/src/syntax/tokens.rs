//! A rough split into tokens that never fails. It serves where text may be unfinished or wrong:
//! highlighting, completion and the wording of syntax errors.

use crate::error::{Source, Span};
use std::ops::Range;
use std::sync::Arc;

pub const RESERVED: [&str; 8] = ["and", "or", "not", "in", "if", "else", "for", "repeat"];
pub const CONSTANTS: [&str; 7] = ["true", "false", "NA", "TRUE", "FALSE", "True", "False"];
/// The grammar's `blank`.
const BLANKS: [char; 4] = [' ', '\t', '\u{a0}', '\u{feff}'];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    Word,
    Number,
    Quoted { quote: char, closed: bool },
    Comment,
    Newline,
    Symbol(char),
}

#[derive(Clone, Debug)]
pub struct Token {
    pub kind: TokenKind,
    pub range: Range<usize>,
}

impl Token {
    pub(super) fn span(&self, source: &Arc<Source>) -> Span {
        Span::new(source, self.range.clone())
    }
}

pub fn is_name_part(character: char) -> bool {
    character == '.' || pest::unicode::XID_CONTINUE(character)
}

pub fn tokens(text: &str) -> impl Iterator<Item = Token> + '_ {
    let mut position = 0;
    std::iter::from_fn(move || {
        let token = token_after(text, position)?;
        position = token.range.end;
        Some(token)
    })
}

fn token_after(text: &str, position: usize) -> Option<Token> {
    let rest = text[position..].trim_start_matches(BLANKS);
    let first = rest.chars().next()?;
    let name_length = || rest.find(|c| !is_name_part(c)).unwrap_or(rest.len());
    let line_length = || rest.find(['\n', '\r']).unwrap_or(rest.len());
    let (kind, length) = match first {
        '\n' | '\r' => (TokenKind::Newline, 1),
        '#' => (TokenKind::Comment, line_length()),
        '"' | '\'' | '`' => quoted(rest, first),
        '0'..='9' => (TokenKind::Number, name_length()),
        _ if first != '.' && is_name_part(first) => (TokenKind::Word, name_length()),
        _ => (TokenKind::Symbol(first), first.len_utf8()),
    };
    let start = text.len() - rest.len();
    Some(Token {
        kind,
        range: start..start + length,
    })
}

/// The kind and length of the quotation that `text` starts with. An open one ends with its line.
fn quoted(text: &str, quote: char) -> (TokenKind, usize) {
    let kind = |closed| TokenKind::Quoted { quote, closed };
    let mut is_escaped = false;
    for (offset, character) in text.char_indices().skip(1) {
        if matches!(character, '\n' | '\r') {
            return (kind(false), offset);
        }
        if character == quote && !is_escaped {
            return (kind(true), offset + 1);
        }
        is_escaped = !is_escaped && character == '\\' && quote != '`';
    }
    (kind(false), text.len())
}
