//! Cuts files into parts, and joins parts into stretches. Both depend on the files alone.

use crate::table::read::Sizes;
use std::ops::Range;

/// A small table still makes about this many tasks, if it has the parts.
const FEWEST_STRETCHES: usize = 8;

/// The span of a part, and about how many bytes it holds.
pub struct Piece {
    pub span: Range<usize>,
    pub bytes: usize,
}

/// Row groups, given by their rows and bytes, are joined for as long as they fit one batch.
pub fn of_groups(groups: impl Iterator<Item = (usize, usize)>, sizes: &Sizes) -> Vec<Piece> {
    let mut pieces: Vec<Piece> = Vec::new();
    let mut last_rows: usize = 0;
    for (index, (rows, bytes)) in groups.enumerate() {
        last_rows = last_rows.saturating_add(rows);
        if let Some(last) = pieces.last_mut()
            && last_rows <= sizes.batch_rows
            && last.bytes.saturating_add(bytes) <= sizes.batch_bytes
        {
            last.span.end += 1;
            last.bytes += bytes;
        } else {
            let span = index..index + 1;
            pieces.push(Piece { span, bytes });
            last_rows = rows;
        }
    }
    pieces
}

/// The last part runs to the end of the text, which may be longer than its file.
pub fn of_text(length: usize, can_be_cut: bool, sizes: &Sizes) -> Vec<Piece> {
    let count = match can_be_cut {
        true => (length / sizes.part_bytes).max(1),
        false => 1,
    };
    let bytes = length / count;
    let start = |index: usize| {
        if index < count {
            index * bytes
        } else {
            usize::MAX
        }
    };
    let piece = |index: usize| Piece {
        span: start(index)..start(index + 1),
        bytes,
    };
    (0..count).map(piece).collect()
}

/// Runs of parts, which are given by their bytes.
pub fn stretches(parts: &[usize], sizes: &Sizes) -> Vec<Range<usize>> {
    let total = parts.iter().copied().fold(0, usize::saturating_add);
    let enough = sizes.stretch_bytes.min(total / FEWEST_STRETCHES);
    let mut stretches = Vec::new();
    let mut start = 0;
    let mut bytes: usize = 0;
    for (index, part) in parts.iter().enumerate() {
        bytes = bytes.saturating_add(*part);
        if bytes >= enough || index + 1 == parts.len() {
            stretches.push(start..index + 1);
            start = index + 1;
            bytes = 0;
        }
    }
    stretches
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn small_row_groups_are_joined_and_large_ones_stand_alone() {
        let rows = [50_000, 50_000, 50_000, 9_000_000, 10, 10];
        let pieces = of_groups(rows.into_iter().map(|rows| (rows, 8 * rows)), &Sizes::USUAL);
        let spans: Vec<_> = pieces.into_iter().map(|piece| piece.span).collect();
        assert_eq!(spans, [0..2, 2..3, 3..4, 4..6]);
    }

    #[test]
    fn stretches_are_bounded_yet_several() {
        assert_eq!(
            stretches(&[100, 90, 110], &Sizes::USUAL),
            [0..1, 1..2, 2..3]
        );
        let many = stretches(&[16 << 20; 1000], &Sizes::USUAL);
        assert_eq!(
            (many.len(), many[0].clone(), many[62].clone()),
            (63, 0..16, 992..1000)
        );
    }
}
