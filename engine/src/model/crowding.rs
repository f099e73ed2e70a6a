//! Whether a robust test of many coefficients can be believed.
//!
//! Wald's statistic divides by a variance for each direction that it tests. Where each of those comes
//! from a few residuals, some are far too small by chance. That adds to the statistic in proportion to
//! the number of directions, while its own spread grows only with their root, so it rejects true
//! hypotheses (Anatolyev and Sølvsten 2023).
//!
//! The *load* of a test measures that noise. It is about the sum, over the tested directions, of one
//! over the number of residuals that each one's variance comes from.

use super::covariance::{Covariance, CovarianceKind, Meat, Sandwich};
use super::hat::ALONE;
use super::inference::Hc;
use super::null_space::NotEstimable;
use super::wald::Wald;
use crate::context::Context;
use crate::error::Result;
use crate::numeric::distributions::f_tail;
use crate::numeric::kernels::dot;
use crate::numeric::random::{DEFAULT_SEED, Random};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// A test of no more coefficients than this is given as every other program gives it.
pub const MOST_UNEXAMINED: usize = 30;
/// In standard deviations of the statistic. At this much, a test at 5% has a size near 10%.
const MOST_INFLATION: f64 = 0.5;
/// A test that is too ready to reject can still be believed when it does not.
const LEAST_HARMLESS_P: f64 = 0.1;
/// Residuals understate the mean variance by less than this multiple of the load on a direction.
const UNDERSTATEMENT: f64 = 3.0;
/// The load has no bound as a leverage nears 1. There the classic variance is the floor.
const MOST_UNDERSTATEMENT: f64 = 2.0;
/// Of Box's test, for a crowded one to stand. It is strict, since the p that is shown is too small.
const DECISIVE_P: f64 = 0.001;
/// Random vectors from which the traces of the meat and of its square are estimated.
const PROBES: usize = 16;

/// How thinly the observations behind a sandwich are spread over its directions.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Crowding {
    /// The independent scores: rows, clusters, or stretches as long as the lags.
    pub units: f64,
    /// Of [`leverage_load`], over the observations.
    pub leverage_load: f64,
    /// Of a whitened coefficient under classic errors; zero where there are none.
    pub classic_variance: f64,
}

/// What an observation of this leverage adds to the load. A level of m rows has about 1 / (m − 3) in
/// all, which is how fast the variance of its t nears 1.
pub fn leverage_load(leverage: f64) -> f64 {
    // What one observation decides alone has no test at all.
    if leverage >= ALONE {
        return 0.0;
    }
    leverage.powi(2) / (1.0 - leverage).powi(3)
}

impl Crowding {
    /// `None` if a model of this rank has no test that is examined.
    pub fn if_examined(self, rank: usize) -> Option<Self> {
        (rank > MOST_UNEXAMINED).then_some(self)
    }

    /// Whether a model file's figures could be a fit's.
    pub fn is_possible(&self) -> bool {
        self.units > 0.0 && self.leverage_load >= 0.0 && self.classic_variance >= 0.0
    }

    /// On so many tested directions, which have this share of the leverage. Few units load them even
    /// where every leverage is small.
    fn load(&self, df: f64, share: f64) -> f64 {
        (share * self.leverage_load).max(df * df / self.units)
    }

    /// Whether the sum of squares rejects by itself. This is Box's test, which needs only the mean and
    /// the spread of the variances (Brunner, Dette and Munk 1997).
    fn is_decisive(&self, wald: &Wald, load: f64, variances: Variances) -> bool {
        let allowance = (1.0 + UNDERSTATEMENT * load / wald.df).min(MOST_UNDERSTATEMENT);
        let variance = allowance * variances.mean.max(self.classic_variance);
        let df = wald.df * variances.mean.powi(2) / variances.mean_square;
        let f = wald.ss / (wald.df * variance);
        f_tail(f, df.max(1.0), wald.df_denominator) < DECISIVE_P
    }
}

/// What noise is expected to add to a true hypothesis's χ², in its standard deviations.
fn inflation(kind: &CovarianceKind, df: f64, load: f64) -> f64 {
    // With ν residuals a squared t has a mean near 1 + 2/ν. HC0 and HC1 understate its variance by
    // up to 1/ν more, and HC3 overstates it by as much.
    let factor = match kind {
        CovarianceKind::Hc(Hc::Zero | Hc::One) => 3.0,
        CovarianceKind::Hc(Hc::Three) => 1.0,
        _ => 2.0,
    };
    factor * load / (2.0 * df).sqrt()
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
        let is_examined = wald.df > MOST_UNEXAMINED as f64 && wald.p < LEAST_HARMLESS_P;
        let Some(crowding) = sandwich.crowding.filter(|_| is_examined) else {
            return Ok(wald);
        };
        let load = crowding.load(wald.df, share);
        if inflation(&self.vcov, wald.df, load) <= MOST_INFLATION {
            return Ok(wald);
        }
        let variances = Variances::probed(sandwich, projection()?, context)?;
        let is_decisive = crowding.is_decisive(&wald, load, variances);
        Ok(wald.unless((!is_decisive).then_some(NotEstimable::Crowded)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// So many levels of so many rows.
    fn levels(count: f64, rows: f64) -> Crowding {
        Crowding {
            units: count * rows,
            leverage_load: count * rows * leverage_load(1.0 / rows),
            classic_variance: 1.0,
        }
    }

    #[test]
    fn a_level_s_load_is_near_what_its_t_has_of_excess_variance() {
        // Under HC0 a level's square is m / (m − 1) times that of a t, so its mean is m / (m − 3).
        for rows in [6.0, 10.0, 100.0] {
            let excess = rows / (rows - 3.0) - 1.0;
            let estimate = 3.0 * levels(1.0, rows).leverage_load;
            assert!((estimate / excess - 1.0).abs() < 0.15, "{rows} rows");
        }
    }

    #[test]
    fn more_levels_of_one_size_are_more_crowded() {
        let hc1 = CovarianceKind::Hc(Hc::One);
        let of = |count| inflation(&hc1, count, levels(count, 50.0).load(count, 1.0));
        assert!(of(50.0) < MOST_INFLATION);
        assert!(of(500.0) > MOST_INFLATION);
    }
}
