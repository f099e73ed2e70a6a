//! Estimates the covariance that was asked for, from any estimator's `Inference`.

use super::clipping::clip;
use super::clustering::Clustering;
use super::covariance::{Covariance, CovarianceKind, Meat, Sandwich, SecondWay};
use super::crowding::Crowding;
use super::directions::Directions;
use super::filling::{Filling, ScoreProducts};
use super::inference::{Dispersion, Hc, Inference, StandardErrors};
use super::sample::Sample;
use super::scored_rows::ScoredRows;
use crate::context::Context;
use crate::error::{Error, Result};
use crate::numeric::Matrix;
use crate::numeric::solve::Whitener;
use crate::scan::Merge;
use crate::words::counted;
use std::borrow::Cow;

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
    if sample.roles.clusters().count() > 1 {
        (inference.bread()).require_room_in_full("errors that are clustered two ways")?;
    }
    let filling = match sample.rows.is_scanned() {
        true => scanned_filling(robustness, inference, sample, context)?,
        false => filling(robustness, inference, sample, context)?,
    };
    let sandwich = Assembly {
        most_rank: inference.bread().rank(),
        inference,
        sample,
        filling,
        classic,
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
    let of_rows = |meat: ScoreProducts| -> Result<Filling> {
        Ok(Filling {
            meat,
            lone: scored.lone_rows()?,
            exact: scored.exact_directions()?,
            informative_n: informative_n(inference, sample),
            totals: scored.totals(),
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

fn clustered_filling(
    scored: &ScoredRows,
    inference: &dyn Inference,
    context: &Context,
) -> Result<Filling> {
    let sample = scored.sample;
    let ways = sample.roles.clusters().map(|it| Clustering::by(it, sample));
    let ways = ways.collect::<Result<Vec<_>>>()?;
    let mut meat = scored.clustered_meat(&ways[0])?;
    let mut lone = scored.lone_clusters(&ways[0])?;
    if let [first, second] = &ways[..] {
        let shared = scored.clustered_meat(&first.crossed_with(second)?)?;
        meat = ScoreProducts::of_two_ways([meat, scored.clustered_meat(second)?], shared, context)?;
        lone.join(scored.lone_clusters(second)?, context)?;
    }
    let count_of = |way: &Clustering| way.informative_count(inference.is_separated(), sample);
    let clusterings: Vec<&[u32]> = ways.iter().map(|way| &way.of_row[..]).collect();
    Ok(Filling {
        meat,
        lone,
        exact: scored.exact_directions()?,
        informative_n: informative_n(inference, sample),
        totals: scored.totals(),
        cluster_counts: ways.iter().map(count_of).collect::<Result<_>>()?,
        nested_df: match inference.dispersion() {
            Dispersion::Estimated(_) => inference.df_within(&clusterings, sample, context)?,
            _ => 0.0,
        },
    })
}

/// Turns a filling into a covariance.
struct Assembly<'a> {
    inference: &'a dyn Inference,
    sample: &'a Sample,
    filling: Filling,
    /// The most that the meat's rank can be.
    most_rank: usize,
    /// Its bread stays.
    classic: Covariance,
    context: &'a Context,
}

impl Assembly<'_> {
    fn crowding(&self, vcov: &CovarianceKind) -> Crowding {
        let n = self.filling.informative_n;
        let units = match (vcov, self.filling.cluster_counts.iter().min()) {
            (_, Some(&clusters)) => clusters as f64,
            (CovarianceKind::Hac { lags }, None) => n / (lags + 1) as f64,
            _ => n,
        };
        Crowding {
            units,
            rows: self.filling.totals,
            classic_variance: self.inference.classic_variance(),
        }
    }

    fn finish(mut self, vcov: CovarianceKind) -> Result<Covariance> {
        let crowding = self.crowding(&vcov);
        let Filling {
            mut meat,
            mut lone,
            exact,
            ..
        } = self.filling;
        let (whitener, context) = (&self.classic.whitener, self.context);
        if let Some(precisions) = self.inference.prior_precisions() {
            let prior = prior_root(&precisions, whitener);
            meat.merge(ScoreProducts::Sparse(prior.into()), context)?;
            self.most_rank = whitener.rank();
        }
        lone.join(exact.of_a_few, context)?;
        let sandwich = Sandwich {
            lone: lone.form(whitener, context)?,
            exact: exact.all.form(whitener, context)?,
            crowding: crowding.if_examined(whitener.rank()),
            ..Sandwich::new(meat, self.most_rank, context)?
        };
        Ok(Covariance {
            vcov,
            meat: Meat::Sandwich(sandwich.into()),
            ..self.classic
        })
    }

    fn heteroscedastic(mut self, hc: Hc) -> Result<Covariance> {
        if hc == Hc::One {
            let factor = self.filling.informative_n / self.inference.df_resid();
            self.filling.meat.scale(factor);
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
        self.filling.meat.scale(factor);
        if self.classic.df.is_finite() {
            self.classic.df = count - 1.0;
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
        if let (Some(&by), ScoreProducts::Full(meat)) = (names.get(1), meat) {
            let absorbs = !self.sample.formula.parts.absorbed.is_empty();
            let flattened = clip(
                meat,
                self.inference.bread(),
                &self.classic,
                absorbs,
                self.context,
            )?;
            second = Some(SecondWay {
                by: by.clone(),
                clusters: cluster_counts[1],
                is_clipped: flattened.ncols() > 0,
            });
            self.most_rank -= flattened.ncols();
            let flattened = Vec::from_iter(flattened.column_iter().map(Into::into));
            exact.all.join(Directions::from(flattened), self.context)?;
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

/// A root of what a prior with these precisions, by slot, adds to the meat.
fn prior_root(precisions: &[f64], whitener: &Whitener) -> Matrix {
    let slots = Vec::from_iter((0..precisions.len()).filter(|&slot| precisions[slot] > 0.0));
    let mut root = whitener.rows(&slots).transpose();
    for (mut column, slot) in root.column_iter_mut().zip(slots) {
        column *= precisions[slot].sqrt();
    }
    root
}
