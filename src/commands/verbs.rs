//! The verbs: each gives a changed table, and says what it did.

use super::files::size_of;
use super::{DATA, command, count_from, verb};
use crate::error::{Located, Result};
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
        "Keeps the rows where a condition is true. Rows where it is missing are dropped, and counted.",
        "load credit\nfilter Balance > 0 and Student == \"No\"",
        &[
            required("condition", Takes::Rows, "such as Age < 50"),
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
        |call| {
            let (table, names) = named_columns(call)?;
            let kept = table.with_columns(
                names
                    .iter()
                    .filter_map(|name| Some((name, table.column(name)?))),
            )?;
            done(
                call,
                format!("kept {} of {} columns", kept.width(), table.width()),
                kept,
                None,
            )
        },
    ),
    verb(
        "drop",
        "Drops these columns.",
        "load credit\ndrop Limit",
        &[many("column", Takes::Column, "a column"), DATA],
        |call| {
            let (table, names) = named_columns(call)?;
            let kept = table.with_columns(
                table
                    .columns()
                    .filter(|(name, _)| !names.iter().any(|dropped| dropped == name)),
            )?;
            done(
                call,
                format!(
                    "dropped {}, leaving {}",
                    listed(&names),
                    counted(kept.width(), "column")
                ),
                kept,
                None,
            )
        },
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
        |call| {
            let (table, columns) = some_or_all_columns(call)?;
            let kept = verbs::filter(&table, |row| {
                columns.iter().all(|column| !column.values()[row].is_nan())
            })?;
            done(call, kept_rows(&kept, &table), kept, None)
        },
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
        |call| {
            let (table, columns) = some_or_all_columns(call)?;
            let kept = verbs::distinct(&table, &columns)?;
            done(call, kept_rows(&kept, &table), kept, None)
        },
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
            named(
                "seed",
                Takes::Value,
                "a seed of its own, in place of the session's stream",
            ),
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
        "Adds another table's columns where keys match. It keeps the order, and reports unmatched and repeated keys.",
        "load auto\njoin table(origin=[1, 2, 3], region=[\"US\", \"Europe\", \"Japan\"]), on=origin",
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
        |call| {
            let table = call.table_from(call.required("table"))?;
            done(
                call,
                format!("using {}: {}", table.name, size_of(&table)),
                table,
                None,
            )
        },
    ),
    command(
        "undo",
        "Steps back to the previous current table, up to 50 times.",
        "load credit\nfilter Age > 80\nundo",
        &[],
        |call| {
            let state = &mut call.session.state;
            state.table = state.earlier_tables.pop().ok_or_else(
                || error!("there is nothing to undo"; "undo steps back from load, use and the table verbs"),
            )?;
            let now = state.table.as_ref().map_or("no table".into(), |table| {
                format!("{}: {}", table.name, size_of(table))
            });
            call.session.receipt(&[format!("back to {now}")]);
            Ok(Value::Nothing)
        },
    ),
];

/// The headline is given for a statement of its own; cautions are given anywhere.
fn done(
    call: &Call,
    headline: String,
    table: Table,
    cautions: impl IntoIterator<Item = String>,
) -> Result<Value> {
    let cautions: Vec<String> = cautions.into_iter().collect();
    if call.is_statement || !cautions.is_empty() {
        call.session.receipt(&[vec![headline], cautions].concat());
    }
    Ok(table.into())
}

fn kept_rows(kept: &Table, before: &Table) -> String {
    format!(
        "kept {} of {}",
        grouped(kept.height()),
        counted(before.height(), "row")
    )
}

fn require_arguments(call: &Call) -> Result<()> {
    if call.arguments.many.is_empty() && call.arguments.pairs.is_empty() {
        refuse!("this needs at least one column"; "for example: {}", call.arguments.signature().example_line());
    }
    Ok(())
}

fn named_columns(call: &mut Call) -> Result<(Table, Vec<String>)> {
    require_arguments(call)?;
    let table = call.table()?;
    let names = call.names_from(&call.arguments.many.clone(), &table)?;
    Ok((table, names))
}

