//! Expressions. Arithmetic is left to `expr`; here are variables, fields and commands.

use super::access::{follow, index};
use super::{Call, Command, Session};
use crate::error::{Error, Located, Result, Span};
use crate::expr::{Binder, Scope, functions};
use crate::formula::transforms;
use crate::model::Value;
use crate::syntax::{Argument, Expr, ExprKind};
use crate::table::{Table, Vector};

/// What R, Python and Stata call things, and what rgs does.
const FOREIGN_NAMES: [(&str, &str); 16] = [
    ("lm", "ols"),
    ("reg", "ols"),
    ("regress", "ols"),
    ("glm", "logit or poisson"),
    ("c", "a list in brackets: [1, 2, 3]"),
    ("read.csv", "load"),
    ("read_csv", "load"),
    ("pd.read_csv", "load"),
    ("data.frame", "table"),
    ("mutate", "derive"),
    ("subset", "filter"),
    ("arrange", "sort"),
    ("ln", "log"),
    ("exit", "quit"),
    ("coef", "m.coef"),
    ("hist", "plot"),
];

/// The longest start of a dotted name that `find` knows, and the fields after it.
fn split_known<T>(name: &str, find: impl Fn(&str) -> Option<T>) -> Option<(T, Option<&str>)> {
    let dotted = name
        .rmatch_indices('.')
        .map(|(at, _)| (&name[..at], Some(&name[at + 1..])));
    [(name, None)]
        .into_iter()
        .chain(dotted)
        .find_map(|(start, rest)| Some((find(start)?, rest)))
}

impl Session {
    pub fn evaluate(&mut self, expr: &Expr) -> Result<Value> {
        self.evaluate_outermost(expr, false)
    }

    /// For where a model or a table is wanted, so that a column cannot hide a variable of the same name.
    pub fn evaluate_object(&mut self, expr: &Expr) -> Result<Value> {
        match &expr.kind {
            ExprKind::Name(name) if let Some(value) = self.variable(name) => value.at(&expr.span),
            _ => self.evaluate(expr),
        }
    }

    pub fn vector(&mut self, expr: &Expr) -> Result<Vector> {
        match self.evaluate(expr)?.plain() {
            Value::Vector(vector) => Ok(vector.clone()),
            other => {
                let hint = match super::field_names(other).first() {
                    Some(field) if !expr.is_formula() => {
                        format!("pick one of its fields, such as {expr}.{field}")
                    }
                    _ => "give a number, text or a list".into(),
                };
                Err(error!("this needs a value or a list, but got {}", other.description(); "{hint}").at(&expr.span))
            }
        }
    }

    pub(super) fn evaluate_outermost(&mut self, expr: &Expr, is_statement: bool) -> Result<Value> {
        let table = self.state.table.clone();
        match &expr.kind {
            ExprKind::Group(inner) => self.evaluate(inner),
            ExprKind::Name(name)
                if self.binder(table.as_ref()).column_for(name).is_none()
                    && let Some(value) = self.variable(name) =>
            {
                value
            }
            ExprKind::Name(name) if let Some(command) = self.lone_command(name) => {
                self.call(command, &[], &expr.span, is_statement)
            }
            ExprKind::Name(name) if is_statement && !self.is_known(name) => {
                Err(self.unknown_word(name))
            }
            ExprKind::Call {
                name, arguments, ..
            } if let Some(command) = self.command(name) => {
                self.call(command, arguments, &expr.span, is_statement)
            }
            ExprKind::Call {
                name, name_span, ..
            } if name != "Q" && functions::find(name).is_none() => {
                Err(self.unknown_call(name).at(name_span))
            }
            ExprKind::Formula(..) => {
                let argument = Argument {
                    name: None,
                    value: expr.clone(),
                    span: expr.span.clone(),
                };
                let ols = self
                    .command("ols")
                    .ok_or_else(|| error!("no estimator is installed"))?;
                self.call(ols, &[argument], &expr.span, is_statement)
            }
            ExprKind::Field(base, path) => follow(self.evaluate_object(base)?, path),
            ExprKind::Index(base, key) => index(&self.evaluate(base)?, &self.vector(key)?),
            ExprKind::Repeat(count, body) => self.repeat(count, body),
            _ => self.binder(table.as_ref()).value(expr).map(Value::from),
        }
        .at(&expr.span)
    }

