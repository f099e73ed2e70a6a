//! Estimates the covariance that was asked for, from any estimator's `Inference`.

use super::clipping::clipped;
use super::clustering::Clustering;
use super::covariance::{Covariance, CovarianceKind, Meat, SecondWay};
use super::inference::{Dispersion, Hc, Inference, Scores, StandardErrors, leverages};
use super::sample::Sample;
use super::{lone_directions, lone_within, sandwich};
use crate::context::Context;
use crate::error::Result;
use crate::formula::Variable;
use crate::numeric::Matrix;
use crate::numeric::columns::Columns;
use crate::numeric::solve::Solution;
use crate::numeric::triangular::{Triangle, padded};
use crate::words::counted;
use nalgebra::DVector;
use std::borrow::Cow;

/// Each of up to five observations that alone inform a direction has more. So few may well agree by
/// chance, or be copies; more that agree, as in a control group of zeros, show a small variance.
const LEVERAGE_OF_A_FEW: f64 = 0.18;
/// The meat has no variance in a direction of which less than this share remains after the others.
/// It is made of cross-products, which cannot see much under the root of the rounding error.
const MEAT_RANK_FLOOR: f64 = 1e-7;

pub fn estimate_covariance(
    inference: &dyn Inference,
    errors: StandardErrors,
    sample: &Sample,
    context: &Context,
) -> Result<Covariance> {
    let classic = classic(inference, errors);
    let is_spherical = matches!(errors, StandardErrors::Classic | StandardErrors::Quasi);
    if classic.df() == 0.0 || (is_spherical && sample.roles.cluster.is_none()) {
        return Ok(classic);
    }
    let Some(scores) = inference.scores(sample, context)? else {
        refuse!("internal fault: {} declares robust errors, and gives no scores",
            sample.preparation.estimator;
            "this is a bug in rgs; please report it with the statement");
    };
    let design = inference.score_design(sample, context)?;
    let bread = inference.bread();
    let leverages = leverages(&*design, bread, scores.working_weights.as_deref())?;
    let sandwich = Sandwich {
        inference,
        sample,
        design: &*design,
        bread,
        scores,
        leverages,
        df: classic.df(),
    };
    match (&sample.roles.cluster, errors) {
        (Some(first), _) => match &sample.roles.second_cluster {
            Some(second) => sandwich.clustered_both_ways(first, second),
            None => sandwich.clustered(first),
        },
        (None, StandardErrors::Hc(hc)) => sandwich.heteroscedastic(hc),
        (None, StandardErrors::Hac { lags }) => sandwich.autocorrelated(lags),
        (None, StandardErrors::Classic | StandardErrors::Quasi) => Ok(classic),
    }
}

fn classic(inference: &dyn Inference, errors: StandardErrors) -> Covariance {
    let df_resid = inference.df_resid();
    let (vcov, dispersion, df) = match inference.dispersion() {
        Dispersion::Estimated(dispersion) | Dispersion::Pearson(dispersion) => {
            (CovarianceKind::Classic, dispersion, df_resid)
        }
        Dispersion::Asymptotic(dispersion) => (CovarianceKind::Classic, dispersion, f64::INFINITY),
        Dispersion::Unit { pearson } if errors == StandardErrors::Quasi => {
            let vcov = CovarianceKind::Quasi {
                dispersion: pearson,
            };
            (vcov, pearson, df_resid)
        }
        Dispersion::Unit { .. } => (CovarianceKind::Classic, 1.0, f64::INFINITY),
    };
    let df = if dispersion > 0.0 { df } else { 0.0 };
    let meat = Meat::Spherical(dispersion.sqrt());
    Covariance::new(vcov, inference.bread(), meat, df)
}

pub(super) fn meat_root(meat: &Matrix, context: &Context) -> Result<Matrix> {
    let diagonal = meat.diagonal();
    let floor = |variance: &f64| MEAT_RANK_FLOOR * variance.max(0.0).sqrt();
    let floors: Vec<f64> = diagonal.iter().map(floor).collect();
    let triangle = Triangle::from_cross_products(meat, &floors, context)?;
    Ok(padded(&triangle.columns, triangle.kept.len()).transpose())
}

struct Sandwich<'a> {
    inference: &'a dyn Inference,
    sample: &'a Sample,
    design: &'a dyn Columns,
    bread: &'a Solution,
    scores: Scores,
    /// Of one observation in each row.
    leverages: Vec<f64>,
    /// Of the classic covariance.
    df: f64,
}

