//! A lesson as it stands at one of its exercises.

use super::state::State;
use crate::error::Source;
use crate::syntax::Statement;
use std::sync::Arc;

#[derive(Clone)]
pub struct Bookmark {
    pub(super) lesson: Arc<Source>,
    pub(super) statements: Arc<[Statement]>,
    /// How many of them have run.
    pub(super) end: usize,
    pub(super) state: State,
}

impl Bookmark {
    /// The exercise's.
    pub(super) fn number(&self) -> usize {
        self.state.exercises.all().len()
    }

    pub(super) fn is_in(&self, lesson: &Source) -> bool {
        self.lesson.name == lesson.name && self.lesson.text == lesson.text
    }

    /// Whether the lesson has only prose between an earlier exercise and this one.
    pub(super) fn adjoins(&self, earlier: &Self) -> bool {
        let between = self.statements.get(earlier.end..self.end - 1);
        between.is_some_and(|between| between.iter().all(Statement::is_prose))
    }

    pub(super) fn rest(&self) -> &[Statement] {
        &self.statements[self.end..]
    }
}
