//! What a function declares: its signature, how it treats rows, and what it does to a number.

use crate::error::Result;
use crate::expr::signature::{Param, Signature, Takes, required, signature};
use crate::table::Vector;

pub struct Function {
    pub signature: Signature,
    pub role: Role,
    pub nature: Nature,
    /// What takes a response under this function back to its own units.
    pub inverse: Option<fn(f64) -> f64>,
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
    /// It uses the rows without naming a column.
    RowNumber,
    Other,
}

type Run = fn(&Inputs) -> Result<Vector>;

/// Its second argument is what was learnt.
type Apply = fn(&Inputs, &Vector) -> Result<Vector>;

pub struct Inputs<'a> {
    /// One per parameter, an absent one empty; then any number more for a last `many` or `pairs`.
    pub values: &'a [Vector],
    pub pair_names: &'a [String],
    /// The rows in the whole table.
    pub height: usize,
}

pub(super) const X: Param = required("x", Takes::Rows, "a value, list or column");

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
    }
}

impl Function {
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
