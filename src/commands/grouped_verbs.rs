//! `filter` and `derive`, which can work within groups.

use super::declare::{scanning, verb};
use super::grouping::{BY, Derived, Within};
use super::params::DATA;
use super::receipts::{done, done_keeping, kept_rows, require_a_column};
use super::scanned_verbs;
use crate::error::{Located, Result};
use crate::expr::Verdicts;
use crate::expr::signature::{Takes, many, pairs, required};
use crate::model::Value;
use crate::session::{Call, Command};
use crate::syntax::{Expr, ExprKind, name_as_typed};
use crate::table::{Table, verbs};
use crate::words::{counted, listed};

pub const FILTER: Command = scanning(verb(
    "filter",
    "Keeps the rows where a condition is true. Rows where it is missing are dropped, and \
         counted.",
    "load credit\nfilter Balance > 0 and Student == \"No\"",
    &[
        required("condition", Takes::Rows, "such as Age < 50").condition(),
        many(
            "more",
            Takes::Rows,
            "further conditions, all of which must hold",
        ),
        BY,
        DATA,
    ],
    filter,
));

pub const DERIVE: Command = scanning(verb(
    "derive",
    "Adds or replaces columns. A later one may use an earlier one.",
    "load credit\nderive used = Balance / Limit, heavy = used > 0.15",
    &[
        pairs("name", Takes::Rows, "a column and its value in each row"),
        BY,
        DATA,
    ],
    derive,
));

fn filter(call: &mut Call) -> Result<Value> {
    let table = call.table()?;
    let conditions = [vec![call.required("condition")], call.many()].concat();
    if table.is_scanned() {
        return scanned_verbs::filter(call, &table, &conditions);
    }
    let within = Within::of(call, &table)?;
    let mut verdicts = Verdicts::new(table.height());
    for &expr in &conditions {
        let condition = within.column(call, expr, &table)?;
        verdicts.require(&condition).at(&expr.span)?;
    }
    let kept = verbs::filter(&table, |row| verdicts.holds_in(row))?;
    let mut cautions = Vec::new();
    let undecided = verdicts.undecided_count();
    if undecided > 0 {
        let rows = counted(undecided, "row");
        cautions.push(format!("dropped {rows} where the condition is missing"));
    }
    if kept.height() == 0 && call.is_statement {
        if conditions.iter().any(|expr| has_text(expr, &table)) {
            cautions.push("text must match in letter case too; `undo` steps back".into());
        } else {
            cautions.push("no row is left; `undo` steps back".into());
        }
    }
    let headline = kept_rows(&kept, &table);
    done_keeping(call, kept, &table, headline, cautions)
}

fn has_text(expr: &Expr, table: &Table) -> bool {
    match &expr.kind {
        ExprKind::Name(name) => table.require(name).is_ok_and(|column| column.is_text()),
        _ => expr.children().iter().any(|child| has_text(child, table)),
    }
}

fn derive(call: &mut Call) -> Result<Value> {
    let definitions = call.pairs();
    let mut table = call.table()?;
    if let Some(key) = call.given("by")
        && definitions.is_empty()
    {
        let error = error!("by= says what to group by, and there is nothing to derive";
            "add name = value; for a column called by, derive it under another name, then \
             rename it");
        return Err(error.at(&key.span));
    }
    require_a_column(call)?;
    if table.is_scanned() {
        return scanned_verbs::derive(call, &table);
    }
    let within = Within::of(call, &table)?;
    let mut cautions = Vec::new();
    for &(name, expr) in &definitions {
        let column = within.derived(call, expr, &table)?;
        if let Some(caution) = undefined_caution(name, &column) {
            cautions.push(caution);
        } else if table.height() > 0 && column.values.is_all_missing() {
            cautions.push(format!("{} is missing in every row", name_as_typed(name)));
        }
        table = table.with_column(name, column.values)?;
        call.context().checkpoint()?;
    }
    let names = listed(definitions.iter().map(|(name, _)| name_as_typed(name)));
    let headline = format!("derived {names}{}", in_groups(&within));
    done(call, table, headline, cautions)
}

/// The end of a headline.
pub fn in_groups(within: &Within) -> String {
    match &within.grouping {
        Some(grouping) => format!(", within {}", counted(grouping.groups.count(), "group")),
        None => String::new(),
    }
}

fn undefined_caution(name: &str, column: &Derived) -> Option<String> {
    let first = column.undefined_rows.first()?;
    Some(format!(
        "{} has no finite value in {}, first in row {}",
        name_as_typed(name),
        counted(column.undefined_rows.len(), "row"),
        first + 1
    ))
}
