//! Where typed text has a pattern's shape, and what stands in for each placeholder there.

use super::operands::{INFIXES, left_ends, right_ends};
use super::pattern::{BASE_LEVEL, Element, Pattern, Place};
use super::pieces::{
    Kind, Piece, argument_end, dotted_name, end_of_group, is_attached, join, operand_ends,
    outermost, split,
};
use super::placeholders::{LIST, Placeholder, Stands};
use crate::syntax::name_as_typed;
use crate::syntax::tokens::RESERVED;
use std::ops::Range;

/// What was typed for a placeholder.
#[derive(Clone, Debug)]
pub struct Binding {
    pub name: &'static str,
    pub stands: Stands,
    /// One, unless it is a list.
    pub items: Vec<String>,
    pub range: Range<usize>,
}

/// Typed text that has a pattern's shape.
#[derive(Clone, Debug, Default)]
pub struct Match {
    pub range: Range<usize>,
    pub bindings: Vec<Binding>,
    /// Where the pattern's own pieces are.
    pub literals: Vec<usize>,
    /// The options that a call has beyond the pattern's.
    pub further_options: Option<String>,
}

impl Match {
    pub fn binding(&self, name: &str) -> Option<&Binding> {
        self.bindings.iter().find(|it| it.name == name)
    }
}

pub fn match_at(pattern: &Pattern, pieces: &[Piece], start: usize) -> Option<Match> {
    let matcher = Matcher {
        pieces,
        start,
        place: pattern.place,
    };
    matcher.go_on(&pattern.elements, start, Match::default())
}

struct Matcher<'p, 'a> {
    pieces: &'p [Piece<'a>],
    start: usize,
    place: Place,
}

impl Matcher<'_, '_> {
    /// Matches the remaining elements from `at`, and tries each length of a hole in turn.
    fn go_on(&self, elements: &[Element], at: usize, mut found: Match) -> Option<Match> {
        let Some((element, rest)) = elements.split_first() else {
            found.range = self.start..at;
            return self.may_end_at(at).then_some(found);
        };
        let end = match element {
            Element::Literal(literal) => self.literal(literal, at, rest.is_empty(), &mut found)?,
            Element::Hole(hole) => {
                return self.ends_of(hole, at, rest).into_iter().find_map(|end| {
                    let mut found = found.clone();
                    let typed = vec![join(&self.pieces[at..end])];
                    bind(&mut found, hole.name, hole.stands, typed, at..end)?;
                    self.go_on(rest, end, found)
                });
            }
            Element::List { has_commas } => self.list(*has_commas, at, &mut found)?,
            Element::BaseLevel(number) => self.base_level(number, at, &mut found)?,
            Element::Quoted(inner) => self.quoted(inner, at, &mut found)?,
            Element::Rest if matches!(self.place, Place::Option(_)) => {
                argument_end(self.pieces, at)
            }
            Element::Rest => {
                let end = outermost(self.pieces, at).last();
                let end = end.map_or(at, |last| end_of_group(self.pieces, last));
                (end > at || !rest.is_empty()).then_some(end)?
            }
        };
        self.go_on(rest, end, found)
    }

    fn may_end_at(&self, at: usize) -> bool {
        let Some(next) = self.pieces.get(at) else {
            return true;
        };
        match self.place {
            Place::Statement => next.is_symbol(&[","]),
            Place::Option(_) => next.is_symbol(&[",", ")"]),
            Place::Expression => {
                let is_in_name =
                    is_attached(self.pieces, at, ".") || is_attached(self.pieces, at, "(");
                self.pieces[at - 1].kind != Kind::Word || !is_in_name
            }
        }
    }

    /// Before the bracket that ends a pattern, there may be more options.
    fn literal(
        &self,
        literal: &Piece,
        at: usize,
        is_last: bool,
        found: &mut Match,
    ) -> Option<usize> {
        let mut at = at;
        let piece = self.pieces.get(at)?;
        if is_last && literal.text == ")" && piece.text == "," && self.is_named(at + 1) {
            let close = end_of_group(self.pieces, outermost(self.pieces, at).last()?);
            found.further_options = Some(join(&self.pieces[at + 1..close]));
            at = close;
        }
        found.literals.push(at);
        literal.is_like(self.pieces.get(at)?).then_some(at + 1)
    }

    fn is_named(&self, argument: usize) -> bool {
        let end = argument_end(self.pieces, argument);
        let mut own = outermost(self.pieces, argument).take_while(|&at| at < end);
        own.any(|at| self.pieces[at].is_symbol(&["="]))
    }

    fn base_level(&self, name: &'static str, at: usize, found: &mut Match) -> Option<usize> {
        let level = self.pieces.get(at)?.text.strip_prefix(BASE_LEVEL)?;
        level.parse::<u64>().ok()?;
        bind(
            found,
            name,
            Stands::Anything,
            vec![level.into()],
            at..at + 1,
        )?;
        Some(at + 1)
    }

