//! A column's rows in the order of its values, which a split keeps on both sides.

/// A read can be made to wait for every earlier write's address, so many are read before any is written.
const ROWS_READ_AHEAD: usize = 32;

/// A row as it stands in one column. It has its target with it, so that a search reads straight on.
#[derive(Clone, Copy, Default)]
pub struct Keyed {
    pub target: f64,
    /// Equal values have one rank, and a larger value a larger one.
    pub rank: u32,
    pub row: u32,
}

pub fn sort_column(values: &[f64], targets: &[f64]) -> Vec<Keyed> {
    // Whole numbers sort fastest, so each row's number takes the place of its value's last bits.
    let row_bits = (values.len() as u64).next_power_of_two() - 1;
    let packed = |(&value, row): (&f64, u64)| ordered_bits(value) & !row_bits | row;
    let mut keys: Vec<u64> = values.iter().zip(0..).map(packed).collect();
    keys.sort_unstable();
    let row_of = |key: &u64| (key & row_bits) as usize;
    let mut sorted: Vec<Keyed> = Vec::with_capacity(keys.len());
    for near in keys.chunk_by_mut(|a, b| a | row_bits == b | row_bits) {
        near.sort_by_key(|key| ordered_bits(values[row_of(key)]));
        for tied in near.chunk_by(|a, b| values[row_of(a)] == values[row_of(b)]) {
            let rank = sorted.len() as u32;
            sorted.extend(tied.iter().map(row_of).map(|row| Keyed {
                target: 0.0,
                rank,
                row: row as u32,
            }));
        }
    }
    // In a loop of its own, many of these scattered reads are under way at once.
    for keyed in &mut sorted {
        keyed.target = targets[keyed.row as usize];
    }
    sorted
}

/// In the order of the numbers, with −0 as 0.
fn ordered_bits(value: f64) -> u64 {
    let bits = (value + 0.0).to_bits();
    match value < 0.0 {
        true => !bits,
        false => bits | 1 << 63,
    }
}

/// Stable, and without a branch that would be mispredicted half the time: each row is written to
/// both sides, and only its own side moves on.
pub fn partition(rows: &mut [Keyed], goes_first: &[bool], spare: &mut Vec<Keyed>) {
    if spare.len() < rows.len() {
        spare.resize(rows.len(), Keyed::default());
    }
    let spare = &mut spare[..rows.len()];
    let mut first = 0;
    for start in (0..rows.len()).step_by(ROWS_READ_AHEAD) {
        let count = ROWS_READ_AHEAD.min(rows.len() - start);
        let mut ahead = [(Keyed::default(), false); ROWS_READ_AHEAD];
        for (entry, &keyed) in ahead.iter_mut().zip(&rows[start..start + count]) {
            *entry = (keyed, goes_first[keyed.row as usize]);
        }
        for (at, &(keyed, is_first)) in (start..).zip(&ahead[..count]) {
            rows[first] = keyed;
            spare[at - first] = keyed;
            first += usize::from(is_first);
        }
    }
    let second = rows.len() - first;
    rows[first..].copy_from_slice(&spare[..second]);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_that_differ_in_their_last_bit_are_told_apart_and_equal_ones_tie() {
        let values = [1.0_f64.next_up(), -0.0, 1.0, -2.0, 0.0, -3.0];
        let sorted = sort_column(&values, &[10.0, 11.0, 12.0, 13.0, 14.0, 15.0]);
        let found = Vec::from_iter(sorted.iter().map(|it| (it.row, it.rank)));
        assert_eq!(found, [(5, 0), (3, 1), (1, 2), (4, 2), (2, 4), (0, 5)]);
        assert_eq!(sorted[0].target, 15.0);
    }
}
