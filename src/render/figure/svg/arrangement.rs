//! How many panels stand side by side, and how large each is. Lengths are in pixels.

use super::shapes::Rect;
use crate::report::figure::{Figure, Panel, Scale};

#[derive(Clone, Copy)]
struct Size {
    width: f64,
    height: f64,
}

impl Size {
    const fn new(width: f64, height: f64) -> Self {
        Self { width, height }
    }
}

/// A panel's size, with one, two or three to a row. More would be too small on a page.
const PANEL_SIZES: [Size; 3] = [
    Size::new(780.0, 480.0),
    Size::new(470.0, 370.0),
    Size::new(360.0, 320.0),
];
/// A matrix fills a page's width, unless its panels would be larger than they need be.
const WHOLE_MATRIX: Size = Size::new(820.0, 700.0);
const LARGEST_IN_MATRIX: Size = Size::new(260.0, 220.0);
/// A matrix has its ticks and labels in a margin of its own, and only on its outer panels.
const MATRIX_MARGIN: Size = Size::new(76.0, 52.0);
const RIGHT_MARGIN: f64 = 8.0;

/// With names on its y axis, a panel has a row for each, and room for its x axis and title.
const CATEGORY_HEIGHT: f64 = 28.0;
const AROUND_CATEGORIES: f64 = 90.0;
/// Even with few names, it is not a strip.
const LOWEST_WITH_CATEGORIES: f64 = 220.0;
/// A heat map of names comes out about square.
const HEAT_MAP_HEIGHT: f64 = 600.0;

pub struct Arrangement {
    columns: usize,
    rows: usize,
    panel: Size,
    /// At the left and at the bottom.
    margin: Size,
}

impl Arrangement {
    pub fn of(figure: &Figure) -> Self {
        let count = figure.panels.len().max(1);
        let columns = match figure.matrix {
            Some(columns) => columns,
            None if count == 4 => 2,
            None => count.min(PANEL_SIZES.len()),
        };
        let (mut panel, margin) = match figure.matrix {
            Some(_) => (size_in_matrix(columns), MATRIX_MARGIN),
            None => (PANEL_SIZES[columns - 1], Size::new(0.0, 0.0)),
        };
        let usual = panel.height;
        let heights = figure.panels.iter().map(height_for_categories);
        let heights = heights.map(|height| height.unwrap_or(usual));
        panel.height = heights.reduce(f64::max).unwrap_or(usual);
        Self {
            columns,
            rows: count.div_ceil(columns),
            panel,
            margin,
        }
    }

    pub fn panel_width(&self) -> f64 {
        self.panel.width
    }

    pub fn width(&self) -> f64 {
        self.margin.width + self.panel.width * self.columns as f64 + RIGHT_MARGIN
    }

    /// Where the figure ends, if its panels start at `top`.
    pub fn bottom(&self, top: f64) -> f64 {
        top + self.panel.height * self.rows as f64 + self.margin.height
    }

    pub fn area(&self, index: usize, top: f64) -> Rect {
        let Size { width, height } = self.panel;
        Rect {
            left: self.margin.width + width * (index % self.columns) as f64,
            top: top + height * (index / self.columns) as f64,
            width,
            height,
        }
    }
}

fn size_in_matrix(columns: usize) -> Size {
    Size {
        width: (WHOLE_MATRIX.width / columns as f64).min(LARGEST_IN_MATRIX.width),
        height: (WHOLE_MATRIX.height / columns as f64).min(LARGEST_IN_MATRIX.height),
    }
}

fn height_for_categories(panel: &Panel) -> Option<f64> {
    let Scale::Categories(names) = &panel.y.scale else {
        return None;
    };
    if panel.heat().is_some() {
        return Some(HEAT_MAP_HEIGHT);
    }
    let height = CATEGORY_HEIGHT * names.len() as f64 + AROUND_CATEGORIES;
    Some(height.max(LOWEST_WITH_CATEGORIES))
}
