//! The verbs that take a second table.

use super::receipts::{dimensions, done};
use crate::error::{Located, Result};
use crate::model::Value;
use crate::session::Call;
use crate::table::{Table, Vector, verbs};
use crate::words::{counted, listed};

pub fn stack(call: &mut Call) -> Result<Value> {
    let mut tables = vec![call.table()?];
    tables.push(call.table_from(call.required("other"))?);
    for expr in call.many() {
        tables.push(call.table_from(expr)?);
    }
    let stacked = verbs::stack(&tables)?;
    let partial: Vec<&str> = stacked
        .names()
        .filter(|name| tables.iter().any(|table| table.resolve(name).is_none()))
        .collect();
    let mut cautions = Vec::new();
    if !partial.is_empty() {
        let names = listed(partial);
        cautions.push(format!("not in every table, so partly missing: {names}"));
    }
    let headline = format!("stacked to {}", dimensions(&stacked));
    done(call, stacked, headline, cautions)
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum JoinKind {
    Left,
    Inner,
}

pub fn join(call: &mut Call) -> Result<Value> {
    let table = call.table()?;
    let other = call.table_from(call.required("other"))?;
    let on = key_names(call, &table, &other)?;
    let meanings = [("left", JoinKind::Left), ("inner", JoinKind::Inner)];
    let kind = call.choose("kind", &meanings)?;
    let joined = verbs::join(&table, &other, &on, kind == JoinKind::Left).at(call.span)?;
    let keys = on
        .iter()
        .map(|name| table.require(name))
        .collect::<Result<Vec<_>>>()?;
    let mut cautions = Vec::new();
    if !joined.unmatched.is_empty() {
        let fate = match kind {
            JoinKind::Left => "found no match",
            JoinKind::Inner => "dropped for want of a match",
        };
        cautions.push(caution(&joined.unmatched, fate, &keys));
    }
    if !joined.repeated.is_empty() {
        let fate = "repeated for several matches";
        cautions.push(caution(&joined.repeated, fate, &keys));
    }
    let headline = format!("joined on {}: {}", listed(&on), dimensions(&joined.table));
    done(call, joined.table, headline, cautions)
}

fn key_names(call: &mut Call, table: &Table, other: &Table) -> Result<Vec<String>> {
    let names = match call.given("on") {
        Some(keys) => call.names_from(&[keys], table)?,
        None => {
            let shared = table.names().filter(|name| other.has(name));
            shared.map(str::to_owned).collect()
        }
    };
    if names.is_empty() {
        refuse!("the tables have no column in common to join on"; "rename the key in one of them");
    }
    Ok(names)
}

/// What became of some rows, and their distinct keys.
fn caution(rows: &[usize], fate: &str, keys: &[Vector]) -> String {
    let mut seen = foldhash::HashSet::default();
    let mut labels = Vec::new();
    for &row in rows {
        let parts = keys.iter().map(|key| key.label(row).unwrap_or("NA".into()));
        let label = parts.collect::<Vec<_>>().join("/");
        if seen.insert(label.clone()) {
            labels.push(label);
        }
    }
    format!("{} {fate}: {}", counted(rows.len(), "row"), listed(labels))
}
