//! How far the operands of the others' operators reach: `-7 %% 3` is `(-7) %% 3`, and
//! `a * b // 2` is `(a * b) // 2`.

use super::pieces::{Kind, Piece, is_bare_call, operand_ends, start_of_value};
use crate::syntax::tokens::RESERVED;

/// A sign and a power bind more tightly than these.
pub const INFIXES: [&str; 5] = ["%%", "%/%", "%in%", "//", ":"];
const POWERS: [&str; 2] = ["^", "**"];
/// Python's `//` is one with these, and they go from left to right.
const POWERS_AND_PRODUCTS: [&str; 5] = ["^", "**", "*", "/", "%"];

/// Where the operand before `operator` could end, nearest first.
pub fn left_ends(pieces: &[Piece], start: usize, operator: &Piece) -> Vec<usize> {
    match operator.text {
        "//" => chain_ends(pieces, start, &POWERS_AND_PRODUCTS),
        _ => chain_ends(pieces, start, &POWERS),
    }
}

pub fn right_ends(pieces: &[Piece], start: usize) -> Vec<usize> {
    chain_ends(pieces, start, &POWERS)
}

fn chain_ends(pieces: &[Piece], mut start: usize, links: &[&str]) -> Vec<usize> {
    let mut ends = Vec::new();
    loop {
        let own = operand_ends(pieces, start + usize::from(is_sign(pieces, start)));
        ends.extend(&own);
        match own.last() {
            Some(&end) if pieces.get(end).is_some_and(|it| it.is_symbol(links)) => start = end + 1,
            _ => return ends,
        }
    }
}

/// Whether it is a minus that subtracts from nothing.
fn is_sign(pieces: &[Piece], at: usize) -> bool {
    if !pieces.get(at).is_some_and(|it| it.is_symbol(&["-"])) {
        return false;
    }
    let Some(previous) = pieces[..at].last() else {
        return true;
    };
    let follows_a_command = at - 1 == start_of_value(pieces) && is_bare_call(&pieces[at - 1..]);
    (previous.kind == Kind::Symbol && !previous.closes())
        || RESERVED.contains(&previous.text)
        || follows_a_command
}
