//! A spelling in the table as a pattern.

use super::pieces::{Kind, Piece, outermost, split};
use super::placeholders::{Placeholder, list_at, placeholder_at, repeated};
use std::ops::Range;

pub const ELLIPSIS: &str = "…";
/// Stata's `ib2.g` has its base level within a word.
pub const BASE_LEVEL: &str = "ib";

/// Where a spelling may stand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Statement,
    Expression,
    /// Among a call's arguments; perhaps only among those of one command.
    Option(Option<&'static str>),
}

#[derive(Debug)]
pub enum Element {
    Literal(Piece<'static>),
    Hole(Placeholder),
    /// Arguments, or else names with blanks between them.
    List {
        has_commas: bool,
    },
    /// `ib` and a number, which the statement repeats.
    BaseLevel(&'static str),
    /// Text with placeholders in it, as in `"y ~ x"`.
    Quoted(Vec<Element>),
    /// Whatever is left of the brackets or the statement.
    Rest,
}

#[derive(Debug)]
pub struct Pattern {
    pub elements: Vec<Element>,
    pub place: Place,
}

impl Pattern {
    pub fn new(spelling: &'static str, statement: &'static str) -> Self {
        let pieces = split(spelling);
        let (place, own) = place_of(&pieces);
        Self {
            elements: elements(&pieces[own], &split(statement)),
            place,
        }
    }

    pub fn literals(&self) -> impl Iterator<Item = &Piece<'static>> {
        self.elements.iter().filter_map(|element| match element {
            Element::Literal(piece) => Some(piece),
            _ => None,
        })
    }

    /// Whether it leaves a part of the statement unread.
    pub fn is_open(&self) -> bool {
        let has_rest = self.elements.iter().any(|it| matches!(it, Element::Rest));
        has_rest && !matches!(self.place, Place::Option(_))
    }
}

/// With the pieces that are to be matched: `f(…, a=1)` and `, a` are options of `f` and of anything.
fn place_of(pieces: &[Piece<'static>]) -> (Place, Range<usize>) {
    let all = 0..pieces.len();
    if pieces[0].is_symbol(&[","]) {
        return (Place::Option(None), 1..pieces.len());
    }
    if let [command, _, rest, comma, ..] = pieces
        && rest.text == ELLIPSIS
        && comma.text == ","
    {
        return (Place::Option(Some(command.text)), 4..pieces.len() - 1);
    }
    let mut unbroken = outermost(pieces, 0).take_while(|&at| !pieces[at].follows_a_blank);
    if unbroken.any(|at| pieces[at].is_symbol(&["="])) {
        return (Place::Option(None), all);
    }
    let is_lone_command = pieces.len() == 1 && pieces[0].text.starts_with(char::is_lowercase);
    let has_bare_arguments = pieces[0].kind == Kind::Word
        && pieces.get(1).is_some_and(|it| {
            it.follows_a_blank && (it.kind != Kind::Symbol || it.opens() || it.text == ELLIPSIS)
        });
    let starts_with_a_sign = pieces[0].kind == Kind::Symbol && !pieces[0].opens();
    let signs = ["=", "<-", "+=", ","];
    let has_sign = outermost(pieces, 0).any(|at| pieces[at].is_symbol(&signs));
    if is_lone_command || has_bare_arguments || starts_with_a_sign || has_sign {
        (Place::Statement, all)
    } else {
        (Place::Expression, all)
    }
}

fn elements(pieces: &[Piece<'static>], statement: &[Piece]) -> Vec<Element> {
    let mut all = Vec::new();
    let mut at = 0;
    while let Some(piece) = pieces.get(at) {
        let placeholder = placeholder_at(pieces, at).or_else(|| repeated(piece, statement));
        let (element, length) = if let Some(between) = list_at(pieces, at) {
            let has_commas = !between.is_empty();
            (Element::List { has_commas }, between.len() + 2)
        } else if let Some(placeholder) = placeholder {
            (Element::Hole(placeholder), placeholder.length)
        } else if let Some(number) = piece.text.strip_prefix(BASE_LEVEL) {
            (Element::BaseLevel(number), 1)
        } else if piece.text == ELLIPSIS {
            (Element::Rest, 1)
        } else if let Some(inner) = quoted_elements(piece) {
            (Element::Quoted(inner), 1)
        } else {
            (Element::Literal(*piece), 1)
        };
        all.push(element);
        at += length;
    }
    all
}

fn quoted_elements(piece: &Piece<'static>) -> Option<Vec<Element>> {
    if piece.kind != Kind::Text {
        return None;
    }
    let inner = elements(&split(piece.content()), &[]);
    let has_hole = inner.iter().any(|it| matches!(it, Element::Hole(_)));
    has_hole.then_some(inner)
}
