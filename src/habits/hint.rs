//! Whether a habit is to blame for a failure, and what to say of it.

use super::left_out;
use super::names::{Holds, Names};
use super::pieces::{
    Kind, Piece, dotted_name, is_attached, is_bare_call, join, split, start_of_value, statement_at,
};
use super::rewrite::{MAX_PIECES, Rewritten, rewrite};
use super::search::{Found, Search};
use super::table::{Habit, named};
use super::template::fill;
use crate::error::{Source, Span};
use crate::syntax::tokens::RESERVED;
use crate::syntax::{Expr, Statement, StatementKind, parse};
use std::ops::Range;

/// Those that only the other languages have.
const FOREIGN_OPERATORS: [&str; 4] = ["%>%", "|>", "%in%", "%*%"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Failure {
    Syntax,
    /// A name there is near to one that is known.
    Slip,
    Other,
}

/// The rgs statement for what was typed at `place`, if that is another system's way.
pub fn hint(place: &Span, failure: Failure, names: &dyn Names) -> Option<String> {
    let pieces = statement_at(&place.source.text, place.range.start);
    if pieces.is_empty() || pieces.len() > MAX_PIECES {
        return None;
    }
    let position = |byte: usize| pieces.partition_point(|it| it.start + it.text.len() <= byte);
    let blamed = position(place.range.start)..position(place.range.end);
    let is_malformed = failure == Failure::Syntax;
    let search = Search {
        names,
        is_malformed,
        has_run: !is_malformed,
    };
    let mut found = search.habits_in(&pieces);
    // What is wrong with the syntax shows up later than where the habit starts.
    found.retain(|it| is_malformed || is_to_blame(it, &blamed, failure));
    if !found.is_empty() {
        let rewritten = rewrite(&search, &pieces);
        if !rewritten.habits.is_empty() && is_rgs(&rewritten.text, names) {
            return Some(worded(&rewritten));
        }
    }
    let habit = if is_malformed {
        (0..pieces.len()).find_map(|at| habit_named_at(&pieces, at, failure, names))
    } else {
        let first = found.first().map(|it| it.habit);
        first.or_else(|| habit_named_at(&pieces, blamed.start, failure, names))
    }?;
    Some(worded(&example(habit, &found, &pieces, names)))
}

/// A habit's statement by itself, with such of the user's arguments as are rgs already.
fn example(
    habit: &'static Habit,
    found: &[Found],
    pieces: &[Piece],
    names: &dyn Names,
) -> Rewritten {
    let own = found.iter().find(|it| std::ptr::eq(it.habit, habit));
    let filled = own.map(|it| fill(&split(habit.statement), &it.at).text);
    let filled = filled.filter(|text| is_rgs(text, names));
    let text = filled.unwrap_or_else(|| habit.statement.to_owned());
    let remark = match own {
        Some(found) => found.left_out_of(&text, pieces),
        None => left_out::remark(pieces, 0..pieces.len(), &[], &text),
    };
    Rewritten {
        text,
        remarks: Vec::from_iter(remark),
        habits: vec![habit],
        is_faithful: false,
    }
}

/// The rgs statement for a call that is right as it stands, if the others mean something else by it.
pub fn statement_for(call: &Span, names: &dyn Names) -> Option<String> {
    let search = Search {
        names,
        is_malformed: false,
        has_run: true,
    };
    let rewritten = rewrite(&search, &split(call.text()));
    (rewritten.is_faithful && !rewritten.habits.is_empty()).then_some(rewritten.text)
}

/// A slip in one of the user's own arguments is no fault of the habit around it.
fn is_to_blame(found: &Found, blamed: &Range<usize>, failure: Failure) -> bool {
    let holds = |range: &Range<usize>| range.start <= blamed.start && blamed.end <= range.end;
    let is_in_argument = found.at.bindings.iter().any(|it| holds(&it.range));
    holds(&found.at.range) && !(is_in_argument && failure == Failure::Slip)
}

/// Whether it parses, and calls only what there is, with the arguments that that takes.
fn is_rgs(text: &str, names: &dyn Names) -> bool {
    let is_sound = |statement: &Statement| match &statement.kind {
        StatementKind::Show(expr) | StatementKind::Assign { value: expr, .. } => {
            has_sound_calls(expr, names)
        }
        _ => true,
    };
    parse(&Source::new("", text)).is_ok_and(|statements| statements.iter().all(is_sound))
}

fn has_sound_calls(expr: &Expr, names: &dyn Names) -> bool {
    let is_sound = |(name, arguments)| match names.built_in(name) {
        Some(signature) => signature.sort(arguments).is_ok(),
        None => is_own(name, names),
    };
    expr.as_call().is_none_or(is_sound)
        && expr.children().iter().all(|it| has_sound_calls(it, names))
}

fn is_own(name: &str, names: &dyn Names) -> bool {
    /// `C` reads these itself.
    const CODINGS: [&str; 2] = ["Treatment", "Sum"];
    names.is_callable(name) || RESERVED.contains(&name) || CODINGS.contains(&name)
}

/// The name that starts at `at`, if it has arguments.
fn called_at(pieces: &[Piece], at: usize) -> Option<String> {
    let range = dotted_name(pieces, at);
    let is_call = is_attached(pieces, range.end, "(")
        || (at == start_of_value(pieces) && is_bare_call(&pieces[at..]));
    (pieces[at].kind == Kind::Word && range.start == at && is_call).then(|| join(&pieces[range]))
}

/// The first habit of the name or operator at `at`, whatever the arguments. Elsewhere than in a call
/// or alone, an unknown name was more likely meant as a column.
fn habit_named_at(
    pieces: &[Piece],
    at: usize,
    failure: Failure,
    names: &dyn Names,
) -> Option<&'static Habit> {
    let piece = pieces.get(at)?;
    let name = if piece.is_symbol(&FOREIGN_OPERATORS) {
        piece.text.replace("|>", "%>%")
    } else if let Some(name) = called_at(pieces, at) {
        name
    } else {
        let range = dotted_name(pieces, at);
        let is_whole = range == (0..pieces.len());
        let name = join(&pieces[range]);
        (is_whole && !names.holds(&name, Holds::Anything)).then_some(name)?
    };
    if is_own(&name, names) {
        return None;
    }
    let mut candidates = named(&name).into_iter().filter(|(_, it)| !it.is_option());
    let (habit, _) = candidates.find(|(_, it)| failure != Failure::Slip || it.key == name)?;
    Some(habit)
}

fn worded(rewritten: &Rewritten) -> String {
    let mut lines = Vec::new();
    if !rewritten.text.is_empty() {
        let opening = if rewritten.is_faithful {
            "in rgs that is"
        } else {
            "in rgs, for example"
        };
        lines.push(format!("{opening}\n  {}", rewritten.text));
    }
    lines.extend(rewritten.remarks.iter().cloned());
    let mut notes: Vec<&str> = Vec::new();
    for habit in &rewritten.habits {
        if !habit.note.is_empty() && !notes.contains(&habit.note) {
            notes.push(habit.note);
        }
    }
    lines.extend(notes.into_iter().map(str::to_owned));
    lines.join("\n")
}
