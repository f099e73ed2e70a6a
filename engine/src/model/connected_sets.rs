//! The sets into which rows link the levels of two absorbed groupings, as workers who change firm
//! link firms. A constant can move from one grouping's effects to the other's within each set, so
//! the sum of two effects from different sets is not determined.

use crate::formula::Grouped;
use crate::numeric::levels::DisjointSets;
use serde::{Deserialize, Serialize};
use std::sync::OnceLock;

/// Two groupings that fall into more than one set.
#[derive(Clone, Serialize, Deserialize)]
pub struct Split {
    /// Their positions among the absorbed ones.
    pub groupings: [usize; 2],
    /// For each of the two, each level's set.
    pub sets: [Vec<u32>; 2],
}

/// Found when first asked for, since only predictions need them.
#[derive(Clone, Default)]
pub struct ConnectedSets {
    groups: Vec<Grouped>,
    splits: OnceLock<Vec<Split>>,
}

impl ConnectedSets {
    pub fn among(groups: &[Grouped]) -> Self {
        Self {
            groups: groups.to_vec(),
            splits: OnceLock::new(),
        }
    }

    pub fn known(splits: Vec<Split>) -> Self {
        Self {
            groups: Vec::new(),
            splits: splits.into(),
        }
    }

    pub fn splits(&self) -> &[Split] {
        let pairs = (0..self.groups.len()).flat_map(|later| (0..later).map(move |at| [at, later]));
        let find = || pairs.filter_map(|it| Split::of(it, &self.groups)).collect();
        self.splits.get_or_init(find)
    }
}

impl Split {
    fn of(groupings: [usize; 2], groups: &[Grouped]) -> Option<Self> {
        let [first, second] = groupings.map(|at| &groups[at]);
        let offset = first.count() as u32;
        let levels = first.count() + second.count();
        let mut sets = DisjointSets::new(levels);
        for (&a, &b) in first.codes.iter().zip(second.codes.iter()) {
            sets.merge(a, offset + b);
            if levels - sets.merges() == 1 {
                return None;
            }
        }
        let mut of_first: Vec<u32> = (0..levels as u32).map(|level| sets.find(level)).collect();
        let of_second = of_first.split_off(first.count());
        Some(Self {
            groupings,
            sets: [of_first, of_second],
        })
    }

    /// Whether the effects of these levels have a determined sum. `None` is the average group,
    /// which belongs to no one set.
    pub fn links(&self, levels: [Option<u32>; 2]) -> bool {
        let set = |side: usize| levels[side].map(|level| self.sets[side][level as usize]);
        set(0) == set(1)
    }
}
