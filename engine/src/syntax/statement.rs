//! What a statement is, what it holds, and what of it a reader may see.

use super::ast::{Argument, Exercise, Statement, StatementKind};
use std::sync::Arc;

impl Statement {
    pub fn is_prose(&self) -> bool {
        matches!(self.kind, StatementKind::Prose(_))
    }

    pub fn exercise(&self) -> Option<&Arc<Exercise>> {
        match &self.kind {
            StatementKind::Exercise(exercise) => Some(exercise),
            _ => None,
        }
    }

    /// The name and the arguments, if the statement is only a call.
    pub fn call(&self) -> Option<(&str, &[Argument])> {
        match &self.kind {
            StatementKind::Show(expr) => expr.as_call(),
            _ => None,
        }
    }

    /// The statement, and those in its `for` and `if` blocks at any depth.
    pub fn with_nested(&self) -> Vec<&Statement> {
        let inner: Vec<&Statement> = match &self.kind {
            StatementKind::For { body, .. } => body.iter().collect(),
            StatementKind::If { arms, otherwise } => {
                let bodies = arms.iter().flat_map(|(_, body)| body);
                bodies.chain(otherwise).collect()
            }
            _ => Vec::new(),
        };
        let nested = inner.into_iter().flat_map(Self::with_nested);
        std::iter::once(self).chain(nested).collect()
    }

    /// What a reader is shown of it, which is neither its prose nor anything of an exercise.
    pub fn code(&self) -> Option<String> {
        use StatementKind::{Exercise, For, If, Prose};
        let does_nothing =
            |it: &&Statement| matches!(it.kind, Prose(_) | Exercise(_) | If { .. } | For { .. });
        if self.with_nested().iter().all(does_nothing) {
            return None;
        }
        let lines = self.span.text().lines();
        let code = lines.filter(|line| !line.trim_start().starts_with("#'"));
        Some(code.collect::<Vec<_>>().join("\n"))
    }
}
