//! Which of a call's arguments its command has read, so that nothing typed is ignored.

use crate::error::Result;
use crate::syntax::{Argument, Expr};
use std::cell::Cell;

pub struct Unread<'a> {
    arguments: &'a [Argument],
    /// One for each argument. Cells, so that a command can read one argument inside a call that
    /// converts another.
    is_read: Vec<Cell<bool>>,
}

impl<'a> Unread<'a> {
    pub fn all_of(arguments: &'a [Argument]) -> Self {
        Self {
            arguments,
            is_read: vec![Cell::new(false); arguments.len()],
        }
    }

    /// `expr` counts only if it is an argument itself, and not a part or a copy of one.
    pub fn mark_read(&self, expr: &Expr) {
        let is_same = |argument: &Argument| std::ptr::eq(&argument.value, expr);
        if let Some(index) = self.arguments.iter().position(is_same) {
            self.is_read[index].set(true);
        }
    }

    pub fn require_none(&self) -> Result<()> {
        let Some(index) = self.is_read.iter().position(|is_read| !is_read.get()) else {
            return Ok(());
        };
        let argument = &self.arguments[index];
        let label = match &argument.name {
            Some(name) => format!("{name}="),
            None => argument.value.to_string(),
        };
        Err(error!("{label} has no effect here"; "leave it out").at(&argument.span))
    }
}