fn some_or_all_columns(call: &mut Call) -> Result<(Table, Vec<Vector>)> {
    let table = call.table()?;
    let columns = call
        .columns_or_all(&table)?
        .into_iter()
        .map(|(_, column)| column)
        .collect();
    Ok((table, columns))
}

fn filter(call: &mut Call) -> Result<Value> {
    let table = call.table()?;
    let mut verdicts = vec![1.0; table.height()];
    for expr in [call.required("condition")]
        .into_iter()
        .chain(call.arguments.many.clone())
    {
        let (_, condition) = call.column_from(expr, &table)?;
        if condition.kind != Kind::Bool && !condition.is_all_missing() {
            return Err(
                error!("filter needs true or false, but got {}", condition.kind.name();
                "write a comparison, such as x > 0")
                .at(&expr.span),
            );
        }
        verdicts
            .iter_mut()
            .zip(condition.values())
            .for_each(|(verdict, &own)| {
                *verdict = if own == 0.0 || *verdict == 0.0 {
                    0.0
                } else {
                    *verdict * own
                }
            });
    }
    let kept = verbs::filter(&table, |row| verdicts[row] == 1.0)?;
    let undecided = verdicts.iter().filter(|verdict| verdict.is_nan()).count();
    let missing = (undecided > 0).then(|| {
        format!(
            "dropped {} where the condition is missing",
            counted(undecided, "row")
        )
    });
    let none = (kept.height() == 0 && call.is_statement)
        .then(|| "text must match in letter case too; `undo` steps back".to_owned());
    done(
        call,
        kept_rows(&kept, &table),
        kept,
        missing.into_iter().chain(none),
    )
}

fn derive(call: &mut Call) -> Result<Value> {
    require_arguments(call)?;
    let (mut table, mut cautions) = (call.table()?, Vec::new());
    for (name, expr) in call.arguments.pairs.clone() {
        let mut column = call
            .variable_from(expr, &table)?
            .node()
            .per_row(&Rows::all(&table))?;
        let undefined = || {
            column
                .values()
                .iter()
                .enumerate()
                .filter(|(_, value)| is_undefined(**value))
        };
        if let Some((first, _)) = undefined().next() {
            cautions.push(format!(
                "{} has no finite value in {}, first in row {}",
                name_as_typed(name),
                counted(undefined().count(), "row"),
                first + 1
            ));
            column = column.with_values(
                column
                    .values()
                    .iter()
                    .map(|&value| if value.is_nan() { f64::NAN } else { value })
                    .collect(),
            );
        }
        table = table.with_column(name, column)?;
    }
    done(
        call,
        format!(
            "derived {}",
            listed(
                call.arguments
                    .pairs
                    .iter()
                    .map(|(name, _)| name_as_typed(name))
            )
        ),
        table,
        cautions,
    )
}

fn rename(call: &mut Call) -> Result<Value> {
    require_arguments(call)?;
    let table = call.table()?;
    let mut changes = Vec::new();
    for (new, old) in call.arguments.pairs.clone() {
        let old = call.names_from(&[old], &table).map_err(|error| {
            if table.has(new) {
                error.hint("the new name comes first: rename new = old")
            } else {
                error
            }
        })?;
        changes.extend(old.into_iter().map(|old| (old, new)));
    }
    let renamed = table.with_columns(table.columns().map(|(name, column)| {
        (
            changes
                .iter()
                .find(|(old, _)| old == name)
                .map_or(name, |(_, new)| new),
            column,
        )
    }))?;
    done(
        call,
        format!(
            "renamed {}",
            listed(changes.iter().map(|(old, new)| format!("{old} to {new}")))
        ),
        renamed,
        None,
    )
}

