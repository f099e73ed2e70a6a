//! Views: tables about a table, which do not become current.

use super::{DATA, command, count_from};
use crate::analysis::overview::{self, Association};
use crate::context::checkpoint;
use crate::error::{Located, Result};
use crate::expr::signature::{Param, Takes, choice, many, named, optional, pairs};
use crate::model::Value;
use crate::numeric::columns::Picks;
use crate::report::{Block, Data, Report};
use crate::session::{Call, Command};
use crate::syntax::Expr;
use crate::table::groups::Groups;
use crate::table::{Table, Vector, verbs};

const COLUMNS: Param = many(
    "column",
    Takes::Rows,
    "columns or expressions; by default all that suit",
);
const METHOD: Param = choice(
    "method",
    &["pearson", "spearman"],
    "spearman works on ranks",
);
const TABLE: Param = optional(
    "data",
    Takes::Table,
    "the table; by default the current one",
);

pub const COMMANDS: &[Command] = &[
    command(
        "head",
        "The first rows.",
        "load credit\nhead 3",
        &[optional("n", Takes::Value, "how many").or("6"), DATA],
        head,
    ),
    command(
        "describe",
        "Each column's type, missing values and quartiles, with a small histogram or its levels.",
        "load credit\ndescribe",
        &[COLUMNS, DATA],
        |call| overview::describe(&subject(call)?.1),
    ),
    command(
        "count",
        "The number of rows in each group.",
        "load credit\ncount Student, Married",
        &[many("group", Takes::Rows, "what to group by"), DATA],
        |call| {
            let table = call.table()?;
            let keys = call.columns_from(&call.arguments.many.clone(), &table)?;
            by_group(&table, keys, |members| {
                Ok(vec![(
                    "n".into(),
                    Vector::counts(members.iter().map(Vec::len)),
                )])
            })
        },
    ),
    command(
        "summarize",
        "One value for the table, or for each group.",
        "load credit\nsummarize typical = median(Balance), spread = sd(Balance), by=Student",
        &[
            pairs("name", Takes::Rows, "a result, such as mean(x)"),
            many("value", Takes::Rows, "a result, named as typed"),
            named("by", Takes::Rows, "what to group by: one, or a list"),
            DATA,
        ],
        summarize,
    ),
    command(
        "corr",
        "Correlations, each on the rows that have both values. Strong ones are marked.",
        "load credit\ncorr",
        &[COLUMNS, METHOD, DATA],
        |call| association(call, true),
    ),
    command(
        "cov",
        "Covariances, each on the rows that have both values.",
        "load credit\ncov Income, Age",
        &[COLUMNS, METHOD, DATA],
        |call| association(call, false),
    ),
    command(
        "table",
        "A table of these columns. A single value is repeated, and a later column may use an earlier one.",
        "table(x=[1, 2, 3], y=2 * x, unit=\"m\")",
        &[
            pairs("name", Takes::Value, "a column"),
            many("column", Takes::Value, "a column, named as typed"),
        ],
        |call| Ok(Table::new(typed_columns(call)?)?.into()),
    ),
    command(
        "grid",
        "A table of all combinations.",
        "grid(TV=[0, 100, 200], Radio=[0, 40])",
        &[pairs("name", Takes::Value, "a column's values")],
        |call| Ok(verbs::grid(&typed_columns(call)?)?.named("grid").into()),
    ),
    command(
        "nrow",
        "The number of rows.",
        "load credit\nnrow()",
        &[TABLE],
        |call| Ok((call.table()?.height() as f64).into()),
    ),
    command(
        "ncol",
        "The number of columns.",
        "load credit\nncol()",
        &[TABLE],
        |call| Ok((call.table()?.width() as f64).into()),
    ),
    command(
        "names",
        "A table's columns, or a model's fields.",
        "load credit\nnames(ols(Balance ~ Age))",
        &[optional(
            "data",
            Takes::Value,
            "by default the current table",
        )],
        |call| {
            let value = match call.given("data") {
                Some(expr) => call.session.evaluate_object(expr)?,
                None => call.table()?.into(),
            };
            Ok(Vector::texts(crate::session::field_names(&value)).into())
        },
    ),
];

/// The table and the columns asked for, none meaning all. `describe t` takes a table or a list in place of columns.
pub fn table_and_columns<'a>(call: &mut Call<'a>) -> Result<(Table, Vec<&'a Expr>)> {
    let is_column = |name: &str| {
        call.given("data").is_some()
            || call
                .session
                .state
                .table
                .as_ref()
                .is_some_and(|table| table.has(name))
    };
    if let [only] = call.arguments.many[..]
        && (only
            .word()
            .is_some_and(|name| !is_column(name) && call.session.variable(name).is_some())
            || only
                .as_call()
                .is_some_and(|(name, _)| call.session.command(name).is_some()))
    {
        return match call.session.evaluate_object(only)?.plain() {
            Value::Table(table) => Ok((table.clone(), Vec::new())),
            Value::Vector(list) => Ok((Table::new([(only.to_string(), list.clone())])?, Vec::new())),
            other => Err(
                error!("this needs columns or a table, but got {}", other.description(); "for a model, use summary")
                    .at(&only.span),
            ),
        };
    }
    Ok((
        call.table()?,
        crate::session::flattened(&call.arguments.many),
    ))
}

