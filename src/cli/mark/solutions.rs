//! Checks a key by its own solutions, and learns from them what each exercise takes from a hand-in.

use super::key::Question;
use super::names::{self, Names};
use super::rubric::{Rubric, TableOf};
use crate::context::Context;
use crate::error::Result;
use crate::model::Value;
use crate::session::{State, Verdict};
use crate::syntax::tokens::is_name_part;
use crate::table::confinement::{Grant, Untrusted, recording};

#[derive(Default)]
pub struct Findings {
    pub rubrics: Vec<Rubric>,
    pub read_by_solutions: Grant,
    pub read_by_checks: Grant,
    pub cautions: Vec<String>,
    /// The state after the latest solution, with what the earlier ones made.
    solved: State,
    /// What the solutions so far have set.
    made: Names,
}

pub fn check(questions: &[Question]) -> Result<Findings> {
    let mut findings = Findings::default();
    for question in questions {
        findings.add(question)?;
    }
    let mut made_later = Names::new();
    for (question, rubric) in questions.iter().zip(&mut findings.rubrics).rev() {
        rubric.is_transient = rubric.table == TableOf::HandIn
            || rubric.takes_last_model
            || !rubric.answers.is_disjoint(&made_later)
            || !rubric.answers.is_disjoint(&question.made_later);
        made_later.extend(names::made_by(question.solution()));
    }
    Ok(findings)
}

impl Findings {
    fn add(&mut self, question: &Question) -> Result<()> {
        let number = question.posed.number;
        let mut rubric = if question.posed.exercise.solution.is_some() {
            // A solution may go on from where the one before left off, as an answer may.
            self.solve(question, false)
                .or_else(|error| self.solve(question, true).or(Err(error)))?
        } else {
            let caution = format!("exercise {number} has no solution, so its checks are untried");
            self.cautions.push(caution);
            without_solution(question)
        };
        if self.passes(&rubric, question, &State::default()) {
            let caution = format!("exercise {number} is passed without any answer");
            self.cautions.push(caution);
        }
        rubric.lent = self.choose_loans(question);
        self.rubrics.push(rubric);
        Ok(())
    }

    fn solve(&mut self, question: &Question, goes_on: bool) -> Result<Rubric> {
        let key = &question.session.state;
        let mut inherited = self.made.clone();
        if !goes_on {
            inherited = &inherited - &names::held_by(key);
        }
        let solved = self.run_solution(question, &inherited, goes_on)?;
        let new = &(&names::held_by(&solved) - &names::held_by(key)) - &inherited;
        let own = &names::made_by(question.solution()) | &new;
        let mut rubric = Rubric {
            answers: &(&own | &inherited) & &names::used_by(question.checks(), key),
            table: TableOf::HandIn,
            takes_last_model: true,
            repeats_loads: true,
            ..Rubric::default()
        };
        if let Verdict::Wrong { reason, cause } = self.judge(&rubric, question, &solved)? {
            let number = question.posed.number;
            let cause = cause.map_or(String::new(), |cause| format!(" ({cause})"));
            let error = error!("the solution of exercise {number} fails its checks: {reason}{cause}";
                "mend the solution or the asserts; nothing was marked");
            return Err(error.at(&question.posed.exercise.question.span));
        }
        self.narrow(&mut rubric, question, &solved);
        let is_model =
            |name: &&String| matches!(solved.variables.get(*name), Some(Value::Model(_)));
        rubric.models = rubric.answers.iter().filter(is_model).cloned().collect();
        rubric.asked = &rubric.answers & &own;
        self.made.extend(own);
        self.solved = solved;
        Ok(rubric)
    }

