//! A command's arguments as models and formulas.

use super::types::Call;
use crate::analysis::compare::NamedModel;
use crate::error::{Located, Result};
use crate::formula::Formula;
use crate::model::{Model, Value};
use crate::syntax::{Expr, ExprKind};
use crate::table::{Table, Vector};
use std::sync::Arc;

pub fn as_model(value: &Value) -> Result<Arc<dyn Model>> {
    let Value::Model(model) = value.plain() else {
        refuse!("this needs a model or a formula, but got {}", value.description();
            "give a formula, such as y ~ x, or a fitted model");
    };
    Ok(model.clone())
}

impl Call<'_> {
    pub fn last_model(&self) -> Result<Arc<dyn Model>> {
        let Some(model) = &self.session.state.last_model else {
            refuse!("no model has been fitted yet"; "give a formula, such as y ~ x");
        };
        Ok(model.clone())
    }

    /// The value of an argument that should be a model. A formula is fitted by least squares, on
    /// `data=` if given.
    pub fn model_value(&mut self, expr: &Expr) -> Result<Value> {
        if expr.is_formula()
            && let Some(table) = self.optional_table("data")?
        {
            self.mark_read(expr);
            return self
                .session
                .with_table(Some(&table), |session| session.evaluate(expr));
        }
        self.object_from(expr)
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

    /// A model, with the name of the variable that holds it.
    pub fn named_model_from(&mut self, expr: &Expr) -> Result<NamedModel> {
        let name = expr.word().map(str::to_owned);
        Ok((name, self.model_from(expr)?))
    }

    /// The models given by position, or else the last one.
    pub fn models(&mut self) -> Result<Vec<NamedModel>> {
        let exprs = self.many();
        if exprs.is_empty() {
            return Ok(vec![(None, self.last_model()?)]);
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
        let rows = self.optional_table("data")?;
        let Some(first) = first else {
            return Ok((Value::Model(self.last_model()?), rows));
        };
        if rows.is_none()
            && let Value::Table(table) = first.plain()
        {
            return Ok((Value::Model(self.last_model()?), Some(table.clone())));
        }
        Ok((first, rows))
    }

    /// The `formula` argument and its table. A model, or else the last one, lends both.
    pub fn formula(&mut self) -> Result<(Formula, Table)> {
        let model = match self.given("formula") {
            Some(expr) if expr.is_formula() => return self.bind_formula(expr),
            Some(expr) => self.model_from(expr)?,
            None => self.last_model()?,
        };
        let table = self.table_to_refit(&*model)?;
        Ok((Formula::clone(&model.training().spec.formula), table))
    }

    /// `data=`, or else the table that the model was fitted on.
    pub fn table_to_refit(&mut self, model: &dyn Model) -> Result<Table> {
        let given = self.optional_table("data")?;
        Ok(given.unwrap_or_else(|| model.training().rows.table.clone()))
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
        let mut binder = self.session.binder_for(expr, Some(table))?;
        Formula::bind(expr, &mut binder, previous)
    }

    /// A formula on lists alone, `y ~ x` after `x = [1, 2, 3]`, gets a table made of them.
    fn table_of_lists(&mut self, formula: &Expr) -> Result<Option<Table>> {
        if self.has("data") {
            return Ok(None);
        }
        let current = self.session.state.table.clone();
        let mut lists = Vec::new();
        let mut pending = vec![formula];
        while let Some(expr) = pending.pop() {
            match &expr.kind {
                ExprKind::Dot => return Ok(None),
                ExprKind::Name(name) if self.session.is_column(name, current.as_ref()) => {
                    return Ok(None);
                }
                ExprKind::Name(name) => {
                    if let Some(vector) = self.vector_variable(name) {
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
}

/// Only a list as long as the first is a column; the others are settings, such as knots.
fn add_if_column(lists: &mut Vec<(String, Vector)>, name: &str, vector: Vector) {
    let height = lists.first().map_or(vector.len(), |(_, first)| first.len());
    if !vector.is_scalar && vector.len() == height {
        lists.retain(|(known, _)| known != name);
        lists.push((name.to_owned(), vector));
    }
}
