//! Statements.

use super::frame::{Binding, Frame, Local};
use super::prose::{Passage, passages};
use super::types::{Effect, Session};
use crate::error::{Error, Located, Result, Source, Span};
use crate::model::Value;
use crate::notebook;
use crate::pulse::interruptibly;
use crate::syntax::{Expr, ExprKind, Statement, StatementKind, hint_at_shell, name_as_typed};
use crate::table::confinement::Purpose;
use crate::table::read;
use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::Arc;

/// Deeper than any real project nests its scripts, and far short of filling the stack.
pub(super) const MAX_SOURCE_DEPTH: usize = 20;

/// A script or a notebook, in whatever encoding it was saved.
pub fn read_script(path: &Path) -> Result<Arc<Source>> {
    let name = path.display().to_string();
    if notebook::is_named_as_one(path) {
        let length = read::open_file(path, Purpose::Other)?.metadata()?.len();
        if length > notebook::MOST_MEGABYTES * 1_000_000 {
            return Err(notebook::too_large().within(format!("cannot read {name}")));
        }
    }
    let bytes = read::read_file(path)?;
    let text = read::decode(&bytes, None, &mut Vec::new());
    notebook::script(name, text.into_owned())
}

pub fn read_piped_script() -> Result<Arc<Source>> {
    let bytes = read::read_standard_input()?;
    let text = read::decode(&bytes, None, &mut Vec::new());
    notebook::script("stdin".into(), text.into_owned())
}

impl Session {
    /// Runs one statement, wholly or not at all.
    pub fn execute(&mut self, statement: &Statement) -> Result<()> {
        let state_before = self.state.clone();
        let folder_before = self.folder.clone();
        let bookmark_before = self.bookmark.clone();
        let context = self.context.clone();
        let work = || interruptibly(&context, || self.run(statement));
        let outcome = catch_unwind(AssertUnwindSafe(work))
            .unwrap_or_else(|panic| Err(internal_fault(&*panic)));
        let is_aside = match &statement.kind {
            StatementKind::Show(expr) => self.effect_of(expr) == Effect::Aside,
            // The history is shown on request, and would give the solution away.
            StatementKind::Exercise(_) => true,
            _ => false,
        };
        // Posing a lesson's exercise sets the data.
        let has_moved =
            self.bookmark.as_ref().map(Arc::as_ptr) != bookmark_before.as_ref().map(Arc::as_ptr);
        if outcome.is_ok() && (has_moved || !is_aside) {
            self.history.record(&statement.span, &folder_before);
        } else {
            self.history.skip();
        }
        if outcome.is_err() {
            self.state = state_before;
            self.folder = folder_before;
            self.is_quiet = false;
            self.scripts_open = 0;
            self.frame = Frame::default();
            self.callers.clear();
            self.groups.clear();
            self.keeps_lists_whole = false;
            self.is_in_formula = false;
        }
        let outcome = outcome.map_err(|error| hint_at_shell(error, &statement.span));
        outcome.map_err(|error| self.hint_at_habit(error.at(&statement.span)))
    }

    /// Runs a whole text, stopping at its first error.
    pub fn execute_text(&mut self, name: &str, text: &str) -> Result<()> {
        for statement in self.parse(&Source::new(name, text))? {
            self.execute(&statement)?;
        }
        Ok(())
    }

    /// Runs another script as part of the running statement.
    pub fn source(&mut self, path: &Path) -> Result<()> {
        if self.scripts_open >= MAX_SOURCE_DEPTH {
            refuse!("scripts source each other more than {MAX_SOURCE_DEPTH} deep";
                "look for a script that sources itself");
        }
        let statements = self.parse(&read_script(path)?)?;
        let script_folder = path.parent().unwrap_or(path).to_owned();
        let outer_folder = std::mem::replace(&mut self.folder, script_folder);
        self.scripts_open += 1;
        self.run_all(&statements)?;
        self.scripts_open -= 1;
        self.folder = outer_folder;
        Ok(())
    }

    pub(super) fn run_all(&mut self, statements: &[Statement]) -> Result<()> {
        for passage in passages(statements) {
            match passage {
                Passage::Prose(lines) => self.narrate(lines)?,
                Passage::Code(code) => code.iter().try_for_each(|it| self.run(it).at(&it.span))?,
            }
        }
        Ok(())
    }

    fn run(&mut self, statement: &Statement) -> Result<()> {
        self.context.checkpoint()?;
        match &statement.kind {
            StatementKind::Prose(_) => Ok(()),
            StatementKind::Show(expr) => self.show(expr),
            StatementKind::Assign {
                name,
                name_span,
                value,
            } => {
                self.assign(name, name_span, value)?;
                Ok(())
            }
            StatementKind::For { name, values, body } => self.run_loop(name, values, body),
            StatementKind::If { arms, otherwise } => {
                let chosen = self.chosen_arm(arms)?;
                self.run_all(chosen.unwrap_or(otherwise))
            }
            StatementKind::Function(definition) => self.define(definition),
            StatementKind::Exercise(exercise) => self.pose(exercise),
        }
    }

