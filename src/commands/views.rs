//! Views: tables about a table, which do not become current.

use super::columns_asked::{ColumnsAsked, numeric_columns};
use super::convert::count_from;
use super::declare::{command, lone_call};
use super::params::DATA;
use crate::analysis::overview::{self, Association};
use crate::context::Context;
use crate::error::{Located, Result};
use crate::expr::signature::{Param, Takes, choice, many, named, optional, pairs};
use crate::expr::{Node, check_extremes};
use crate::model::Value;
use crate::numeric::columns::Picks;
use crate::report::{Block, Data, Report};
use crate::session::{Call, Command, field_names};
use crate::syntax::{Argument, Expr};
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
        describe,
    ),
    command(
        "count",
        "The number of rows in each group.",
        "load credit\ncount Student, Married",
        &[many("group", Takes::Rows, "what to group by"), DATA],
        count,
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
        |call| association(call, Measure::Correlation),
    ),
    command(
        "cov",
        "Covariances, each on the rows that have both values.",
        "load credit\ncov Income, Age",
        &[COLUMNS, METHOD, DATA],
        |call| association(call, Measure::Covariance),
    ),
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
    lone_call(command(
        "nrow",
        "The number of rows.",
        "load credit\nnrow()",
        &[TABLE],
        |call| Ok((call.table()?.height() as f64).into()),
    )),
    lone_call(command(
        "ncol",
        "The number of columns.",
        "load credit\nncol()",
        &[TABLE],
        |call| Ok((call.table()?.width() as f64).into()),
    )),
    lone_call(command(
        "names",
        "A table's columns, or a model's fields.",
        "load credit\nnames(ols(Balance ~ Age))",
        &[optional(
            "data",
            Takes::Value,
            "by default the current table",
        )],
        names,
    )),
];

type NamedColumn = (String, Vector);

/// The default of `n`, for when a table stands in its place.
const HEAD_ROWS: usize = 6;
/// Rows that were asked for are all shown, up to as many as anyone would scroll through.
const MAX_ROWS_SHOWN: usize = 10_000;

fn head(call: &mut Call) -> Result<Value> {
    let (table, count) = match table_in_place_of_count(call)? {
        Some(table) => {
            call.forbid(&["data"], "beside another table")?;
            (table, HEAD_ROWS)
        }
        None => (call.table()?, call.get("n", count_from(0))?),
    };
    let first = table.take((0..table.height().min(count) as u32).collect())?;
    let block = Block::Data(Data {
        table: first.clone(),
        most_rows: MAX_ROWS_SHOWN,
        kept_columns: 1,
    });
    Ok(Value::from(first).shown_as(Report::default().with(block)))
}

/// `head t`.
fn table_in_place_of_count(call: &mut Call) -> Result<Option<Table>> {
    let Some(expr) = call.given("n") else {
        return Ok(None);
    };
    match call.object_from(expr)?.plain() {
        Value::Table(table) => Ok(Some(table.clone())),
        _ => Ok(None),
    }
}

fn describe(call: &mut Call) -> Result<Value> {
    let table = ColumnsAsked::of(call)?.into_table(call)?;
    overview::describe(&table, &call.context())
}

/// A table's rows, grouped by some keys. Without keys, all rows are one group.
struct Grouping {
    /// Each key's value in each group.
    keys: Vec<NamedColumn>,
    members: Vec<Vec<u32>>,
}

impl Grouping {
    fn new(table: &Table, keys: Vec<NamedColumn>) -> Result<Self> {
        let columns: Vec<Vector> = keys.iter().map(|(_, key)| key.clone()).collect();
        let groups = Groups::new(&columns, table.height())?;
        let members = if keys.is_empty() {
            vec![(0..table.height() as u32).collect()]
        } else {
            groups.members()
        };
        let keys = keys
            .into_iter()
            .map(|(name, key)| (name, groups.key(&key)))
            .collect();
        Ok(Self { keys, members })
    }

    /// The keys, and beside them results that have a value for each group.
    fn with_results(self, results: Vec<NamedColumn>) -> Result<Value> {
        let mut columns = self.keys;
        columns.extend(results);
        Ok(Table::with_unique_names(columns)?.into())
    }
}

fn count(call: &mut Call) -> Result<Value> {
    let table = call.table()?;
    let keys = call.columns_from(&call.many(), &table)?;
    let grouping = Grouping::new(&table, keys)?;
    let sizes = Vector::counts(grouping.members.iter().map(Vec::len));
    grouping.with_results(vec![("n".into(), sizes)])
}

fn summarize(call: &mut Call) -> Result<Value> {
    let table = call.table()?;
    let keys = call.columns_from(call.given("by").as_slice(), &table)?;
    let with_name = call
        .pairs()
        .into_iter()
        .map(|(name, expr)| (Some(name), expr));
    let without_name = call.many().into_iter().map(|expr| (None, expr));
    let mut summaries = Vec::new();
    for (name, expr) in with_name.chain(without_name) {
        let variable = call.summary_from(expr, &table)?;
        let node = variable.node().with_order_fixed(&table)?;
        summaries.push((name.map_or(variable.label, str::to_owned), node));
    }
    let grouping = Grouping::new(&table, keys)?;
    let mut results = Vec::new();
    for (name, node) in summaries {
        let values =
            value_per_group(&name, &node, &table, &grouping, &call.context()).at(&node.span)?;
        results.push((name, Vector::concat(&values)?));
    }
    grouping.with_results(results)
}

fn value_per_group(
    name: &str,
    summary: &Node,
    table: &Table,
    grouping: &Grouping,
    context: &Context,
) -> Result<Vec<Vector>> {
    let mut values = Vec::with_capacity(grouping.members.len());
    for rows in &grouping.members {
        context.checkpoint()?;
        let value = summary.evaluate_at(table, &Picks::List(rows))?;
        if value.len() != 1 {
            refuse!("{name} gives {} for a group, not one value", value.description();
                "reduce it with mean(), sum(), max() or the like");
        }
        values.push(value);
    }
    Ok(values)
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Measure {
    Correlation,
    Covariance,
}

fn association(call: &mut Call, measure: Measure) -> Result<Value> {
    let table = numeric_columns(call, 1)?;
    let by_rank = call.choose("method", &[("pearson", false), ("spearman", true)])?;
    Association::new(
        &table,
        measure == Measure::Correlation,
        by_rank,
        &call.context(),
    )?
    .into_value()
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
    Ok(table.into())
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
        .with_locals(locals, |session| session.vector(expr))
}

fn names(call: &mut Call) -> Result<Value> {
    let value = match call.given("data") {
        Some(expr) => call.object_from(expr)?,
        None => call.table()?.into(),
    };
    Ok(Vector::texts(field_names(&value)).into())
}
