//! The rows of a sample, divided into the clusters of a robust covariance.

use super::sample::Sample;
use crate::error::Result;
use crate::formula::Variable;
use crate::table::Vector;
use crate::table::groups::Groups;
use std::sync::Arc;

/// Whole labels below this many times the rows are looked up in a table, which is several times
/// faster than hashing them.
const LABELS_PER_ROW: usize = 4;

pub struct Clustering {
    /// Each row's cluster, from zero.
    pub of_row: Arc<Vec<u32>>,
    pub count: usize,
}

pub(super) fn require_several(count: usize, variable: &Variable) -> Result<()> {
    if count < 2 {
        let error = error!("{} has only one cluster", variable.typed;
            "clustered errors need several, and are reliable from about 30");
        return Err(error.at(&variable.span));
    }
    Ok(())
}

impl Clustering {
    /// Refuses a variable that has only one value.
    pub fn by(variable: &Variable, sample: &Sample) -> Result<Self> {
        let clustering = match Self::of_absorbed(variable, sample) {
            Some(clustering) => clustering,
            None => Self::of_labels(variable.node().per_row(&sample.rows)?)?,
        };
        require_several(clustering.count, variable)?;
        Ok(clustering)
    }

    /// Where the clusters are groups whose effects are absorbed, the sample has their codes.
    fn of_absorbed(variable: &Variable, sample: &Sample) -> Option<Self> {
        let name = variable.node().column_name()?;
        let grouped = sample.absorbed.iter().find(|grouped| {
            matches!(&grouped.levels.grouping.keys[..], [key] if key.node().column_name() == Some(name))
        })?;
        Some(Self {
            of_row: grouped.codes.clone(),
            count: grouped.count(),
        })
    }

    fn of_labels(labels: Vector) -> Result<Self> {
        if let Some(clustering) = Self::of_small_wholes(labels.values()) {
            return Ok(clustering);
        }
        let height = labels.len();
        Ok(Self::from(&Groups::by_appearance(&[labels], height)?))
    }

    fn of_small_wholes(labels: &[f64]) -> Option<Self> {
        // One more than the label's cluster, so that the table starts as untouched zeros.
        let mut numbers = vec![0; LABELS_PER_ROW * labels.len()];
        let mut of_row = Vec::with_capacity(labels.len());
        let mut count = 0;
        for &label in labels {
            let whole = label as u32;
            let number = numbers.get_mut(whole as usize)?;
            if f64::from(whole) != label {
                return None;
            }
            if *number == 0 {
                count += 1;
                *number = count;
            }
            of_row.push(*number - 1);
        }
        let count = count as usize;
        let of_row = Arc::new(of_row);
        Some(Self { of_row, count })
    }

    /// Its clusters are the rows that share a cluster in both.
    pub fn crossed_with(&self, other: &Self) -> Result<Self> {
        let labels = |of_row: &[u32]| Vector::numbers(of_row.iter().map(|&at| f64::from(at)));
        let keys = [labels(&self.of_row), labels(&other.of_row)];
        Ok(Self::from(&Groups::by_appearance(
            &keys,
            self.of_row.len(),
        )?))
    }

    /// Each cluster's sum of a function of the row.
    pub fn totals(&self, value: impl Fn(usize) -> f64) -> Vec<f64> {
        let mut totals = vec![0.0; self.count];
        for (row, &cluster) in self.of_row.iter().enumerate() {
            totals[cluster as usize] += value(row);
        }
        totals
    }

    /// The rows of each of these clusters, which are in ascending order.
    pub fn members_of(&self, clusters: &[u32]) -> Vec<Vec<u32>> {
        let mut members = vec![Vec::new(); clusters.len()];
        if clusters.is_empty() {
            return members;
        }
        for (row, cluster) in (0..).zip(self.of_row.iter()) {
            if let Ok(index) = clusters.binary_search(cluster) {
                members[index].push(row);
            }
        }
        members
    }

    /// How many times a bootstrap draw holds each cluster whole; `None` outside a draw. Each time
    /// counts as a cluster.
    pub fn copies(&self, sample: &Sample) -> Result<Option<Vec<f64>>> {
        let rows = &sample.rows;
        if !rows.is_draw() {
            return Ok(None);
        }
        let originals = sample.roles.counted(&rows.originals())?;
        let mut copies = vec![f64::INFINITY; self.count];
        for (row, &cluster) in self.of_row.iter().enumerate() {
            let times_drawn = rows.frequency(row) / originals.frequency(row);
            let least = &mut copies[cluster as usize];
            *least = least.min(times_drawn.round().max(1.0));
        }
        Ok(Some(copies))
    }

    /// The number of clusters that have a row that is not separated, with their further copies.
    /// Where that leaves fewer than two, no standard error remains for the count to change, and all
    /// are counted.
    pub fn informative_count(&self, is_separated: &[bool], sample: &Sample) -> Result<usize> {
        let mut count = self.count;
        if !is_separated.is_empty() {
            let informative = self.totals(|row| f64::from(!is_separated[row]));
            count = informative.iter().filter(|rows| **rows > 0.0).count();
        }
        let copies = self.copies(sample)?.unwrap_or_default();
        let further_copies = copies.iter().sum::<f64>() as usize - copies.len();
        Ok(if count < 2 { self.count } else { count } + further_copies)
    }
}

impl From<&Groups> for Clustering {
    fn from(groups: &Groups) -> Self {
        Self {
            count: groups.count(),
            of_row: Arc::new(groups.of_row.clone()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_labels_are_numbered_as_they_appear() {
        for labels in [
            [3.0, 0.0, 3.0, 7.0],
            [0.5, 0.0, 0.5, -1.0],
            [1e12, 2.0, 1e12, 1.0],
        ] {
            let clustering = Clustering::of_labels(Vector::numbers(labels)).unwrap();
            assert_eq!(*clustering.of_row, [0, 1, 0, 2]);
            assert_eq!(clustering.members_of(&[0, 2]), [vec![0, 2], vec![3]]);
        }
    }
}
