//! Lends the key's data to a hand-in that relies on them.
//!
//! A hand-in starts with nothing, as it did on its author's computer, where the key's columns were in
//! the way of none of its names. Only a statement that fails is tried again with what the key had.

use super::hand_in::Entry;
use super::key::Question;
use super::names::{self, Names};
use super::rubric::Rubric;
use crate::error::{Error, Result};
use crate::model::Value;
use crate::session::{Session, State};
use crate::syntax::Statement;
use crate::table::Table;

/// The key's data, and whatever else an answer needs that is not an expected value. `checked` is of
/// all the exercises, since a hand-in can keep for one what it was lent for another.
pub fn choose(question: &Question, checked: &Names, cautions: &mut Vec<String>) -> Names {
    let key = &question.session.state;
    let by_solution = names::used_by(question.solution(), key);
    let by_question = question.words();
    let mut lent = question.loaded.clone();
    for name in &names::held_by(key) - &question.loaded {
        let is_table = matches!(key.variables.get(&name), Some(Value::Table(_)));
        let is_needed = by_solution.contains(&name);
        let is_named = by_question.contains(&name);
        let is_open = is_table || is_named || !checked.contains(&name);
        if (is_needed && is_open) || (is_table && is_named) {
            lent.insert(name);
        } else if is_needed && !names::made_by(question.solution()).contains(&name) {
            cautions.push(format!(
                "hand-ins cannot use `{name}` for exercise {}, since the key checks by it; if they \
                 should, name it in the question",
                question.posed.number
            ));
        }
    }
    lent
}

/// The exercise that each entry works on: the one whose answer comes next, or after the last answer
/// the one that follows.
pub fn exercises_in_hand(entries: &[Entry], rubrics: &[Rubric]) -> Vec<usize> {
    let mut answered = Vec::new();
    let mut due = 0;
    for entry in entries {
        let made = names::made_by(&entry.statement);
        let mut from_due = (due..rubrics.len()).chain((0..due).rev());
        let exercise = from_due.find(|&index| !rubrics[index].asked.is_disjoint(&made));
        due = exercise.map_or(due, |index| index + 1);
        answered.push(exercise);
    }
    let mut in_hand = vec![0; entries.len()];
    let mut next = due.min(rubrics.len() - 1);
    for (slot, exercise) in in_hand.iter_mut().zip(answered).rev() {
        next = exercise.unwrap_or(next);
        *slot = next;
    }
    in_hand
}

pub fn execute(
    session: &mut Session,
    statement: &Statement,
    question: &Question,
    rubric: &Rubric,
) -> Result<()> {
    lend_loaded_tables(question, &mut session.state);
    let Err(error) = session.execute(statement) else {
        return Ok(());
    };
    let own = session.state.clone();
    let lent = rubric.lend(question, &mut session.state);
    let with_names = if lent.is_empty() {
        Err(error)
    } else {
        session.execute(statement)
    };
    let outcome = with_names.or_else(|error| retry_with_table(session, statement, question, error));
    let made = names::made_by([statement]);
    for name in &lent {
        if outcome.is_err() || !made.contains(name) {
            names::copy(name, &own, &mut session.state);
        }
    }
    outcome
}

/// The key's table is taken back afterwards, unless the statement made a new one of it.
fn retry_with_table(
    session: &mut Session,
    statement: &Statement,
    question: &Question,
    error: Error,
) -> Result<()> {
    let Some(table) = table_to_lend(question, &session.state) else {
        return Err(error);
    };
    let own = session.state.table.replace(table.clone());
    let outcome = session.execute(statement);
    if session.state.table.as_ref().is_some_and(|it| it.is(table)) {
        session.state.table.clone_from(&own);
    }
    match own {
        // With a table of its own, what went wrong there is the more telling.
        Some(_) => outcome.or(Err(error)),
        None => outcome,
    }
}

/// For `data=credit`. These names give way to all others, so they can be lent at once, and for good.
fn lend_loaded_tables(question: &Question, state: &mut State) {
    for (name, table) in question.session.state.loaded.tables() {
        if state.loaded.find(name).is_none() {
            state.loaded.add(name, table);
        }
    }
}

/// Not in place of the hand-in's own version of the same data.
fn table_to_lend<'a>(question: &'a Question, own: &State) -> Option<&'a Table> {
    let table = question.session.state.table.as_ref()?;
    let has_it = own.table.as_ref().is_some_and(|own| own.name == table.name);
    (!has_it).then_some(table)
}
