//! The verbs that take a second table.

use super::receipts::{dimensions, done, done_keeping, kept_rows};
use crate::error::{Located, Result};
use crate::model::Value;
use crate::numeric::columns::Picks;
use crate::session::Call;
use crate::table::groups::Groups;
use crate::table::verbs::{self, JoinKind};
use crate::table::{Table, Vector};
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

const JOIN_KINDS: [(&str, JoinKind); 4] = [
    ("left", JoinKind::Left),
    ("inner", JoinKind::Inner),
    ("full", JoinKind::Full),
    ("anti", JoinKind::Anti),
];

pub fn join(call: &mut Call) -> Result<Value> {
    let table = call.table()?;
    let other = call.table_from(call.required("other"))?;
    let on = key_names(call, &table, &other)?;
    let kind = call.choose("kind", &JOIN_KINDS)?;
    let joined = verbs::join(&table, &other, &on, kind).at(call.span)?;
    let fate_of_unmatched = match kind {
        JoinKind::Left | JoinKind::Full => "found no match",
        JoinKind::Inner => "dropped for want of a match",
        JoinKind::Anti => {
            let kept = kept_rows(&joined.table, &table);
            let headline = format!("{kept}, those without a match on {}", listed(&on));
            return done_keeping(call, joined.table, &table, headline, Vec::new());
        }
    };
    let mut cautions = Vec::new();
    for (side, rows, fate) in [
        (&table, &joined.unmatched, fate_of_unmatched),
        (&other, &joined.added, "of the other table found no match"),
        (&table, &joined.repeated, "repeated for several matches"),
    ] {
        if !rows.is_empty() {
            let keys = listed_keys(side, &on, rows)?;
            cautions.push(format!("{} {fate}: {keys}", counted(rows.len(), "row")));
        }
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

/// The distinct keys of some rows.
fn listed_keys(table: &Table, on: &[String], rows: &[u32]) -> Result<String> {
    let mut keys = Vec::new();
    for name in on {
        keys.push(table.require(name)?.pick(&Picks::List(rows)));
    }
    let groups = Groups::by_appearance(&keys, rows.len())?;
    Ok(listed(groups.first_rows.iter().map(|&row| {
        let label = |key: &Vector| key.label(row as usize).unwrap_or("NA".into());
        keys.iter().map(label).collect::<Vec<_>>().join("/")
    })))
}