    pub fn binder<'a>(&'a mut self, table: Option<&'a Table>) -> Binder<'a> {
        Binder { scope: self, table }
    }

    fn local(&self, name: &str) -> Option<&Value> {
        self.locals
            .iter()
            .rfind(|(own, _)| own == name)
            .map(|(_, value)| value)
    }

    /// A variable's value, or a field of it.
    pub fn variable(&self, name: &str) -> Option<Result<Value>> {
        let (value, path) = split_known(name, |start| {
            self.local(start)
                .or_else(|| self.state.variables.get(start))
                .cloned()
        })?;
        Some(match path {
            Some(path) => follow(value, path),
            None => Ok(value),
        })
    }

    fn is_known(&self, name: &str) -> bool {
        name == "pi"
            || self.is_local(name)
            || self.is_variable(name)
            || self
                .state
                .table
                .as_ref()
                .is_some_and(|table| table.resolve(name).is_some())
    }

    pub(super) fn lone_command(&self, name: &str) -> Option<&'static Command> {
        self.command(name).filter(|_| !self.is_known(name))
    }

    fn call(
        &mut self,
        command: &'static Command,
        arguments: &[Argument],
        span: &Span,
        is_statement: bool,
    ) -> Result<Value> {
        let arguments = command.signature.sort(arguments)?;
        let outcome = (command.run)(&mut Call {
            session: self,
            arguments,
            span,
            is_statement,
        });
        if let Ok(Value::Model(model)) = &outcome {
            self.state.last_model = Some(model.clone());
        }
        // A model's formula was typed in an earlier statement, but it is this one that failed.
        outcome.map_err(|mut error| {
            error.span = error
                .span
                .filter(|place| span.contains(place) || command.signature.name == "source");
            error
        })
    }

    fn unknown_word(&mut self, name: &str) -> Error {
        let (table, as_call) = (self.state.table.clone(), self.unknown_call(name));
        let as_name = self.binder(table.as_ref()).unknown_name(name);
        let is_near = |error: &Error| {
            error
                .hint
                .as_ref()
                .is_some_and(|hint| hint.starts_with("did you mean") || hint.starts_with("in rgs"))
        };
        match self.signatures().find(|signature| signature.name == name) {
            Some(signature) => {
                error!("{name} is a function, and needs arguments"; "for example: {}", signature.example_line())
            }
            None if is_near(&as_call) && !is_near(&as_name) => as_call,
            None => as_name,
        }
    }

    fn unknown_call(&self, name: &str) -> Error {
        if let Some(entry) = transforms::find(name) {
            return error!("{name}() can only be a term of a formula";
                "for example: {}; `design` shows its columns", entry.signature.example_line());
        }
        let error = error!("there is no command or function {name}");
        if self.is_known(name) {
            return error.hint(format!(
                "{name} is a value, so an operator must follow it; a minus needs a blank on both sides: {name} - 1"
            ));
        }
        match FOREIGN_NAMES.iter().find(|(foreign, _)| *foreign == name) {
            Some((_, own)) => error.hint(format!("in rgs that is {own}")),
            None => error.suggest(
                name,
                &self
                    .signatures()
                    .map(|signature| signature.name)
                    .collect::<Vec<_>>(),
                "`help` lists them",
            ),
        }
    }
}

impl Scope for Session {
    fn is_local(&self, name: &str) -> bool {
        self.local(name).is_some()
    }

    fn is_variable(&self, name: &str) -> bool {
        split_known(name, |start| {
            self.local(start)
                .or_else(|| self.state.variables.get(start))
        })
        .is_some()
    }

    fn is_lone_call(&self, name: &str) -> bool {
        matches!(name, "nrow" | "ncol" | "names" | "clock")
    }

    fn variable_names(&self) -> Vec<String> {
        self.state
            .variables
            .keys()
            .chain(self.locals.iter().map(|(name, _)| name))
            .cloned()
            .collect()
    }

    fn evaluate(&mut self, expr: &Expr, table: Option<&Table>) -> Result<Vector> {
        self.with_table(table, |session| session.vector(expr))
    }
}
