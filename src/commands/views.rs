//! Views: tables about a table, which do not become current.

use super::columns_asked::{ColumnsAsked, label_of};
use super::declare::{command, lone_call, scanning};
use super::ends::{HEAD, TAIL};
use super::grouping::{BY, Within};
use super::params::DATA;
use super::scanned_views::{Scanned, nothing_to_summarize};
use crate::analysis::overview::{self, Association};
use crate::error::{Error, Result};
use crate::expr::signature::{Param, Takes, choice, many, optional, pairs};
use crate::expr::{Grouping, check_extremes};
use crate::model::Value;
use crate::report::{Block, Report};
use crate::session::{Call, Command, field_names};
use crate::syntax::{Argument, Expr, ExprKind};
use crate::table::{Rows, Table, Vector, verbs};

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
    HEAD,
    TAIL,
    scanning(command(
        "describe",
        "Each column's type, missing values and quartiles, with a small histogram or its levels.",
        "load credit\ndescribe",
        &[COLUMNS, BY, DATA],
        describe,
    )),
    scanning(command(
        "count",
        "The number of rows in each group.",
        "load credit\ncount Student, Married",
        &[many("group", Takes::Rows, "what to group by"), DATA],
        count,
    )),
    scanning(command(
        "summarize",
        "One value for the table, or for each group.",
        "load credit\nsummarize typical = median(Balance), sd = sd(Balance), by=Student",
        &[
            pairs("name", Takes::Rows, "a result, such as mean(x)"),
            many("value", Takes::Rows, "a result, named as typed"),
            BY,
            DATA,
        ],
        summarize,
    )),
    scanning(command(
        "corr",
        "Correlations, each on the rows that have both values. Strong ones are marked. In \
         arithmetic, corr(x, y) is one number.",
        "load credit\ncorr",
        &[COLUMNS, METHOD, DATA],
        |call| association(call, Measure::Correlation),
    )),
    scanning(command(
        "cov",
        "Covariances, each on the rows that have both values.",
        "load credit\ncov Income, Age",
        &[COLUMNS, METHOD, DATA],
        |call| association(call, Measure::Covariance),
    )),
    command(
        "table",
        "A table of these columns. A single value is repeated, and a later column may use an \
         earlier one.",
        "table(x=[1, 2, 3], y=2 * x, unit=\"m\")",
        &[
            pairs("name", Takes::Value, "a column"),
            many("column", Takes::Value, "a column, named as typed"),
        ],
        table,
    ),
    command(
        "grid",
        "A table of all combinations.",
        "grid(TV=[0, 100, 200], Radio=[0, 40])",
        &[pairs("name", Takes::Value, "a column's values")],
        |call| Ok(verbs::grid(&typed_columns(call)?)?.named("grid").into()),
    ),
    scanning(lone_call(command(
        "nrow",
        "The number of rows.",
        "load credit\nnrow()",
        &[TABLE],
        |call| Ok((Rows::all(&call.table()?).count(&call.context())? as f64).into()),
    ))),
    scanning(lone_call(command(
        "ncol",
        "The number of columns.",
        "load credit\nncol()",
        &[TABLE],
        |call| Ok((call.table()?.width() as f64).into()),
    ))),
    scanning(lone_call(command(
        "names",
        "A table's columns, or a model's fields.",
        "load credit\nnames(ols(Balance ~ Age))",
        &[optional(
            "data",
            Takes::Value,
            "by default the current table",
        )],
        names,
    ))),
];

type NamedColumn = (String, Vector);

fn describe(call: &mut Call) -> Result<Value> {
    let asked = ColumnsAsked::of(call)?;
    if asked.table.is_scanned() {
        return Scanned::new(call, &asked.table).describe(&asked.exprs);
    }
    let within = Within::of(call, &asked.table)?;
    let context = call.context();
    match &within.grouping {
        Some(grouping) => {
            let table = asked.into_table_within(call, &within)?;
            overview::describe_groups(&table, grouping, &context)
        }
        None => overview::describe(&asked.into_table(call)?, &context),
    }
}

fn count(call: &mut Call) -> Result<Value> {
    let table = call.table()?;
    if table.is_scanned() {
        return Scanned::new(call, &table).count();
    }
    let keys = call.keys_from(&call.many(), &table)?;
    if keys.is_empty() {
        return Ok(Table::new([("n", Vector::counts([table.height()]))])?.into());
    }
    let grouping = Grouping::new(keys, table.height())?;
    let sizes = Vector::counts(grouping.groups.iter().map(<[u32]>::len));
    let mut columns = grouping.keys;
    columns.push(("n".into(), sizes));
    Ok(Table::with_unique_names(columns)?.into())
}

fn summarize(call: &mut Call) -> Result<Value> {
    let table = call.table()?;
    let mut definitions = Vec::new();
    for (name, expr) in call.pairs() {
        definitions.push((name.to_owned(), expr));
    }
    for expr in call.many() {
        definitions.push((label_of(call, expr, &table)?, expr));
    }
    let summaries = match table.is_scanned() {
        true => Scanned::new(call, &table).summarize(&definitions),
        false => summarize_loaded(call, &definitions, &table),
    };
    summaries.map_err(|error| hint_at_other_summary(error, &definitions, &table))
}

