//! A global search that needs only predictions, so it serves trees as well as polynomials: a wide
//! scatter of splits, then a climb from each of the best few that lie apart.

use super::channels::Channel;
use super::estimability::require_estimable;
use crate::analysis::typical::Typical;
use crate::context::Context;
use crate::error::Result;
use crate::formula::Unseen;
use crate::model::{Fit, Units};
use crate::numeric::random::Random;
use crate::numeric::stats::{argmin, linspace, order};
use crate::table::Rows;

/// The scatter grows with the channels, but stays one quick batch of predictions.
const SPLITS_PER_CHANNEL: usize = 1000;
const MOST_SPLITS: usize = 6000;
/// An amount is drawn from this share of its range beyond either limit and then clamped, so that
/// many splits lie on edges and corners, where the best of a product or a plane does.
const OVERSHOOT: f64 = 0.15;
/// Enough climbs to get past a few local peaks.
const MOST_STARTS: usize = 6;
/// Starts that are within this share of the range in every channel would likely climb one peak.
const LEAST_DISTANCE: f64 = 0.15;

/// Steps are shares of a channel's range. The first can cross it in four moves.
const FIRST_STEP: f64 = 0.25;
/// Each round tries these parts of the step in one batch.
const STEP_PARTS: [f64; 3] = [1.0, 0.5, 0.25];
/// After a round without gain, the step goes on from half the smallest part tried.
const STEP_DIVISOR: f64 = 8.0;
/// Near a smooth peak, a smaller step changes the prediction by less than rounding.
const LEAST_STEP: f64 = 1e-9;
/// Ends a climb that creeps along a ridge.
const MOST_ROUNDS: usize = 2000;

/// The totals tried for a target: 32 steps, so that only a narrow peak can hide between two.
const TOTALS_TRIED: usize = 33;
/// They narrow one of those steps to a billionth.
const BISECTIONS: usize = 30;

#[derive(Clone)]
pub struct Plan {
    /// An amount for each channel.
    pub split: Vec<f64>,
    pub fit: f64,
}

impl Plan {
    pub fn total(&self) -> f64 {
        self.split.iter().sum()
    }
}

pub struct Optimiser<'a> {
    pub fit: &'a Fit,
    pub typical: &'a Typical,
    pub channels: &'a [Channel],
    pub context: &'a Context,
}

