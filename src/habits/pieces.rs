//! Text as the pieces that habits are compared by. They are rgs's rough tokens, but a dotted name is
//! several pieces, and the other languages' operators are one each.

use crate::syntax::crossing_length;
use crate::syntax::tokens::{TokenKind, tokens};
use std::ops::Range;

/// Of two that start alike, the longer is first.
const OPERATORS: [&str; 15] = [
    "%in%", "%>%", "%/%", "%*%", "%%", "|>", "<-", "::", "//", "**", "==", "!=", "<=", ">=", "+=",
];
/// Different spellings of one thing.
const SYNONYMS: [(&str, &str); 5] = [
    ("|>", "%>%"),
    ("TRUE", "true"),
    ("True", "true"),
    ("FALSE", "false"),
    ("False", "false"),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Word,
    Number,
    Text,
    Symbol,
    Newline,
}

#[derive(Clone, Copy, Debug)]
pub struct Piece<'a> {
    pub text: &'a str,
    pub kind: Kind,
    /// In bytes.
    pub start: usize,
    pub follows_a_blank: bool,
}

impl<'a> Piece<'a> {
    pub fn is_symbol(&self, symbols: &[&str]) -> bool {
        self.kind == Kind::Symbol && symbols.contains(&self.text)
    }

    pub fn opens(&self) -> bool {
        self.is_symbol(&["(", "[", "{"])
    }

    pub fn closes(&self) -> bool {
        self.is_symbol(&[")", "]", "}"])
    }

    /// Without any quotes.
    pub fn content(&self) -> &'a str {
        match self.kind {
            Kind::Text => {
                let (quote, rest) = self.text.split_at(1);
                rest.strip_suffix(quote).unwrap_or(rest)
            }
            _ => self.text,
        }
    }

    /// Quotes around a word make no difference, and then nor does its case.
    pub fn is_like(&self, other: &Piece) -> bool {
        match (self.kind, other.kind) {
            (Kind::Text, Kind::Text | Kind::Word) | (Kind::Word, Kind::Text) => {
                self.content().eq_ignore_ascii_case(other.content())
            }
            _ => usual_spelling(self.text) == usual_spelling(other.text),
        }
    }
}

fn usual_spelling(text: &str) -> &str {
    let synonym = SYNONYMS.iter().find(|(other, _)| *other == text);
    synonym.map_or(text, |(_, usual)| usual)
}

pub fn split(text: &str) -> Vec<Piece<'_>> {
    let mut pieces: Vec<Piece> = Vec::new();
    let mut position = 0;
    while let Some(token) = tokens(&text[position..]).next() {
        let start = position + token.range.start;
        let rest = &text[start..];
        let follows_a_blank = start > position;
        let ends_a_term = |it: &Piece| it.kind == Kind::Word || it.text == ")";
        let follows_a_term = !follows_a_blank && pieces.last().is_some_and(ends_a_term);
        let whole = &rest[..token.range.len()];
        let (kind, length) = match token.kind {
            TokenKind::Comment if follows_a_term && let Some(length) = crossing_length(rest) => {
                (Kind::Symbol, length)
            }
            TokenKind::Comment => {
                position = start + whole.len();
                continue;
            }
            TokenKind::Word => (Kind::Word, whole.find('.').unwrap_or(whole.len())),
            TokenKind::Quoted { quote: '`', .. } => (Kind::Word, whole.len()),
            TokenKind::Quoted { .. } => (Kind::Text, whole.len()),
            TokenKind::Number => (Kind::Number, whole.len()),
            TokenKind::Newline => (Kind::Newline, whole.len()),
            TokenKind::Symbol(_) => {
                let operator = OPERATORS.iter().find(|it| rest.starts_with(**it));
                (Kind::Symbol, operator.map_or(whole.len(), |it| it.len()))
            }
        };
        pieces.push(Piece {
            text: &rest[..length],
            kind,
            start,
            follows_a_blank,
        });
        position = start + length;
    }
    pieces
}

/// On one line, with single blanks.
pub fn join(pieces: &[Piece]) -> String {
    let mut text = String::new();
    for piece in pieces {
        if piece.follows_a_blank && !text.is_empty() {
            text.push(' ');
        }
        text.push_str(piece.text);
    }
    text
}

/// Whether the piece at `at` is this symbol, with no blank before it.
pub fn is_attached(pieces: &[Piece], at: usize, symbol: &str) -> bool {
    pieces
        .get(at)
        .is_some_and(|it| it.is_symbol(&[symbol]) && !it.follows_a_blank)
}

/// The end of the piece at `at`, or of the brackets that it opens.
pub fn end_of_group(pieces: &[Piece], at: usize) -> usize {
    let mut depth = 0usize;
    for (index, piece) in pieces.iter().enumerate().skip(at) {
        if piece.opens() {
            depth += 1;
        } else if piece.closes() {
            depth = depth.saturating_sub(1);
        }
        if depth == 0 {
            return index + 1;
        }
    }
    pieces.len()
}

