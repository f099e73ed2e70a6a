//! What the error in absorbed effects does to an average of predictions.
//!
//! Let u be the average's derivative in each row's effect, W the fit's weights, and h the fit of
//! u / W on the groups, less its mean. The effects follow the coefficients, which takes XᵀWh from
//! the gradient; and they have an error of their own, the sum of h times the rows' scores. The mean
//! of u / W belongs to the constant, whose error the coefficients' covariance has already.

use super::average::Average;
use super::population::Population;
use super::scale::Scale;
use super::sums::weighted_rows;
use crate::context::{Context, require_memory};
use crate::error::Result;
use crate::model::{Clustering, CovarianceKind, Dispersion, Fit, Inference, Sample};
use crate::numeric::absorb::Absorber;
use crate::numeric::kernels::add_scaled;
use crate::numeric::levels::is_nested;
use crate::numeric::stats::sum;

/// u / W is a constant but for rounding if it departs from its mean by less than this share.
const ROUNDING: f64 = 1e-10;

/// An average over one group of the population.
pub(super) struct Dependence<'a> {
    pub average: &'a mut Average,
    pub group: usize,
    /// Its derivative in the linear predictor, for each row of the whole population.
    pub derivatives: &'a [f64],
}

pub(super) struct AbsorbedEffects<'a> {
    fit: &'a Fit,
    sample: &'a Sample,
    /// W, frequencies included.
    weights: Vec<f64>,
    /// What multiplies h in each row's part of the error.
    noise: Vec<f64>,
    /// Empty unless the errors are clustered.
    clusters: Vec<Clusters>,
    context: &'a Context,
}

struct Clusters {
    clustering: Clustering,
    /// A cluster's scores then sum to zero, and say nothing of its effects' error. The spread of
    /// the effects between clusters stands in for them: it holds that error, and more.
    hold_groups: bool,
}

impl<'a> AbsorbedEffects<'a> {
    pub fn of(fit: &'a Fit, context: &'a Context) -> Result<Self> {
        let sample = fit.sample()?;
        let inference = fit.details.inference();
        let scores = inference.map(|it| it.scores(sample, context)).transpose()?;
        let (Some(inference), Some(scores)) = (inference, scores.flatten()) else {
            refuse!("internal fault: a model with absorbed effects gives no scores";
                "this is a bug in rgs; please report it with the statement");
        };
        let frequency = |row: usize| sample.rows.frequency(row);
        let working = |row: usize| scores.working_weights.as_ref().map_or(1.0, |all| all[row]);
        let rows = || 0..sample.rows.len();
        let weights: Vec<f64> = rows().map(|row| frequency(row) * working(row)).collect();
        let score = |row: usize| scores.residuals[row] * (sample.n() / inference.df_resid()).sqrt();
        let kind = fit.covariance().map(|covariance| covariance.vcov());
        let mut clusters = Vec::new();
        let noise = match kind.filter(|kind| kind.is_sandwich()) {
            Some(CovarianceKind::Clustered { .. }) => {
                clusters = Clusters::all_of(sample)?;
                rows().map(|row| frequency(row) * score(row)).collect()
            }
            Some(_) => rows().map(|it| frequency(it).sqrt() * score(it)).collect(),
            None => {
                let dispersion = dispersion(inference, kind);
                weights.iter().map(|it| (dispersion * it).sqrt()).collect()
            }
        };
        Ok(Self {
            fit,
            sample,
            weights,
            noise,
            clusters,
            context,
        })
    }

    /// For averages over the model's own rows, whose linear predictors are `eta`.
    pub fn allow_for(
        &self,
        dependences: Vec<Dependence>,
        population: &Population,
        eta: &[f64],
        scale: &Scale,
    ) -> Result<()> {
        let rows = &self.sample.rows;
        let numbers = dependences.len() as f64 * rows.len() as f64;
        require_memory(numbers, "the standard errors of so many averages")?;
        let codes = self.sample.absorbed_codes();
        let absorber = Absorber::new(&codes, Some(&self.weights), self.context)?;
        let by_id = rows.padded(&Vec::from_iter((0..rows.len()).map(|at| at as f64)));
        let positions = Vec::from_iter(population.rows.ids().map(|id| by_id[id] as usize));
        let effects = self.effects();
        for dependence in dependences {
            let [mut derivatives, mut owed, mut shares] = [(); 3].map(|_| vec![0.0; rows.len()]);
            for row in population.groups[dependence.group].clone() {
                let at = positions[row];
                let (with, without) = (scale.at(eta[row]), scale.at(eta[row] - effects[at]));
                derivatives[at] = dependence.derivatives[row];
                shares[at] = population.weights[row];
                if with.first != 0.0 {
                    owed[at] = derivatives[at] * (with.value - without.value) / with.first;
                }
            }
            let fitted = self.fit_on_groups(&derivatives, &absorber)?;
            if let Some(fitted) = &fitted {
                self.follow_coefficients(dependence.average, fitted)?;
            }
            dependence.average.own_error = self.error(fitted.as_deref(), owed, &shares);
        }
        Ok(())
    }