fn sort(call: &mut Call) -> Result<Value> {
    require_arguments(call)?;
    let (table, exprs) = (call.table()?, call.arguments.many.clone());
    let mut keys = Vec::new();
    for expr in &exprs {
        keys.push(match &expr.kind {
            ExprKind::Unary(UnaryOp::Negate, key) => (call.column_from(key, &table)?.1, true),
            _ => (call.column_from(expr, &table)?.1, false),
        });
    }
    done(
        call,
        format!(
            "sorted {} by {}",
            counted(table.height(), "row"),
            listed(exprs)
        ),
        verbs::sort(&table, &keys)?,
        None,
    )
}

/// A command's own seed if it has one, and else the session's stream.
pub fn with_random<T>(call: &mut Call, draw: impl FnOnce(&mut Random) -> T) -> Result<T> {
    Ok(match call.optional("seed", count_from(0))? {
        Some(seed) => draw(&mut Random::new(seed as u64)),
        None => draw(&mut call.session.state.random),
    })
}

fn sample(call: &mut Call) -> Result<Value> {
    let (table, replace) = (call.table()?, call.flag("replace")?);
    let height = table.height();
    let count = crate::context::require_length(
        call.optional("n", count_from(0))?.unwrap_or(height) as f64,
        table.width(),
        "this sample",
    )?;
    if count > height && (!replace || height == 0) {
        refuse!("cannot draw {} from {}", counted(count, "row"), grouped(height); "draw fewer, or add replace=true");
    }
    let rows = with_random(call, |random| match replace {
        true => (0..count).map(|_| random.below(height) as u32).collect(),
        false => random.permutation(height)[..count].to_vec(),
    })?;
    done(
        call,
        format!("drew {} of {}", grouped(count), counted(height, "row")),
        table.take(rows)?,
        None,
    )
}

fn stack(call: &mut Call) -> Result<Value> {
    let mut tables = vec![call.table()?];
    for expr in [call.required("other")]
        .into_iter()
        .chain(call.arguments.many.clone())
    {
        tables.push(call.table_from(expr)?);
    }
    let stacked = verbs::stack(&tables)?;
    let partial: Vec<&str> = stacked
        .names()
        .filter(|name| tables.iter().any(|table| table.resolve(name).is_none()))
        .collect();
    let caution = (!partial.is_empty())
        .then(|| format!("not in every table, so partly missing: {}", listed(partial)));
    done(
        call,
        format!("stacked to {}", size_of(&stacked)),
        stacked.clone(),
        caution,
    )
}

fn join(call: &mut Call) -> Result<Value> {
    let (table, other) = (call.table()?, call.table_from(call.required("other"))?);
    let on = match call.given("on") {
        Some(keys) => call.names_from(&[keys], &table)?,
        None => table
            .names()
            .filter(|name| other.has(name))
            .map(str::to_owned)
            .collect(),
    };
    if on.is_empty() {
        refuse!("the tables have no column in common to join on"; "rename the key in one of them");
    }
    let keeps_unmatched = call.choice("kind")? == "left";
    let joined = verbs::join(&table, &other, &on, keeps_unmatched).at(call.span)?;
    let keys = on
        .iter()
        .map(|name| table.require(name))
        .collect::<Result<Vec<_>>>()?;
    let caution = |rows: &[usize], what: &str| {
        let key_of = |&row: &usize| {
            keys.iter()
                .map(|key| key.label(row).unwrap_or("NA".into()))
                .collect::<Vec<_>>()
                .join("/")
        };
        let mut seen = foldhash::HashSet::default();
        (!rows.is_empty()).then(|| {
            format!(
                "{} {what}: {}",
                counted(rows.len(), "row"),
                listed(
                    rows.iter()
                        .map(key_of)
                        .filter(|key| seen.insert(key.clone()))
                )
            )
        })
    };
    let unmatched = caution(
        &joined.unmatched,
        if keeps_unmatched {
            "found no match"
        } else {
            "dropped for want of a match"
        },
    );
    let cautions = unmatched
        .into_iter()
        .chain(caution(&joined.repeated, "repeated for several matches"));
    done(
        call,
        format!("joined on {}: {}", listed(&on), size_of(&joined.table)),
        joined.table,
        cautions,
    )
}
