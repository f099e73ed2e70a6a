//! The filling of a sandwich on scanned rows. It takes one pass, and a second if some cluster has
//! the leverage to decide a direction alone.

use super::cluster_totals::{ClusterTotals, Suspect};
use super::sampler::Sampler;
use crate::context::Context;
use crate::error::Result;
use crate::formula::Variable;
use crate::model::directions::Directions;
use crate::model::filling::{ExactDirections, Filling, ScoreProducts};
use crate::model::hat::{Hat, Span};
use crate::model::inference::{Hc, ScannedScores, Scores};
use crate::model::row_totals::RowTotals;
use crate::model::sample::Sample;
use crate::model::scored_rows::ScoredRows;
use crate::numeric::linear::Linear;
use crate::numeric::solve::Solution;
use crate::scan::{ColumnSet, Merge, Portable, Sendable, Statistic};
use crate::table::Rows;
use serde::{Deserialize, Serialize};

/// Gives a fit's scores on any batch of its sample.
pub trait Scorer: Portable + Clone {
    /// With whether each row is separated, which may be empty if none is.
    fn scores(&self, batch: &Sample, context: &Context) -> Result<(Scores, Vec<bool>)>;

    /// Every pass that a sandwich may ask of it.
    fn sendables() -> Vec<Sendable> {
        vec![
            Sendable::statistic::<Summing<Self>>(),
            Sendable::statistic::<Examining<Self>>(),
        ]
    }
}

/// Of least squares.
#[derive(Clone, Serialize, Deserialize)]
pub struct LinearScorer(pub Linear);

impl Scorer for LinearScorer {
    fn scores(&self, batch: &Sample, context: &Context) -> Result<(Scores, Vec<bool>)> {
        let residuals = batch.residuals_of(&self.0, context)?;
        Ok((Scores::of_least_squares(residuals, batch), Vec::new()))
    }
}

#[derive(Clone, Serialize, Deserialize)]
struct Scoring<S> {
    sampler: Sampler,
    scorer: S,
    bread: Solution,
}

impl<S: Scorer> Scoring<S> {
    fn clusters(&self) -> Vec<&Variable> {
        self.sampler.roles.clusters().collect()
    }

    fn columns(&self) -> ColumnSet {
        Variable::column_set(self.clusters()).with(&self.sampler.columns())
    }

    /// `work` also gets whether each row is separated.
    fn with_batch<T>(
        &self,
        rows: &Rows,
        context: &Context,
        work: impl FnOnce(&ScoredRows, &[bool]) -> Result<T>,
    ) -> Result<T> {
        let batch = self.sampler.sample(rows, context)?;
        let (scores, is_separated) = self.scorer.scores(&batch, context)?;
        let design = batch.design(context)?;
        let scored = ScoredRows::new(&batch, &design, &self.bread, scores)?;
        work(&scored, &is_separated)
    }
}

#[derive(Serialize, Deserialize)]
struct Summing<S> {
    scoring: Scoring<S>,
    /// `None` for clustered errors.
    hc: Option<Hc>,
}

#[derive(Serialize, Deserialize)]
struct Summed {
    informative_n: f64,
    totals: RowTotals,
    /// The block of the hat matrix of the rows that are fitted exactly, and of the few among them.
    exact_hats: Vec<Option<Hat>>,
    /// Of robust errors.
    meat: Option<ScoreProducts>,
    lone_rows: Directions,
    clusters: Option<ClusterTotals>,
}

impl Merge for Summed {
    fn merge(&mut self, later: Self, context: &Context) -> Result<()> {
        self.informative_n += later.informative_n;
        self.totals.merge(later.totals, context)?;
        self.exact_hats.merge(later.exact_hats, context)?;
        self.meat.merge(later.meat, context)?;
        self.lone_rows.extend(later.lone_rows);
        self.clusters.merge(later.clusters, context)
    }
}

impl<S: Scorer> Statistic for Summing<S> {
    type State = Summed;

    const LABEL: &'static str = "summing scores";

    fn columns(&self) -> ColumnSet {
        self.scoring.columns()
    }