    /// In the order in which to try them: the nearest first, unless the hole ends the pattern.
    fn ends_of(&self, hole: &Placeholder, at: usize, rest: &[Element]) -> Vec<usize> {
        let is_field = at > self.start && self.pieces[at - 1].is_symbol(&[".", "$"]);
        let is_at_edge = self.place == Place::Expression && (at == self.start || rest.is_empty());
        let is_beside_hole = matches!(rest.first(), Some(Element::Hole(_) | Element::List { .. }));
        let mut ends = match hole.stands {
            _ if is_field => name_ends(self.pieces, at),
            Stands::Name => name_ends(self.pieces, at),
            Stands::Table | Stands::Model => operand_ends(self.pieces, at),
            _ if is_at_edge
                && let Some(Element::Literal(next)) = rest.first()
                && next.is_symbol(&INFIXES) =>
            {
                left_ends(self.pieces, at, next)
            }
            _ if is_at_edge && at > self.start && self.pieces[at - 1].is_symbol(&INFIXES) => {
                right_ends(self.pieces, at)
            }
            _ if is_at_edge || is_beside_hole => operand_ends(self.pieces, at),
            _ => expression_ends(self.pieces, at),
        };
        if rest.is_empty() {
            ends.reverse();
        }
        ends
    }

    fn list(&self, has_commas: bool, start: usize, found: &mut Match) -> Option<usize> {
        let mut items = Vec::new();
        let mut end = start;
        let mut at = start;
        loop {
            let item_end = if has_commas {
                argument_end(self.pieces, at)
            } else {
                self.name_end(at)
            };
            if item_end == at {
                break;
            }
            items.push(join(&self.pieces[at..item_end]));
            end = item_end;
            at = end
                + usize::from(has_commas && self.pieces.get(end).is_some_and(|it| it.text == ","));
        }
        (!items.is_empty()).then_some(())?;
        bind(found, LIST, Stands::Anything, items, start..end)?;
        Some(end)
    }

    /// The end of one of Stata's variables, such as `x` or `c.x#i.g`.
    fn name_end(&self, start: usize) -> usize {
        let is_part = |&(index, piece): &(usize, &Piece)| {
            let is_name = piece.kind == Kind::Word && piece.text != "if";
            piece.follows_a_blank == (index == 0) && (is_name || piece.is_symbol(&[".", "#", "##"]))
        };
        start
            + self.pieces[start..]
                .iter()
                .enumerate()
                .take_while(is_part)
                .count()
    }

    fn quoted(&self, inner: &[Element], at: usize, found: &mut Match) -> Option<usize> {
        let content = self
            .pieces
            .get(at)
            .filter(|it| it.kind == Kind::Text)?
            .content();
        let place = at..at + 1;
        if let [Element::Hole(hole)] = inner
            && hole.length == 1
        {
            bind(
                found,
                hole.name,
                hole.stands,
                vec![name_as_typed(content)],
                place,
            )?;
            return Some(at + 1);
        }
        let pieces = split(content);
        let matcher = Matcher {
            pieces: &pieces,
            start: 0,
            place: Place::Statement,
        };
        let within = matcher.go_on(inner, 0, Match::default());
        for it in within.filter(|it| it.range.end == pieces.len())?.bindings {
            bind(found, it.name, it.stands, it.items, place.clone())?;
        }
        Some(at + 1)
    }
}

/// After each part of a dotted name.
fn name_ends(pieces: &[Piece], start: usize) -> Vec<usize> {
    if !pieces.get(start).is_some_and(|it| it.kind == Kind::Word) {
        return Vec::new();
    }
    (start + 1..=dotted_name(pieces, start).end)
        .step_by(2)
        .collect()
}

/// Up to a comma, an `=`, Stata's `if`, or a second operand with no operator before it.
fn expression_ends(pieces: &[Piece], start: usize) -> Vec<usize> {
    const PREFIXES: [&str; 5] = ["-", "!", ".", "(", "["];
    let is_operand = |it: &Piece| it.kind != Kind::Symbol && !RESERVED.contains(&it.text);
    let belongs = |&at: &usize| {
        let piece = &pieces[at];
        if at == start {
            return piece.text != "if"
                && (piece.kind != Kind::Symbol || piece.is_symbol(&PREFIXES));
        }
        let previous = &pieces[at - 1];
        let follows_an_operand = is_operand(previous) || previous.closes();
        !([",", "=", "if"].contains(&piece.text) || (follows_an_operand && is_operand(piece)))
    };
    let own = outermost(pieces, start).take_while(belongs);
    own.map(|at| end_of_group(pieces, at)).collect()
}

/// `None` if the placeholder stands for something else already.
fn bind(
    found: &mut Match,
    name: &'static str,
    stands: Stands,
    items: Vec<String>,
    range: Range<usize>,
) -> Option<()> {
    if let Some(earlier) = found.binding(name) {
        return (earlier.items == items).then_some(());
    }
    found.bindings.push(Binding {
        name,
        stands,
        items,
        range,
    });
    Some(())
}
