//! The verbs: each gives a changed table, and says what it did.

use super::combining::{join, stack};
use super::declare::{scanning, verb};
use super::grouped_verbs::{DERIVE, FILTER};
use super::params::DATA;
use super::receipts::{dimensions, done, done_keeping, kept_rows, require_a_column};
use super::reshaping::COLUMNS;
use super::sample::SAMPLE;
use super::scanned_verbs;
use super::undo::UNDO;
use crate::error::Result;
use crate::expr::signature::{Takes, choice, many, named, pairs, required};
use crate::model::Value;
use crate::session::{Call, Command};
use crate::syntax::{ExprKind, UnaryOp};
use crate::table::{Table, Vector, verbs};
use crate::words::{counted, listed};
use foldhash::{HashMap, HashSet};

pub const COMMANDS: &[Command] = &[
    FILTER,
    DERIVE,
    scanning(verb(
        "keep",
        "Keeps these columns, in this order.",
        "load credit\nkeep Balance, Income:Rating, starts(\"S\")",
        &[COLUMNS, DATA],
        keep,
    )),
    scanning(verb(
        "drop",
        "Drops these columns.",
        "load credit\ndrop Limit",
        &[COLUMNS, DATA],
        drop_columns,
    )),
    scanning(verb(
        "rename",
        "Renames columns.",
        "load auto\nrename hp = horsepower",
        &[
            pairs("new", Takes::Column, "the new name and the old"),
            DATA,
        ],
        rename,
    )),
    verb(
        "sort",
        "Sorts the rows. Ties keep their order, and missing values go last.",
        "load credit\nsort Student, -Balance",
        &[
            many(
                "key",
                Takes::Rows,
                "a column; a minus in front sorts from high to low",
            ),
            DATA,
        ],
        sort,
    ),
    scanning(verb(
        "dropna",
        "Drops the rows with a missing value.",
        "load hitters\ndropna",
        &[
            many(
                "column",
                Takes::Column,
                "the columns to look at; by default all",
            ),
            DATA,
        ],
        dropna,
    )),
    verb(
        "distinct",
        "Keeps the first row of each combination of values.",
        "load credit\ndistinct Student, Married",
        &[
            many(
                "column",
                Takes::Column,
                "the columns to compare; by default all",
            ),
            DATA,
        ],
        distinct,
    ),
    SAMPLE,
    verb(
        "stack",
        "Adds other tables' rows below, matching columns by name.",
        "use table(x=[1, 2])\nstack table(x=3)",
        &[
            required("other", Takes::Table, "the table to add"),
            many("more", Takes::Table, "further tables"),
            DATA,
        ],
        stack,
    ),
    verb(
        "join",
        "Adds another table's columns where keys match. It keeps the order, and reports unmatched \
         and repeated keys.",
        "load auto\njoin table(origin=[1, 2, 3], region=[\"US\", \"Europe\", \"Japan\"]), \
         on=origin",
        &[
            required("other", Takes::Table, "the table to look up"),
            named(
                "on",
                Takes::Column,
                "the key, or a list of keys; by default the columns in common",
            ),
            choice(
                "kind",
                &["left", "inner", "full", "anti"],
                "inner drops the rows without a match, full adds the other table's too, and anti \
                 keeps nothing but this table's",
            ),
            DATA,
        ],
        join,
    ),
    scanning(verb(
        "use",
        "Makes a table the current one.",
        "use table(x=[1, 2, 3], y=[2, 4, 7])",
        &[required("table", Takes::Table, "a table")],
        use_table,
    )),
    UNDO,
];

/// The columns given by position, or else all of the table's.
fn columns_or_all(call: &mut Call, table: &Table) -> Result<Vec<Vector>> {
    let given = call.many();
    if given.is_empty() {
        return Ok(table.columns().map(|(_, column)| column).collect());
    }
    let columns = call.selected_columns_from(&given, table)?;
    Ok(columns.into_iter().map(|(_, column)| column).collect())
}

