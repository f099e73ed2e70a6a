//! Variables that are set from outside a script, as by `--set`.
//!
//! A column hides a variable of the same name. A script's author can see that coming, but whoever
//! sets a parameter cannot, so such a name is refused where it could mean either.

use super::types::Session;
use crate::error::Result;
use crate::expr::Scope;
use crate::syntax::{Expr, ExprKind, name_as_typed, parse_expression, text_as_typed};
use crate::table::Table;

impl Session {
    /// Takes both as they were typed on the command line. Numbers, true/false, lists and quoted
    /// text are read as such; anything else is text.
    pub fn set_parameter(&mut self, name: &str, value: &str) -> Result<()> {
        let literal = if is_literal(value) {
            value.to_owned()
        } else {
            text_as_typed(value)
        };
        // As a statement, so that the history replays it.
        self.execute_text("--set", &format!("{} = {literal}", name_as_typed(name)))?;
        let typed = Some(value.to_owned());
        self.state.parameters.insert(name.to_owned(), typed);
        Ok(())
    }

    /// Binds a variable unless it is set. It then counts as a parameter, so that a script reads the
    /// same with and without `--set`.
    pub fn set_default(&mut self, name: &str, value: &Expr) -> Result<()> {
        let typed = self.state.parameters.get(name).cloned().flatten();
        let typed = typed.filter(|_| !self.frame.is_function());
        match typed.and_then(|typed| read_like(value, typed)) {
            Some(reread) => self.assign(name, &value.span, &reread)?,
            None if self.is_set(name) => return Ok(()),
            None => self.assign(name, &value.span, value)?,
        };
        if !self.frame.is_function() {
            self.state.parameters.insert(name.to_owned(), None);
        }
        Ok(())
    }

    /// Refuses a name in `expr` that is both a parameter and a column of `table`.
    pub fn require_unambiguous(&self, expr: &Expr, table: Option<&Table>) -> Result<()> {
        let Some(table) = table.filter(|_| !self.state.parameters.is_empty()) else {
            return Ok(());
        };
        match &expr.kind {
            ExprKind::Name(name) if self.is_parameter(name) && table.has(name) => {
                let typed = name_as_typed(name);
                let error = error!("{typed} is both a --set parameter and a column of {}",
                    table.name; "rename the parameter, here and in --set");
                return Err(error.at(&expr.span));
            }
            // A command may have a table of its own, and checks its arguments against that.
            ExprKind::Call { name, .. } if self.command(name).is_some() => {}
            _ => {
                for child in expr.children() {
                    self.require_unambiguous(child, Some(table))?;
                }
            }
        }
        Ok(())
    }

    fn is_parameter(&self, name: &str) -> bool {
        self.state.parameters.contains_key(name) && !self.is_local(name)
    }
}

/// What `--set` gave, as the text or the date that its default is, so that `007` keeps its zeros.
fn read_like(default: &Expr, typed: String) -> Option<Expr> {
    let is_plain = typed.parse::<f64>().is_ok() || !is_literal(&typed);
    let text = is_plain.then_some(ExprKind::Text(typed))?;
    let mut reread = default.clone();
    match &mut reread.kind {
        kind @ ExprKind::Text(_) => *kind = text,
        ExprKind::Call {
            name, arguments, ..
        } if name == "date" => arguments.first_mut()?.value.kind = text,
        _ => return None,
    }
    Some(reread)
}

fn is_literal(value: &str) -> bool {
    if value.parse::<f64>().is_ok_and(f64::is_finite) {
        return true;
    }
    let Ok(expr) = parse_expression("--set", value) else {
        return false;
    };
    matches!(
        expr.kind,
        ExprKind::Bool(_) | ExprKind::Missing | ExprKind::Text(_) | ExprKind::List(_)
    )
}
