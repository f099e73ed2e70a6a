//! Recognising the rows that a model has seen in a table that was sorted, filtered or loaded again.

use crate::context::Context;
use crate::error::Result;
use crate::formula::{Formula, Variable};
use crate::numeric::random::mix;
use crate::scan::{ColumnSet, Merge, Statistic};
use crate::table::{Kind, Rows, Table, Vector};
use rayon::slice::ParallelSliceMut;
use serde::{Deserialize, Serialize};

/// Separate samples can have a few rows alike by chance, but not this share of them.
const LEAST_SHARE_IN_COMMON: f64 = 0.5;
/// Where either side is scanned, that share is judged from this many rows.
const MOST_PROBES: usize = 4096;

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
fn of_rows(rows: &Rows, names: &ColumnSet) -> Vec<u64> {
    let mut fingerprints = vec![0; rows.len()];
    for column in names.names().filter_map(|name| rows.table.column(name)) {
        mix_in(&mut fingerprints, &rows.gather(&column));
    }
    fingerprints
}

/// Whether the table has what the response is made from.
pub fn has_response(formula: &Formula, table: &Table) -> bool {
    let names = Variable::column_set(&formula.response);
    names.names().all(|name| table.has(name))
}

/// One number for a table's values in the formula's columns, in whatever order its rows are. It
/// tells nothing of any one row.
pub fn digest(formula: &Formula, table: &Table, context: &Context) -> Result<u64> {
    let digesting = Digesting(Variable::column_set(formula.all_variables()));
    Ok(Rows::all(table).pass(&digesting, context)?.0)
}

#[derive(Serialize, Deserialize)]
pub(super) struct Digesting(ColumnSet);

#[derive(Serialize, Deserialize)]
pub(super) struct WrappingSum(u64);

impl Statistic for Digesting {
    type State = WrappingSum;

    fn columns(&self) -> ColumnSet {
        self.0.clone()
    }

    fn of(&self, rows: &Rows, _: &Context) -> Result<WrappingSum> {
        let fingerprints = of_rows(rows, &self.0).into_iter();
        Ok(WrappingSum(fingerprints.fold(0, u64::wrapping_add)))
    }
}

impl Merge for WrappingSum {
    fn merge(&mut self, later: Self, _: &Context) -> Result<()> {
        self.0 = self.0.wrapping_add(later.0);
        Ok(())
    }
}

/// Whether most rows of the smaller set are in the larger, going by all the columns that both
/// have. Rows that occur twice in a set prove nothing, as with a few categories, and do not count.
pub fn overlap(rows: &Rows, table: &Table, context: &Context) -> Result<bool> {
    let is_shared = |(name, column): &(&str, Vector)| {
        let other = table.column(name);
        !column.is_model_output && other.is_some_and(|other| !other.is_model_output)
    };
    let shared = rows.table.columns().filter(is_shared);
    let names: ColumnSet = shared.map(|(name, _)| name).collect();
    let others = Rows::all(table);
    if rows.is_scanned() || others.is_scanned() {
        return overlap_by_probes([rows, &others], names, context);
    }
    let first = singletons(of_rows(rows, &names));
    let second = singletons(of_rows(&others, &names));
    let fewest = first.len().min(second.len());
    Ok(count_in_common(&first, &second) as f64 > LEAST_SHARE_IN_COMMON * fewest as f64)
}

/// Looks in the larger set for those rows of the smaller that have the least fingerprints.
fn overlap_by_probes(mut sets: [&Rows; 2], names: ColumnSet, context: &Context) -> Result<bool> {
    if sets[0].count(context)? > sets[1].count(context)? {
        sets.reverse();
    }
    let [smaller, larger] = sets;
    let mut tallying = Tallying { names, only: None };
    let probes = smaller.pass(&tallying, context)?.singletons();
    let least_found = LEAST_SHARE_IN_COMMON * probes.len() as f64;
    tallying.only = Some(probes);
    Ok(larger.pass(&tallying, context)?.singletons().len() as f64 > least_found)
}

#[derive(Serialize, Deserialize)]
pub(super) struct Tallying {
    names: ColumnSet,
    /// Sorted.
    only: Option<Vec<u64>>,
}

/// The least fingerprints in order, each with its count.
#[derive(Serialize, Deserialize)]
pub(super) struct Tally(Vec<(u64, usize)>);

impl Statistic for Tallying {
    type State = Tally;

    fn columns(&self) -> ColumnSet {
        self.names.clone()
    }

    fn of(&self, rows: &Rows, _: &Context) -> Result<Tally> {
        let mut fingerprints = of_rows(rows, &self.names);
        if let Some(only) = &self.only {
            fingerprints.retain(|fingerprint| only.binary_search(fingerprint).is_ok());
        }
        Ok(Tally::of(
            fingerprints.into_iter().map(|it| (it, 1)).collect(),
        ))
    }
}

impl Tally {
    fn of(mut counts: Vec<(u64, usize)>) -> Self {
        counts.sort_unstable();
        let runs = counts.chunk_by(|a, b| a.0 == b.0).take(MOST_PROBES);
        let total = |run: &[(u64, usize)]| (run[0].0, run.iter().map(|it| it.1).sum());
        Self(runs.map(total).collect())
    }

    fn singletons(self) -> Vec<u64> {
        let once = self.0.into_iter().filter(|&(_, count)| count == 1);
        once.map(|(fingerprint, _)| fingerprint).collect()
    }
}

impl Merge for Tally {
    fn merge(&mut self, later: Self, _: &Context) -> Result<()> {
        *self = Self::of([&self.0[..], &later.0].concat());
        Ok(())
    }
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

    /// By all the rows, and by probes.
    fn overlap(rows: &Rows, table: &Table) -> bool {
        let context = Context::default();
        let found = super::overlap(rows, table, &context).unwrap();
        let probed = overlap_by_probes(
            [rows, &Rows::all(table)],
            ColumnSet::all_of(table),
            &context,
        );
        assert_eq!(probed.unwrap(), found);
        found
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
