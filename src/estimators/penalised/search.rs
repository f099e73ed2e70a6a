//! The fits along the values of λ, and the choice among them.

use super::path::{default_grid, effective_slopes, solve_path, trusts_cross_products};
use super::settings::Penalised;
use super::units::{Conversion, DataScale};
use crate::context::Context;
use crate::error::Result;
use crate::estimators::standardised::{Prepared, Scaling, Series};
use crate::model::Sample;
use crate::numeric::linear::Linear;
use crate::report::figure::Scale;
use crate::resample::{Choice, Curve, Folds, Rule};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

pub struct SolvedPath {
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

/// The penalties to try, in rgs's units.
struct Candidates {
    mix: f64,
    /// Largest first.
    lambdas: Vec<f64>,
}

/// The fit at each λ, and their scores if there were folds.
struct LambdaSearch {
    path: Vec<Linear>,
    curve: Option<Curve>,
    /// In every fold as well.
    has_converged: bool,
}

impl Candidates {
    fn search(
        &self,
        series: &Series,
        prepared: &Prepared,
        folds: Option<&Folds>,
        rule: Rule,
    ) -> Result<LambdaSearch> {
        let design = &prepared.design;
        let validate = |folds| self.validate(series, prepared, folds, rule);
        let (whole, validated) = rayon::join(
            || solve_path(design, &self.lambdas, self.mix),
            || folds.map(validate).transpose(),
        );
        let whole = whole?;
        let (curve, folds_converged) = validated?.unzip();
        let path = whole.coefficients.iter();
        Ok(LambdaSearch {
            path: path.map(|slopes| design.linear(slopes)).collect(),
            curve,
            has_converged: whole.has_converged && folds_converged.unwrap_or(true),
        })
    }

    /// The curve, and whether every fold converged.
    fn validate(
        &self,
        series: &Series,
        prepared: &Prepared,
        folds: &Folds,
        rule: Rule,
    ) -> Result<(Curve, bool)> {
        let has_converged = AtomicBool::new(true);
        let scores = series.validate(prepared, folds, &|design| {
            let path = solve_path(design, &self.lambdas, self.mix)?;
            has_converged.fetch_and(path.has_converged, Relaxed);
            Ok(path.coefficients)
        })?;
        let curve = Curve {
            setting: "lambda".into(),
            scale: Scale::Log,
            values: self.lambdas.clone(),
            choice: Choice::among(&scores, |step| step as f64, rule)?,
            scores,
            folds: folds.description.clone(),
        };
        Ok((curve, has_converged.into_inner()))
    }
}

impl Penalised {
    fn given_candidates(&self, data: DataScale) -> Candidates {
        let Conversion { factor, mix } = self.tool.to_own(self.mix, data);
        let mut lambdas: Vec<f64> = self.lambdas.iter().map(|lambda| lambda * factor).collect();
        lambdas.sort_by(|a, b| b.total_cmp(a));
        lambdas.dedup();
        Candidates { mix, lambdas }
    }

    pub(super) fn scaling(&self, sample: &Sample) -> Scaling {
        Scaling {
            centre: sample.formula.intercept,
            scale: self.standardise,
        }
    }

    pub(super) fn solve(&self, sample: &Sample, context: &Context) -> Result<SolvedPath> {
        let data_scale = DataScale::of(&sample.target(), sample.weights());
        let mut candidates = self.given_candidates(data_scale);
        let mix = candidates.mix;
        let least = candidates.lambdas.last().copied();
        let series = Series {
            sample,
            scaling: self.scaling(sample),
            trust: &|design| trusts_cross_products(design, least, mix),
        };
        let folds = match candidates.lambdas.len() {
            1 => None,
            _ => Some(sample.folds(&self.validation.plan)?),
        };
        let prepared = series.prepare(folds.as_ref(), context)?;
        if candidates.lambdas.is_empty() {
            candidates.lambdas = default_grid(&prepared.design, sample.n(), mix)?;
        }
        let search = candidates.search(&series, &prepared, folds.as_ref(), self.validation.rule)?;

        let choice = search.curve.as_ref().map(|curve| curve.choice);
        let chosen = choice.map_or(0, |choice| choice.chosen());
        let linear = &search.path[chosen];
        let slopes = effective_slopes(&prepared.design, linear, candidates.lambdas[chosen], mix)?;
        Ok(SolvedPath {
            mix,
            lambdas: candidates.lambdas,
            fits: search.path,
            chosen,
            curve: search.curve,
            scales: prepared.design.scales,
            data_scale,
            effective_parameters: slopes + f64::from(sample.formula.intercept),
            has_converged: search.has_converged,
        })
    }
}
