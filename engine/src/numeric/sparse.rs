//! A vector of which few entries are not zero, such as a gradient beside a factor of many levels.

use super::matrix::Matrix;

/// An index, and the value there.
pub type Entry = (usize, f64);

pub fn sparse_dot(entries: &[Entry], dense: &[f64]) -> f64 {
    entries.iter().map(|&(index, it)| it * dense[index]).sum()
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct SparseVector {
    /// In the order of their indices, which are distinct.
    entries: Vec<Entry>,
}

/// Entries may come in any order, and those of one index are summed.
impl FromIterator<Entry> for SparseVector {
    fn from_iter<I: IntoIterator<Item = Entry>>(entries: I) -> Self {
        let mut entries = Vec::from_iter(entries.into_iter().filter(|entry| entry.1 != 0.0));
        // A stable sort merges runs that are in order already, as those of a sum are.
        entries.sort_by_key(|entry| entry.0);
        entries.dedup_by(|later, earlier| {
            let is_same = later.0 == earlier.0;
            if is_same {
                earlier.1 += later.1;
            }
            is_same
        });
        entries.retain(|entry| entry.1 != 0.0);
        entries.shrink_to_fit();
        Self { entries }
    }
}

impl SparseVector {
    pub fn of_dense(values: &[f64]) -> Self {
        values.iter().copied().enumerate().collect()
    }

    pub fn entries(&self) -> impl ExactSizeIterator<Item = Entry> + '_ {
        self.entries.iter().copied()
    }

    pub fn at(&self, index: usize) -> f64 {
        let found = self.entries.binary_search_by_key(&index, |entry| entry.0);
        found.map_or(0.0, |place| self.entries[place].1)
    }

    /// With zeros at the other indices.
    pub fn only(&self, is_kept: impl Fn(usize) -> bool) -> Self {
        self.entries().filter(|entry| is_kept(entry.0)).collect()
    }

    pub fn add_scaled(&mut self, factor: f64, other: &Self) {
        let scaled = other.entries().map(|(index, it)| (index, factor * it));
        *self = self.entries().chain(scaled).collect();
    }

    pub fn scale(&mut self, factor: f64) {
        self.entries.iter_mut().for_each(|entry| entry.1 *= factor);
    }

    pub fn dot(&self, dense: &[f64]) -> f64 {
        sparse_dot(&self.entries, dense)
    }

    pub fn squared_length(&self) -> f64 {
        self.entries().map(|(_, it)| it * it).sum()
    }
}

/// Written out, one to a row.
pub fn as_rows(vectors: &[&SparseVector], length: usize) -> Matrix {
    let mut rows = Matrix::zeros(vectors.len(), length);
    for (row, vector) in vectors.iter().enumerate() {
        for (index, value) in vector.entries() {
            rows[(row, index)] = value;
        }
    }
    rows
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn entries_are_sorted_and_summed_and_zeros_are_dropped() {
        let mut vector = SparseVector::from_iter([(4, 1.0), (1, 2.0), (4, 2.0), (2, 0.0)]);
        assert_eq!(Vec::from_iter(vector.entries()), [(1, 2.0), (4, 3.0)]);
        vector.add_scaled(-2.0, &SparseVector::of_dense(&[5.0, 1.0]));
        assert_eq!(Vec::from_iter(vector.entries()), [(0, -10.0), (4, 3.0)]);
        assert_eq!([vector.at(1), vector.at(4)], [0.0, 3.0]);
        assert_eq!(vector.dot(&[1.0, 9.0, 9.0, 9.0, 2.0]), -4.0);
    }
}
