//! Reports as text for a terminal or a pipe.

pub use super::screen::{BOLD, CODE, DIM, Screen};

use super::text::one_line;
use super::{figure, grid};
use crate::report::{Block, Data, Grid, Report};
use anstyle::AnsiColor;

impl Screen {
    pub fn render(&self, report: &Report) -> String {
        let mut text = String::new();
        let mut previous = None;
        for block in &report.blocks {
            if previous.is_some_and(|previous| !belong_together(previous, block)) {
                text.push('\n');
            }
            for line in self.block_lines(block) {
                text += &line;
                text.push('\n');
            }
            previous = Some(block);
        }
        text
    }

    fn block_lines(&self, block: &Block) -> Vec<String> {
        match block {
            Block::Heading(text) => self.paint_lines(BOLD, &self.wrap(text, "", "  ")),
            Block::Text(text) => self.wrap(text, "", ""),
            Block::Note(text) | Block::Advice(text) => self.wrap(text, "• ", "  "),
            Block::Code(code) => code
                .split('\n')
                .flat_map(|line| self.wrap(line, "", "    "))
                .collect(),
            Block::Grid(grid) => self.grid_lines(grid),
            Block::Facts(facts) => grid::facts(facts, self.width, self.digits),
            Block::List(title, items) => self.list_lines(title, items),
            Block::Data(data) => self.data_lines(data),
            Block::Finding {
                label,
                verdict,
                ok,
                text,
                statements,
            } => {
                let title = format!("{label}: {verdict}");
                self.finding_lines(&title, *ok, text, statements)
            }
            Block::Figure(figure) => figure::terminal::render(figure, self),
        }
    }

    fn grid_lines(&self, grid: &Grid) -> Vec<String> {
        let parts: Vec<Vec<String>> = grid::parts(grid, self.width, self.digits)
            .into_iter()
            .map(|part| self.paint_header_and_rules(part))
            .collect();
        let empty_line = String::new();
        parts.join(&empty_line)
    }

    fn list_lines(&self, title: &str, items: &[String]) -> Vec<String> {
        let mut lines = self.paint_lines(BOLD, &self.wrap(title, "", ""));
        for item in items {
            lines.extend(self.wrap(item, "  ", "    "));
        }
        lines
    }

    fn data_lines(&self, data: &Data) -> Vec<String> {
        let fitted = grid::data(data, self.width, self.digits);
        let mut lines = self.paint_header_and_rules(fitted.lines);
        if !fitted.notes.is_empty() {
            let notes = self.wrap(&fitted.notes.join(" "), "", "");
            lines.extend(self.paint_lines(DIM, &notes));
        }
        lines
    }

    fn finding_lines(
        &self,
        title: &str,
        ok: Option<bool>,
        text: &str,
        statements: &[String],
    ) -> Vec<String> {
        let (mark, colour) = match ok {
            Some(true) => ("✓", AnsiColor::Green),
            Some(false) => ("✗", AnsiColor::Red),
            None => ("?", AnsiColor::Yellow),
        };
        let mark = self.paint(colour.on_default().bold(), mark);
        let mut lines = vec![format!("{mark} {}", self.paint(BOLD, title))];
        lines.extend(self.wrap(text, "  ", "  "));
        // A statement is never wrapped, so that it can be copied.
        for (index, statement) in statements.iter().enumerate() {
            let lead = if index == 0 { "Try:" } else { "Or: " };
            lines.push(format!(
                "  {lead} {}",
                self.paint(CODE, &one_line(statement))
            ));
        }
        lines
    }

    fn paint_header_and_rules(&self, mut lines: Vec<String>) -> Vec<String> {
        let has_header = lines.get(1).is_some_and(|line| grid::is_rule(line));
        if has_header {
            lines[0] = self.paint(BOLD, &lines[0]);
        }
        for line in &mut lines {
            if grid::is_rule(line) {
                *line = self.paint(DIM, line);
            }
        }
        lines
    }
}

/// Whether no empty line comes between two blocks.
fn belong_together(first: &Block, second: &Block) -> bool {
    matches!(
        (first, second),
        (Block::Heading(_), Block::Text(_)) | (Block::Note(_), Block::Note(_) | Block::Advice(_))
    )
}
