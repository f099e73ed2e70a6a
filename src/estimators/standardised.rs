//! A design with its columns standardised, for the estimators that shrink or rotate them, and its cross-validation.

use crate::error::Result;
use crate::formula::{Coding, Memory, Unseen};
use crate::model::Training;
use crate::numeric::Matrix;
use crate::numeric::columns::Columns;
use crate::numeric::kernels::dot;
use crate::numeric::linear::Linear;
use crate::numeric::moments::{Moments, Problem};
use crate::numeric::spectrum::Spectrum;
use crate::numeric::stats::{mean, population_sd};
use crate::resample::{Folds, Loss, Score};
use std::borrow::Cow;
use std::sync::OnceLock;

enum Source {
    CrossProducts(Matrix),
    Columns { matrix: Matrix, response: Vec<f64> },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Scaling {
    pub centre: bool,
    pub scale: bool,
}

pub struct Standardised {
    pub rows: usize,
    /// One for each column. A constant column has scale 0, and is all zeros.
    pub centres: Vec<f64>,
    pub scales: Vec<f64>,
    pub response_centre: f64,
    pub response_squares: f64,
    /// Each column's product with the response.
    pub xty: Vec<f64>,
    source: Source,
    spectrum: OnceLock<Spectrum>,
}

impl Scaling {
    fn divisor(self, mean: f64, deviation: f64) -> f64 {
        let is_constant = deviation <= 1e-13 * mean.abs();
        match is_constant {
            true => f64::from(!self.centre && mean != 0.0),
            false if self.scale => deviation,
            false => 1.0,
        }
    }
}

impl Standardised {
    /// Cross-products serve for tall designs; small and wide ones are held whole.
    pub fn suits_cross_products(columns: &dyn Columns) -> bool {
        let (rows, slots) = (columns.row_count(), columns.layout().slots);
        rows > slots && rows * slots > 20_000
    }

    pub fn from_moments(moments: &Moments, scaling: Scaling) -> Self {
        let (response, rows) = (moments.response(), moments.weight());
        let product = |a: usize, b: usize| {
            moments.centred(a, b)
                + if scaling.centre {
                    0.0
                } else {
                    rows * moments.mean(a) * moments.mean(b)
                }
        };
        let centre = |slot: usize| {
            if scaling.centre {
                moments.mean(slot)
            } else {
                0.0
            }
        };
        // A column that is constant in these rows, but not at the shift, leaves only rounding.
        let deviation = |slot| {
            if moments.centred(slot, slot) > 1e-13 * moments.cross[(slot, slot)] {
                (moments.centred(slot, slot) / rows).sqrt()
            } else {
                0.0
            }
        };
        let scales: Vec<f64> = (1..response)
            .map(|slot| scaling.divisor(moments.mean(slot), deviation(slot)))
            .collect();
        let factors: Vec<f64> = scales
            .iter()
            .map(|scale| if *scale > 0.0 { scale.recip() } else { 0.0 })
            .collect();
        Self {
            rows: moments.rows,
            centres: (1..response).map(centre).collect(),
            response_centre: centre(response),
            response_squares: product(response, response).max(0.0),
            xty: (1..response)
                .map(|slot| product(slot, response) * factors[slot - 1])
                .collect(),
            source: Source::CrossProducts(Matrix::from_fn(scales.len(), scales.len(), |a, b| {
                product(a + 1, b + 1) * factors[a] * factors[b]
            })),
            scales,
            spectrum: OnceLock::new(),
        }
    }

    pub fn from_columns(columns: &dyn Columns, response: &[f64], scaling: Scaling) -> Result<Self> {
        let (mut matrix, mut centres, mut scales) = (columns.whole()?, Vec::new(), Vec::new());
        for mut column in matrix.column_iter_mut() {
            let (middle, deviation) = (mean(column.as_slice()), population_sd(column.as_slice()));
            let (centre, scale) = (
                if scaling.centre { middle } else { 0.0 },
                scaling.divisor(middle, deviation),
            );
            column.apply(|value| {
                *value = if scale > 0.0 {
                    (*value - centre) / scale
                } else {
                    0.0
                }
            });
            centres.push(centre);
            scales.push(scale);
        }
        let response_centre = if scaling.centre { mean(response) } else { 0.0 };
        let response: Vec<f64> = response
            .iter()
            .map(|value| value - response_centre)
            .collect();
        let (xty, response_squares) = (
            matrix
                .column_iter()
                .map(|column| dot(column.as_slice(), &response))
                .collect(),
            dot(&response, &response),
        );
        if !(response_squares + dot(&scales, &scales) + dot(matrix.as_slice(), matrix.as_slice()))
            .is_finite()
        {
            refuse!("a column's values are too large to square (over 1e150)"; "change its units");
        }
        Ok(Self {
            rows: response.len(),
            centres,
            scales,
            response_centre,
            response_squares,
            xty,
            source: Source::Columns { matrix, response },
            spectrum: OnceLock::new(),
        })
    }