fn summarize_loaded(
    call: &mut Call,
    definitions: &[(String, &Expr)],
    table: &Table,
) -> Result<Value> {
    let within = Within::of(call, table)?;
    if definitions.is_empty() && within.grouping.is_none() {
        return Err(nothing_to_summarize());
    }
    let keys = within.grouping.iter().flat_map(|grouping| &grouping.keys);
    let mut columns: Vec<NamedColumn> = keys.cloned().collect();
    for (name, expr) in definitions {
        columns.push((name.clone(), within.summaries(call, name, expr, table)?));
    }
    Ok(Table::with_unique_names(columns)?.into())
}

/// For an error that points at the name of another summary.
fn hint_at_other_summary(error: Error, definitions: &[(String, &Expr)], table: &Table) -> Error {
    let mut pending: Vec<&Expr> = definitions.iter().map(|(_, expr)| *expr).collect();
    while let Some(expr) = pending.pop() {
        if let ExprKind::Name(name) = &expr.kind
            && error
                .span
                .as_ref()
                .is_some_and(|span| expr.span.contains(span))
            && !table.has(name)
            && definitions
                .iter()
                .any(|(other, value)| other == name && !value.span.contains(&expr.span))
        {
            return error.hint(format!(
                "summaries cannot see each other: write {name} out again, or use derive on the \
                 result"
            ));
        }
        pending.extend(expr.children());
    }
    error
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Measure {
    Correlation,
    Covariance,
}

fn association(call: &mut Call, measure: Measure) -> Result<Value> {
    let asked = ColumnsAsked::of(call)?;
    let is_correlation = measure == Measure::Correlation;
    let by_rank = call.choose("method", &[("pearson", false), ("spearman", true)])?;
    if asked.table.is_scanned() {
        if by_rank {
            return Err(asked.table.not_in_memory("method=spearman"));
        }
        return Scanned::new(call, &asked.table).associate(&asked.exprs, is_correlation);
    }
    let table = asked.into_numeric_table(call, 1)?;
    Association::new(&table, is_correlation, by_rank, &call.context())?.into_value()
}

fn table(call: &mut Call) -> Result<Value> {
    let columns = typed_columns(call)?;
    let table = Table::new(columns.clone())?;
    if table.height() > 1 {
        // Looking at an argument again must not use up random numbers.
        let random = call.session.state.random.clone();
        for (position, (_, expr)) in definitions(call).into_iter().enumerate() {
            let earlier = &columns[..position];
            check_extremes(expr, &mut |arguments| {
                any_has_length(call, arguments, earlier, table.height())
            })?;
        }
        call.session.state.random = random;
    }
    Ok(with_advice_on_counting(call, table))
}

/// To R, `table(a, b)` counts.
fn with_advice_on_counting(call: &Call, table: Table) -> Value {
    let is_only_shown = call.is_statement && call.pairs().is_empty();
    let Some(statement) = is_only_shown
        .then(|| call.session.other_meaning(call.span))
        .flatten()
    else {
        return table.into();
    };
    let advice = format!("`table` sets columns side by side. To count, write `{statement}`.");
    let report = Report::default().with(Block::Advice(advice)).data(&table);
    Value::from(table).shown_as(report)
}

fn any_has_length(
    call: &mut Call,
    arguments: &[Argument],
    earlier: &[NamedColumn],
    length: usize,
) -> Result<bool> {
    for argument in arguments {
        if column_after(call, &argument.value, earlier)?.len() == length {
            return Ok(true);
        }
    }
    Ok(false)
}

/// The arguments with their columns' names, in the order typed.
fn definitions<'a>(call: &Call<'a>) -> Vec<(String, &'a Expr)> {
    let mut definitions: Vec<(String, &Expr)> = Vec::new();
    for expr in call.many() {
        let name = expr.word().map_or_else(|| expr.to_string(), str::to_owned);
        definitions.push((name, expr));
    }
    for (name, expr) in call.pairs() {
        definitions.push((name.to_owned(), expr));
    }
    definitions.sort_by_key(|(_, expr)| expr.span.range.start);
    definitions
}

/// The arguments as columns. A later one may use an earlier one.
fn typed_columns(call: &mut Call) -> Result<Vec<NamedColumn>> {
    let mut columns: Vec<NamedColumn> = Vec::new();
    for (name, expr) in definitions(call) {
        call.mark_read(expr);
        let column = column_after(call, expr, &columns)?;
        columns.push((name, column));
    }
    Ok(columns)
}

fn column_after(call: &mut Call, expr: &Expr, earlier: &[NamedColumn]) -> Result<Vector> {
    let locals = earlier
        .iter()
        .map(|(name, column)| (name.clone(), column.clone().into()))
        .collect();
    call.session
        .with_private_locals(locals, |session| session.vector(expr))
}

fn names(call: &mut Call) -> Result<Value> {
    let value = match call.given("data") {
        Some(expr) => call.object_from(expr)?,
        None => call.table()?.into(),
    };
    Ok(Vector::texts(field_names(&value)).into())
}
