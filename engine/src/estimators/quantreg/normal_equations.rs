//! The equations of one step of the interior-point method, factored.

use crate::context::Context;
use crate::error::Result;
use crate::numeric::cross::Cross;
use crate::numeric::solve::GrowingFactor;
use crate::numeric::triangular::Triangle;

/// With less than this share of a column left, they hold only rounding.
const CHOLESKY_FLOOR: f64 = 1e-7;

pub enum NormalEquations {
    Full(Triangle<f64>),
    /// The parameters are in reverse, which puts the levels first, where they fill nothing in.
    BesideLevels(GrowingFactor),
}

impl NormalEquations {
    /// `None` where they are singular.
    pub fn factor(gram: Cross, context: &Context) -> Result<Option<Self>> {
        let width = gram.size();
        if gram.levels().is_empty() {
            let gram = gram.matrix();
            let floors = gram.diagonal().map(|square| CHOLESKY_FLOOR * square.sqrt());
            let triangle = Triangle::from_cross_products(&gram, floors.as_slice(), context)?;
            return Ok((triangle.kept.len() == width).then_some(Self::Full(triangle)));
        }
        let mut factor = GrowingFactor::new(gram.into(), 0.0);
        for parameter in (0..width).rev() {
            context.checkpoint()?;
            if factor.push(parameter, CHOLESKY_FLOOR.powi(2)).is_err() {
                return Ok(None);
            }
        }
        Ok(Some(Self::BesideLevels(factor)))
    }

    pub fn solve(&self, mut totals: Vec<f64>) -> Vec<f64> {
        match self {
            Self::Full(triangle) => triangle.solve(&triangle.substitute(totals)),
            Self::BesideLevels(factor) => {
                totals.reverse();
                factor.solve(totals).into_iter().rev().collect()
            }
        }
    }
}
