//! Folds of more rows than can be put in order. Each observation draws its fold by itself, from the
//! seed and its row's place in the files, so the folds are only about equal in size.

use crate::context::Context;
use crate::error::Result;
use crate::numeric::random::mix;
use crate::resample::dealer::{Chances, Dealer, Method};
use crate::resample::folds::Folds;
use crate::table::Rows;

pub(super) fn folds(rows: &Rows, count: usize, seed: u64, context: &Context) -> Result<Folds> {
    let row_count = rows.count(context)?;
    // A fold has fewer rows than its table, so its own folds do not follow the table's.
    let key = mix(mix(0, seed), row_count as u64);
    let dealer = Dealer::new(Method::Chances(Chances { key }), count);
    let about = format!("{count} folds drawn row by row (seed {seed})");
    Ok(Folds::of_scanned(rows, row_count, dealer, about))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::table::Table;

    fn dealt(batch: &Rows, key: u64) -> Folds {
        let portions = Chances { key }.portions_of(batch, |position| (0, batch.id(position)), 4);
        Folds::of_batch(batch, portions, 4)
    }

    #[test]
    fn a_row_has_its_fold_in_any_batch_and_another_under_another_key() {
        let rows = Rows::all(&Table::empty(4000));
        let whole = dealt(&rows, 1);
        assert_eq!(
            dealt(&rows.at(1000..1050), 1).groups,
            whole.groups[1000..1050]
        );
        let inner = dealt(&whole.test(0), 2);
        for fold in 0..4 {
            assert!((900..1100).contains(&whole.test(fold).len()));
            assert!((200..300).contains(&inner.test(fold).len()));
        }
    }

    #[test]
    fn a_rows_copies_are_spread_over_the_folds_and_none_is_lost() {
        let counted = Rows::all(&Table::empty(3)).with_frequencies(Some(vec![0.5, 4e6, 2.5]));
        let folds = dealt(&counted, 1);
        assert_eq!(folds.rows.observations(), 4e6 + 3.0);
        for fold in 0..4 {
            assert!((folds.test(fold).observations() - 1e6).abs() < 4e3);
        }
    }
}
