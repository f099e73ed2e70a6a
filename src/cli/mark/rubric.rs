//! What an exercise takes from a hand-in. Its checks run in the key's own session, into which only
//! that is copied, so nothing else that a hand-in defines can change their meaning.

use super::columns::Columns;
use super::key::Question;
use super::names::{self, Names};
use crate::context::Context;
use crate::error::Result;
use crate::session::{Guest, State, Verdict, as_model};
use crate::table::Table;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Rubric {
    /// The hand-in's variables and functions that the checks get.
    pub answers: Names,
    /// Those of them that this exercise asks for, and not an earlier one.
    pub asked: Names,
    /// Those that must be models, or return them, since a table could be given any of a model's fields.
    pub models: Names,
    pub table: TableOf,
    /// If the table is the hand-in's.
    pub columns: Columns,
    pub takes_last_model: bool,
    /// The checks need data that only the solution loads.
    pub repeats_loads: bool,
    /// The key's variables and functions that a hand-in may use.
    pub lent: Names,
    /// Later work replaces the answer, so it counts if it is right at any time.
    pub is_transient: bool,
}

/// Whose current table the checks get.
#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum TableOf {
    #[default]
    Key,
    /// The one that the solution loads, as loaded.
    Solution,
    HandIn,
}

impl Rubric {
    pub fn judge(
        &self,
        question: &Question,
        hand_in: &State,
        context: &Context,
    ) -> Result<Verdict> {
        let is_other = |name: &&String| {
            let value = hand_in.variables.get(name);
            value.is_some_and(|value| as_model(value).is_err())
        };
        if let Some(name) = self.models.iter().find(is_other) {
            return Ok(wrong(format!("`{name}` should be a fitted model.")));
        }
        if self.table != TableOf::HandIn {
            return self.run_checks(question, hand_in, None, context);
        }
        let mut first_fault = None;
        for table in self.columns.candidates(hand_in) {
            let verdict = match self.columns.changed_in(table) {
                Some(name) => wrong(format!(
                    "`{name}` should stay as it was given, in every row."
                )),
                None => self.run_checks(question, hand_in, Some(table), context)?,
            };
            if verdict.is_right() {
                return Ok(verdict);
            }
            first_fault.get_or_insert(verdict);
        }
        Ok(first_fault.unwrap_or_else(|| wrong(self.columns.lack())))
    }

    fn run_checks(
        &self,
        question: &Question,
        hand_in: &State,
        own_table: Option<&Table>,
        context: &Context,
    ) -> Result<Verdict> {
        let mut session = if self.repeats_loads {
            question.after_loads()
        } else {
            question.session.clone()
        };
        session.context = context.clone();
        for name in &self.answers {
            names::copy(name, hand_in, &mut session.state);
        }
        if let Some(table) = own_table {
            session.state.table = Some(without_shadows(table, question, &session.state)?);
        } else if self.table == TableOf::Key {
            session.state.table = question.session.state.table.clone();
        }
        if self.takes_last_model {
            session.state.last_model = hand_in.last_model.clone();
        }
        let mut state = hand_in.clone();
        self.lend(question, &mut state);
        let guest = Arc::new(Guest::new(state, self.answers.clone()));
        session.guest = Some(guest.clone());
        let verdict = session.judge(&question.posed.exercise)?;
        let gave_other =
            |name: &&String| hand_in.functions.contains_key(name) && !guest.gave_models(name);
        Ok(match self.models.iter().find(gave_other) {
            Some(name) if verdict.is_right() => {
                wrong(format!("`{name}` should return a fitted model."))
            }
            _ => verdict,
        })
    }

    /// Adds what is lent, unless the state has its own. Gives the names that it added.
    pub fn lend(&self, question: &Question, state: &mut State) -> Names {
        let lacking = &self.lent - &names::held_by(state);
        for name in &lacking {
            names::copy(name, &question.session.state, state);
        }
        lacking
    }

    /// Whether judging runs code of the hand-in's.
    pub fn calls_into(&self, hand_in: &State) -> bool {
        let is_function = |name: &String| hand_in.functions.contains_key(name);
        self.answers.iter().any(is_function)
    }
}

fn wrong(reason: String) -> Verdict {
    Verdict::Wrong {
        reason,
        cause: None,
    }
}

/// A column hides a variable of its name, and one called `m.r2` hides that field of `m`.
fn without_shadows(table: &Table, question: &Question, judging: &State) -> Result<Table> {
    let mut taken = &names::held_by(judging) | &names::made_by(question.checks());
    taken.extend(judging.loaded.tables().map(|(name, _)| name.to_owned()));
    taken.insert("pi".into());
    let keys_table = question.session.state.table.as_ref();
    let is_harmless = |column: &str| {
        keys_table.is_some_and(|table| table.has(column))
            || !names::starts_of(column).any(|start| taken.contains(start))
    };
    let columns = table.names().zip(0..);
    table.select(columns.filter(|(name, _)| is_harmless(name)))
}
