//! The character that each layer is known by. Layers differ in them, so none relies on colour.

use crate::render::figure::geometry::Raster;
use crate::render::figure::palette::for_series;
use crate::report::figure::{Ink, Layer, Mark, Panel};

/// From light to dark.
pub const SHADES: [char; 5] = ['·', '░', '▒', '▓', '█'];
pub const AREA: char = '░';
pub const SOLID_BAR: char = '█';
pub const HEAVY_LINE: char = '━';
/// Lines are numbered 1 to 9, and then a to z.
pub const LINE_NUMBER_RADIX: u32 = 36;

const POINTS: [char; 7] = ['•', '+', 'x', '◆', '*', '#', '@'];
const BLOCKS: [char; 4] = ['▒', '░', '▓', '#'];
const BARS: [char; 4] = [SOLID_BAR, '▒', '░', '▓'];

/// With fewer cells than this to a point, too many points would share a cell, so they are dotted.
const CELLS_PER_POINT: usize = 12;

pub struct Symbols<'a> {
    /// The one layer of points that is drawn in fine dots. Lines then use whole cells, to stand
    /// out from it.
    dotted: Option<&'a Layer>,
    /// They are told apart by number, if there are several.
    named_lines: Vec<&'a Layer>,
}

impl<'a> Symbols<'a> {
    pub fn new(panel: &'a Panel, raster: Raster) -> Self {
        let layers = || panel.layers.iter();
        Self {
            dotted: layers().find(|layer| is_crowded(layer, raster)),
            named_lines: layers().filter(|layer| is_named_line(layer)).collect(),
        }
    }

    pub fn has_dotted_points(&self) -> bool {
        self.dotted.is_some()
    }

    pub fn is_dotted(&self, layer: &Layer) -> bool {
        self.dotted
            .is_some_and(|dotted| std::ptr::eq(dotted, layer))
    }

    pub fn of(&self, layer: &Layer) -> char {
        match layer.mark {
            Mark::Points(_) if self.is_dotted(layer) => '⠪',
            Mark::Points(_) => for_series(&POINTS, layer.ink),
            Mark::Rings(_) => 'o',
            Mark::Area(_) => AREA,
            Mark::Blocks(_) => for_series(&BLOCKS, layer.ink),
            Mark::Bars(_) => for_series(&BARS, layer.ink),
            Mark::Line(_) if let Some(number) = self.line_number(layer) => number,
            Mark::Line(_) if self.has_dotted_points() => HEAVY_LINE,
            Mark::Line(_) => '⠒',
            Mark::VerticalRule(_) if layer.ink == Ink::Faint => '┊',
            Mark::VerticalRule(_) => '│',
            _ => '┄',
        }
    }

    fn line_number(&self, layer: &Layer) -> Option<char> {
        if self.named_lines.len() < 2 {
            return None;
        }
        let mut lines = self.named_lines.iter();
        let number = lines.position(|&line| std::ptr::eq(line, layer))? as u32 + 1;
        char::from_digit(number % LINE_NUMBER_RADIX, LINE_NUMBER_RADIX)
    }
}

fn is_crowded(layer: &Layer, raster: Raster) -> bool {
    match &layer.mark {
        Mark::Points(points) => CELLS_PER_POINT * points.len() > raster.cell_count(),
        _ => false,
    }
}

fn is_named_line(layer: &Layer) -> bool {
    matches!(layer.mark, Mark::Line(_)) && layer.name.is_some()
}
