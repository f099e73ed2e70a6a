//! Calls of the user's own functions: which argument goes to which parameter, and what the binder
//! needs from the session to expand one.

use super::node::Node;
use crate::error::{Error, Result};
use crate::syntax::{Argument, Definition, Expr, name_as_typed};
use crate::table::Table;
use crate::words::listed;
use std::any::Any;
use std::sync::Arc;

/// A value that only the session can read, such as a model.
pub type Held = Arc<dyn Any + Send + Sync>;

#[derive(Clone)]
pub enum Operand {
    Rows(Node),
    Held(Held),
}

/// An argument, bound once in its caller's scope.
pub struct Given {
    pub operand: Operand,
    /// What stands for its parameter in labels.
    pub label: Expr,
    /// The nodes that each use of it adds to an expression or its labels.
    pub(super) size: usize,
}

/// The user's functions, and the calls that are open.
pub trait Calls {
    fn definition(&self, name: &str) -> Option<Arc<Definition>>;
    /// Opens a call that is to be expanded, and hides the caller's locals until it is closed.
    fn open_expansion(&mut self, definition: &Definition) -> Result<()>;
    fn give(&mut self, parameter: &str, given: Given, table: Option<&Table>);
    /// Refuses a name in the open call's `expr` that could mean two things.
    fn check_names(&self, expr: &Expr, table: Option<&Table>) -> Result<()>;
    fn close(&mut self);
    /// The argument for a parameter of the call that is being expanded.
    fn given(&self, parameter: &str) -> Option<Arc<Given>>;
    /// Whether it is a parameter or variable of the innermost open call.
    fn is_own_variable(&self, name: &str) -> bool;
    /// While set, a function that runs within a group sees lists whole.
    fn keep_lists_whole(&mut self, keep: bool);
    /// Counts work towards the outermost expansion, and gives its total; 0 outside any.
    fn spend(&mut self, nodes: usize) -> usize;
}

/// What was typed for each parameter: first the arguments with a name, then the others in order.
/// A parameter without an argument has a default.
pub fn sort_arguments<'a>(
    definition: &Definition,
    arguments: &'a [Argument],
) -> Result<Vec<Option<&'a Expr>>> {
    let parameters = &definition.parameters;
    let mut given = vec![None; parameters.len()];
    for argument in arguments {
        let Some(name) = &argument.name else {
            continue;
        };
        let Some(index) = parameters.iter().position(|known| known.name == *name) else {
            return Err(unknown_parameter(definition, name).at(&argument.span));
        };
        if given[index].replace(&argument.value).is_some() {
            return Err(error!("{name}= is given twice"; "keep one of them").at(&argument.span));
        }
    }
    let mut free = given.iter_mut().filter(|place| place.is_none());
    for argument in arguments.iter().filter(|argument| argument.name.is_none()) {
        let Some(place) = free.next() else {
            let error = error!("{} has no place for this argument", definition.name;
                "it is called as {}", definition.usage());
            return Err(error.at(&argument.span));
        };
        *place = Some(&argument.value);
    }
    for (parameter, given) in parameters.iter().zip(&given) {
        if given.is_none() && parameter.default.is_none() {
            refuse!("{} needs its {}", definition.name, name_as_typed(&parameter.name);
                "it is called as {}", definition.usage());
        }
    }
    Ok(given)
}

fn unknown_parameter(definition: &Definition, name: &str) -> Error {
    let parameters = definition.parameters.iter();
    let known: Vec<String> = parameters.map(|known| name_as_typed(&known.name)).collect();
    let otherwise = if known.is_empty() {
        format!("it is called as {}", definition.usage())
    } else {
        format!("its parameters are {}", listed(&known))
    };
    error!("{} has no parameter {name}", definition.name).suggest(name, &known, otherwise)
}
