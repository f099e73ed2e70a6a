//! Each row's prediction by the trees that never drew it.

use super::bag::Bag;
use crate::model::{Sample, Scored};
use crate::numeric::columns::Picks;
use crate::resample::FoldLoss;

/// The error is noted whenever the forest has grown by this factor: often enough to draw its line.
const GROWTH_BETWEEN_NOTES: f64 = 1.05;

pub struct OutOfBag {
    /// For each row of the bag. A row that every tree drew has no prediction.
    pub scored: Scored,
    /// Some numbers of trees, each with its MSE.
    pub errors: Vec<(f64, f64)>,
}

pub struct Votes {
    offset: Option<Vec<f64>>,
    totals: Vec<f64>,
    counts: Vec<f64>,
    trees: usize,
    result: OutOfBag,
}

impl Votes {
    pub fn new(sample: &Sample, bag: &Bag) -> Self {
        let picks = Picks::List(&bag.positions);
        let scored = Scored {
            actual: picks.gather(sample.response.values()),
            predicted: vec![f64::NAN; picks.len()],
            frequencies: Some(bag.frequencies.clone()),
        };
        Self {
            offset: sample.offset.as_ref().map(|offset| picks.gather(offset)),
            totals: vec![0.0; picks.len()],
            counts: vec![0.0; picks.len()],
            trees: 0,
            result: OutOfBag {
                scored,
                errors: Vec::new(),
            },
        }
    }

    /// One tree's predictions for the rows that it left out, wholly or in these shares.
    pub fn add(&mut self, left_out: &[(u32, f64)], predictions: &[f64]) {
        let last_noted = self.result.errors.last().map_or(0.0, |&(trees, _)| trees);
        if self.trees as f64 > GROWTH_BETWEEN_NOTES * last_noted {
            self.note_error();
        }
        for (&(row, share), prediction) in left_out.iter().zip(predictions) {
            self.totals[row as usize] += share * prediction;
            self.counts[row as usize] += share;
        }
        self.trees += 1;
    }

    fn note_error(&mut self) {
        let scored = &mut self.result.scored;
        for (row, predicted) in scored.predicted.iter_mut().enumerate() {
            let offset = self.offset.as_ref().map_or(0.0, |offset| offset[row]);
            *predicted = offset + self.totals[row] / self.counts[row];
        }
        let frequencies = scored.frequencies.as_deref();
        let loss = FoldLoss::squared(&scored.actual, &scored.predicted, frequencies);
        self.result.errors.push((self.trees as f64, loss.mean()));
    }

    pub fn finish(mut self) -> OutOfBag {
        self.note_error();
        self.result
    }
}
