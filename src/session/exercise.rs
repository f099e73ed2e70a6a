//! Posing an exercise, and judging an answer to it.

use super::sheet::{Posed, Progress};
use super::types::{Judging, Session, Silence};
use crate::error::{Error, ErrorKind, Result};
use crate::render::prose::Prose;
use crate::syntax::tokens::{TokenKind, tokens};
use crate::syntax::{Exercise, Statement, StatementKind, Wording, name_as_typed};
use crate::words::alternatives;
use std::sync::Arc;

/// For a check that has no words of its own. Its condition would give the answer away.
const UNEXPLAINED: &str = "That is not what the question asks for.";
/// For a check that cannot be worked out. Its own words would describe a mistake that was not made.
const UNFIT: &str = "That is not the kind of answer that the question asks for.";

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    Right,
    Wrong {
        /// In the exercise's own words, where it has any.
        reason: String,
        /// The error that stopped a check from being worked out.
        cause: Option<String>,
    },
}

impl Verdict {
    pub fn is_right(&self) -> bool {
        *self == Self::Right
    }
}

impl Session {
    pub(super) fn pose(&mut self, exercise: &Arc<Exercise>) -> Result<()> {
        let mut hints = Vec::new();
        for hint in &exercise.hints {
            hints.push(self.worded(hint)?);
        }
        let posed = Posed {
            number: 0,
            exercise: exercise.clone(),
            question: self.worded(&exercise.question)?,
            hints,
            folder: self.folder.clone(),
            was_due: true,
            progress: Progress::default(),
        };
        let posed = self.state.exercises.add(posed);
        self.output.exercise(posed, &self.context)
    }

    fn worded(&self, wording: &Wording) -> Result<Prose> {
        self.prose_of_text(&wording.text, &wording.span)
    }

    /// Runs the exercise's checks on a silent copy of the session. Only an interruption is an error.
    pub fn judge(&self, exercise: &Exercise) -> Result<Verdict> {
        let mut copy = Session {
            output: Arc::new(Silence),
            judging: Some(Judging::Checking),
            ..self.clone()
        };
        for check in &exercise.checks {
            match copy.execute(check) {
                Ok(()) => {}
                Err(error) if error.kind == ErrorKind::Interrupted => return Err(error),
                Err(error) => return Ok(copy.fault(exercise, check, &error)),
            }
        }
        Ok(Verdict::Right)
    }

    /// Why `check` failed with this error.
    fn fault(&mut self, exercise: &Exercise, check: &Statement, error: &Error) -> Verdict {
        let (why, is_false) = match self.judging.take() {
            Some(Judging::Failed { why, is_false }) => (why, is_false),
            _ => (None, false),
        };
        let mut missing = self.missing_answers(exercise, check);
        if missing.is_empty() && !is_false {
            missing.extend(self.unknown_name_at(error));
        }
        if !missing.is_empty() {
            let names = missing.iter().map(|name| format!("`{name}`"));
            let reason = format!(
                "There is nothing called {} yet. The question says what to call your answer.",
                alternatives(names)
            );
            return Verdict::Wrong {
                reason,
                cause: None,
            };
        }
        let (reason, cause) = if is_false {
            (why.unwrap_or_else(|| UNEXPLAINED.into()), None)
        } else {
            (UNFIT.into(), Some(error.message.clone()))
        };
        Verdict::Wrong { reason, cause }
    }

    /// The names that the solution makes and this check uses, but which stand for nothing.
    fn missing_answers(&self, exercise: &Exercise, check: &Statement) -> Vec<String> {
        let solution = exercise.solution.iter().flat_map(|it| &it.statements);
        let is_checks_own = |name: &str| {
            let mut statements = exercise.checks.iter().flat_map(Statement::with_nested);
            statements.any(|it| name_made_by(it) == Some(name))
        };
        let mut missing = Vec::new();
        for name in solution.filter_map(name_made_by) {
            let is_used = names_in(check.span.text()).any(|used| used == name);
            if is_used && !is_checks_own(name) && !self.has_own(name) {
                missing.push(name_as_typed(name));
            }
        }
        missing.sort();
        missing.dedup();
        missing
    }

    /// What the error points at, if that is one name, and one that stands for nothing.
    fn unknown_name_at(&self, error: &Error) -> Option<String> {
        let text = error.span.as_ref()?.text();
        let name = names_in(text).next()?;
        let is_alone = tokens(text).count() == 1;
        let is_unknown = !self.has_own(text) && !self.has_own(name) && self.command(name).is_none();
        (is_alone && is_unknown).then(|| name.to_owned())
    }

    /// Whether a name stands for a variable, a column or a function of the user's.
    pub fn has_own(&self, name: &str) -> bool {
        self.is_known(name) || self.state.functions.contains_key(name)
    }
}

pub(super) fn name_made_by(statement: &Statement) -> Option<&str> {
    match &statement.kind {
        StatementKind::Assign { name, .. } | StatementKind::For { name, .. } => Some(name),
        StatementKind::Function(definition) => Some(&definition.name),
        _ => None,
    }
}

/// The words in some code, without their fields. Those before `=` are options, and are left out.
pub(super) fn names_in(code: &str) -> impl Iterator<Item = &str> {
    let words = tokens(code).filter(|token| token.kind == TokenKind::Word);
    words.filter_map(|token| {
        let after = code[token.range.end..].trim_start();
        let is_option = after.starts_with('=') && !after.starts_with("==");
        code[token.range].split('.').next().filter(|_| !is_option)
    })
}
