//! The columns that a command such as `describe`, `corr` or `pca` is about.

use super::grouping::Within;
use crate::analysis::overview::require_numbers;
use crate::error::Result;
use crate::model::Value;
use crate::session::Call;
use crate::syntax::{Expr, ExprKind};
use crate::table::{Kind, Table};
use crate::words::counted;

pub struct ColumnsAsked<'a> {
    pub table: Table,
    /// The columns asked for; none means all.
    pub exprs: Vec<&'a Expr>,
}

impl<'a> ColumnsAsked<'a> {
    /// `describe t` takes a table or a list in place of columns.
    pub fn of(call: &mut Call<'a>) -> Result<Self> {
        let given = call.many();
        let at_hand = call.table_at_hand()?;
        if let [only] = given[..]
            && is_object(call, only, at_hand.as_ref())
            && let Some(table) = object_as_table(call, only)?
        {
            call.forbid(
                &["data"],
                &format!("beside {only}, which has rows of its own"),
            )?;
            return Ok(Self {
                table,
                exprs: Vec::new(),
            });
        }
        let exprs = call.flattened(&given);
        if exprs.is_empty()
            && let Some(list) = given.first()
        {
            let error =
                error!("the list of columns is empty"; "name some, or leave it out for all");
            return Err(error.at(&list.span));
        }
        let table = match at_hand {
            Some(table) => table,
            None => call.table()?,
        };
        Ok(Self { table, exprs })
    }

    /// A table of the columns asked for.
    pub fn into_table(self, call: &mut Call) -> Result<Table> {
        if self.exprs.is_empty() {
            return Ok(self.table);
        }
        let columns = call.selected_columns_from(&self.exprs, &self.table)?;
        Ok(Table::with_unique_names(columns)?.derived_from(&self.table))
    }

    /// As [`numeric_columns`].
    pub fn into_numeric_table(self, call: &mut Call, least: usize) -> Result<Table> {
        let is_explicit = !self.exprs.is_empty();
        let table = self.into_table(call)?;
        if is_explicit {
            require_numbers(&table)?;
        }
        let columns = table
            .columns()
            .filter(|(_, column)| is_explicit || column.kind == Kind::Number);
        let numeric = table.with_columns(columns)?;
        if numeric.width() < least {
            refuse!("this needs at least {}", counted(least, "numeric column");
                "`describe` shows the columns' types");
        }
        Ok(numeric)
    }

    /// As [`ColumnsAsked::into_table`], where an expression sees each group alone.
    pub fn into_table_within(self, call: &mut Call, within: &Within) -> Result<Table> {
        let is_plain = |call: &Call, expr: &Expr| call.is_selection(expr) || expr.word().is_some();
        if self.exprs.iter().all(|expr| is_plain(call, expr)) {
            return self.into_table(call);
        }
        let table = &self.table;
        let mut columns = Vec::new();
        for expr in self.exprs {
            if is_plain(call, expr) {
                columns.extend(call.selected_columns_from(&[expr], table)?);
            } else {
                let label = label_of(call, expr, table)?;
                columns.push((label, within.column(call, expr, table)?));
            }
        }
        Ok(Table::with_unique_names(columns)?.derived_from(table))
    }
}

/// The name of the column that an expression makes.
pub fn label_of(call: &mut Call, expr: &Expr, table: &Table) -> Result<String> {
    let mut binder = call.session.binder_for(expr, Some(table))?;
    if let ExprKind::Name(name) = &expr.ungrouped().kind
        && let Some(column) = binder.column_for(name)
    {
        return Ok(column.to_owned());
    }
    Ok(binder.label(expr))
}

/// Whether an argument is a variable or a command's result, and no column.
fn is_object(call: &Call, expr: &Expr, table: Option<&Table>) -> bool {
    if call.is_selection(expr) {
        return false;
    }
    if let Some((name, _)) = expr.as_call() {
        return call.session.command(name).is_some();
    }
    let Some(name) = expr.word() else {
        return false;
    };
    let is_column = table.is_some_and(|table| table.has(name));
    !is_column && call.names_an_object(name)
}

/// `None` for a list that is to be grouped, which needs the table whose rows it follows.
fn object_as_table(call: &mut Call, expr: &Expr) -> Result<Option<Table>> {
    match call.object_from(expr)?.plain() {
        Value::Table(table) => Ok(Some(table.clone())),
        Value::Vector(_) if call.has("by") => Ok(None),
        Value::Vector(list) => Table::new([(expr.to_string(), list.clone())]).map(Some),
        other => {
            let error = error!("this needs columns or a table, but got {}", other.description();
                "for a model, use summary");
            Err(error.at(&expr.span))
        }
    }
}

/// The numeric columns asked about, at least `least` of them. Those asked for must not be text.
pub fn numeric_columns(call: &mut Call, least: usize) -> Result<Table> {
    ColumnsAsked::of(call)?.into_numeric_table(call, least)
}