fn keep(call: &mut Call) -> Result<Value> {
    require_a_column(call)?;
    let table = call.table()?;
    let names = call.names_from(&call.many(), &table)?;
    let positions: HashMap<&str, usize> = table.names().zip(0..).collect();
    let kept = table.selected(names.iter().map(|name| (name, positions[name.as_str()])))?;
    let headline = format!("kept {} of {} columns", kept.width(), table.width());
    done(call, kept, headline, Vec::new())
}

fn drop_columns(call: &mut Call) -> Result<Value> {
    require_a_column(call)?;
    let table = call.table()?;
    let names = call.names_from(&call.many(), &table)?;
    let dropped: HashSet<&str> = names.iter().map(String::as_str).collect();
    let columns = table.names().zip(0..);
    let kept = table.selected(columns.filter(|(name, _)| !dropped.contains(name)))?;
    let left = counted(kept.width(), "column");
    let headline = format!("dropped {}, leaving {left}", listed(&names));
    done(call, kept, headline, Vec::new())
}

fn rename(call: &mut Call) -> Result<Value> {
    require_a_column(call)?;
    let table = call.table()?;
    let mut changes: Vec<(String, &str)> = Vec::new();
    for (new, expr) in call.pairs() {
        let olds = match call.names_from(&[expr], &table) {
            Err(error) if table.has(new) => {
                return Err(error.hint("the new name comes first: rename new = old"));
            }
            outcome => outcome?,
        };
        let Ok([old]) = <[String; 1]>::try_from(olds) else {
            let error = error!("{new} can be the name of just one column"; "write {new} = old");
            return Err(error.at(&expr.span));
        };
        if changes.iter().any(|(earlier, _)| *earlier == old) {
            let error = error!("{old} is renamed twice"; "for a copy, use derive");
            return Err(error.at(&expr.span));
        }
        changes.push((old, new));
    }
    let columns = table.names().enumerate().map(|(position, name)| {
        let change = changes.iter().find(|(old, _)| old == name);
        (change.map_or(name, |(_, new)| new), position)
    });
    let renamed = table.selected(columns)?;
    let told = listed(changes.iter().map(|(old, new)| format!("{old} to {new}")));
    done(call, renamed, format!("renamed {told}"), Vec::new())
}

fn sort(call: &mut Call) -> Result<Value> {
    require_a_column(call)?;
    let table = call.table()?;
    let exprs = call.many();
    let mut keys = Vec::new();
    for &expr in &exprs {
        let (key, is_descending) = match &expr.kind {
            ExprKind::Unary(UnaryOp::Negate, key) => (&**key, true),
            _ => (expr, false),
        };
        call.mark_read(expr);
        for (_, column) in call.keys_from(&[key], &table)? {
            keys.push((column, is_descending));
        }
    }
    let sorted = verbs::sort(&table, &keys)?;
    let rows = counted(table.height(), "row");
    let headline = format!("sorted {rows} by {}", listed(exprs));
    done(call, sorted, headline, Vec::new())
}

fn dropna(call: &mut Call) -> Result<Value> {
    let table = call.table()?;
    if table.is_scanned() {
        return scanned_verbs::dropna(call, &table);
    }
    let columns = columns_or_all(call, &table)?;
    let is_complete = |row: usize| columns.iter().all(|column| !column.values()[row].is_nan());
    let kept = verbs::filter(&table, is_complete)?;
    let headline = kept_rows(&kept, &table);
    done_keeping(call, kept, &table, headline, Vec::new())
}

fn distinct(call: &mut Call) -> Result<Value> {
    let table = call.table()?;
    let columns = columns_or_all(call, &table)?;
    let kept = verbs::distinct(&table, &columns)?;
    let headline = kept_rows(&kept, &table);
    done_keeping(call, kept, &table, headline, Vec::new())
}

fn use_table(call: &mut Call) -> Result<Value> {
    let table = call.table_from(call.required("table"))?;
    let headline = format!("using {}: {}", table.name, dimensions(&table));
    done(call, table, headline, Vec::new())
}
