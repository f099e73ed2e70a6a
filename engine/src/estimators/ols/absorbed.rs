//! Least squares with absorbed effects.

use crate::context::Context;
use crate::error::Result;
use crate::estimators::absorbed::{Absorbed, Within};
use crate::model::{
    Coefficients, Dispersion, GroupEffects, Inference, Sample, Scores, SumsOfSquares,
    with_baselines_left_out,
};
use crate::numeric::columns::Columns;
use crate::numeric::solve::Solution;
use crate::numeric::stats::centred_sum_of_squares;
use std::borrow::Cow;
use std::sync::Arc;

pub struct AbsorbedOls {
    pub sums: Arc<SumsOfSquares>,
    pub effects: Absorbed,
    /// Demeaned.
    response: Vec<f64>,
}

impl AbsorbedOls {
    pub fn fit(
        sample: &Sample,
        context: &Context,
    ) -> Result<(Self, Coefficients, Vec<GroupEffects>)> {
        let target = sample.target();
        let design = sample.design(context)?;
        let mut within = Within::fit(sample, &design, &target, sample.weights(), context)?;
        let solution = with_baselines_left_out(within.solution.clone(), &sample.recipe, context)?;
        let coefficients = Coefficients::of_solution(&solution, &sample.recipe);
        let group_effects = within.group_effects(&coefficients);
        let response = std::mem::take(&mut within.response);
        let effects = Absorbed::new(within)?;

        let tss = centred_sum_of_squares(&target, sample.weights());
        let mut sums = SumsOfSquares::new(solution, sample.n(), tss, true);
        sums.absorbed_df = effects.df();
        let fit = Self {
            sums: Arc::new(sums),
            effects,
            response,
        };
        Ok((fit, coefficients, group_effects))
    }
}

impl Inference for AbsorbedOls {
    fn bread(&self) -> &Solution {
        &self.sums.solution
    }

    fn parameters(&self) -> f64 {
        self.sums.rank()
    }

    fn df_resid(&self) -> f64 {
        self.sums.df_resid()
    }

    fn dispersion(&self) -> Dispersion {
        Dispersion::Estimated(self.sums.variance())
    }

    fn scores(&self, sample: &Sample, context: &Context) -> Result<Option<Scores>> {
        let design = self.effects.design.columns(context);
        let mut residuals = self.bread().linear.apply(&design)?;
        for (value, actual) in residuals.iter_mut().zip(&self.response) {
            *value = actual - *value;
        }
        Ok(Some(Scores::of_least_squares(residuals, sample)))
    }

    fn score_design<'a>(
        &'a self,
        _: &'a Sample,
        context: &'a Context,
    ) -> Result<Box<dyn Columns + 'a>> {
        Ok(Box::new(self.effects.design.columns(context)))
    }

    fn whole_leverages<'a>(
        &self,
        of_design: &'a [f64],
        sample: &Sample,
        context: &Context,
    ) -> Result<Cow<'a, [f64]>> {
        let weights = sample.precisions.as_deref();
        Absorbed::whole_leverages(of_design, weights, sample, context).map(Cow::Owned)
    }

    fn df_within(&self, clusterings: &[&[u32]], sample: &Sample, context: &Context) -> Result<f64> {
        self.effects.df_within(clusterings, sample, context)
    }
}
