//! A covariance's whitener, in a model file.

use crate::error::Result;
use crate::numeric::bordered::LevelVector;
use crate::numeric::solve::{LevelsEliminated, Whitener};
use crate::stored::{Numbers, StoredMatrix, require};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

#[derive(Serialize, Deserialize)]
#[serde(
    untagged,
    expecting = "the whitener is neither a matrix nor that of eliminated levels"
)]
pub(super) enum StoredWhitener {
    Full(StoredMatrix),
    Eliminated {
        level_axes: usize,
        own: Vec<(usize, Numbers)>,
        border: StoredMatrix,
    },
}

impl StoredWhitener {
    pub(super) fn of(whitener: &Whitener, what: &str) -> Result<Self> {
        let Some(basis) = whitener.eliminated() else {
            return StoredMatrix::of(&whitener.matrix(), what).map(Self::Full);
        };
        let own = |row: &LevelVector| (row.first_axis, Numbers::of(&row.values));
        Ok(Self::Eliminated {
            level_axes: basis.level_axes,
            own: basis.own.iter().map(own).collect(),
            border: StoredMatrix::of(&basis.border.transpose(), what)?,
        })
    }

    pub(super) fn restore(&self, slots: usize, what: &str) -> Result<Whitener> {
        let (level_axes, own, border) = match self {
            Self::Full(matrix) => return Ok(matrix.restore(slots, slots, what)?.into()),
            Self::Eliminated {
                level_axes,
                own,
                border,
            } => (*level_axes, own, border),
        };
        let own = Vec::from_iter(own.iter().map(|(first_axis, values)| LevelVector {
            first_axis: *first_axis,
            values: values.to_vec(),
        }));
        require(
            own.len() == slots && are_levels_apart(&own, level_axes),
            "the parts of the whitener do not fit together",
        )?;
        Ok(Whitener::Eliminated(Arc::new(LevelsEliminated {
            level_axes,
            own,
            border: border.restore(slots, slots, what)?.transpose(),
        })))
    }
}

/// Whether the rows' ranges, taken once each, follow each other from the first axis to the last.
fn are_levels_apart(rows: &[LevelVector], level_axes: usize) -> bool {
    let mut ranges = Vec::from_iter(rows.iter().map(|it| (it.first_axis, it.values.len())));
    ranges.sort_unstable();
    ranges.dedup();
    let follow =
        |end: usize, &(first, length): &(usize, usize)| (first == end).then_some(end + length);
    ranges.iter().try_fold(0, follow) == Some(level_axes)
}
