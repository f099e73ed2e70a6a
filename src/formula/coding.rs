//! Which factors in a term get all their levels, so that the columns span the model with none redundant.
//!
//! With all its levels, a factor spans its contrasts and the constant. So a term of factors `a:b` spans four parts: the
//! constant, `a`, `b` and their interaction. Each term takes the parts that no earlier term with the same numeric
//! variables has taken, and parts that differ by one factor are merged again by giving it all its levels.

use super::Term;
use foldhash::HashSet;
use std::collections::BTreeSet;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Coding {
    /// No redundant column: for models with coefficients.
    Contrasts,
    /// One indicator per level: for models that measure distances.
    Indicators,
    /// A factor alone is one column of level numbers: for trees.
    Levels,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Use {
    Numbers,
    Contrasts,
    AllLevels,
    LevelNumber,
}

/// A product of variables' columns, the first varying fastest.
pub type Parts = Vec<(usize, Use)>;

pub struct Coder {
    coding: Coding,
    taken: HashSet<Term>,
}

impl Coder {
    pub fn new(coding: Coding, intercept: bool) -> Self {
        Self {
            coding,
            taken: intercept.then(Term::new).into_iter().collect(),
        }
    }

    pub fn code(&mut self, term: &Term, is_factor: impl Fn(usize) -> bool) -> Vec<Parts> {
        let factors: Vec<usize> = term
            .iter()
            .copied()
            .filter(|&variable| is_factor(variable))
            .collect();
        let bit = |variable: usize| {
            factors
                .iter()
                .position(|&factor| factor == variable)
                .map(|place| 1u32 << (place % 32))
        };
        if self.coding != Coding::Contrasts {
            let factor_use = if self.coding == Coding::Levels && term.len() == 1 {
                Use::LevelNumber
            } else {
                Use::AllLevels
            };
            return vec![
                term.iter()
                    .map(|&variable| (variable, bit(variable).map_or(Use::Numbers, |_| factor_use)))
                    .collect(),
            ];
        }
        // Each part is the set of factors present, and the subset of them with all their levels.
        let mut parts: BTreeSet<(u32, u32)> = BTreeSet::new();
        for present in 0..1u32 << factors.len() {
            let mut key: Term = term
                .iter()
                .copied()
                .filter(|&variable| bit(variable).is_none_or(|bit| present & bit != 0))
                .collect();
            key.sort_unstable();
            if self.taken.insert(key) {
                parts.insert((present, 0));
            }
        }
        for factor in (0..factors.len()).map(|place| 1u32 << place) {
            for (present, full) in parts
                .clone()
                .into_iter()
                .filter(|(present, _)| present & factor != 0)
            {
                if parts.remove(&(present ^ factor, full)) {
                    parts.remove(&(present, full));
                    parts.insert((present, full | factor));
                }
            }
        }
        let mut parts: Vec<(u32, u32)> = parts.into_iter().collect();
        parts.sort_by_key(|(present, _)| present.count_ones());
        let spell = |(present, full): (u32, u32)| {
            let use_of = |&variable: &usize| match bit(variable) {
                None => Some((variable, Use::Numbers)),
                Some(bit) if present & bit == 0 => None,
                Some(bit) => Some((
                    variable,
                    if full & bit == 0 {
                        Use::Contrasts
                    } else {
                        Use::AllLevels
                    },
                )),
            };
            term.iter().filter_map(use_of).collect()
        };
        parts.into_iter().map(spell).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::Use::*;
    use super::*;

    #[test]
    fn a_factor_gets_all_its_levels_where_its_margin_is_absent() {
        let mut coder = Coder::new(Coding::Contrasts, true);
        assert_eq!(coder.code(&vec![0], |_| true), [vec![(0, Contrasts)]]);
        assert_eq!(
            coder.code(&vec![0, 1], |_| true),
            [vec![(0, AllLevels), (1, Contrasts)]]
        );
        assert_eq!(
            coder.code(&vec![0, 2], |variable| variable == 0),
            [vec![(0, AllLevels), (2, Numbers)]]
        );
        assert_eq!(
            Coder::new(Coding::Contrasts, false).code(&vec![0, 1], |_| true),
            [vec![(0, AllLevels), (1, AllLevels)]]
        );
    }
}
