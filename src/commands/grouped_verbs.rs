//! The verbs that can work within groups.

use super::convert::count_from;
use super::declare::verb;
use super::grouping::{BY, Derived, Within};
use super::params::{DATA, OWN_SEED, with_random};
use super::receipts::{done, done_keeping, kept_rows, require_a_column};
use crate::context::require_length;
use crate::error::{Located, Result};
use crate::expr::Grouping;
use crate::expr::signature::{Takes, many, named, optional, pairs, required};
use crate::model::Value;
use crate::numeric::random::Random;
use crate::session::{Call, Command};
use crate::syntax::{Expr, ExprKind, name_as_typed};
use crate::table::{Kind, Table, verbs};
use crate::words::{counted, grouped, listed};

pub const FILTER: Command = verb(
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
);

pub const DERIVE: Command = verb(
    "derive",
    "Adds or replaces columns. A later one may use an earlier one.",
    "load credit\nderive used = Balance / Limit, heavy = used > 0.15",
    &[
        pairs("name", Takes::Rows, "a column and its value in each row"),
        BY,
        DATA,
    ],
    derive,
);

pub const SAMPLE: Command = verb(
    "sample",
    "Draws rows at random.",
    "load credit\nsample 100",
    &[
        optional(
            "n",
            Takes::Value,
            "how many, from each group if there are any; by default as many as there are",
        ),
        named(
            "replace",
            Takes::Value,
            "whether a row can be drawn twice, as in a bootstrap",
        )
        .or("false"),
        BY,
        OWN_SEED,
        DATA,
    ],
    sample,
);

fn filter(call: &mut Call) -> Result<Value> {
    let table = call.table()?;
    let within = Within::of(call, &table)?;
    // 1, 0 or missing, as in a true/false column.
    let mut verdicts = vec![1.0; table.height()];
    let conditions = [vec![call.required("condition")], call.many()].concat();
    for &expr in &conditions {
        let condition = within.column(call, expr, &table)?;
        if condition.kind != Kind::Bool && !condition.is_all_missing() {
            let error = error!("filter needs true or false, but got {}", condition.column_type().name();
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

/// A false side settles it, even if the other is missing.
fn both(a: f64, b: f64) -> f64 {
    if a == 0.0 || b == 0.0 { 0.0 } else { a * b }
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
    }
    let names = listed(definitions.iter().map(|(name, _)| name_as_typed(name)));
    let headline = format!("derived {names}{}", in_groups(&within));
    done(call, table, headline, cautions)
}

/// The end of a headline.
fn in_groups(within: &Within) -> String {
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

fn sample(call: &mut Call) -> Result<Value> {
    let table = call.table()?;
    let replace = call.flag("replace")?;
    let within = Within::of(call, &table)?;
    let rows = match &within.grouping {
        Some(grouping) => {
            let counts = match call.given("n") {
                Some(expr) => counts_in_groups(call, expr, &within, grouping, &table)?,
                None => grouping.groups.iter().map(<[u32]>::len).collect(),
            };
            draw_in_groups(call, grouping, &counts, &table, replace)?
        }
        None => draw_in_table(call, &table, replace)?,
    };
    let all = counted(table.height(), "row");
    let drawn = grouped(rows.len());
    let headline = format!("drew {drawn} of {all}{}", in_groups(&within));
    done(call, table.take(rows)?, headline, Vec::new())
}

fn draw_in_table(call: &mut Call, table: &Table, replace: bool) -> Result<Vec<u32>> {
    let height = table.height();
    let count = call.optional("n", count_from(0))?.unwrap_or(height);
    require_length(count as f64, table.width(), "this sample")?;
    require_enough(count, height, replace)?;
    with_random(call, |random| draw_rows(random, count, height, replace))
}

fn counts_in_groups(
    call: &mut Call,
    expr: &Expr,
    within: &Within,
    grouping: &Grouping,
    table: &Table,
) -> Result<Vec<usize>> {
    let counts = within.summaries(call, "n=", expr, table)?;
    let count_in = |group| counts.element(group).as_count(0).at(&expr.span);
    grouping.try_each(&call.context(), count_in)
}

/// Group after group, from one random stream.
fn draw_in_groups(
    call: &mut Call,
    grouping: &Grouping,
    counts: &[usize],
    table: &Table,
    replace: bool,
) -> Result<Vec<u32>> {
    let total = counts.iter().map(|&count| count as f64).sum();
    let mut drawn = Vec::with_capacity(require_length(total, table.width(), "this sample")?);
    let context = call.context();
    with_random(call, |random| {
        grouping.try_each(&context, |group| {
            let rows = grouping.groups.rows_of(group);
            require_enough(counts[group], rows.len(), replace)?;
            let positions = draw_rows(random, counts[group], rows.len(), replace);
            drawn.extend(positions.iter().map(|&position| rows[position as usize]));
            Ok(())
        })
    })??;
    Ok(drawn)
}

fn require_enough(count: usize, height: usize, replace: bool) -> Result<()> {
    if count > height && (!replace || height == 0) {
        refuse!("cannot draw {} from {}", counted(count, "row"), grouped(height);
            "draw fewer, or add replace=true");
    }
    Ok(())
}

fn draw_rows(random: &mut Random, count: usize, height: usize, replace: bool) -> Vec<u32> {
    if replace {
        (0..count).map(|_| random.below(height) as u32).collect()
    } else {
        random.permutation(height)[..count].to_vec()
    }
}