/// Whether columns were named, and a table of them or of all.
fn subject(call: &mut Call) -> Result<(bool, Table)> {
    let (table, exprs) = table_and_columns(call)?;
    if exprs.is_empty() {
        return Ok((false, table));
    }
    Ok((
        true,
        Table::with_unique_names(call.columns_from(&exprs, &table)?)?.named(&table.name),
    ))
}

/// The numeric columns of the subject; those asked for by name must be numeric.
pub fn numeric_subject(call: &mut Call, least: usize) -> Result<Table> {
    let (is_explicit, table) = subject(call)?;
    if let Some((name, _)) = table
        .columns()
        .find(|(_, column)| is_explicit && column.is_text())
    {
        refuse!("{name} is text, and this needs numbers"; "leave it out, or compare it with a level: {name} == \"…\"");
    }
    let numeric = table.with_columns(
        table
            .columns()
            .filter(|(_, column)| is_explicit || column.kind == crate::table::Kind::Number),
    )?;
    if numeric.width() < least {
        refuse!("this needs at least {}", crate::words::counted(least, "numeric column");
            "`describe` shows the columns' types");
    }
    Ok(numeric)
}

fn association(call: &mut Call, is_correlation: bool) -> Result<Value> {
    Association::new(
        &numeric_subject(call, 1)?,
        is_correlation,
        call.choice("method")? == "spearman",
    )?
    .into_value()
}

fn head(call: &mut Call) -> Result<Value> {
    let (table, count) = match call
        .arguments
        .get("n")?
        .map(|expr| call.session.evaluate_object(&expr))
        .transpose()?
        .as_ref()
        .map(Value::plain)
    {
        Some(Value::Table(table)) => (table.clone(), 6),
        _ => (call.table()?, call.get("n", count_from(0))?),
    };
    let first = table.take((0..table.height().min(count) as u32).collect())?;
    Ok(
        Value::from(first.clone()).shown_as(Report::default().with(Block::Data(Data {
            table: first,
            most_rows: 10_000,
            kept_columns: 1,
        }))),
    )
}

fn typed_columns(call: &mut Call) -> Result<Vec<(String, Vector)>> {
    let unnamed = call.arguments.many.iter().map(|expr| {
        (
            expr.word().map_or_else(|| expr.to_string(), str::to_owned),
            *expr,
        )
    });
    let mut items: Vec<_> = unnamed
        .chain(
            call.arguments
                .pairs
                .iter()
                .map(|(name, expr)| ((*name).to_owned(), *expr)),
        )
        .collect();
    items.sort_by_key(|(_, expr)| expr.span.range.start);
    let mut columns: Vec<(String, Vector)> = Vec::new();
    for (name, expr) in items {
        let earlier = columns
            .iter()
            .map(|(name, column)| (name.clone(), column.clone().into()))
            .collect();
        columns.push((
            name,
            call.session
                .with_locals(earlier, |session| session.vector(expr))?,
        ));
    }
    Ok(columns)
}

type Columns = Vec<(String, Vector)>;

fn by_group(
    table: &Table,
    keys: Columns,
    results: impl FnOnce(&[Vec<u32>]) -> Result<Columns>,
) -> Result<Value> {
    let groups = Groups::new(
        &keys.iter().map(|(_, key)| key.clone()).collect::<Vec<_>>(),
        table.height(),
    )?;
    let results = results(&if keys.is_empty() {
        vec![(0..table.height() as u32).collect()]
    } else {
        groups.members()
    })?;
    Ok(Table::with_unique_names(
        keys.into_iter()
            .map(|(name, key)| (name, groups.key(&key)))
            .chain(results)
            .collect(),
    )?
    .into())
}

fn summarize(call: &mut Call) -> Result<Value> {
    let table = call.table()?;
    let keys = call.columns_from(call.given("by").as_slice(), &table)?;
    let unnamed = call.arguments.many.iter().map(|expr| (None, *expr));
    let mut results = Vec::new();
    for (name, expr) in call
        .arguments
        .pairs
        .iter()
        .map(|(name, expr)| (Some(*name), *expr))
        .chain(unnamed)
        .collect::<Vec<_>>()
    {
        let variable = call.variable_from(expr, &table)?;
        results.push((
            name.map_or(variable.label.clone(), str::to_owned),
            variable.node().with_order_fixed(&table)?,
        ));
    }
    by_group(&table, keys, |members| {
        let column = |(name, node): (String, crate::expr::Node)| {
            let value = |rows: &Vec<u32>| match checkpoint()
                .and(node.evaluate_at(&table, &Picks::List(rows)))?
            {
                value if value.len() == 1 => Ok(value),
                value => {
                    refuse!("{name} gives {} for a group, not one value", value.description();
                        "reduce it with mean(), sum(), max() or the like")
                }
            };
            let values = members
                .iter()
                .map(value)
                .collect::<Result<Vec<_>>>()
                .at(&node.span)?;
            Ok((name, Vector::concat(&values)?))
        };
        results.into_iter().map(column).collect()
    })
}
