//! Functions that make sense only as a formula's term, because they give several columns or none.

pub mod factor;
mod poly;
mod spline;

use super::{Memory, Shape};
use crate::context::MAX_COLUMNS;
use crate::error::{Located, Result};
use crate::expr::polynomial::Polynomial;
use crate::expr::signature::{Matched, Signature, Takes, required, signature};
use crate::expr::{Binder, Node};
use crate::numeric::Quad;
use crate::table::Rows;
use crate::words::grouped;
pub use poly::Poly;
use std::sync::Arc;

/// A basis that has not yet seen data.
pub trait Transform: Send + Sync {
    fn width(&self) -> usize;
    fn memory(&self) -> Memory;
    fn learn(&self, inputs: &[&[f64]], rows: &Rows) -> Result<Arc<dyn Basis>>;

    fn as_poly(&self) -> Option<&Poly> {
        None
    }
}

pub trait Basis: Send + Sync {
    fn width(&self) -> usize;

    /// The columns, end to end.
    fn columns(&self, inputs: &[&[f64]]) -> Vec<f64>;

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
}

type Bound = Result<(Vec<Node>, Shape)>;

pub struct TermFunction {
    pub signature: Signature,
    pub bind: fn(&Matched, &mut Binder) -> Bound,
}

const OFFSET: TermFunction = TermFunction {
    signature: signature(
        "offset",
        "A term whose coefficient is fixed at 1.",
        "load credit\npoisson Cards ~ Student + offset(log(Age))",
        &[required("x", Takes::Rows, "a column or expression")],
    ),
    bind: |matched, binder| Ok((inputs(matched, binder)?, Shape::Offset)),
};

pub static TERM_FUNCTIONS: [TermFunction; 6] = [
    factor::C,
    factor::FACTOR,
    poly::POLY,
    spline::BS,
    spline::NS,
    OFFSET,
];

pub fn find(name: &str) -> Option<&'static TermFunction> {
    TERM_FUNCTIONS
        .iter()
        .find(|entry| entry.signature.name == name)
}

fn inputs(matched: &Matched, binder: &mut Binder) -> Result<Vec<Node>> {
    matched
        .given("x")
        .map(|expr| binder.rows(expr))
        .into_iter()
        .collect()
}

fn count(
    matched: &Matched,
    binder: &mut Binder,
    name: &str,
    least: usize,
) -> Result<Option<usize>> {
    matched
        .get(name)?
        .map(|expr| binder.value(&expr)?.as_count(least).at(&expr.span))
        .transpose()
}

fn check_width(width: f64) -> Result<usize> {
    if width > MAX_COLUMNS as f64 {
        refuse!("this term would have more than {} columns", grouped(MAX_COLUMNS); "ask for a lower degree");
    }
    Ok(width as usize)
}
