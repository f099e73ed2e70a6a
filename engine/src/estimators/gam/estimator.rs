//! The settings of `gam`, the formulas that it takes, and its form in a model file.

use super::posterior::Posterior;
use crate::context::Context;
use crate::error::Result;
use crate::estimators::glm::check_response;
use crate::formula::{Coding, Recipe};
use crate::model::stored::{Restorer, StoredFamily};
use crate::model::{Estimate, Estimator, Family, Profile, Sample, SeSupport, Spec};
use crate::stored::{Remarks, Store, Tagged};
use crate::words::grouped;
use std::sync::Arc;

/// Each of some tens of Newton's steps takes the cube of this in time.
const MOST_SMOOTH_COLUMNS: usize = 1000;

#[derive(Clone, Copy)]
pub struct Gam {
    pub family: Family,
}

/// Least squares and generalised linear models are additive models with no smooths, so they become
/// such when their formula gains one.
pub fn admit_smooths(spec: &mut Spec) {
    let is_linear = spec.search.is_none() && spec.estimator.is_plain_linear();
    if is_linear && spec.formula.has_smooths() {
        let family = spec.family();
        spec.estimator = Arc::new(Gam { family });
    }
}

impl Estimator for Gam {
    fn profile(&self) -> Profile {
        Profile::new(KIND, Coding::Contrasts, self.family, SeSupport::Sandwich)
    }

    fn takes_smooths(&self) -> bool {
        true
    }

    fn fit(&self, sample: &Sample, context: &Context) -> Result<Estimate> {
        check_smooths(&sample.recipe)?;
        check_response(self.family.distribution, sample)?;
        let posterior = Posterior::find(self.family, sample, context)?;
        Ok(Estimate {
            family: Some(posterior.fit.family),
            ..Estimate::linear(posterior.coefficients(), posterior.edf, posterior)
        })
    }
}

fn check_smooths(recipe: &Recipe) -> Result<()> {
    let formula = &recipe.formula;
    for term in &formula.terms {
        let variables = formula.variables_of(term);
        let mut smooths = variables.filter_map(|it| Some((it, it.shape.as_smooth()?)));
        if let Some(((first, _), (second, smooth))) = smooths.next().zip(smooths.next()) {
            let error = error!("gam cannot cross two smooths, as {} does",
                formula.term_as_typed(term);
                "let one curve vary with the other column: {}:{}", first.typed, smooth.input);
            return Err(error.at(&second.span));
        }
    }
    let columns = recipe.coefficient_slots().len() - recipe.parametric_slots().len();
    if columns > MOST_SMOOTH_COLUMNS {
        refuse!("the smooths have {} columns together, and the limit is {}",
            grouped(columns), grouped(MOST_SMOOTH_COLUMNS);
            "lower k, or give a curve to fewer levels with lump()");
    }
    Ok(())
}

const KIND: &str = "gam";

pub const RESTORERS: &[Restorer] = &[Restorer::Estimator(KIND, restore)];

impl Store for Gam {
    fn store(&self, _: &mut Remarks) -> Result<Tagged> {
        Tagged::new(KIND, StoredFamily::of(self.family))
    }
}

fn restore(stored: &Tagged) -> Result<Arc<dyn Estimator>> {
    let family = stored.fields::<StoredFamily>()?.restore()?;
    Ok(Arc::new(Gam { family }))
}
