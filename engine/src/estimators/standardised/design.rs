//! Centred and scaled columns, held whole or as their cross-products.
//!
//! With weights, the means, standard deviations (divisor Σw) and cross-products are all weighted,
//! so that RSS is Σ w r².

use super::level_gram::LevelGram;
use super::products::Products;
use crate::context::Context;
use crate::error::Result;
use crate::estimators::features::total_weight;
use crate::model::cached;
use crate::numeric::Matrix;
use crate::numeric::columns::Columns;
use crate::numeric::kernels::{dot, dots_with, sum_of_squares};
use crate::numeric::linear::Linear;
use crate::numeric::matrix::column_of;
use crate::numeric::moments::{Moments, Problem, too_large_to_square};
use crate::numeric::spectrum::Spectrum;
use crate::numeric::stats::weighted_mean;
use std::sync::{Arc, OnceLock};

/// Variation this small, beside the numbers that it was computed from, is their rounding.
const CONSTANT_TOLERANCE: f64 = 1e-13;
/// Up to this many values a design is so quick to decompose that cross-products save nothing.
const SMALL_DESIGN: usize = 20_000;

enum Source {
    CrossProducts(Arc<Matrix>),
    Levels(LevelGram),
    /// Each row is multiplied by the root of its weight. Any rows with the same products serve.
    Columns {
        matrix: Arc<Matrix>,
        response: Vec<f64>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Scaling {
    pub centre: bool,
    pub scale: bool,
}

pub struct Standardised {
    /// Σw, which is also the sum of squares of a centred and scaled column.
    pub total_weight: f64,
    /// One for each column.
    pub centres: Vec<f64>,
    /// One for each column. A constant column has scale 0, and is all zeros.
    pub scales: Vec<f64>,
    pub response_centre: f64,
    pub response_squares: f64,
    /// Each column's product with the response.
    pub xty: Vec<f64>,
    source: Source,
    spectrum: OnceLock<Spectrum>,
    /// For the spectrum, which is computed when first asked for, and for the solvers.
    context: Context,
}

impl Scaling {
    fn centre_for(self, mean: f64) -> f64 {
        if self.centre { mean } else { 0.0 }
    }

    fn scale_for(self, mean: f64, sd: f64) -> f64 {
        if sd <= CONSTANT_TOLERANCE * mean.abs() {
            // Without centring, a constant other than zero is a column like any other.
            f64::from(!self.centre && mean != 0.0)
        } else if self.scale {
            sd
        } else {
            1.0
        }
    }

    /// The sum of products of two slots, about their centres.
    fn product(self, moments: &Moments, a: usize, b: usize) -> f64 {
        let of_means = if self.centre {
            0.0
        } else {
            moments.weight() * moments.mean(a) * moments.mean(b)
        };
        moments.centred(a, b) + of_means
    }

    /// Of the columns times these factors.
    fn level_gram(self, moments: &Moments, factors: &[f64]) -> LevelGram {
        let slots = Vec::from_iter(0..moments.response());
        let mut cross = moments.cross.restricted_to(&slots);
        if !self.centre {
            cross = cross.moved(&moments.shift);
        }
        LevelGram::new(&cross, factors, self.centre)
    }
}

fn slot_sd(moments: &Moments, slot: usize) -> f64 {
    let squares = moments.centred(slot, slot);
    // A column that is constant in these rows, but not at the shift, leaves only rounding.
    if squares > CONSTANT_TOLERANCE * moments.cross[(slot, slot)] {
        (squares / moments.weight()).sqrt()
    } else {
        0.0
    }
}

/// Zero for a scale of zero, which is that of a column of zeros.
pub fn divided(value: f64, scale: f64) -> f64 {
    if scale > 0.0 { value / scale } else { 0.0 }
}

/// The problem whose moments [`Standardised::from_moments`] takes.
pub(super) fn with_intercept<'a>(
    columns: &'a dyn Columns,
    response: &'a [f64],
    weights: Option<&'a [f64]>,
) -> Problem<'a> {
    Problem {
        columns,
        response,
        weights,
        intercept: true,
    }
}

