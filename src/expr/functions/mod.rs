//! The functions of expressions. Each is declared once, with the role that decides how formulas treat it.

mod categories;
mod dates;
mod maths;
mod rows;
mod summaries;
mod text;

use super::signature::{Param, Signature, Takes, required, signature};
use crate::error::Result;
use crate::table::Vector;
pub use rows::{INDEX, index};

pub struct Inputs<'a> {
    /// One per parameter, an absent one empty; then any number more for a last `many` or `pairs`.
    pub values: &'a [Vector],
    pub pair_names: &'a [String],
    /// The rows in the whole table.
    pub height: usize,
}

type Run = fn(&Inputs) -> Result<Vector>;

pub enum Role {
    /// A function of one number. These come from libm, and so agree on every platform.
    Maths(fn(f64) -> f64),
    /// Each row's result depends on that row alone.
    Each(Run),
    /// One result for all the rows, which a formula learns.
    Summary(Run),
    /// Learns from all the rows, then works row by row.
    Learnt {
        learn: Run,
        apply: fn(&Inputs, &Vector) -> Result<Vector>,
    },
    /// Refers to the whole table in its order, whichever rows are in use.
    Ordered(Run),
}

pub struct Function {
    pub signature: Signature,
    pub role: Role,
}

const X: Param = required("x", Takes::Rows, "a value, list or column");

const fn function(
    name: &'static str,
    summary: &'static str,
    example: &'static str,
    params: &'static [Param],
    role: Role,
) -> Function {
    Function {
        signature: signature(name, summary, example, params),
        role,
    }
}

/// Resolved when names are bound, so it has no role.
pub static QUOTE: Signature = signature(
    "Q",
    "The column with this name, as in patsy. The name may be in a variable.",
    "load credit\nfor name in [\"Age\", \"Rating\"] { print name, ols(Balance ~ Q(name)).r2 }",
    &[required("name", Takes::Value, "the column's name, as text")],
);

pub static FAMILIES: [(&str, &[Function]); 6] = [
    ("Arithmetic", maths::FUNCTIONS),
    ("Summaries", summaries::FUNCTIONS),
    ("Rows and missing values", rows::FUNCTIONS),
    ("Text", text::FUNCTIONS),
    ("Categories", categories::FUNCTIONS),
    ("Dates", dates::FUNCTIONS),
];

pub fn all() -> impl Iterator<Item = &'static Function> {
    FAMILIES.iter().flat_map(|(_, functions)| *functions)
}

/// numpy's spellings, such as `np.log`, are the same functions.
pub fn find(name: &str) -> Option<&'static Function> {
    let name = ["np.", "numpy."]
        .iter()
        .find_map(|prefix| name.strip_prefix(prefix))
        .unwrap_or(name);
    all().find(|function| function.signature.name == name)
}
