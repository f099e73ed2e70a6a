//! A plot's character cells, and which character wins where two want the same cell.

use crate::render::figure::geometry::{Position, Raster, Segment};
use crate::render::figure::palette::terminal_colour;
use crate::render::screen::{DIM, Screen};
use crate::render::text::one_line;
use crate::report::figure::{Ink, Point};
use anstyle::Style;
use std::ops::Range;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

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

    /// Beside a cell, on its row or the next where other text is in the way, or else left out.
    pub fn label(&mut self, beside: Position, text: &str) {
        let width = text.width();
        let column = if beside.column + 1 + width <= self.raster.columns {
            beside.column + 1
        } else {
            beside.column.saturating_sub(width)
        };
        let with_spaces = column.saturating_sub(1)..self.raster.columns.min(column + width + 1);
        let free_row = [beside.row, beside.row.wrapping_sub(1), beside.row + 1]
            .into_iter()
            .find(|&row| row < self.raster.rows && !self.has_text(row, with_spaces.clone()));
        if let Some(row) = free_row {
            self.write(Position { column, row }, text, Ink::Dark);
        }
    }

    fn row(&self, row: usize) -> &[Glyph] {
        &self.glyphs[row * self.raster.columns..][..self.raster.columns]
    }

    fn has_text(&self, row: usize, columns: Range<usize>) -> bool {
        self.row(row)[columns].iter().any(|glyph| glyph.is_text)
    }

    pub fn painted_row(&self, row: usize, screen: &Screen) -> String {
        let mut painted = String::new();
        for run in self.row(row).chunk_by(|a, b| a.ink == b.ink) {
            let symbols = run.iter().map(|glyph| glyph.symbol);
            let text: String = symbols.filter(|&symbol| symbol != SECOND_HALF).collect();
            painted += &screen.paint(ink_style(run[0].ink), &text);
        }
        painted
    }
}

pub fn ink_style(ink: Ink) -> Style {
    match ink {
        Ink::Series(index) => terminal_colour(index).on_default(),
        Ink::Dark | Ink::Light => Style::new(),
        Ink::Faint => DIM,
    }
}

fn is_background(symbol: char) -> bool {
    matches!(symbol, ' ' | '░' | '┄' | '┊')
}

fn braille_bits(symbol: char) -> Option<u8> {
    let offset = u32::from(symbol).checked_sub(BRAILLE)?;
    offset.try_into().ok()
}
