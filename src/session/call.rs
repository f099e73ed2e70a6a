//! A command's view of its arguments. Each is evaluated when and how the command asks.

use super::Session;
use crate::error::{Located, Result, Span};
use crate::expr::signature::Matched;
use crate::formula::{Formula, Variable};
use crate::model::{Model, Value};
use crate::syntax::{Expr, ExprKind};
use crate::table::{Rows, Table, Vector, write};
use std::path::PathBuf;
use std::sync::Arc;

pub struct Call<'a> {
    pub session: &'a mut Session,
    pub arguments: Matched<'a>,
    pub span: &'a Span,
    /// Whether the call is the whole statement.
    pub is_statement: bool,
}

impl<'a> Call<'a> {
    pub fn given(&self, name: &str) -> Option<&'a Expr> {
        self.arguments.given(name)
    }

    /// A parameter that is declared as required.
    pub fn required(&self, name: &str) -> &'a Expr {
        self.given(name)
            .expect("required arguments are checked before a command runs")
    }

    /// The argument or its default, converted.
    pub fn optional<T>(
        &mut self,
        name: &str,
        convert: impl FnOnce(&Vector) -> Result<T>,
    ) -> Result<Option<T>> {
        let Some(expr) = self.arguments.get(name)? else {
            return Ok(None);
        };
        convert(&self.session.vector(&expr)?)
            .map(Some)
            .map_err(|error| error.within(format!("{name}=")).at(&expr.span))
    }

    /// A parameter that is required or has a default.
    pub fn get<T>(&mut self, name: &str, convert: impl FnOnce(&Vector) -> Result<T>) -> Result<T> {
        self.optional(name, convert)?
            .ok_or_else(|| error!("{name}= is needed here"; "give it a value"))
    }

    pub fn flag(&mut self, name: &str) -> Result<bool> {
        self.get(name, Vector::as_flag)
    }

    /// A word that is none of the choices may be a variable that holds one, as in a loop over them.
    pub fn choice(&self, name: &str) -> Result<&'static str> {
        self.arguments.choice(name).or_else(|error| {
            match self
                .given(name)
                .and_then(|expr| self.session.variable(expr.word()?))
            {
                Some(Ok(Value::Vector(held))) => {
                    self.arguments.choice_from(name, &held.label_of_scalar()?)
                }
                _ => Err(error),
            }
        })
    }

    /// Text, where a bare word that names no variable stands for itself.
    pub fn word(&mut self, name: &str) -> Result<Option<String>> {
        match self.given(name).map(|expr| &expr.kind) {
            Some(ExprKind::Name(word))
                if !matches!(self.session.variable(word), Some(Ok(Value::Vector(_)))) =>
            {
                Ok(Some(word.clone()))
            }
            _ => self.optional(name, Vector::label_of_scalar),
        }
    }

    /// Tells the history that this argument names a file.
    pub fn note_path(&mut self, name: &str) {
        if let Some((expr, path)) = self.given(name).and_then(|expr| Some((expr, expr.word()?)))
            && self
                .word(name)
                .is_ok_and(|word| word.as_deref() == Some(path))
        {
            self.session.history.note_path(&expr.span, path);
        }
    }

    pub fn path(&mut self, name: &str) -> Result<Option<PathBuf>> {
        self.note_path(name);
        Ok(self
            .word(name)?
            .map(|typed| write::locate(&typed, &self.session.folder)))
    }

    /// Refuses options that the other arguments make meaningless, so that none is silently ignored.
    pub fn forbid(&self, names: &[&str], reason: &str) -> Result<()> {
        match names
            .iter()
            .find_map(|name| Some((name, self.given(name)?)))
        {
            Some((name, expr)) => {
                Err(error!("{name}= has no effect {reason}"; "leave it out").at(&expr.span))
            }
            None => Ok(()),
        }
    }

    pub fn table_from(&mut self, expr: &Expr) -> Result<Table> {
        match self.session.evaluate_object(expr)?.plain() {
            Value::Table(table) => Ok(match &expr.kind {
                ExprKind::Name(name) if name.contains('.') => table.clone().named(name),
                _ => table.clone(),
            }),
            other => Err(
                error!("this needs a table, but got {}", other.description();
                "give table(…), load(…), or a variable that holds one")
                .at(&expr.span),
            ),
        }
    }

    pub fn optional_table(&mut self, name: &str) -> Result<Option<Table>> {
        self.given(name)
            .map(|expr| self.table_from(expr))
            .transpose()
    }

    /// `data=`, or else the current table.
    pub fn table(&mut self) -> Result<Table> {
        let table = self
            .optional_table("data")?
            .or_else(|| self.session.state.table.clone());
        table.ok_or_else(
            || error!("there is no table yet"; "load one first: load \"file.csv\", or load credit"),
        )
    }

    pub fn variable_from(&mut self, expr: &Expr, table: &Table) -> Result<Variable> {
        Variable::plain(expr, &mut self.session.binder(Some(table)))
    }

    /// An option that is worked out for each row.
    pub fn variable(&mut self, name: &str, table: &Table) -> Result<Option<Variable>> {
        self.given(name)
            .map(|expr| self.variable_from(expr, table))
            .transpose()
    }

    /// An expression's label, and its value in each row.
    pub fn column_from(&mut self, expr: &Expr, table: &Table) -> Result<(String, Vector)> {
        if let ExprKind::Text(name) = &expr.kind {
            return table
                .require(name)
                .map(|column| (table.resolve(name).unwrap_or(name).to_owned(), column))
                .at(&expr.span);
        }
        let variable = self.variable_from(expr, table)?;
        Ok((
            variable.label.clone(),
            variable.node().per_row(&Rows::all(table))?,
        ))
    }

    /// Any number of them; a list stands for its items.
    pub fn columns_from(
        &mut self,
        exprs: &[&Expr],
        table: &Table,
    ) -> Result<Vec<(String, Vector)>> {
        flattened(exprs)
            .into_iter()
            .map(|expr| self.column_from(expr, table))
            .collect()
    }

    /// The columns given by position, or else all of the table's.
    pub fn columns_or_all(&mut self, table: &Table) -> Result<Vec<(String, Vector)>> {
        match self.arguments.many.clone() {
            given if given.is_empty() => Ok(table
                .columns()
                .map(|(name, column)| (name.to_owned(), column))
                .collect()),
            given => self.columns_from(&given, table),
        }
    }

    /// The names of columns, given bare, quoted, in a list, or in a variable.
    pub fn names_from(&mut self, exprs: &[&Expr], table: &Table) -> Result<Vec<String>> {
        let mut names = Vec::new();
        for expr in flattened(exprs) {
            let words: Vec<String> = match expr.word() {
                Some(word) if table.has(word) || self.session.variable(word).is_none() => {
                    vec![word.to_owned()]
                }
                _ => match self.session.vector(expr)? {
                    list if list.is_text() || list.is_empty() => (0..list.len())
                        .filter_map(|index| list.label(index))
                        .collect(),
                    _ => {
                        return Err(
                            error!("this needs a column's name"; "to make a new column, use derive").at(&expr.span)
                        );
                    }
                },
            };
            for word in words {
                names.push(
                    table
                        .resolve(&word)
                        .ok_or_else(|| table.no_such_column(&word).at(&expr.span))?
                        .to_owned(),
                );
            }
        }
        Ok(names)
    }

    pub fn last_model(&self) -> Result<Arc<dyn Model>> {
        self.session
            .state
            .last_model
            .clone()
            .ok_or_else(|| error!("no model has been fitted yet"; "give a formula, such as y ~ x"))
    }

    /// The value of an argument that should be a model. A formula is fitted by least squares, on `data=` if given.
    pub fn model_value(&mut self, expr: &Expr) -> Result<Value> {
        match self.given("data").filter(|_| expr.is_formula()) {
            Some(data) => {
                let table = self.table_from(data)?;
                self.session
                    .with_table(Some(&table), |session| session.evaluate(expr))
            }
            None => self.session.evaluate_object(expr),
        }
    }

    pub fn model_from(&mut self, expr: &Expr) -> Result<Arc<dyn Model>> {
        as_model(&self.model_value(expr)?).at(&expr.span)
    }

    /// The `model` argument, or else the last model.
    pub fn model(&mut self) -> Result<Arc<dyn Model>> {
        match self.given("model") {
            Some(expr) => self.model_from(expr),
            None => self.last_model(),
        }
    }

    /// The `formula` argument and the table to fit it on. A model, or else the last one, lends both.
    pub fn formula(&mut self) -> Result<(Formula, Table)> {
        let model = match self.given("formula") {
            Some(expr) if expr.is_formula() => return self.bind_formula(expr),
            Some(expr) => self.model_from(expr)?,
            None => self.last_model()?,
        };
        let table = self
            .optional_table("data")?
            .unwrap_or_else(|| model.training().rows.table.clone());
        Ok(((*model.training().spec.formula).clone(), table))
    }

    pub fn bind_formula(&mut self, expr: &Expr) -> Result<(Formula, Table)> {
        let table = match self.table_of_lists(expr)? {
            Some(lists) => lists,
            None => self.table()?,
        };
        Ok((
            Formula::bind(expr, &mut self.session.binder(Some(&table)), None)?,
            table,
        ))
    }

    /// A formula on lists alone, `y ~ x` after `x = [1, 2, 3]`, gets a table made of them.
    fn table_of_lists(&mut self, formula: &Expr) -> Result<Option<Table>> {
        let current = self.session.state.table.clone();
        let mut lists: Vec<(String, Vector)> = Vec::new();
        let mut pending = vec![formula];
        while let Some(expr) = pending.pop() {
            match &expr.kind {
                ExprKind::Dot => return Ok(None),
                ExprKind::Name(name)
                    if self.given("data").is_some()
                        || self
                            .session
                            .binder(current.as_ref())
                            .column_for(name)
                            .is_some() =>
                {
                    return Ok(None);
                }
                ExprKind::Name(name) => match self.session.variable(name) {
                    Some(Ok(Value::Vector(list)))
                        if !list.is_scalar
                            && lists
                                .first()
                                .is_none_or(|(_, first)| first.len() == list.len()) =>
                    {
                        lists.retain(|(known, _)| known != name);
                        lists.push((name.clone(), list));
                    }
                    _ => {}
                },
                _ => pending.extend(expr.children().into_iter().rev()),
            }
        }
        (!lists.is_empty())
            .then(|| Ok(Table::new(lists)?.named("lists")))
            .transpose()
    }
}

pub fn as_model(value: &Value) -> Result<Arc<dyn Model>> {
    match value.plain() {
        Value::Model(model) => Ok(model.clone()),
        other => {
            refuse!("this needs a model or a formula, but got {}", other.description();
                "give a formula, such as y ~ x, or a fitted model")
        }
    }
}

/// The expressions, with each list replaced by its items.
pub fn flattened<'e>(exprs: &[&'e Expr]) -> Vec<&'e Expr> {
    exprs
        .iter()
        .flat_map(|expr| {
            if matches!(expr.kind, ExprKind::List(_)) {
                expr.children()
            } else {
                vec![*expr]
            }
        })
        .collect()
}
