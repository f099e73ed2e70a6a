//! A polynomial's order, by t- or z-tests on its highest power.

mod stored;
mod summary;

pub use stored::RESTORERS;

use super::select::{fit_selected, sample_to_select_on};
use crate::context::Context;
use crate::error::Result;
use crate::formula::transforms::Poly;
use crate::formula::{Formula, Shape, Variable};
use crate::model::{
    Family, Fit, NotEstimable, Purpose, Sample, Search, SearchRecord, Spec, StandardErrors,
};
use crate::numeric::distributions::chi_square_tail;
use crate::table::{Rows, Vector};
use std::sync::Arc;

/// In an exact fit, a power that accounts for less than this share of the response's length is
/// rounding error.
const LEAST_EXACT_CONTRIBUTION: f64 = 1e-9;

pub struct PolyOrder {
    pub is_forward: bool,
    pub highest: usize,
    pub alpha: f64,
}

/// The test of the highest power in the polynomial of one degree.
struct DegreeTest {
    degree: usize,
    t: f64,
    p: f64,
    /// R² or, for other families than least squares', the deviance.
    goodness: f64,
    is_needed: bool,
    is_separated: bool,
}

/// A finished search.
struct DegreeSearch {
    /// The highest degree that the settings and the rows allow.
    highest: usize,
    tests: Vec<DegreeTest>,
    chosen_degree: usize,
    labels: Labels,
}

/// What the statistic and the goodness of fit are called.
struct Labels {
    statistic: &'static str,
    goodness: &'static str,
    goodness_field: &'static str,
}

impl Labels {
    fn of(spec: &Spec) -> Self {
        let is_t =
            spec.family().distribution.has_dispersion() || spec.errors == StandardErrors::Quasi;
        let (goodness, goodness_field) = match spec.family() {
            Family::GAUSSIAN => ("R²", "r2"),
            _ => ("deviance", "deviance"),
        };
        Self {
            statistic: if is_t { "t" } else { "z" },
            goodness,
            goodness_field,
        }
    }
}

impl Search for PolyOrder {
    fn name(&self) -> &'static str {
        "polyorder"
    }

    fn run(&self, spec: &Spec, rows: &Rows, purpose: Purpose, context: &Context) -> Result<Fit> {
        let sample = sample_to_select_on(spec, rows, context)?;
        let search = self.search(spec, &sample, context)?;
        let steps = search.table()?;
        let record = SearchRecord {
            report: self.report(&spec.formula, &search),
            fields: vec![
                ("degree".into(), (search.chosen_degree as f64).into()),
                ("steps".into(), steps.clone().into()),
            ],
            results: steps,
            trail: search.trail(),
            is_main_figure: false,
        };
        let chosen = with_degree(&spec.formula, search.chosen_degree)?;
        fit_selected(spec, &sample, chosen, record, purpose, context)
    }
}

impl PolyOrder {
    fn search(&self, spec: &Spec, sample: &Sample, context: &Context) -> Result<DegreeSearch> {
        let estimable = highest_estimable_degree(spec, sample, context)?;
        let highest = self.highest.min(estimable);
        let mut degrees: Vec<usize> = (1..=highest).collect();
        if !self.is_forward {
            degrees.reverse();
        }
        let mut tests = Vec::new();
        for degree in degrees {
            let fit_of = |degree: usize, purpose: Purpose| {
                let formula = with_degree(&spec.formula, degree)?;
                spec.fit_sample(purpose, sample.with_formula(formula, context)?, context)
            };
            let fit = fit_of(degree, Purpose::Inference)?;
            let test = self.test(&fit, degree, || fit_of(degree - 1, Purpose::Prediction))?;
            let is_last = if self.is_forward {
                !test.is_needed
            } else {
                test.is_needed
            };
            tests.push(test);
            if is_last {
                break;
            }
        }
        let needed = tests.iter().filter(|test| test.is_needed);
        let chosen_degree = needed.map(|test| test.degree).max().unwrap_or(0);
        Ok(DegreeSearch {
            highest,
            tests,
            chosen_degree,
            labels: Labels::of(spec),
        })
    }

