//! Folds of more rows than can be put in order. Each observation draws its fold by itself, from the
//! seed and its row's place in the files, so the folds are only about equal in size.

use super::dealer::{Dealer, Method, identity};
use crate::context::Context;
use crate::error::Result;
use crate::numeric::random::{Random, mix};
use crate::resample::binomial::binomial;
use crate::resample::deal::{Portion, Share, hand_out};
use crate::resample::folds::Folds;
use crate::table::Rows;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub(super) struct Chances {
    key: u64,
}

pub(super) fn folds(rows: &Rows, count: usize, seed: u64, context: &Context) -> Result<Folds> {
    let row_count = rows.count(context)?;
    // A fold has fewer rows than its table, so its own folds do not follow the table's.
    let key = mix(mix(0, seed), row_count as u64);
    let dealer = Dealer::new(Method::ByChance(Chances { key }), count);
    let about = format!("{count} folds drawn row by row (seed {seed})");
    Ok(Folds::of_scanned(rows, row_count, dealer, about))
}

impl Chances {
    pub fn portions(&self, batch: &Rows, count: usize) -> Vec<Portion> {
        self.portions_of(batch, |position| identity(batch, position), count)
    }

    fn portions_of(
        &self,
        batch: &Rows,
        identity: impl Fn(usize) -> (usize, usize),
        count: usize,
    ) -> Vec<Portion> {
        let mut portions = Vec::with_capacity(batch.len());
        for position in 0..batch.len() {
            let (part, row) = identity(position);
            let bits = mix(mix(self.key, part as u64), row as u64);
            let copies = batch.frequency(position).ceil();
            if copies > 1.0 {
                let shares = shares(copies, count, &mut Random::new(bits));
                hand_out(batch, &[position as u32], &shares, &mut portions);
            } else {
                let fold = (bits % count as u64) as u32;
                portions.push(Portion::whole(batch, position, fold));
            }
        }
        portions
    }
}

/// Each fold's share is binomial, given those of the folds before it.
fn shares(mut undealt: f64, count: usize, random: &mut Random) -> Vec<Share> {
    let share = |fold: usize| {
        let copies = match count - fold {
            1 => undealt,
            folds_left => binomial(undealt, 1.0 / folds_left as f64, random),
        };
        undealt -= copies;
        let fold = fold as u32;
        Share { fold, copies }
    };
    (0..count).map(share).collect()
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
