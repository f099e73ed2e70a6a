//! The ways to a subset's least-squares fit that do not read its rows again.

use super::criterion::{Evaluation, SubsetFit};
use super::full_model::TestRows;
use super::projection::Projection;
use super::sweep::SweepMatrix;
use crate::context::Context;
use crate::error::Result;
use crate::numeric::linear::Linear;
use crate::numeric::moments::Moments;
use crate::numeric::solve::{HARMLESS_LOSS, Restricted, from_moments};
use crate::resample::FoldLoss;

pub enum Shortcut {
    Sweep(SweepMatrix),
    /// For a design with few rows to a column. It holds its own test rows.
    Projection(Projection),
    /// For one with eliminated levels, which a sweep would fill in: each subset is solved afresh.
    Moments {
        moments: Moments,
        intercept: bool,
    },
}

impl Shortcut {
    /// Makes regressions near this one cheap. Stopping short is harmless, since each starts from
    /// wherever the shortcut stands.
    pub fn move_to(&mut self, slots: &[usize], context: &Context) {
        match self {
            Self::Sweep(sweep) => _ = sweep.sweep_to(slots, context),
            Self::Projection(projection) => projection.move_to(slots),
            Self::Moments { .. } => {}
        }
    }

    /// Of the regression on these slots; `None` where it would lose too many digits.
    pub fn evaluate(
        &self,
        slots: &[usize],
        test: Option<&TestRows>,
        context: &Context,
    ) -> Result<Option<Evaluation>> {
        let fit = match self {
            Self::Projection(projection) => return Ok(projection.evaluate(slots)),
            Self::Sweep(sweep) if test.is_none() => {
                return Ok(sweep.rss(slots, context).map(|rss| Evaluation {
                    fit: SubsetFit::by_least_squares(rss, slots.len()),
                    test_loss: FoldLoss::default(),
                }));
            }
            Self::Sweep(sweep) => sweep.fit(slots, context),
            Self::Moments { moments, intercept } => solved(moments, slots, *intercept, context)?,
        };
        Ok(fit.map(|fit| evaluation(fit, test)))
    }
}

/// Of a fit that is a function of the full design.
pub fn evaluation(fit: Restricted, test: Option<&TestRows>) -> Evaluation {
    let test_loss = test.map(|test| test.loss_of(&fit.linear));
    Evaluation {
        fit: SubsetFit::by_least_squares(fit.rss, fit.rank),
        test_loss: test_loss.unwrap_or_default(),
    }
}

fn solved(
    moments: &Moments,
    slots: &[usize],
    intercept: bool,
    context: &Context,
) -> Result<Option<Restricted>> {
    let (predictors, response) = (&slots[usize::from(intercept)..], moments.response());
    let solution = from_moments(&moments.restricted_to(predictors), intercept, context)?;
    let least_rss = moments.cross[(response, response)] / HARMLESS_LOSS;
    Ok(solution.filter(|it| it.rss > least_rss).map(|solution| {
        let mut weights = vec![0.0; response];
        for (&slot, weight) in [0].iter().chain(predictors).zip(solution.linear.weights) {
            weights[slot] = weight;
        }
        let shift = moments.shift[..response].to_vec();
        Restricted {
            rank: slots.len(),
            rss: solution.rss,
            linear: Linear { weights, shift },
        }
    }))
}
