//! A fit with all that the tests read of it.

use super::axes::{self, Axis, Source};
use crate::analysis::applicability::not_applicable;
use crate::context::Context;
use crate::error::Result;
use crate::model::{
    Dispersion, Distribution, Fit, Inference, Linearisation, Link, Purpose, Sample,
};
use crate::numeric::columns::Columns;
use crate::numeric::kernels::{add_scaled, sum_of_squares};
use crate::numeric::solve::Solution;
use crate::table::Vector;

/// With one degree of freedom, the design fixes the residuals up to their scale.
const LEAST_DF: f64 = 2.0;
/// Beyond this many observations a first look seldom misranks the predictors, and full tests are
/// slow, so fewer are made.
const LARGE_SAMPLE: f64 = 20_000.0;
const SHORTLIST: usize = 8;
const SHORTLIST_IN_LARGE_SAMPLE: usize = 2;

/// Each list has a value for each row of the sample, for one of the observations that it stands
/// for. It is zero where the row is separated.
pub struct Residuals<'a> {
    pub fit: Fit,
    pub context: &'a Context,
    /// The square roots of the working weights.
    pub root_weights: Vec<f64>,
    pub pearson: Vec<f64>,
    /// `None` for normal errors, where they are the same.
    pub deviance: Option<Vec<f64>>,
    pub leverages: Vec<f64>,
    /// Those of `weights=`, which unlike the precisions leave out the trials.
    pub prior_weights: Option<Vec<f64>>,
    /// How many observations the row stands for.
    pub counts: Vec<f64>,
    /// Without absorbed effects, which share in the errors of their own rows.
    pub linear_predictor: Vec<f64>,
    pub predictors: Vec<Axis>,
    /// Pearson's chi-square, which in least squares is the residual sum of squares.
    pub rss: f64,
    /// The observations that are not separated.
    pub n: f64,
}

fn zero_where_missing(mut values: Vec<f64>) -> Vec<f64> {
    for value in values.iter_mut().filter(|value| value.is_nan()) {
        *value = 0.0;
    }
    values
}

impl<'a> Residuals<'a> {
    pub fn of(fit: &Fit, context: &'a Context) -> Result<Self> {
        let view = Linearisation::of(fit, context)?;
        let view = view.ok_or_else(|| not_applicable(fit, "check"))?;
        let sample = view.sample;
        let root_weights = match view.working_weights() {
            Some(weights) => weights.iter().map(|weight| weight.sqrt()).collect(),
            None => vec![1.0; sample.rows.len()],
        };
        let count =
            |(row, &root): (usize, &f64)| f64::from(root > 0.0) * sample.rows.frequency(row);
        let counts: Vec<f64> = root_weights.iter().enumerate().map(count).collect();
        let pearson = zero_where_missing(view.pearson_residuals());
        let deviance = if fit.family().distribution == Distribution::Gaussian {
            None
        } else {
            Some(zero_where_missing(view.deviance_residuals()?))
        };
        let weighting = sample.weighting.as_ref();
        let prior_weights = weighting.map(|it| it.precisions(&sample.rows, context));
        let function = &view.inference.bread().linear;
        let mut linear_predictor = function.apply(&sample.design(context)?)?;
        if let Some(offset) = &sample.offset {
            add_scaled(&mut linear_predictor, 1.0, offset);
        }
        Ok(Self {
            fit: fit.clone(),
            context,
            root_weights,
            prior_weights: prior_weights.transpose()?,
            deviance,
            leverages: zero_where_missing(view.leverages()?),
            linear_predictor,
            predictors: axes::predictors(sample, context)?,
            rss: sum_of_squares(&pearson, Some(&counts)),
            n: counts.iter().sum(),
            pearson,
            counts,
        })
    }

    pub fn sample(&self) -> &Sample {
        self.fit.sample().expect("its residuals came from its rows")
    }

    fn inference(&self) -> &dyn Inference {
        let inference = self.fit.details.inference();
        inference.expect("its residuals came from its scores")
    }

    pub fn bread(&self) -> &Solution {
        self.inference().bread()
    }

