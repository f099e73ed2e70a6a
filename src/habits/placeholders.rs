//! The names and phrases in the table that stand for whatever the user typed in their place.

use super::pieces::{Kind, Piece, is_attached, split};
use std::sync::LazyLock;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stands {
    Table,
    Model,
    Column,
    /// Any expression but a table's or a model's name.
    Values,
    Condition,
    Name,
    /// A term's name, in quotes.
    Term,
    Anything,
    /// A number or text that the rgs statement repeats.
    Number,
    Text,
}

const PLACEHOLDERS: [(Stands, &[&str]); 8] = [
    (Stands::Condition, &["x > 0"]),
    (
        Stands::Anything,
        &["2 * x", "median(w)", "x + (1 | id)", "v", "k"],
    ),
    (Stands::Table, &["d", "d2", "new"]),
    (Stands::Model, &["m"]),
    (Stands::Column, &["g", "h", "age"]),
    (Stands::Values, &["x", "y", "z", "w", "id", "period"]),
    (Stands::Term, &["\"age\""]),
    (Stands::Name, &["credit", "topic", "pkg"]),
];

/// `x1, x2` and `x1 + x2` stand for any number of items.
const LISTS: [(&str, &str); 2] = [("x1", "x2"), ("m1", "m2")];
/// What a list is bound to. A spelling has at most one.
pub const LIST: &str = "list";

#[derive(Clone, Copy, Debug)]
pub struct Placeholder {
    pub name: &'static str,
    pub stands: Stands,
    /// In pieces.
    pub length: usize,
}

static PHRASES: LazyLock<Vec<(Placeholder, Vec<Piece<'static>>)>> = LazyLock::new(|| {
    let mut phrases = Vec::new();
    for (stands, names) in PLACEHOLDERS {
        for &name in names {
            let pieces = split(name);
            let length = pieces.len();
            phrases.push((
                Placeholder {
                    name,
                    stands,
                    length,
                },
                pieces,
            ));
        }
    }
    phrases
});

/// The name or phrase that starts at `at`. That of a call or an option is no placeholder.
pub fn placeholder_at(pieces: &[Piece], at: usize) -> Option<Placeholder> {
    let is_here = |phrase: &[Piece]| {
        let here = pieces[at..].iter().take(phrase.len());
        here.map(|it| it.text).eq(phrase.iter().map(|it| it.text))
    };
    let (placeholder, _) = PHRASES.iter().find(|(_, phrase)| is_here(phrase))?;
    let end = at + placeholder.length;
    let is_label = is_attached(pieces, end, "(") || is_attached(pieces, end, "=");
    (!is_label).then_some(*placeholder)
}

/// The pieces between the items of a list that starts at `at`: a sign, or none.
pub fn list_at<'p, 'a>(pieces: &'p [Piece<'a>], at: usize) -> Option<&'p [Piece<'a>]> {
    let &(_, last_item) = LISTS.iter().find(|(first, _)| *first == pieces[at].text)?;
    let rest = &pieces[at + 1..];
    let last = rest.iter().take(2).position(|it| it.text == last_item)?;
    Some(&rest[..last])
}

/// A spelling's number or text, if the statement has it too.
pub fn repeated(piece: &Piece<'static>, statement: &[Piece]) -> Option<Placeholder> {
    let stands = match piece.kind {
        Kind::Number => Stands::Number,
        Kind::Text => Stands::Text,
        _ => return None,
    };
    let placeholder = Placeholder {
        name: piece.text,
        stands,
        length: 1,
    };
    let is_repeated = statement.iter().any(|it| it.text == piece.text);
    is_repeated.then_some(placeholder)
}