    /// By cross-products where they suit and `trust` accepts the result, and otherwise from the columns.
    pub fn new(
        columns: &dyn Columns,
        response: &[f64],
        scaling: Scaling,
        trust: impl Fn(&Self) -> Result<bool>,
    ) -> Result<Self> {
        if Self::suits_cross_products(columns) {
            let quick = Self::from_moments(
                &Moments::of(&Problem {
                    columns,
                    response,
                    weights: None,
                    intercept: true,
                })?,
                scaling,
            );
            if trust(&quick)? {
                return Ok(quick);
            }
        }
        Self::from_columns(columns, response, scaling)
    }

    pub fn width(&self) -> usize {
        self.scales.len()
    }

    /// One column's products with all the columns.
    pub fn products(&self, column: usize) -> Cow<'_, [f64]> {
        match &self.source {
            Source::CrossProducts(cross) => {
                cross.as_slice()[column * self.width()..][..self.width()].into()
            }
            Source::Columns { matrix, .. } => matrix
                .column_iter()
                .map(|other| dot(other.as_slice(), matrix.column(column).as_slice()))
                .collect(),
        }
    }

    pub fn spectrum(&self) -> Result<&Spectrum> {
        crate::model::cached(&self.spectrum, || match &self.source {
            Source::CrossProducts(cross) => Ok(Spectrum::of_cross_products(cross, &self.xty)),
            Source::Columns { matrix, response } => Spectrum::of_columns(matrix, response),
        })
    }

    /// Whether cross-products lose few digits once `ridge` is added to their diagonal.
    pub fn is_well_conditioned(&self, ridge: f64) -> Result<bool> {
        let values = &self.spectrum()?.values;
        let varying = self.scales.iter().filter(|scale| **scale > 0.0).count();
        Ok(varying == 0 || values[varying - 1] + ridge >= 1e-9 * values[0])
    }

    /// Coefficients of the standardised columns as a function of the original ones.
    pub fn linear(&self, coefficients: &[f64]) -> Linear {
        let weights = coefficients
            .iter()
            .zip(&self.scales)
            .map(|(value, scale)| if *scale > 0.0 { value / scale } else { 0.0 });
        Linear {
            weights: [self.response_centre].into_iter().chain(weights).collect(),
            shift: [&[0.0], &self.centres[..]].concat(),
        }
    }
}

/// A series of fits to a standardised design, which is to be cross-validated.
pub struct Series<'a> {
    pub training: &'a Training,
    pub scaling: Scaling,
    /// Whether cross-products are accurate enough for these fits.
    pub trust: &'a (dyn Fn(&Standardised) -> Result<bool> + Sync),
}

impl Series<'_> {
    /// The whole design, and each fold's moments if they can stand in for its rows. They can when no term learns from
    /// the rows; even `poly`, whose span is fixed, changes what a penalty means.
    pub fn prepare(&self, folds: Option<&Folds>) -> Result<(Standardised, Option<Vec<Moments>>)> {
        let (design, target) = (self.training.design()?, self.training.target());
        let problem = Problem {
            columns: &design,
            response: &target,
            weights: None,
            intercept: true,
        };
        if let Some(folds) = folds.filter(|_| {
            self.training.spec.formula.memory() == Memory::Nothing
                && Standardised::suits_cross_products(&design)
        }) && let Some(by_group) = folds.moments(&design, &problem)?
        {
            let whole = Standardised::from_moments(&Moments::merged(&by_group), self.scaling);
            if (self.trust)(&whole)? {
                return Ok((whole, Some(by_group)));
            }
        }
        Ok((
            Standardised::new(&design, &target, self.scaling, self.trust)?,
            None,
        ))
    }

    /// `fit` gives the coefficients of each candidate.
    pub fn validate(
        &self,
        folds: &Folds,
        by_group: Option<&[Moments]>,
        fit: impl Fn(&Standardised) -> Result<Vec<Vec<f64>>> + Sync + Send,
    ) -> Result<Vec<Score>> {
        let losses = |standardised: &Standardised, test: &Moments| {
            Ok(fit(standardised)?
                .iter()
                .map(|coefficients| Loss {
                    total: test.squared_error(&standardised.linear(coefficients)),
                    count: test.weight(),
                })
                .collect())
        };
        let by_fold = folds.each(|fold| {
            if let Some(by_group) = by_group {
                return losses(
                    &Standardised::from_moments(
                        &folds.training_moments(by_group, fold),
                        self.scaling,
                    ),
                    &by_group[fold],
                );
            }
            let training =
                Training::new(&self.training.spec, &folds.train(fold), Coding::Contrasts)?;
            let standardised = Standardised::new(
                &training.design()?,
                &training.target(),
                self.scaling,
                self.trust,
            )?;
            let (design, target) = training.held_out(&folds.test(fold), Unseen::Missing)?;
            let predicted = |coefficients: &Vec<f64>| {
                Ok(Loss::squared(
                    &target,
                    &standardised.linear(coefficients).apply(&design)?,
                ))
            };
            match Standardised::suits_cross_products(&design) {
                true => losses(
                    &standardised,
                    &Moments::of(&Problem {
                        columns: &design,
                        response: &target,
                        weights: None,
                        intercept: true,
                    })?,
                ),
                false => fit(&standardised)?.iter().map(predicted).collect(),
            }
        })?;
        Ok(Score::per_candidate(&by_fold))
    }
}
