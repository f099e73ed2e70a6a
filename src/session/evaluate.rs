//! Expressions. Arithmetic is left to `expr`; here are variables, fields and commands.

use super::access::{field_names, follow, index};
use super::scanned::{about_value, is_scanned};
use super::types::{Call, Command, Session};
use super::unread::Unread;
use crate::error::{Error, ErrorKind, Located, Result, Span};
use crate::expr::Scope;
use crate::expr::calls::Calls;
use crate::expr::functions;
use crate::model::{Value, naming_command};
use crate::syntax::{Argument, Expr, ExprKind, name_as_typed};
use crate::table::Vector;

impl Session {
    pub fn evaluate(&mut self, expr: &Expr) -> Result<Value> {
        self.evaluate_outermost(expr, false)
    }

    /// For where a model or a table is wanted, so that a column cannot hide a variable of the same
    /// name.
    pub fn evaluate_object(&mut self, expr: &Expr) -> Result<Value> {
        match &expr.kind {
            ExprKind::Name(name) if let Some(value) = self.variable(name) => value.at(&expr.span),
            ExprKind::Name(name)
                if self.hides_loaded_table(expr)
                    && let Some(table) = self.loaded_table(name) =>
            {
                table
            }
            _ => self.evaluate(expr),
        }
    }

    pub fn vector(&mut self, expr: &Expr) -> Result<Vector> {
        match self.evaluate(expr)?.plain() {
            Value::Vector(vector) => Ok(vector.clone()),
            other => match between_pair(other) {
                Some(number) if is_call_on_two(expr) => Ok(Vector::number(number)),
                _ => Err(not_a_vector(expr, other)),
            },
        }
    }

    pub(super) fn evaluate_outermost(&mut self, expr: &Expr, is_statement: bool) -> Result<Value> {
        let outcome = match &expr.kind {
            ExprKind::Group(inner) => self.evaluate(inner),
            ExprKind::Name(name) => self.evaluate_name(name, expr, is_statement),
            ExprKind::Call {
                name,
                name_span,
                arguments,
            } => match self.command(name) {
                Some(command) => self
                    .call(command, arguments, &expr.span, is_statement)
                    .map_err(|error| self.hint_at_list_of_keys(error, arguments))
                    .map_err(|error| self.hint_at_subtraction(error, name, arguments)),
                None if is_function(name) => self.compute(expr),
                None if let Some(definition) = self.definition(name) => {
                    match self.passes_scanned_column(&definition, arguments) {
                        true => self.compute(expr),
                        false => self.call_function(&definition, arguments, &expr.span),
                    }
                }
                None => Err(self.unknown_call(name).at(name_span)),
            },
            ExprKind::Formula(..) | ExprKind::Passed(..) => {
                self.fit_bare_formula(expr, is_statement)
            }
            ExprKind::Field(base, path) => {
                let owner = self.evaluate_object(base)?;
                let field = self.field_of(owner.clone(), path);
                field.map_err(|error| about_value(&owner, base, error))
            }
            ExprKind::Index(base, key) => {
                let owner = self.evaluate(base)?;
                let key = self.vector(key)?;
                match owner.plain() {
                    Value::Model(_) => self.field_of(owner, &key.label_of_scalar()?),
                    _ => index(&owner, &key, &self.context)
                        .map_err(|error| about_value(&owner, base, error)),
                }
            }
            ExprKind::Repeat(count, body) => self.repeat(count, body),
            _ => self.compute(expr),
        };
        outcome.at(&expr.span)
    }

    fn evaluate_name(&mut self, name: &str, expr: &Expr, is_statement: bool) -> Result<Value> {
        let table = self.state.table.clone();
        if !self.is_column(name, table.as_ref())
            && let Some(value) = self.variable(name).or_else(|| self.fit_passed(name, expr))
        {
            self.tell_loaded_apart(name);
            return value;
        }
        if let Some(command) = self.lone_command(name) {
            let outcome = self.call(command, &[], &expr.span, is_statement);
            // As in `predict m, test`, after `load "test.csv"`.
            return match outcome {
                Err(error) if error.kind == ErrorKind::Failure && !is_statement => {
                    self.loaded_table(name).unwrap_or(Err(error))
                }
                outcome => outcome,
            };
        }
        if let Some(definition) = self.definition(name)
            && !self.is_known(name)
        {
            return self.call_function(&definition, &[], &expr.span);
        }
        if self.is_loaded_table(name)
            && let Some(table) = self.loaded_table(name)
        {
            return table;
        }
        if is_statement && !self.is_known(name) {
            return Err(self.unknown_word(name));
        }
        self.compute(expr)
    }

