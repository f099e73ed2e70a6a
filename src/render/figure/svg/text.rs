//! Text in SVG. Its width is estimated, since the reader's font is not known.

use crate::render::text::{escape_xml, truncated};
use unicode_width::UnicodeWidthStr;

/// An average character of DejaVu Sans, as a share of the font's size.
const CHARACTER_WIDTH: f64 = 0.6;
/// The baseline lies this share of the font's size below the middle of a digit.
const BASELINE_DROP: f64 = 0.35;

/// Which part of a text stands at its x.
#[derive(Clone, Copy)]
pub enum Anchor {
    Start,
    Middle,
    End,
}

#[derive(Clone, Copy)]
pub struct TextStyle {
    pub size: f64,
    pub anchor: Anchor,
    pub is_bold: bool,
    pub colour: &'static str,
    /// In degrees, clockwise.
    pub angle: f64,
}

/// The name of an axis.
pub const LABEL: TextStyle = TextStyle {
    size: 15.0,
    anchor: Anchor::Middle,
    is_bold: false,
    colour: "#222",
    angle: 0.0,
};
pub const TICK: TextStyle = TextStyle {
    size: 13.0,
    colour: "#444",
    ..LABEL
};
/// Text among the marks.
pub const ANNOTATION: TextStyle = LABEL.sized(12.5);

impl TextStyle {
    pub const fn sized(self, size: f64) -> Self {
        Self { size, ..self }
    }

    pub const fn anchored(self, anchor: Anchor) -> Self {
        Self { anchor, ..self }
    }

    pub const fn rotated(self, angle: f64) -> Self {
        Self { angle, ..self }
    }

    pub const fn bold(self) -> Self {
        Self {
            is_bold: true,
            ..self
        }
    }
}

pub fn text_width(text: &str, size: f64) -> f64 {
    CHARACTER_WIDTH * size * text.width() as f64
}

pub fn characters_in(room: f64, size: f64) -> usize {
    (room / (CHARACTER_WIDTH * size)) as usize
}

/// Cut, if it is wider than `room`.
pub fn fitted(text: &str, size: f64, room: f64) -> String {
    if text_width(text, size) <= room {
        text.to_owned()
    } else {
        truncated(text, characters_in(room, size))
    }
}

/// Centred vertically on `y`.
pub fn text(content: &str, x: f64, y: f64, style: TextStyle) -> String {
    if content.is_empty() {
        return String::new();
    }
    let TextStyle {
        size,
        colour,
        angle,
        ..
    } = style;
    let baseline = y + BASELINE_DROP * size;
    let anchor = match style.anchor {
        Anchor::Start => "start",
        Anchor::Middle => "middle",
        Anchor::End => "end",
    };
    let mut attributes = format!(
        "x=\"{x:.1}\" y=\"{baseline:.1}\" font-size=\"{size}\" text-anchor=\"{anchor}\" \
         fill=\"{colour}\""
    );
    if style.is_bold {
        attributes += " font-weight=\"bold\"";
    }
    if angle != 0.0 {
        attributes += &format!(" transform=\"rotate({angle} {x:.1} {y:.1})\"");
    }
    format!("<text {attributes}>{}</text>\n", escape_xml(content))
}
