//! The habits in a statement: text that has a spelling's shape, and cannot be meant as rgs.

use super::left_out;
use super::matching::{Binding, Match, match_at};
use super::names::{Holds, Names};
use super::pattern::{ELLIPSIS, Element, Place};
use super::pieces::{
    Kind, Piece, dotted_name, is_attached, is_bare_call, join, split, start_of_value,
};
use super::placeholders::Stands;
use super::table::{Habit, Spelling, spellings};
use crate::error::Source;
use crate::expr::signature::{Form, Signature, Takes};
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
    /// A remark on the arguments that were typed here, and are not in `example`.
    pub fn left_out_of(&self, example: &str, pieces: &[Piece]) -> Option<String> {
        left_out::remark(pieces, self.at.range.clone(), &self.at.literals, example)
    }

    /// The rgs option that takes the place of an option; `None` if that is to be left out.
    pub fn option(&self) -> Option<Vec<Piece<'static>>> {
        let statement = split(self.habit.statement);
        let sign = (0..statement.len()).rfind(|&at| is_attached(&statement, at, "="))?;
        let end = statement.len() - usize::from(is_attached(&statement, 1, "("));
        Some(statement[sign - 1..end].to_vec())
    }
}

#[derive(Clone, Copy)]
pub struct Search<'s> {
    pub names: &'s dyn Names,
    /// Whether the text, as it now stands, is not even the syntax of rgs.
    pub is_malformed: bool,
    /// A script with a syntax error does not start, so the names that it makes are unknown.
    pub has_run: bool,
}

impl Search<'_> {
    /// From left to right. Of those that start together, examples are last, and before that the
    /// longest and most particular is first.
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
        all.sort_by_key(|found| {
            let Found { spelling, at, .. } = found;
            let is_open = spelling.pattern.is_open();
            (
                at.range.start,
                is_open,
                Reverse(at.range.end),
                Reverse(at.literals.len()),
                self.missing_field(found).is_some(),
            )
        });
        all
    }

    /// The field that the rgs statement asks of the user's model, if that kind of model lacks it.
    pub fn missing_field(&self, found: &Found) -> Option<&'static str> {
        let field = split(found.habit.statement.strip_prefix("m.")?)[0].text;
        let model = &found.at.binding("m")?.items[0];
        let has_it = self.holds(&format!("{model}.{field}"), Holds::Anything);
        (self.holds(model, Holds::Model) && !has_it).then_some(field)
    }

    fn is_meant(&self, found: &Found, pieces: &[Piece]) -> bool {
        let pattern = &found.spelling.pattern;
        let bindings = &found.at.bindings;
        if !bindings.iter().all(|it| self.is_possible(it)) {
            return false;
        }
        if let Place::Option(command) = pattern.place {
            return self.is_misplaced_option(found, command, pieces);
        }
        if self.is_no_expression(found, pieces) {
            return false;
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
        let example = found.spelling.text.replace(ELLIPSIS, "0");
        let could_be_rgs = has_own_words && parse(&Source::new("", example)).is_ok();
        if has_own_words && !could_be_rgs && !self.is_malformed {
            return false;
        }
        !could_be_rgs || bindings.iter().all(|it| self.is_certain(it, &found.at))
    }

    /// `"f"` is not R's `F`, and where columns are named `2019:2020` is not a run of numbers.
    fn is_no_expression(&self, found: &Found, pieces: &[Piece]) -> bool {
        let pattern = &found.spelling.pattern;
        if pattern.place != Place::Expression {
            return false;
        }
        let start = found.at.range.start;
        let starts_with_a_word =
            matches!(&pattern.elements[0], Element::Literal(it) if it.kind == Kind::Word);
        if starts_with_a_word && pieces[start].kind == Kind::Text {
            return true;
        }
        let first_param = self
            .call_around(pieces, start)
            .and_then(|it| it.params.first());
        let has_numbers = found
            .at
            .bindings
            .iter()
            .any(|it| it.stands == Stands::Number);
        has_numbers && first_param.is_some_and(|it| it.takes == Takes::Column)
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
                Stands::Column if typed.starts_with(['"', '\'']) => {
                    self.holds(split(typed)[0].content(), Holds::Column)
                }
                Stands::Column | Stands::Values => {
                    holds(Holds::Column) || !(holds(Holds::Table) || holds(Holds::Model))
                }
                Stands::Number => !holds(Holds::Column) && !holds(Holds::Table),
                Stands::Term => split(typed)[0].kind == Kind::Text,
                Stands::Condition => compares(typed) || typed.contains('(') || holds(Holds::Truths),
                _ => true,
            }
        })
    }

    /// Where the words are all rgs's own, only the arguments can tell a habit from a right call.
    fn is_certain(&self, binding: &Binding, found: &Match) -> bool {
        let typed = &binding.items[0];
        let pieces = split(typed);
        match binding.stands {
            Stands::Table => self.holds(typed, Holds::Table) || self.is_yet_to_be_made(typed),
            Stands::Model => self.holds(typed, Holds::Model),
            Stands::Column => match found.bindings.iter().find(|it| it.stands == Stands::Table) {
                Some(table) if self.is_yet_to_be_made(&table.items[0]) => true,
                Some(table) => self.holds(&format!("{}.{typed}", table.items[0]), Holds::Column),
                None => self.holds(typed, Holds::Column),
            },
            Stands::Condition => compares(typed),
            Stands::Text => pieces[0].kind == Kind::Text,
            Stands::Number if binding.range.start == found.range.start => {
                let unsigned = pieces.iter().find(|it| it.text != "-");
                unsigned.is_some_and(|it| it.kind == Kind::Number)
            }
            _ => true,
        }
    }

    fn is_yet_to_be_made(&self, typed: &str) -> bool {
        let is_name = matches!(&split(typed)[..], [only] if only.kind == Kind::Word);
        is_name && !self.has_run && !self.holds(typed, Holds::Anything)
    }

    /// Some tell by their form alone: `filter(…)` is a table, and `d$x` and `d["x"]` are columns.
    fn holds(&self, typed: &str, what: Holds) -> bool {
        match &split(typed)[..] {
            [name, open, .., close] if open.text == "(" && close.text == ")" => {
                what == Holds::Table && self.names.is_verb(name.text)
            }
            [_, dollar, ..] if dollar.text == "$" => what == Holds::Column,
            [_, open, key, _] if open.text == "[" && key.kind == Kind::Text => {
                what == Holds::Column
            }
            _ => self.names.holds(&typed.replace('`', ""), what),
        }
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

fn compares(typed: &str) -> bool {
    split(typed).iter().any(|it| COMPARISONS.contains(&it.text))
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
