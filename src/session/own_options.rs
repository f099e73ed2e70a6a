//! An estimator's own option, given to the command that fits any model again.

use super::models::as_model;
use super::types::{Command, Session};
use crate::error::Result;
use crate::syntax::Argument;

/// It takes only the options that estimators share.
const UPDATE: &str = "update";

impl Session {
    /// Refuses such an option with the statement that takes it.
    pub(super) fn forbid_own_options(
        &self,
        command: &Command,
        arguments: &[Argument],
    ) -> Result<()> {
        if command.signature.name != UPDATE {
            return Ok(());
        }
        let is_model = |it: &&Argument| it.name.as_deref().is_none_or(|name| name == "model");
        let given = arguments
            .iter()
            .filter(is_model)
            .find(|it| !it.value.is_formula());
        let typed = given.map(|it| it.value.to_string());
        let model = match &typed {
            Some(name) => self.variable(name).and_then(|it| as_model(&it.ok()?).ok()),
            None => self.state.last_model.clone(),
        };
        let Some(own) = model.and_then(|model| self.signature(model.spec.name())) else {
            return Ok(());
        };
        let (shared, options) = (command.signature.option_names(), own.option_names());
        let is_own = |name: &&str| options.contains(name) && !shared.contains(name);
        for argument in arguments {
            if let Some(name) = argument.name.as_deref().filter(is_own) {
                let error = error!("{UPDATE} has no option {name}, which belongs to {}", own.name;
                    "write {} {}, {name}={}", own.name, typed.as_deref().unwrap_or("m"), argument.value);
                return Err(error.at(&argument.span));
            }
        }
        Ok(())
    }
}
