//! Each observation draws its own fold.

use super::batch::identity;
use crate::numeric::random::{Random, mix};
use crate::resample::binomial::binomial;
use crate::resample::deal::{Portion, Share, hand_out};
use crate::table::Rows;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub struct Chances {
    pub key: u64,
}

impl Chances {
    pub fn portions(&self, batch: &Rows, count: usize) -> Vec<Portion> {
        self.portions_of(batch, |position| identity(batch, position), count)
    }

    pub fn portions_of(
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