impl Standardised {
    /// By cross-products where they suit and `trust` accepts the result, and otherwise from the
    /// columns.
    pub fn new(
        columns: &dyn Columns,
        response: &[f64],
        weights: Option<&[f64]>,
        scaling: Scaling,
        trust: impl Fn(&Self) -> Result<bool>,
    ) -> Result<Self> {
        if Self::suits_cross_products(columns) {
            let moments = Moments::of(&with_intercept(columns, response, weights))?;
            let quick = Self::from_moments(&moments, scaling, columns.context());
            if trust(&quick)? {
                return Ok(quick);
            }
        }
        Self::from_columns(columns, response, weights, scaling)
    }

    /// Cross-products serve for tall designs; small and wide ones are held whole.
    pub fn suits_cross_products(columns: &dyn Columns) -> bool {
        let rows = columns.row_count();
        let slots = columns.layout().slots;
        rows > slots && rows * slots > SMALL_DESIGN
    }

    pub fn from_moments(moments: &Moments, scaling: Scaling, context: &Context) -> Self {
        let response = moments.response();
        let width = response - 1;
        let centre = |slot: usize| scaling.centre_for(moments.mean(slot));
        let scale = |slot| scaling.scale_for(moments.mean(slot), slot_sd(moments, slot));
        let product = |a: usize, b: usize| scaling.product(moments, a, b);

        let scales: Vec<f64> = (1..response).map(scale).collect();
        let factors: Vec<f64> = scales.iter().map(|&scale| divided(1.0, scale)).collect();
        let source = if moments.cross.levels().is_empty() {
            let entry = |a: usize, b: usize| product(a + 1, b + 1) * factors[a] * factors[b];
            Source::CrossProducts(Matrix::from_fn(width, width, entry).into())
        } else {
            Source::Levels(scaling.level_gram(moments, &factors))
        };
        let xty = (0..width)
            .map(|column| product(column + 1, response) * factors[column])
            .collect();
        Self {
            total_weight: moments.weight(),
            centres: (1..response).map(centre).collect(),
            scales,
            response_centre: centre(response),
            response_squares: product(response, response).max(0.0),
            xty,
            source,
            spectrum: OnceLock::new(),
            context: context.clone(),
        }
    }

    pub fn from_columns(
        columns: &dyn Columns,
        response: &[f64],
        weights: Option<&[f64]>,
        scaling: Scaling,
    ) -> Result<Self> {
        let mut matrix = columns.whole()?;
        let total_weight = total_weight(weights, response.len());
        let roots: Vec<f64> = weights.into_iter().flatten().map(|it| it.sqrt()).collect();
        let (mut centres, mut scales) = (Vec::new(), Vec::new());
        for column in matrix.as_mut_slice().chunks_mut(response.len().max(1)) {
            let mean = weighted_mean(column, weights);
            // Not `weighted_sd`, whose second mean and scalar sum are slow on thousands of columns.
            let deviations: Vec<f64> = column.iter().map(|value| value - mean).collect();
            let sd = (sum_of_squares(&deviations, weights) / total_weight).sqrt();
            let (centre, scale) = (scaling.centre_for(mean), scaling.scale_for(mean, sd));
            let factor = divided(1.0, scale);
            column
                .iter_mut()
                .for_each(|it| *it = (*it - centre) * factor);
            multiply(column, &roots);
            centres.push(centre);
            scales.push(scale);
        }
        let response_centre = scaling.centre_for(weighted_mean(response, weights));
        let centred = response.iter().map(|value| value - response_centre);
        let mut response: Vec<f64> = centred.collect();
        multiply(&mut response, &roots);

        let response_squares = dot(&response, &response);
        let column_squares = dot(matrix.as_slice(), matrix.as_slice());
        if !(response_squares + dot(&scales, &scales) + column_squares).is_finite() {
            return Err(too_large_to_square());
        }
        Ok(Self {
            total_weight,
            centres,
            scales,
            response_centre,
            response_squares,
            xty: products_with(&matrix, &response),
            source: Source::Columns {
                matrix: matrix.into(),
                response,
            },
            spectrum: OnceLock::new(),
            context: columns.context().clone(),
        })
    }