    fn of(&self, rows: &Rows, context: &Context) -> Result<Summed> {
        self.scoring
            .with_batch(rows, context, |scored, is_separated| {
                let hat_of = |rows: &Vec<u32>| match rows.is_empty() {
                    true => Ok(None),
                    false => hat(&Span::of_all(scored.bread, context)?, scored, rows).map(Some),
                };
                let batch = scored.sample;
                let mut summed = Summed {
                    informative_n: batch.n() - batch.observations_where(is_separated),
                    totals: scored.totals(),
                    exact_hats: scored
                        .exact_rows()
                        .iter()
                        .map(hat_of)
                        .collect::<Result<_>>()?,
                    meat: None,
                    lone_rows: Directions::default(),
                    clusters: None,
                };
                if let Some(hc) = self.hc {
                    summed.meat = Some(scored.heteroscedastic_meat(hc, &scored.leverages)?);
                    summed.lone_rows = scored.lone_rows()?;
                } else {
                    let clusters = self.scoring.clusters();
                    summed.clusters = Some(ClusterTotals::of(&clusters, scored, is_separated)?);
                }
                Ok(summed)
            })
    }
}

fn hat(span: &Span, scored: &ScoredRows, rows: &[u32]) -> Result<Hat> {
    span.hat(
        scored.design,
        &scored.bread.linear.shift,
        &scored.row_weights(),
        rows,
    )
}

/// Sums each suspect's block of the hat matrix.
#[derive(Serialize, Deserialize)]
struct Examining<S> {
    scoring: Scoring<S>,
    suspects: Vec<Suspect>,
}

impl<S: Scorer> Statistic for Examining<S> {
    type State = Vec<Option<Hat>>;

    const LABEL: &'static str = "summing scores";

    fn columns(&self) -> ColumnSet {
        self.scoring.columns()
    }

    fn of(&self, rows: &Rows, context: &Context) -> Result<Self::State> {
        self.scoring.with_batch(rows, context, |scored, _| {
            let members = Suspect::members(&self.suspects, &self.scoring.clusters(), rows)?;
            let weights = scored.row_weights();
            let hat_of = |(suspect, rows): (&Suspect, Vec<u32>)| {
                let shift = &scored.bread.linear.shift;
                let hat = || {
                    suspect
                        .span(scored.bread, context)?
                        .hat(scored.design, shift, &weights, &rows)
                };
                (!rows.is_empty()).then(hat).transpose()
            };
            self.suspects.iter().zip(members).map(hat_of).collect()
        })
    }
}

impl<S: Scorer> Examining<S> {
    /// The directions that one suspect decides alone.
    fn lone(&self, rows: &Rows, context: &Context) -> Result<Directions> {
        let mut by_way: [Directions; 2] = Default::default();
        if !self.suspects.is_empty() {
            for (suspect, hat) in self.suspects.iter().zip(rows.pass(self, context)?) {
                if let Some(hat) = hat {
                    let lone = suspect
                        .span(&self.scoring.bread, context)?
                        .lone(hat, context)?;
                    by_way[suspect.way].extend(lone);
                }
            }
        }
        let [mut first, second] = by_way;
        first.join(second, context)?;
        Ok(first)
    }
}

impl<S: Scorer> ScannedScores for S {
    fn filling(
        &self,
        hc: Option<Hc>,
        bread: &Solution,
        sample: &Sample,
        context: &Context,
    ) -> Result<Filling> {
        let scoring = Scoring {
            sampler: sample.sampler(),
            scorer: self.clone(),
            bread: bread.clone(),
        };
        let summing = Summing { scoring, hc };
        let mut summed = sample.rows.pass(&summing, context)?;
        let mut exact = |index: usize| match summed.exact_hats[index].take() {
            Some(hat) => Span::of_all(bread, context)?.lone(hat, context),
            None => Ok(Directions::default()),
        };
        let exact = ExactDirections {
            all: exact(0)?,
            of_a_few: exact(1)?,
        };
        let (mut meat, mut lone, mut cluster_counts) = (summed.meat, summed.lone_rows, Vec::new());
        if let Some(totals) = summed.clusters {
            let scoring = summing.scoring;
            cluster_counts = totals.counts(&scoring.clusters())?;
            meat = Some(totals.meat(bread, context)?);
            let suspects = totals.suspects(&sample.recipe.layout);
            lone = Examining { scoring, suspects }.lone(&sample.rows, context)?;
        }
        Ok(Filling {
            meat: meat.expect("each batch sums either its rows or its clusters"),
            lone,
            exact,
            informative_n: summed.informative_n,
            totals: summed.totals,
            cluster_counts,
            nested_df: 0.0,
        })
    }
}
