//! The views of a scanned table. Their arguments are bound to it, and worked out in passes.

use super::columns_asked::ColumnsAsked;
use super::grouping::Probe;
use crate::analysis::overview::scanned::{self, Labelled, Noted};
use crate::error::{Error, Result};
use crate::expr::{Binder, Node, NodeKind};
use crate::model::Value;
use crate::session::Call;
use crate::syntax::{Expr, ExprKind};
use crate::table::verbs::selection::Chosen;
use crate::table::{Rows, Table, Vector};

type Bind = fn(&mut Binder, &Expr) -> Result<Node>;

pub struct Scanned<'c, 'a> {
    call: &'c mut Call<'a>,
    table: &'c Table,
    /// Just the columns, among which names are looked up.
    schema: Table,
}

pub fn nothing_to_summarize() -> Error {
    error!("summarize needs something to work out, such as mean(x)";
        "`describe` summarises every column")
}

impl<'c, 'a> Scanned<'c, 'a> {
    pub fn new(call: &'c mut Call<'a>, table: &'c Table) -> Self {
        let schema = table.without_scan();
        Self {
            call,
            table,
            schema,
        }
    }

    /// No expressions stand for all the columns.
    pub fn describe(mut self, exprs: &[&Expr]) -> Result<Value> {
        let keys = self.by()?;
        let columns = match exprs {
            [] => self.columns_of(&self.schema),
            _ => self.columns(exprs, &keys)?,
        };
        self.call.require_all_read()?;
        let noted = scanned::describe(self.table, &keys, &columns, &self.call.context())?;
        Ok(self.told(noted))
    }

    pub fn count(mut self) -> Result<Value> {
        let keys = self.keys(&self.call.many())?;
        self.call.require_all_read()?;
        let context = self.call.context();
        if keys.is_empty() {
            let count = Rows::all(self.table).count(&context)?;
            return Ok(Table::new([("n", Vector::counts([count]))])?.into());
        }
        let noted = scanned::count(self.table, &keys, &context)?;
        Ok(self.told(noted))
    }

    pub fn summarize(mut self, definitions: &[(String, &Expr)]) -> Result<Value> {
        let keys = self.by()?;
        if definitions.is_empty() && keys.is_empty() {
            return Err(nothing_to_summarize());
        }
        let mut summaries = Vec::new();
        for (name, expr) in definitions {
            let node = self.bound(expr, &keys, |binder, expr| binder.summary(expr))?;
            summaries.push((name.clone(), node));
        }
        self.call.require_all_read()?;
        let noted = scanned::summarize(self.table, &keys, &summaries, &self.call.context())?;
        Ok(self.told(noted))
    }

    /// No expressions stand for all the numeric columns.
    pub fn associate(mut self, exprs: &[&Expr], is_correlation: bool) -> Result<Value> {
        let columns = match exprs {
            [] => {
                let (table, exprs) = (self.schema.clone(), Vec::new());
                let numeric = ColumnsAsked { table, exprs }.into_numeric_table(self.call, 1)?;
                self.columns_of(&numeric)
            }
            _ => self.columns(exprs, &[])?,
        };
        self.call.require_all_read()?;
        let context = self.call.context();
        let noted = scanned::associate(self.table, &columns, is_correlation, &context)?;
        Ok(self.told(noted))
    }

    /// A result that is used, and not shown, must still say that it is approximate.
    fn told(&self, noted: Noted) -> Value {
        if !self.call.is_statement {
            self.call.session.receipt(&noted.notes);
        }
        noted.into_value()
    }

    fn by(&mut self) -> Result<Vec<Labelled>> {
        self.keys(self.call.given("by").as_slice())
    }

    /// As [`Call::keys_from`].
    fn keys(&mut self, exprs: &[&Expr]) -> Result<Vec<Labelled>> {
        let mut keys = Vec::new();
        for expr in self.call.flattened(exprs) {
            if !self.call.is_selection(expr) && !matches!(expr.kind, ExprKind::Text(_)) {
                let variable = self.call.variable_from(expr, self.table)?;
                if !holds_names(expr, variable.node()) {
                    keys.push((variable.label.clone(), variable.node().clone()));
                    continue;
                }
            }
            let named = self.call.keys_from(&[expr], &self.schema)?;
            keys.extend(named.into_iter().map(|(name, _)| column(name, expr)));
        }
        Ok(keys)
    }

    /// As [`Call::selected_columns_from`].
    fn columns(&mut self, exprs: &[&Expr], keys: &[Labelled]) -> Result<Vec<Labelled>> {
        let mut chosen = Chosen::default();
        let mut columns = Vec::new();
        for &expr in exprs {
            if self.call.is_selection(expr) {
                let names = chosen.add_selected(self.call.names_from(&[expr], &self.schema)?);
                columns.extend(names.into_iter().map(|name| column(name, expr)));
                continue;
            }
            let labelled = self.column(expr, keys)?;
            if chosen.add_named(&labelled.0) {
                columns.push(labelled);
            }
        }
        Ok(columns)
    }

    /// As [`Call::column_from`].
    fn column(&mut self, expr: &Expr, keys: &[Labelled]) -> Result<Labelled> {
        if let ExprKind::Text(_) = expr.kind {
            return Ok(column(self.call.column_from(expr, &self.schema)?.0, expr));
        }
        let node = self.bound(expr, keys, |binder, expr| binder.rows(expr))?;
        let label = match node.column_name() {
            Some(name) => name.to_owned(),
            None => self
                .call
                .session
                .binder_for(expr, Some(self.table))?
                .label(expr),
        };
        Ok((label, node))
    }

    fn columns_of(&self, table: &Table) -> Vec<Labelled> {
        let column = |name: &str| (name.to_owned(), Node::column(name, self.call.span));
        table.names().map(column).collect()
    }

    /// With keys, it refuses what would need each group's own table, as a command does.
    fn bound(&mut self, expr: &Expr, keys: &[Labelled], bind: Bind) -> Result<Node> {
        self.call.mark_read(expr);
        let table = Some(self.table);
        let mut binder = self.call.session.binder_for(expr, table)?;
        if keys.is_empty() {
            return bind(&mut binder, expr);
        }
        let mut probe = Probe::new(self.call.session, &[]);
        let scope = &mut probe;
        let outcome = bind(&mut Binder { scope, table }, expr);
        if probe.needs_each_table {
            let what = format!("{expr} within groups");
            return Err(self.table.not_in_memory(&what).at(&expr.span));
        }
        outcome
    }
}

fn column(name: String, typed: &Expr) -> Labelled {
    let node = Node::column(&name, &typed.span);
    (name, node)
}

/// Whether it is a variable that holds text, which can only be meant as columns' names.
fn holds_names(expr: &Expr, node: &Node) -> bool {
    let is_text = matches!(&node.kind, NodeKind::Constant(held) if held.is_text());
    is_text && matches!(expr.kind, ExprKind::Name(_))
}
