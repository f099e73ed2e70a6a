//! Which terms an interaction needs beside it.

use crate::formula::Formula;
use std::collections::{BTreeMap, BTreeSet};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hierarchy {
    Strong,
    Weak,
    None,
}

pub struct Lineage {
    pub hierarchy: Hierarchy,
    /// For each term its parents among the candidates. A parent is a list of terms, any of which stands for it.
    parents: Vec<Vec<Vec<usize>>>,
}

impl Lineage {
    pub fn new(formula: &Formula, hierarchy: Hierarchy) -> Self {
        let stands_for = |index: &usize| {
            let variable = &formula.variables[*index];
            let is_poly = variable.shape.as_poly().is_some() && variable.inputs.len() == 1;
            variable
                .node()
                .column_name()
                .filter(|_| is_poly)
                .unwrap_or(&variable.label)
        };
        let keys: Vec<BTreeSet<&str>> = formula
            .terms
            .iter()
            .map(|term| term.iter().map(stands_for).collect())
            .collect();
        let mut by_key: BTreeMap<&BTreeSet<&str>, Vec<usize>> = BTreeMap::new();
        keys.iter()
            .enumerate()
            .for_each(|(term, key)| by_key.entry(key).or_default().push(term));
        let parents_of = |key: &BTreeSet<&str>| {
            let inside: Vec<_> = by_key
                .iter()
                .filter(|(other, _)| {
                    hierarchy != Hierarchy::None && other.len() < key.len() && other.is_subset(key)
                })
                .collect();
            let is_nearest = |own: &BTreeSet<&str>| {
                !inside
                    .iter()
                    .any(|(other, _)| other.len() > own.len() && other.is_superset(own))
            };
            inside
                .iter()
                .filter(|(own, _)| is_nearest(own))
                .map(|(_, terms)| (*terms).clone())
                .collect()
        };
        Self {
            hierarchy,
            parents: keys.iter().map(parents_of).collect(),
        }
    }

    pub fn allows(&self, subset: &[usize]) -> bool {
        let is_present =
            |parent: &Vec<usize>| parent.iter().any(|term| subset.binary_search(term).is_ok());
        subset
            .iter()
            .map(|&term| &self.parents[term])
            .all(|parents| match self.hierarchy {
                Hierarchy::Weak => parents.is_empty() || parents.iter().any(is_present),
                _ => parents.iter().all(is_present),
            })
    }

    /// A term with all that it is sure to be accompanied by.
    pub fn with_ancestors(&self, term: usize) -> Vec<usize> {
        let mut family = BTreeSet::from([term]);
        let mut pending = vec![term];
        while let Some(child) = pending
            .pop()
            .filter(|_| self.hierarchy == Hierarchy::Strong)
        {
            let certain = self.parents[child].iter().filter_map(|parent| {
                if let [only] = parent[..] {
                    Some(only)
                } else {
                    None
                }
            });
            pending.extend(certain.filter(|&parent| family.insert(parent)));
        }
        family.into_iter().collect()
    }
}