    /// The block of the first condition that holds.
    fn chosen_arm<'s>(
        &mut self,
        arms: &'s [(Expr, Vec<Statement>)],
    ) -> Result<Option<&'s [Statement]>> {
        for (condition, body) in arms {
            let verdict = self.vector(condition)?;
            if verdict.len() > 1 {
                let error = error!("if needs one true or false, but got {}", verdict.description();
                    "to choose row by row, use ifelse(condition, a, b) or case(…)");
                return Err(error.at(&condition.span));
            }
            if verdict.as_flag().at(&condition.span)? {
                return Ok(Some(body));
            }
        }
        Ok(None)
    }

    /// Runs a function's statements, and gives the last one's value without showing it.
    pub(super) fn value_of_block(&mut self, statements: &[Statement]) -> Result<Value> {
        let Some(last) = statements.iter().rposition(|it| !it.is_prose()) else {
            return self.run_all(statements).map(|()| Value::Nothing);
        };
        self.run_all(&statements[..last])?;
        let value = self
            .value_of(&statements[last])
            .at(&statements[last].span)?;
        self.run_all(&statements[last + 1..])?;
        Ok(value)
    }

    fn value_of(&mut self, statement: &Statement) -> Result<Value> {
        match &statement.kind {
            StatementKind::Show(expr) => self.evaluate(expr),
            StatementKind::Assign {
                name,
                name_span,
                value,
            } => self.assign(name, name_span, value),
            StatementKind::If { arms, otherwise } => {
                let chosen = self.chosen_arm(arms)?;
                self.value_of_block(chosen.unwrap_or(otherwise))
            }
            _ => self.run(statement).map(|()| Value::Nothing),
        }
    }

    fn effect_of(&self, expr: &Expr) -> Effect {
        let command = match &expr.kind {
            ExprKind::Call { name, .. } => self.command(name),
            ExprKind::Name(name) => self.lone_command(name),
            _ => None,
        };
        command.map_or(Effect::Show, |command| command.effect)
    }

    fn show(&mut self, expr: &Expr) -> Result<()> {
        let effect = self.effect_of(expr);
        match self.evaluate_outermost(expr, true)? {
            Value::Nothing => {}
            Value::Table(table) if effect == Effect::Use => self.state.make_current(table),
            value => self
                .output
                .show(&[value], self.state.digits, &self.context)?,
        }
        Ok(())
    }

    fn run_loop(&mut self, name: &str, values: &Expr, body: &[Statement]) -> Result<()> {
        let values = self.vector(values)?;
        let context = self.context.clone();
        let task = context.start("looping", values.len());
        for index in 0..values.len() {
            self.frame.locals.push(Binding {
                name: name.to_owned(),
                value: values.element(index).into(),
                is_shared: true,
            });
            self.run_all(body)?;
            self.frame.locals.pop();
            task.step()?;
        }
        Ok(())
    }

    /// Gives the value that it binds.
    pub(super) fn assign(&mut self, name: &str, name_span: &Span, expr: &Expr) -> Result<Value> {
        let local = self.frame.local_position(name);
        // A function's variable hides a column, since its author cannot know every table.
        if local.is_none()
            && !self.frame.is_function()
            && let Some(table) = &self.state.table
            && table.has(name)
        {
            let typed = name_as_typed(name);
            let error = error!("{typed} is a column of {}", table.name;
                "to change the column, write derive {typed} = …; else pick another name");
            return Err(error.at(name_span));
        }
        let mut value = self.evaluate(expr)?;
        if matches!(value, Value::Nothing) {
            let error = error!("this gives no value to assign";
                "write it as a statement of its own");
            return Err(error.at(&expr.span));
        }
        if let Value::Table(table) = &mut value {
            if !self.names_its_table(expr) {
                *table = table.clone().renamed(name);
            }
            if self.state.table.is_none() && self.effect_of(expr) == Effect::Use {
                self.state.make_current(table.clone());
            }
        }
        if let Some(index) = local {
            self.frame.locals[index].value = value.clone();
        } else if self.frame.is_function() {
            self.frame.set_own(name, Local::Value(value.clone()));
        } else {
            self.state.variables.insert(name.to_owned(), value.clone());
            self.state.parameters.remove(name);
        }
        Ok(value)
    }

    fn names_its_table(&self, expr: &Expr) -> bool {
        let command = expr.as_call().and_then(|(name, _)| self.command(name));
        command.is_some_and(|command| command.names_its_table)
    }
}

fn internal_fault(panic: &(dyn Any + Send)) -> Error {
    let formatted = panic.downcast_ref::<String>().map(String::as_str);
    let literal = panic.downcast_ref::<&str>().copied();
    let cause = formatted.or(literal).unwrap_or_default();
    error!("internal fault: {cause}"; "this is a bug in rgs; please report it with the statement")
}
