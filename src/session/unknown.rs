//! What to say of a name that stands for nothing.

use super::types::Session;
use crate::error::{Error, nearest};
use crate::expr::Scope;
use crate::formula::transforms;
use crate::habits;
use crate::syntax::{Argument, name_as_typed};

impl Session {
    /// A word that is a whole statement may be meant as a command or as a value.
    pub(super) fn unknown_word(&mut self, name: &str) -> Error {
        if let Some(signature) = self.signature(name) {
            return error!("{name} is a function, and needs arguments";
                "for example: {}", signature.example_line());
        }
        if self.resembles_a_call(name) && !self.resembles_a_value(name) {
            return self.unknown_call(name);
        }
        let table = self.state.table.clone();
        self.binder(table.as_ref()).unknown_name(name)
    }

    pub fn unknown_call(&self, name: &str) -> Error {
        if let Some(transform) = transforms::find(name) {
            return error!("{name}() can only be a term of a formula";
                "for example: {}; `design` shows its columns", transform.signature.example_line());
        }
        let error = error!("there is no command or function {name}");
        if self.is_known(name) {
            return error.hint(operator_hint(name));
        }
        error.suggest(name, &self.callable_names(), "`help` lists them")
    }

    /// For the failure of `means -1`, where the command's name is a value's too.
    pub(super) fn hint_at_subtraction(
        &self,
        error: Error,
        name: &str,
        arguments: &[Argument],
    ) -> Error {
        match arguments {
            [only] if only.span.text().starts_with('-') && self.is_known(name) => {
                error.hint(operator_hint(name))
            }
            _ => error,
        }
    }

    /// For an error that points at the `h` of `by=g, h`.
    pub(super) fn hint_at_list_of_keys(&self, error: Error, arguments: &[Argument]) -> Error {
        let is_by = |argument: &Argument| argument.name.as_deref() == Some("by");
        let Some(by) = arguments.iter().position(is_by) else {
            return error;
        };
        let is_key = |it: &&Argument| {
            it.name.is_none() && it.value.word().is_some_and(|word| !self.is_variable(word))
        };
        let strays: Vec<&Argument> = arguments[by + 1..].iter().take_while(is_key).collect();
        let is_blamed = |it: &&Argument| {
            error
                .span
                .as_ref()
                .is_some_and(|span| it.span.contains(span))
        };
        if !strays.iter().any(is_blamed) {
            return error;
        }
        let keys = std::iter::once(&arguments[by]).chain(strays);
        let keys: Vec<String> = keys.map(|key| key.value.to_string()).collect();
        error.hint(format!(
            "several keys go in a list: by=[{}]",
            keys.join(", ")
        ))
    }

    fn resembles_a_call(&self, name: &str) -> bool {
        habits::is_known(name) || nearest(name, &self.callable_names()).is_some()
    }

    fn resembles_a_value(&self, name: &str) -> bool {
        let mut known = self.variable_names();
        if let Some(table) = &self.state.table {
            known.extend(table.names().map(name_as_typed));
        }
        nearest(&name_as_typed(name), &known).is_some()
    }
}

fn operator_hint(name: &str) -> String {
    format!(
        "{name} is a value, so an operator must follow it; a minus needs a blank on both sides: \
         {name} - 1"
    )
}
