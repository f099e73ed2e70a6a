//! The principle of marginality: which terms an interaction needs beside it.

use crate::formula::{Formula, Variable};
use std::collections::{BTreeMap, BTreeSet};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hierarchy {
    /// An interaction needs all its parents.
    Strong,
    /// It needs one of them.
    Weak,
    None,
}

/// The names of the variables that a term multiplies.
type Factors<'a> = BTreeSet<&'a str>;

/// Terms with the same factors, such as `x` and `poly(x, 2)`. Any of them serves as the parent.
type Parent = Vec<usize>;

/// A hierarchy, applied to one formula's terms.
pub struct Marginality {
    hierarchy: Hierarchy,
    /// For each term, its parents among the candidates.
    parents: Vec<Vec<Parent>>,
}

impl Marginality {
    pub fn new(formula: &Formula, hierarchy: Hierarchy) -> Self {
        let parents = if hierarchy == Hierarchy::None {
            vec![Vec::new(); formula.terms.len()]
        } else {
            parents_by_term(formula)
        };
        Self { hierarchy, parents }
    }

    pub fn allows(&self, subset: &[usize]) -> bool {
        subset.iter().all(|&term| self.has_parents(term, subset))
    }

    fn has_parents(&self, term: usize, subset: &[usize]) -> bool {
        let is_present =
            |parent: &Parent| parent.iter().any(|term| subset.binary_search(term).is_ok());
        let parents = &self.parents[term];
        match self.hierarchy {
            Hierarchy::Strong => parents.iter().all(is_present),
            Hierarchy::Weak => parents.is_empty() || parents.iter().any(is_present),
            Hierarchy::None => true,
        }
    }

    /// A term with all that it is sure to be accompanied by.
    pub fn with_ancestors(&self, term: usize) -> Vec<usize> {
        if self.hierarchy != Hierarchy::Strong {
            return vec![term];
        }
        let mut found = BTreeSet::from([term]);
        let mut pending = vec![term];
        while let Some(child) = pending.pop() {
            for parent in &self.parents[child] {
                // Where several terms could serve, none of them is certain.
                let [only] = parent[..] else { continue };
                let is_new = found.insert(only);
                if is_new {
                    pending.push(only);
                }
            }
        }
        found.into_iter().collect()
    }
}

fn parents_by_term(formula: &Formula) -> Vec<Vec<Parent>> {
    let name_of = |&variable: &usize| factor_name(&formula.variables[variable]);
    let factors_by_term: Vec<Factors> = formula
        .terms
        .iter()
        .map(|term| term.iter().map(name_of).collect())
        .collect();
    let mut terms_by_factors: BTreeMap<&Factors, Vec<usize>> = BTreeMap::new();
    for (term, factors) in factors_by_term.iter().enumerate() {
        terms_by_factors.entry(factors).or_default().push(term);
    }
    factors_by_term
        .iter()
        .map(|factors| parents_of(factors, &terms_by_factors))
        .collect()
}

/// A polynomial in one column stands for that column.
fn factor_name(variable: &Variable) -> &str {
    let is_polynomial = variable.shape.as_poly().is_some() && variable.inputs.len() == 1;
    match variable.node().column_name() {
        Some(column) if is_polynomial => column,
        _ => &variable.label,
    }
}

/// The terms marginal to `child` that are not themselves marginal to another such term.
fn parents_of(child: &Factors, terms_by_factors: &BTreeMap<&Factors, Vec<usize>>) -> Vec<Parent> {
    if child.len() < 2 {
        return Vec::new();
    }
    let ancestors: Vec<&Factors> = terms_by_factors
        .keys()
        .copied()
        .filter(|factors| is_marginal_to(factors, child))
        .collect();
    ancestors
        .iter()
        .filter(|factors| !ancestors.iter().any(|other| is_marginal_to(factors, other)))
        .map(|factors| terms_by_factors[factors].clone())
        .collect()
}

fn is_marginal_to(lower: &Factors, higher: &Factors) -> bool {
    lower.len() < higher.len() && lower.is_subset(higher)
}
