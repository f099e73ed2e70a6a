//! A terminal's size and colours, and prose wrapped to it.

use super::digits::Digits;
use super::text::{FIGURE_SPACE, harmless, with_code_spans};
use anstyle::{AnsiColor, Style};

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const CODE: Style = AnsiColor::Cyan.on_default();

#[derive(Clone, Copy, Debug)]
pub struct Screen {
    pub width: usize,
    pub height: usize,
    pub colour: bool,
    pub digits: Digits,
}

impl Default for Screen {
    fn default() -> Self {
        Self {
            width: 80,
            height: 24,
            colour: false,
            digits: Digits::default(),
        }
    }
}

impl Screen {
    pub fn paint(&self, style: Style, text: &str) -> String {
        if self.colour && !text.is_empty() {
            format!("{style}{text}{style:#}")
        } else {
            text.to_owned()
        }
    }

    pub(super) fn paint_lines(&self, style: Style, lines: &[String]) -> Vec<String> {
        lines.iter().map(|line| self.paint(style, line)).collect()
    }

    pub fn wrap(&self, text: &str, first_indent: &str, later_indent: &str) -> Vec<String> {
        let options = textwrap::Options::new(self.width)
            .initial_indent(first_indent)
            .subsequent_indent(later_indent)
            .word_splitter(textwrap::WordSplitter::NoHyphenation);
        // A break inside `help NAME` or "p = 0.01" would make it hard to read or to copy.
        let glued = with_code_spans(&harmless(text), glue_equations, |code| self.glue_code(code));
        textwrap::wrap(&glued, options)
            .into_iter()
            .map(|line| line.replace(FIGURE_SPACE, " "))
            .collect()
    }

    /// The first line says what was done, and any others what to know about it.
    pub fn receipt(&self, lines: &[String]) -> String {
        let mut text = String::new();
        for (index, line) in lines.iter().enumerate() {
            let indent = if index == 0 { "" } else { "  " };
            for wrapped in self.wrap(line, indent, "    ") {
                text += &self.paint(DIM, &wrapped);
                text.push('\n');
            }
        }
        text
    }

    /// Long code may still break, or it would leave the line before it half empty.
    fn glue_code(&self, code: &str) -> String {
        if code.len() < self.width / 2 {
            format!("`{}`", code.replace(' ', FIGURE_SPACE))
        } else {
            format!("`{code}`")
        }
    }
}

fn glue_equations(words: &str) -> String {
    words.replace(" = ", &format!("{FIGURE_SPACE}={FIGURE_SPACE}"))
}