impl Sandwich<'_> {
    fn finish(
        &self,
        vcov: CovarianceKind,
        mut meat: Matrix,
        lone: Matrix,
        df: f64,
    ) -> Result<Covariance> {
        if let Some(prior) = self.inference.prior_meat() {
            meat += prior;
        }
        let root = meat_root(&meat, self.design.context())?;
        let mut exact_rows = lone_directions::exact_rows(self.bread, &self.scores, &self.leverages);
        let none = Matrix::zeros(self.bread.rank(), 0);
        let exact = lone_directions::joined(none, self.directions_of(&exact_rows)?);
        exact_rows.retain(|&row| self.leverages[row as usize] > LEVERAGE_OF_A_FEW);
        let lone = lone_directions::joined(lone, self.directions_of(&exact_rows)?);
        let meat = Meat::Sandwich { root, lone, exact };
        Ok(Covariance::new(vcov, self.bread, meat, df))
    }

    /// Each row's value times a function of its frequency, which leaves 1 as it is.
    fn scaled<'v>(&self, values: &'v [f64], factor: impl Fn(f64) -> f64) -> Cow<'v, [f64]> {
        let Some(frequencies) = self.sample.frequencies() else {
            return Cow::Borrowed(values);
        };
        let pairs = values.iter().zip(frequencies);
        pairs.map(|(value, &count)| value * factor(count)).collect()
    }

    /// The working weights of whole rows, frequencies included.
    fn row_weights(&self) -> Vec<f64> {
        let weights = self.scores.working_weights.as_ref();
        let weight = |row| weights.map_or(1.0, |all| all[row]) * self.sample.rows.frequency(row);
        (0..self.leverages.len()).map(weight).collect()
    }

    /// The number of observations that are not separated.
    fn informative_n(&self) -> f64 {
        self.sample.n()
            - self
                .sample
                .observations_where(self.inference.is_separated())
    }

    /// Those that only these rows inform.
    fn directions_of(&self, rows: &[u32]) -> Result<Vec<DVector<f64>>> {
        let leverage = |row: usize| self.leverages[row] * self.sample.rows.frequency(row);
        let total: f64 = rows.iter().map(|&row| leverage(row as usize)).sum();
        if total < self.least_lone_leverage() {
            return Ok(Vec::new());
        }
        self.decided_by(&[rows.to_vec()])
    }

    /// That a unit must have in all to decide a direction alone.
    fn least_lone_leverage(&self) -> f64 {
        match self.sample.absorbed[..] {
            [] => lone_directions::ALONE,
            _ => lone_within::LEAST_SHARE_KEPT,
        }
    }

    /// The directions that one of these units, which share no row, decides alone.
    fn decided_by(&self, units: &[Vec<u32>]) -> Result<Vec<DVector<f64>>> {
        let weights = self.row_weights();
        if self.sample.absorbed.is_empty() {
            return lone_directions::of_units(self.design, self.bread, &weights, units);
        }
        let mut found = Matrix::zeros(self.bread.rank(), 0);
        for rows in units {
            let own = lone_within::of_unit(self.design, self.bread, &weights, rows, self.sample)?;
            found = lone_directions::joined(found, own);
        }
        Ok(found.column_iter().map(Into::into).collect())
    }

    fn lone_rows(&self) -> Result<Matrix> {
        lone_directions::of_rows(self.design, self.bread, &self.leverages)
    }

    fn heteroscedastic(&self, hc: Hc) -> Result<Covariance> {
        let mut scores = self.scaled(&self.scores.residuals, f64::sqrt).into_owned();
        let mut leverages = Cow::from(&self.leverages);
        if matches!(hc, Hc::Two | Hc::Three) {
            let context = self.design.context();
            leverages = (self.inference).whole_leverages(&self.leverages, self.sample, context)?;
        }
        let n = self.informative_n();
        let df_resid = self.inference.df_resid();
        let factor = sandwich::correct_scores(hc, &mut scores, &leverages, n, df_resid);
        let meat = sandwich::heteroscedastic(self.design, self.bread, &scores)? * factor;
        self.finish(CovarianceKind::Hc(hc), meat, self.lone_rows()?, self.df)
    }

    fn autocorrelated(&self, lags: Option<usize>) -> Result<Covariance> {
        let rows = &self.sample.rows;
        let rule_of_thumb = 4.0 * (rows.len() as f64 / 100.0).powf(2.0 / 9.0);
        let lags = lags.unwrap_or(rule_of_thumb as usize);
        if lags >= rows.len() {
            refuse!("{} need more than {}", counted(lags, "lag"), counted(rows.len(), "row");
                "use fewer lags");
        }
        let sequence = self.sample.in_time_order(None)?;
        let scores: Vec<f64> = sequence
            .iter()
            .map(|&at| self.scores.residuals[at])
            .collect();
        let design = sandwich::Reordered {
            columns: self.design,
            sequence: &sequence,
        };
        let meat = sandwich::autocorrelated(&design, self.bread, &scores, lags)?;
        self.finish(
            CovarianceKind::Hac { lags },
            meat,
            self.lone_rows()?,
            self.df,
        )
    }

    /// With no small-sample factor.
    fn meat_of(&self, clusters: &Clustering) -> Result<Matrix> {
        let mut scores = self.scaled(&self.scores.residuals, |frequency| frequency);
        if let Some(copies) = clusters.copies(self.sample)? {
            for (score, &cluster) in scores.to_mut().iter_mut().zip(clusters.of_row.iter()) {
                *score /= copies[cluster as usize].sqrt();
            }
        }
        sandwich::clustered(self.design, self.bread, &scores, clusters)
    }

    /// The directions that one cluster decides alone.
    fn lone_clusters(&self, clusters: &Clustering) -> Result<Vec<DVector<f64>>> {
        let leverages = self.scaled(&self.leverages, |frequency| frequency);
        let suspects =
            lone_directions::suspect_clusters(&leverages, clusters, self.least_lone_leverage());
        if suspects.is_empty() {
            return Ok(Vec::new());
        }
        self.decided_by(&suspects)
    }

    fn count_of(&self, clusters: &Clustering) -> Result<usize> {
        clusters.informative_count(self.inference.is_separated(), self.sample)
    }

    /// Stata's factors, of which the second is for least squares alone, and the degrees of freedom.
    fn small_sample(&self, clusters: usize, clusterings: &[&[u32]]) -> Result<(f64, f64)> {
        let count = clusters as f64;
        let mut factor = count / (count - 1.0);
        if let Dispersion::Estimated(_) = self.inference.dispersion() {
            let context = self.design.context();
            let nested = (self.inference).df_within(clusterings, self.sample, context)?;
            factor *= (self.sample.n() - 1.0) / (self.inference.df_resid() + nested);
        }
        let is_t = self.df.is_finite();
        Ok((factor, if is_t { count - 1.0 } else { f64::INFINITY }))
    }

    fn clustered(&self, cluster: &Variable) -> Result<Covariance> {
        let clusters = Clustering::by(cluster, self.sample)?;
        let count = self.count_of(&clusters)?;
        let (factor, df) = self.small_sample(count, &[&clusters.of_row])?;
        let meat = self.meat_of(&clusters)? * factor;
        let lone = lone_directions::as_columns(&self.lone_clusters(&clusters)?, meat.nrows());
        let vcov = CovarianceKind::Clustered {
            by: cluster.typed.clone(),
            clusters: count,
            second: None,
        };
        self.finish(vcov, meat, lone, df)
    }

    /// Each way's meat, less that of the rows that share both clusters, which each has counted. The
    /// way with fewer clusters gives the factor and the degrees of freedom.
    fn clustered_both_ways(&self, first: &Variable, second: &Variable) -> Result<Covariance> {
        let a = Clustering::by(first, self.sample)?;
        let b = Clustering::by(second, self.sample)?;
        let counts = [self.count_of(&a)?, self.count_of(&b)?];
        let (factor, df) = self.small_sample(counts[0].min(counts[1]), &[&a.of_row, &b.of_row])?;
        let meat = self.meat_of(&a)? + self.meat_of(&b)? - self.meat_of(&a.crossed_with(&b)?)?;
        let absorbs = !self.sample.formula.parts.absorbed.is_empty();
        let clipped = clipped(&(meat * factor), self.bread, absorbs);
        let lone = lone_directions::as_columns(&self.lone_clusters(&a)?, self.bread.rank());
        let lone = lone_directions::joined(lone, self.lone_clusters(&b)?);
        let vcov = CovarianceKind::Clustered {
            by: first.typed.clone(),
            clusters: counts[0],
            second: Some(SecondWay {
                by: second.typed.clone(),
                clusters: counts[1],
                is_clipped: clipped.flattened.ncols() > 0,
            }),
        };
        let mut covariance = self.finish(vcov, clipped.meat, lone, df)?;
        if let Meat::Sandwich { exact, .. } = &mut covariance.meat {
            let flattened = clipped.flattened.column_iter().map(Into::into);
            *exact = lone_directions::joined(exact.clone(), flattened.collect());
        }
        Ok(covariance)
    }
}