    /// The same design, held as some rows that have the cross-products of its slots and response,
    /// all less `shift`.
    pub(super) fn with_factor(self, factor: Matrix, shift: &[f64]) -> Self {
        let centred = |row: usize, slot: usize, centre: f64| {
            factor[(row, slot)] + (shift[slot] - centre) * factor[(row, 0)]
        };
        let matrix = Matrix::from_fn(factor.nrows(), self.width(), |row, column| {
            divided(
                centred(row, column + 1, self.centres[column]),
                self.scales[column],
            )
        });
        let response = |row| centred(row, self.width() + 1, self.response_centre);
        let response: Vec<f64> = (0..factor.nrows()).map(response).collect();
        Self {
            xty: products_with(&matrix, &response),
            source: Source::Columns {
                matrix: matrix.into(),
                response,
            },
            spectrum: OnceLock::new(),
            ..self
        }
    }

    pub fn context(&self) -> &Context {
        &self.context
    }

    pub fn width(&self) -> usize {
        self.scales.len()
    }

    pub fn products(&self) -> Products {
        match &self.source {
            Source::CrossProducts(xtx) => Products::Held(xtx.clone()),
            Source::Levels(gram) => Products::Levels(gram.clone()),
            Source::Columns { matrix, .. } => Products::of_columns(matrix.clone()),
        }
    }

    /// `None` unless it is held as cross-products, with levels eliminated.
    pub fn level_gram(&self) -> Option<&LevelGram> {
        match &self.source {
            Source::Levels(gram) => Some(gram),
            _ => None,
        }
    }

    /// The largest size of a column's product with the response.
    pub fn largest_xty(&self) -> f64 {
        let sizes = self.xty.iter().map(|product| product.abs());
        sizes.fold(0.0, f64::max)
    }

    pub fn spectrum(&self) -> Result<&Spectrum> {
        cached(&self.spectrum, || match &self.source {
            Source::CrossProducts(xtx) => {
                Spectrum::of_cross_products(xtx, &self.xty, &self.context)
            }
            Source::Levels(gram) => {
                Spectrum::of_cross_products(&gram.matrix()?, &self.xty, &self.context)
            }
            Source::Columns { matrix, response } => {
                Spectrum::of_columns(matrix, response, &self.context)
            }
        })
    }

    /// Coefficients of the standardised columns as a function of the original ones.
    pub fn linear(&self, coefficients: &[f64]) -> Linear {
        let pairs = coefficients.iter().zip(&self.scales);
        let slopes = pairs.map(|(&coefficient, &scale)| divided(coefficient, scale));
        Linear {
            weights: [self.response_centre].into_iter().chain(slopes).collect(),
            shift: [&[0.0], &self.centres[..]].concat(),
        }
    }
}

/// With no factors, it changes nothing.
fn multiply(values: &mut [f64], factors: &[f64]) {
    for (value, factor) in values.iter_mut().zip(factors) {
        *value *= factor;
    }
}

fn products_with(matrix: &Matrix, values: &[f64]) -> Vec<f64> {
    dots_with(matrix.ncols(), |column| column_of(matrix, column), values)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::estimators::features::fixture::{Sample, assert_close};

    /// Everything that a fit takes from a design.
    fn summary(design: &Standardised) -> Vec<f64> {
        let totals = [
            design.total_weight,
            design.response_centre,
            design.response_squares,
        ];
        [
            &totals[..],
            &design.centres,
            &design.scales,
            &design.xty,
            &design.products().between(1, &[0, 1, 2]),
            &design.spectrum().unwrap().values,
        ]
        .concat()
    }

    #[test]
    fn frequencies_standardise_as_copies_do_by_either_route() {
        for (rows, by_cross_products) in [(30, false), (6000, true)] {
            let sample = Sample::new(rows, 3);
            let columns = sample.design();
            let weights = Some(&sample.frequencies[..]);
            let copies = sample.expanded();
            assert_eq!(
                Standardised::suits_cross_products(&columns),
                by_cross_products
            );
            for (centre, scale) in [(true, true), (true, false), (false, true)] {
                let scaling = Scaling { centre, scale };
                let counted =
                    Standardised::new(&columns, &sample.target, weights, scaling, |_| Ok(true));
                let expanded =
                    Standardised::from_columns(&copies.design(), &copies.target, None, scaling);
                assert_close(
                    &summary(&counted.unwrap()),
                    &summary(&expanded.unwrap()),
                    1e-10,
                );
            }
        }
    }
}
