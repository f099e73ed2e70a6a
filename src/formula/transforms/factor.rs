//! Factors: their levels, their baseline and their contrasts.

use super::{Bound, TermFunction, inputs};
use crate::error::{Located, Result};
use crate::expr::signature::{Matched, Param, Takes, named, optional, required, signature};
use crate::expr::{Binder, Node};
use crate::formula::{Shape, Variable};
use crate::numeric::columns::Picks;
use crate::syntax::Expr;
use crate::table::read::doubt_about;
use crate::table::{Rows, Table, Vector};
use crate::words::{listed, quoted};
use foldhash::HashMap;

const PARAMS: &[Param] = &[
    required("x", Takes::Rows, "a column or expression"),
    optional(
        "coding",
        Takes::Unevaluated,
        "Treatment(\"level\") for a baseline, or Sum for effects that sum to zero",
    ),
    named(
        "ref",
        Takes::Value,
        "the baseline; by default the first level in sorted order",
    ),
];

pub const C: TermFunction = TermFunction {
    signature: signature(
        "C",
        "Treats values as categories, just as they are.",
        "load credit\nBalance ~ C(Ethnicity, ref=\"Caucasian\")",
        PARAMS,
    ),
    bind,
};

pub const FACTOR: TermFunction = TermFunction {
    signature: signature(
        "factor",
        "The same as C.",
        "load auto\nmpg ~ factor(origin)",
        PARAMS,
    ),
    bind,
};

fn bind(matched: &Matched, binder: &mut Binder) -> Bound {
    let (mut baseline, mut sum_to_zero): (Option<&Expr>, bool) = (matched.given("ref"), false);
    if let Some(coding) = matched.given("coding") {
        match coding
            .as_call()
            .or(coding.word().map(|word| (word, &[][..])))
        {
            Some(("Treatment" | "contr.treatment", arguments @ ([] | [_]))) => {
                baseline = baseline.or(arguments.first().map(|level| &level.value))
            }
            Some(("Sum" | "sum" | "contr.sum", [])) => sum_to_zero = true,
            _ => {
                return Err(
                    error!("{coding} is no coding"; "write Sum, or ref=\"level\" for a baseline")
                        .at(&coding.span),
                );
            }
        }
    }
    let baseline = baseline
        .map(|level| binder.value(level)?.label_of_scalar().at(&level.span))
        .transpose()?;
    Ok((
        inputs(matched, binder)?,
        Shape::Factor {
            baseline,
            sum_to_zero,
        },
    ))
}

#[derive(Clone)]
pub struct Levels {
    pub names: Vec<String>,
    /// The levels as values, in the same order.
    pub values: Vector,
    /// The level without a column of its own.
    pub baseline: usize,
    pub sum_to_zero: bool,
}

impl Levels {
    pub fn learn(variable: &Variable, rows: &Rows) -> Result<Self> {
        let column = variable.node().per_row(rows)?;
        let values = column.with_values(column.distinct());
        let names: Vec<String> = (0..values.len())
            .filter_map(|index| values.label(index))
            .collect();
        let (wanted, sum_to_zero) = match &variable.shape {
            Shape::Factor {
                baseline,
                sum_to_zero,
            } => (baseline.as_ref(), *sum_to_zero),
            _ => {
                check_meant_as_text(variable, rows, &names)?;
                (None, false)
            }
        };
        if names.len() < 2 && !rows.is_fold() {
            refuse!("{} has only one level, {}, in the rows used", variable.typed, listed(names.iter().map(|name| quoted(name)));
                "leave it out of the formula");
        }
        let baseline = match wanted {
            Some(wanted) => names
                .iter()
                .position(|name| name == wanted)
                .or(rows.is_fold().then_some(0))
                .ok_or_else(|| {
                    let known: Vec<String> = names.iter().map(|name| quoted(name)).collect();
                    error!("{} is not a level", quoted(wanted); "the levels are {}", listed(known))
                })?,
            None if sum_to_zero => names.len() - 1,
            None => 0,
        };
        Ok(Self {
            names,
            values,
            baseline,
            sum_to_zero,
        })
    }

