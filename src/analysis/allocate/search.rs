//! A global search that needs only predictions, so it serves trees as well as polynomials: a wide scatter of splits,
//! then a climb from each of the best few that lie apart.

use crate::context::checkpoint;
use crate::error::Result;
use crate::numeric::random::Random;
use crate::numeric::stats::{argmin, linspace, order};

#[derive(Clone)]
pub struct Plan {
    pub split: Vec<f64>,
    pub fit: f64,
}

impl Plan {
    pub fn total(&self) -> f64 {
        self.split.iter().sum()
    }
}

pub type Predict<'a> = dyn Fn(&[Vec<f64>]) -> Result<Vec<f64>> + 'a;

pub struct Search<'a> {
    pub low: &'a [f64],
    pub high: &'a [f64],
    pub predict: &'a Predict<'a>,
}

impl Search<'_> {
    pub fn totals(&self) -> (f64, f64) {
        (self.low.iter().sum(), self.high.iter().sum())
    }

    fn width(&self, channel: usize) -> f64 {
        self.high[channel] - self.low[channel]
    }

    /// Many of them lie on edges and corners, where the best of a product or a plane does.
    fn scatter(&self, total: Option<f64>) -> Vec<Vec<f64>> {
        let (channels, mut random) = (self.low.len(), Random::new(1));
        let one = |_| {
            let mut split: Vec<f64> = (0..channels)
                .map(|channel| {
                    self.low[channel]
                        + self.width(channel) * (1.3 * random.uniform() - 0.15).clamp(0.0, 1.0)
                })
                .collect();
            let Some(total) = total else { return split };
            let mut gap = total - split.iter().sum::<f64>();
            let bounds = if gap > 0.0 { self.high } else { self.low };
            let room: f64 = bounds
                .iter()
                .zip(&split)
                .map(|(bound, amount)| bound - amount)
                .sum();
            // Half share the gap among all channels, and half give it to one after another.
            let share = if random.below(2) == 0 && room != 0.0 {
                (gap / room).min(1.0)
            } else {
                1.0
            };
            for channel in random
                .permutation(channels)
                .into_iter()
                .map(|channel| channel as usize)
            {
                let step =
                    (share * (bounds[channel] - split[channel])).clamp(-gap.abs(), gap.abs());
                (split[channel], gap) = (
                    (split[channel] + step).clamp(self.low[channel], self.high[channel]),
                    gap - step,
                );
            }
            split
        };
        (0..1000 * channels.min(6)).map(one).collect()
    }

    /// The splits one step away: money moved between two channels, or with no fixed total, into or out of one.
    fn neighbours(&self, split: &[f64], step: f64, keeps_total: bool) -> Vec<Vec<f64>> {
        let channels = || {
            (0..split.len())
                .map(Some)
                .chain((!keeps_total).then_some(None))
        };
        let moved = |(from, to): (Option<usize>, Option<usize>)| {
            let limits = [
                from.map(|from| (split[from] - self.low[from]).min(step * self.width(from))),
                to.map(|to| (self.high[to] - split[to]).min(step * self.width(to))),
            ];
            let amount = limits.into_iter().flatten().fold(f64::INFINITY, f64::min);
            let mut next = split.to_vec();
            from.inspect(|&from| next[from] = (next[from] - amount).max(self.low[from]));
            to.inspect(|&to| next[to] = (next[to] + amount).min(self.high[to]));
            (from != to && amount > 0.0).then_some(next)
        };
        channels()
            .flat_map(|from| channels().map(move |to| (from, to)))
            .filter_map(moved)
            .collect()
    }

    fn climb(&self, mut plan: Plan, keeps_total: bool) -> Result<Plan> {
        const MOST_ROUNDS: usize = 2000;
        let mut step = 0.25;
        for _ in 0..MOST_ROUNDS {
            checkpoint()?;
            let mut splits: Vec<Vec<f64>> = [1.0, 0.5, 0.25]
                .iter()
                .flat_map(|part| self.neighbours(&plan.split, step * part, keeps_total))
                .collect();
            if step < 1e-9 || splits.is_empty() {
                break;
            }
            let fits = (self.predict)(&splits)?;
            match argmin(fits.iter().map(|fit| -fit)).filter(|&best| fits[best] > plan.fit) {
                Some(best) => {
                    plan = Plan {
                        split: splits.swap_remove(best),
                        fit: fits[best],
                    }
                }
                None => step /= 8.0,
            }
        }
        Ok(plan)
    }

    /// The split with the highest prediction, of this total or of any.
    pub fn best(&self, total: Option<f64>) -> Result<Plan> {
        const STARTS: usize = 6;
        let splits = self.scatter(total);
        let fits = (self.predict)(&splits)?;
        let mut starts: Vec<usize> = Vec::new();
        for candidate in order(
            &fits
                .iter()
                .map(|fit| if fit.is_nan() { f64::INFINITY } else { -fit })
                .collect::<Vec<_>>(),
        ) {
            let is_apart = |&other: &usize| {
                (0..self.low.len()).any(|channel| {
                    (splits[candidate][channel] - splits[other][channel]).abs()
                        > 0.15 * self.width(channel)
                })
            };
            if starts.len() < STARTS && !fits[candidate].is_nan() && starts.iter().all(is_apart) {
                starts.push(candidate);
            }
        }
        let peaks = starts
            .into_iter()
            .map(|start| {
                self.climb(
                    Plan {
                        split: splits[start].clone(),
                        fit: fits[start],
                    },
                    total.is_some(),
                )
            })
            .collect::<Result<Vec<_>>>()?;
        peaks
            .into_iter()
            .rev()
            .max_by(|a, b| a.fit.total_cmp(&b.fit))
            .ok_or_else(|| error!("the model predicts nothing within the allowed ranges"; "check min=, max= and at="))
    }

    /// More money need not predict more, so totals are tried from the least upwards before halving the last gap.
    pub fn cheapest(&self, target: f64, mut enough: Plan) -> Result<Plan> {
        let mut too_little = self.totals().0;
        for total in linspace(too_little, enough.total(), 33) {
            let plan = self.best(Some(total))?;
            if plan.fit >= target {
                enough = plan;
                break;
            }
            too_little = total;
        }
        for _ in 0..30 {
            let middle = too_little.midpoint(enough.total());
            match self.best(Some(middle))? {
                plan if plan.fit >= target => enough = plan,
                _ => too_little = middle,
            }
        }
        Ok(enough)
    }
}
