//! Withholds a [crowded](super::crowding) test, unless its result is beyond doubt.

use super::covariance::{Covariance, CovarianceKind, Meat, Sandwich};
use super::crowding::{Crowding, MOST_UNEXAMINED};
use super::inference::Hc;
use super::null_space::NotEstimable;
use super::wald::Wald;
use crate::context::Context;
use crate::error::Result;
use crate::numeric::distributions::f_tail;
use crate::numeric::kernels::dot;
use crate::numeric::random::{DEFAULT_SEED, Random};
use std::sync::Arc;

/// A test that is too ready to reject can still be believed when it does not.
const LEAST_HARMLESS_P: f64 = 0.1;
/// Residuals understate the mean variance by less than this multiple of the load on a direction.
const UNDERSTATEMENT: f64 = 3.0;
/// The load has no bound as a leverage nears 1. There the hidden variance takes over.
const MOST_UNDERSTATEMENT: f64 = 2.0;
/// Tested directions may have this many times their share of the hidden variance: in `x * g` the slopes
/// are half of the directions, and have nearly all of it.
const MOST_CONCENTRATION: f64 = 2.0;
/// Of Box's test, for a crowded one to stand. It is strict, since the p that is shown is too small.
const DECISIVE_P: f64 = 0.001;
/// Random vectors from which the traces of the meat and of its square are estimated.
const PROBES: usize = 16;

impl Covariance {
    /// For scores that were taken under the hypothesis. Their noise moves with the statistic's
    /// numerator, and does not inflate it.
    pub fn trust_when_crowded(&mut self) {
        if let Meat::Sandwich(sandwich) = &mut self.meat {
            Arc::make_mut(sandwich).crowding = None;
        }
    }

    /// Withholds a test whose rejection may be only the sandwich's noise. Its directions have this
    /// `share` of the leverage, and `projection` makes the function that gives a vector's part along them.
    pub(super) fn unless_crowded<P: Fn(&[f64]) -> Vec<f64>>(
        &self,
        wald: Wald,
        share: f64,
        projection: impl FnOnce() -> Result<P>,
        context: &Context,
    ) -> Result<Wald> {
        let Meat::Sandwich(sandwich) = &self.meat else {
            return Ok(wald);
        };
        let is_crowded = |it: &Crowding| {
            wald.df > MOST_UNEXAMINED as f64 && it.is_too_much(&self.vcov, wald.df, share)
        };
        let Some(crowding) = sandwich.crowding.filter(is_crowded) else {
            return Ok(wald);
        };
        let doubtful = Wald {
            may_be_noise: true,
            ..wald
        };
        if wald.p.is_nan() || wald.p >= LEAST_HARMLESS_P {
            return Ok(doubtful);
        }
        let variances = Variances::probed(sandwich, projection()?, context)?;
        let variance = self.highest_variance(crowding, variances.mean, wald.df, share);
        Ok(match box_p(&wald, variance, variances) < DECISIVE_P {
            true => wald,
            false => doubtful.unless(Some(NotEstimable::Crowded)),
        })
    }

    /// What the mean variance along the tested directions may really be, where the meat has `mean`.
    fn highest_variance(&self, crowding: Crowding, mean: f64, df: f64, share: f64) -> f64 {
        let allowance = 1.0 + UNDERSTATEMENT * crowding.load(df, share) / df;
        let allowed = allowance.min(MOST_UNDERSTATEMENT) * mean.max(crowding.classic_variance);
        let hidden = match self.vcov {
            CovarianceKind::Hc(Hc::Three) => 0.0,
            _ => crowding.rows.hidden_variance * (MOST_CONCENTRATION * share).min(1.0),
        };
        allowed.max(mean + hidden / df)
    }
}

/// Box's test of the plain sum of squares, at this mean variance. Of the others it needs only their
/// spread (Brunner, Dette and Munk 1997).
fn box_p(wald: &Wald, variance: f64, variances: Variances) -> f64 {
    let df = wald.df * variances.mean.powi(2) / variances.mean_square;
    f_tail(
        wald.ss / (wald.df * variance),
        df.max(1.0),
        wald.df_denominator,
    )
}

/// The meat's eigenvalues within the tested directions.
struct Variances {
    mean: f64,
    mean_square: f64,
}

impl Variances {
    /// `project` gives a vector's part along those directions.
    fn probed(
        sandwich: &Sandwich,
        project: impl Fn(&[f64]) -> Vec<f64>,
        context: &Context,
    ) -> Result<Self> {
        let mut random = Random::new(DEFAULT_SEED);
        let (mut lengths, mut variances, mut squares) = (0.0, 0.0, 0.0);
        for _ in 0..PROBES {
            context.checkpoint()?;
            let probe = project(&sandwich.probe(&mut random));
            let moved = project(&sandwich.spread.times(&probe));
            lengths += dot(&probe, &probe);
            variances += dot(&probe, &moved);
            squares += dot(&moved, &moved);
        }
        Ok(Self {
            mean: variances / lengths,
            mean_square: squares / lengths,
        })
    }
}
