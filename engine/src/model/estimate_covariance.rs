//! Estimates the covariance that was asked for, from any estimator's `Inference`.

use super::clipping::clipped;
use super::clustering::Clustering;
use super::covariance::{Covariance, CovarianceKind, Meat, SecondWay};
use super::filling::Filling;
use super::inference::{Dispersion, Hc, Inference, StandardErrors};
use super::lone_directions::{as_columns, joined};
use super::sample::Sample;
use super::scored_rows::ScoredRows;
use crate::context::Context;
use crate::error::{Error, Result};
use crate::numeric::Matrix;
use crate::numeric::triangular::{Triangle, padded};
use crate::words::counted;
use std::borrow::Cow;

/// The meat has no variance in a direction of which less than this share remains after the others.
/// It is made of cross-products, which cannot see much under the root of the rounding error.
const MEAT_RANK_FLOOR: f64 = 1e-7;
/// Dividing by a smaller remainder would spread its rounding over the directions after it.
const WEAK_REMAINDER: f64 = 1e-3;

/// What a sandwich allows for.
#[derive(Clone, Copy)]
enum Robustness {
    Hc(Hc),
    Hac { lags: usize },
    Clusters,
}

pub fn estimate_covariance(
    inference: &dyn Inference,
    errors: StandardErrors,
    sample: &Sample,
    context: &Context,
) -> Result<Covariance> {
    let classic = classic(inference, errors);
    let robustness = match errors {
        _ if classic.df() == 0.0 => return Ok(classic),
        _ if sample.roles.cluster.is_some() => Robustness::Clusters,
        StandardErrors::Classic | StandardErrors::Quasi => return Ok(classic),
        StandardErrors::Hc(hc) => Robustness::Hc(hc),
        StandardErrors::Hac { lags } => Robustness::Hac {
            lags: lags_for(lags, sample.row_count())?,
        },
    };
    inference
        .bread()
        .require_room_in_full("these robust errors")?;
    let filling = match sample.rows.is_scanned() {
        true => scanned_filling(robustness, inference, sample, context)?,
        false => filling(robustness, inference, sample, context)?,
    };
    let sandwich = Sandwich {
        most_rank: inference.bread().rank(),
        inference,
        sample,
        filling,
        df: classic.df(),
        context,
    };
    match robustness {
        Robustness::Hc(hc) => sandwich.heteroscedastic(hc),
        Robustness::Hac { lags } => sandwich.finish(CovarianceKind::Hac { lags }),
        Robustness::Clusters => sandwich.clustered(),
    }
}

