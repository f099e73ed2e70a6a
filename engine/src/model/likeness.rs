//! Whether two samples are of the same observations, told without their rows.

use super::sample::Sample;
use super::scanned::Sampler;
use crate::context::Context;
use crate::error::Result;
use crate::numeric::random::mix;
use crate::scan::{ColumnSet, Merge, Statistic};
use crate::table::Rows;
use serde::{Deserialize, Serialize};

/// Any odd number with bits throughout would serve.
const RADIX: u64 = 0xD134_2543_DE82_EF95;

/// Some words in their order, as the digits of one number that wraps round.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sequence {
    number: u64,
    /// The radix to the power of their count.
    shift: u64,
}

impl Sequence {
    const EMPTY: Self = Self {
        number: 0,
        shift: 1,
    };

    fn of_words(words: impl Iterator<Item = u64>) -> Self {
        let digit = |word| Self {
            number: mix(0, word),
            shift: RADIX,
        };
        words.map(digit).fold(Self::EMPTY, Self::then)
    }

    fn of(values: impl IntoIterator<Item = f64>) -> Self {
        // Adding zero turns −0 into 0.
        Self::of_words(values.into_iter().map(|value| (value + 0.0).to_bits()))
    }

    fn then(self, later: Self) -> Self {
        Self {
            number: self
                .number
                .wrapping_mul(later.shift)
                .wrapping_add(later.number),
            shift: self.shift.wrapping_mul(later.shift),
        }
    }
}

/// Each stands for one value of every row of a sample.
#[derive(Serialize, Deserialize)]
pub struct Likeness {
    /// In their table, so they compare only between samples of the very same one.
    pub places: Sequence,
    pub responses: Sequence,
    pub trials: Sequence,
    pub frequencies: Sequence,
    pub precisions: Sequence,
}

impl Likeness {
    pub(super) fn of(sample: &Sample, context: &Context) -> Result<Self> {
        let rows = &sample.rows;
        if rows.is_scanned() {
            return rows.pass(&Likening(sample.sampler()), context);
        }
        let place = |id: usize| {
            let numbering = rows.table.numbering();
            let (part, row) = numbering.map_or((0, id), |it| it.identity(id));
            mix(part as u64, row as u64)
        };
        Ok(Self {
            places: Sequence::of_words(rows.ids().map(place)),
            responses: Sequence::of(sample.response.values().iter().copied()),
            trials: Sequence::of(sample.response_scale.trials_of(rows)?.unwrap_or_default()),
            frequencies: Sequence::of((0..rows.len()).map(|at| rows.frequency(at))),
            precisions: Sequence::of((0..rows.len()).map(|at| sample.precision(at))),
        })
    }
}

impl Merge for Likeness {
    fn merge(&mut self, later: Self, _: &Context) -> Result<()> {
        *self = Self {
            places: self.places.then(later.places),
            responses: self.responses.then(later.responses),
            trials: self.trials.then(later.trials),
            frequencies: self.frequencies.then(later.frequencies),
            precisions: self.precisions.then(later.precisions),
        };
        Ok(())
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct Likening(Sampler);

impl Statistic for Likening {
    type State = Likeness;

    fn columns(&self) -> ColumnSet {
        self.0.columns()
    }

    fn of(&self, rows: &Rows, context: &Context) -> Result<Likeness> {
        Likeness::of(&self.0.sample(rows, context)?, context)
    }
}
