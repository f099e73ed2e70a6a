//! A plot's character cells, and which character wins where two want the same cell.

use super::line::Brush;
use crate::render::figure::geometry::{Position, Raster, Segment};
use crate::render::text::one_line;
use crate::report::figure::{Ink, Point};
use std::ops::Range;
use unicode_width::UnicodeWidthChar;

/// A cell is about twice as tall as it is wide.
pub const CELL_ASPECT: usize = 2;
/// Stands in the second cell of a wide character.
const SECOND_HALF: char = '\0';

/// The Braille pattern without dots. Each of the eight dots adds a bit to it.
const BRAILLE: u32 = 0x2800;
const DOT_COLUMNS: usize = 2;
const DOT_ROWS: usize = 4;
const DOT_BITS: [[u8; DOT_ROWS]; DOT_COLUMNS] =
    [[0x01, 0x02, 0x04, 0x40], [0x08, 0x10, 0x20, 0x80]];

#[derive(Clone, Copy)]
struct Glyph {
    symbol: char,
    ink: Ink,
    /// No mark is drawn over text.
    is_text: bool,
}

pub struct Canvas {
    pub raster: Raster,
    glyphs: Vec<Glyph>,
    /// How many had no room, or not for all their text.
    pub lost_labels: usize,
}

impl Canvas {
    pub fn new(raster: Raster) -> Self {
        let blank = Glyph {
            symbol: ' ',
            ink: Ink::Faint,
            is_text: false,
        };
        Self {
            raster,
            glyphs: vec![blank; raster.cell_count()],
            lost_labels: 0,
        }
    }

    /// Backgrounds and reference lines never hide data.
    pub fn put(&mut self, position: Position, symbol: char, ink: Ink) {
        let old = self.glyphs[self.raster.index_of(position)];
        if !old.is_text && (is_background(old.symbol) || !is_background(symbol)) {
            self.overwrite(position, symbol, ink);
        }
    }

    pub fn overwrite(&mut self, position: Position, symbol: char, ink: Ink) {
        let glyph = &mut self.glyphs[self.raster.index_of(position)];
        glyph.symbol = symbol;
        glyph.ink = ink;
    }

    pub fn put_at(&mut self, place: Point, symbol: char, ink: Ink) {
        self.put(self.raster.position_of(place), symbol, ink);
    }

    /// The finer raster of Braille dots.
    pub fn dots(&self) -> Raster {
        Raster {
            columns: DOT_COLUMNS * self.raster.columns,
            rows: DOT_ROWS * self.raster.rows,
        }
    }

    /// Adds a dot to a cell, unless it holds other data than dots.
    pub fn dot(&mut self, place: Point, ink: Ink) {
        let dot = self.dots().position_of(place);
        let position = Position {
            column: dot.column / DOT_COLUMNS,
            row: dot.row / DOT_ROWS,
        };
        let old = self.glyphs[self.raster.index_of(position)].symbol;
        let old_bits = match braille_bits(old) {
            Some(bits) => bits,
            None if is_background(old) => 0,
            None => return,
        };
        let bits = old_bits | DOT_BITS[dot.column % DOT_COLUMNS][dot.row % DOT_ROWS];
        let symbol = char::from_u32(BRAILLE + u32::from(bits)).unwrap_or(old);
        self.put(position, symbol, ink);
    }

    /// Fills every cell that a segment passes through.
    pub fn stroke(&mut self, segment: Segment, symbol: char, ink: Ink) {
        for place in self.dots().trace(segment) {
            self.put_at(place, symbol, ink);
        }
    }

    /// Stops at the edge, or where it meets other text.
    pub fn write(&mut self, start: Position, text: &str, ink: Ink) {
        let Position { mut column, row } = start;
        for character in one_line(text).chars() {
            let width = character.width().unwrap_or(0);
            if width == 0 {
                continue;
            }
            if column + width > self.raster.columns || self.has_text(row, column..column + width) {
                return;
            }
            let index = self.raster.index_of(Position { column, row });
            self.glyphs[index..index + width].fill(Glyph {
                symbol: SECOND_HALF,
                ink,
                is_text: true,
            });
            self.glyphs[index].symbol = character;
            column += width;
        }
    }

    /// How many of these cells show data; `None` if any holds text or lies beyond the edge.
    pub fn data_under(&self, row: usize, columns: Range<usize>) -> Option<usize> {
        let is_inside = row < self.raster.rows && columns.end <= self.raster.columns;
        if !is_inside || self.has_text(row, columns.clone()) {
            return None;
        }
        let glyphs = self.row(row)[columns].iter();
        Some(glyphs.filter(|glyph| !is_background(glyph.symbol)).count())
    }

    /// Whether text just before or after these cells would run into text in them.
    pub fn has_text_beside(&self, row: usize, columns: &Range<usize>) -> bool {
        let end = self.raster.columns.min(columns.end + 1);
        self.has_text(row, columns.start.saturating_sub(1)..end)
    }

    fn row(&self, row: usize) -> &[Glyph] {
        &self.glyphs[row * self.raster.columns..][..self.raster.columns]
    }

    fn has_text(&self, row: usize, columns: Range<usize>) -> bool {
        self.row(row)[columns].iter().any(|glyph| glyph.is_text)
    }

    pub fn painted_row(&self, row: usize, brush: Brush) -> String {
        let mut painted = String::new();
        for run in self.row(row).chunk_by(|a, b| a.ink == b.ink) {
            let symbols = run.iter().map(|glyph| glyph.symbol);
            let text: String = symbols.filter(|&symbol| symbol != SECOND_HALF).collect();
            painted += &brush.paint(run[0].ink, &text);
        }
        painted
    }
}

fn is_background(symbol: char) -> bool {
    matches!(symbol, ' ' | '.' | '░' | '┄' | '┊')
}

fn braille_bits(symbol: char) -> Option<u8> {
    let offset = u32::from(symbol).checked_sub(BRAILLE)?;
    offset.try_into().ok()
}