    /// A formula that was passed to a function is fitted where its value, or a field, is wanted.
    fn fit_passed(&mut self, name: &str, expr: &Expr) -> Option<Result<Value>> {
        let (parameter, fields) = self.split_variable(name)?;
        let formula = self.passed_formula(parameter, &expr.span)?;
        let model = self.fit_bare_formula(&formula, false);
        Some(match fields {
            Some(path) => model.and_then(|model| follow(model, path, &self.context)),
            None => model,
        })
    }

    /// Arithmetic and functions, on the current table's columns.
    fn compute(&mut self, expr: &Expr) -> Result<Value> {
        let table = self.state.table.clone();
        let vector = self.binder_for(expr, table.as_ref())?.value(expr)?;
        Ok(vector.into())
    }

    /// The command that a name calls when it stands alone, unless a value hides it.
    pub(super) fn lone_command(&self, name: &str) -> Option<&'static Command> {
        self.command(name).filter(|_| !self.is_known(name))
    }

    fn fit_bare_formula(&mut self, formula: &Expr, is_statement: bool) -> Result<Value> {
        let Some(command) = self.commands().find(|command| command.fits_bare_formulas) else {
            refuse!("no estimator is installed");
        };
        let argument = Argument {
            name: None,
            value: formula.clone(),
            span: formula.span.clone(),
        };
        self.call(command, &[argument], &formula.span, is_statement)
    }

    fn call(
        &mut self,
        command: &'static Command,
        arguments: &[Argument],
        span: &Span,
        is_statement: bool,
    ) -> Result<Value> {
        let with_formulas = self.with_formulas_in_place(arguments);
        let arguments = with_formulas.as_deref().unwrap_or(arguments);
        self.forbid_own_options(command, arguments)?;
        let mut call = Call {
            session: self,
            span,
            is_statement,
            scans: command.scans,
            matched: command.signature.sort(arguments)?,
            unread: Unread::all_of(arguments),
            data: None,
        };
        match (command.run)(&mut call) {
            Ok(value) => {
                call.require_all_read()?;
                self.note_fitted(&value);
                if is_statement && command.names_its_table {
                    self.name_loaded(arguments, &value);
                }
                if let Value::Model(model) = &value {
                    self.state.last_model = Some(model.clone());
                }
                Ok(value)
            }
            Err(error) if command.runs_a_script => Err(error),
            // A model's formula was typed in an earlier statement, but it is this one that failed.
            Err(mut error) => {
                let typed = arguments.iter().map(|it| &it.value.ungrouped().span);
                let own_places: Vec<&Span> = typed.chain([span]).collect();
                let is_own = |place: &Span| own_places.iter().any(|own| own.contains(place));
                error.span = error.span.filter(is_own);
                Err(naming_command(error, command.signature.name))
            }
        }
    }
}

fn is_function(name: &str) -> bool {
    name == functions::QUOTE.name || functions::find(name).is_some()
}

/// The number off the diagonal of a table that has a row and a column for each of two names.
fn between_pair(value: &Value) -> Option<f64> {
    let Value::Table(table) = value.plain() else {
        return None;
    };
    if table.height() != 2 {
        return None;
    }
    let columns: Vec<_> = table.columns().collect();
    let [(_, labels), (first, _), (second, numbers)] = &columns[..] else {
        return None;
    };
    let is_labelled = |row: usize, name: &str| labels.label(row).is_some_and(|it| it == name);
    if !is_labelled(0, first) || !is_labelled(1, second) {
        return None;
    }
    Some(numbers.nearest_values()[0])
}

/// As `corr(a, b)` is, which stands for its one number where a number is wanted.
fn is_call_on_two(expr: &Expr) -> bool {
    let ExprKind::Call { arguments, .. } = &expr.ungrouped().kind else {
        return false;
    };
    arguments.iter().filter(|it| it.name.is_none()).count() == 2
}

fn not_a_vector(expr: &Expr, value: &Value) -> Error {
    let fields = field_names(value);
    let hint = match fields.first() {
        Some(_) if between_pair(value).is_some() => format!(
            "the value for the pair is {expr}.{}[1]",
            name_as_typed(&fields[2])
        ),
        Some(field) if !expr.is_formula() && !is_scanned(value) => {
            format!("pick one of its fields, such as {expr}.{field}")
        }
        _ => "give a number, text or a list".into(),
    };
    error!("this needs a value or a list, but got {}", value.description(); "{hint}").at(&expr.span)
}
