//! The character that each layer is known by. Layers differ in them, so none relies on colour.

use crate::render::figure::palette::for_series;
use crate::report::figure::{Ink, Layer, Mark, Panel};

/// From light to dark.
pub const SHADES: [char; 5] = ['·', '░', '▒', '▓', '█'];
const AREA: char = '░';
const LIGHT_AREA: char = '.';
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
    /// Or several of one ink. Otherwise only light ones are drawn, by their edges.
    pub has_one_area: bool,
    is_heat_map: bool,
}

impl<'a> Symbols<'a> {
    /// For a plot of about this many cells.
    pub fn new(panel: &'a Panel, cells: usize) -> Self {
        let layers = || panel.layers.iter();
        let areas = layers().filter(|layer| matches!(layer.mark, Mark::Area(_)));
        let inks: Vec<Ink> = areas.map(|layer| layer.ink).collect();
        Self {
            has_one_area: inks.windows(2).all(|pair| pair[0] == pair[1]),
            is_heat_map: panel.heat().is_some(),
            dotted: layers().find(|layer| is_crowded(layer, cells)),
            named_lines: layers().filter(|layer| is_named_line(layer)).collect(),
        }
    }

    /// Overlapping areas would be one grey blot, and a heat map has room only for a few points.
    pub fn is_drawn(&self, layer: &Layer) -> bool {
        match layer.mark {
            Mark::Heat(_) => true,
            Mark::Points(_) | Mark::Observed(_) if self.is_heat_map => !self.has_dotted_points(),
            _ if self.is_heat_map => false,
            Mark::Area(_) => self.has_one_area || layer.is_light,
            _ => true,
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
            Mark::Points(_) | Mark::Bubbles(_) if self.is_dotted(layer) => '⠪',
            Mark::Points(_) | Mark::Bubbles(_) => for_series(&POINTS, layer.ink),
            Mark::Rings(_) | Mark::Observed(_) => 'o',
            Mark::Rug(_) => '╷',
            Mark::Arrows(_) | Mark::Mesh(_) => '⠒',
            Mark::Area(_) if layer.is_light => LIGHT_AREA,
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

fn is_crowded(layer: &Layer, cells: usize) -> bool {
    match &layer.mark {
        Mark::Points(points) => CELLS_PER_POINT * points.len() > cells,
        Mark::Bubbles(points) | Mark::Observed(points) => CELLS_PER_POINT * points.len() > cells,
        _ => false,
    }
}

fn is_named_line(layer: &Layer) -> bool {
    matches!(layer.mark, Mark::Line(_)) && layer.name.is_some()
}
