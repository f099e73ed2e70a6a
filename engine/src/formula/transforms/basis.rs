//! A term of several numeric columns, before and after it has seen data.

use super::cubic::CubicBasis;
use super::stored::{StoredBasis, StoredTransform};
use crate::context::{Context, MAX_COLUMNS};
use crate::error::Result;
use crate::expr::Node;
use crate::expr::polynomial::Polynomial;
use crate::expr::scanned::Learner;
use crate::numeric::Quad;
use crate::stored::Remarks;
use crate::table::Rows;
use crate::words::grouped;
use std::sync::Arc;

/// What a variable takes from the rows that it is learnt on, its levels aside.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Memory {
    Nothing,
    /// Its columns change, but with a constant they span the same space: `poly`, `scale`.
    BasisOnly,
    Shape,
}

/// What a call of `poly` asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PolyOptions {
    pub degree: usize,
    /// Plain powers in place of orthonormal ones.
    pub raw: bool,
}

/// What a call of `s` asked for.
pub struct Smooth {
    /// As it was typed.
    pub input: String,
    /// `None` if it was not given.
    pub k: Option<usize>,
}

/// A basis that has not yet seen data.
pub trait Transform: Send + Sync {
    fn width(&self) -> usize;

    fn memory(&self) -> Memory;

    /// Each of `inputs` has a value for each of `rows`, whose frequencies are all above zero.
    fn learn(&self, inputs: &[&[f64]], rows: &Rows, context: &Context) -> Result<Arc<dyn Basis>>;

    /// On scanned rows, from inputs that have learnt. `None` until the learner has what it asks for.
    fn learn_by(&self, _inputs: &[Node], learner: &mut Learner) -> Result<Option<Arc<dyn Basis>>> {
        Err(learner.rows.table.not_in_memory("this term"))
    }

    fn store(&self, remarks: &mut Remarks) -> StoredTransform;

    fn as_poly(&self) -> Option<PolyOptions> {
        None
    }

    fn as_smooth(&self) -> Option<&Smooth> {
        None
    }
}

pub trait Basis: Send + Sync {
    fn width(&self) -> usize;

    /// The columns, end to end.
    fn columns(&self, inputs: &[&[f64]]) -> Vec<f64>;

    fn store(&self) -> StoredBasis;

    /// What stands in brackets after the term's label.
    fn suffix(&self, column: usize) -> String {
        (column + 1).to_string()
    }

    fn extended_columns(&self, _inputs: &[&[Quad]]) -> Option<Vec<Quad>> {
        None
    }

    /// The columns in powers of the inputs, if they are polynomials.
    fn polynomials(&self, _inputs: &[Polynomial]) -> Option<Vec<Polynomial>> {
        None
    }

    fn as_smooth(&self) -> Option<&CubicBasis> {
        None
    }
}

pub(super) fn check_width(width: f64) -> Result<()> {
    if width > MAX_COLUMNS as f64 {
        refuse!("this term would have more than {} columns", grouped(MAX_COLUMNS);
            "ask for a lower degree");
    }
    Ok(())
}
