//! Choosing among candidates by their scores.

use super::score::Score;
use crate::error::Result;
use crate::numeric::stats::argmin;

/// Scores that differ by less than this share differ only by rounding, and are ties.
const TIE: f64 = 1e-10;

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

/// The least complex candidate that scores at most `limit`.
fn simplest_within(
    limit: f64,
    scores: &[Score],
    complexity: &impl Fn(usize) -> f64,
) -> Option<usize> {
    let eligible = (0..scores.len()).filter(|&index| scores[index].mean <= limit);
    eligible.min_by(|&a, &b| {
        let by_complexity = complexity(a).total_cmp(&complexity(b));
        by_complexity.then(scores[a].mean.total_cmp(&scores[b].mean))
    })
}

impl Choice {
    /// A tie goes to the simpler.
    pub fn among(scores: &[Score], complexity: impl Fn(usize) -> f64, rule: Rule) -> Result<Self> {
        let Some(least) = argmin(scores.iter().map(|score| score.mean)) else {
            refuse!("no held-out row could be predicted, so nothing can be chosen";
                "use other folds, or merge rare levels with lump()");
        };
        let tied = scores[least].mean * (1.0 + TIE);
        let one_se = tied + scores[least].se.max(0.0);
        Ok(Self {
            lowest: simplest_within(tied, scores, &complexity).unwrap_or(least),
            simplest: simplest_within(one_se, scores, &complexity).unwrap_or(least),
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
        match self.rule {
            Rule::Min => self.lowest,
            Rule::OneSe => self.simplest,
        }
    }

    /// What stands beside a candidate in a table.
    pub fn remark(&self, index: usize) -> &'static str {
        match (index == self.lowest, index == self.simplest, self.rule) {
            (true, true, _) => "◂ chosen: min, one_se",
            (true, false, Rule::Min) => "◂ chosen: min",
            (true, false, Rule::OneSe) => "◂ min",
            (false, true, Rule::OneSe) => "◂ chosen: one_se",
            (false, true, Rule::Min) => "◂ one_se",
            (false, false, _) => "",
        }
    }

    /// Both rules in a sentence; `name` words a candidate.
    pub fn sentence(&self, name: impl Fn(usize) -> String) -> String {
        let lowest = name(self.lowest);
        let simplest = name(self.simplest);
        match self.rule {
            _ if self.lowest == self.simplest => format!(
                "Both rules choose {lowest}: it has the lowest error (rule=min), and nothing \
                 simpler is within one standard error of it (rule=one_se)."
            ),
            Rule::OneSe => format!(
                "Chose {simplest}, the simplest within one standard error of the lowest error \
                 (rule=one_se). rule=min would choose {lowest}."
            ),
            Rule::Min => format!(
                "Chose {lowest}, which has the lowest error (rule=min). rule=one_se would choose \
                 {simplest}, the simplest within one standard error of it."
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
}
