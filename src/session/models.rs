//! A command's arguments as models and formulas.

use super::types::{Call, Session};
use crate::analysis::compare::NamedModel;
use crate::error::{Located, Result};
use crate::estimators::quantreg::QuantileProcess;
use crate::formula::Formula;
use crate::model::{Fit, Value};
use crate::syntax::{Expr, ExprKind};
use crate::table::{Table, Vector};
use std::sync::Arc;

/// What a command is to fit.
pub struct Subject {
    pub formula: Arc<Formula>,
    pub table: Table,
    /// The model that was handed on in place of a formula.
    pub source: Option<Arc<Fit>>,
}

pub fn as_model(value: &Value) -> Result<Arc<Fit>> {
    if value.source::<QuantileProcess>().is_some() {
        refuse!("this needs one model, but got the fits of several quantiles";
            "give quantreg a single tau=; predict, plot and the field coef take several");
    }
    let Value::Model(model) = value.plain() else {
        refuse!("this needs a model or a formula, but got {}", value.description();
            "give a formula, such as y ~ x, or a fitted model");
    };
    Ok(model.clone())
}

impl Call<'_> {
    pub fn last_model(&mut self) -> Result<Arc<Fit>> {
        let Some(model) = self.session.state.last_model.clone() else {
            refuse!("no model has been fitted yet"; "give a formula, such as y ~ x");
        };
        let model = as_model(&self.session.as_drawn(Value::Model(model))?)?;
        self.lend_group_to(&model);
        Ok(model)
    }

    /// The value of an argument that should be a model. A formula is fitted by least squares, and
    /// with `data=` a model is fitted again on those rows.
    pub fn model_value(&mut self, expr: &Expr) -> Result<Value> {
        let may_fit = expr.is_formula() || expr.as_call().is_some();
        let value = if may_fit && let Some(table) = self.optional_table("data")? {
            self.mark_read(expr);
            self.session
                .with_table(Some(&table), |session| session.evaluate(expr))?
        } else {
            self.object_from(expr)?
        };
        match value.plain() {
            Value::Model(model) if self.has("data") => Ok(Value::Model(self.on_data(model)?)),
            _ => Ok(value),
        }
    }

    /// The model, fitted again if there is a `data=` that it was not fitted on.
    fn on_data(&mut self, model: &Arc<Fit>) -> Result<Arc<Fit>> {
        let Some(table) = self.optional_table("data")? else {
            return Ok(model.clone());
        };
        if model
            .any_sample()
            .is_ok_and(|sample| sample.rows.table.is(&table))
        {
            return Ok(model.clone());
        }
        Ok(Arc::new(model.refitted(&table, &self.context())?))
    }

    /// The last model, fitted again on `data=` if that is given.
    pub fn last_model_on_data(&mut self) -> Result<Arc<Fit>> {
        let last = self.last_model()?;
        self.on_data(&last)
    }

    /// A model that is to be fitted again anyway, so that `data=` is left to the caller.
    pub fn model_as_fitted(&mut self, expr: &Expr) -> Result<Arc<Fit>> {
        if expr.is_formula() {
            return self.model_from(expr);
        }
        as_model(&self.object_from(expr)?).at(&expr.span)
    }

    pub fn model_from(&mut self, expr: &Expr) -> Result<Arc<Fit>> {
        as_model(&self.model_value(expr)?).at(&expr.span)
    }

    /// The `model` argument, or else the last model.
    pub fn model(&mut self) -> Result<Arc<Fit>> {
        match self.given("model") {
            Some(expr) => self.model_from(expr),
            None => self.last_model_on_data(),
        }
    }

    /// A model, with the name of the variable that holds it.
    pub fn named_model_from(&mut self, expr: &Expr) -> Result<NamedModel> {
        let name = expr.word().map(str::to_owned);
        Ok((name, self.model_from(expr)?))
    }

    /// The models given by position, or else the last one.
    pub fn models(&mut self) -> Result<Vec<NamedModel>> {
        let exprs = self.many();
        if exprs.is_empty() {
            return Ok(vec![(None, self.last_model_on_data()?)]);
        }
        exprs
            .into_iter()
            .map(|expr| self.named_model_from(expr))
            .collect()
    }

    /// The `model` argument, and the new rows in `data`. A table alone goes with the last model.
    pub fn model_and_rows(&mut self) -> Result<(Value, Option<Table>)> {
        let first = self
            .given("model")
            .map(|expr| self.object_from(expr))
            .transpose()?;
        let subject = match first {
            Some(first) => first,
            None => Value::Model(self.last_model()?),
        };
        match subject.plain() {
            Value::Table(table) if !self.has("data") => {
                return Ok((Value::Model(self.last_model()?), Some(table.clone())));
            }
            Value::Model(_) => {}
            _ => self.lend_group(),
        }
        Ok((subject, self.optional_table("data")?))
    }

    /// The `formula` argument and its table. A model, or else the last one, lends both.
    pub fn subject(&mut self) -> Result<Subject> {
        let source = match self.given("formula") {
            Some(expr) if expr.is_formula() => {
                let (formula, table) = self.bind_formula(expr)?;
                return Ok(Subject {
                    formula: Arc::new(formula),
                    table,
                    source: None,
                });
            }
            Some(expr) => self.model_as_fitted(expr)?,
            None => self.last_model()?,
        };
        Ok(Subject {
            formula: source.spec.formula.clone(),
            table: self.table_to_refit(&source)?,
            source: Some(source),
        })
    }

    /// Whether a formula stood alone, and no command was typed.
    pub fn is_bare_formula(&self) -> bool {
        let formula = self.given("formula");
        formula.is_some_and(|formula| formula.span.contains(self.span))
    }

    /// `data=`, or else the table that the model was fitted on.
    pub fn table_to_refit(&mut self, model: &Fit) -> Result<Table> {
        if let Some(table) = self.optional_table("data")? {
            return Ok(table);
        }
        let table = &model.any_sample()?.rows.table;
        self.admit(table).map_err(|error| {
            let option = model.option_for_rows();
            error.hint(format!("fit it on some of them: add {option}"))
        })?;
        Ok(table.clone())
    }

    /// A typed formula, and the table that it is about.
    pub fn bind_formula(&mut self, expr: &Expr) -> Result<(Formula, Table)> {
        let table = match self.table_of_lists(expr)? {
            Some(lists) => lists,
            None => self.table()?,
        };
        let formula = self.formula_from(expr, &table, None)?;
        Ok((formula, table))
    }

    /// With a `previous` formula, `.` stands for what was there.
    pub fn formula_from(
        &mut self,
        expr: &Expr,
        table: &Table,
        previous: Option<&Formula>,
    ) -> Result<Formula> {
        self.mark_read(expr);
        // The trials are a part of the response.
        let reserved = self.given("trials").map(names_in).unwrap_or_default();
        let was_in_formula = std::mem::replace(&mut self.session.is_in_formula, true);
        let formula = self.session.where_typed(expr, |session, expr| {
            Formula::bind(
                expr,
                &mut session.binder_for(expr, Some(table))?,
                previous,
                &reserved,
            )
        });
        self.session.is_in_formula = was_in_formula;
        formula
    }

    fn table_of_lists(&mut self, formula: &Expr) -> Result<Option<Table>> {
        if self.has("data") {
            return Ok(None);
        }
        self.session.where_typed(formula, table_of_lists)
    }
}

