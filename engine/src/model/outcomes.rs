//! How well predicted probabilities tell two levels apart. The second level is the event.

use super::held_out::Scored;

/// Accuracy is that of predicting the likelier level.
const EVEN_ODDS: f64 = 0.5;

/// The observations that were given one probability.
#[derive(Clone, Copy)]
struct Tie {
    probability: f64,
    events: f64,
    others: f64,
}

pub struct Outcomes {
    /// The highest probability first.
    ties: Vec<Tie>,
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
        ties.dedup_by(|next, tie| {
            let is_tied = next.probability == tie.probability;
            if is_tied {
                tie.events += next.events;
                tie.others += next.others;
            }
            is_tied
        });
        Self { ties }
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
    fn one_level_has_an_accuracy_and_no_auc() {
        let outcomes = Outcomes::new(&scored(&[1.0, 1.0], &[0.2, 0.7]));
        assert!(outcomes.auc().is_nan());
        assert_eq!(outcomes.accuracy(), 0.5);
    }
}
