//! The verbs: each gives a changed table, and says what it did.

use super::combining::{join, stack};
use super::convert::count_from;
use super::declare::{command, verb};
use super::params::{DATA, OWN_SEED, with_random};
use super::receipts::{dimensions, done};
use crate::context::require_length;
use crate::error::Result;
use crate::expr::is_undefined;
use crate::expr::signature::{Takes, choice, many, named, optional, pairs, required};
use crate::model::Value;
use crate::numeric::random::Random;
use crate::session::{Call, Command};
use crate::syntax::{ExprKind, UnaryOp, name_as_typed};
use crate::table::{Kind, Rows, Table, Vector, verbs};
use crate::words::{counted, grouped, listed};

pub const COMMANDS: &[Command] = &[
    verb(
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
            DATA,
        ],
        filter,
    ),
    verb(
        "derive",
        "Adds or replaces columns. A later one may use an earlier one.",
        "load credit\nderive used = Balance / Limit, heavy = used > 0.15",
        &[
            pairs("name", Takes::Rows, "a column and its value in each row"),
            DATA,
        ],
        derive,
    ),
    verb(
        "keep",
        "Keeps these columns, in this order.",
        "load credit\nkeep Balance, Income, Student",
        &[many("column", Takes::Column, "a column"), DATA],
        keep,
    ),
    verb(
        "drop",
        "Drops these columns.",
        "load credit\ndrop Limit",
        &[many("column", Takes::Column, "a column"), DATA],
        drop_columns,
    ),
    verb(
        "rename",
        "Renames columns.",
        "load auto\nrename hp = horsepower",
        &[
            pairs("new", Takes::Column, "the new name and the old"),
            DATA,
        ],
        rename,
    ),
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
    verb(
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
    ),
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
    verb(
        "sample",
        "Draws rows at random.",
        "load credit\nsample 100",
        &[
            optional(
                "n",
                Takes::Value,
                "how many; by default as many as there are",
            ),
            named(
                "replace",
                Takes::Value,
                "whether a row can be drawn twice, as in a bootstrap",
            )
            .or("false"),
            OWN_SEED,
            DATA,
        ],
        sample,
    ),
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
                &["left", "inner"],
                "inner drops the rows without a match",
            ),
            DATA,
        ],
        join,
    ),
    verb(
        "use",
        "Makes a table the current one.",
        "use table(x=[1, 2, 3], y=[2, 4, 7])",
        &[required("table", Takes::Table, "a table")],
        use_table,
    ),
    command(
        "undo",
        "Steps back to the previous current table, up to 50 times.",
        "load credit\nfilter Age > 80\nundo",
        &[],
        undo,
    ),
];

fn kept_rows(kept: &Table, before: &Table) -> String {
    let all = counted(before.height(), "row");
    format!("kept {} of {all}", grouped(kept.height()))
}

fn require_a_column(call: &Call) -> Result<()> {
    if call.many().is_empty() && call.pairs().is_empty() {
        refuse!("this needs at least one column";
            "for example: {}", call.signature().example_line());
    }
    Ok(())
}

/// The columns given by position, or else all of the table's.
fn columns_or_all(call: &mut Call, table: &Table) -> Result<Vec<Vector>> {
    let given = call.many();
    if given.is_empty() {
        return Ok(table.columns().map(|(_, column)| column).collect());
    }
    let columns = call.columns_from(&given, table)?;
    Ok(columns.into_iter().map(|(_, column)| column).collect())
}

fn filter(call: &mut Call) -> Result<Value> {
    let table = call.table()?;
    // 1, 0 or missing, as in a true/false column.
    let mut verdicts = vec![1.0; table.height()];
    for expr in [vec![call.required("condition")], call.many()].concat() {
        let (_, condition) = call.column_from(expr, &table)?;
        if condition.kind != Kind::Bool && !condition.is_all_missing() {
            let error = error!("filter needs true or false, but got {}", condition.kind.name();
                "write a comparison, such as x > 0");
            return Err(error.at(&expr.span));
        }
        for (verdict, &holds) in verdicts.iter_mut().zip(condition.values()) {
            *verdict = both(*verdict, holds);
        }
    }
    let kept = verbs::filter(&table, |row| verdicts[row] == 1.0)?;
    let mut cautions = Vec::new();
    let undecided = verdicts.iter().filter(|verdict| verdict.is_nan()).count();
    if undecided > 0 {
        let rows = counted(undecided, "row");
        cautions.push(format!("dropped {rows} where the condition is missing"));
    }
    if kept.height() == 0 && call.is_statement {
        cautions.push("text must match in letter case too; `undo` steps back".into());
    }
    let headline = kept_rows(&kept, &table);
    done(call, kept, headline, cautions)
}

/// A false side settles it, even if the other is missing.
fn both(a: f64, b: f64) -> f64 {
    if a == 0.0 || b == 0.0 { 0.0 } else { a * b }
}

