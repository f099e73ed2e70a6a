//! Which factors in a term get all their levels, so that the columns span the model with none
//! redundant.
//!
//! With all its levels, a factor spans its contrasts and the constant. So a term of factors `a:b`
//! spans four subspaces: the constant, `a`, `b` and their interaction. Each term takes those that
//! no earlier term with the same numeric variables has taken, and two that differ by one factor are
//! merged again by giving it all its levels.

use super::margins::Margins;
use super::terms::Term;
use foldhash::HashSet;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Coding {
    /// No redundant column: for models with coefficients.
    Contrasts,
    /// One indicator per level: for models that measure distances.
    Indicators,
    /// A factor alone is one column of level numbers: for trees.
    Levels,
}

/// Which columns a variable gives to a product.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Use {
    Numbers,
    Contrasts,
    AllLevels,
    LevelNumber,
}

/// One variable in a product of variables' columns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Part {
    pub variable: usize,
    pub usage: Use,
}

/// Two sets of a term's factors, with a bit for each factor.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Subspace {
    present: u32,
    /// Those of the present ones that have all their levels.
    full: u32,
}

/// A variable of a term, and its bit if it is a factor.
struct Member {
    variable: usize,
    bit: Option<u32>,
}

/// Codes a formula's terms, one after another.
pub struct Coder {
    coding: Coding,
    /// The subspaces that earlier terms span, each as its sorted variables.
    taken: HashSet<Term>,
    margins: Margins,
}

impl Coder {
    pub fn new(coding: Coding, intercept: bool) -> Self {
        let mut taken = HashSet::default();
        if intercept {
            taken.insert(Term::new());
        }
        Self {
            coding,
            taken,
            margins: Margins::default(),
        }
    }

    /// A subspace that absorbed effects determine is then merged with no other.
    pub fn beside(self, margins: &Margins) -> Self {
        Self {
            margins: margins.clone(),
            ..self
        }
    }

    /// Whether a factor in this term would be a column of level numbers.
    pub fn gives_one_column(&self, term: &Term) -> bool {
        self.coding == Coding::Levels && term.len() == 1
    }

    /// The products that make up the term's columns.
    pub fn code(&mut self, term: &Term, is_factor: impl Fn(usize) -> bool) -> Vec<Vec<Part>> {
        if self.coding != Coding::Contrasts {
            return vec![self.without_contrasts(term, is_factor)];
        }
        let mut members = Vec::new();
        let mut factor_count = 0;
        for &variable in term {
            let bit = is_factor(variable).then(|| 1 << (factor_count % u32::BITS));
            factor_count += u32::from(bit.is_some());
            members.push(Member { variable, bit });
        }
        let subspaces = self.take_subspaces(&members, factor_count);
        let is_determined = |it: &Subspace| self.margins.determine(&it.variables(&members));
        let (determined, free): (BTreeSet<_>, _) = subspaces.into_iter().partition(is_determined);
        let mut subspaces = Vec::from_iter(determined);
        subspaces.extend(merged(free, factor_count));
        subspaces.sort_by_key(|subspace| subspace.present.count_ones());
        let mut products = self.take_numeric_margins(&members);
        products.extend(subspaces.iter().map(|subspace| subspace.parts(&members)));
        products
    }

    /// In a product of numbers, those that absorbed effects determine get a column each, as a
    /// factor's margin does. A row that contradicts its group then has no prediction.
    fn take_numeric_margins(&mut self, members: &[Member]) -> Vec<Vec<Part>> {
        let numbers = Vec::from_iter(members.iter().filter(|member| member.bit.is_none()));
        let mut products = Vec::new();
        for &&Member { variable, .. } in &numbers {
            let is_margin = numbers.len() > 1 && self.margins.determine(&[variable]);
            if is_margin && self.taken.insert(vec![variable]) {
                let usage = Use::Numbers;
                products.push(vec![Part { variable, usage }]);
            }
        }
        products
    }

    fn without_contrasts(&self, term: &Term, is_factor: impl Fn(usize) -> bool) -> Vec<Part> {
        let mut parts = Vec::new();
        for &variable in term {
            let usage = if !is_factor(variable) {
                Use::Numbers
            } else if self.gives_one_column(term) {
                Use::LevelNumber
            } else {
                Use::AllLevels
            };
            parts.push(Part { variable, usage });
        }
        parts
    }

    /// The term's subspaces that no earlier term has taken.
    fn take_subspaces(&mut self, members: &[Member], factor_count: u32) -> BTreeSet<Subspace> {
        let mut subspaces = BTreeSet::new();
        for present in 0..1 << factor_count {
            let subspace = Subspace { present, full: 0 };
            if self.taken.insert(subspace.variables(members)) {
                subspaces.insert(subspace);
            }
        }
        subspaces
    }
}

/// Joins each two subspaces that differ by one factor.
fn merged(mut subspaces: BTreeSet<Subspace>, factor_count: u32) -> Vec<Subspace> {
    for bit in (0..factor_count).map(|factor| 1 << factor) {
        for with in subspaces.clone() {
            let without = Subspace {
                present: with.present & !bit,
                ..with
            };
            if with != without && subspaces.remove(&without) {
                subspaces.remove(&with);
                subspaces.insert(Subspace {
                    full: with.full | bit,
                    ..with
                });
            }
        }
    }
    subspaces.into_iter().collect()
}

impl Subspace {
    /// In ascending order.
    fn variables(self, members: &[Member]) -> Term {
        let mut variables = Term::from_iter(self.parts(members).iter().map(|part| part.variable));
        variables.sort_unstable();
        variables
    }

    fn parts(self, members: &[Member]) -> Vec<Part> {
        let mut parts = Vec::new();
        for &Member { variable, bit } in members {
            let usage = match bit {
                None => Use::Numbers,
                Some(bit) if self.present & bit == 0 => continue,
                Some(bit) if self.full & bit == 0 => Use::Contrasts,
                Some(_) => Use::AllLevels,
            };
            parts.push(Part { variable, usage });
        }
        parts
    }
}

#[cfg(test)]
mod tests {
    use super::Use::*;
    use super::*;

    fn part(variable: usize, usage: Use) -> Part {
        Part { variable, usage }
    }

    #[test]
    fn a_factor_gets_all_its_levels_where_its_margin_is_absent() {
        let mut coder = Coder::new(Coding::Contrasts, true);
        assert_eq!(coder.code(&vec![0], |_| true), [[part(0, Contrasts)]]);
        assert_eq!(
            coder.code(&vec![0, 1], |_| true),
            [[part(0, AllLevels), part(1, Contrasts)]]
        );
        assert_eq!(
            coder.code(&vec![0, 2], |variable| variable == 0),
            [[part(0, AllLevels), part(2, Numbers)]]
        );
        assert_eq!(
            Coder::new(Coding::Contrasts, false).code(&vec![0, 1], |_| true),
            [[part(0, AllLevels), part(1, AllLevels)]]
        );
    }
}
