//! A covariance's whitener, in a model file.

use crate::error::Result;
use crate::numeric::solve::{CompactTriangle, LevelsEliminated, Whitener};
use crate::stored::{Numbers, StoredMatrix, require};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

#[derive(Serialize, Deserialize)]
#[serde(
    untagged,
    expecting = "the whitener is neither a matrix nor a compact triangle"
)]
pub(super) enum StoredWhitener {
    Full(StoredMatrix),
    Compact(StoredCompact),
}

#[derive(Serialize, Deserialize)]
pub(super) struct StoredCompact {
    levels: (usize, usize),
    kept: Vec<usize>,
    columns: Vec<Numbers>,
    generators: Vec<Numbers>,
    diagonal: Numbers,
    shared: StoredMatrix,
}

impl StoredWhitener {
    pub(super) fn of(whitener: &Whitener, what: &str) -> Result<Self> {
        let (triangle, eliminated) = match whitener {
            Whitener::Full(matrix) => return StoredMatrix::of(matrix, what).map(Self::Full),
            Whitener::Compact(triangle, eliminated) => (triangle, eliminated),
        };
        let stored = |vectors: &[Vec<f64>]| vectors.iter().map(|it| Numbers::of(it)).collect();
        Ok(Self::Compact(StoredCompact {
            shared: StoredMatrix::of(&eliminated.shared, what)?,
            levels: (triangle.levels.start, triangle.levels.end),
            kept: triangle.kept.clone(),
            columns: stored(&triangle.columns),
            generators: stored(&triangle.generators),
            diagonal: Numbers::of(&eliminated.diagonal),
        }))
    }

    pub(super) fn restore(&self, slots: usize, what: &str) -> Result<Whitener> {
        let stored = match self {
            Self::Full(matrix) => return Ok(matrix.restore(slots, slots, what)?.into()),
            Self::Compact(stored) => stored,
        };
        let triangle = CompactTriangle {
            levels: stored.levels.0..stored.levels.1,
            kept: stored.kept.clone(),
            columns: stored.columns.iter().map(Numbers::to_vec).collect(),
            generators: stored.generators.iter().map(Numbers::to_vec).collect(),
        };
        require(
            triangle.is_sound(slots),
            "the parts of the whitener do not fit together",
        )?;
        let eliminated = LevelsEliminated {
            diagonal: stored.diagonal.exactly(slots, what)?,
            shared: stored.shared.restore(slots, slots, what)?,
        };
        Ok(Whitener::Compact(Arc::new(triangle), Arc::new(eliminated)))
    }
}
