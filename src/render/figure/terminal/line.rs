//! Lines of text whose colour codes take no room.

use crate::render::figure::palette::Palette;
use crate::render::screen::{DIM, Screen};
use crate::render::text::{one_line, truncated};
use crate::report::figure::Ink;
use anstyle::Style;
use unicode_width::UnicodeWidthStr;

/// Colours text, if the screen has colours.
#[derive(Clone, Copy)]
pub struct Brush<'a> {
    pub screen: &'a Screen,
    pub palette: &'a Palette,
}

impl Brush<'_> {
    pub fn paint(self, ink: Ink, text: &str) -> String {
        let style = match ink {
            Ink::Series(index) => self.palette.in_terminal(index).on_default(),
            Ink::Dark | Ink::Light => Style::new(),
            Ink::Faint => DIM,
        };
        self.screen.paint(style, text)
    }
}

#[derive(Clone, Default)]
pub struct Line {
    pub text: String,
    /// The cells that it takes.
    pub width: usize,
}

impl Line {
    /// Plain text, cut if it is wider than `room`.
    pub fn fitted(text: &str, room: usize) -> Self {
        let text = truncated(&one_line(text), room);
        let width = text.width();
        Self { text, width }
    }

    pub fn painted(self, style: Style, screen: &Screen) -> Self {
        Self {
            text: screen.paint(style, &self.text),
            width: self.width,
        }
    }

    /// Adds `other` so that it starts at `column`, or at the end if that is further right.
    pub fn append_at(&mut self, column: usize, other: &Line) {
        let padding = column.saturating_sub(self.width);
        self.text += &" ".repeat(padding);
        self.text += &other.text;
        self.width += padding + other.width;
    }

    pub fn indented(&self, columns: usize) -> Self {
        let mut line = Self::default();
        line.append_at(columns, self);
        line
    }
}

/// Wrapped to a width. If that takes too many lines, the last is cut.
pub fn wrapped(text: &str, width: usize, most_lines: usize) -> Vec<Line> {
    let screen = Screen {
        width,
        ..Screen::default()
    };
    let mut lines = screen.wrap(text, "", "");
    lines.retain(|line| !line.is_empty());
    if lines.len() > most_lines {
        let rest = lines.split_off(most_lines.saturating_sub(1)).join(" ");
        lines.push(rest);
        lines.truncate(most_lines);
    }
    lines.iter().map(|line| Line::fitted(line, width)).collect()
}

/// Each block starts `pitch` columns after the one before.
pub fn side_by_side(blocks: &[Vec<Line>], pitch: usize) -> Vec<Line> {
    let height = blocks.iter().map(Vec::len).max().unwrap_or(0);
    let mut lines = vec![Line::default(); height];
    for (index, block) in blocks.iter().enumerate() {
        for (line, piece) in lines.iter_mut().zip(block) {
            line.append_at(index * pitch, piece);
        }
    }
    lines
}
