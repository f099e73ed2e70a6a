//! `sample`.

use super::convert::count_from;
use super::declare::{scanning, verb};
use super::grouped_verbs::in_groups;
use super::grouping::{BY, Within};
use super::params::{DATA, OWN_SEED, with_random};
use super::receipts::done;
use super::scanned_verbs::forbid_groups;
use crate::analysis::scanned;
use crate::context::require_length;
use crate::error::{Located, Result};
use crate::expr::Grouping;
use crate::expr::signature::{Takes, named, optional};
use crate::model::Value;
use crate::numeric::random::Random;
use crate::session::{Call, Command};
use crate::syntax::Expr;
use crate::table::{Rows, Table};
use crate::words::{counted, grouped};

/// A scanned table of no more rows gives the very ones that it would give loaded. Shuffling their
/// positions takes 40 MB.
const MAX_ROWS_SHUFFLED: usize = 10_000_000;
/// Of the rows drawn from a scanned table: in pieces, stacked, and in their order.
const COPIES_HELD: usize = 3;

pub const SAMPLE: Command = scanning(verb(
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
));

fn sample(call: &mut Call) -> Result<Value> {
    let table = call.table()?;
    let replace = call.flag("replace")?;
    if table.is_scanned() {
        return sample_scanned(call, &table, replace);
    }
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

/// Errors offer `sample` whatever the table's length, so more rows than it has are all of them.
fn sample_scanned(call: &mut Call, table: &Table, replace: bool) -> Result<Value> {
    forbid_groups(call, table)?;
    let context = call.context();
    let count = match call.optional("n", count_from(0))? {
        Some(count) => count,
        None => Rows::all(table).count(&context)?,
    };
    let least_rows = Rows::all(table).count_past(MAX_ROWS_SHUFFLED, &context)?;
    let is_short = least_rows <= MAX_ROWS_SHUFFLED;
    let most_drawn = match table.known_height() {
        Some(height) if !replace || height == 0 => count.min(height),
        _ => count,
    };
    require_length(
        most_drawn as f64,
        COPIES_HELD * table.width(),
        "this sample",
    )?;
    let drawn = with_random(call, |random| {
        if !is_short {
            return scanned::draw_by_lot(table, most_drawn, replace, least_rows, random, &context);
        }
        let positions = match most_drawn < count {
            true => (0..least_rows as u32).collect(),
            false => draw_rows(random, count, least_rows, replace),
        };
        scanned::take(table, &positions, &context)
    })??;
    let all = counted(Rows::all(table).count(&context)?, "row");
    let headline = match drawn.height() < count {
        true => format!(
            "took all {all}, since there are fewer than {}",
            grouped(count)
        ),
        false => format!("drew {} of {all}", grouped(count)),
    };
    done(call, drawn, headline, Vec::new())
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
