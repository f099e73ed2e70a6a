//! What a function declares: its signature, how it treats rows, and what it does to a number.

use super::gaps::Gaps;
use super::observations::Observations;
use crate::error::Result;
use crate::expr::digest::{Amounts, Gist};
use crate::expr::signature::{Param, Signature, Takes, many, required, signature};
use crate::expr::spellings::Spelt;
use crate::table::Vector;
use crate::table::groups::Groups;

pub struct Function {
    pub signature: Signature,
    pub role: Role,
    pub nature: Nature,
    /// What takes a response under this function back to its own units.
    pub inverse: Option<fn(f64) -> f64>,
    pub gaps: Gaps,
    /// How it serves all groups in one pass. Without this, a function that works row by row is run
    /// once for all the rows, and any other once for each group.
    pub grouped: Option<Grouped>,
    /// Stands in for learning and then applying, where nothing is to be kept for other rows.
    pub direct: Option<Run>,
    /// The operand that says which rows belong together, and may be a list of keys.
    pub unit_operand: Option<usize>,
    pub digested: Digested,
}

/// How a summary, or a function that learns, is worked out on a scanned table.
#[derive(Clone, Copy)]
pub enum Digested {
    Never,
    /// From the sums of its one operand.
    Sums(fn(&Amounts) -> Result<Vector>),
    /// Likewise, with the infinite values left out.
    FiniteSums(fn(&Amounts) -> Result<Vector>),
    /// As it is in memory, on the stand-ins of a gist. That may depend on the operands that are
    /// settings, and is `None` if it then needs nothing of the rows.
    StandIn(fn(&[Vector]) -> Option<Gist>),
}

/// How a function treats rows, which decides what a formula learns of it.
pub enum Role {
    /// A function of one number. These come from libm, and so agree on every platform.
    Maths(fn(f64) -> f64),
    /// Each row's result depends on that row alone.
    Each(Run),
    /// One result for all the rows, which a formula learns.
    Summary(Run),
    /// Learns from all the rows, then works row by row.
    Learnt { learn: Run, apply: Apply },
    /// Reads text row by row, and learns only how it is written. It learns that from the column's
    /// whole list of levels, so it is the same whichever rows are in use.
    Reading {
        spelt: Spelt,
        learn: Run,
        read: Read,
    },
    /// Refers to the whole table in its order, whichever rows are in use.
    Ordered(Run),
}

/// What a function does to its first argument, for code that reasons about terms.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Nature {
    Identity,
    /// `(x - centre) / scale`. What it learns is those two numbers.
    Rescaling,
    Logarithm {
        base: f64,
    },
    SquareRoot,
    /// It moves in jumps, so it has no slope.
    Stepwise,
    /// The least or greatest of all its arguments. The function named does that row by row.
    Extreme {
        row_wise: &'static str,
    },
    /// It uses the rows without naming a column.
    RowNumber,
    Other,
}

type Run = fn(&Inputs) -> Result<Vector>;

/// Its second argument is what was learnt.
type Apply = fn(&Inputs, &Vector) -> Result<Vector>;

/// Without what was learnt, the text itself must show how it is written.
type Read = fn(&Inputs, Option<&Vector>) -> Result<Vector>;

/// An argument that takes rows has a value for each row, or is absent; any other is the same for
/// all groups. A summary gives a value for each group, and any other function one for each row.
/// `None` leaves the work, and so the errors, to one run for each group.
type Grouped = fn(&Inputs, &Groups) -> Option<Vector>;

pub struct Inputs<'a> {
    /// One per parameter, an absent one empty; then any number more for a last `many` or `pairs`.
    pub values: &'a [Vector],
    /// For each of `values`, how many observations each element stands for, if not one each. It is
    /// empty where the rows have no frequencies.
    pub frequencies: &'a [Option<Vec<f64>>],
    pub pair_names: &'a [String],
    /// The rows in the whole table.
    pub height: usize,
    /// How many observations the rows in use stand for; only for [`Nature::RowNumber`].
    pub observations: f64,
}

impl Inputs<'_> {
    pub fn frequencies_of(&self, argument: usize) -> Option<&[f64]> {
        self.frequencies.get(argument)?.as_deref()
    }

    /// The frequencies of all the values, end to end; `None` for one each.
    pub fn concatenated_frequencies(&self) -> Option<Vec<f64>> {
        if self.frequencies.iter().all(Option::is_none) {
            return None;
        }
        let mut all = Vec::new();
        for (values, frequencies) in self.values.iter().zip(self.frequencies) {
            match frequencies {
                Some(frequencies) => all.extend(frequencies),
                None => all.resize(all.len() + values.len(), 1.0),
            }
        }
        Some(all)
    }

    /// An argument's values that are not missing.
    pub(super) fn present(&self, argument: usize) -> Observations {
        self.observations(argument, |value| !value.is_nan())
    }

    pub(super) fn observations(&self, argument: usize, keep: impl Fn(f64) -> bool) -> Observations {
        let values = self.values[argument].values();
        Observations::new(values, self.frequencies_of(argument), keep)
    }
}

pub(super) const X: Param = required("x", Takes::Rows, "a value, list or column");

pub(super) const MORE: Param = many("more", Takes::Rows, "further values");

pub(super) const fn function(
    name: &'static str,
    summary: &'static str,
    example: &'static str,
    params: &'static [Param],
    role: Role,
) -> Function {
    Function {
        signature: signature(name, summary, example, params),
        role,
        nature: Nature::Other,
        inverse: None,
        gaps: Gaps::Meant,
        grouped: None,
        direct: None,
        unit_operand: None,
        digested: Digested::Never,
    }
}

impl Function {
    /// The parameter that an operand stands for. The last serves for any further ones.
    pub fn param_of(&self, operand: usize) -> Option<&'static Param> {
        let params = self.signature.params;
        params.get(operand).or(params.last())
    }

    /// Whether an operand may have a value for each row, as opposed to being a setting.
    pub fn takes_rows(&self, operand: usize) -> bool {
        self.param_of(operand)
            .is_none_or(|param| param.takes == Takes::Rows)
    }

    pub(super) const fn with_gaps(self, gaps: Gaps) -> Self {
        Self { gaps, ..self }
    }

    pub(super) const fn grouped_by(self, grouped: Grouped) -> Self {
        Self {
            grouped: Some(grouped),
            ..self
        }
    }

    pub(super) const fn digested(self, digested: Digested) -> Self {
        Self { digested, ..self }
    }

    pub(super) const fn with_unit_at(self, operand: usize) -> Self {
        Self {
            unit_operand: Some(operand),
            ..self
        }
    }

    pub(super) const fn directly(self, direct: Run) -> Self {
        Self {
            direct: Some(direct),
            ..self
        }
    }

    pub(super) const fn of_nature(self, nature: Nature) -> Self {
        Self { nature, ..self }
    }

    pub(super) const fn undone_by(self, inverse: fn(f64) -> f64) -> Self {
        Self {
            inverse: Some(inverse),
            ..self
        }
    }
}
