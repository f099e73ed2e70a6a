//! Numbers the distinct values of a column, or their combinations in several.

use foldhash::HashMap;

/// With a wider range of keys than this to a row, hashing is faster than a table of them all.
const MAX_RANGE_PER_ROW: u64 = 8;

/// Each row's place among the distinct keys, in their order.
pub struct Ranks {
    pub codes: Vec<u32>,
    /// The first row with each key.
    pub firsts: Vec<u32>,
}

impl Ranks {
    pub fn of_values(values: &[f64]) -> Self {
        let (mut low, mut high, mut are_whole) = (i32::MAX, i32::MIN, !values.is_empty());
        for &value in values {
            let whole = value as i32;
            (low, high) = (low.min(whole), high.max(whole));
            are_whole &= f64::from(whole) == value;
        }
        if !are_whole {
            return Self::by_hashing(values.iter().map(|&value| ordered_bits(value)));
        }
        let above_lowest = |whole: i32| u64::from(whole.abs_diff(low));
        let keys = values.iter().map(|&value| above_lowest(value as i32));
        Self::of_keys(keys, above_lowest(high) + 1)
    }

    /// By these ranks, and within each by the others.
    pub fn then(self, inner: Self) -> Self {
        let width = inner.firsts.len() as u64;
        let pairs = self.codes.iter().zip(&inner.codes);
        let keys = pairs.map(|(&outer, &inner)| u64::from(outer) * width + u64::from(inner));
        Self::of_keys(keys, self.firsts.len() as u64 * width)
    }

    /// Every key is below `range`.
    pub fn of_keys(keys: impl ExactSizeIterator<Item = u64> + Clone, range: u64) -> Self {
        if range > MAX_RANGE_PER_ROW * keys.len() as u64 {
            return Self::by_hashing(keys);
        }
        let mut table = vec![u32::MAX; range as usize];
        for (row, key) in (0..).zip(keys.clone()) {
            let first = &mut table[key as usize];
            *first = row.min(*first);
        }
        let mut firsts = Vec::new();
        for entry in table.iter_mut().filter(|first| **first != u32::MAX) {
            firsts.push(std::mem::replace(entry, firsts.len() as u32));
        }
        let codes = keys.map(|key| table[key as usize]).collect();
        Self { codes, firsts }
    }

    fn by_hashing(keys: impl ExactSizeIterator<Item = u64>) -> Self {
        let mut seen: HashMap<u64, u32> = HashMap::default();
        // Each key with its first row, and its place in order of appearance.
        let mut distinct = Vec::new();
        let mut codes = Vec::with_capacity(keys.len());
        for (row, key) in (0u32..).zip(keys) {
            codes.push(*seen.entry(key).or_insert_with(|| {
                let place = distinct.len() as u32;
                distinct.push((key, row, place));
                place
            }));
        }
        distinct.sort_unstable();
        let mut ranks = vec![0; distinct.len()];
        for (rank, &(_, _, place)) in (0..).zip(&distinct) {
            ranks[place as usize] = rank;
        }
        for code in &mut codes {
            *code = ranks[*code as usize];
        }
        let firsts = distinct.iter().map(|&(_, row, _)| row).collect();
        Self { codes, firsts }
    }
}

/// Bits that are in the order of the values. Adding zero turns -0 into 0.
fn ordered_bits(value: f64) -> u64 {
    let bits = (value + 0.0).to_bits();
    if value < 0.0 { !bits } else { bits | 1 << 63 }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranks_follow_the_values_by_either_route() {
        for scale in [1.0, 0.5, 1e6, 1e12] {
            let ranks = Ranks::of_values(&[3.0, -1.0, 0.0, 3.0, -0.0, -2.0].map(|v| v * scale));
            assert_eq!(ranks.codes, [3, 1, 2, 3, 2, 0]);
            assert_eq!(ranks.firsts, [5, 1, 2, 0]);
        }
    }

    #[test]
    fn only_the_pairs_that_occur_are_levels() {
        let outer = Ranks::of_values(&[2.0, 1.0, 2.0, 2.0]);
        let pairs = outer.then(Ranks::of_values(&[7.0, 7.0, 5.0, 7.0]));
        assert_eq!(pairs.codes, [2, 0, 1, 2]);
    }
}
