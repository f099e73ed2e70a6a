//! What a hint must know of the session, so that it takes none of the user's names for a habit.

use crate::expr::signature::Signature;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Holds {
    Table,
    Model,
    /// A column, or a list of several values.
    Column,
    /// A column or a list of true and false.
    Truths,
    Anything,
}

pub trait Names {
    fn holds(&self, name: &str, what: Holds) -> bool;
    fn is_current_table(&self, name: &str) -> bool;
    fn is_own_function(&self, name: &str) -> bool;
    /// That of a command, function or transform.
    fn built_in(&self, name: &str) -> Option<&'static Signature>;
    /// Whether it is a command whose result is a table to go on with.
    fn is_verb(&self, name: &str) -> bool;

    fn is_callable(&self, name: &str) -> bool {
        self.is_own_function(name) || self.built_in(name).is_some()
    }
}