    /// The columns of the bread, from which any absorbed effects are taken out.
    pub fn design(&self) -> Result<Box<dyn Columns + '_>> {
        self.inference().score_design(self.sample(), self.context)
    }

    /// The share of the degrees of freedom that absorbed effects take.
    pub fn absorbed_share(&self) -> f64 {
        match self.sample().absorbed[..] {
            [] => 0.0,
            _ => (self.parameters() - self.bread().rank() as f64) / self.n,
        }
    }

    pub fn rows(&self) -> usize {
        self.pearson.len()
    }

    /// In the table, from 1.
    pub fn row_number(&self, position: usize) -> usize {
        self.sample().rows.id(position) + 1
    }

    pub fn separated_rows(&self) -> usize {
        let is_separated = self.inference().is_separated();
        is_separated.iter().filter(|is| **is).count()
    }

    pub fn parameters(&self) -> f64 {
        self.inference().parameters()
    }

    pub fn df(&self) -> f64 {
        self.inference().df_resid()
    }

    pub fn dispersion(&self) -> f64 {
        self.rss / self.df()
    }

    pub fn has_unit_dispersion(&self) -> bool {
        matches!(self.inference().dispersion(), Dispersion::Unit { .. })
    }

    /// Weights may be on any scale, so with them the tests estimate the dispersion.
    pub fn has_known_dispersion(&self) -> bool {
        self.has_unit_dispersion() && self.prior_weights.is_none()
    }

    pub fn has_normal_errors(&self) -> bool {
        self.deviance.is_none()
    }

    pub fn is_least_squares(&self) -> bool {
        self.has_normal_errors() && self.fit.family().link == Link::Identity
    }

    /// The working weight of all the row's observations.
    pub fn weight(&self, row: usize) -> f64 {
        self.counts[row] * self.root_weights[row].powi(2)
    }

    /// Times a row of the design, the gradient of the log-likelihood of all its observations.
    pub fn score(&self, row: usize) -> f64 {
        self.counts[row] * self.root_weights[row] * self.working_residual(row)
    }

    /// Pearson's, with the sign that it has on the link's scale.
    pub fn working_residual(&self, row: usize) -> f64 {
        self.fit.family().link.direction() * self.pearson[row]
    }

    /// Whether the residuals say anything about the errors, and are not just rounding.
    pub fn can_test(&self) -> bool {
        let is_exact = matches!(
            self.inference().dispersion(),
            Dispersion::Estimated(0.0) | Dispersion::Pearson(0.0)
        );
        self.df() >= LEAST_DF && self.rss > 0.0 && !is_exact
    }

    /// The row's observations, unless the fit passes through it whatever its response.
    pub fn free_count(&self, row: usize) -> f64 {
        f64::from(self.leverages[row] < 1.0) * self.counts[row]
    }

    /// They have one variance under the model, whatever their leverage.
    pub fn standardised(&self) -> Vec<f64> {
        let dispersion = self.dispersion();
        let standardise = |(residual, &leverage): (&f64, &f64)| {
            if leverage < 1.0 {
                residual / (dispersion * (1.0 - leverage)).sqrt()
            } else {
                0.0
            }
        };
        let pairs = self.pearson.iter().zip(&self.leverages);
        pairs.map(standardise).collect()
    }

    /// `None` where the fit says nothing that one predictor does not.
    pub fn fitted_axis(&self) -> Option<Axis> {
        let sample = self.sample();
        if self.predictors.len() + usize::from(sample.offset.is_some()) < 2 {
            return None;
        }
        let values = Vector::numbers(self.linear_predictor.iter().copied());
        Axis::of_numbers(Source::Fit, values, sample)
    }

    pub fn is_large(&self) -> bool {
        self.n > LARGE_SAMPLE
    }

    /// How many predictors get a full test.
    pub fn shortlist(&self) -> usize {
        if self.is_large() {
            SHORTLIST_IN_LARGE_SAMPLE
        } else {
            SHORTLIST
        }
    }

    /// The sum of squares that a predictor's columns explain, each beside all the others.
    pub fn explained_by(&self, source: &Source) -> f64 {
        let bread = self.bread();
        let variances = bread.unscaled_variances();
        let recipe = self.fit.recipe();
        let mut total = 0.0;
        for (term, slots) in recipe.formula.terms.iter().zip(&recipe.term_slots) {
            if term.iter().any(|index| source.variables().contains(index)) {
                for slot in slots.clone().filter(|&slot| bread.is_kept(slot)) {
                    total += bread.coefficients[slot].powi(2) / variances[slot];
                }
            }
        }
        total
    }

    /// Up to `count` predictors, those that explain most, in the formula's order.
    pub fn strongest(&self, count: usize) -> Vec<&Axis> {
        let axes = &self.predictors;
        let strength = |axis: &Axis| self.explained_by(&axis.source);
        let strengths: Vec<f64> = axes.iter().map(strength).collect();
        let mut places = axes::highest((0..axes.len()).collect(), &strengths, count);
        places.sort_unstable();
        places.into_iter().map(|place| &axes[place]).collect()
    }

    /// The same model with one observation fewer at this position; `None` if it cannot be fitted.
    pub fn without(&self, position: usize) -> Result<Option<Self>> {
        let sample = self.sample();
        let left = |row: usize| sample.rows.frequency(row) - f64::from(row == position);
        let kept: Vec<usize> = (0..self.rows()).filter(|&row| left(row) > 0.0).collect();
        let mut rows = sample.rows.at(kept.iter().copied());
        if rows.frequencies().is_some() {
            rows = rows.with_frequencies(Some(kept.iter().map(|&row| left(row)).collect()));
        }
        let positions: Vec<u32> = kept.iter().map(|&row| row as u32).collect();
        let rest = sample.subset(&positions, rows);
        let spec = &self.fit.spec;
        let fit = spec.fit_sample(Purpose::Prediction, rest, self.context);
        let fit = if_possible(fit, self.context)?;
        fit.map(|fit| Self::of(&fit, self.context)).transpose()
    }
}

/// For a trial that the data may not allow. Only an interruption is an error.
pub fn if_possible<T>(attempt: Result<T>, context: &Context) -> Result<Option<T>> {
    context.checkpoint()?;
    Ok(attempt.ok())
}
