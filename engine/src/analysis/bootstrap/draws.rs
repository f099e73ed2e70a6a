//! Making the draws, in parallel.

use crate::context::{Context, require_length};
use crate::error::{Error, ErrorKind, Result};
use crate::numeric::columns::in_parallel;
use crate::numeric::random::Random;

/// The numbers that each draw's result takes up beside its values.
const ROOM_PER_DRAW: usize = 20;

#[derive(Clone, Copy)]
pub struct Settings {
    pub draws: usize,
    pub seed: u64,
    /// Of the intervals.
    pub level: f64,
}

pub struct Draws {
    /// For each quantity, its value in each draw; missing where it has none.
    pub values: Vec<Vec<f64>>,
    pub count: usize,
    /// The draws that gave no values at all.
    pub failed: usize,
    pub first_failure: Option<Error>,
}

impl Draws {
    /// `draw` gives a value for each of `quantities`. Each draw has a random stream of its own, so
    /// the result does not depend on which thread makes it.
    pub fn make(
        settings: Settings,
        quantities: usize,
        context: &Context,
        draw: impl Fn(&mut Random) -> Result<Vec<f64>> + Sync + Send,
    ) -> Result<Self> {
        let count = settings.draws;
        require_length(
            count as f64,
            3 * quantities + ROOM_PER_DRAW,
            "this bootstrap",
        )?;
        let mut random = Random::new(settings.seed);
        let seeds: Vec<u64> = (0..count).map(|_| random.seed()).collect();
        let task = context.start("bootstrapping", count);
        let outcomes = in_parallel(&seeds, |&seed| {
            context.checkpoint()?;
            let outcome = draw(&mut Random::new(seed));
            task.step()?;
            Ok(outcome)
        })?;
        Self::collected(outcomes, quantities)
    }

    fn collected(outcomes: Vec<Result<Vec<f64>>>, quantities: usize) -> Result<Self> {
        let mut draws = Self {
            values: vec![vec![f64::NAN; outcomes.len()]; quantities],
            count: outcomes.len(),
            failed: 0,
            first_failure: None,
        };
        for (draw, outcome) in outcomes.into_iter().enumerate() {
            match outcome {
                Ok(values) => draws.record(draw, &values),
                Err(error) if error.kind == ErrorKind::Failure => {
                    draws.failed += 1;
                    draws.first_failure.get_or_insert(error);
                }
                Err(error) => return Err(error),
            }
        }
        match draws.first_failure {
            Some(error) if draws.failed == draws.count => Err(error.within("in every draw")),
            _ => Ok(draws),
        }
    }

    fn record(&mut self, draw: usize, values: &[f64]) {
        for (quantity, &value) in self.values.iter_mut().zip(values) {
            if value.is_finite() {
                quantity[draw] = value;
            }
        }
    }
}
