//! `s(x)`: a curve whose smoothness the estimator chooses.

use super::basis::{Basis, Memory, Smooth, Transform};
use super::cubic::{CubicBasis, MOST_KNOTS, are_apart};
use super::declaration::{Bound, Shape, TermFunction, X, bind_x, count};
use super::stored::{StoredBasis, StoredTransform};
use crate::context::Context;
use crate::error::Result;
use crate::expr::Binder;
use crate::expr::signature::{Matched, Takes, named, optional, signature};
use crate::numeric::stats::{linspace, sorted};
use crate::stored::Remarks;
use crate::syntax::ExprKind;
use crate::table::Rows;
use std::sync::Arc;

const DEFAULT_KNOTS: usize = 10;
/// Through two knots there is only a line.
pub const FEWEST_KNOTS: usize = 3;

pub const S: TermFunction = TermFunction {
    signature: signature(
        "s",
        "A smooth curve, for gam, which chooses how much it bends.",
        "load auto\nmpg ~ s(horsepower)",
        &[
            X,
            optional(
                "k",
                Takes::Value,
                "the number of knots, which limits the bending; by default 10",
            ),
            named(
                "by",
                Takes::Rows,
                "not taken: for a curve in each level of g, write g + s(x):g",
            ),
        ],
    ),
    bind,
};

fn bind(matched: &Matched, binder: &mut Binder) -> Result<Bound> {
    let x = binder.label(matched.given(X.name).expect("it is required"));
    if let Some(by) = matched.given("by") {
        let by = binder.label(by);
        refuse!("a smooth is crossed with {by} as any other term is, and not with by=";
            "write {by} + s({x}):{by}");
    }
    if let Some(second) = matched.given("k")
        && !matches!(second.kind, ExprKind::List(_))
        && binder.value(second)?.len() > 1
    {
        let z = binder.label(second);
        refuse!("a smooth takes one predictor, and then its number of knots";
            "write s({x}) + s({z}), or s({x}):{z} for a curve that varies with {z}");
    }
    let smooth = Smooth::new(x, count(matched, binder, "k", FEWEST_KNOTS)?)?;
    Ok((bind_x(matched, binder)?, Shape::Basis(Arc::new(smooth))))
}

impl Smooth {
    pub fn new(input: String, k: Option<usize>) -> Result<Self> {
        if k.is_some_and(|k| !(FEWEST_KNOTS..=MOST_KNOTS).contains(&k)) {
            refuse!("a smooth has from {FEWEST_KNOTS} to {MOST_KNOTS} knots";
                "k=20 or k=40 is enough for most curves");
        }
        Ok(Self { input, k })
    }

    /// Whether it has that smooth's input, and its knots if it names any.
    pub fn describes(&self, other: &Self) -> bool {
        self.input == other.input && self.k.is_none_or(|k| k == other.knots_wanted())
    }

    /// It gets fewer if there are fewer distinct values.
    pub fn knots_wanted(&self) -> usize {
        self.k.unwrap_or(DEFAULT_KNOTS)
    }
}

/// R's default quantiles, evenly spaced from the least of the ascending values to the greatest.
fn even_quantiles(ascending: &[f64], count: usize) -> Vec<f64> {
    let at = |place: f64| {
        let below = ascending[place.floor() as usize];
        let above = ascending[(place.ceil() as usize).min(ascending.len() - 1)];
        below + place.fract() * (above - below)
    };
    let places = linspace(0.0, (ascending.len() - 1) as f64, count);
    places.into_iter().map(at).collect()
}

impl Transform for Smooth {
    fn width(&self) -> usize {
        self.knots_wanted() - 1
    }

    fn memory(&self) -> Memory {
        Memory::Shape
    }

    fn learn(&self, inputs: &[&[f64]], rows: &Rows, _: &Context) -> Result<Arc<dyn Basis>> {
        let mut distinct = sorted(inputs[0]);
        distinct.dedup();
        let fewest = if rows.is_fold() { 2 } else { FEWEST_KNOTS };
        if distinct.len() < fewest {
            refuse!("a smooth needs at least {FEWEST_KNOTS} distinct values, and there are only {}",
                distinct.len(); "use the column as a plain term, without s()");
        }
        let knots = even_quantiles(&distinct, self.knots_wanted().min(distinct.len()));
        if !are_apart(&knots) {
            refuse!("the values are spread too unevenly for a smooth";
                "look for an extreme value, or smooth their logarithm");
        }
        let basis = CubicBasis::centred(knots, inputs[0], rows.frequencies());
        Ok(Arc::new(basis))
    }

    fn store(&self, _: &mut Remarks) -> StoredTransform {
        StoredTransform::Smooth {
            input: self.input.clone(),
            k: self.k,
        }
    }

    fn as_smooth(&self) -> Option<&Smooth> {
        Some(self)
    }
}

impl Basis for CubicBasis {
    fn width(&self) -> usize {
        self.roughness().len()
    }

    fn columns(&self, inputs: &[&[f64]]) -> Vec<f64> {
        self.at(inputs[0])
    }

    fn store(&self) -> StoredBasis {
        self.stored()
    }

    fn as_smooth(&self) -> Option<&CubicBasis> {
        Some(self)
    }
}
