//! The fits along the values of λ, and the choice among them.

use super::candidates::{Candidates, chosen_step};
use super::path::trusts_cross_products;
use super::settings::Penalised;
use super::units::{Conversion, DataScale};
use super::{least_squares, likelihood};
use crate::context::Context;
use crate::error::Result;
use crate::estimators::standardised::{Scaling, Series};
use crate::model::{Family, Sample};
use crate::numeric::linear::Linear;
use crate::resample::Curve;

pub struct SolvedPath {
    /// With any θ.
    pub family: Family,
    /// In rgs's units, as `lambdas` are.
    pub mix: f64,
    /// Largest first.
    pub lambdas: Vec<f64>,
    /// The fit at each λ.
    pub fits: Vec<Linear>,
    pub chosen: usize,
    pub curve: Option<Curve>,
    /// What each column was divided by.
    pub scales: Vec<f64>,
    pub data_scale: DataScale,
    /// Of the chosen fit.
    pub effective_parameters: f64,
    pub has_converged: bool,
}

impl SolvedPath {
    pub fn lambda(&self) -> f64 {
        self.lambdas[self.chosen]
    }

    pub fn chosen_fit(&self) -> &Linear {
        &self.fits[self.chosen]
    }

    /// One fit's estimate for a column, on the scale that the penalty sees.
    pub fn penalised_estimate(&self, fit: &Linear, column: usize) -> f64 {
        fit.weights[column + 1] * self.scales[column]
    }
}

impl Penalised {
    /// The mix and the values of λ, largest first, in rgs's units.
    fn in_own_units(&self, data: DataScale) -> (f64, Vec<f64>) {
        let Conversion { factor, mix } = self.tool.to_own(self.mix, data);
        let mut lambdas: Vec<f64> = self.lambdas.iter().map(|lambda| lambda * factor).collect();
        lambdas.sort_by(|a, b| b.total_cmp(a));
        lambdas.dedup();
        (mix, lambdas)
    }

    pub(super) fn scaling(&self, sample: &Sample) -> Scaling {
        Scaling {
            centre: sample.formula.intercept,
            scale: self.standardise,
        }
    }

    pub(super) fn solve(&self, sample: &Sample, context: &Context) -> Result<SolvedPath> {
        let family = likelihood::family_for(self.family, sample, context)?;
        let is_least_squares = family == Family::GAUSSIAN;
        let data_scale = DataScale::of(family, sample);
        let (mix, lambdas) = self.in_own_units(data_scale);
        let least = lambdas.last().copied();
        let series = Series {
            sample,
            scaling: self.scaling(sample),
            // Newton's method mends the errors of its cross-products from the rows.
            trust: &|design| Ok(!is_least_squares || trusts_cross_products(design, least, mix)?),
        };
        let folds = match lambdas.len() {
            1 => None,
            _ => Some(sample.any_folds(&self.validation.plan, context)?),
        };
        let prepared = series.prepare(folds.as_ref(), context)?;
        let mut candidates = Candidates {
            mix,
            lambdas,
            folds: folds.as_ref(),
            rule: self.validation.rule,
        };
        let search = if is_least_squares {
            least_squares::search(&mut candidates, &series, &prepared)?
        } else {
            likelihood::search(family, &mut candidates, &series, &prepared)?
        };
        Ok(SolvedPath {
            family,
            mix,
            lambdas: candidates.lambdas,
            fits: search.fits,
            chosen: chosen_step(search.curve.as_ref()),
            curve: search.curve,
            scales: prepared.design.scales,
            data_scale,
            effective_parameters: search.effective_slopes + f64::from(sample.formula.intercept),
            has_converged: search.has_converged,
        })
    }
}
