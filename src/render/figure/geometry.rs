//! Points, segments and rasters in the unit square.

use crate::report::figure::Point;

/// Far under a pixel, and over the rounding error of a cut.
const EDGE_TOLERANCE: f64 = 1e-6;

pub fn is_inside((x, y): Point) -> bool {
    (0.0..=1.0).contains(&x) && (0.0..=1.0).contains(&y)
}

/// The part of a polygon inside the unit square, by Sutherland and Hodgman's method.
pub fn clipped_polygon(mut corners: Vec<Point>) -> Vec<Point> {
    // How far inside each edge a point is.
    let depths: [fn(Point) -> f64; 4] = [|p| p.0, |p| 1.0 - p.0, |p| p.1, |p| 1.0 - p.1];
    for depth in depths {
        let mut kept = Vec::new();
        for (&from, &to) in corners.iter().zip(corners.iter().cycle().skip(1)) {
            if depth(from) >= 0.0 {
                kept.push(from);
            }
            if (depth(from) >= 0.0) != (depth(to) >= 0.0) {
                let share = depth(from) / (depth(from) - depth(to));
                kept.push(Segment::new(from, to).along(share));
            }
        }
        corners = kept;
    }
    corners
}

#[derive(Clone, Copy)]
pub struct Segment {
    pub from: Point,
    pub to: Point,
}

impl Segment {
    pub fn new(from: Point, to: Point) -> Self {
        Self { from, to }
    }

    pub fn dx(self) -> f64 {
        self.to.0 - self.from.0
    }

    pub fn dy(self) -> f64 {
        self.to.1 - self.from.1
    }

    pub fn is_vertical(self) -> bool {
        self.from.0 == self.to.0
    }

    pub fn is_horizontal(self) -> bool {
        self.from.1 == self.to.1
    }

    /// The part inside the unit square, by Liang and Barsky's method.
    pub fn clipped(self) -> Option<Self> {
        let mut enter = 0.0f64;
        let mut leave = 1.0f64;
        for (start, change) in [(self.from.0, self.dx()), (self.from.1, self.dy())] {
            if !(start + change).is_finite() {
                return None;
            }
            if change != 0.0 {
                let at_zero = -start / change;
                let at_one = (1.0 - start) / change;
                enter = enter.max(at_zero.min(at_one));
                leave = leave.min(at_zero.max(at_one));
            } else if !(0.0..=1.0).contains(&start) {
                return None;
            }
        }
        if enter > leave {
            return None;
        }
        // An end that is inside stays exactly as it is, so that it still meets the next segment.
        let from = if enter == 0.0 {
            self.from
        } else {
            self.point_at(enter)
        };
        let to = if leave == 1.0 {
            self.to
        } else {
            self.point_at(leave)
        };
        Some(Self { from, to })
    }

    /// Clamped, since rounding can leave a point of the edge just outside.
    fn point_at(self, share: f64) -> Point {
        let (x, y) = self.along(share);
        (x.clamp(0.0, 1.0), y.clamp(0.0, 1.0))
    }

    /// The point at this share of the way from its start.
    pub fn along(self, share: f64) -> Point {
        let (x, y) = self.from;
        (x + share * self.dx(), y + share * self.dy())
    }

    pub fn length(self) -> f64 {
        self.dx().hypot(self.dy())
    }

    pub fn crosses(self, other: Self) -> bool {
        self.parts_the_ends_of(other) && other.parts_the_ends_of(self)
    }

    fn parts_the_ends_of(self, other: Self) -> bool {
        let side = |(x, y): Point| self.dx() * (y - self.from.1) - self.dy() * (x - self.from.0);
        side(other.from) * side(other.to) < 0.0
    }

