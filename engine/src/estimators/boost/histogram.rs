//! The sums in every bin of every column, over one node's rows. Boosting spends most time here.

use crate::estimators::ensemble::bins::Binned;
use crate::estimators::ensemble::split::{LEAST_SHARE, SplitSearch, Sums};
use std::ops::Range;

/// As many as a byte tells apart.
pub const BINS: usize = 256;
/// A row's bins in so many columns lie together, and are fetched as one word.
const PACK: usize = 8;
/// Rows are fetched this many at a time before they are added, so that their waits overlap.
const BATCH: usize = 256;

pub type Histogram<const LANES: usize> = Vec<Sums<LANES>>;

/// The binned columns, laid out for filling histograms.
pub struct PackedColumns {
    pub columns: Vec<Binned>,
    /// Where each column's bins start in a histogram. The packs come first.
    starts: Vec<usize>,
    packs: Vec<Vec<[u8; PACK]>>,
    /// The factors with too many levels for a pack.
    wide: Vec<usize>,
    pub cells: usize,
}

fn pack(columns: &[Binned], members: &[usize]) -> Vec<[u8; PACK]> {
    // Places that no column takes vary too: adding to one cell again and again would be slow.
    let rows = 0..columns[members[0]].codes.len();
    let mut pack: Vec<_> = rows.map(|row| [row as u8; PACK]).collect();
    for (place, &column) in members.iter().enumerate() {
        for (row, &code) in pack.iter_mut().zip(&columns[column].codes) {
            row[place] = code as u8;
        }
    }
    pack
}

impl PackedColumns {
    pub fn new(columns: Vec<Binned>) -> Self {
        let (narrow, wide): (Vec<usize>, Vec<usize>) =
            (0..columns.len()).partition(|&column| columns[column].bins <= BINS);
        let mut starts = vec![0; columns.len()];
        for (place, &column) in narrow.iter().enumerate() {
            starts[column] = place * BINS;
        }
        let mut cells = narrow.len().next_multiple_of(PACK) * BINS;
        for &column in &wide {
            starts[column] = cells;
            cells += columns[column].bins;
        }
        let packs = narrow.chunks(PACK).map(|members| pack(&columns, members));
        Self {
            packs: packs.collect(),
            columns,
            starts,
            wide,
            cells,
        }
    }

    /// Makes the histogram that of `rows`. They, and the rows that `sums_of` takes, count from the
    /// start of `stretch`.
    pub fn fill<const LANES: usize>(
        &self,
        histogram: &mut Histogram<LANES>,
        stretch: &Range<usize>,
        rows: &[u32],
        sums_of: impl Fn(usize) -> Sums<LANES>,
    ) {
        histogram.clear();
        histogram.resize(self.cells, Sums::ZERO);
        let (by_column, _) = histogram.as_chunks_mut::<BINS>();
        for (cells, pack) in by_column.as_chunks_mut().0.iter_mut().zip(&self.packs) {
            add_rows(cells, &pack[stretch.clone()], rows, &sums_of);
        }
        for &column in &self.wide {
            let cells = &mut histogram[self.starts[column]..];
            let codes = &self.columns[column].codes[stretch.clone()];
            for &row in rows {
                cells[usize::from(codes[row as usize])] += sums_of(row as usize);
            }
        }
    }

    /// Tries every column of a node with these observations.
    pub fn search<const LANES: usize>(
        &self,
        histogram: &Histogram<LANES>,
        observations: f64,
        search: &mut SplitSearch<LANES>,
    ) {
        // Subtraction leaves the rounding of fractional frequencies in a bin that has no rows.
        let has_rows = |(_, sums): &(u16, Sums<LANES>)| {
            sums.observations() > LEAST_SHARE * observations.min(1.0)
        };
        for (column, binned) in self.columns.iter().enumerate() {
            let cells = histogram[self.starts[column]..][..binned.bins].iter();
            let bins = cells.enumerate().map(|(bin, &sums)| (bin as u16, sums));
            let bins = bins.filter(has_rows);
            if binned.bounds.is_some() {
                search.try_numbers(column, bins);
            } else {
                search.try_levels(column, &mut bins.collect::<Vec<_>>());
            }
        }
    }
}

type PackCells<const LANES: usize> = [[Sums<LANES>; BINS]; PACK];

fn add_rows<const LANES: usize>(
    cells: &mut PackCells<LANES>,
    pack: &[[u8; PACK]],
    rows: &[u32],
    sums_of: impl Fn(usize) -> Sums<LANES>,
) {
    if rows.len() == pack.len() {
        return add_batch(cells, pack, sums_of);
    }
    let mut bins = [[0; PACK]; BATCH];
    let mut sums = [Sums::ZERO; BATCH];
    for batch in rows.chunks(BATCH) {
        for (place, &row) in batch.iter().enumerate() {
            bins[place] = pack[row as usize];
            sums[place] = sums_of(row as usize);
        }
        add_batch(cells, &bins[..batch.len()], |place| sums[place]);
    }
}

#[inline(never)]
fn add_batch<const LANES: usize>(
    cells: &mut PackCells<LANES>,
    pack: &[[u8; PACK]],
    sums_of: impl Fn(usize) -> Sums<LANES>,
) {
    for (row, bins) in pack.iter().enumerate() {
        let sums = sums_of(row);
        for (cells, &bin) in cells.iter_mut().zip(bins) {
            cells[usize::from(bin)] += sums;
        }
    }
}
