//! Pooling the folds' errors, and choosing by them.

use crate::error::Result;
use crate::numeric::stats::{argmin, variance};

/// One fold's total loss over its scored rows.
#[derive(Clone, Copy, Debug, Default)]
pub struct Loss {
    pub total: f64,
    pub count: f64,
}

impl Loss {
    /// Rows without a prediction are passed over.
    pub fn squared(actual: &[f64], predicted: &[f64]) -> Self {
        let errors = actual
            .iter()
            .zip(predicted)
            .map(|(actual, predicted)| (actual - predicted).powi(2))
            .filter(|error| !error.is_nan());
        errors.fold(Self::default(), |loss, error| Self {
            total: loss.total + error,
            count: loss.count + 1.0,
        })
    }

    pub fn mean(&self) -> f64 {
        self.total / self.count
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Score {
    /// Pooled over all held-out rows.
    pub mean: f64,
    /// The sample deviation of the folds' means over √K.
    pub se: f64,
}

impl Score {
    pub const UNKNOWN: Score = Score {
        mean: f64::NAN,
        se: f64::NAN,
    };

    /// A figure that does not come from folds.
    pub fn exact(mean: f64) -> Self {
        Self { mean, se: f64::NAN }
    }

    pub fn pooled(folds: impl IntoIterator<Item = Loss>) -> Self {
        let folds: Vec<Loss> = folds.into_iter().filter(|loss| loss.count > 0.0).collect();
        let means: Vec<f64> = folds.iter().map(Loss::mean).collect();
        let sum = |part: fn(&Loss) -> f64| folds.iter().map(part).sum::<f64>();
        Self {
            mean: sum(|loss| loss.total) / sum(|loss| loss.count),
            se: (variance(&means) / means.len() as f64).sqrt(),
        }
    }

    /// One score per candidate, from each fold's loss per candidate.
    pub fn per_candidate(by_fold: &[Vec<Loss>]) -> Vec<Self> {
        let candidates = by_fold.iter().map(Vec::len).min().unwrap_or(0);
        (0..candidates)
            .map(|candidate| Self::pooled(by_fold.iter().map(|losses| losses[candidate])))
            .collect()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rule {
    Min,
    OneSe,
}

/// What each rule picks, and which of them applies.
#[derive(Clone, Copy, Debug)]
pub struct Choice {
    pub lowest: usize,
    pub simplest: usize,
    pub rule: Rule,
}

impl Choice {
    pub fn among(scores: &[Score], complexity: impl Fn(usize) -> f64, rule: Rule) -> Result<Self> {
        let Some(least) = argmin(scores.iter().map(|score| score.mean)) else {
            refuse!("no held-out row could be predicted, so nothing can be chosen";
                "use other folds, or merge rare levels with lump()");
        };
        let within = |margin: f64| {
            // Scores that differ only by rounding are ties, and a tie goes to the simpler.
            let limit = scores[least].mean * (1.0 + 1e-10) + margin;
            let eligible = (0..scores.len()).filter(|&index| scores[index].mean <= limit);
            eligible
                .min_by(|&a, &b| {
                    complexity(a)
                        .total_cmp(&complexity(b))
                        .then(scores[a].mean.total_cmp(&scores[b].mean))
                })
                .unwrap_or(least)
        };
        Ok(Self {
            lowest: within(0.0),
            simplest: within(scores[least].se.max(0.0)),
            rule,
        })
    }

    /// Where no rule is involved.
    pub fn only(index: usize) -> Self {
        Self {
            lowest: index,
            simplest: index,
            rule: Rule::Min,
        }
    }

    pub fn chosen(&self) -> usize {
        if self.rule == Rule::Min {
            self.lowest
        } else {
            self.simplest
        }
    }

    /// What stands beside a candidate in a table.
    pub fn remark(&self, index: usize) -> &'static str {
        match (
            index == self.lowest,
            index == self.simplest,
            index == self.chosen(),
        ) {
            (true, true, _) => "◂ chosen: min, one_se",
            (true, _, true) => "◂ chosen: min",
            (_, true, true) => "◂ chosen: one_se",
            (true, ..) => "◂ min",
            (_, true, _) => "◂ one_se",
            _ => "",
        }
    }

    /// Both rules in a sentence; `name` words a candidate.
    pub fn sentence(&self, name: impl Fn(usize) -> String) -> String {
        let (lowest, simplest) = (name(self.lowest), name(self.simplest));
        match self.rule {
            _ if self.lowest == self.simplest => format!(
                "Both rules choose {lowest}: it has the lowest error (rule=min), and nothing simpler is within one \
                 standard error of it (rule=one_se)."
            ),
            Rule::OneSe => format!(
                "Chose {simplest}, the simplest within one standard error of the lowest error (rule=one_se). rule=min \
                 would choose {lowest}."
            ),
            Rule::Min => format!(
                "Chose {lowest}, which has the lowest error (rule=min). rule=one_se would choose {simplest}, the \
                 simplest within one standard error of it."
            ),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_se_takes_the_simplest_within_reach_of_the_best() {
        let scores = [9.0, 5.4, 5.0, 5.2].map(|mean| Score { mean, se: 0.5 });
        let choice = Choice::among(&scores, |index| index as f64, Rule::OneSe).unwrap();
        assert_eq!((choice.lowest, choice.chosen()), (2, 1));
    }

    #[test]
    fn the_mean_is_pooled_over_rows_and_the_spread_over_folds() {
        let score = Score::pooled([
            Loss {
                total: 3.0,
                count: 3.0,
            },
            Loss {
                total: 3.0,
                count: 1.0,
            },
        ]);
        assert_eq!((score.mean, score.se), (1.5, 1.0));
    }
}
