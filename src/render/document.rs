//! What Markdown, HTML and LaTeX have in common: the walk through a report.

use super::cells::{self, Column};
use super::digits::Digits;
use crate::report::figure::Figure;
use crate::report::{Block, Grid, Report};
use crate::table::Table;
use crate::words::grouped;

/// About twenty sheets of paper, beyond which nobody reads a table.
const MOST_ROWS: usize = 1000;
/// About ten sheets side by side.
const MOST_COLUMNS: usize = 100;

/// Each method escapes the text that it is given.
pub trait Markup {
    fn heading(&self, text: &str) -> String;
    fn paragraph(&self, text: &str) -> String;
    fn list(&self, items: &[&str]) -> String;
    fn code(&self, code: &str) -> String;
    fn table(&self, columns: Vec<Column>, rule_above: Option<usize>) -> String;
    fn figure(&self, figure: &Figure) -> String;

    /// A table with the notes that belong under it.
    fn annotated(&self, columns: Vec<Column>, rule_above: Option<usize>, notes: &[&str]) -> String {
        self.table(columns, rule_above) + "\n" + &self.list(notes)
    }

    fn finding(&self, title: &str, _ok: Option<bool>, text: &str) -> String {
        self.paragraph(&format!("{title}. {text}"))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    /// Every row of every table.
    Whole,
    /// Tables up to a size that can be read, with a note of what is left out.
    Page,
}

pub fn render(markup: &dyn Markup, report: &Report, digits: Digits, extent: Extent) -> String {
    let table = |grid: &Grid| markup.table(cells::typeset_columns(grid, digits), grid.rule_above);
    // Notes go with the grid or the notes before them. Any other block is a run of its own.
    let belong_together =
        |a: &Block, b: &Block| matches!((a, b), (Block::Grid(_) | Block::Note(_), Block::Note(_)));
    let mut parts = Vec::new();
    for run in report.blocks.chunk_by(belong_together) {
        let notes: Vec<&str> = run.iter().filter_map(note).collect();
        match &run[0] {
            Block::Heading(text) => parts.push(markup.heading(text)),
            Block::Text(text) => parts.push(markup.paragraph(text)),
            Block::Code(code) => parts.push(markup.code(code)),
            Block::Grid(grid) if notes.is_empty() => parts.push(table(grid)),
            Block::Grid(grid) => {
                let columns = cells::typeset_columns(grid, digits);
                parts.push(markup.annotated(columns, grid.rule_above, &notes));
            }
            Block::Figure(figure) => parts.push(markup.figure(figure)),
            Block::Facts(facts) => {
                let per_row = cells::facts_per_row(facts.len());
                parts.push(table(&cells::facts_grid(facts, per_row)));
            }
            Block::Note(_) => parts.push(markup.list(&notes)),
            Block::Advice(_) => {}
            Block::List(title, items) => {
                let items: Vec<&str> = items.iter().map(String::as_str).collect();
                parts.push(markup.heading(title));
                parts.push(markup.list(&items));
            }
            Block::Data(data) => {
                let (grid, omission) = within(extent, &data.table);
                // Data keep their hyphens, which a spreadsheet reads as signs.
                parts.push(markup.table(cells::columns(&grid, digits), None));
                parts.extend(omission.map(|note| markup.paragraph(&note)));
            }
            Block::Finding {
                label,
                verdict,
                ok,
                text,
                statements,
            } => {
                let text = with_suggestions(text, statements);
                parts.push(markup.finding(&format!("{label}: {verdict}"), *ok, &text));
            }
        }
    }
    parts.join("\n")
}

/// What is shown of a table, and a note if that is not all.
fn within(extent: Extent, table: &Table) -> (Grid, Option<String>) {
    if extent == Extent::Whole {
        return (Grid::of_table(table, 0..table.height()), None);
    }
    let mut grid = Grid::of_table(table, 0..table.height().min(MOST_ROWS));
    grid.headers.truncate(MOST_COLUMNS);
    for row in &mut grid.rows {
        row.truncate(MOST_COLUMNS);
    }
    let sizes = [
        (table.height(), MOST_ROWS, "rows"),
        (table.width(), MOST_COLUMNS, "columns"),
    ];
    let cuts: Vec<String> = (sizes.into_iter())
        .filter(|(all, most, _)| all > most)
        .map(|(all, most, noun)| format!("the first {} of {} {noun}", grouped(most), grouped(all)))
        .collect();
    let note = format!(
        "Only {} are shown; the rest are left out.",
        cuts.join(" and ")
    );
    (grid, (!cuts.is_empty()).then_some(note))
}

fn note(block: &Block) -> Option<&str> {
    match block {
        Block::Note(text) => Some(text),
        _ => None,
    }
}

fn with_suggestions(text: &str, statements: &[String]) -> String {
    let mut text = text.to_owned();
    for (index, statement) in statements.iter().enumerate() {
        let lead = if index == 0 { "Try" } else { "Or" };
        text += &format!(" {lead}: `{statement}`");
    }
    text
}
