//! Rows of the kernel matrix, of which the least recently used makes way.

use std::mem;

/// Holds the whole matrix of 10,000 points.
const CACHE_BYTES: usize = 400 << 20;
/// A step needs two rows at once, however long they are.
const FEWEST_ROWS: usize = 2;

#[derive(Clone, Default)]
struct CachedRow {
    /// Empty if the row is not held.
    values: Vec<f32>,
    last_used: usize,
}

pub struct RowCache {
    rows: Vec<CachedRow>,
    /// The rows that have values.
    held: Vec<usize>,
}

/// The values at the `kept` positions.
pub fn packed<T: Copy>(values: &[T], kept: &[usize]) -> Vec<T> {
    kept.iter().map(|&at| values[at]).collect()
}

impl RowCache {
    pub fn new(size: usize) -> Self {
        Self {
            rows: vec![CachedRow::default(); size],
            held: Vec::new(),
        }
    }

    /// Empty unless it has been loaded.
    #[inline(always)]
    pub fn row(&self, at: usize) -> &[f32] {
        &self.rows[at].values
    }

    /// Marks a row as used at the time `now`, and has `fill` compute it if it is not held.
    pub fn load(&mut self, at: usize, now: usize, fill: impl FnOnce(&mut Vec<f32>)) {
        if self.rows[at].values.is_empty() {
            let mut values = self.evict_if_full().unwrap_or_default();
            fill(&mut values);
            self.rows[at].values = values;
            self.held.push(at);
        }
        self.rows[at].last_used = now;
    }

    /// Gives the evicted row's buffer.
    fn evict_if_full(&mut self) -> Option<Vec<f32>> {
        let bytes = size_of::<f32>() * self.rows.len() * self.held.len();
        if self.held.len() <= FEWEST_ROWS || bytes <= CACHE_BYTES {
            return None;
        }
        let last_used = |place: &usize| self.rows[self.held[*place]].last_used;
        let oldest = (0..self.held.len()).min_by_key(last_used)?;
        let evicted = self.held.swap_remove(oldest);
        Some(mem::take(&mut self.rows[evicted].values))
    }

    /// Keeps the rows and columns at these ascending positions. Old rows are freed as new ones are
    /// made, so that memory does not peak.
    pub fn retain(&mut self, kept: &[usize]) {
        self.held.clear();
        for (at, mut row) in mem::take(&mut self.rows).into_iter().enumerate() {
            if kept.get(self.rows.len()) != Some(&at) {
                continue;
            }
            if !row.values.is_empty() {
                row.values = packed(&row.values, kept);
                self.held.push(self.rows.len());
            }
            self.rows.push(row);
        }
    }
}