    /// For an average of linear predictors in the average group.
    pub fn allow_for_constant(&self, average: &mut Average) {
        let total = sum(&self.weights);
        let shares = Vec::from_iter(self.weights.iter().map(|weight| weight / total));
        let pairs = shares.iter().zip(self.effects());
        let of_constant = average.gradient.at(0);
        let owed = pairs.map(|(share, effect)| of_constant * share * effect);
        average.own_error = self.error(None, owed.collect(), &shares);
    }

    /// Each row's sum of effects.
    fn effects(&self) -> Vec<f64> {
        let mut totals = vec![0.0; self.weights.len()];
        for (effects, groups) in
            (self.fit.predictor.group_effects.iter()).zip(&self.sample.absorbed)
        {
            for (total, &code) in totals.iter_mut().zip(groups.codes.iter()) {
                *total += effects.values[code as usize];
            }
        }
        totals
    }

    /// h; `None` if it is zero.
    fn fit_on_groups(&self, derivatives: &[f64], absorber: &Absorber) -> Result<Option<Vec<f64>>> {
        let mean = sum(derivatives) / sum(&self.weights);
        let centred = |(u, &w): (&f64, &f64)| if w > 0.0 { u / w - mean } else { 0.0 };
        let mut fitted = Vec::from_iter(derivatives.iter().zip(&self.weights).map(centred));
        if fitted.iter().all(|it| it.abs() <= ROUNDING * mean.abs()) {
            return Ok(None);
        }
        let mut residuals = [fitted.clone()];
        absorber.demean(&mut residuals)?;
        add_scaled(&mut fitted, -1.0, &residuals[0]);
        Ok(Some(fitted))
    }

    fn follow_coefficients(&self, average: &mut Average, fitted: &[f64]) -> Result<()> {
        let weighted = Vec::from_iter(fitted.iter().zip(&self.weights).map(|(h, w)| h * w));
        let design = self.sample.design(self.context)?;
        let sums = weighted_rows(&design, &(0..fitted.len()), &[&weighted])?.remove(0);
        average.add_to_slopes(-1.0, &sums);
        Ok(())
    }

    /// Independent parts of the error. `owed` is what each row's effects add to the average, in
    /// which it has a share.
    fn error(&self, fitted: Option<&[f64]>, mut owed: Vec<f64>, shares: &[f64]) -> Vec<f64> {
        let part = |row: usize| fitted.map_or(0.0, |fitted| fitted[row] * self.noise[row]);
        if self.clusters.is_empty() {
            return (0..fitted.map_or(0, <[f64]>::len)).map(part).collect();
        }
        let total = sum(&owed);
        add_scaled(&mut owed, -total, shares);
        let mut parts = Vec::new();
        for Clusters {
            clustering,
            hold_groups,
        } in &self.clusters
        {
            let count = clustering.count as f64;
            let factor = f64::from(*hold_groups) * (count / (count - 1.0)).sqrt();
            parts.extend(clustering.totals(|row| part(row) + factor * owed[row]));
        }
        parts
    }
}

impl Clusters {
    fn all_of(sample: &Sample) -> Result<Vec<Self>> {
        let by = |variable| {
            let clustering = Clustering::by(variable, sample)?;
            let mut groups = sample.absorbed.iter();
            Ok(Self {
                hold_groups: groups.any(|it| is_nested(&it.codes, &clustering.of_row)),
                clustering,
            })
        };
        sample.roles.clusters().map(by).collect()
    }
}

fn dispersion(inference: &dyn Inference, kind: Option<&CovarianceKind>) -> f64 {
    use Dispersion::*;
    match (kind, inference.dispersion()) {
        (Some(CovarianceKind::Quasi { dispersion }), _) => *dispersion,
        (_, Estimated(value) | Pearson(value) | Asymptotic(value)) => value,
        (_, Unit { .. }) => 1.0,
    }
}
