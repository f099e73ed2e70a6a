//! Lines of text whose colour codes take no room.

use crate::render::screen::Screen;
use crate::render::text::{one_line, truncated};
use anstyle::Style;
use unicode_width::UnicodeWidthStr;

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

    pub fn padded_to(&self, width: usize) -> String {
        self.text.clone() + &" ".repeat(width.saturating_sub(self.width))
    }
}
