//! Some rows of a shared table, by their original numbers.

use super::frame::{ScanMark, Table};
use super::vector::Vector;
use crate::error::Result;
use crate::numeric::columns::Picks;
use crate::numeric::stats::sum;
use polars_buffer::Buffer;
use std::sync::Arc;

#[derive(Clone, Debug)]
pub struct Rows {
    pub table: Table,
    /// `None` for all of them.
    ids: Option<Buffer<u32>>,
    /// How many observations each of these rows stands for; `None` for one each.
    frequencies: Option<Buffer<f64>>,
    /// The training part of a fold, which may lack levels that the user rightly expects.
    is_fold: bool,
    /// They are of a bootstrap draw, so some of their observations are copies of each other.
    is_draw: bool,
    /// The rows that these were drawn from.
    source: Option<Arc<Rows>>,
    /// Scanned rows seem to be none, and stand for those that this reads.
    scan: Option<ScanMark>,
}

impl Rows {
    pub fn all(table: &Table) -> Self {
        Self {
            table: table.clone(),
            ids: None,
            frequencies: None,
            is_fold: false,
            is_draw: table.origins().is_some(),
            source: table.source().map(|source| Arc::new(Self::all(source))),
            scan: table.scan().cloned(),
        }
    }

    pub fn scan(&self) -> Option<&ScanMark> {
        self.scan.as_ref()
    }

    pub fn with_scan(&self, scan: ScanMark) -> Self {
        Self {
            scan: Some(scan),
            ..self.clone()
        }
    }

    pub fn is_scanned(&self) -> bool {
        self.scan.is_some()
    }

    /// Keeps what knows nothing of scans from taking scanned rows for none.
    pub fn require_in_memory(&self) -> Result<()> {
        match self.scan {
            Some(_) => Err(self.table.not_in_memory("this")),
            None => Ok(()),
        }
    }

    pub fn into_fold(self) -> Self {
        Self {
            is_fold: true,
            source: None,
            ..self
        }
    }

    pub fn is_fold(&self) -> bool {
        self.is_fold
    }

    /// Marks them as a bootstrap draw.
    pub fn drawn_from(self, source: Rows) -> Self {
        Self {
            is_draw: true,
            source: Some(Arc::new(source)),
            ..self
        }
    }

    pub fn is_draw(&self) -> bool {
        self.is_draw
    }

    /// A fold or a draw, in which a fit makes do with what the rows allow.
    pub fn is_resampled(&self) -> bool {
        self.is_fold || self.is_draw
    }

    /// The rows that these were drawn from. Terms learn from those, so that each coefficient means
    /// the same in every draw. A fold of a draw has none, and learns from itself.
    pub fn source(&self) -> Option<&Rows> {
        self.source.as_deref()
    }

    /// The rows that terms learn from: their source, or else themselves.
    pub fn teaching(&self) -> &Rows {
        self.source().unwrap_or(self)
    }

    /// The same number for two positions if they hold copies of one row.
    pub fn origin(&self, position: usize) -> usize {
        let id = self.id(position);
        let origins = self.table.origins();
        origins.map_or(id, |origins| origins[id] as usize)
    }

    /// These rows in the table that they were drawn from, if that is at hand; with no frequencies.
    pub fn originals(&self) -> Self {
        match self.table.source() {
            Some(source) => Self::all(source).at((0..self.len()).map(|at| self.origin(at))),
            None => self.with_frequencies(None),
        }
    }

    /// Whatever is learnt from these rows is then what their copies would teach.
    pub fn with_frequencies(&self, frequencies: Option<Vec<f64>>) -> Self {
        Self {
            frequencies: frequencies.map(Buffer::from),
            ..self.clone()
        }
    }

    pub fn frequencies(&self) -> Option<&[f64]> {
        self.frequencies.as_deref()
    }

    pub fn frequency(&self, position: usize) -> f64 {
        self.frequencies().map_or(1.0, |counts| counts[position])
    }

    /// The number of rows that the expanded table would have.
    pub fn observations(&self) -> f64 {
        self.frequencies().map_or(self.len() as f64, sum)
    }

    pub fn len(&self) -> usize {
        self.ids
            .as_ref()
            .map_or(self.table.height(), |ids| ids.len())
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The table's row, from 0, at a position among these rows.
    pub fn id(&self, position: usize) -> usize {
        self.ids
            .as_ref()
            .map_or(position, |ids| ids[position] as usize)
    }

    /// "row 12", for a message about the row at a position.
    pub fn place(&self, position: usize) -> String {
        self.table.place_of(self.id(position))
    }

    pub fn ids(&self) -> impl Iterator<Item = usize> + '_ {
        (0..self.len()).map(|position| self.id(position))
    }

    pub fn picks(&self) -> Picks<'_> {
        self.ids
            .as_ref()
            .map_or(Picks::Range(0..self.len()), |ids| Picks::List(ids))
    }

    /// The table's rows at these positions. `scratch` holds them where they must be looked up.
    pub fn locate<'a>(&'a self, positions: &Picks<'a>, scratch: &'a mut Vec<u32>) -> Picks<'a> {
        match (&self.ids, positions) {
            (None, _) => positions.clone(),
            (Some(ids), Picks::Range(range)) => Picks::List(&ids[range.clone()]),
            (Some(ids), Picks::List(positions)) => {
                scratch.extend(positions.iter().map(|&position| ids[position as usize]));
                Picks::List(scratch)
            }
        }
    }

    /// The rows at these positions among these rows.
    pub fn at(&self, positions: impl IntoIterator<Item = usize>) -> Self {
        let mut ids: Vec<u32> = positions.into_iter().map(|at| at as u32).collect();
        let frequencies = self
            .frequencies()
            .map(|counts| Picks::List(&ids).gather(counts));
        if let Some(table_rows) = &self.ids {
            for id in &mut ids {
                *id = table_rows[*id as usize];
            }
        }
        Self {
            table: self.table.clone(),
            ids: Some(ids.into()),
            frequencies: frequencies.map(Buffer::from),
            is_fold: self.is_fold,
            is_draw: self.is_draw,
            source: self.source.clone(),
            scan: self.scan.clone(),
        }
    }

    pub fn filter(&self, keep: impl Fn(usize) -> bool) -> Self {
        let kept = self.at((0..self.len()).filter(|&position| keep(position)));
        if kept.len() == self.len() {
            self.clone()
        } else {
            kept
        }
    }

    /// These rows of a vector that has one value per row of the table.
    pub fn gather(&self, column: &Vector) -> Vector {
        column.pick(&self.picks())
    }

    /// One value per row of the table, missing where the row is not among these.
    pub fn padded(&self, values: &[f64]) -> Vec<f64> {
        let mut padded = vec![f64::NAN; self.table.height()];
        for (id, &value) in self.ids().zip(values) {
            padded[id] = value;
        }
        padded
    }
}
