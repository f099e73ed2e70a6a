//! Reports as text for a terminal or a pipe.

use super::{Digits, grid, harmless, one_line};
use crate::report::{Block, Report};
use anstyle::{AnsiColor, Style};
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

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
            height: 40,
            colour: false,
            digits: Digits::default(),
        }
    }
}

/// At most `width` cells of the text, ending in … if it is cut.
pub fn clipped(text: &str, width: usize) -> String {
    if text.width() <= width {
        return text.to_owned();
    }
    let mut used = 0;
    let fits = |character: &char| {
        used += character.width().unwrap_or(0);
        used < width
    };
    text.chars()
        .take_while(fits)
        .chain((width > 0).then_some('…'))
        .collect()
}

impl Screen {
    pub fn paint(&self, style: Style, text: &str) -> String {
        if self.colour && !text.is_empty() {
            format!("{style}{text}{style:#}")
        } else {
            text.to_owned()
        }
    }

    pub fn wrap(&self, text: &str, first: &str, rest: &str) -> Vec<String> {
        let options = textwrap::Options::new(self.width)
            .initial_indent(first)
            .subsequent_indent(rest)
            .word_splitter(textwrap::WordSplitter::NoHyphenation);
        // A break inside `help NAME` or "p = 0.01" would make it hard to read or to copy.
        const GLUE: &str = "\u{2007}";
        let glued = |code: &str| {
            format!(
                "`{}`",
                if code.len() < self.width / 2 {
                    code.replace(' ', GLUE)
                } else {
                    code.to_owned()
                }
            )
        };
        let text = super::with_code_spans(
            &harmless(text),
            |words| words.replace(" = ", &format!("{GLUE}={GLUE}")),
            glued,
        );
        textwrap::wrap(&text, options)
            .into_iter()
            .map(|line| line.replace(GLUE, " "))
            .collect()
    }

    fn painted(&self, style: Style, lines: Vec<String>) -> Vec<String> {
        lines.iter().map(|line| self.paint(style, line)).collect()
    }

    fn ruled(&self, mut lines: Vec<String>) -> Vec<String> {
        let is_rule = |line: &str| line.starts_with('─') && line.ends_with('─');
        if lines.get(1).is_some_and(|line| is_rule(line)) {
            lines[0] = self.paint(BOLD, &lines[0]);
        }
        lines
            .into_iter()
            .map(|line| {
                if is_rule(&line) {
                    self.paint(DIM, &line)
                } else {
                    line
                }
            })
            .collect()
    }

    pub fn render(&self, report: &Report) -> String {
        let mut text = String::new();
        let mut previous = None;
        for block in &report.blocks {
            let follows_closely = matches!(
                (previous, block),
                (None, _)
                    | (Some(&Block::Heading(_)), Block::Text(_))
                    | (Some(&Block::Note(_)), Block::Note(_))
            );
            text.extend((!follows_closely).then_some('\n'));
            self.lines(block)
                .iter()
                .for_each(|line| text.extend([line, "\n"]));
            previous = Some(block);
        }
        text
    }

    fn lines(&self, block: &Block) -> Vec<String> {
        match block {
            Block::Heading(text) => self.painted(BOLD, self.wrap(text, "", "  ")),
            Block::Text(text) => self.wrap(text, "", ""),
            Block::Note(text) => self.wrap(text, "• ", "  "),
            Block::Code(code) => code
                .split('\n')
                .flat_map(|line| self.wrap(line, "", "    "))
                .collect(),
            Block::Grid(grid) => {
                let parts: Vec<Vec<String>> = grid::parts(grid, self.width, self.digits)
                    .into_iter()
                    .map(|part| self.ruled(part))
                    .collect();
                parts.join(&String::new())
            }
            Block::Facts(facts) => grid::facts(facts, self.width, self.digits),
            Block::List(title, items) => [
                self.painted(BOLD, self.wrap(title, "", "")),
                items
                    .iter()
                    .flat_map(|item| self.wrap(item, "  ", "    "))
                    .collect(),
            ]
            .concat(),
            Block::Data(data) => {
                let (lines, note) = grid::data(data, self.width, self.digits);
                [
                    self.ruled(lines),
                    note.map_or(Vec::new(), |note| {
                        self.painted(DIM, self.wrap(&note, "", ""))
                    }),
                ]
                .concat()
            }
            Block::Finding {
                label,
                verdict,
                ok,
                text,
                statement,
            } => {
                let (mark, colour) = match ok {
                    Some(true) => ("✓", AnsiColor::Green),
                    Some(false) => ("✗", AnsiColor::Red),
                    None => ("?", AnsiColor::Yellow),
                };
                let title = format!(
                    "{} {}",
                    self.paint(colour.on_default().bold(), mark),
                    self.paint(BOLD, &format!("{label}: {verdict}"))
                );
                // A statement is never wrapped, so that it can be copied.
                let next = statement
                    .iter()
                    .map(|statement| format!("  Try: {}", self.paint(CODE, &one_line(statement))));
                [title]
                    .into_iter()
                    .chain(self.wrap(text, "  ", "  "))
                    .chain(next)
                    .collect()
            }
            Block::Figure(figure) => super::figure::terminal::render(figure, self),
        }
    }
}
