//! A statement with its habits replaced, one after another, by what rgs writes.

use super::matching::Binding;
use super::names::Names;
use super::pattern::Place;
use super::pieces::{Kind, Piece, is_attached, is_bare_call, join, split, start_of_value};
use super::placeholders::Stands;
use super::search::{Found, Search};
use super::table::{Habit, System};
use super::template::{CallText, Filled, fill, kept_whole};
use crate::error::Source;
use crate::expr::functions;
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
    /// How it falls short of what was typed, beyond what the habits' notes say.
    pub remarks: Vec<String>,
}

/// One habit replaced.
struct Step {
    text: String,
    is_faithful: bool,
    remark: Option<String>,
}

pub fn rewrite(search: &Search, pieces: &[Piece]) -> Rewritten {
    let mut rewritten = Rewritten {
        text: join(pieces),
        habits: Vec::new(),
        remarks: Vec::new(),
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
            let step = step(&found, &pieces, &search)?;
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
        rewritten.remarks.extend(step.remark);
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

/// `None` if the habit's statement cannot take the place of what was typed.
fn step(found: &Found, pieces: &[Piece], search: &Search) -> Option<Step> {
    if !stands_alone(found) && matches!(found.spelling.pattern.place, Place::Option(_)) {
        return Some(option_step(found, pieces));
    }
    let filled = fill(&split(found.habit.statement), &found.at);
    if stands_alone(found) {
        return Some(Step {
            remark: found.left_out_of(&filled.text, pieces),
            text: filled.text,
            is_faithful: false,
        });
    }
    let text = replacement(found, &filled, pieces, search.names)?;
    let is_kept =
        |it: &Binding| it.stands == Stands::Table || filled.placeholders_used.contains(&it.name);
    let index = index_from_zero(found, pieces);
    let next_index = index.and_then(|at| next_index(pieces, at));
    let remark = match search.missing_field(found) {
        Some(field) => Some(format!("but this kind of model has no {field}")),
        None if index.is_some() && next_index.is_none() => {
            Some("lists count from 1, so add 1 to the index".into())
        }
        None => None,
    };
    let mut pieces = pieces.to_vec();
    if let Some((at, next)) = index.zip(next_index.as_deref()) {
        pieces[at].text = next;
    }
    Some(Step {
        text: spliced(&pieces, found, &text),
        is_faithful: filled.is_complete
            && found.at.bindings.iter().all(is_kept)
            && remark.is_none(),
        remark,
    })
}

/// The filled statement with the call's further options, written to suit what is around it.
fn replacement(
    found: &Found,
    filled: &Filled,
    pieces: &[Piece],
    names: &dyn Names,
) -> Option<String> {
    let template = split(found.habit.statement);
    let before = &pieces[..found.at.range.start];
    let after = &pieces[found.at.range.end..];
    // A column may have a function's name.
    if template.len() == 1
        && !filled.placeholders_used.is_empty()
        && is_built_in_call(filled, names)
    {
        return Some(filled.text.clone());
    }
    // Neither a command, which the table writes without parentheses, nor coef gives plain values.
    let gives_a_table = is_bare_call(&template) || found.habit.statement.ends_with(".coef");
    if gives_a_table && wants_values(before, after) {
        return None;
    }
    let options = found.at.further_options.clone();
    let call = CallText::of(&filled.text);
    let Some((signature, mut call)) = call.and_then(|it| Some((names.built_in(&it.name)?, it)))
    else {
        return options
            .is_none()
            .then(|| kept_whole(filled.text.clone(), before, after));
    };
    let takes_data = signature.params.iter().any(|it| it.name == "data");
    let table = unused_table(found, filled, names).filter(|_| takes_data);
    for argument in options
        .into_iter()
        .chain(table.map(|it| format!("data={it}")))
    {
        call.add(argument);
    }
    let is_statement = found.spelling.pattern.place == Place::Statement;
    let is_outermost = before.len() == start_of_value(pieces) && (after.is_empty() || is_statement);
    Some(call.written(is_outermost))
}

fn is_built_in_call(filled: &Filled, names: &dyn Names) -> bool {
    CallText::of(&filled.text).is_some_and(|call| names.built_in(&call.name).is_some())
}

/// Whether what stands between them is a function's argument, or an operand.
fn wants_values(before: &[Piece], after: &[Piece]) -> bool {
    const OPERATORS: [&str; 10] = ["+", "-", "*", "/", "^", "<", "<=", ">", ">=", "=="];
    if after
        .first()
        .is_some_and(|it| it.is_symbol(&[".", "$", "["]))
    {
        return false;
    }
    let is_in_function = matches!(before, [.., name, open] if open.text == "(" && functions::find(name.text).is_some());
    let mut neighbours = before.last().into_iter().chain(after.first());
    is_in_function || neighbours.any(|it| it.is_symbol(&OPERATORS))
}

/// Where the index is that follows a spelling of Python's, unless it is a name in quotes.
fn index_from_zero(found: &Found, pieces: &[Piece]) -> Option<usize> {
    let open = found.at.range.end;
    let is_indexed = found.spelling.system == System::Python && is_attached(pieces, open, "[");
    let index = pieces.get(open + 1)?;
    (is_indexed && index.kind != Kind::Text).then_some(open + 1)
}

/// One more than the index at `at`, if that is a whole number and no more.
fn next_index(pieces: &[Piece], at: usize) -> Option<String> {
    let index: u32 = pieces[at].text.parse().ok()?;
    let is_whole = pieces.get(at + 1)?.closes();
    is_whole.then(|| (u64::from(index) + 1).to_string())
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
            remark: None,
            is_faithful: true,
        };
    };
    let filled = fill(&option, &found.at);
    Step {
        text: spliced(pieces, found, &filled.text),
        is_faithful: filled.is_complete,
        remark: None,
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
