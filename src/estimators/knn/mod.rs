//! Nearest neighbours on standardised predictors.

mod index;

use super::features::{Scaler, point};
use super::{require_predictors, training_fit};
use crate::context::{Progress, checkpoint};
use crate::error::Result;
use crate::formula::{Coding, Design, Unseen};
use crate::model::{Estimator, Fields, Model, Spec, Training};
use crate::numeric::columns::in_parallel;
use crate::report::figure::Scale;
use crate::report::{Cell, Report};
use crate::resample::{Choice, Curve, Loss, Score, Validation};
use crate::table::Rows;
use crate::words::counted;
use index::{Index, Neighbour, Search, ties_with};
use std::sync::Arc;

pub struct Knn {
    /// Ascending. One is used as it is; several, or none, are cross-validated.
    pub counts: Vec<usize>,
    pub by_distance: bool,
    pub validation: Validation,
}

struct Neighbourhood {
    scaler: Scaler,
    index: Index,
    by_distance: bool,
}

pub struct KnnFit {
    training: Training,
    neighbourhood: Neighbourhood,
    k: usize,
    curve: Option<Curve>,
}

impl Neighbourhood {
    fn new(training: &Training, by_distance: bool) -> Result<Self> {
        let (scaler, points) = Scaler::learn(&training.design()?)?;
        Ok(Self {
            scaler,
            index: Index::new(&points, &training.target()),
            by_distance,
        })
    }

    /// The prediction for each count, from one list of neighbours.
    fn averages<'a>(
        &'a self,
        found: &'a [Neighbour],
        counts: &'a [usize],
    ) -> impl Iterator<Item = f64> + 'a {
        let (mut taken, mut rows, mut weight, mut total, mut edge) = (0, 0.0, 0.0, 0.0, 0.0);
        counts.iter().map(move |&k| {
            while let Some(next) = found
                .get(taken)
                .filter(|next| rows < k as f64 || ties_with(edge, next.squared_distance))
            {
                // Rows at the very point take all the weight.
                let share = match self.by_distance {
                    false => 1.0,
                    true if found[0].squared_distance == 0.0 => f64::from(taken == 0),
                    true => next.squared_distance.sqrt().recip(),
                };
                edge = if rows < k as f64 {
                    next.squared_distance
                } else {
                    edge
                };
                (taken, rows, weight, total) = (
                    taken + 1,
                    rows + next.count,
                    weight + share * next.count,
                    total + share * next.total,
                );
            }
            total / weight
        })
    }

    /// Searches for each row's neighbours, in parallel batches, and gives what `gather` makes of each batch.
    fn search<T: Default + Send>(
        &self,
        design: &Design,
        counts: &[usize],
        gather: impl Fn(&mut T, usize, &mut dyn Iterator<Item = f64>) + Sync + Send,
    ) -> Result<Vec<T>> {
        let (points, mut search) = (self.scaler.apply(design)?, Search::default());
        let mut order: Vec<(usize, usize)> = (0..points.ncols())
            .map(|row| (self.index.home(point(&points, row), &mut search), row))
            .collect();
        order.sort_unstable();
        let batches: Vec<_> = order.chunks(256).collect();
        let progress = Progress::start("finding neighbours", batches.len());
        in_parallel(&batches, |batch| {
            let (mut result, mut search) = (T::default(), Search::default());
            for &(_, row) in *batch {
                checkpoint()?;
                self.index.nearest(
                    point(&points, row),
                    counts.last().copied().unwrap_or(1),
                    &mut search,
                );
                gather(&mut result, row, &mut self.averages(&search.found, counts));
            }
            progress.step().map(|()| result)
        })
    }
}