fn lags_for(given: Option<usize>, rows: usize) -> Result<usize> {
    let rule_of_thumb = 4.0 * (rows as f64 / 100.0).powf(2.0 / 9.0);
    let lags = given.unwrap_or(rule_of_thumb as usize);
    if lags >= rows {
        refuse!("{} need more than {}", counted(lags, "lag"), counted(rows, "row");
            "use fewer lags");
    }
    Ok(lags)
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

/// A lower triangle if the meat has full rank. If not, its weak directions are taken last.
pub(super) fn meat_root(meat: &Matrix, context: &Context) -> Result<Matrix> {
    let root_of = |it: Triangle<f64>| padded(&it.columns, it.kept.len()).transpose();
    let plain = triangle_of(meat, MEAT_RANK_FLOOR, context)?;
    let is_weak =
        |&axis: &usize| plain.remaining[axis] <= WEAK_REMAINDER * meat[(axis, axis)].sqrt();
    if plain.kept.len() == meat.nrows() || !plain.kept.iter().any(is_weak) {
        return Ok(root_of(plain));
    }
    let strong = triangle_of(meat, WEAK_REMAINDER, context)?;
    let weak = (0..meat.nrows()).filter(|axis| strong.kept.binary_search(axis).is_err());
    let weak: Vec<usize> = weak.collect();
    let order = [strong.kept, weak].concat();
    let reordered = Matrix::from_fn(order.len(), order.len(), |a, b| meat[(order[a], order[b])]);
    let root = root_of(triangle_of(&reordered, MEAT_RANK_FLOOR, context)?);
    let mut places = Vec::from_iter(0..order.len());
    places.sort_by_key(|&place| order[place]);
    Ok(root.select_rows(&places))
}

/// Passes over each direction of which less than this share remains after those before it.
fn triangle_of(meat: &Matrix, least_share: f64, context: &Context) -> Result<Triangle<f64>> {
    let diagonal = meat.diagonal();
    let floor = |variance: &f64| least_share * variance.max(0.0).sqrt();
    let floors: Vec<f64> = diagonal.iter().map(floor).collect();
    Triangle::from_cross_products(meat, &floors, context)
}

/// Rounding can lift a direction that has no variance above the floor, and a test along it would be huge.
fn with_rank_of_at_most(root: Matrix, rank: usize) -> Matrix {
    if root.ncols() <= rank || !root.iter().all(|value| value.is_finite()) {
        return root;
    }
    let eigen = root.tr_mul(&root).symmetric_eigen();
    let mut largest_first = Vec::from_iter(0..root.ncols());
    largest_first.sort_by(|&a, &b| eigen.eigenvalues[b].total_cmp(&eigen.eigenvalues[a]));
    root * eigen.eigenvectors.select_columns(&largest_first[..rank])
}

fn no_scores(sample: &Sample) -> Error {
    error!("internal fault: {} declares robust errors, and gives no scores",
        sample.preparation.estimator;
        "this is a bug in rgs; please report it with the statement")
}

fn scanned_filling(
    robustness: Robustness,
    inference: &dyn Inference,
    sample: &Sample,
    context: &Context,
) -> Result<Filling> {
    let hc = match robustness {
        Robustness::Hc(hc) => Some(hc),
        Robustness::Hac { .. } => return Err(sample.rows.table.not_in_memory("se=hac")),
        Robustness::Clusters => None,
    };
    let scores = inference
        .scanned_scores()
        .ok_or_else(|| no_scores(sample))?;
    scores.filling(hc, inference.bread(), sample, context)
}

fn filling(
    robustness: Robustness,
    inference: &dyn Inference,
    sample: &Sample,
    context: &Context,
) -> Result<Filling> {
    let scores = inference
        .scores(sample, context)?
        .ok_or_else(|| no_scores(sample))?;
    let design = inference.score_design(sample, context)?;
    let scored = ScoredRows::new(sample, &*design, inference.bread(), scores)?;
    let of_rows = |meat: Matrix| -> Result<Filling> {
        Ok(Filling {
            meat,
            lone: scored.lone_rows()?,
            exact: scored.exact_directions()?,
            informative_n: informative_n(inference, sample),
            cluster_counts: Vec::new(),
            nested_df: 0.0,
        })
    };
    match robustness {
        Robustness::Hc(hc) => {
            let leverages = match hc {
                Hc::Zero | Hc::One => Cow::from(&scored.leverages),
                Hc::Two | Hc::Three => {
                    inference.whole_leverages(&scored.leverages, sample, context)?
                }
            };
            of_rows(scored.heteroscedastic_meat(hc, &leverages)?)
        }
        Robustness::Hac { lags } => of_rows(scored.autocorrelated_meat(lags)?),
        Robustness::Clusters => clustered_filling(&scored, inference, context),
    }
}

fn informative_n(inference: &dyn Inference, sample: &Sample) -> f64 {
    sample.n() - sample.observations_where(inference.is_separated())
}

/// With two ways, the meat is each one's, less that of the rows that share both clusters, which each
/// has counted.
fn clustered_filling(
    scored: &ScoredRows,
    inference: &dyn Inference,
    context: &Context,
) -> Result<Filling> {
    let sample = scored.sample;
    let ways = sample.roles.clusters().map(|it| Clustering::by(it, sample));
    let ways = ways.collect::<Result<Vec<_>>>()?;
    let mut meat = scored.clustered_meat(&ways[0])?;
    let mut lone = as_columns(&scored.lone_clusters(&ways[0])?, scored.bread.rank());
    if let [first, second] = &ways[..] {
        meat += scored.clustered_meat(second)?;
        meat -= scored.clustered_meat(&first.crossed_with(second)?)?;
        lone = joined(lone, scored.lone_clusters(second)?);
    }
    let count_of = |way: &Clustering| way.informative_count(inference.is_separated(), sample);
    let clusterings: Vec<&[u32]> = ways.iter().map(|way| &way.of_row[..]).collect();
    Ok(Filling {
        meat,
        lone,
        exact: scored.exact_directions()?,
        informative_n: informative_n(inference, sample),
        cluster_counts: ways.iter().map(count_of).collect::<Result<_>>()?,
        nested_df: match inference.dispersion() {
            Dispersion::Estimated(_) => inference.df_within(&clusterings, sample, context)?,
            _ => 0.0,
        },
    })
}

/// Turns a filling into a covariance.
struct Sandwich<'a> {
    inference: &'a dyn Inference,
    sample: &'a Sample,
    filling: Filling,
    /// The most that the meat's rank can be.
    most_rank: usize,
    /// At first, of the classic covariance.
    df: f64,
    context: &'a Context,
}

