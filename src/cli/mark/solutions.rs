//! Checks a key by its own solutions, and learns from them what each exercise takes from a hand-in.

use super::columns::Columns;
use super::key::Question;
use super::loan;
use super::names::{self, Names};
use super::rubric::{Rubric, TableOf};
use crate::context::Context;
use crate::error::Result;
use crate::model::Value;
use crate::session::{State, Verdict};
use crate::table::confinement::{Grant, Untrusted, recording};

#[derive(Default)]
pub struct Findings {
    pub rubrics: Vec<Rubric>,
    pub read_by_solutions: Grant,
    pub read_by_checks: Grant,
    pub cautions: Vec<String>,
}

/// Where the solutions so far have left off.
#[derive(Default)]
struct Solved {
    state: State,
    /// What they have set.
    made: Names,
}

/// What a solution starts from.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Start {
    /// The key's session, with those earlier answers that replace nothing of it.
    Key,
    /// Where the solution before it left off, as an answer may.
    LastSolution,
}

pub fn check(questions: &[Question]) -> Result<Findings> {
    let mut findings = Findings::default();
    let mut solved = Solved::default();
    let checked: Names = questions.iter().flat_map(Question::checked).collect();
    for (index, question) in questions.iter().enumerate() {
        require_solution(question)?;
        let mut rubric = findings
            .solve(question, &mut solved, Start::Key)
            .or_else(|error| {
                let going_on = findings.solve(question, &mut solved, Start::LastSolution);
                going_on.or(Err(error))
            })?;
        if findings.passes(&rubric, question, &State::default()) {
            findings.caution(question, "is passed without any answer");
        }
        rubric.lent = loan::choose(question, &checked, &mut findings.cautions);
        findings.note_replacement(&mut rubric, question, &questions[index + 1..]);
        findings.rubrics.push(rubric);
    }
    Ok(findings)
}

fn require_solution(question: &Question) -> Result<()> {
    let exercise = &question.posed.exercise;
    if exercise.solution.is_none() {
        let error = error!("exercise {} has no solution", question.posed.number;
            "add solution {{ … }}, which tells rgs mark what the answers are; nothing was marked");
        return Err(error.at(&exercise.question.span));
    }
    Ok(())
}

impl Findings {
    fn caution(&mut self, question: &Question, text: &str) {
        let number = question.posed.number;
        self.cautions.push(format!("exercise {number} {text}"));
    }

    fn solve(&mut self, question: &Question, before: &mut Solved, start: Start) -> Result<Rubric> {
        let keys = names::held_by(&question.session.state);
        let inherited = match start {
            Start::Key => &before.made - &keys,
            Start::LastSolution => before.made.clone(),
        };
        let solved = self.run_solution(question, &before.state, &inherited, start)?;
        // `source` and `default` make names too.
        let mut own = &names::held_by(&solved) - &(&keys | &inherited);
        own.extend(names::made_by(question.solution()));
        let mut rubric = Rubric {
            answers: &(&own | &inherited) & &question.checked(),
            table: match solved.table {
                Some(_) => TableOf::HandIn,
                None => TableOf::Key,
            },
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
        self.require_like_solution(&mut rubric, question, &solved);
        rubric.asked = &rubric.answers & &own;
        before.made.extend(own);
        before.state = solved;
        Ok(rubric)
    }

    fn run_solution(
        &mut self,
        question: &Question,
        before: &State,
        inherited: &Names,
        start: Start,
    ) -> Result<State> {
        let mut session = question.session.clone();
        for name in inherited {
            names::copy(name, before, &mut session.state);
        }
        if start == Start::LastSolution {
            session.state.table = before.table.clone();
            session.state.last_model = before.last_model.clone();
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

    /// Whatever the key has itself stays the key's, unless the solution fails without its own or the
    /// question asks for it.
    fn narrow(&mut self, rubric: &mut Rubric, question: &Question, solved: &State) {
        let mut adopt = |rubric: &mut Rubric, change: &dyn Fn(&mut Rubric)| {
            self.adopt_if_passing(rubric, question, solved, change);
        };
        adopt(rubric, &|trial| trial.takes_last_model = false);
        adopt(rubric, &|trial| trial.table = TableOf::Key);
        let mut asked_for = &names::made_by(question.solution()) & &question.words();
        asked_for.retain(|name| !question.loaded.contains(name));
        let keys = &names::held_by(&question.session.state) - &asked_for;
        for name in &rubric.answers & &keys {
            adopt(rubric, &|trial| trial.answers.retain(|it| *it != name));
        }
        // With nothing else to answer, the loading is itself the answer.
        let has_other_answer = !rubric.answers.is_empty() || rubric.takes_last_model;
        if rubric.table == TableOf::HandIn && has_other_answer {
            adopt(rubric, &|trial| trial.table = TableOf::Solution);
        }
        adopt(rubric, &|trial| trial.repeats_loads = false);
    }

    /// Models where the solution gives models, and the data that it leaves alone.
    fn require_like_solution(&mut self, rubric: &mut Rubric, question: &Question, solved: &State) {
        for name in rubric.answers.clone() {
            if matches!(solved.variables.get(&name), Some(Value::Model(_))) {
                rubric.models.insert(name);
            } else if solved.functions.contains_key(&name) {
                let require_model = |trial: &mut Rubric| trial.models.extend([name.clone()]);
                self.adopt_if_passing(rubric, question, solved, &require_model);
            }
        }
        if let (TableOf::HandIn, Some(table)) = (rubric.table, &solved.table) {
            let given = question.after_loads().state.table;
            rubric.columns = Columns::new(given.as_ref(), table, &question.checked());
        }
    }

    /// An answer that later work replaces can only be judged as it comes.
    fn note_replacement(&mut self, rubric: &mut Rubric, question: &Question, later: &[Question]) {
        let mut made_later = names::made_by(later.iter().flat_map(Question::solution));
        made_later.extend(question.made_later.iter().cloned());
        let replaced = rubric.answers.intersection(&made_later).next();
        rubric.is_transient =
            replaced.is_some() || rubric.table == TableOf::HandIn || rubric.takes_last_model;
        if let Some(name) = replaced {
            let text = format!(
                "counts if it is right at any time, even among guesses, since `{name}` is set \
                 again later; give each answer a name of its own"
            );
            self.caution(question, &text);
        }
    }

    fn adopt_if_passing(
        &mut self,
        rubric: &mut Rubric,
        question: &Question,
        solved: &State,
        change: &dyn Fn(&mut Rubric),
    ) {
        let mut trial = rubric.clone();
        change(&mut trial);
        if self.passes(&trial, question, solved) {
            *rubric = trial;
        }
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
}
