//! The verbs that can work within groups.

use super::convert::count_from;
use super::declare::verb;
use super::params::{DATA, OWN_SEED, with_random};
use super::receipts::done;
use crate::context::require_length;
use crate::error::Result;
use crate::expr::is_undefined;
use crate::expr::signature::{Takes, many, named, optional, pairs, required};
use crate::model::Value;
use crate::numeric::random::Random;
use crate::session::{Call, Command};
use crate::syntax::name_as_typed;
use crate::table::{Kind, Rows, Vector, verbs};
use crate::words::{counted, grouped, listed};

use super::receipts::{kept_rows, require_a_column};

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
);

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
