//! The habits in a statement: text that has a spelling's shape, and cannot be meant as rgs.

use super::matching::{Binding, Match, match_at};
use super::names::{Holds, Names};
use super::pattern::Place;
use super::pieces::{Kind, Piece, dotted_name, is_attached, join, split, start_of_value};
use super::placeholders::Stands;
use super::table::{Habit, Spelling, spellings};
use super::template::is_bare_call;
use crate::error::Source;
use crate::expr::signature::{Form, Signature};
use crate::syntax::parse;
use crate::syntax::tokens::RESERVED;
use std::cmp::Reverse;

const COMPARISONS: [&str; 9] = ["<", "<=", ">", ">=", "==", "!=", "in", "%in%", "!"];

pub struct Found {
    pub habit: &'static Habit,
    pub spelling: &'static Spelling,
    pub at: Match,
}

impl Found {
    /// The rgs option that takes the place of an option; `None` if that is to be left out.
    pub fn option(&self) -> Option<Vec<Piece<'static>>> {
        let statement = split(self.habit.statement);
        let sign = (0..statement.len()).rfind(|&at| is_attached(&statement, at, "="))?;
        let end = statement.len() - usize::from(is_attached(&statement, 1, "("));
        Some(statement[sign - 1..end].to_vec())
    }
}

pub struct Search<'s> {
    pub names: &'s dyn Names,
    /// Whether the statement that was typed is not even the syntax of rgs.
    pub is_malformed: bool,
}

