//! The options and numbers that were typed, and that an example does not have.

use super::pieces::{Kind, Piece, argument_end, dotted_name, join, split};
use crate::words::listed;
use std::ops::Range;

/// A remark on those within `range`, if there are any. The pieces at `understood` are part of the
/// spelling, so the example does what they ask.
pub fn remark(
    pieces: &[Piece],
    range: Range<usize>,
    understood: &[usize],
    example: &str,
) -> Option<String> {
    let example = split(example);
    let starts = range
        .filter(|&at| at > 0 && pieces[at - 1].is_symbol(&["(", ","]) && !understood.contains(&at));
    let arguments = starts.map(|start| &pieces[start..argument_end(pieces, start)]);
    let lost = arguments.filter(|it| telling_part(it).is_some_and(|part| !holds(&example, part)));
    let lost: Vec<String> = lost.map(|it| format!("`{}`", join(it))).collect();
    (!lost.is_empty() && !example.is_empty())
        .then(|| format!("this leaves out your {}", listed(&lost)))
}

/// A number, or an option's `=` and value, since its name may differ. Any other argument is one
/// that the example's `x` or `d` plainly stands for.
fn telling_part<'p, 'a>(argument: &'p [Piece<'a>]) -> Option<&'p [Piece<'a>]> {
    match argument {
        [only] if only.kind == Kind::Number => Some(argument),
        [first, ..] if first.kind == Kind::Word => {
            let rest = &argument[dotted_name(argument, 0).end..];
            rest.first()?.is_symbol(&["="]).then_some(rest)
        }
        _ => None,
    }
}

fn holds(whole: &[Piece], part: &[Piece]) -> bool {
    let mut windows = whole.windows(part.len());
    windows.any(|window| window.iter().zip(part).all(|(a, b)| a.is_like(b)))
}
