//! Recognising the rows that a model has seen in a table that was sorted, filtered or loaded again.

use crate::formula::{Formula, Variable};
use crate::table::{Kind, Rows, Table, Vector};
use rayon::slice::ParallelSliceMut;
use std::collections::BTreeSet;

/// Separate samples can have a few rows alike by chance, but not this share of them.
const LEAST_SHARE_IN_COMMON: f64 = 0.5;

/// The finaliser of SplitMix64 (Steele, Lea and Flood, 2014). Model files rely on it.
fn mix(state: u64, word: u64) -> u64 {
    let mut bits = state.wrapping_add(0x9E37_79B9_7F4A_7C15) ^ word;
    bits = (bits ^ (bits >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    bits = (bits ^ (bits >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
    bits ^ (bits >> 31)
}

/// Text goes by its spelling, since two tables can number their levels differently. So do
/// long whole numbers, whose numeric view depends on the rest of their column.
fn mix_in(fingerprints: &mut [u64], column: &Vector) {
    if column.has_long_wholes() {
        return mix_in(fingerprints, &column.to_categories());
    }
    let spellings: Option<Vec<u64>> = match &column.kind {
        Kind::Text(levels) => Some(levels.iter().map(|level| of_text(level)).collect()),
        _ => None,
    };
    for (fingerprint, &value) in fingerprints.iter_mut().zip(column.values()) {
        let word = match &spellings {
            _ if value.is_nan() => u64::MAX,
            Some(spellings) => spellings[value as usize],
            // Adding zero turns -0 into 0.
            None => (value + 0.0).to_bits(),
        };
        *fingerprint = mix(*fingerprint, word);
    }
}

fn of_text(text: &str) -> u64 {
    text.bytes().map(u64::from).fold(0, mix)
}

/// One for each row, from those of these columns that its table has.
fn of_rows(rows: &Rows, names: &BTreeSet<&str>) -> Vec<u64> {
    let mut fingerprints = vec![0; rows.len()];
    for column in names.iter().filter_map(|name| rows.table.column(name)) {
        mix_in(&mut fingerprints, &rows.gather(&column));
    }
    fingerprints
}

fn column_names<'a>(variables: impl IntoIterator<Item = &'a Variable>) -> BTreeSet<&'a str> {
    let columns = variables.into_iter().flat_map(Variable::columns);
    columns.filter_map(|column| column.column_name()).collect()
}

/// Whether the table has what the response is made from.
pub fn has_response(formula: &Formula, table: &Table) -> bool {
    let names = column_names(&formula.response);
    names.iter().all(|name| table.has(name))
}

/// One number for a table's values in the formula's columns, in whatever order its rows are. It
/// tells nothing of any one row.
pub fn digest(formula: &Formula, table: &Table) -> u64 {
    let names = column_names(formula.all_variables());
    let fingerprints = of_rows(&Rows::all(table), &names);
    fingerprints.into_iter().fold(0, u64::wrapping_add)
}

/// Whether most rows of the smaller set are in the larger, going by all the columns that both
/// have. Rows that occur twice in a set prove nothing, as with a few categories, and do not count.
pub fn overlap(rows: &Rows, table: &Table) -> bool {
    let is_shared = |(name, column): &(&str, Vector)| {
        let other = table.column(name);
        !column.is_model_output && other.is_some_and(|other| !other.is_model_output)
    };
    let shared = rows.table.columns().filter(is_shared);
    let names: BTreeSet<&str> = shared.map(|(name, _)| name).collect();
    let first = singletons(of_rows(rows, &names));
    let second = singletons(of_rows(&Rows::all(table), &names));
    let fewest = first.len().min(second.len());
    count_in_common(&first, &second) as f64 > LEAST_SHARE_IN_COMMON * fewest as f64
}

/// Those that occur once, sorted.
fn singletons(mut fingerprints: Vec<u64>) -> Vec<u64> {
    fingerprints.par_sort_unstable();
    let runs = fingerprints.chunk_by(u64::eq);
    runs.filter(|run| run.len() == 1)
        .map(|run| run[0])
        .collect()
}

fn count_in_common(first: &[u64], second: &[u64]) -> usize {
    let is_in_second = |fingerprint: &&u64| second.binary_search(fingerprint).is_ok();
    first.iter().filter(is_in_second).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn table(x: &[f64], g: &[&str]) -> Table {
        let x = Vector::numbers(x.iter().copied());
        Table::new([("x", x), ("g", Vector::texts(g.iter().copied()))]).unwrap()
    }

    #[test]
    fn rows_are_recognised_in_any_order_and_among_others() {
        let seen = Rows::all(&table(&[1.0, 2.0, 3.0], &["a", "b", "c"]));
        assert!(overlap(&seen, &table(&[3.0, 2.0], &["c", "b"])));
        let more = table(&[9.0, 1.0, 2.0, 3.0, 8.0], &["a", "a", "b", "c", "c"]);
        assert!(overlap(&seen, &more));
        assert!(!overlap(&seen, &table(&[1.0, 3.0, 2.0], &["a", "b", "c"])));
    }

    #[test]
    fn rows_of_a_few_categories_are_alike_by_chance() {
        let seen = Rows::all(&table(&[0.0, 0.0, 1.0, 1.0], &["a"; 4]));
        assert!(!overlap(&seen, &table(&[1.0, 0.0], &["a"; 2])));
    }
}