fn names_in(expr: &Expr) -> Vec<&str> {
    match &expr.kind {
        ExprKind::Name(name) => vec![name],
        _ => expr.children().into_iter().flat_map(names_in).collect(),
    }
}

/// A formula on lists alone, `y ~ x` after `x = [1, 2, 3]`, gets a table made of them.
fn table_of_lists(session: &mut Session, formula: &Expr) -> Result<Option<Table>> {
    let current = session.state.table.clone();
    let mut lists = Vec::new();
    let mut pending = vec![formula];
    while let Some(expr) = pending.pop() {
        match &expr.kind {
            ExprKind::Dot => return Ok(None),
            ExprKind::Name(name) if session.is_column(name, current.as_ref()) => return Ok(None),
            ExprKind::Name(name) => {
                if let Some(Ok(Value::Vector(vector))) = session.variable(name) {
                    add_if_column(&mut lists, name, vector);
                }
            }
            _ => pending.extend(expr.children().into_iter().rev()),
        }
    }
    if lists.is_empty() {
        return Ok(None);
    }
    Ok(Some(Table::new(lists)?.named("lists")))
}

/// Only a list as long as the first is a column; the others are settings, such as knots.
fn add_if_column(lists: &mut Vec<(String, Vector)>, name: &str, vector: Vector) {
    let height = lists.first().map_or(vector.len(), |(_, first)| first.len());
    if !vector.is_scalar && vector.len() == height {
        lists.retain(|(known, _)| known != name);
        lists.push((name.to_owned(), vector));
    }
}
