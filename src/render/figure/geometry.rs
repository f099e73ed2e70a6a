//! Points, segments and rasters in the unit square.

use crate::report::figure::Point;

pub fn is_inside((x, y): Point) -> bool {
    (0.0..=1.0).contains(&x) && (0.0..=1.0).contains(&y)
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
        let x = self.from.0 + share * self.dx();
        let y = self.from.1 + share * self.dy();
        (x.clamp(0.0, 1.0), y.clamp(0.0, 1.0))
    }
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
