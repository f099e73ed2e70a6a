//! How many panels or parts stand side by side, and the size that they would like, in pixels.

use super::shapes::Size;
use crate::report::figure::{Figure, Panel, Scale, Style};

/// A panel's size, with one, two, or three or more to a row.
const PANEL_SIZES: [Size; 3] = [
    Size::new(788.0, 480.0),
    Size::new(474.0, 370.0),
    Size::new(362.0, 310.0),
];
/// Past three rows of three, a fourth column keeps the figure from growing tall.
const MOST_IN_THREE_COLUMNS: usize = 9;
/// More wide parts than this, one above another, would be longer than a page.
const MOST_IN_ONE_COLUMN: usize = 3;
const SMALL_MULTIPLE: Size = Size::new(210.0, 190.0);
const MOST_SMALL_ACROSS: usize = 6;
/// A plot looks best at about this width over height.
const BEST_ASPECT: f64 = 1.3;
/// A matrix fills a page's width, unless its panels would be larger than they need be.
const WHOLE_MATRIX: Size = Size::new(900.0, 760.0);
const LARGEST_IN_MATRIX: Size = Size::new(300.0, 250.0);

/// With names on its y axis, a panel has a row for each, and room for its x axis and title.
const CATEGORY_HEIGHT: f64 = 28.0;
const AROUND_CATEGORIES: f64 = 90.0;
/// Even with few names, it is not a strip; and with many, its rows close up.
const LOWEST_WITH_CATEGORIES: f64 = 240.0;
const TALLEST_WITH_CATEGORIES: f64 = 800.0;
/// A heat map of names comes out about square, at this share of its width.
const HEAT_MAP_SHAPE: f64 = 0.78;

const TITLE_HEIGHT: f64 = 38.0;
const NOTE_HEIGHT: f64 = 18.0;

/// To a row. Where the figure's size is given, as many as leave the panels largest.
pub fn columns(figure: &Figure, given: Option<Size>) -> usize {
    let count = figure.panels.len().max(figure.parts.len()).max(1);
    if let Some(columns) = figure.matrix.or(figure.columns) {
        return columns.clamp(1, count);
    }
    let Some(size) = given else {
        return usual_columns(figure, count);
    };
    let side = |columns: &usize| {
        let width = size.width / *columns as f64;
        (width / BEST_ASPECT).min(size.height / count.div_ceil(*columns) as f64)
    };
    let best = (1..=count).rev().max_by(|a, b| side(a).total_cmp(&side(b)));
    best.unwrap_or(1)
}

fn usual_columns(figure: &Figure, count: usize) -> usize {
    // Parts that are several panels wide would make a strip, which a page shrinks past reading.
    let wide_parts = figure
        .parts
        .iter()
        .filter(|it| it.panels.len() != 1)
        .count();
    match count {
        ..=MOST_IN_ONE_COLUMN if wide_parts > 1 => 1,
        _ if wide_parts > 0 => 2,
        4 => 2,
        ..=MOST_IN_THREE_COLUMNS => count.min(3),
        _ if has_small_multiples(figure) => count.div_ceil(3).min(MOST_SMALL_ACROSS),
        _ => 4,
    }
}

/// Many panels on the same axes need little room each, and so can lie in a landscape.
fn has_small_multiples(figure: &Figure) -> bool {
    figure.shares_x && figure.shares_y && figure.panels.len() > MOST_IN_THREE_COLUMNS
}

pub fn natural_size(figure: &Figure, columns: usize, is_part: bool) -> Size {
    let mut size = if !figure.parts.is_empty() {
        let (widths, heights) = tracks(figure, columns);
        Size::new(widths.iter().sum(), heights.iter().sum())
    } else if figure.matrix.is_some() {
        WHOLE_MATRIX.min(LARGEST_IN_MATRIX.times(columns as f64))
    } else {
        let smallest = PANEL_SIZES.len();
        let usual = match has_small_multiples(figure) {
            true => SMALL_MULTIPLE,
            false => PANEL_SIZES[columns.clamp(1 + usize::from(is_part), smallest) - 1],
        };
        let heights = figure.panels.iter().map(|panel| height_of(panel, usual));
        let height = heights.reduce(f64::max).unwrap_or(usual.height);
        let rows = figure.panels.len().div_ceil(columns).max(1);
        Size::new(usual.width * columns as f64, height * rows as f64)
    };
    size.height += NOTE_HEIGHT * figure.notes.len() as f64;
    if !figure.title.is_empty() {
        size.height += TITLE_HEIGHT;
    }
    size
}

/// The width of each column of parts, and the height of each row.
pub fn tracks(figure: &Figure, per_row: usize) -> (Vec<f64>, Vec<f64>) {
    let mut widths = vec![0.0f64; per_row];
    let mut heights = vec![0.0f64; figure.parts.len().div_ceil(per_row)];
    for (index, part) in figure.parts.iter().enumerate() {
        let natural = natural_size(part, columns(part, None), true);
        let size = as_asked(&part.style, natural);
        widths[index % per_row] = widths[index % per_row].max(size.width);
        heights[index / per_row] = heights[index / per_row].max(size.height);
    }
    (widths, heights)
}

/// A side that was not given keeps its proportion to one that was.
pub fn as_asked(style: &Style, natural: Size) -> Size {
    let aspect = natural.width / natural.height;
    match [style.width, style.height].map(|side| side.map(|length| length.pixels())) {
        [Some(width), Some(height)] => Size::new(width, height),
        [Some(width), None] => Size::new(width, (width / aspect).round()),
        [None, Some(height)] => Size::new((height * aspect).round(), height),
        [None, None] => natural,
    }
}

fn height_of(panel: &Panel, usual: Size) -> f64 {
    let Scale::Categories(names) = &panel.y.scale else {
        return usual.height;
    };
    if panel.heat().is_some() {
        return (HEAT_MAP_SHAPE * usual.width).round();
    }
    let height = CATEGORY_HEIGHT * names.len() as f64 + AROUND_CATEGORIES;
    height.clamp(LOWEST_WITH_CATEGORIES, TALLEST_WITH_CATEGORIES)
}
