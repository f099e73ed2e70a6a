//! Text among the marks, each piece where it hides least and touches no other.

use super::canvas::Canvas;
use super::line::Line;
use crate::render::figure::captions::tail_of_arrow_to;
use crate::render::figure::frame::Frame;
use crate::render::figure::geometry::{Position, Segment, spots_along};
use crate::report::figure::{Ink, Mark, Panel, Point};
use std::ops::Range;
use unicode_width::UnicodeWidthStr;

/// The rows that a label tries, from its point's. Past the first, a leader joins them.
const SHIFTS: [isize; 7] = [0, -1, 1, -2, 2, -3, 3];
/// A place costs the cells of data that it hides, and in the same units: for each row that it is
/// moved, and for being on the inward side of its point.
const COST_OF_SHIFT: usize = 3;
const COST_OF_INWARDS: usize = 4;
/// The places along a line that are tried for its label.
const SPOTS_ON_LINE: usize = 21;

pub fn write(panel: &Panel, frame: &Frame, canvas: &mut Canvas) {
    let raster = canvas.raster;
    let cell_of = |point: Point| Some(raster.position_of(frame.place_in_view(point)?));
    let mut boxes = Vec::new();
    let mut labels = Vec::new();
    for layer in &panel.layers {
        match &layer.mark {
            Mark::Boxes(texts) => boxes.extend(
                (texts.iter()).filter_map(|(at, text)| Some((cell_of(*at)?, &**text, layer.ink))),
            ),
            Mark::Labels(texts) => labels.extend(texts),
            Mark::Texts(texts) => {
                for (point, text) in texts {
                    centre_on_best(canvas, cell_of(*point), text);
                }
            }
            _ => {}
        }
    }
    write_boxes(canvas, &boxes);

    let anchors: Vec<Position> = labels.iter().filter_map(|it| cell_of(it.0)).collect();
    for (point, text) in labels {
        if let Some(anchor) = cell_of(*point) {
            let middle = tail_of_arrow_to(panel, *point).map_or(0.5, |tail| frame.x.place(tail.0));
            let is_right_outwards = frame.x.place(point.0) >= middle;
            label_point(canvas, anchor, text, is_right_outwards, &anchors);
        }
    }
    for layer in &panel.layers {
        if let (Some(label), Mark::Line(line) | Mark::Dashed(line)) = (&layer.label, &layer.mark) {
            let segments: Vec<Segment> = frame.segments(line).collect();
            let spots = spots_along(&segments, SPOTS_ON_LINE).into_iter();
            centre_on_best(canvas, spots.map(|spot| raster.position_of(spot)), label);
        }
    }
}

/// The columns of text that is centred on a cell, as far as the edges let it be.
fn centred(canvas: &Canvas, middle: Position, width: usize) -> Range<usize> {
    let rightmost = canvas.raster.columns.saturating_sub(width);
    let start = middle.column.saturating_sub(width / 2).min(rightmost);
    start..start + width
}

fn centre_on_best(canvas: &mut Canvas, cells: impl IntoIterator<Item = Position>, text: &str) {
    let text = Line::fitted(text, canvas.raster.columns);
    let places = cells.into_iter().filter_map(|middle| {
        let columns = centred(canvas, middle, text.width);
        let hidden = canvas.data_under(middle.row, columns.clone())?;
        let start = Position {
            column: columns.start,
            row: middle.row,
        };
        (!canvas.has_text_beside(middle.row, &columns)).then_some((hidden, start))
    });
    if let Some((_, start)) = places.min_by_key(|&(hidden, _)| hidden) {
        canvas.write(start, &text.text, Ink::Dark);
    }
}

