//! The models that a search visits.

use super::criterion::SubsetFit;
use crate::resample::Score;

/// Positions among the formula's terms, ascending.
pub type Subset = Vec<usize>;

/// How a search came to a subset.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Start,
    Add(usize),
    Drop(usize),
    /// It is the best subset of its size.
    Best,
}

impl Action {
    /// As the `action` column spells it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Start => "start",
            Self::Add(_) => "add",
            Self::Drop(_) => "drop",
            Self::Best => "best",
        }
    }

    /// The term that moved.
    pub fn term(self) -> Option<usize> {
        match self {
            Self::Add(term) | Self::Drop(term) => Some(term),
            Self::Start | Self::Best => None,
        }
    }
}

/// An action and the subset that it leads to, not yet scored.
pub struct Move {
    pub action: Action,
    pub subset: Subset,
}

impl Move {
    /// `None` if the term is there already.
    pub fn adding(term: usize, to: &[usize]) -> Option<Self> {
        let position = to.binary_search(&term).err()?;
        let mut subset = to.to_vec();
        subset.insert(position, term);
        let action = Action::Add(term);
        Some(Self { action, subset })
    }

    /// `None` if the term is not there.
    pub fn dropping(term: usize, from: &[usize]) -> Option<Self> {
        let position = from.binary_search(&term).ok()?;
        let mut subset = from.to_vec();
        subset.remove(position);
        let action = Action::Drop(term);
        Some(Self { action, subset })
    }
}

#[derive(Clone)]
pub struct Step {
    pub action: Action,
    pub subset: Subset,
    /// On all the rows.
    pub fit: SubsetFit,
    pub score: Score,
}

impl Step {
    /// The number of terms.
    pub fn size(&self) -> usize {
        self.subset.len()
    }

    /// For a move that was only tried. Its action says what it was, in far less room.
    pub fn without_subset(self) -> Self {
        Self {
            subset: Subset::new(),
            ..self
        }
    }
}

pub struct Path {
    /// Never empty: the first is the start.
    pub steps: Vec<Step>,
    /// `tried[i]` is every move that was tried from `steps[i]`, additions before removals and the
    /// best of each first. Those from the last step, if it has any, were all turned down.
    pub tried: Vec<Vec<Step>>,
    /// A sentence on how the search ended.
    pub stopping_note: String,
}
