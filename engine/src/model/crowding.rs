//! Whether a robust test of many coefficients has too little data for each.
//!
//! Wald's statistic divides by a variance for each direction that it tests. Where each of those comes
//! from a few residuals, some are far too small by chance. That adds to the statistic in proportion to
//! the number of directions, while its own spread grows only with their root, so it rejects true
//! hypotheses (Anatolyev and Sølvsten 2023).
//!
//! The *load* of a test measures that noise. It is about the sum, over the tested directions, of one
//! over the number of residuals that each one's variance comes from.

use super::covariance_kind::CovarianceKind;
use super::inference::Hc;
use super::row_totals::RowTotals;
use serde::{Deserialize, Serialize};

/// A test of no more coefficients than this is given as every other program gives it.
pub const MOST_UNEXAMINED: usize = 30;
/// In standard deviations of the statistic. At this much, a test at 5% has a size near 10%.
const MOST_INFLATION: f64 = 0.5;

/// How thinly the observations behind a sandwich are spread over its directions.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Crowding {
    /// The independent scores: rows, clusters, or stretches as long as the lags.
    pub units: f64,
    /// Of a whitened coefficient under classic errors; zero where there are none.
    pub classic_variance: f64,
    pub rows: RowTotals,
}

impl Crowding {
    /// `None` if a model of this rank has no test that is examined.
    pub fn if_examined(self, rank: usize) -> Option<Self> {
        (rank > MOST_UNEXAMINED).then_some(self)
    }

    /// Whether a model file's figures could be a fit's.
    pub fn is_possible(&self) -> bool {
        let sizes = [
            self.classic_variance,
            self.rows.load,
            self.rows.hidden_variance,
        ];
        self.units > 0.0 && sizes.iter().all(|size| *size >= 0.0)
    }

    /// On so many tested directions, which have this share of the leverage. Few units load them even
    /// where every leverage is small.
    pub fn load(&self, df: f64, share: f64) -> f64 {
        (share * self.rows.load).max(df * df / self.units)
    }

    /// By what noise is expected to add to a true hypothesis's χ², in its standard deviations.
    pub fn is_too_much(&self, kind: &CovarianceKind, df: f64, share: f64) -> bool {
        // With ν residuals of skewness γ, a squared t has a mean near 1 + 2(1 + γ²)/ν. HC0 and HC1
        // understate its variance by up to 1/ν more, and HC3 overstates it by as much.
        let factor = match kind {
            CovarianceKind::Hc(Hc::Zero | Hc::One) => 3.0,
            CovarianceKind::Hc(Hc::Three) => 1.0,
            _ => 2.0,
        };
        let of_skewness = 2.0 * self.rows.squared_skewness() * share * self.rows.load;
        (factor * self.load(df, share) + of_skewness) / (2.0 * df).sqrt() > MOST_INFLATION
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// So many levels of so many rows, with these residuals in turn.
    fn levels(count: f64, rows: f64, residuals: &[f64]) -> Crowding {
        let mut totals = RowTotals::default();
        for &residual in residuals {
            totals.add(count * rows / residuals.len() as f64, residual, 1.0 / rows);
        }
        Crowding {
            units: count * rows,
            classic_variance: 1.0,
            rows: totals,
        }
    }

    #[test]
    fn a_level_s_load_is_near_what_its_t_has_of_excess_variance() {
        // Under HC0 a level's square is m / (m − 1) times that of a t, so its mean is m / (m − 3).
        for rows in [6.0, 10.0, 100.0] {
            let excess = rows / (rows - 3.0) - 1.0;
            let estimate = 3.0 * levels(1.0, rows, &[-1.0, 1.0]).rows.load;
            assert!((estimate / excess - 1.0).abs() < 0.15, "{rows} rows");
        }
    }

    #[test]
    fn more_levels_of_one_size_are_more_crowded_and_so_are_skewed_residuals() {
        let is_crowded = |count, residuals: &[f64]| {
            levels(count, 50.0, residuals).is_too_much(&CovarianceKind::Hc(Hc::One), count, 1.0)
        };
        assert!(!is_crowded(50.0, &[-1.0, 1.0]));
        assert!(is_crowded(500.0, &[-1.0, 1.0]));
        assert!(is_crowded(50.0, &[-1.0, -1.0, -1.0, -1.0, 4.0]));
    }
}