impl Sandwich<'_> {
    fn finish(self, vcov: CovarianceKind) -> Result<Covariance> {
        let Filling {
            mut meat,
            lone,
            exact,
            ..
        } = self.filling;
        let bread = self.inference.bread();
        let mut most_rank = self.most_rank;
        if let Some(prior) = self.inference.prior_meat() {
            meat += prior;
            most_rank = bread.rank();
        }
        let meat = Meat::Sandwich {
            root: with_rank_of_at_most(meat_root(&meat, self.context)?, most_rank),
            lone: joined(lone, exact.of_a_few),
            exact: joined(Matrix::zeros(bread.rank(), 0), exact.all),
        };
        Ok(Covariance::new(vcov, bread, meat, self.df))
    }

    fn heteroscedastic(mut self, hc: Hc) -> Result<Covariance> {
        if hc == Hc::One {
            self.filling.meat *= self.filling.informative_n / self.inference.df_resid();
        }
        self.finish(CovarianceKind::Hc(hc))
    }

    /// Stata's factors, of which the second is for least squares alone, and the degrees of freedom. Of
    /// two ways, the one with fewer clusters gives them.
    fn correct_for_few_clusters(&mut self) {
        let counts = self.filling.cluster_counts.iter();
        let count = *counts.min().expect("there are clusters") as f64;
        let mut factor = count / (count - 1.0);
        if let Dispersion::Estimated(_) = self.inference.dispersion() {
            let df = self.inference.df_resid() + self.filling.nested_df;
            factor *= (self.sample.n() - 1.0) / df;
        }
        self.filling.meat *= factor;
        if self.df.is_finite() {
            self.df = count - 1.0;
        }
    }

    fn clustered(mut self) -> Result<Covariance> {
        self.correct_for_few_clusters();
        let Filling {
            meat,
            exact,
            cluster_counts,
            ..
        } = &mut self.filling;
        let names: Vec<&String> = self.sample.roles.clusters().map(|it| &it.typed).collect();
        let mut second = None;
        if let Some(&by) = names.get(1) {
            let absorbs = !self.sample.formula.parts.absorbed.is_empty();
            let clipped = clipped(meat, self.inference.bread(), absorbs);
            exact
                .all
                .extend(clipped.flattened.column_iter().map(Into::into));
            second = Some(SecondWay {
                by: by.clone(),
                clusters: cluster_counts[1],
                is_clipped: clipped.flattened.ncols() > 0,
            });
            *meat = clipped.meat;
            self.most_rank -= clipped.flattened.ncols();
        } else {
            // The clusters' scores add up to zero.
            self.most_rank = cluster_counts[0] - 1;
        }
        let vcov = CovarianceKind::Clustered {
            by: names[0].clone(),
            clusters: cluster_counts[0],
            second,
        };
        self.finish(vcov)
    }
}