impl Knn {
    fn validate(&self, training: &Training) -> Result<Curve> {
        let folds = self.validation.plan.split(&training.rows)?;
        let most = ((2.0 * (training.rows.len() as f64).sqrt()) as usize)
            .clamp(30, 100)
            .min(training.rows.len() - 1);
        let counts = if self.counts.is_empty() {
            (1..=most).collect()
        } else {
            self.counts.clone()
        };
        let by_fold = folds.each(|fold| {
            let own = Training::new(&training.spec, &folds.train(fold), Coding::Indicators)?;
            let (design, target) = own.held_out(&folds.test(fold), Unseen::Missing)?;
            let add = |totals: &mut Vec<f64>,
                       row: usize,
                       predictions: &mut dyn Iterator<Item = f64>| {
                totals.resize(counts.len(), 0.0);
                totals
                    .iter_mut()
                    .zip(predictions)
                    .for_each(|(total, prediction)| *total += (target[row] - prediction).powi(2));
            };
            let batches =
                Neighbourhood::new(&own, self.by_distance)?.search(&design, &counts, add)?;
            Ok((0..counts.len())
                .map(|at| Loss {
                    total: batches.iter().map(|totals| totals[at]).sum(),
                    count: target.len() as f64,
                })
                .collect())
        })?;
        let scores = Score::per_candidate(&by_fold);
        let choice = Choice::among(&scores, |at| -(at as f64), self.validation.rule)?;
        Ok(Curve {
            setting: "k".into(),
            scale: Scale::Whole,
            values: counts.iter().map(|&k| k as f64).collect(),
            scores,
            choice,
            folds: folds.description,
        })
    }
}

impl Estimator for Knn {
    fn name(&self) -> &'static str {
        "knn"
    }

    fn fit(&self, spec: &Spec, rows: &Rows) -> Result<Arc<dyn Model>> {
        let training = Training::new(spec, rows, Coding::Indicators)?;
        require_predictors(&training)?;
        if let Some(k) = self
            .counts
            .last()
            .filter(|k| **k > training.rows.len() && !rows.is_fold())
        {
            refuse!("{} are more than the {}", counted(*k, "neighbour"), counted(training.rows.len(), "row");
                "choose a smaller k");
        }
        let curve = (self.counts.len() != 1)
            .then(|| self.validate(&training))
            .transpose()?;
        let k = curve
            .as_ref()
            .map_or_else(|| self.counts[0], |curve| curve.chosen_value() as usize);
        Ok(Arc::new(KnnFit {
            neighbourhood: Neighbourhood::new(&training, self.by_distance)?,
            training,
            k,
            curve,
        }))
    }
}

impl Model for KnnFit {
    fn training(&self) -> &Training {
        &self.training
    }

    fn title(&self) -> String {
        "Nearest neighbours".into()
    }

    fn evaluate(&self, design: &Design) -> Result<Vec<f64>> {
        let batches = self.neighbourhood.search(
            design,
            &[self.k],
            |found: &mut Vec<(usize, f64)>, row, values| {
                found.extend(values.map(|value| (row, value)))
            },
        )?;
        let mut predictions = vec![f64::NAN; design.rows.len()];
        batches
            .into_iter()
            .flatten()
            .for_each(|(row, value)| predictions[row] = value);
        Ok(predictions)
    }

    fn parameters(&self) -> Option<f64> {
        Some(self.training.rows.len() as f64 / self.k as f64)
    }

    fn curve(&self) -> Option<&Curve> {
        self.curve.as_ref()
    }

    fn describe(&self) -> Result<Report> {
        let weighting = if self.neighbourhood.by_distance {
            ", weighted by one over their distance"
        } else {
            ""
        };
        let size = [
            ("k", Cell::count(self.k)),
            (
                "Columns",
                Cell::count(self.neighbourhood.scaler.centres.len()),
            ),
        ];
        Ok(Report::default()
            .text(format!(
                "Predicts the mean of the {}{weighting}, on standardised predictors. Rows tied with the last all \
                 count.",
                counted(self.k, "nearest row")
            ))
            .facts(size.into_iter().chain(training_fit(self)?).chain(self.curve.iter().flat_map(Curve::facts))))
    }

    fn own_fields<'a>(&'a self, fields: &mut Fields<'a>) {
        fields.add("k", self.k as f64);
        self.curve
            .iter()
            .for_each(|curve| fields.lazy("path", || curve.table()));
    }

    fn own_notes(&self) -> Result<Vec<String>> {
        let is_at_end = self
            .curve
            .as_ref()
            .is_some_and(|curve| curve.choice.chosen() + 1 == curve.values.len());
        let notes = [
            self.curve.as_ref().map(|curve| curve.note(|at| format!("k = {}", curve.values[at]))),
            is_at_end.then(|| "That is the largest k tried; k= takes a list of larger ones.".to_owned()),
            Some(
                "Each training row is its own neighbour, so the training error flatters. Judge it by `cv`.".to_owned(),
            ),
        ];
        Ok(notes.into_iter().flatten().collect())
    }
}
