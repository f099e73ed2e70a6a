//! The penalties as an estimator, and the choice of λ.

use super::fit::PenalisedFit;
use super::path::{default_grid, effective_slopes, solve_path, trusts_cross_products};
use super::settings::Penalised;
use super::units::{Conversion, DataScale};
use crate::error::Result;
use crate::estimators::require_predictors;
use crate::estimators::standardised::{Prepared, Scaling, Series};
use crate::formula::Coding;
use crate::model::{Coefficients, Estimator, Model, Spec, Training};
use crate::numeric::linear::Linear;
use crate::report::figure::Scale;
use crate::resample::{Choice, Curve, Folds, Rule};
use crate::table::Rows;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// The penalties to try, in rgs's units.
struct Candidates {
    mix: f64,
    /// Largest first.
    lambdas: Vec<f64>,
}

/// The fit at each λ, and their scores if there were folds.
struct Search {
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
    ) -> Result<Search> {
        let design = &prepared.design;
        let validate = |folds| self.validate(series, prepared, folds, rule);
        let (whole, validated) = rayon::join(
            || solve_path(design, &self.lambdas, self.mix),
            || folds.map(validate).transpose(),
        );
        let whole = whole?;
        let (curve, folds_converged) = validated?.unzip();
        let path = whole.coefficients.iter();
        Ok(Search {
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

    pub fn solve(&self, spec: &Spec, rows: &Rows) -> Result<PenalisedFit> {
        let training = Training::new(spec, rows, Coding::Contrasts)?;
        require_predictors(&training)?;
        let data_scale = DataScale::of(&training.target(), None);
        let mut candidates = self.given_candidates(data_scale);
        let mix = candidates.mix;
        let least = candidates.lambdas.last().copied();
        let series = Series {
            training: &training,
            scaling: Scaling {
                centre: spec.formula.intercept,
                scale: self.standardise,
            },
            trust: &|design| trusts_cross_products(design, least, mix),
        };
        let folds = match candidates.lambdas.len() {
            1 => None,
            _ => Some(self.validation.plan.split(&training.rows)?),
        };
        let prepared = series.prepare(folds.as_ref())?;
        if candidates.lambdas.is_empty() {
            let observations = training.rows.len() as f64;
            candidates.lambdas = default_grid(&prepared.design, observations, mix)?;
        }
        let search = candidates.search(&series, &prepared, folds.as_ref(), self.validation.rule)?;

        let choice = search.curve.as_ref().map(|curve| curve.choice);
        let chosen = choice.map_or(0, |choice| choice.chosen());
        let linear = search.path[chosen].clone();
        let slopes = effective_slopes(&prepared.design, &linear, candidates.lambdas[chosen], mix)?;
        Ok(PenalisedFit {
            training,
            settings: self.clone(),
            mix,
            lambdas: candidates.lambdas,
            path: search.path,
            chosen,
            curve: search.curve,
            scales: prepared.design.scales,
            data_scale,
            coefficients: Coefficients::without_errors(linear),
            effective_parameters: slopes + f64::from(spec.formula.intercept),
            has_converged: search.has_converged,
        })
    }
}

impl Estimator for Penalised {
    fn name(&self) -> &'static str {
        match self.mix {
            0.0 => "ridge",
            1.0 => "lasso",
            _ => "enet",
        }
    }

    fn fit(&self, spec: &Spec, rows: &Rows) -> Result<Arc<dyn Model>> {
        Ok(Arc::new(self.solve(spec, rows)?))
    }
}
