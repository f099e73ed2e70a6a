//! A column that has been stacked and not yet looked at, as the pieces that it is made of.
//!
//! A piece joins its neighbour only once they are of like size. A table that grows by a row at a time
//! then copies each value a few times in all, and not once for each later row.

use super::combine::has_type;
use super::types::Type;
use super::vector::Vector;

/// Shorter pieces are joined whatever their sizes.
const SHORTEST_KEPT_APART: usize = 4;

/// Never empty. Any of them can be joined, with the same result in any order of joining.
#[derive(Clone, Debug)]
pub struct Pieces(Vec<Vector>);

impl Pieces {
    pub fn of(vector: Vector) -> Self {
        Self(vec![vector])
    }

    /// `None` if the types differ in a way that takes all the values to settle.
    pub fn stacked(parts: Vec<Self>) -> Option<Self> {
        let all: Vec<Vector> = parts.into_iter().flat_map(|part| part.0).collect();
        if !all.iter().all(|piece| goes_with(all.first(), piece)) {
            return None;
        }
        let mut pieces = Vec::new();
        for piece in all {
            pieces.push(piece);
            while let [.., earlier, later] = &pieces[..]
                && are_of_like_size(earlier.len(), later.len())
            {
                let pair = pieces.split_off(pieces.len() - 2);
                pieces.push(Self(pair).joined());
            }
        }
        Some(Self(pieces))
    }

    pub fn joined(&self) -> Vector {
        if let [only] = &self.0[..] {
            return only.clone();
        }
        let shed = self.0.iter().map(Vector::without_spare_text);
        Vector::end_to_end(&Vec::from_iter(shed)).expect("their types go together")
    }

    pub fn buffers(&self) -> Vec<(usize, usize)> {
        self.0.iter().flat_map(Vector::buffers).collect()
    }
}

/// Whether joining so many rows to so many others takes about the time of the fewer.
pub fn are_of_like_size(a: usize, b: usize) -> bool {
    a.max(b) <= (2 * a.min(b)).max(SHORTEST_KEPT_APART)
}

fn goes_with(first: Option<&Vector>, piece: &Vector) -> bool {
    use Type::{Category, Number, Truth, Whole};
    let Some(first) = first.filter(|_| !piece.has_long_wholes()) else {
        return false;
    };
    match (first.column_type(), piece.column_type()) {
        (Category, Category) => first.kind == piece.kind,
        (Number | Whole | Truth, Number | Whole | Truth) => true,
        (a, b) => a == b || !has_type(piece),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_that_come_singly_at_either_end_leave_few_pieces_and_keep_their_order() {
        for is_appended in [true, false] {
            let mut pieces = Pieces::of(Vector::counts([0]));
            for row in 1..5000 {
                let mut parts = vec![pieces, Pieces::of(Vector::numbers([f64::from(row)]))];
                parts.rotate_left(usize::from(!is_appended));
                pieces = Pieces::stacked(parts).unwrap();
                assert!(pieces.0.len() <= 12);
            }
            let mut values = pieces.joined().values().to_vec();
            if !is_appended {
                values.reverse();
            }
            assert_eq!(values, Vec::from_iter((0..5000).map(f64::from)));
        }
    }

    #[test]
    fn text_goes_with_a_missing_value_and_not_with_a_number() {
        let under_text = |value: f64| {
            let parts = [Vector::texts(["a"]), Vector::numbers([value])];
            Pieces::stacked(parts.map(Pieces::of).into())
        };
        assert_eq!(under_text(f64::NAN).unwrap().joined().missing_count(), 1);
        assert!(under_text(1.0).is_none());
    }
}