fn derive(call: &mut Call) -> Result<Value> {
    require_a_column(call)?;
    let mut table = call.table()?;
    let mut cautions = Vec::new();
    let definitions = call.pairs();
    for &(name, expr) in &definitions {
        let variable = call.variable_from(expr, &table)?;
        let mut column = variable.node().per_row(&Rows::all(&table))?;
        if let Some(caution) = undefined_caution(name, &column) {
            cautions.push(caution);
            column = undefined_as_missing(&column);
        }
        table = table.with_column(name, column)?;
    }
    let names = listed(definitions.iter().map(|(name, _)| name_as_typed(name)));
    done(call, table, format!("derived {names}"), cautions)
}

fn undefined_caution(name: &str, column: &Vector) -> Option<String> {
    let values = column.values();
    let first = values.iter().position(|&value| is_undefined(value))?;
    let count = values.iter().filter(|&&value| is_undefined(value)).count();
    Some(format!(
        "{} has no finite value in {}, first in row {}",
        name_as_typed(name),
        counted(count, "row"),
        first + 1
    ))
}

/// An undefined result is a NaN of its own kind; in a table it is plainly missing.
fn undefined_as_missing(column: &Vector) -> Vector {
    let plain = |&value: &f64| if value.is_nan() { f64::NAN } else { value };
    column.with_values(column.values().iter().map(plain).collect())
}

fn keep(call: &mut Call) -> Result<Value> {
    require_a_column(call)?;
    let table = call.table()?;
    let names = call.names_from(&call.many(), &table)?;
    let columns = names
        .iter()
        .filter_map(|name| Some((name, table.column(name)?)));
    let kept = table.with_columns(columns)?;
    let headline = format!("kept {} of {} columns", kept.width(), table.width());
    done(call, kept, headline, Vec::new())
}

fn drop_columns(call: &mut Call) -> Result<Value> {
    require_a_column(call)?;
    let table = call.table()?;
    let names = call.names_from(&call.many(), &table)?;
    let columns = table
        .columns()
        .filter(|(name, _)| !names.iter().any(|dropped| dropped == name));
    let kept = table.with_columns(columns)?;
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
    let columns = table.columns().map(|(name, column)| {
        let change = changes.iter().find(|(old, _)| old == name);
        (change.map_or(name, |(_, new)| new), column)
    });
    let renamed = table.with_columns(columns)?;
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
        let (_, column) = call.column_from(key, &table)?;
        keys.push((column, is_descending));
    }
    let sorted = verbs::sort(&table, &keys)?;
    let rows = counted(table.height(), "row");
    let headline = format!("sorted {rows} by {}", listed(exprs));
    done(call, sorted, headline, Vec::new())
}

fn dropna(call: &mut Call) -> Result<Value> {
    let table = call.table()?;
    let columns = columns_or_all(call, &table)?;
    let is_complete = |row: usize| columns.iter().all(|column| !column.values()[row].is_nan());
    let kept = verbs::filter(&table, is_complete)?;
    let headline = kept_rows(&kept, &table);
    done(call, kept, headline, Vec::new())
}

fn distinct(call: &mut Call) -> Result<Value> {
    let table = call.table()?;
    let columns = columns_or_all(call, &table)?;
    let kept = verbs::distinct(&table, &columns)?;
    let headline = kept_rows(&kept, &table);
    done(call, kept, headline, Vec::new())
}

fn sample(call: &mut Call) -> Result<Value> {
    let table = call.table()?;
    let replace = call.flag("replace")?;
    let height = table.height();
    let count = call.optional("n", count_from(0))?.unwrap_or(height);
    require_length(count as f64, table.width(), "this sample")?;
    if count > height && (!replace || height == 0) {
        refuse!("cannot draw {} from {}", counted(count, "row"), grouped(height);
            "draw fewer, or add replace=true");
    }
    let rows = with_random(call, |random| draw_rows(random, count, height, replace))?;
    let headline = format!("drew {} of {}", grouped(count), counted(height, "row"));
    done(call, table.take(rows)?, headline, Vec::new())
}

fn draw_rows(random: &mut Random, count: usize, height: usize, replace: bool) -> Vec<u32> {
    if replace {
        (0..count).map(|_| random.below(height) as u32).collect()
    } else {
        random.permutation(height)[..count].to_vec()
    }
}

fn use_table(call: &mut Call) -> Result<Value> {
    let table = call.table_from(call.required("table"))?;
    let headline = format!("using {}: {}", table.name, dimensions(&table));
    done(call, table, headline, Vec::new())
}

fn undo(call: &mut Call) -> Result<Value> {
    let Some(earlier) = call.session.state.earlier_tables.pop() else {
        refuse!("there is nothing to undo"; "undo steps back from load, use and the table verbs");
    };
    let headline = match &earlier {
        Some(table) => format!("back to {}: {}", table.name, dimensions(table)),
        None => "back to no table".into(),
    };
    call.session.state.table = earlier;
    call.session.receipt(&[headline]);
    Ok(Value::Nothing)
}
