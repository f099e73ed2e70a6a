//! How well predicted probabilities tell two levels apart. The second level is the event.

use super::held_out::Scored;
use crate::context::Context;
use crate::error::Result;
use crate::scan::Merge;
use serde::{Deserialize, Serialize};

/// Accuracy is that of predicting the likelier level.
const EVEN_ODDS: f64 = 0.5;
/// Merged outcomes tell no more probabilities apart than this.
const MOST_TIES: usize = 1 << 16;
/// Those of a float's fraction. With no more dropped, even odds end a bin, and accuracy is exact.
const MOST_DROPPED_BITS: u32 = 52;

/// The observations that were given one probability.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Tie {
    probability: f64,
    events: f64,
    others: f64,
}

impl Tie {
    /// The same for probabilities that round up to one number, once these bits are dropped.
    fn bin(&self, dropped_bits: u32) -> i64 {
        let bits = self.probability.to_bits() as i64;
        let ascending = if bits < 0 { i64::MIN - bits } else { bits };
        (ascending - 1) >> dropped_bits
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Outcomes {
    /// The highest probability first.
    ties: Vec<Tie>,
    /// Probabilities that differ only in these last bits count as tied.
    dropped_bits: u32,
    /// How many ties a merge may leave.
    room: usize,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Confusion {
    pub true_positives: f64,
    pub false_positives: f64,
    pub false_negatives: f64,
    pub true_negatives: f64,
}

/// Undoes the rounding of a count that was divided by its trials: 1 / 49 · 49 is not quite 1.
fn as_counted(events: f64) -> f64 {
    let whole = events.round();
    let is_whole = (events - whole).abs() <= f64::EPSILON * whole;
    if is_whole { whole } else { events }
}

impl Outcomes {
    pub fn new(scored: &Scored) -> Self {
        Self::at(scored, 0..scored.actual.len())
    }

    /// Of the rows at these positions. A proportion stands for that share of its row's trials.
    pub fn at(scored: &Scored, positions: impl Iterator<Item = usize>) -> Self {
        let row = |position: usize| {
            let trials = scored.frequency(position);
            let events = as_counted(trials * scored.actual[position]);
            Tie {
                probability: scored.predicted[position],
                events,
                others: trials - events,
            }
        };
        let positions = positions.filter(|&position| scored.is_scored(position));
        let mut ties: Vec<Tie> = positions.map(row).collect();
        ties.sort_unstable_by(|a, b| b.probability.total_cmp(&a.probability));
        let mut outcomes = Self {
            ties,
            dropped_bits: 0,
            room: MOST_TIES,
        };
        outcomes.join_ties();
        outcomes
    }

    /// For one of so many that are held at once.
    pub fn one_of(self, count: usize) -> Self {
        const FULL_SIZED_AT_ONCE: usize = 4;
        let room = (FULL_SIZED_AT_ONCE * MOST_TIES / count).min(MOST_TIES);
        Self { room, ..self }
    }

    fn join_ties(&mut self) {
        let dropped_bits = self.dropped_bits;
        self.ties.dedup_by(|next, tie| {
            let is_tied = next.bin(dropped_bits) == tie.bin(dropped_bits);
            if is_tied {
                tie.events += next.events;
                tie.others += next.others;
            }
            is_tied
        });
    }

    /// The fewest bits to drop, for the ties to fit their room.
    fn bits_to_drop(&self) -> u32 {
        let mut joined_at = [0; u64::BITS as usize + 1];
        for pair in self.ties.windows(2) {
            let differing = pair[0].bin(0) ^ pair[1].bin(0);
            joined_at[(u64::BITS - differing.leading_zeros()) as usize] += 1;
        }
        let mut left = self.ties.len();
        let is_enough = |bits: &u32| {
            left -= joined_at[*bits as usize];
            left <= self.room
        };
        let bits = (0..MOST_DROPPED_BITS).find(is_enough);
        bits.unwrap_or(MOST_DROPPED_BITS)
    }

    pub fn events(&self) -> f64 {
        self.ties.iter().map(|tie| tie.events).sum()
    }

    fn others(&self) -> f64 {
        self.ties.iter().map(|tie| tie.others).sum()
    }

    pub fn has_both_levels(&self) -> bool {
        self.events() > 0.0 && self.others() > 0.0
    }

    /// The chance that an event has a higher probability than an observation of the other level,
    /// with a tie counted as half. Missing without both levels.
    pub fn auc(&self) -> f64 {
        let mut events_above = 0.0;
        let mut pairs_in_order = 0.0;
        for tie in &self.ties {
            pairs_in_order += tie.others * (events_above + tie.events / 2.0);
            events_above += tie.events;
        }
        pairs_in_order / (events_above * self.others())
    }

    /// The most that the AUC can be off by, because near probabilities were taken as tied.
    pub fn auc_doubt(&self) -> f64 {
        if self.dropped_bits == 0 || !self.has_both_levels() {
            return 0.0;
        }
        let tied_pairs: f64 = self.ties.iter().map(|tie| tie.events * tie.others).sum();
        tied_pairs / 2.0 / (self.events() * self.others())
    }

    /// The rates of false and of true positives, as the threshold falls past each probability.
    pub fn roc(&self) -> Vec<(f64, f64)> {
        let (all_others, all_events) = (self.others(), self.events());
        let (mut others, mut events) = (0.0, 0.0);
        let mut curve = vec![(0.0, 0.0)];
        for tie in &self.ties {
            others += tie.others;
            events += tie.events;
            curve.push((others / all_others, events / all_events));
        }
        curve
    }

    /// The event is predicted where its probability is above the threshold.
    pub fn confusion(&self, threshold: f64) -> Confusion {
        let mut counts = Confusion::default();
        for tie in &self.ties {
            if tie.probability > threshold {
                counts.true_positives += tie.events;
                counts.false_positives += tie.others;
            } else {
                counts.false_negatives += tie.events;
                counts.true_negatives += tie.others;
            }
        }
        counts
    }

    pub fn accuracy(&self) -> f64 {
        self.confusion(EVEN_ODDS).accuracy()
    }
}

impl Merge for Outcomes {
    fn merge(&mut self, later: Self, _: &Context) -> Result<()> {
        self.ties.extend(later.ties);
        // This sort finds the two runs, and merges them.
        self.ties
            .sort_by(|a, b| b.probability.total_cmp(&a.probability));
        let dropped_already = self.dropped_bits.max(later.dropped_bits);
        self.dropped_bits = self.bits_to_drop().max(dropped_already);
        self.join_ties();
        Ok(())
    }
}

/// Each rate is missing where it would be a share of nothing.
impl Confusion {
    pub fn total(&self) -> f64 {
        self.true_positives + self.false_positives + self.false_negatives + self.true_negatives
    }

    pub fn accuracy(&self) -> f64 {
        (self.true_positives + self.true_negatives) / self.total()
    }

    pub fn sensitivity(&self) -> f64 {
        self.true_positives / (self.true_positives + self.false_negatives)
    }

    pub fn specificity(&self) -> f64 {
        self.true_negatives / (self.true_negatives + self.false_positives)
    }

    pub fn precision(&self) -> f64 {
        self.true_positives / (self.true_positives + self.false_positives)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn scored(actual: &[f64], predicted: &[f64]) -> Scored {
        Scored {
            actual: actual.to_vec(),
            predicted: predicted.to_vec(),
            frequencies: None,
        }
    }

    #[test]
    fn a_tie_counts_as_half_and_is_one_step_of_the_curve() {
        let rows = scored(&[0.0, 1.0, 0.0, 1.0, 1.0], &[0.1, 0.5, 0.5, 0.9, f64::NAN]);
        let outcomes = Outcomes::new(&rows);
        assert_eq!(outcomes.auc(), 0.875);
        let corners = [(0.0, 0.0), (0.0, 0.5), (0.5, 1.0), (1.0, 1.0)];
        assert_eq!(outcomes.roc(), corners);
        assert_eq!(outcomes.confusion(0.5).sensitivity(), 0.5);
        assert_eq!(outcomes.confusion(0.4).specificity(), 0.5);
    }

    #[test]
    fn many_probabilities_merge_to_an_auc_within_its_doubt_and_the_exact_accuracy() {
        let wave = |at: u32, speed: f64| (1.0 + (speed * f64::from(at)).sin()) / 2.0;
        let mut predicted: Vec<f64> = (0..3000).map(|at| wave(at, 1.0)).collect();
        predicted[..3].copy_from_slice(&[0.5, 0.5_f64.next_up(), 0.5_f64.next_down()]);
        let outcome = |(at, probability): (u32, &f64)| f64::from(wave(at, 2.3) < *probability);
        let actual: Vec<f64> = (0..).zip(&predicted).map(outcome).collect();
        let rows = scored(&actual, &predicted);
        let exact = Outcomes::new(&rows);
        for (count, is_exact) in [(1, true), (1000, false)] {
            let [mut merged, later] =
                [0..1000, 1000..3000].map(|part| Outcomes::at(&rows, part).one_of(count));
            merged.merge(later, &Context::default()).unwrap();
            assert!(merged.ties.len() <= merged.room);
            assert_eq!(merged.auc_doubt() == 0.0, is_exact);
            assert!((merged.auc() - exact.auc()).abs() <= merged.auc_doubt());
            assert_eq!(merged.confusion(0.5), exact.confusion(0.5));
        }
    }

    #[test]
    fn one_level_has_an_accuracy_and_no_auc() {
        let outcomes = Outcomes::new(&scored(&[1.0, 1.0], &[0.2, 0.7]));
        assert!(outcomes.auc().is_nan());
        assert_eq!(outcomes.accuracy(), 0.5);
    }
}
