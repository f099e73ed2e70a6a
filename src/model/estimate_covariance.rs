//! Estimates the covariance that was asked for, from any estimator's `Inference`.

use super::covariance::{Covariance, CovarianceKind, Meat};
use super::inference::{Dispersion, Hc, Inference, Scores, StandardErrors, leverages};
use super::sample::Sample;
use super::{lone_directions, sandwich};
use crate::context::Context;
use crate::error::Result;
use crate::formula::{Design, Variable};
use crate::numeric::Matrix;
use crate::numeric::columns::Columns;
use crate::numeric::solve::Solution;
use crate::numeric::triangular::{Triangle, padded};
use crate::table::groups::Groups;
use crate::words::counted;
use nalgebra::DVector;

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
    let design = sample.design(context)?;
    let bread = inference.bread();
    let leverages = leverages(&design, bread, scores.working_weights.as_deref())?;
    let sandwich = Sandwich {
        inference,
        sample,
        design,
        bread,
        scores,
        leverages,
        df: classic.df(),
    };
    match (&sample.roles.cluster, errors) {
        (Some(cluster), _) => sandwich.clustered(cluster),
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
    design: Design<'a>,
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

    /// Each row's value times a function of its frequency.
    fn scaled(&self, values: &[f64], factor: impl Fn(f64) -> f64) -> Vec<f64> {
        let rows = values.iter().enumerate();
        rows.map(|(row, value)| value * factor(self.sample.rows.frequency(row)))
            .collect()
    }

    /// The working weights of whole rows, frequencies included.
    fn row_weights(&self) -> Vec<f64> {
        match &self.scores.working_weights {
            Some(weights) => self.scaled(weights, |frequency| frequency),
            None => self.scaled(&vec![1.0; self.leverages.len()], |frequency| frequency),
        }
    }

    /// The number of observations that are not separated.
    fn informative_n(&self) -> f64 {
        self.sample.n()
            - self
                .sample
                .observations_where(self.inference.is_separated())
    }

    /// The number of clusters that have a row that is not separated. Where that leaves fewer than
    /// two, no standard error remains for the count to change, and all are counted.
    fn informative_clusters(&self, clusters: &Groups) -> usize {
        let is_separated = self.inference.is_separated();
        if is_separated.is_empty() {
            return clusters.count();
        }
        let is_informative = |rows: &&Vec<u32>| rows.iter().any(|&row| !is_separated[row as usize]);
        let count = clusters.members().iter().filter(is_informative).count();
        if count < 2 { clusters.count() } else { count }
    }

    /// Those that only these rows inform.
    fn directions_of(&self, rows: &[u32]) -> Result<Vec<DVector<f64>>> {
        let leverage = |row: usize| self.leverages[row] * self.sample.rows.frequency(row);
        if !lone_directions::may_decide_alone(rows.iter().map(|&row| leverage(row as usize))) {
            return Ok(Vec::new());
        }
        lone_directions::of_unit(&self.design, self.bread, &self.row_weights(), rows)
    }

    fn lone_rows(&self) -> Result<Matrix> {
        lone_directions::of_rows(&self.design, self.bread, &self.leverages)
    }

    fn heteroscedastic(&self, hc: Hc) -> Result<Covariance> {
        let mut scores = self.scaled(&self.scores.residuals, f64::sqrt);
        let n = self.informative_n();
        let df_resid = self.inference.df_resid();
        let factor = sandwich::correct_scores(hc, &mut scores, &self.leverages, n, df_resid);
        let meat = sandwich::heteroscedastic(&self.design, self.bread, &scores)? * factor;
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
        let design = self.design.over(&rows.at(sequence));
        let meat = sandwich::autocorrelated(&design, self.bread, &scores, lags)?;
        self.finish(
            CovarianceKind::Hac { lags },
            meat,
            self.lone_rows()?,
            self.df,
        )
    }

    /// How many times a bootstrap draw holds each cluster whole. Each time counts as a cluster.
    fn copies_of(&self, clusters: &Groups) -> Result<Vec<f64>> {
        let rows = &self.sample.rows;
        if !rows.is_draw() {
            return Ok(vec![1.0; clusters.count()]);
        }
        let originals = self.sample.roles.counted(&rows.originals())?;
        let times_drawn =
            |&row: &u32| rows.frequency(row as usize) / originals.frequency(row as usize);
        let copies = |members: &[u32]| {
            members
                .iter()
                .map(times_drawn)
                .fold(f64::INFINITY, f64::min)
        };
        Ok(clusters
            .iter()
            .map(|members| copies(members).round().max(1.0))
            .collect())
    }

    fn clustered(&self, cluster: &Variable) -> Result<Covariance> {
        let rows = &self.sample.rows;
        let clusters = Groups::new(&[cluster.node().per_row(rows)?], rows.len())?;
        if clusters.count() < 2 {
            let error = error!("{} has only one cluster", cluster.typed;
                "clustered errors need several, and are reliable from about 30");
            return Err(error.at(&cluster.span));
        }
        let copies = self.copies_of(&clusters)?;
        let further_copies = copies.iter().sum::<f64>() as usize - copies.len();
        let informative = self.informative_clusters(&clusters) + further_copies;
        let count = informative as f64;
        // Stata's factors: the second is for least squares alone.
        let mut factor = count / (count - 1.0);
        if let Dispersion::Estimated(_) = self.inference.dispersion() {
            factor *= (self.sample.n() - 1.0) / self.inference.df_resid();
        }
        let df = if self.df.is_finite() {
            count - 1.0
        } else {
            f64::INFINITY
        };
        let whole_rows = |values: &[f64]| self.scaled(values, |frequency| frequency);
        let mut scores = whole_rows(&self.scores.residuals);
        for (score, &cluster) in scores.iter_mut().zip(&clusters.of_row) {
            *score /= copies[cluster as usize].sqrt();
        }
        let meat = sandwich::clustered(&self.design, self.bread, &scores, &clusters)? * factor;

        let weights = self.row_weights();
        let leverages = whole_rows(&self.leverages);
        let lone = lone_directions::of_clusters(
            &self.design,
            self.bread,
            &weights,
            &leverages,
            &clusters,
        )?;
        let vcov = CovarianceKind::Clustered {
            by: cluster.typed.clone(),
            clusters: informative,
        };
        self.finish(vcov, meat, lone, df)
    }
}
