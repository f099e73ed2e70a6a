//! The estimator: from a sample to the numeric problem, and from its solution to a model.

use super::copies::Copies;
use super::details::MixedDetails;
use super::spread::Shrinkage;
use super::terms::Term;
use super::variances::{FittedTerm, Variances};
use crate::context::Context;
use crate::error::Result;
use crate::estimators::ols::Ols;
use crate::formula::Coding;
use crate::model::stored::Restorer;
use crate::model::{
    Coefficients, Estimate, Estimator, Family, GroupEffects, PartsTaken, Profile, Sample,
    SeSupport, Spec, Weights, with_baselines_left_out,
};
use crate::numeric::Matrix;
use crate::numeric::matrix::product_in_steps;
use crate::numeric::mixed::{MixedProblem, MixedSolution, RandomColumns, fit_mixed};
use crate::numeric::solve::Solution;
use crate::stored::{Remarks, Store, Tagged};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Mixed {
    /// Restricted maximum likelihood, which allows for the fixed effects being estimated.
    pub reml: bool,
}

/// Least squares with random terms is a mixed model, and a mixed model with none is least squares.
pub fn admit_random_effects(spec: &mut Spec) {
    let profile = spec.estimator.profile();
    let has_random_terms = !spec.formula.parts.random.is_empty();
    if has_random_terms && profile.name == Ols.profile().name {
        spec.estimator = Arc::new(Mixed { reml: true });
    } else if !has_random_terms && profile.parts.random {
        spec.estimator = Arc::new(Ols);
    }
}

impl Estimator for Mixed {
    fn profile(&self) -> Profile {
        let family = Family::GAUSSIAN;
        Profile {
            parts: PartsTaken {
                random: true,
                ..PartsTaken::default()
            },
            ..Profile::new(KIND, Coding::Contrasts, family, SeSupport::ClassicOnly)
        }
    }

    fn fit(&self, given: &Sample, context: &Context) -> Result<Estimate> {
        require_mixed(given)?;
        let terms = Term::all_of(given, context)?;
        let copies = Copies::of(given)?;
        let sample = copies.as_ref().map_or(given, |copies| &copies.sample);
        let mut columns = Vec::new();
        for (index, term) in terms.iter().enumerate() {
            if !given.rows.is_resampled() {
                term.require_replication(sample.n())?;
            }
            let (codes, levels) = match &copies {
                Some(copies) => (&copies.codes[index].0[..], copies.codes[index].1),
                None => (&given.random[index].codes[..], term.grouped.count()),
            };
            columns.push(term.columns(sample, codes, levels, context)?);
        }
        let solution = fit_mixed(&MixedProblem {
            columns: &sample.design(context)?,
            intercept: sample.formula.intercept,
            response: &sample.target(),
            precisions: sample.precisions.as_deref(),
            frequencies: sample.frequencies(),
            terms: &columns,
            is_reml: self.reml,
        })?;
        if !given.rows.is_fold() {
            for (term, estimate) in terms.iter().zip(&solution.terms) {
                term.require_identified(estimate)?;
            }
        }
        self.estimate(sample, terms, &columns, solution, context)
    }
}

fn require_mixed(sample: &Sample) -> Result<()> {
    if sample.formula.parts.random.is_empty() {
        refuse!("mixed needs a random term, and {} has none", sample.formula.text;
            "add + (1 | g), where g says which group a row is in; or use ols");
    }
    if let Some(Weights::Estimated(_)) = sample.roles.weights {
        refuse!("mixed cannot keep variance=, whose estimates would take in the groups' variance";
            "give weights= in its place, or weights=none");
    }
    Ok(())
}

fn group_effects(
    sample: &Sample,
    terms: &[Term],
    columns: &[RandomColumns],
    solution: &MixedSolution,
    context: &Context,
) -> Result<Vec<GroupEffects>> {
    // Of the groupings that vary, the finest takes up the most.
    let varying = (0..terms.len()).filter(|&at| solution.terms[at].covariance.trace() > 0.0);
    let finest = varying.rev().max_by_key(|&at| columns[at].levels);
    let gives_intervals = !sample.rows.is_resampled();
    let mut effects = Vec::new();
    for (index, (term, estimate)) in terms.iter().zip(&solution.terms).enumerate() {
        let shrinkage = Shrinkage {
            term: &columns[index],
            weights: sample.weights(),
            covariance: &estimate.covariance,
            sigma: solution.sigma,
        };
        let mut spread = shrinkage.spread(term.grouped.count())?;
        if gives_intervals && finest == Some(index) {
            let shift = &solution.fixed.linear.shift;
            spread.taken_up = shrinkage.taken_up(&spread, &sample.design(context)?, shift)?;
        }
        effects.push(term.group_effects(estimate, spread));
    }
    Ok(effects)
}

/// Matrices in the orthonormal basis of one solution, in that of another which leaves out other columns.
fn turned(
    matrices: Vec<Matrix>,
    from: &Solution,
    to: &Solution,
    context: &Context,
) -> Result<Vec<Matrix>> {
    if from.kept == to.kept {
        return Ok(matrices);
    }
    let slots = Vec::from_iter(0..to.slots());
    let product = |left: &Matrix, right: &Matrix| product_in_steps(left, right, context);
    let turn = product(&from.coordinates.columns(&slots), &to.whitener.matrix())?;
    let turned = |matrix| product(&product(&turn.transpose(), matrix)?, &turn);
    matrices.iter().map(turned).collect()
}

impl Mixed {
    fn estimate(
        &self,
        sample: &Sample,
        terms: Vec<Term>,
        columns: &[RandomColumns],
        solution: MixedSolution,
        context: &Context,
    ) -> Result<Estimate> {
        let (sigma, loglik) = (solution.sigma, solution.log_likelihood());
        let group_effects = group_effects(sample, &terms, columns, &solution, context)?;
        let mut fitted_terms = Vec::new();
        for ((term, columns), estimate) in terms.into_iter().zip(columns).zip(solution.terms) {
            fitted_terms.push(FittedTerm::new(term, estimate, columns, sample));
        }
        let bread = with_baselines_left_out(solution.fixed.clone(), &sample.recipe, context)?;
        let details = MixedDetails {
            is_reml: self.reml,
            n: sample.n(),
            loglik,
            has_converged: solution.is_converged,
            slopes: turned(solution.derivatives, &solution.fixed, &bread, context)?,
            variances: Variances::new(fitted_terms, sigma, sample),
            bread,
        };
        let coefficients = Coefficients::of_solution(&details.bread, &sample.recipe);
        Ok(Estimate {
            group_effects,
            ..Estimate::linear(coefficients, details.parameters_but_sigma(), details)
        })
    }
}

const KIND: &str = "mixed";

pub const RESTORERS: &[Restorer] = &[Restorer::Estimator(KIND, |stored| {
    Ok(Arc::new(stored.fields::<Mixed>()?))
})];

impl Store for Mixed {
    fn store(&self, _: &mut Remarks) -> Result<Tagged> {
        Tagged::new(KIND, *self)
    }
}
