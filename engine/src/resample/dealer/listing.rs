//! Each row's fold is looked up.

use super::batch::{identity, rows_have_changed};
use crate::error::Result;
use crate::resample::deal::Portion;
use crate::table::Rows;
use serde::{Deserialize, Serialize};

/// Rows that follow each other both in their part and among the rows that are split.
#[derive(Serialize, Deserialize)]
pub struct Run {
    /// Of its first row.
    pub identity: (usize, usize),
    pub index: usize,
}

/// The fold of each row, by its index among all those that are split.
#[derive(Serialize, Deserialize)]
pub struct Listing {
    pub runs: Vec<Run>,
    /// One for each portion.
    pub groups: Vec<u16>,
    /// Each portion's row and frequency; `None` where each is a whole row.
    pub divided: Option<(Vec<u32>, Vec<f64>)>,
}

impl Listing {
    /// A batch's rows follow each other among those that were split.
    fn first_index(&self, batch: &Rows) -> Option<usize> {
        let first = identity(batch, 0);
        let runs_begun = self.runs.partition_point(|run| run.identity <= first);
        self.runs[..runs_begun].last()?.index_of(first)
    }

    pub fn portions(&self, batch: &Rows) -> Result<Vec<Portion>> {
        let changed = || rows_have_changed(batch);
        let start = self.first_index(batch).ok_or_else(changed)?;
        let end = start + batch.len();
        let Some((origins, frequencies)) = &self.divided else {
            let groups = self.groups.get(start..end).ok_or_else(changed)?;
            let whole = |(at, &group): (usize, &u16)| Portion::whole(batch, at, group.into());
            return Ok(groups.iter().enumerate().map(whole).collect());
        };
        let place_of = |index: usize| origins.partition_point(|&it| (it as usize) < index);
        let portion = |place: usize| Portion {
            position: origins[place] - start as u32,
            fold: self.groups[place].into(),
            frequency: frequencies[place],
        };
        Ok((place_of(start)..place_of(end)).map(portion).collect())
    }
}

impl Run {
    /// Of a row that is no earlier, were the run to reach it.
    fn index_of(&self, (part, row): (usize, usize)) -> Option<usize> {
        (part == self.identity.0).then(|| self.index + (row - self.identity.1))
    }
}

/// A fold of counted rows lists a row several times, side by side. The first stands for them.
pub fn runs_of(batch: &Rows) -> Vec<Run> {
    let mut runs: Vec<Run> = Vec::new();
    for index in 0..batch.len() {
        let is_repeated = index > 0 && batch.id(index) == batch.id(index - 1);
        let identity = identity(batch, index);
        if !is_repeated && runs.last().and_then(|run| run.index_of(identity)) != Some(index) {
            runs.push(Run { identity, index });
        }
    }
    runs
}