    fn run_solution(
        &mut self,
        question: &Question,
        inherited: &Names,
        goes_on: bool,
    ) -> Result<State> {
        let mut session = question.session.clone();
        for name in inherited {
            names::copy(name, &self.solved, &mut session.state);
        }
        if goes_on {
            session.state.table = self.solved.table.clone();
            session.state.last_model = self.solved.last_model.clone();
        }
        // What it would write, no hand-in can.
        let _as_a_hand_in = Untrusted::begin();
        let mut statements = question.solution().iter();
        recording(&mut self.read_by_solutions, || {
            statements.try_for_each(|statement| session.execute(statement))
        })
        .map_err(|error| {
            error.within(format!(
                "the solution of exercise {}",
                question.posed.number
            ))
        })?;
        Ok(session.state)
    }

    /// Whatever the key has itself stays the key's, unless the solution fails without its own.
    fn narrow(&mut self, rubric: &mut Rubric, question: &Question, solved: &State) {
        let mut adopt_if_passing = |rubric: &mut Rubric, change: &dyn Fn(&mut Rubric)| {
            let mut trial = rubric.clone();
            change(&mut trial);
            if self.passes(&trial, question, solved) {
                *rubric = trial;
            }
        };
        adopt_if_passing(rubric, &|trial| trial.takes_last_model = false);
        adopt_if_passing(rubric, &|trial| trial.table = TableOf::Key);
        for name in &rubric.answers & &names::held_by(&question.session.state) {
            adopt_if_passing(rubric, &|trial| trial.answers.retain(|it| *it != name));
        }
        // With nothing else to answer, the loading is itself the answer.
        let has_other_answer = !rubric.answers.is_empty() || rubric.takes_last_model;
        if rubric.table == TableOf::HandIn && has_other_answer {
            adopt_if_passing(rubric, &|trial| trial.table = TableOf::Solution);
        }
        adopt_if_passing(rubric, &|trial| trial.repeats_loads = false);
    }

    fn judge(&mut self, rubric: &Rubric, question: &Question, state: &State) -> Result<Verdict> {
        recording(&mut self.read_by_checks, || {
            rubric.judge(question, state, &Context::default())
        })
    }

    fn passes(&mut self, rubric: &Rubric, question: &Question, state: &State) -> bool {
        let verdict = self.judge(rubric, question, state);
        verdict.is_ok_and(|verdict| verdict.is_right())
    }

    /// The key's data, and whatever else an answer needs that is not an expected value.
    fn choose_loans(&mut self, question: &Question) -> Names {
        let key = &question.session.state;
        let by_solution = names::used_by(question.solution(), key);
        let by_checks = names::used_by(question.checks(), key);
        let by_question = words_of(&question.posed.exercise.question.text);
        let mut lent = question.loaded.clone();
        for name in &names::held_by(key) - &question.loaded {
            let is_table = matches!(key.variables.get(&name), Some(Value::Table(_)));
            let is_needed = by_solution.contains(&name);
            let is_named = by_question.contains(&name);
            let is_open = is_table || is_named || !by_checks.contains(&name);
            if (is_needed && is_open) || (is_table && is_named) {
                lent.insert(name);
            } else if is_needed && !names::made_by(question.solution()).contains(&name) {
                self.cautions.push(format!(
                    "hand-ins cannot use `{name}`, since exercise {} checks by it; if they \
                     should, name it in the question",
                    question.posed.number
                ));
            }
        }
        lent
    }
}

/// The answers are then the names in the checks that mean nothing to the key.
fn without_solution(question: &Question) -> Rubric {
    let session = &question.session;
    let mut answers = names::used_by(question.checks(), &session.state);
    let is_data = |name: &str| session.state.loaded.find(name).is_some();
    answers.retain(|name| !name.contains('.') && !session.has_own(name) && !is_data(name));
    Rubric {
        asked: answers.clone(),
        answers,
        table: match session.state.table {
            Some(_) => TableOf::Key,
            None => TableOf::HandIn,
        },
        ..Rubric::default()
    }
}

fn words_of(prose: &str) -> Names {
    let words = prose.split(|character| !is_name_part(character));
    let starts = words.flat_map(names::starts_of);
    starts.map(str::to_owned).collect()
}