impl Search<'_> {
    /// From left to right. Of those that start together, the longest and most particular is first.
    pub fn habits_in(&self, pieces: &[Piece]) -> Vec<Found> {
        let mut all = Vec::new();
        for (habit, spelling) in spellings() {
            let pattern = &spelling.pattern;
            if !pattern
                .literals()
                .all(|own| pieces.iter().any(|it| own.is_like(it)))
            {
                continue;
            }
            let starts = (0..pieces.len()).filter(|&at| may_start(pattern.place, pieces, at));
            let matches = starts.filter_map(|start| match_at(pattern, pieces, start));
            let found = matches.map(|at| Found {
                habit,
                spelling,
                at,
            });
            all.extend(found.filter(|found| self.is_meant(found, pieces)));
        }
        all.sort_by_key(|Found { spelling, at, .. }| {
            let is_open = spelling.pattern.is_open();
            (
                at.range.start,
                Reverse(at.range.end),
                is_open,
                Reverse(at.literals.len()),
            )
        });
        all
    }

    fn is_meant(&self, found: &Found, pieces: &[Piece]) -> bool {
        let pattern = &found.spelling.pattern;
        if let Place::Option(command) = pattern.place {
            return self.is_misplaced_option(found, command, pieces);
        }
        if found
            .at
            .literals
            .iter()
            .any(|&at| self.is_taken(pieces, at, pattern.place))
        {
            return false;
        }
        let is_own = |piece: &Piece| match piece.kind {
            Kind::Word => RESERVED.contains(&piece.text) || self.names.is_callable(piece.text),
            _ => piece.text != ".",
        };
        let has_own_words = pattern.literals().all(is_own);
        let could_be_rgs = has_own_words && parse(&Source::new("", found.spelling.text)).is_ok();
        if has_own_words && !could_be_rgs && !self.is_malformed {
            return false;
        }
        found.at.bindings.iter().all(|binding| {
            self.is_possible(binding) && (!could_be_rgs || self.is_certain(binding, &found.at))
        })
    }

    /// Whether a word of the pattern is here part of a name that means something.
    fn is_taken(&self, pieces: &[Piece], at: usize, place: Place) -> bool {
        if pieces[at].kind != Kind::Word {
            return false;
        }
        let range = dotted_name(pieces, at);
        let name = join(&pieces[range.clone()]);
        if is_attached(pieces, range.end, "(") || place == Place::Statement {
            return self.names.is_own_function(&name)
                || (range.len() > 1 && self.names.is_callable(&name));
        }
        !is_attached(pieces, range.end, "=") && self.holds(&name, Holds::Anything)
    }

    /// Names that stand for nothing pass, since the statement that was to make them may have failed.
    fn is_possible(&self, binding: &Binding) -> bool {
        binding.items.iter().all(|typed| {
            let holds = |what| self.holds(typed, what);
            match binding.stands {
                Stands::Table => holds(Holds::Table) || !holds(Holds::Column),
                Stands::Model => !holds(Holds::Table) && !holds(Holds::Column),
                Stands::Column | Stands::Values => {
                    holds(Holds::Column) || !(holds(Holds::Table) || holds(Holds::Model))
                }
                Stands::Number => !holds(Holds::Column) && !holds(Holds::Table),
                _ => true,
            }
        })
    }

    /// Where the words are all rgs's own, only the arguments can tell a habit from a right call.
    fn is_certain(&self, binding: &Binding, found: &Match) -> bool {
        let typed = &binding.items[0];
        let pieces = split(typed);
        match binding.stands {
            Stands::Table => self.holds(typed, Holds::Table),
            Stands::Model => self.holds(typed, Holds::Model),
            Stands::Column => {
                let table = found.bindings.iter().find(|it| it.stands == Stands::Table);
                let name =
                    table.map_or_else(|| typed.clone(), |it| format!("{}.{typed}", it.items[0]));
                self.holds(&name, Holds::Column)
            }
            Stands::Condition => pieces.iter().any(|it| COMPARISONS.contains(&it.text)),
            Stands::Text => pieces[0].kind == Kind::Text,
            Stands::Number if binding.range.start == found.range.start => {
                pieces[0].kind == Kind::Number
            }
            _ => true,
        }
    }

    fn holds(&self, typed: &str, what: Holds) -> bool {
        let pieces = split(typed);
        if is_attached(&pieces, 1, "(") {
            return what == Holds::Table
                && typed.ends_with(')')
                && self.names.is_verb(pieces[0].text);
        }
        self.names
            .holds(&typed.replace('$', ".").replace('`', ""), what)
    }

    /// Whether the call around it lacks this option, and has the one that rgs uses.
    fn is_misplaced_option(&self, found: &Found, command: Option<&str>, pieces: &[Piece]) -> bool {
        let Some(signature) = self.call_around(pieces, found.at.range.start) else {
            return false;
        };
        let has = |name: &str| signature.params.iter().any(|it| it.name == name);
        let pattern = &found.spelling.pattern;
        let takes_any_value = pattern.literals().last().is_some_and(|it| it.text == "=");
        let is_accepted = takes_any_value && has(&found.spelling.key);
        let takes_any_name = signature.params.iter().any(|it| it.form == Form::Pairs);
        command.is_none_or(|name| name == signature.name)
            && found.option().is_none_or(|option| has(option[0].text))
            && !is_accepted
            && !takes_any_name
    }

    fn call_around(&self, pieces: &[Piece], at: usize) -> Option<&'static Signature> {
        let mut open = Vec::new();
        for (index, piece) in pieces[..at].iter().enumerate() {
            if piece.opens() {
                open.push(index);
            } else if piece.closes() {
                open.pop();
            }
        }
        let value = start_of_value(pieces);
        let name = match open.last() {
            Some(&bracket) if is_attached(pieces, bracket, "(") => bracket.checked_sub(1)?,
            None if is_bare_call(&pieces[value..]) => value,
            _ => return None,
        };
        self.names
            .built_in(&join(&pieces[dotted_name(pieces, name)]))
    }
}

fn may_start(place: Place, pieces: &[Piece], at: usize) -> bool {
    let Some(previous) = at.checked_sub(1).map(|at| &pieces[at]) else {
        return !matches!(place, Place::Option(_));
    };
    match place {
        Place::Statement => at == start_of_value(pieces),
        Place::Option(_) => {
            previous.is_symbol(&[",", "("])
                || (previous.kind == Kind::Word && pieces[at].follows_a_blank)
        }
        Place::Expression => {
            let goes_on = pieces[at].opens()
                && !pieces[at].follows_a_blank
                && (previous.kind != Kind::Symbol || previous.closes());
            let is_field = previous.is_symbol(&[".", "$"]) && !pieces[at].follows_a_blank;
            !goes_on && !is_field
        }
    }
}