    /// Whether it lies along a side of the unit square, as where a polygon was cut.
    pub fn is_on_edge(self) -> bool {
        let is_at =
            |edge: f64, a: f64, b: f64| (a - edge).abs() + (b - edge).abs() < EDGE_TOLERANCE;
        [0.0, 1.0]
            .into_iter()
            .any(|edge| is_at(edge, self.from.0, self.to.0) || is_at(edge, self.from.1, self.to.1))
    }
}

/// Evenly spaced points along segments, those nearest to the middle of the way first.
pub fn spots_along(segments: &[Segment], count: usize) -> Vec<Point> {
    let step = segments.iter().map(|it| it.length()).sum::<f64>() / count as f64;
    let mut spots = Vec::new();
    let mut travelled = 0.0;
    for segment in segments {
        let next = |spots: &Vec<_>| (spots.len() as f64 + 0.5) * step - travelled;
        while spots.len() < count && next(&spots) < segment.length() {
            spots.push((spots.len(), segment.along(next(&spots) / segment.length())));
        }
        travelled += segment.length();
    }
    spots.sort_by_key(|(index, _)| index.abs_diff(count / 2));
    spots.into_iter().map(|(_, spot)| spot).collect()
}

/// The unit square cut into cells, with row 0 at the top.
#[derive(Clone, Copy)]
pub struct Raster {
    pub columns: usize,
    pub rows: usize,
}

/// A cell of a [`Raster`].
#[derive(Clone, Copy)]
pub struct Position {
    pub column: usize,
    pub row: usize,
}

impl Raster {
    pub fn cell_count(self) -> usize {
        self.columns * self.rows
    }

    pub fn column_of(self, x: f64) -> usize {
        ((x * self.columns as f64) as usize).min(self.columns - 1)
    }

    pub fn row_of(self, y: f64) -> usize {
        (((1.0 - y) * self.rows as f64) as usize).min(self.rows - 1)
    }

    pub fn position_of(self, (x, y): Point) -> Position {
        Position {
            column: self.column_of(x),
            row: self.row_of(y),
        }
    }

    /// The x at the middle of a column.
    pub fn x_of(self, column: usize) -> f64 {
        (column as f64 + 0.5) / self.columns as f64
    }

    /// The y at the middle of a row.
    pub fn y_of(self, row: usize) -> f64 {
        1.0 - (row as f64 + 0.5) / self.rows as f64
    }

    /// Row by row from the top.
    pub fn positions(self) -> impl Iterator<Item = Position> {
        let row = move |row| (0..self.columns).map(move |column| Position { column, row });
        (0..self.rows).flat_map(row)
    }

    /// In the order of [`Self::positions`].
    pub fn index_of(self, position: Position) -> usize {
        position.row * self.columns + position.column
    }

    /// How many points fall in each cell.
    pub fn counts(self, points: impl Iterator<Item = Point>) -> Vec<u32> {
        let mut counts = vec![0; self.cell_count()];
        for point in points {
            counts[self.index_of(self.position_of(point))] += 1;
        }
        counts
    }

    /// Points from end to end of a segment, at most a cell apart.
    pub fn trace(self, segment: Segment) -> impl Iterator<Item = Point> {
        let columns = self.columns as f64 * segment.dx().abs();
        let rows = self.rows as f64 * segment.dy().abs();
        let steps = columns.max(rows).ceil().max(1.0);
        let (x, y) = segment.from;
        let dx = segment.dx();
        let dy = segment.dy();
        (0..=steps as usize)
            .map(|step| step as f64)
            .map(move |step| (x + dx * step / steps, y + dy * step / steps))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_polygon_is_cut_where_it_crosses_the_edge() {
        let triangle = vec![(0.5, 0.0), (1.5, 0.0), (0.5, 1.0)];
        let cut = [(0.5, 0.0), (1.0, 0.0), (1.0, 0.5), (0.5, 1.0)];
        assert_eq!(clipped_polygon(triangle), cut);
        assert_eq!(
            clipped_polygon(vec![(2.0, 0.0), (3.0, 0.0), (2.0, 1.0)]),
            []
        );
    }
}
