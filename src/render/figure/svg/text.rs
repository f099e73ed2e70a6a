//! Text in SVG, measured in the font that will draw it.

use crate::render::figure::fonts::{self, BUNDLED_FAMILY};
use crate::render::figure::palette::DARK;
use crate::render::text::{escape_xml, one_line, truncated, truncated_in_middle};
use crate::report::figure::Rgb;
use unicode_width::UnicodeWidthStr;

/// The baseline lies this share of the font's size below the middle of a digit.
const BASELINE_DROP: f64 = 0.35;
/// From one line to the next, in font sizes.
const LEADING: f64 = 1.25;
/// The sizes that a paragraph tries, as shares of its own, before any of it is cut.
const SHRINKAGES: [f64; 4] = [1.0, 0.9, 0.8, 0.7];
/// No figure has room for more characters in one text, so no time is spent on them.
const LONGEST_TEXT: usize = 1500;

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
    pub colour: Rgb,
    /// In degrees, clockwise.
    pub angle: f64,
}

/// The name of an axis.
pub const LABEL: TextStyle = TextStyle {
    size: 15.0,
    anchor: Anchor::Middle,
    is_bold: false,
    colour: DARK,
    angle: 0.0,
};
pub const TICK: TextStyle = LABEL.sized(13.0).coloured(Rgb([68, 68, 68]));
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

    pub const fn coloured(self, colour: Rgb) -> Self {
        Self { colour, ..self }
    }

    pub const fn bold(self) -> Self {
        Self {
            is_bold: true,
            ..self
        }
    }

    pub fn line_height(self) -> f64 {
        LEADING * self.size
    }

    /// Made smaller, if its lines would be further apart than this.
    pub fn within_pitch(self, pitch: f64) -> Self {
        self.sized(self.size.min(pitch / LEADING))
    }

    pub fn width(self, text: &str) -> f64 {
        self.size * fonts::width(&one_line(text), self.is_bold)
    }

    pub fn widest<S: AsRef<str>>(self, texts: impl IntoIterator<Item = S>) -> f64 {
        let widths = texts.into_iter().map(|text| self.width(text.as_ref()));
        widths.fold(0.0, f64::max)
    }

    /// Without its middle if it is wider than `room`, since names that start alike end unlike.
    pub fn fitted(self, text: &str, room: f64) -> String {
        let text = truncated_in_middle(text, LONGEST_TEXT);
        self.cut_by(truncated_in_middle, &text, room)
    }

    fn cut_by(self, cut: fn(&str, usize) -> String, text: &str, room: f64) -> String {
        let width = self.width(text);
        if width <= room {
            return text.to_owned();
        }
        let cells = (text.width() as f64 * room / width).ceil() as usize;
        let mut shorter = (2..=cells).rev().map(|cells| cut(text, cells));
        let fitting = shorter.find(|text| self.width(text) <= room);
        fitting.unwrap_or_else(|| "…".into())
    }

    /// Broken at spaces, and within a word only if that is wider than a line.
    fn wrapped(self, text: &str, room: f64) -> Vec<String> {
        let mut lines = Vec::new();
        for given in text.lines() {
            let mut line = String::new();
            for piece in self.pieces(given, room) {
                if !line.is_empty() && self.width((line.clone() + piece).trim_end()) > room {
                    lines.push(std::mem::take(&mut line));
                }
                line += piece;
            }
            lines.push(line);
        }
        lines
    }

    fn pieces(self, line: &str, room: f64) -> Vec<&str> {
        let mut pieces = Vec::new();
        for word in line.split_inclusive(' ') {
            if self.width(word.trim_end()) <= room {
                pieces.push(word);
            } else {
                pieces.extend(word.split_inclusive(|_| true));
            }
        }
        pieces
    }
}

/// Lines of text within a width.
pub struct Paragraph {
    lines: Vec<String>,
    style: TextStyle,
}

impl Paragraph {
    /// It is wrapped; failing that, made smaller; and only then cut.
    pub fn new(text: &str, usual: TextStyle, room: f64, most_lines: usize) -> Self {
        let text = &truncated(text, LONGEST_TEXT);
        let mut style = usual;
        let mut lines = Vec::new();
        for shrinkage in SHRINKAGES {
            style = usual.sized(shrinkage * usual.size);
            lines = style.wrapped(text, room);
            let keeps_words = style.widest(text.split_whitespace()) <= room;
            if lines.len() <= most_lines && keeps_words {
                break;
            }
        }
        if lines.len() > most_lines {
            let rest = lines.split_off(most_lines - 1).concat();
            lines.push(style.cut_by(truncated, &rest, room));
        }
        let lines = lines.iter().map(|line| line.trim_end().into()).collect();
        Self { lines, style }
    }

    pub fn height(&self) -> f64 {
        self.style.line_height() * self.lines.len() as f64
    }

    /// The height with a gap after it, or nothing if there is no text.
    pub fn height_with(&self, gap: f64) -> f64 {
        if self.lines.is_empty() {
            0.0
        } else {
            self.height() + gap
        }
    }

    /// From the top of the first line, which for text that reads upwards is its left.
    pub fn draw(&self, x: f64, y: f64) -> String {
        let (sine, cosine) = self.style.angle.to_radians().sin_cos();
        let mut svg = String::new();
        for (index, line) in self.lines.iter().enumerate() {
            let drop = self.style.line_height() * (index as f64 + 0.5);
            svg += &text(line, x - sine * drop, y + cosine * drop, self.style);
        }
        svg
    }
}

/// Centred vertically on `y`.
pub fn text(content: &str, x: f64, y: f64, style: TextStyle) -> String {
    if content.is_empty() {
        return String::new();
    }
    let TextStyle { colour, angle, .. } = style;
    let size = ((10.0 * style.size).floor() / 10.0).max(0.1);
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
    format!("<text {attributes}>{}</text>\n", spans(content, x, style))
}

/// Escaped, and with the font named wherever the bundled one will not do. Each run is then placed
/// by itself, since usvg cannot shape Devanagari, for one, on a line with another font.
fn spans(content: &str, x: f64, style: TextStyle) -> String {
    let runs = fonts::runs(&one_line(content), style.is_bold);
    if let [(run, None)] = runs.as_slice() {
        return escape_xml(run);
    }
    let mut left = match style.anchor {
        Anchor::Start => x,
        Anchor::Middle => x - style.width(content) / 2.0,
        Anchor::End => x - style.width(content),
    };
    let mut svg = String::new();
    for (run, face) in &runs {
        svg += "<tspan";
        if runs.len() > 1 {
            let width = style.width(run);
            svg += &format!(" x=\"{:.1}\" text-anchor=\"middle\"", left + width / 2.0);
            left += width;
        }
        if let Some(face) = face {
            let weight = if face.is_bold { "bold" } else { "normal" };
            svg += &format!(
                " font-family=\"'{}', {BUNDLED_FAMILY}, sans-serif\" font-weight=\"{weight}\"",
                face.family
            );
        }
        svg += &format!(">{}</tspan>", escape_xml(run));
    }
    svg
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_paragraph_wraps_then_shrinks_then_is_cut() {
        let words = "miles per gallon";
        let width = LABEL.width(words);
        let lines = |room, most_lines| Paragraph::new(words, LABEL, room, most_lines).lines;
        assert_eq!(lines(width, 1), [words]);
        assert_eq!(lines(0.85 * width, 2), ["miles per", "gallon"]);
        assert_eq!(lines(0.85 * width, 1), [words]);
        assert!(lines(0.5 * width, 1)[0].ends_with('…'));
    }
}
