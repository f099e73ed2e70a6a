//! The one decision on which rows a formula can use.

use super::{Formula, Variable};
use crate::context::checkpoint;
use crate::error::{Error, Result};
use crate::expr::{Node, is_undefined};
use crate::numeric::columns::in_parallel;
use crate::numeric::kernels::all_finite;
use crate::syntax::name_as_typed;
use crate::table::Rows;
use crate::words::{counted, grouped, listed};

/// Rows left out of a fit.
#[derive(Clone, Debug, Default)]
pub struct Dropped {
    /// For missing values.
    pub count: usize,
    /// Columns or terms, each with its number of missing rows.
    pub causes: Vec<(String, usize)>,
    /// Complete rows with a weight of zero.
    pub weightless: usize,
}

impl Dropped {
    fn causes(&self) -> String {
        listed(
            self.causes
                .iter()
                .map(|(name, count)| format!("{name} ({})", grouped(*count))),
        )
    }

    pub fn total(&self) -> usize {
        self.count + self.weightless
    }

    pub fn note(&self) -> Option<String> {
        let missing = (self.count > 0).then(|| {
            format!(
                "{} with missing values in {}",
                counted(self.count, "row"),
                self.causes()
            )
        });
        let weightless = (self.weightless > 0)
            .then(|| format!("{} with a weight of zero", counted(self.weightless, "row")));
        (self.total() > 0).then(|| {
            format!(
                "Left out {}.",
                missing
                    .into_iter()
                    .chain(weightless)
                    .collect::<Vec<_>>()
                    .join(", and ")
            )
        })
    }
}

/// Positions at which an input is missing, and at which it is undefined.
#[derive(Default)]
struct Gaps {
    missing: Vec<u32>,
    undefined: Vec<u32>,
}

fn gaps(node: &Node, rows: &Rows) -> Result<Gaps> {
    checkpoint()?;
    // A whole column is scanned faster than some of its rows are gathered.
    if node.column_name().is_some()
        && 8 * rows.len() > rows.table.height()
        && all_finite(node.evaluate(&Rows::all(&rows.table))?.values())
    {
        return Ok(Gaps::default());
    }
    let values = node.per_row(rows)?;
    let mut gaps = Gaps::default();
    if !all_finite(values.values()) {
        for (position, &value) in (0..)
            .zip(values.values())
            .filter(|(_, value)| !value.is_finite())
        {
            if is_undefined(value) {
                &mut gaps.undefined
            } else {
                &mut gaps.missing
            }
            .push(position);
        }
    }
    Ok(gaps)
}

/// The rows on which all of `variables` are there. `undefined` decides what `log(0)` and the like lead to.
pub(super) fn scan(
    variables: &[&Variable],
    rows: &Rows,
    undefined: impl Fn(Error) -> Result<()>,
) -> Result<(Vec<bool>, Dropped)> {
    const WORTH_THREADS: usize = 200_000;
    let inputs: Vec<(&Variable, &Node)> = variables
        .iter()
        .flat_map(|variable| variable.inputs.iter().map(move |node| (*variable, node)))
        .collect();
    let batches: Vec<_> = inputs
        .chunks(if rows.len() * inputs.len() < WORTH_THREADS {
            usize::MAX
        } else {
            1
        })
        .collect();
    let found = in_parallel(&batches, |batch| {
        batch
            .iter()
            .map(|(_, node)| gaps(node, rows))
            .collect::<Result<Vec<_>>>()
    })?;
    let found: Vec<Gaps> = found.into_iter().flatten().collect();
    let (mut usable, mut dropped) = (vec![true; rows.len()], Dropped::default());
    for ((variable, node), gaps) in inputs
        .iter()
        .zip(&found)
        .filter(|(_, gaps)| !gaps.missing.is_empty())
    {
        gaps.missing
            .iter()
            .for_each(|&position| usable[position as usize] = false);
        let mut causes = Vec::new();
        for column in node.columns() {
            let count = column
                .evaluate(&rows.at(gaps.missing.iter().map(|&position| position as usize)))?
                .missing_count();
            causes.extend(
                column
                    .column_name()
                    .filter(|_| count > 0)
                    .map(|name| (name_as_typed(name), count)),
            );
        }
        if causes.iter().map(|(_, count)| count).sum::<usize>() < gaps.missing.len() {
            causes = vec![(variable.typed.clone(), gaps.missing.len())];
        }
        causes.retain(|(name, _)| !dropped.causes.iter().any(|(known, _)| known == name));
        dropped.causes.extend(causes);
    }
    for ((variable, node), gaps) in inputs.iter().zip(&found) {
        let positions: Vec<usize> = gaps
            .undefined
            .iter()
            .map(|&position| position as usize)
            .filter(|&position| usable[position])
            .collect();
        if let Some(&first) = positions.first() {
            undefined(undefined_error(
                variable,
                node,
                &rows.at([first]),
                positions.len(),
            )?)?;
            positions
                .iter()
                .for_each(|&position| usable[position] = false);
        }
    }
    dropped.count = usable.iter().filter(|usable| !**usable).count();
    Ok((usable, dropped))
}

fn undefined_error(variable: &Variable, node: &Node, first: &Rows, count: usize) -> Result<Error> {
    let mut values = Vec::new();
    for column in node.columns() {
        let value = column.evaluate(first)?.label(0).unwrap_or("NA".into());
        values.push(format!(
            "{} is {value}",
            name_as_typed(column.column_name().unwrap_or_default())
        ));
    }
    let place = if values.is_empty() {
        String::new()
    } else {
        format!(", where {}", listed(values))
    };
    let others = if count > 1 {
        format!(" (and in {})", counted(count - 1, "other row"))
    } else {
        String::new()
    };
    let takes_log =
        node.any(&|node| matches!(node.function_name(), Some("log" | "log2" | "log10")));
    let error = error!("{} has no finite value in row {}{place}{others}", variable.typed, first.id(0) + 1;
        "filter those rows out first{}", if takes_log { ", or use log1p(x), which allows zeros" } else { ", or change the term" });
    Ok(error.at(&variable.span))
}

impl Formula {
    /// The rows with nothing missing. A value that is undefined on one of them is an error.
    pub fn complete_rows(&self, rows: &Rows) -> Result<(Rows, Dropped)> {
        self.complete_rows_with(&[], rows)
    }

    /// As [`Formula::complete_rows`], where a row also needs `others`, such as its weight.
    pub fn complete_rows_with(&self, others: &[&Variable], rows: &Rows) -> Result<(Rows, Dropped)> {
        let own = self
            .response
            .iter()
            .chain(&self.variables)
            .chain(&self.offsets)
            .chain(&self.required);
        let variables: Vec<&Variable> = own.chain(others.iter().copied()).collect();
        if rows.is_empty() {
            refuse!("{} has no rows", rows.table.name; "load a table that has some, or `undo` a filter that kept none");
        }
        let (usable, dropped) = scan(&variables, rows, Err)?;
        match dropped.count {
            0 => Ok((rows.clone(), dropped)),
            count if count < rows.len() => Ok((rows.filter(|position| usable[position]), dropped)),
            _ => {
                refuse!("every row has a missing value, in {}", dropped.causes();
                    "leave out the emptiest column, or fill() it")
            }
        }
    }
}
