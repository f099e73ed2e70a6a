//! Lends the key's data to a hand-in that relies on them.
//!
//! A hand-in starts with nothing, as it did on its author's computer, where the key's columns were in
//! the way of none of its names. Only a statement that fails is tried again with what the key had.

use super::hand_in::Entry;
use super::key::Question;
use super::names;
use super::rubric::Rubric;
use crate::error::Result;
use crate::session::{Session, State};
use crate::syntax::Statement;
use crate::table::Table;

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
    let Err(mut error) = session.execute(statement) else {
        return Ok(());
    };
    let own = session.state.clone();
    let lent = rubric.lend(question, &mut session.state);
    let mut outcome = Err(error.clone());
    if !lent.is_empty() {
        outcome = session.execute(statement);
        error = outcome.clone().err().unwrap_or(error);
    }
    if outcome.is_err()
        && let Some(table) = table_to_lend(question, &own)
    {
        session.state.table = Some(table.clone());
        outcome = session.execute(statement);
        if session.state.table.as_ref().is_some_and(|it| it.is(table)) {
            session.state.table = own.table.clone();
        }
        // With a table of its own, what went wrong there is the more telling.
        if own.table.is_some() {
            outcome = outcome.or(Err(error));
        }
    }
    let kept = names::made_by(outcome.as_ref().map(|()| statement));
    for name in lent.difference(&kept) {
        names::copy(name, &own, &mut session.state);
    }
    outcome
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
