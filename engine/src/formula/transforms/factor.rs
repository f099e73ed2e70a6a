//! Factors: their levels, their baseline and their contrasts.

use super::declaration::{Bound, Shape, TermFunction, X, bind_x};
use crate::error::{Located, Result};
use crate::expr::functions::{LABELS, LEVELS};
use crate::expr::signature::{Matched, Param, Takes, named, optional, signature};
use crate::expr::{Binder, Node};
use crate::numeric::columns::Picks;
use crate::syntax::Expr;
use crate::table::{Table, Vector};
use foldhash::HashMap;
use serde::{Deserialize, Serialize};

const PARAMS: &[Param] = &[
    X,
    optional(
        "coding",
        Takes::Unevaluated,
        "Treatment(\"level\") for a baseline, or Sum for effects that sum to zero",
    ),
    named(
        "ref",
        Takes::Value,
        "the baseline; by default the first level",
    ),
    LEVELS,
    LABELS,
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

/// The function `factor` where it is a whole term, and so can take a coding too.
pub static FACTOR: TermFunction = TermFunction {
    signature: signature(
        "factor",
        "The same as C.",
        "load auto\nmpg ~ factor(origin)",
        PARAMS,
    ),
    bind,
};

/// A coding as patsy or R writes it.
enum Contrasts<'a> {
    Treatment { baseline: Option<&'a Expr> },
    Sum,
}

impl<'a> Contrasts<'a> {
    fn read(coding: &'a Expr) -> Result<Self> {
        let as_word = coding.word().map(|word| (word, &[][..]));
        match coding.as_call().or(as_word) {
            Some(("Treatment" | "contr.treatment", arguments @ ([] | [_]))) => {
                let baseline = arguments.first().map(|level| &level.value);
                Ok(Self::Treatment { baseline })
            }
            Some(("Sum" | "sum" | "contr.sum", [])) => Ok(Self::Sum),
            _ => refuse!("{coding} is no coding"; "write Sum, or ref=\"level\" for a baseline"),
        }
    }
}

fn bind(matched: &Matched, binder: &mut Binder) -> Result<Bound> {
    let mut reference = matched.given("ref");
    let mut sum_to_zero = false;
    if let Some(coding) = matched.given("coding") {
        match Contrasts::read(coding).at(&coding.span)? {
            Contrasts::Treatment { baseline } => reference = reference.or(baseline),
            Contrasts::Sum => sum_to_zero = true,
        }
    }
    let baseline = match reference {
        Some(level) => Some(binder.value(level)?.label_of_scalar().at(&level.span)?),
        None => None,
    };
    let shape = Shape::Factor {
        baseline,
        sum_to_zero,
    };
    let mut inputs = bind_x(matched, binder)?;
    let levels = list(matched, binder, &LEVELS)?;
    let labels = list(matched, binder, &LABELS)?;
    if !levels.is_empty() || !labels.is_empty() {
        inputs = vec![inputs.remove(0).into_category(levels, labels)];
    }
    Ok((inputs, shape))
}

/// Empty if it is not given.
fn list(matched: &Matched, binder: &mut Binder, param: &Param) -> Result<Vector> {
    match matched.given(param.name) {
        Some(expr) => binder.value(expr),
        None => Ok(Vector::numbers([])),
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Levels {
    pub names: Vec<String>,
    /// The levels as values, in the same order.
    pub values: Vector,
    /// The level without a column of its own.
    pub baseline: usize,
    pub sum_to_zero: bool,
}

impl Levels {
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
        let negated = (contrasts && self.sum_to_zero).then_some(self.baseline as u32);
        let indicator = move |row: Option<u32>, level: usize| {
            f64::from(row == Some(level as u32)) - f64::from(row.is_some() && row == negated)
        };
        self.columns(contrasts)
            .flat_map(move |level| found.iter().map(move |&row| indicator(row, level)))
    }

    /// `node` must be attached to `table`.
    pub fn matcher(&self, node: &Node, table: &Table) -> Result<Matcher> {
        let lookup = match node.first_value(table)?.levels() {
            Some(texts) => {
                let levels: HashMap<&String, u32> = self.names.iter().zip(0..).collect();
                Lookup::Codes(texts.iter().map(|text| levels.get(text).copied()).collect())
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

enum Lookup {
    /// The table holds text: the level for each of its codes.
    Codes(Vec<Option<u32>>),
    /// Neither the table nor the levels are text: the levels' values, ascending.
    Values(Vec<f64>),
    /// Only the levels are text, so the table's values are written out and found by name.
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
        let column = self.node.evaluate_at(table, picks)?;
        let column = column.stretched(picks.len())?;
        let values = column.values().iter();
        Ok(values.map(|&value| self.level_of(value, &column)).collect())
    }

    #[inline]
    fn level_of(&self, value: f64, column: &Vector) -> Option<u32> {
        if value.is_nan() {
            return None;
        }
        match &self.lookup {
            Lookup::Codes(levels) => levels[value as usize],
            Lookup::Values(values) => {
                // Adding zero turns -0 into 0.
                let found = values.binary_search_by(|known| known.total_cmp(&(value + 0.0)));
                found.ok().map(|level| level as u32)
            }
            Lookup::Names(levels) => levels.get(&column.spell(value)?).copied(),
        }
    }
}
