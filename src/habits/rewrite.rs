//! A statement with its habits replaced, one after another, by what rgs writes.

use super::matching::Binding;
use super::names::Names;
use super::pattern::Place;
use super::pieces::{Piece, join, split, start_of_value};
use super::placeholders::Stands;
use super::search::{Found, Search};
use super::table::Habit;
use super::template::{CallText, Filled, fill, kept_whole};
use crate::error::Source;
use crate::syntax::parse;

/// More habits than one statement has.
const MAX_STEPS: usize = 24;
/// Longer than any statement that is typed by hand, and short enough to search at once.
pub const MAX_PIECES: usize = 200;

pub struct Rewritten {
    pub text: String,
    /// Those that went into the text, in order.
    pub habits: Vec<&'static Habit>,
    /// Whether it is the user's statement throughout, and no mere example.
    pub is_faithful: bool,
}

/// One habit replaced.
struct Step {
    text: String,
    is_faithful: bool,
}

pub fn rewrite(search: &Search, pieces: &[Piece]) -> Rewritten {
    let mut rewritten = Rewritten {
        text: join(pieces),
        habits: Vec::new(),
        is_faithful: true,
    };
    for _ in 0..MAX_STEPS {
        let pieces = split(&rewritten.text);
        if pieces.len() > MAX_PIECES {
            break;
        }
        let search = Search {
            is_malformed: search.is_malformed && !parses(&rewritten.text),
            ..*search
        };
        let next = search.habits_in(&pieces).into_iter().find_map(|found| {
            let step = step(&found, &pieces, search.names)?;
            (step.text != rewritten.text).then_some((found, step))
        });
        let Some((found, step)) = next else {
            break;
        };
        if stands_alone(&found) {
            rewritten.habits.clear();
        }
        rewritten.habits.push(found.habit);
        rewritten.is_faithful &= step.is_faithful;
        rewritten.text = step.text;
    }
    rewritten
}

fn parses(text: &str) -> bool {
    parse(&Source::new("", text)).is_ok()
}

/// Whether its statement is an example, which cannot be set into the user's.
fn stands_alone(found: &Found) -> bool {
    let statement = found.habit.statement;
    found.spelling.pattern.is_open() || statement.is_empty() || statement.contains(['{', ';'])
}

fn step(found: &Found, pieces: &[Piece], names: &dyn Names) -> Option<Step> {
    let (before, after) = (
        &pieces[..found.at.range.start],
        &pieces[found.at.range.end..],
    );
    if !stands_alone(found) && matches!(found.spelling.pattern.place, Place::Option(_)) {
        return Some(option_step(found, pieces));
    }
    let filled = fill(&split(found.habit.statement), &found.at);
    if stands_alone(found) {
        return Some(Step {
            text: filled.text,
            is_faithful: false,
        });
    }
    let is_statement = found.spelling.pattern.place == Place::Statement;
    let is_outermost = before.len() == start_of_value(pieces) && (after.is_empty() || is_statement);
    let mut arguments = Vec::from_iter(found.at.further_options.clone());
    let call = CallText::of(&filled.text);
    let text = match call.and_then(|call| Some((names.built_in(&call.name)?, call))) {
        // A column may have a function's name.
        Some(_)
            if !filled.placeholders_used.is_empty() && split(found.habit.statement).len() == 1 =>
        {
            filled.text.clone()
        }
        Some((signature, mut call)) => {
            if signature.params.iter().any(|it| it.name == "data") {
                arguments
                    .extend(unused_table(found, &filled, names).map(|it| format!("data={it}")));
            }
            for argument in arguments {
                call.add(argument);
            }
            call.written(is_outermost)
        }
        None if arguments.is_empty() => kept_whole(filled.text.clone(), before, after),
        None => return None,
    };
    let is_kept =
        |it: &Binding| it.stands == Stands::Table || filled.placeholders_used.contains(&it.name);
    Some(Step {
        text: spliced(pieces, found, &text),
        is_faithful: filled.is_complete && found.at.bindings.iter().all(is_kept),
    })
}

/// The table that was typed, if the rgs statement leaves it to be the current one and it is not.
fn unused_table<'f>(found: &'f Found, filled: &Filled, names: &dyn Names) -> Option<&'f str> {
    let mut tables = found
        .at
        .bindings
        .iter()
        .filter(|it| it.stands == Stands::Table);
    let table = &tables
        .find(|it| !filled.placeholders_used.contains(&it.name))?
        .items[0];
    (!names.is_current_table(table)).then_some(table)
}

fn option_step(found: &Found, pieces: &[Piece]) -> Step {
    let Some(option) = found.option() else {
        let mut rest = pieces.to_vec();
        let mut gone = found.at.range.clone();
        if pieces[gone.start - 1].text == "," {
            gone.start -= 1;
        } else if pieces.get(gone.end).is_some_and(|it| it.text == ",") {
            gone.end += 1;
        }
        rest.drain(gone);
        return Step {
            text: join(&rest),
            is_faithful: true,
        };
    };
    let filled = fill(&option, &found.at);
    Step {
        text: spliced(pieces, found, &filled.text),
        is_faithful: filled.is_complete,
    }
}

fn spliced(pieces: &[Piece], found: &Found, text: &str) -> String {
    let range = &found.at.range;
    let blank_at = |at: usize| match pieces.get(at) {
        Some(piece) if piece.follows_a_blank && at > 0 => " ",
        _ => "",
    };
    let (before, after) = (join(&pieces[..range.start]), join(&pieces[range.end..]));
    // Stata's options may follow a command that has no arguments.
    let is_lone_name = before.is_empty() && split(text).len() == 1;
    let after = match after.strip_prefix(',') {
        Some(options) if is_lone_name => options,
        _ => &after,
    };
    [
        &before,
        blank_at(range.start),
        text,
        blank_at(range.end),
        after,
    ]
    .concat()
}