/// A box's first line is on its point's row. Each line is cut to leave a gap to its neighbours.
fn write_boxes(canvas: &mut Canvas, boxes: &[(Position, &str, Ink)]) {
    let mut lines = Vec::new();
    for &(Position { column, row }, text, ink) in boxes {
        let rows = (row..canvas.raster.rows).zip(text.lines()).enumerate();
        lines.extend(rows.map(|(rank, (row, line))| (rank, Position { column, row }, line, ink)));
    }
    // Where two levels share a row, a first line matters more.
    lines.sort_by_key(|&(rank, ..)| rank);
    for (_, middle, text, ink) in lines {
        let neighbours = boxes.iter().filter(|(other, text, _)| {
            let rows = other.row..other.row + text.lines().count();
            rows.contains(&middle.row) && other.column != middle.column
        });
        let gaps = neighbours.map(|(other, ..)| other.column.abs_diff(middle.column) - 1);
        let line = Line::fitted(text, gaps.fold(canvas.raster.columns, usize::min));
        let columns = centred(canvas, middle, line.width);
        let is_free = !canvas.has_text_beside(middle.row, &columns);
        canvas.lost_labels += usize::from(!is_free || line.width < text.width());
        if is_free {
            let start = Position {
                column: columns.start,
                ..middle
            };
            canvas.write(start, &line.text, ink);
        }
    }
}

/// Where a label might go: on one side of its point, and some rows from it.
#[derive(Clone, Copy)]
struct Place {
    anchor: Position,
    row: usize,
    is_right: bool,
}

impl Place {
    fn columns(self, width: usize) -> Option<Range<usize>> {
        let start = if self.is_right {
            self.anchor.column + 1
        } else {
            self.anchor.column.checked_sub(width)?
        };
        Some(start..start + width)
    }

    /// The cells of the leader, in the point's column.
    fn leader(self) -> impl Iterator<Item = (Position, char)> {
        let Position { column, row: from } = self.anchor;
        let rows = (from.min(self.row)..=from.max(self.row)).filter(move |&row| row != from);
        rows.map(move |row| {
            let symbol = match (row == self.row, row < from, self.is_right) {
                (false, ..) => '│',
                (true, true, true) => '╭',
                (true, true, false) => '╮',
                (true, false, true) => '╰',
                (true, false, false) => '╯',
            };
            (Position { column, row }, symbol)
        })
    }

    /// The cells of data that it would hide; `None` if it would hide text or a labelled point.
    fn cost(self, canvas: &Canvas, width: usize, anchors: &[Position]) -> Option<usize> {
        let text = self.columns(width)?;
        let leader = self
            .leader()
            .map(|(it, _)| (it.row, it.column..it.column + 1));
        let mut hidden = 0;
        for (row, columns) in leader.chain([(self.row, text)]) {
            hidden += canvas.data_under(row, columns.clone())?;
            let is_under = |other: &Position| other.row == row && columns.contains(&other.column);
            if anchors.iter().any(is_under) || canvas.has_text_beside(row, &columns) {
                return None;
            }
        }
        Some(hidden)
    }
}

/// It is left out only if there is no place at all.
fn label_point(
    canvas: &mut Canvas,
    anchor: Position,
    text: &str,
    is_right_outwards: bool,
    anchors: &[Position],
) {
    let text = Line::fitted(text, canvas.raster.columns / 2);
    let mut places = Vec::new();
    for row in SHIFTS
        .iter()
        .filter_map(|&it| anchor.row.checked_add_signed(it))
    {
        for is_right in [true, false] {
            let place = Place {
                anchor,
                row,
                is_right,
            };
            if let Some(hidden) = place.cost(canvas, text.width, anchors) {
                let inwards = COST_OF_INWARDS * usize::from(is_right != is_right_outwards);
                places.push((
                    hidden + COST_OF_SHIFT * row.abs_diff(anchor.row) + inwards,
                    place,
                ));
            }
        }
    }
    if let Some((_, place)) = places.into_iter().min_by_key(|&(cost, _)| cost)
        && let Some(columns) = place.columns(text.width)
    {
        for (position, symbol) in place.leader() {
            canvas.write(position, &symbol.to_string(), Ink::Faint);
        }
        let start = Position {
            column: columns.start,
            row: place.row,
        };
        canvas.write(start, &text.text, Ink::Dark);
    } else {
        canvas.lost_labels += 1;
    }
}