impl Optimiser<'_> {
    pub fn range_of_totals(&self) -> (f64, f64) {
        let least = self.channels.iter().map(|channel| channel.low).sum();
        let most = self.channels.iter().map(|channel| channel.high).sum();
        (least, most)
    }

    /// The split with the highest prediction, of this total or of any.
    pub fn best(&self, total: Option<f64>) -> Result<Plan> {
        let mut best: Option<Plan> = None;
        for start in self.starts(total)? {
            let peak = self.climb(start, total.is_some())?;
            if best
                .as_ref()
                .is_none_or(|best| peak.fit.total_cmp(&best.fit).is_gt())
            {
                best = Some(peak);
            }
        }
        match best {
            Some(plan) => Ok(plan),
            None => refuse!("the model predicts nothing within the allowed ranges";
                "check min=, max= and at="),
        }
    }

    /// More money need not predict more, so totals are tried from the least upwards before halving
    /// the last gap. `enough` is a plan that reaches the target.
    pub fn cheapest(&self, target: f64, mut enough: Plan) -> Result<Plan> {
        let (mut too_little, _) = self.range_of_totals();
        for total in linspace(too_little, enough.total(), TOTALS_TRIED) {
            let plan = self.best(Some(total))?;
            if plan.fit >= target {
                enough = plan;
                break;
            }
            too_little = total;
        }
        for _ in 0..BISECTIONS {
            let middle = too_little.midpoint(enough.total());
            let plan = self.best(Some(middle))?;
            if plan.fit >= target {
                enough = plan;
            } else {
                too_little = middle;
            }
        }
        Ok(enough)
    }

    /// Whether the data determine the predictions whatever the total. Where every fitted row spent
    /// the same, they do for that total only.
    pub fn is_estimable_at_any_total(&self) -> Result<bool> {
        let rows = self.rows(&self.scatter(None))?;
        let predictions = self
            .fit
            .predictor
            .predict(&rows, Unseen::Missing, self.context)?;
        Ok(predictions.not_estimable.is_empty())
    }

    fn predict(&self, splits: &[Vec<f64>]) -> Result<Vec<f64>> {
        let rows = self.rows(splits)?;
        let predictions = self
            .fit
            .predictor
            .predict(&rows, Unseen::Missing, self.context)?;
        require_estimable(self.fit, &rows, &predictions, self.context)?;
        Ok(predictions.means(Units::Response))
    }

    fn rows(&self, splits: &[Vec<f64>]) -> Result<Rows> {
        let mut settings = Vec::new();
        for (index, channel) in self.channels.iter().enumerate() {
            let amounts = splits.iter().map(|split| split[index]).collect();
            settings.push((channel.predictor, amounts));
        }
        self.typical.rows(splits.len(), &settings)
    }

    /// The best few of the scatter that lie apart.
    fn starts(&self, total: Option<f64>) -> Result<Vec<Plan>> {
        let splits = self.scatter(total);
        let fits = self.predict(&splits)?;
        let missing_last = |fit: &f64| if fit.is_nan() { f64::INFINITY } else { -fit };
        let keys: Vec<f64> = fits.iter().map(missing_last).collect();
        let mut starts: Vec<Plan> = Vec::new();
        for candidate in order(&keys) {
            if starts.len() == MOST_STARTS {
                break;
            }
            let split = &splits[candidate];
            let fit = fits[candidate];
            if !fit.is_nan()
                && starts
                    .iter()
                    .all(|start| self.are_apart(split, &start.split))
            {
                let split = split.clone();
                starts.push(Plan { split, fit });
            }
        }
        Ok(starts)
    }

    fn are_apart(&self, a: &[f64], b: &[f64]) -> bool {
        let mut channels = self.channels.iter().enumerate();
        channels.any(|(at, channel)| (a[at] - b[at]).abs() > LEAST_DISTANCE * channel.width())
    }

    fn scatter(&self, total: Option<f64>) -> Vec<Vec<f64>> {
        let mut random = Random::new(1);
        let count = (SPLITS_PER_CHANNEL * self.channels.len()).min(MOST_SPLITS);
        let mut splits = Vec::with_capacity(count);
        for _ in 0..count {
            let mut split = Vec::with_capacity(self.channels.len());
            for channel in self.channels {
                let share = (1.0 + 2.0 * OVERSHOOT) * random.uniform() - OVERSHOOT;
                split.push(channel.low + channel.width() * share.clamp(0.0, 1.0));
            }
            if let Some(total) = total {
                self.bring_to_total(&mut split, total, &mut random);
            }
            splits.push(split);
        }
        splits
    }

    fn bring_to_total(&self, split: &mut [f64], total: f64, random: &mut Random) {
        let mut gap = total - split.iter().sum::<f64>();
        let is_short = gap > 0.0;
        let limit = |channel: &Channel| if is_short { channel.high } else { channel.low };
        let room: f64 = self
            .channels
            .iter()
            .zip(&*split)
            .map(|(channel, amount)| limit(channel) - amount)
            .sum();
        // Half share the gap among all channels, and half give it to one after another.
        let share = if random.below(2) == 0 && room != 0.0 {
            (gap / room).min(1.0)
        } else {
            1.0
        };
        for index in random.permutation(split.len()) {
            let channel = &self.channels[index as usize];
            let amount = &mut split[index as usize];
            let step = (share * (limit(channel) - *amount)).clamp(-gap.abs(), gap.abs());
            *amount = (*amount + step).clamp(channel.low, channel.high);
            gap -= step;
        }
    }

    fn climb(&self, mut plan: Plan, keeps_total: bool) -> Result<Plan> {
        let mut step = FIRST_STEP;
        for _ in 0..MOST_ROUNDS {
            self.context.checkpoint()?;
            let mut splits: Vec<Vec<f64>> = STEP_PARTS
                .iter()
                .flat_map(|part| self.neighbours(&plan.split, step * part, keeps_total))
                .collect();
            if step < LEAST_STEP || splits.is_empty() {
                break;
            }
            let fits = self.predict(&splits)?;
            match argmin(fits.iter().map(|fit| -fit)) {
                Some(best) if fits[best] > plan.fit => {
                    plan.split = splits.swap_remove(best);
                    plan.fit = fits[best];
                }
                _ => step /= STEP_DIVISOR,
            }
        }
        Ok(plan)
    }

    /// The splits one step away: money moved between two channels, or with no fixed total, into or
    /// out of one.
    fn neighbours(&self, split: &[f64], step: f64, keeps_total: bool) -> Vec<Vec<f64>> {
        let mut places: Vec<Option<usize>> = (0..split.len()).map(Some).collect();
        if !keeps_total {
            places.push(None);
        }
        places
            .iter()
            .flat_map(|&from| places.iter().map(move |&to| (from, to)))
            .filter(|(from, to)| from != to)
            .filter_map(|(from, to)| self.moved(split, from, to, step))
            .collect()
    }

    /// The split after moving what the step and the limits allow, if that is anything. `None` as a
    /// place is outside the channels.
    fn moved(
        &self,
        split: &[f64],
        from: Option<usize>,
        to: Option<usize>,
        step: f64,
    ) -> Option<Vec<f64>> {
        let mut amount = f64::INFINITY;
        if let Some(from) = from {
            let channel = &self.channels[from];
            amount = amount
                .min(split[from] - channel.low)
                .min(step * channel.width());
        }
        if let Some(to) = to {
            let channel = &self.channels[to];
            amount = amount
                .min(channel.high - split[to])
                .min(step * channel.width());
        }
        if amount <= 0.0 {
            return None;
        }
        let mut next = split.to_vec();
        if let Some(from) = from {
            next[from] = (next[from] - amount).max(self.channels[from].low);
        }
        if let Some(to) = to {
            next[to] = (next[to] + amount).min(self.channels[to].high);
        }
        Some(next)
    }
}