    /// `lower` fits the degree below.
    fn test(
        &self,
        fit: &Fit,
        degree: usize,
        lower: impl Fn() -> Result<Fit>,
    ) -> Result<DegreeTest> {
        let slot = fit.recipe().term_slots[0].end - 1;
        let Some(coefficients) = fit.coefficients() else {
            refuse!("polyorder tests coefficients, and {} has none", fit.spec.name();
                "use tune for other kinds of model");
        };
        let power = coefficients.quantities()[slot];
        let is_separated = power.obstacle == Some(NotEstimable::Separated);
        let is_classic =
            fit.spec.errors == StandardErrors::Classic && fit.spec.roles.cluster.is_none();
        let is_fatal =
            |cause: &NotEstimable| !cause.hides_estimate() || (is_separated && !is_classic);
        if let Some(obstacle) = power.obstacle.filter(is_fatal) {
            let option = match fit.spec.roles.cluster {
                Some(_) => "cluster",
                None => "se",
            };
            refuse!("the power {degree} has no test: {}", obstacle.reason();
                "try only lower degrees with max=, or add {option}=none");
        }
        let deviance = |fit: &Fit| fit.details.deviance().unwrap_or(f64::NAN);
        let p = if is_separated {
            chi_square_tail((deviance(&lower()?) - deviance(fit)).max(0.0), 1.0)
        } else {
            power.p()
        };
        let sums = fit.details.sums_of_squares();
        let is_needed = match sums.filter(|sums| !sums.can_test()) {
            None => p < self.alpha,
            // In an exact fit a power is needed if it is there at all.
            Some(sums) => {
                let contribution = power.estimate.abs() * sums.solution.lengths[slot];
                sums.tss > 0.0 && contribution > LEAST_EXACT_CONTRIBUTION * sums.tss.sqrt()
            }
        };
        Ok(DegreeTest {
            degree,
            t: power.statistic(),
            p,
            goodness: sums.map_or_else(|| deviance(fit), |sums| sums.r2()),
            is_needed,
            is_separated,
        })
    }
}

/// A degree needs more distinct values than itself, and must leave a residual degree of freedom.
fn highest_estimable_degree(spec: &Spec, sample: &Sample, context: &Context) -> Result<usize> {
    let distinct_values = predictor_values(&spec.formula, &sample.rows)?.tally().len();
    let line = spec.fit_sample(Purpose::Prediction, sample.clone(), context)?;
    let spare_observations = (sample.n() - line.statistics.parameters.unwrap_or(0.0)) as usize;
    Ok(spare_observations.min(distinct_values - 1))
}

/// The values of the variable whose powers are tried.
fn predictor_values(formula: &Formula, rows: &Rows) -> Result<Vector> {
    if let Some(variable) = lone_first_variable(formula) {
        let values = variable.node().per_row(rows)?;
        if !values.is_categorical() {
            return Ok(values);
        }
    }
    refuse!("polyorder needs one numeric variable as the formula's first term";
        "write polyorder y ~ x");
}

/// The first variable, if it is plain, is in one term only, and the first term is no interaction.
fn lone_first_variable(formula: &Formula) -> Option<&Variable> {
    let variable = formula.variables.first()?;
    let uses = formula.terms.iter().flatten().filter(|&&index| index == 0);
    let is_alone = uses.count() == 1 && formula.terms[0].len() == 1;
    (is_alone && matches!(variable.shape, Shape::Plain)).then_some(variable)
}

/// The formula with its first term as a polynomial, or without it for degree 0.
fn with_degree(formula: &Formula, degree: usize) -> Result<Formula> {
    let first_kept = if degree == 0 { 1 } else { 0 };
    let kept: Vec<usize> = (first_kept..formula.terms.len()).collect();
    let mut changed = formula.with_terms(&kept);
    if degree > 1 {
        let variable = &mut changed.variables[0];
        variable.typed = format!("poly({}, {degree})", variable.typed);
        variable.label = variable.typed.clone();
        variable.shape = Shape::Basis(Arc::new(Poly::new(1, degree, false)?));
        changed.respell();
    }
    Ok(changed)
}