/// The positions from `start` on that are not within brackets, up to a bracket that closes nothing.
pub fn outermost<'p>(pieces: &'p [Piece], start: usize) -> impl Iterator<Item = usize> + 'p {
    let positions = std::iter::successors(Some(start), |&at| Some(end_of_group(pieces, at)));
    positions.take_while(|&at| pieces.get(at).is_some_and(|it| !it.closes()))
}

/// The end of the argument that starts at `start`: its comma, or the bracket after it.
pub fn argument_end(pieces: &[Piece], start: usize) -> usize {
    let own = outermost(pieces, start).take_while(|&at| pieces[at].text != ",");
    own.last().map_or(start, |last| end_of_group(pieces, last))
}

/// Where an operand that starts at `start` could end, nearest first: after a name, a number, text or
/// brackets, and after each field, index or call of that.
pub fn operand_ends(pieces: &[Piece], start: usize) -> Vec<usize> {
    let is_start = |it: &Piece| it.kind != Kind::Symbol || it.opens();
    if !pieces.get(start).is_some_and(is_start) {
        return Vec::new();
    }
    let following = |&end: &usize| {
        let is_at = |symbol| is_attached(pieces, end, symbol);
        if is_at("(") || is_at("[") {
            return Some(end_of_group(pieces, end));
        }
        let has_name = pieces.get(end + 1).is_some_and(|it| it.kind == Kind::Word);
        ((is_at(".") || is_at("$")) && has_name).then_some(end + 2)
    };
    std::iter::successors(Some(end_of_group(pieces, start)), following).collect()
}

pub fn is_operand(text: &str) -> bool {
    let pieces = split(text);
    operand_ends(&pieces, 0).last() == Some(&pieces.len())
}

/// The whole of the dotted name that the word at `at` is part of.
pub fn dotted_name(pieces: &[Piece], at: usize) -> Range<usize> {
    let joins = |dot: usize| {
        let is_word = |at: usize| pieces.get(at).is_some_and(|it| it.kind == Kind::Word);
        is_attached(pieces, dot, ".") && dot > 0 && is_word(dot - 1) && is_word(dot + 1)
    };
    let mut name = at..at + 1;
    while name.start > 0 && joins(name.start - 1) {
        name.start -= 2;
    }
    while joins(name.end) {
        name.end += 2;
    }
    name
}

/// Whether they are a name, a blank and arguments, and one statement.
pub fn is_bare_call(pieces: &[Piece]) -> bool {
    let [name, first, rest @ ..] = pieces else {
        return false;
    };
    let is_negation = first.text == "-" && rest.first().is_some_and(|it| !it.follows_a_blank);
    let is_argument =
        (first.kind != Kind::Symbol && first.text != "in") || first.opens() || is_negation;
    let is_single = !outermost(pieces, 0).any(|at| pieces[at].is_symbol(&[";", "{"]));
    name.kind == Kind::Word
        && name.text != "not"
        && first.follows_a_blank
        && is_argument
        && is_single
}

/// Where the value starts in `name = value`, and else 0.
pub fn start_of_value(pieces: &[Piece]) -> usize {
    if !pieces.first().is_some_and(|it| it.kind == Kind::Word) {
        return 0;
    }
    let end = dotted_name(pieces, 0).end;
    match pieces.get(end) {
        Some(piece) if piece.is_symbol(&["="]) => end + 1,
        _ => 0,
    }
}

/// The statement of a script that holds the byte at `place`, up to any block that it opens.
pub fn statement_at(script: &str, place: usize) -> Vec<Piece<'_>> {
    let mut statement: Vec<Piece> = Vec::new();
    let mut depth = 0usize;
    let mut follows_a_break = false;
    for mut piece in split(script) {
        let goes_on = statement.last().is_some_and(|last| {
            last.is_symbol(&[
                ",", "+", "-", "*", "/", "~", "=", "<-", "|", "&", "%>%", "|>",
            ])
        });
        let is_break = piece.kind == Kind::Newline;
        let is_end = piece.is_symbol(&[";", "{", "}"]) || (is_break && !goes_on);
        if is_end && depth == 0 {
            if piece.start >= place {
                break;
            }
            statement.clear();
        } else if !is_break {
            depth = (depth + usize::from(piece.opens())).saturating_sub(piece.closes().into());
            piece.follows_a_blank |= follows_a_break;
            statement.push(piece);
        }
        follows_a_break = is_break;
    }
    statement
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn operators_are_whole_and_dotted_names_are_not() {
        let texts: Vec<&str> = split("a.b %in% c.x##g # why")
            .iter()
            .map(|it| it.text)
            .collect();
        assert_eq!(texts, ["a", ".", "b", "%in%", "c", ".", "x", "##", "g"]);
    }

    #[test]
    fn a_statement_is_found_across_lines_and_within_blocks() {
        let script = "a = 1; d %>%\n  f(x, # why\n y)\nfor k in v { g(k) }";
        let at = |text: &str| join(&statement_at(script, script.find(text).unwrap()));
        assert_eq!(at("y)"), "d %>% f(x, y)");
        assert_eq!(at("g(k)"), "g(k)");
        assert_eq!(at("for"), "for k in v");
    }
}
