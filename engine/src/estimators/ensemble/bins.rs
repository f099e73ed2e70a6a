//! A column as the numbers of ordered bins, in which a split is found without sorting.

use crate::numeric::stats::{order, sorted};

/// As many as a code tells apart.
pub const MAX_BINS: usize = 1 << 16;

pub struct Binned {
    /// Each row's bin.
    pub codes: Vec<u16>,
    pub bins: usize,
    /// `None` for a factor, whose bins are its levels.
    pub bounds: Option<Bounds>,
}

/// The least and the greatest value in each bin.
#[derive(Default)]
pub struct Bounds {
    lowest: Vec<f64>,
    highest: Vec<f64>,
}

impl Binned {
    pub fn of_factor(values: &[f64], levels: usize) -> Self {
        Self {
            codes: values.iter().map(|&level| level as u16).collect(),
            bins: levels,
            bounds: None,
        }
    }

    pub fn of_numbers(values: &[f64], frequencies: Option<&[f64]>, most_bins: usize) -> Self {
        let bounds = match frequencies {
            Some(frequencies) => {
                let ascending = order(values);
                let runs = ascending.chunk_by(|&a, &b| values[a] == values[b]);
                let count = |run: &[usize]| run.iter().map(|&row| frequencies[row]).sum();
                Bounds::of(runs.map(|run| (values[run[0]], count(run))), most_bins)
            }
            None => {
                let ascending = sorted(values);
                let runs = ascending.chunk_by(|a, b| a == b);
                Bounds::of(runs.map(|run| (run[0], run.len() as f64)), most_bins)
            }
        };
        let code = |value: &f64| bounds.highest.partition_point(|high| high < value) as u16;
        Self {
            codes: values.iter().map(code).collect(),
            bins: bounds.highest.len(),
            bounds: Some(bounds),
        }
    }
}

impl Bounds {
    /// From the distinct values, ascending, with their counts. Each value has a bin to itself if
    /// there are enough. Otherwise the bins are equally full, but a value that fills one is alone.
    fn of(tally: impl Iterator<Item = (f64, f64)> + Clone, most_bins: usize) -> Self {
        let add = |(values, total), (_, count)| (values + 1, total + count);
        let (mut values_left, mut unbinned): (usize, f64) = tally.clone().fold((0, 0.0), add);
        let mut bounds = Self::default();
        let mut size = 0.0;
        let mut filled = 0.0;
        for (value, count) in tally {
            let bins_left = most_bins - bounds.lowest.len();
            let is_due = filled >= size || count >= size || values_left <= bins_left;
            if is_due && bins_left > 0 {
                size = unbinned / bins_left as f64;
                filled = 0.0;
                bounds.lowest.push(value);
            } else {
                bounds.highest.pop();
            }
            bounds.highest.push(value);
            filled += count;
            unbinned -= count;
            values_left -= 1;
        }
        bounds
    }

    /// Halfway between two bins: one is within it and the other is not, however close they are.
    pub fn limit_between(&self, below: u16, above: u16) -> f64 {
        let below = self.highest[usize::from(below)];
        let above = self.lowest[usize::from(above)];
        let middle = below.midpoint(above);
        if middle < above { middle } else { below }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn few_values_have_a_bin_each_however_uneven_their_counts() {
        let binned = Binned::of_numbers(&[5.0, -0.0, 0.0, 2.0, 5.0, 5.0, 5.0], None, 3);
        assert_eq!(binned.codes, [2, 0, 0, 1, 2, 2, 2]);
        assert_eq!(binned.bounds.unwrap().limit_between(0, 2), 2.5);
    }

    #[test]
    fn many_values_share_bins_equally_and_a_common_one_is_alone() {
        let values = [1.0, 2.0, 3.0, 4.0, 5.0, 6.0];
        let codes = |counts| Binned::of_numbers(&values, counts, 3).codes;
        assert_eq!(codes(None), [0, 0, 1, 1, 2, 2]);
        let counts = [1.0, 1.0, 50.0, 1.0, 1.0, 1.0];
        assert_eq!(codes(Some(&counts)), [0, 0, 1, 2, 2, 2]);
    }
}
