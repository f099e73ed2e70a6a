//! What an exercise takes from a hand-in. Its checks run in the key's own session, into which only
//! that is copied, so nothing else that a hand-in defines can change their meaning.

use super::key::Question;
use super::names::{self, Names};
use crate::context::Context;
use crate::error::Result;
use crate::session::{Guest, Session, State, Verdict, as_model};
use crate::table::Table;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Rubric {
    /// The hand-in's variables and functions that the checks get.
    pub answers: Names,
    /// Those of them that this exercise asks for, and not an earlier one.
    pub asked: Names,
    /// Those that must be models, since a table could be given any of a model's fields.
    pub models: Names,
    pub table: TableOf,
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
            let value = hand_in.variables.get(*name);
            value.is_some_and(|value| as_model(value).is_err())
        };
        if let Some(name) = self.models.intersection(&self.answers).find(is_other) {
            let reason = format!("`{name}` should be a fitted model.");
            return Ok(Verdict::Wrong {
                reason,
                cause: None,
            });
        }
        let mut session = question.session.clone();
        session.context = context.clone();
        if self.repeats_loads {
            load_as_solution_does(question, &mut session);
        }
        for name in &self.answers {
            names::copy(name, hand_in, &mut session.state);
        }
        session.state.table = match (self.table, &hand_in.table) {
            (TableOf::Key, _) => question.session.state.table.clone(),
            (TableOf::Solution, _) => session.state.table.take(),
            (TableOf::HandIn, Some(own)) => Some(without_shadows(own, question, &session.state)?),
            (TableOf::HandIn, None) => None,
        };
        if self.takes_last_model {
            session.state.last_model = hand_in.last_model.clone();
        }
        let mut guest = Guest {
            state: hand_in.clone(),
            names: self.answers.clone(),
        };
        self.lend(question, &mut guest.state);
        session.guest = Some(Arc::new(guest));
        session.judge(&question.posed.exercise)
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
        let is_function = |name| hand_in.functions.contains_key(name);
        self.answers.iter().any(is_function)
    }
}

fn load_as_solution_does(question: &Question, session: &mut Session) {
    for statement in question.solution() {
        if matches!(statement.call(), Some(("load", _))) {
            // One that needs the solution's variables fails, and the checks then do without it.
            let _ = session.execute(statement);
        }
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
