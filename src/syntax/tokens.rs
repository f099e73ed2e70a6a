//! A rough split into tokens that never fails. It serves where text may be unfinished or wrong:
//! highlighting, completion and the wording of syntax errors.

use std::ops::Range;

pub const RESERVED: [&str; 8] = ["and", "or", "not", "in", "if", "else", "for", "repeat"];
pub const CONSTANTS: [&str; 7] = ["true", "false", "NA", "TRUE", "FALSE", "True", "False"];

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

pub fn is_name_part(character: char) -> bool {
    character == '.' || pest::unicode::XID_CONTINUE(character)
}

pub fn tokens(text: &str) -> impl Iterator<Item = Token> + '_ {
    let mut position = 0;
    std::iter::from_fn(move || {
        let rest = text[position..].trim_start_matches([' ', '\t', '\u{a0}', '\u{feff}']);
        let start = text.len() - rest.len();
        let first = rest.chars().next()?;
        let name_length = || rest.find(|c| !is_name_part(c)).unwrap_or(rest.len());
        let (kind, length) = match first {
            '\n' | '\r' => (TokenKind::Newline, 1),
            '#' => (
                TokenKind::Comment,
                rest.find(['\n', '\r']).unwrap_or(rest.len()),
            ),
            '"' | '\'' | '`' => quoted(rest, first),
            '0'..='9' => (TokenKind::Number, name_length()),
            _ if first != '.' && is_name_part(first) => (TokenKind::Word, name_length()),
            _ => (TokenKind::Symbol(first), first.len_utf8()),
        };
        position = start + length;
        Some(Token {
            kind,
            range: start..position,
        })
    })
}

fn quoted(text: &str, quote: char) -> (TokenKind, usize) {
    let mut escaped = false;
    for (offset, character) in text.char_indices().skip(1) {
        if matches!(character, '\n' | '\r') {
            return (
                TokenKind::Quoted {
                    quote,
                    closed: false,
                },
                offset,
            );
        }
        if character == quote && !escaped {
            return (
                TokenKind::Quoted {
                    quote,
                    closed: true,
                },
                offset + 1,
            );
        }
        escaped = !escaped && character == '\\' && quote != '`';
    }
    (
        TokenKind::Quoted {
            quote,
            closed: false,
        },
        text.len(),
    )
}
