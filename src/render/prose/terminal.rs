//! Prose as the blocks that a terminal shows.

use super::passage::{Part, Prose};
use crate::report::{Block, Cell, Grid, Report};
use pulldown_cmark::{Event, Tag, TagEnd};

const DISPLAY_INDENT: &str = "    ";

pub fn to_report(prose: &Prose) -> Report {
    let mut builder = Builder::default();
    for part in prose.parts() {
        match part {
            Part::Markup(event) => builder.read(event),
            Part::Value(value) => builder.text += &value,
            Part::Maths(maths) if maths.is_displayed => builder.display(&maths.to_text()),
            Part::Maths(maths) => builder.text += &maths.to_text(),
        }
    }
    builder.report
}

#[derive(Default)]
struct Builder {
    report: Report,
    /// The text of the block that is still open.
    text: String,
    list_depth: usize,
    /// The cells of the open table, of which the last row is still growing.
    rows: Vec<Vec<String>>,
}

impl Builder {
    fn read(&mut self, event: Event) {
        match event {
            Event::Text(words) => self.text += &words,
            Event::Code(code) => self.text += &format!("`{code}`"),
            Event::FootnoteReference(label) => self.text += &format!("[{label}]"),
            Event::Start(Tag::FootnoteDefinition(label)) => self.text += &format!("[{label}] "),
            Event::Start(Tag::Strikethrough) | Event::End(TagEnd::Strikethrough) => {
                self.text += "~~"
            }
            Event::SoftBreak => self.text.push(' '),
            Event::HardBreak => self.text.push('\n'),
            Event::Start(Tag::List(_)) => {
                self.end_paragraph();
                self.list_depth += 1;
            }
            Event::Start(Tag::TableHead | Tag::TableRow) => self.rows.push(Vec::new()),
            Event::Start(Tag::Image { .. }) => self.text += "[image: ",
            Event::End(tag) => self.close(tag),
            _ => {}
        }
    }

    fn close(&mut self, tag: TagEnd) {
        match tag {
            TagEnd::Heading(_) => self.end_block(Block::Heading),
            TagEnd::CodeBlock => self.end_block(Block::Code),
            TagEnd::Paragraph | TagEnd::Item => self.end_paragraph(),
            TagEnd::Image => self.text.push(']'),
            TagEnd::TableCell if let Some(row) = self.rows.last_mut() => {
                row.push(std::mem::take(&mut self.text));
            }
            TagEnd::Table => self.end_table(),
            TagEnd::List(_) => self.list_depth -= 1,
            _ => {}
        }
    }

    fn display(&mut self, maths: &str) {
        if !self.rows.is_empty() {
            self.text += maths;
            return;
        }
        self.end_paragraph();
        self.text = textwrap::indent(maths, DISPLAY_INDENT);
        self.end_block(Block::Code);
    }

    fn end_paragraph(&mut self) {
        self.text = self.text.trim_start().to_owned();
        let is_in_list = self.list_depth > 0;
        self.end_block(if is_in_list { Block::Note } else { Block::Text });
    }

    fn end_table(&mut self) {
        let mut rows = std::mem::take(&mut self.rows).into_iter();
        let headers = rows.next().unwrap_or_default();
        let cells = rows.map(|row| row.into_iter().map(Cell::Text).collect());
        let grid = Grid::new(headers, cells);
        self.report.blocks.push(Block::Grid(grid));
    }

    fn end_block(&mut self, block: fn(String) -> Block) {
        let text = self.text.trim_end();
        if !text.is_empty() {
            self.report.blocks.push(block(text.to_owned()));
        }
        self.text.clear();
    }
}
