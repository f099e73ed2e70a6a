//! The verbs that work out expressions, on a scanned table. Each adds a step to later passes.

use super::receipts::done;
use crate::analysis::scanned::{self, Demand};
use crate::error::Result;
use crate::expr::scanned::Learnt;
use crate::expr::{Node, functions};
use crate::model::Value;
use crate::session::Call;
use crate::syntax::{Expr, ExprKind, name_as_typed};
use crate::table::Table;
use crate::words::listed;

pub fn forbid_groups(call: &Call, table: &Table) -> Result<()> {
    let Some(key) = call.given("by") else {
        return Ok(());
    };
    let what = format!("{} with by=", call.signature().name);
    Err(table.not_in_memory(&what).at(&key.span))
}

pub fn filter(call: &mut Call, table: &Table, conditions: &[&Expr]) -> Result<Value> {
    forbid_groups(call, table)?;
    let mut nodes = Vec::new();
    for expr in conditions {
        nodes.push(column_node(call, expr, table)?);
    }
    let kept = scanned::filter(table, &nodes, Demand::AllTrue, &call.context())?;
    let headline = format!("keeping the rows where {}", listed(conditions));
    done_learning(call, kept, headline)
}

pub fn dropna(call: &mut Call, table: &Table) -> Result<Value> {
    let given = call.many();
    let column = |name: &str| Node::column(name, call.span);
    let (mut nodes, what): (Vec<Node>, String) = match given[..] {
        [] => (
            table.names().map(column).collect(),
            "no missing value".into(),
        ),
        _ => (Vec::new(), format!("values in {}", listed(&given))),
    };
    for expr in call.flattened(&given) {
        if call.is_selection(expr) {
            let names = call.names_from(&[expr], table)?;
            nodes.extend(names.iter().map(|name| Node::column(name, &expr.span)));
        } else {
            nodes.push(column_node(call, expr, table)?);
        }
    }
    let kept = scanned::filter(table, &nodes, Demand::NoneMissing, &call.context())?;
    done_learning(call, kept, format!("keeping the rows with {what}"))
}

pub fn derive(call: &mut Call, table: &Table) -> Result<Value> {
    forbid_groups(call, table)?;
    let definitions = call.pairs();
    let mut table = table.clone();
    let mut notes = Vec::new();
    let mut rest = &definitions[..];
    while !rest.is_empty() {
        let (independent, later) = rest.split_at(independent_count(call, rest));
        let mut nodes = Vec::new();
        for &(name, expr) in independent {
            nodes.push((name, node_of(call, expr, &table)?));
        }
        let derived = scanned::derive(&table, &nodes, &call.context())?;
        notes.extend(derived.note);
        (table, rest) = (derived.value, later);
    }
    let names = listed(definitions.iter().map(|(name, _)| name_as_typed(name)));
    done(call, table, format!("derived {names}"), notes)
}

/// How many of the first definitions can learn in the same passes.
fn independent_count(call: &Call, definitions: &[(&str, &Expr)]) -> usize {
    let is_dependent = |&at: &usize| may_use(call, definitions[at].1, &definitions[..at]);
    let mut later = 1..definitions.len();
    later.find(is_dependent).unwrap_or(definitions.len())
}

/// Only a built-in function is sure to use no column besides its arguments.
fn may_use(call: &Call, expr: &Expr, earlier: &[(&str, &Expr)]) -> bool {
    let may_itself = match &expr.kind {
        ExprKind::Name(name) => {
            let is_namesake = |(other, _): &(&str, _)| other.to_lowercase() == name.to_lowercase();
            earlier.iter().any(is_namesake) || call.session.command(name).is_some()
        }
        ExprKind::Call { name, .. } => functions::find(name).is_none(),
        ExprKind::Formula(..) | ExprKind::Repeat(..) => true,
        _ => false,
    };
    may_itself || expr.children().iter().any(|it| may_use(call, it, earlier))
}

fn node_of(call: &mut Call, expr: &Expr, table: &Table) -> Result<Node> {
    call.mark_read(expr);
    call.session.binder_for(expr, Some(table))?.rows(expr)
}

/// As [`node_of`], where text names a column.
fn column_node(call: &mut Call, expr: &Expr, table: &Table) -> Result<Node> {
    let ExprKind::Text(name) = &expr.kind else {
        return node_of(call, expr, table);
    };
    call.mark_read(expr);
    match table.resolve(name) {
        Some(name) => Ok(Node::column(name, &expr.span)),
        None => Err(table.no_such_column(name).at(&expr.span)),
    }
}

fn done_learning(call: &Call, table: Learnt<Table>, headline: String) -> Result<Value> {
    done(call, table.value, headline, Vec::from_iter(table.note))
}