    /// The level that each column stands for.
    pub fn columns(&self, contrasts: bool) -> impl Iterator<Item = usize> + '_ {
        (0..self.names.len()).filter(move |&level| !contrasts || level != self.baseline)
    }

    pub fn column_of(&self, level: usize, contrasts: bool) -> Option<usize> {
        (!contrasts || level != self.baseline)
            .then(|| level - usize::from(contrasts && level > self.baseline))
    }

    /// The columns for rows with these levels, end to end.
    pub fn indicators<'a>(
        &'a self,
        found: &'a [Option<u32>],
        contrasts: bool,
    ) -> impl Iterator<Item = f64> + 'a {
        let opposite = (contrasts && self.sum_to_zero).then_some(self.baseline as u32);
        self.columns(contrasts).flat_map(move |level| {
            found.iter().map(move |&own| {
                f64::from(own == Some(level as u32)) - f64::from(own.is_some() && own == opposite)
            })
        })
    }

    /// `node` must be attached to `table`.
    pub fn matcher(&self, node: &Node, table: &Table) -> Result<Matcher> {
        let sample = node.evaluate_at(table, &Picks::Range(0..table.height().min(1)))?;
        let lookup = match sample.levels() {
            Some(texts) => {
                let places: HashMap<&String, u32> = self.names.iter().zip(0..).collect();
                Lookup::Codes(texts.iter().map(|text| places.get(text).copied()).collect())
            }
            None if self.values.is_text() => {
                Lookup::Names(self.names.iter().cloned().zip(0..).collect())
            }
            None => Lookup::Values(self.values.values().to_vec()),
        };
        Ok(Matcher {
            node: node.clone(),
            lookup,
        })
    }
}

/// Text that is mostly numbers, or the same word in two cases, is a fault in the file far more often than a factor.
fn check_meant_as_text(variable: &Variable, rows: &Rows, names: &[String]) -> Result<()> {
    let node = variable.node();
    if node.column_name().is_none() {
        return Ok(());
    }
    let name = &variable.typed;
    if names
        .iter()
        .any(|level| level.bytes().any(|byte| byte.is_ascii_digit()))
    {
        doubt_about(name, &node.per_row(&Rows::all(&rows.table))?).map_or(Ok(()), Err)?;
    }
    match names
        .windows(2)
        .find(|pair| pair[0].to_lowercase() == pair[1].to_lowercase())
    {
        Some(pair) => {
            refuse!("{name} has levels that differ only in letter case: {} and {}", quoted(&pair[1]), quoted(&pair[0]);
            "write lower({name}) to merge them, or C({name}) to keep them apart")
        }
        None => Ok(()),
    }
}

enum Lookup {
    Codes(Vec<Option<u32>>),
    Values(Vec<f64>),
    Names(HashMap<String, u32>),
}

/// Finds the learnt level of each row of one table.
pub struct Matcher {
    node: Node,
    lookup: Lookup,
}

impl Matcher {
    /// `None` for a missing value or an unseen level.
    pub fn levels_at(&self, table: &Table, picks: &Picks) -> Result<Vec<Option<u32>>> {
        let column = self
            .node
            .evaluate_at(table, picks)?
            .stretched(picks.len())?;
        let level = |&value: &f64| match &self.lookup {
            _ if value.is_nan() => None,
            Lookup::Codes(levels) => levels[value as usize],
            Lookup::Values(values) => values
                .binary_search_by(|known| known.total_cmp(&(value + 0.0)))
                .ok()
                .map(|level| level as u32),
            Lookup::Names(levels) => levels.get(&column.spell(value)?).copied(),
        };
        Ok(column.values().iter().map(level).collect())
    }
}
